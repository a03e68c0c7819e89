"""Puts kernels on a stream: for Python, for installed operators, and for `<<<>>>` and `ICPU_RUN_KF` in C++."""

import ctypes
import json
import linecache
import math
import os
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

from ascendlab.emulator.aicore.launcher import Written, launch
from ascendlab.emulator.aicore.replay import keep_inputs
from ascendlab.emulator.aicore.request import MOST_BLOCKS, MOST_THREADS, Code, LaunchShape, Region, Request
from ascendlab.emulator.runtime.asked_history import AskedHistory
from ascendlab.emulator.runtime.built_for import check_runs_on
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.filled import Stretch
from ascendlab.emulator.runtime.launch_files import LaunchFiles
from ascendlab.emulator.runtime.loaded_libraries import LoadedLibraries
from ascendlab.emulator.runtime.meetings import Meetings
from ascendlab.emulator.runtime.memory import Allocation
from ascendlab.emulator.runtime.memory_calls import release
from ascendlab.emulator.runtime.refusal import RT_PARAM_INVALID, Refusal
from ascendlab.emulator.runtime.residency import Residency
from ascendlab.emulator.runtime.sites import Site
from ascendlab.emulator.runtime.streams import Stream, Task
from ascendlab.findings import Finding, Place
from ascendlab.findings.report import TIMED_VARIABLE
from ascendlab.language import tr
from ascendlab.spec.abi import CONSTANTS
from ascendlab.spec.dtypes import BY_CPP, DType
from ascendlab.system.time_limit import TimeLimit
from ascendlab.trace.launch import Launch

_TRAPPED, _HUNG = CONSTANTS["ACL_ERROR_RT_AICORE_EXCEPTION"], CONSTANTS["ACL_ERROR_RT_AICORE_TIMEOUT"]
_HANGS = {"timeout", "deadlock", "queue-exhausted", "queue-empty"}


class RecentLaunches(deque[Launch]):
    """An emulator's last launches, by whichever route: `emulator.part(RecentLaunches)`."""

    def __init__(self, emulator: Emulator) -> None:
        super().__init__(maxlen=4)


@dataclass(frozen=True)
class KernelRun:
    code: Code
    blocks: int
    limit: TimeLimit = TimeLimit()
    tiling_key: int = 0
    system_workspace: int = 0
    allows_host_memory: bool = False
    element_types: Mapping[int, DType] = field(default_factory=dict)
    """What the host put in each allocation, by address, where that is known."""
    on_finish: Callable[[Launch], object] | None = None
    is_operator: bool = False
    starts_together: bool = False


def _later_writer(emulator: Emulator, block: Allocation) -> Place | None:
    for _, task in emulator.streams.pending():
        if (
            not task.done
            and task.site
            and any(0 <= start - block.address < block.size for start, _ in task.writes)
        ):
            return task.site.place()
    return None


def _regions(emulator: Emulator, run: KernelRun) -> Iterator[Region]:
    given = {emulator.memory.find(pointer) for _, pointer in run.code.parameters}
    for block in emulator.memory.allocations():
        on_host = block.kind == "pinned" and not emulator.chip.shares_host_memory
        later = _later_writer(emulator, block) if block in given and not block.written else None
        element_type = run.element_types.get(block.address) or block.element_type
        facts = (block.freed, block.written, on_host, block.name, element_type, later)
        yield Region(block.address, block.size, block.padded_size, *facts)


def _note_writes(emulator: Emulator, run: KernelRun, record: Launch, written: Sequence[Written]) -> None:
    sizes = {buffer.address: BY_CPP[buffer.type].size for buffer in record.buffers if buffer.type}
    for name, pointer in reversed(run.code.parameters):
        if block := emulator.memory.find(pointer):
            block.used_as, block.element_size = name, sizes.get(block.address, 0)
            block.errors_before = emulator.findings.errors
    for stretch in written:
        if block := emulator.memory.find(stretch.start):
            block.filled.add(Stretch(*stretch))


def run_kernel(emulator: Emulator, run: KernelRun, task: Task) -> int:
    """Run it now, as the work of `task`, and return the status that the stream gets."""
    memory = emulator.memory
    request = Request(
        code=run.code,
        chip=emulator.chip,
        blocks=run.blocks,
        memory=(memory.fd, memory.base, memory.size),
        regions=list(_regions(emulator, run)),
        limit=run.limit,
        tiling_key=run.tiling_key,
        system_workspace=run.system_workspace,
        allows_host_memory=run.allows_host_memory,
        launched_at=task.site.place() if task.site and task.site.file else None,
        is_operator=run.is_operator,
    )
    emulator.running_kernel = task
    try:
        with keep_inputs() if emulator.part(AskedHistory).is_wanted else nullcontext():
            record, written, remarks, kernel, meeting = launch(request)
    finally:
        emulator.running_kernel = None
    record = emulator.part(Residency).note(record)
    _note_writes(emulator, run, record, written)
    queued = emulator.streams.running  # For an operator, that is the task around this one.
    if meeting and queued and not run.starts_together:
        hang = emulator.part(Meetings).check(queued, record, meeting, kernel)
        if hang:
            record, remarks = replace(record, findings=(*record.findings, hang)), ()
    spans = {buffer: (buffer.address, buffer.address + buffer.size) for buffer in record.buffers}
    task.reads = [span for buffer, span in spans.items() if not buffer.written]
    task.writes = [span for buffer, span in spans.items() if buffer.written]
    if emulator.watcher:
        emulator.watcher.launch(record)
    for finding in record.findings:
        emulator.findings.report(finding)
    for remark in remarks:
        emulator.findings.remark(remark)
    emulator.findings.record_launch(lambda: record.report_entry(timed=bool(os.environ.get(TIMED_VARIABLE))))
    emulator.part(RecentLaunches).append(record)
    emulator.part(LaunchFiles).keep(record)
    emulator.part(AskedHistory).show(record)
    if run.on_finish:
        run.on_finish(record)
    if record.finished:
        return 0
    if any(finding.kind in _HANGS for finding in record.findings):
        return _HUNG
    return CONSTANTS["ACL_ERROR_RT_VECTOR_CORE_EXCEPTION"] if any(run.code.shape.threads) else _TRAPPED


def queue_kernel(emulator: Emulator, stream: Stream, run: KernelRun, site: Site | None = None) -> None:
    """The caller holds `emulator.lock`."""
    if not 1 <= run.blocks <= MOST_BLOCKS:
        message = tr(
            "`{kernel}` is launched with {blocks} blocks, and needs from 1 to {most}",
            kernel=run.code.name,
            blocks=run.blocks,
            most=MOST_BLOCKS,
        )
        raise Refusal(RT_PARAM_INVALID, message)
    grid, threads, _ = run.code.shape
    if any(grid) and not 1 <= math.prod(threads) <= MOST_THREADS:
        message = tr(
            "`{kernel}` is launched with {threads} threads in each block, and needs from 1 to {most}",
            kernel=run.code.name,
            threads=math.prod(threads),
            most=MOST_THREADS,
        )
        raise Refusal(
            RT_PARAM_INVALID, message, help=tr("the blocks come first: `<<<blocks, threads, 0, stream>>>`")
        )
    assert run.limit.seconds  # A wrong one is refused now, and not at the wait.
    blocks = filter(None, (emulator.memory.find(pointer) for _, pointer in run.code.parameters))
    spans = [(block.address, block.address + block.size) for block in blocks]
    task: Task = Task(
        run.code.name, lambda: run_kernel(emulator, run, task), spans, spans, exact=False, site=site
    )
    emulator.streams.enqueue(stream, task)


def _never_launched(name: str, file: str, line: int) -> Finding:
    """At the call, if that is in the kernel's own file, and else at the kernel."""
    call = re.compile(rf"(?<![\w.>]){name}\s*(?:<[^<;]*>)?\(")
    lines = enumerate(linecache.getlines(file), 1)
    calls = (number for number, text in lines if number > line and call.search(text.partition("//")[0]))
    return Finding(
        "unsupported",
        "error",
        tr("the kernel `{name}` was called like an ordinary function, so it never ran", name=name),
        Site(name, file, next(calls, line)).place(),
        on_npu=tr("the vendor's compiler refuses the call"),
        help=tr("launch it: `{name}<<<blocks, nullptr, stream>>>(...)`", name=name),
    )


def ascendlabLaunchKernel(emulator: Emulator, description: int, stream: int) -> None:
    """`description` is the JSON of `describe_recorded`, in native/aicore/recording.cpp."""
    if not description:
        raise Refusal(
            RT_PARAM_INVALID,
            tr("what is launched here is not a kernel, or was given the wrong number of arguments"),
            help=tr("a kernel is a `__global__` function, in a file built by `ascendlab run` or `bisheng`"),
        )
    fields = json.loads(os.fsdecode(ctypes.string_at(description)))
    if fields.get("unlaunched"):
        emulator.findings.report(_never_launched(fields["name"], fields["file"], fields["line"]))
        return
    site = emulator.site = Site(fields["name"], fields["launch_file"], fields["launch_line"])
    library, body = emulator.part(LoadedLibraries).locate(fields["library"], fields["body"], fields["name"])
    code = Code(
        name=fields["name"],
        library=library,
        arguments=bytes.fromhex(fields["closure"]),
        parameters=[(parameter["name"], parameter["pointer"]) for parameter in fields["parameters"]],
        body=body,
        fork=fields["fork"],
        launch_here=fields.get("launch_here", 0),
        cores=(fields["cubes_per_block"], fields["vectors_per_block"]),
        defined_at=(fields["file"], fields["line"]),
        shape=LaunchShape(*(fields[name] for name in LaunchShape._fields if name in fields)),
    )
    debugging = bool(fields["cpu_debug"])
    run = KernelRun(code, fields["blocks"], tiling_key=fields["tiling_key"], allows_host_memory=debugging)
    check_runs_on(emulator.chip, code.name, fields.get("built_for", ""))
    # The CPU debug mode knows no context, and returns when the kernel has ended.
    target = emulator.streams.create(None) if debugging else emulator.contexts.stream(stream)
    queue_kernel(emulator, target, run, site)
    if debugging:
        emulator.streams.synchronize(target)


def ascendlabGmAlloc(emulator: Emulator, size: int) -> int:
    return emulator.memory.allocate(max(size, 1), "shared", emulator.site).address


def ascendlabGmFree(emulator: Emulator, memory: int) -> None:
    release(emulator, memory, "ptr", "shared")
