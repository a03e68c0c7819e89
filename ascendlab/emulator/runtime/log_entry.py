"""One line of an emulator's log of calls and tasks."""

from typing import Literal, NamedTuple

from ascendlab.emulator.runtime.sites import Site


class LogEntry(NamedTuple):
    """A host call, logged when it returns, or a task, logged when the device has done it."""

    side: Literal["host", "device"]
    name: str
    status: int
    stream: int | None
    """The number of the stream that it queued on, waited for or ran on."""
    task: int | None
    """The number of the task that it queued, or that it is."""
    site: Site | None

    @property
    def called(self) -> str:
        """The name that the program knows it by: an installed operator's calls and `<<<>>>` arrive under ours."""
        return self.site.function if self.site and self.name.startswith("ascendlab") else self.name
