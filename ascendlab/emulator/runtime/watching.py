"""What a program tells the tool or the check that started it, through a journal in that one's folder."""

import ctypes
import json
import os
import signal
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ascendlab.emulator.runtime.memory import Allocation, DeviceMemory
from ascendlab.findings import Finding
from ascendlab.findings.report import WATCH_VARIABLE, append_to_journal
from ascendlab.spec.chips import Chip

if TYPE_CHECKING:
    from ascendlab.emulator.builtin_ops.values import TensorDescription
    from ascendlab.emulator.runtime.log_entry import LogEntry
    from ascendlab.trace.launch import Launch
    from ascendlab.trace.msprof.tasks import ProfiledTask, Tensor


@dataclass(frozen=True)
class Watch:
    """What the tool asks for. It reaches every process of the application through the environment."""

    folder: str
    wants: Literal["launches", "times", "findings", "calls"]
    names: list[str] = field(default_factory=list)
    """Patterns, of which an operator's name must match one."""
    skip: int = 0
    most: int | None = None
    then_kill: bool = False
    usage: bool = False
    """Whether to tell which bytes of each allocation are used."""
    marks: bool = False
    """Whether to change every byte that is copied to the host, so that a check can tell what came that way."""

    @property
    def journal(self) -> Path:
        return Path(self.folder, "journal")

    def environment(self) -> dict[str, str]:
        return {WATCH_VARIABLE: json.dumps(asdict(self))}

    @classmethod
    def from_environment(cls) -> "Watch | None":
        setting = os.environ.get(WATCH_VARIABLE)
        return cls(**json.loads(setting)) if setting else None

    def matches(self, names: Iterable[str]) -> bool:
        return not self.names or any(fnmatchcase(name, pattern) for name in names for pattern in self.names)


def _described(tensors: "Sequence[TensorDescription]") -> "list[Tensor]":
    return [(list(one.shape), one.dtype.acl_name.removeprefix("ACL_"), one.format) for one in tensors]


class Listener:
    """Hears what a device does."""

    def operator(
        self, name: str, inputs: "Sequence[TensorDescription]", outputs: "Sequence[TensorDescription]"
    ) -> None:
        """It is about to run."""

    def launch(self, launch: "Launch") -> None:
        """It has ended."""

    def allocated(self, size: int) -> None:
        """On the device."""

    def copied_back(self, address: int, count: int) -> None:
        """These bytes of the host have just come from the device."""

    def logged(self, entry: "LogEntry") -> None:
        """A call has returned, or a task has ended."""


class Watcher(Listener):
    """Hears of an operator and its launch while the task runs, and writes them down when the task has ended."""

    def __init__(self, watch: Watch, chip: Chip, memory: DeviceMemory) -> None:
        self._watch, self.chip, self._memory = watch, chip, memory
        self._addresses: list[int] = []
        self._allocations: dict[Allocation, dict[str, object]] = {}
        self._operator: tuple[str, list[Tensor], list[Tensor]] | None = None
        self._launch: Launch | None = None
        self._seen = self._kept = 0

    def _write(self, what: str, fields: dict[str, object]) -> None:
        if self._watch.journal.exists():  # A process may outlive the tool.
            append_to_journal(self._watch.journal, what, fields)

    def operator(
        self, name: str, inputs: "Sequence[TensorDescription]", outputs: "Sequence[TensorDescription]"
    ) -> None:
        self._operator = (name, _described(inputs), _described(outputs))
        self._addresses = [tensor.address for tensor in (*inputs, *outputs)]

    def launch(self, launch: "Launch") -> None:
        self._launch = launch

    def allocated(self, size: int) -> None:
        if self._watch.wants == "calls":
            self._write("allocated", {"size": size})

    def copied_back(self, address: int, count: int) -> None:
        if self._watch.marks:
            ctypes.memmove(address, bytes(byte ^ 1 for byte in ctypes.string_at(address, count)), count)

    def finding(self, finding: Finding) -> None:
        if self._watch.wants == "findings" and not (self._launch and finding in self._launch.findings):
            self._write("finding", finding.to_json())

    def logged(self, entry: "LogEntry") -> None:
        if entry.side == "host":
            if self._watch.wants == "times" or self._watch.wants == "calls" and not entry.status:
                self._write("call", {"name": entry.called})
        elif self._watch.wants != "calls" and (self._operator or self._launch):
            try:
                self._end_task(entry)
            finally:
                self._operator = self._launch = None

    def _task(self, entry: "LogEntry") -> "ProfiledTask":
        from ascendlab.trace.msprof.tasks import ProfiledTask

        name, inputs, outputs = self._operator or (entry.name, [], [])
        task = ProfiledTask(name, self.chip.name, os.getpid(), entry.stream or 0, entry.task or 0)
        task.inputs, task.outputs, task.failed = inputs, outputs, bool(entry.status)
        if launch := self._launch:
            cubes, vectors = launch.cores.cubes_per_block, launch.cores.vectors_per_block
            task.name = name.removeprefix("aclnn") if self._operator else name
            task.cores = "mix" if cubes and vectors else "cube" if cubes else "vector"
            task.blocks = launch.blocks
            task.mix_blocks = launch.blocks * vectors if task.cores == "mix" else None
        return task

    def _end_task(self, entry: "LogEntry") -> None:
        watch, launch, task = self._watch, self._launch, self._task(entry)
        names = [task.name, launch.kernel if launch else task.name.removeprefix("aclnn")]
        self._seen += 1
        if watch.usage:
            self._tell_usage()
        if self._seen <= watch.skip or self._kept == watch.most or not watch.matches(names):
            self._write("passed", {"name": task.name})
            return
        self._kept += 1
        if watch.wants == "findings":
            if launch:
                found = [one.to_json() for one in launch.findings]
                self._write("checked", {"name": task.name, "findings": found, "finished": launch.finished})
            return
        if launch and launch.finished and watch.journal.exists():
            self._estimate(task, launch)
        self._write("task", asdict(task))
        if watch.then_kill and self._kept == watch.most:
            self._write("killed", {})
            os.kill(os.getpid(), signal.SIGKILL)

    def _tell_usage(self) -> None:
        from ascendlab.emulator.runtime.memory_use import used_parts

        for block, used in used_parts(self._memory, self._launch, self._addresses):
            if is_new := block not in self._allocations:
                place = block.site and block.site.place()
                where = f"{place.file}:{place.line}" if place else ""
                self._allocations[block] = {"id": os.urandom(8).hex(), "size": block.size, "place": where}
            if used or is_new:
                self._write("allocation", self._allocations[block] | {"used": used})

    def _estimate(self, task: "ProfiledTask", launch: "Launch") -> None:
        from ascendlab.trace.msprof.counters import means
        from ascendlab.trace.msprof.tasks import caveat

        if self._watch.wants == "launches":
            task.saved = os.path.join(self._watch.folder, f"{os.urandom(8).hex()}.launch")
            launch.save(task.saved)
        else:
            timeline = launch.timeline()
            task.duration_us, task.counters, task.caveat = (
                timeline.estimated_us,
                means(timeline),
                caveat(launch),
            )
