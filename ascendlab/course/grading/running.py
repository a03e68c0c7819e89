"""Grades each distinct answer and reruns each notebook, several at a time and each in a process of its own."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ascendlab.course.catalogue import all_exercises, find_exercise, why_unknown
from ascendlab.course.checking import SOLUTION_FAILS, is_starter
from ascendlab.course.grading import worker
from ascendlab.course.grading.marks import LEFT_OUT, NOT_GRADED, UNKNOWN, Graded, Mark, best
from ascendlab.course.grading.submissions import Submission
from ascendlab.errors import MachineError
from ascendlab.files import cache_dir, writing
from ascendlab.language import sentences, tr, translatable
from ascendlab.system.processes import start

_INSTRUCTORS_OWN = ("ASCEND_OPP_PATH", "ASCEND_CUSTOM_OPP_PATH", "ASCENDLAB_SOC")
_POLL_SECONDS = 0.02
_LEAST_ROOM = 32 << 20


class _Result(BaseModel):
    started: bool = True
    done: bool = False
    cell: int = 0
    reason: str = ""
    detail: str = ""


def _environment(folder: Path) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _INSTRUCTORS_OWN}
    return inherited | {
        "ASCENDLAB_HOME": str(folder / "home"),
        "ASCENDLAB_CACHE": str(cache_dir()),
        "ASCENDLAB_BACKEND": "cpu",
        "IPYTHONDIR": str(folder / "ipython"),
        "TMPDIR": str(folder / "tmp"),
        "MPLBACKEND": "agg",
        "OPENBLAS_NUM_THREADS": "1",
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]),
    }


def check_room() -> None:
    """On a full disk a right answer fails too, so no marks are better than those."""
    for folder in (cache_dir(), Path(tempfile.gettempdir())):
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        if shutil.disk_usage(folder).free < _LEAST_ROOM:
            raise MachineError(
                tr(
                    "The disk that holds {folder} has less than {mib} MiB free, so no marks were written. "
                    "Make room, and grade again.",
                    folder=folder,
                    mib=_LEAST_ROOM >> 20,
                )
            )


def _run(job: dict[str, Any], seconds: float, stopping: threading.Event) -> Mark:
    with tempfile.TemporaryDirectory(prefix="ascendlab-grade-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        for part in ("work", "tmp"):
            (folder / part).mkdir()
        (folder / worker.JOB).write_text(json.dumps(job))
        with ExitStack() as stack:
            process = start(
                stack,
                [sys.executable, "-m", worker.__name__, name, str(seconds)],
                subprocess.Popen.terminate,
                signal.SIGTERM,
                cwd=folder / "work",
                env=_environment(folder),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            while process.poll() is None and not stopping.wait(_POLL_SECONDS):
                pass
        status = process.returncode
        try:
            result = _Result.model_validate(json.loads((folder / worker.RESULT).read_bytes()))
        except (OSError, ValueError):
            result = _Result(started=False)
    if result.reason == worker.NOT_THEIRS:
        return Mark(NOT_GRADED, detail=result.detail)
    if not result.started:
        return Mark(
            NOT_GRADED,
            detail=tr("The grader's process did not start, and had status {status}.", status=status),
        )
    if result.done:
        success = translatable("ran") if "cells" in job else translatable("passed")
        return Mark(translatable("failed") if result.reason else success, result.reason, result.detail)
    what = tr("Cell {cell}", cell=result.cell) if result.cell else tr("It")
    if status == worker.TIMED_OUT:
        return Mark(
            "failed",
            "timeout",
            sentences(
                tr("{what} was still running after {seconds:g} s.", what=what, seconds=seconds), result.detail
            ),
        )
    return Mark("failed", "crash", sentences(tr("{what} ended its process.", what=what), result.detail))


def _mark(job: dict[str, Any], seconds: float, stopping: threading.Event) -> Mark:
    """A process that ends without a verdict may have been killed for the machine's sake, or be starved."""
    mark = _run(job, seconds, stopping)
    if mark.reason == "crash":
        mark = _run(job, seconds, stopping)
    if (
        "answer" in job
        and mark.reason in ("crash", "timeout")
        and (exercise := find_exercise(job["exercise"])).has_solution
    ):
        control = _run(job | {"answer": exercise.solution}, seconds, stopping)
        if control.result != "passed":
            return Mark(NOT_GRADED, detail=sentences(tr(SOLUTION_FAILS), control.detail))
    return mark


def _run_all(jobs: Sequence[dict[str, Any]], seconds: float, at_once: int) -> Iterator[tuple[int, Mark]]:
    """Each job's index and mark, as it ends."""
    stopping = threading.Event()
    pool = ThreadPoolExecutor(at_once)
    try:
        futures = {pool.submit(_mark, job, seconds, stopping): index for index, job in enumerate(jobs)}
        for future in as_completed(futures):
            check_room()
            yield futures[future], future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        stopping.set()  # After an interruption, this stops the workers.
        pool.shutdown()


def _best(exercise: str, answers: list[str], marks: dict[tuple[str, str], Mark]) -> Mark:
    """Of several cells for one exercise, one that passes counts, or else the last that was attempted."""
    tried = [marks[exercise, answer] for answer in reversed(answers) if (exercise, answer) in marks]
    if not tried:
        return Mark(translatable("not attempted") if answers else translatable("missing"))
    return best(tried)


def _unknown(name: str, known: list[str]) -> Mark:
    advice = tr("If it is an exercise of your own, give its folder with --exercises.")
    return Mark(UNKNOWN, detail=sentences(why_unknown(name, known), advice))


def _not_run(submission: Submission) -> Mark:
    if submission.is_left_out:
        return Mark(LEFT_OUT, detail=tr("It is not a notebook."))
    return Mark(translatable("unreadable"), detail=submission.unreadable)


def grade_all(
    submissions: Sequence[Submission],
    *,
    seconds: float,
    at_once: int,
    seed: int,
    tell: Callable[[str], object],
) -> list[Graded]:
    """All answers are graded before any notebook runs, so that no notebook's code has a say in a mark."""
    exercises = all_exercises()
    answers = list(
        dict.fromkeys(
            (exercise, answer)
            for submission in submissions
            for exercise, texts in submission.answers.items()
            for answer in texts
            if not is_starter(exercises[exercise], answer)
        )
    )
    readable = [submission for submission in submissions if submission.is_notebook]
    total, marks, reruns = len(answers) + len(readable), dict[tuple[str, str], Mark](), dict[str, Mark]()

    def progress(what: str, mark: Mark) -> None:
        reason = f" ({mark.reason})" if mark.reason else ""
        tell(f"[{len(marks) + len(reruns)}/{total}] {what}: {tr(mark.result)}{reason}")

    tell(
        tr(
            "Notebooks: {notebooks}. Different answers to check: {answers}.",
            notebooks=len(readable),
            answers=len(answers),
        )
    )
    checks = [{"exercise": exercise, "answer": answer, "seed": seed} for exercise, answer in answers]
    for index, mark in _run_all(checks, seconds, at_once):
        marks[answers[index]] = mark
        progress(tr("an answer to {exercise}", exercise=answers[index][0]), mark)
    for index, mark in _run_all([{"cells": one.cells} for one in readable], seconds, at_once):
        reruns[readable[index].name] = mark
        progress(repr(readable[index].name), mark)
    return [
        Graded(
            one.name,
            reruns.get(one.name) or _not_run(one),
            {exercise: _best(exercise, texts, marks) for exercise, texts in one.answers.items()}
            | {name or "%%check": _unknown(name, list(exercises)) for name in one.unknown},
        )
        for one in submissions
    ]
