"""Runs a tool that may start others, such as a compiler's driver, and leaves none of them behind."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path


def run_limited(
    command: Sequence[str],
    seconds: float,
    *,
    cwd: Path | None,
    env: Mapping[str, str],
    stdin: bytes = b"",
    stderr: int = subprocess.PIPE,
) -> subprocess.CompletedProcess[bytes]:
    """Like `subprocess.run`, but a timeout or an interrupt ends the whole process group."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=stderr, cwd=cwd, env=env, start_new_session=True
    ) as process:
        try:
            output, errors = process.communicate(stdin, timeout=seconds)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    return subprocess.CompletedProcess(command, process.returncode, output, errors)
