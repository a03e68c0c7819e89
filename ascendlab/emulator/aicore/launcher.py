"""Runs one launch and puts its record together."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ascendlab.compiler.sources import SourceLines, shown_name
from ascendlab.emulator.aicore import outputs
from ascendlab.emulator.aicore.calls import SourceCall, read_calls
from ascendlab.emulator.aicore.explain import Explainer, buffer_name, parameter_number
from ascendlab.emulator.aicore.process import Outcome, Stopped, memory_file, run_process
from ascendlab.emulator.aicore.replay import Replay, kept_bytes
from ascendlab.emulator.aicore.request import Request
from ascendlab.findings import Finding, Place, first_error
from ascendlab.findings.interrupted import Interrupted, running_place
from ascendlab.spec import dtypes
from ascendlab.spec.instructions import OPCODES
from ascendlab.trace.events import CallSite, Trace
from ascendlab.trace.history_steps import Record
from ascendlab.trace.launch import Launch
from ascendlab.trace.layout import Buffer, CoreLayout


class Written(NamedTuple):
    """Adjacent bytes that a launch wrote, with the calls that wrote the first and the last of them."""

    start: int
    end: int
    first: Place | None = None
    last: Place | None = None


class Launched(NamedTuple):
    record: Launch
    written: list[Written]
    remarks: tuple[Finding, ...]
    """On outputs that were not filled, which may well be meant."""
    kernel: Place | None
    meeting: Place | None
    """A call at which its blocks all wait for each other, unless they also start only all together."""


def _silent_result(outcome: Outcome) -> dict[str, Any]:
    """What stands in for the result of a process that gave none."""
    return {
        "finished": False,
        "kernel": None,
        "cubes_per_block": 0,
        "vectors_per_block": 1,
        "events_kept": 0,
        "events_lost": [],
        "meeting": 0,
        "sites": [{"name": "", "file": "", "line": 0, "frames": []}],
        "faults": [outputs.fault("timeout" if outcome.timed_out else "crash/vanished")],
        "allocations": [],
    }


def _call_sites(calls: Sequence[SourceCall], events: NDArray[Any]) -> Iterator[CallSite]:
    """A method acts on its object, except that `InitBuffer` acts on the queue that it is given."""
    setups = set(events["site"][events["opcode"] == OPCODES["InitBuffer"]].tolist())
    for site, call in enumerate(calls):
        subject = call.argument(0 if site in setups or not call.receiver else -1)
        yield CallSite(call.api, shown_name(call.file), call.line, subject)


def _buffers(request: Request, result: dict[str, Any]) -> Iterator[Buffer]:
    # Not by address, which depends on what the program allocated before.
    for use in sorted(result["allocations"], key=lambda use: parameter_number(request, use["index"])):
        region, element = request.regions[use["index"]], use["type"] if use["type"] in dtypes.BY_CPP else ""
        name, count = buffer_name(request, use["index"]), region.size if use["unseen"] else use["written"]
        yield Buffer(name, region.address, region.size, bool(count), element, bytes_written=count)


def _written(request: Request, result: dict[str, Any], explainer: Explainer) -> Iterator[Written]:
    for use in result["allocations"]:
        region = request.regions[use["index"]]
        if use["unseen"]:
            yield Written(region.address, region.address + region.size)
        places = {site: explainer.place(site) for one in use["stretches"] for site in one[2:]}
        for start, end, first, last in use["stretches"]:
            yield Written(region.address + start, region.address + end, places[first], places[last])


def _contents(request: Request, result: dict[str, Any], before_fd: int) -> dict[int, bytes]:
    """What each buffer held before the launch, as far as the kernel can have seen it."""
    fd, base, _ = request.memory
    regions = [(request.regions[use["index"]], use["kept"]) for use in result["allocations"]]
    return {
        region.address: os.pread(before_fd if kept else fd, region.size, region.address - base)
        for region, kept in regions
        if region.written
    }


def _with_replay(
    record: Launch, result: dict[str, Any], explainer: Explainer, before_fd: int, is_sound: bool
) -> Launch:
    """With what runs it again, if its inputs are few, and with the origin of a NaN in its results."""
    request = explainer.request
    suspects = outputs.non_finite_results(request, result) if is_sound else []
    regions = (request.regions[use["index"]] for use in result["allocations"])
    is_kept = sum(region.size for region in regions if region.written) <= request.always_kept_bytes
    if not (is_kept or suspects):
        return record
    contents = _contents(request, result, before_fd)

    @lru_cache(1)
    def replay_of(block: int | None) -> Replay:
        return Replay(replace(request, only_block=block), contents, explainer.calls)

    def record_for(core: int) -> Record:
        replay = replay_of(None if result["blocks_interact"] else core // record.cores.per_block)
        return Record(replay, record.buffers, record.trace, record.cores, record.sources)

    if made := list(outputs.first_non_finite(request, suspects, record_for)):
        record = replace(record, findings=explainer.findings([*result["faults"], *made]))
    return replace(record, replay=Replay(request, contents, explainer.calls)) if is_kept else record


def _record(request: Request, outcome: Outcome, before_fd: int) -> Launched:
    result = outcome.result or _silent_result(outcome)
    outputs.judge_whole_buffers(request, result)
    lines = SourceLines(request.code.sources)
    calls = read_calls(result["sites"], lines)
    layout = CoreLayout(
        result["cubes_per_block"], result["vectors_per_block"] or not result["cubes_per_block"]
    )
    defined_at = (
        (result["kernel"]["file"], result["kernel"]["line"]) if result["kernel"] else request.code.defined_at
    )
    kernel_place = lines.place(defined_at[0], defined_at[1], request.code.name) if defined_at else None
    explainer = Explainer(request, lines, calls, layout, kernel_place)
    lost = tuple(result["events_lost"])
    record = Launch(
        kernel=request.code.name,
        chip=request.chip,
        blocks=request.blocks,
        cores=layout,
        finished=bool(result["finished"]),
        findings=explainer.findings(result["faults"]),
        output=outcome.output,
        buffers=tuple(_buffers(request, result)),
        trace=Trace(
            outcome.events, tuple(_call_sites(calls, outcome.events)), result["events_kept"] + sum(lost), lost
        ),
        sources={
            shown_name(file): "\n".join(lines.lines(file)) for file in {call.file for call in calls} if file
        },
    )
    is_sound = record.finished and not first_error(record.findings)
    if outcome.can_be_replayed:
        record = _with_replay(record, result, explainer, before_fd, is_sound)
    is_plain = is_sound and not request.is_operator and all(one.severity == "note" for one in record.findings)
    gaps = list(outputs.partly_written(request, result, printed=bool(outcome.output))) if is_plain else []
    written, meeting = list(_written(request, result, explainer)), explainer.place(result["meeting"])
    return Launched(record, written, explainer.findings(gaps), kernel_place, meeting)


def launch(request: Request) -> Launched:
    request = replace(request, always_kept_bytes=kept_bytes())
    with memory_file(request) as before:
        try:
            outcome = run_process(request, before.fileno())
        except Stopped as stopped:
            result = stopped.outcome.result
            late = [one for one in result["faults"] if one["code"].startswith("timeout")] if result else []
            outcome = replace(stopped.outcome, result=result and result | {"faults": late})
            raise Interrupted(
                running_place(_record(request, outcome, before.fileno()).record.findings)
            ) from None
        return _record(request, outcome, before.fileno())
