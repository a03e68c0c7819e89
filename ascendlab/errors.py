"""The exceptions that a user is meant to read."""

import errno

__all__ = ["ArgumentError", "AscendLabError"]


class AscendLabError(Exception):
    """A mistake or a missing piece whose message is the whole story."""

    def _render_traceback_(self) -> list[str]:
        # IPython's hook: show the message, not ascendlab's own frames.
        return f"{type(self).__name__}: {self}".splitlines()


class MachineError(AscendLabError):
    """The machine's fault or ours, and not the learner's, such as a full disk. No answer may fail because of it."""


def is_machines_fault(error: BaseException | None) -> bool:
    shortages = (errno.ENOMEM, errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.EAGAIN)
    return (
        isinstance(error, (MachineError, MemoryError))
        or isinstance(error, OSError)
        and error.errno in shortages
    )


class ArgumentError(AscendLabError, ValueError):
    """A value that the called function or kernel cannot take."""
