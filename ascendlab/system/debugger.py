"""Tells whether a debugger holds a process, and starts helpers that it does not see."""

import ctypes
import os
import platform
import re
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from ascendlab.system import libc

_CLONE = {"x86_64": 56, "aarch64": 220}.get(platform.machine())
_CLONE_UNTRACED = 0x0080_0000
_CANNOT_RUN = 127


def is_debugged(process: int | str = "self", *, or_a_child: bool = False) -> bool:
    """strace and some sandboxes trace a process too, but nobody pauses it there."""
    with suppress(OSError):
        tracer = re.search(rb"TracerPid:\s*([1-9]\d*)", Path(f"/proc/{process}/status").read_bytes())
        if tracer:
            return bool(re.search(rb"gdb|lldb", Path(f"/proc/{int(tracer[1])}/comm").read_bytes()))
        if or_a_child:
            lists = Path(f"/proc/{process}/task").glob("*/children")
            return any(is_debugged(child) for one in lists for child in one.read_text().split())
    return False


class _UnseenProcess(subprocess.Popen[bytes]):
    """With `set follow-fork-mode child`, gdb would leave the learner's program for an ordinary child."""

    def __init__(self, command: Any, **options: Any) -> None:
        self._own_session = options.get("start_new_session", False)
        super().__init__(command, **options)

    def _execute_child(self, command: Any, *given: Any) -> None:
        (kept, folder, environment), pipes = given[3:6], given[9:15]
        inherited = {0: pipes[0], 1: pipes[3], 2: pipes[5]}
        arguments = map(ctypes.c_long, (_CLONE or 0, _CLONE_UNTRACED | signal.SIGCHLD, 0, 0, 0, 0))
        # PyDLL keeps the interpreter's lock, which the child then has too.
        if (child := ctypes.PyDLL(None, use_errno=True).syscall(*arguments)) < 0:
            raise libc.last_error()
        if child == 0:
            try:
                for target, source in inherited.items():
                    os.dup2(target if source < 0 else source, target)
                for descriptor in kept:
                    os.set_inheritable(descriptor, True)
                if self._own_session:
                    os.setsid()
                os.chdir(folder or ".")
                os.execvpe(command[0], command, os.environ if environment is None else environment)
            finally:
                os._exit(_CANNOT_RUN)
        self.pid, self._child_created = child, True
        self._close_pipe_fds(*pipes)  # type: ignore[attr-defined]


def popen(command: Any, **options: Any) -> subprocess.Popen[bytes]:
    return (_UnseenProcess if _CLONE and is_debugged() else subprocess.Popen)(command, **options)
