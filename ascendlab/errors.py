"""The exceptions that a user is meant to read."""

__all__ = ["ArgumentError", "AscendLabError"]


class AscendLabError(Exception):
    """A mistake or a missing piece whose message is the whole story."""

    def _render_traceback_(self) -> list[str]:
        # IPython's hook: show the message, not ascendlab's own frames.
        return f"{type(self).__name__}: {self}".splitlines()


class MachineError(AscendLabError):
    """The machine's fault and not the learner's, such as a full disk. No answer may fail because of it."""


class ArgumentError(AscendLabError, ValueError):
    """A value that the called function or kernel cannot take."""
