"""Runs the application that `msprof` or `mssanitizer` was given, and reads what it wrote down."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ascendlab.emulator.runtime.watching import Watch
from ascendlab.errors import ArgumentError
from ascendlab.language import tr
from ascendlab.stand_in.programs import TIMED_OUT
from ascendlab.system.processes import start

INTERRUPTED = 128 + signal.SIGINT


def command_line(words: Sequence[str], option: str | None = None) -> list[str]:
    """From the words after the tool's options, and `--application`. A bare name may be in the current folder."""
    if option:
        try:
            words = [*([option] if os.path.isfile(option) else shlex.split(option)), *words]
        except ValueError as error:
            raise ArgumentError(tr("Cannot read --application: {error}.", error=error)) from None
    if not words:
        raise ArgumentError(tr("Name the program to run, after the options."))
    name = os.path.expanduser(words[0])
    if program := shutil.which(os.path.join(".", name)) or shutil.which(name):
        return [program if os.sep not in name else name, *words[1:]]
    if os.path.isfile(name):
        raise ArgumentError(
            tr(
                "{name} is not executable. Build it first, or put its interpreter (bash, python3) before it.",
                name=name,
            )
        )
    raise ArgumentError(tr("There is no program {name}.", name=name))


@contextmanager
def journal_folder() -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="ascendlab-", ignore_cleanup_errors=True) as folder:
        yield folder


def run_watched(
    command: Sequence[str], watch: Watch, settings: Mapping[str, str] = {}, seconds: float | None = None
) -> int:
    """Its status, as a shell gives it. After an interrupt or a timeout, what it had done is still there to read."""
    watch.journal.touch()
    with ExitStack() as stack:
        process = start(stack, command, env={**os.environ, **settings, **watch.environment()})
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            return TIMED_OUT
        except KeyboardInterrupt:
            return INTERRUPTED
    return 128 - status if status < 0 else status


def entries(watch: Watch) -> Iterator[tuple[str, dict[str, Any]]]:
    with Path(watch.journal).open("rb") as lines:
        for line in lines:
            with suppress(ValueError):  # A killed program may leave half a line.
                [entry] = json.loads(line).items()
                yield entry
