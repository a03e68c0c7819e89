"""Timing and reporting shared by the benchmarks."""

import time
from collections.abc import Callable


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_of(repeats: int, *works: Callable[[], object]) -> list[float]:
    """The shortest time of each job. The jobs take turns, so that they meet the same machine."""
    rounds = [[seconds(work) for work in works] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def report(what: str, value: float, unit: str, limit: float) -> None:
    verdict = "met" if value <= limit else "MISSED"
    print(f"{what:<68}{value:>9.3g} {unit:<3} target {limit:g}: {verdict}", flush=True)
