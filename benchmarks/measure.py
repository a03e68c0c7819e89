"""Timing and reporting shared by the benchmarks."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_of(repeats: int, *works: Callable[[], object]) -> list[float]:
    """The shortest time of each job. The jobs take turns, so that they meet the same machine."""
    rounds = [[seconds(work) for work in works] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def peak_growth(work: Callable[[], object]) -> int:
    """The most bytes that this process and its children hold during `work`, beyond those before it."""

    def held() -> int:
        ours, total = psutil.Process(), 0
        for process in (ours, *ours.children(recursive=True)):
            with suppress(psutil.Error):  # It has just ended.
                if (
                    process is ours or process.exe() != ours.exe()
                ):  # A child that is starting shares all of ours.
                    total += process.memory_full_info().pss
        return total

    before = peak = held()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        while not running.done():
            peak = max(peak, held())
        running.result()
    return peak - before


def report(what: str, value: float, unit: str, limit: float) -> None:
    verdict = "met" if value <= limit else "MISSED"
    print(f"{what:<68}{value:>9.3g} {unit:<3} target {limit:g}: {verdict}", flush=True)
