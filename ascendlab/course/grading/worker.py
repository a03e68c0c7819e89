"""The process that runs one piece of learners' code, under a parent that outlives and ends all that it starts.

It reads its job from, and writes its result to, files in the folder that it is given. It gives up on SIGTERM,
which it also gets when the grader is killed.
"""

import ctypes
import json
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import psutil

from ascendlab.course.catalogue import find_exercise
from ascendlab.course.checking import definitions, grade
from ascendlab.errors import is_machines_fault
from ascendlab.files import write_atomically
from ascendlab.jupyter import split_check
from ascendlab.language import sentences, tr

JOB, RESULT = "job.json", "result.json"
TIMED_OUT = 124
NOT_THEIRS = "not-theirs"
"""The reason in a result, when the fault is the machine's or ours."""

_PR_SET_CHILD_SUBREAPER = 36
_POLL_SECONDS = 0.05
_MOST_SAID = 600


def _graded(exercise: str, answer: str, seed: int) -> Iterator[dict[str, Any]]:
    yield {}
    outcome = grade(find_exercise(exercise), answer, seed)
    parts = [tr("With {case}:", case=outcome.case) if outcome.case else "", outcome.message]
    parts += [
        tr("Line {line}: {message}", line=one.line, message=one.message) if one.line else one.message
        for one in outcome.findings[:1]
    ]
    yield {"done": True, "reason": outcome.reason, "detail": sentences(*parts)[:_MOST_SAID]}


def _rerun(cells: list[tuple[int, str, bool]]) -> Iterator[dict[str, Any]]:
    """Reports before each cell, so that a hang or a crash can be placed."""
    from IPython.core.interactiveshell import InteractiveShell

    shell: Any = InteractiveShell.instance()
    shell.enable_gui = lambda gui=None: None  # For `%matplotlib`.
    shell._tee = lambda channel: nullcontext()  # IPython would keep all that an endless loop prints.
    sys.path.insert(0, "")
    # Before any cell can change where exercises are found.
    checks = {
        number: (find_exercise(found[0]), found[1])
        for number, source, _ in cells
        if (found := split_check(source))
    }
    last = max((number for number, source, _ in cells if number not in checks and source.strip()), default=0)
    first = ""
    for number, source, may_raise in (cell for cell in cells if cell[0] <= last):
        yield {"cell": number, "detail": first}
        if number in checks:  # It has its mark, but a later cell may call what it defines.
            exercise, answer = checks[number]
            shell.user_ns.setdefault("course", sys.modules["ascendlab.course"])
            shell.user_ns.update(definitions(exercise, f"\n{answer}"))
            continue
        ran = shell.run_cell(source)
        error = ran.error_before_exec or ran.error_in_exec
        if not first and is_machines_fault(error):
            raise error
        if not ran.success and not may_raise and not first:
            first = tr(
                "Cell {number} raises {type}: {error}", number=number, type=type(error).__name__, error=error
            )[:_MOST_SAID]
    yield {"done": True, "reason": "exception" if first else "", "detail": first}


def _work(folder: Path) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.setsid()  # A signal to its own process group then misses the parent.
    job = json.loads((folder / JOB).read_bytes())
    try:
        for result in _rerun(**job) if "cells" in job else _graded(**job):
            write_atomically(folder / RESULT, json.dumps(result))
    except Exception as error:
        detail = tr("The check stopped with {type}: {error}", type=type(error).__name__, error=error)[
            :_MOST_SAID
        ]
        write_atomically(folder / RESULT, json.dumps({"done": True, "reason": NOT_THEIRS, "detail": detail}))


def _end_descendants() -> None:
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        with suppress(ChildProcessError):
            os.wait()


def _supervise(folder: Path, seconds: float) -> int:
    # Orphans then become this process's children, even those that have left its session.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    stops: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: stops.append(number))
    if not (child := os.fork()):
        try:
            _work(folder)
        finally:
            os._exit(0)
    deadline = time.monotonic() + seconds
    try:
        while not os.waitpid(child, os.WNOHANG)[0]:
            if time.monotonic() > deadline or stops:
                return TIMED_OUT
            time.sleep(_POLL_SECONDS)
        return 0
    finally:
        _end_descendants()


if __name__ == "__main__":
    sys.exit(_supervise(Path(sys.argv[1]), float(sys.argv[2])))
