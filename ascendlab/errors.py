"""The exceptions that a user is meant to read."""

import errno
import math
import mmap

__all__ = ["ArgumentError", "AscendLabError"]

_AMPLE_BYTES = 256 << 20
_ABSURD_ELEMENTS = 1 << 38


class AscendLabError(Exception):
    """A mistake or a missing piece whose message is the whole story."""

    is_labelled = False
    """Whether the message itself opens with a word such as `error`."""

    def _render_traceback_(self) -> list[str]:
        # IPython's hook: show the message, not ascendlab's own frames.
        return (str(self) if self.is_labelled else f"{type(self).__name__}: {self}").splitlines()


class MachineError(AscendLabError):
    """The machine's fault or ours, and not the learner's, such as a full disk. No answer may fail because of it."""


def _is_short_of_memory() -> bool:
    try:
        mmap.mmap(-1, _AMPLE_BYTES, mmap.MAP_PRIVATE).close()
    except (OSError, MemoryError):
        return True
    return False


def is_machines_fault(error: BaseException | None) -> bool:
    """A failed request for memory is the asker's fault if it was absurd, or if ample memory is still to be had."""
    number = error.errno if isinstance(error, OSError) else None
    if isinstance(error, MachineError):
        return True
    if isinstance(error, MemoryError) or number == errno.ENOMEM:
        elements = math.prod(getattr(error, "shape", ()))  # NumPy says what it asked for.
        return elements < _ABSURD_ELEMENTS and _is_short_of_memory()
    return number in (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.EAGAIN)


class ArgumentError(AscendLabError, ValueError):
    """A value that the called function or kernel cannot take."""
