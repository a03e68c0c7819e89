"""Runs one launch and puts its record together."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

from ascendlab.compiler.sources import SourceLines, shown_name
from ascendlab.emulator.aicore.calls import SourceCall, read_call
from ascendlab.emulator.aicore.explain import Explainer, buffer_name, parameter_number
from ascendlab.emulator.aicore.process import Outcome, run_process
from ascendlab.emulator.aicore.request import Request
from ascendlab.spec import dtypes
from ascendlab.spec.instructions import OPCODES
from ascendlab.trace.events import CallSite, Trace
from ascendlab.trace.launch import Launch
from ascendlab.trace.layout import Buffer, CoreLayout

_BLOCK_BYTES = 32


def _fault(code: str, site: int = 0, **facts: object) -> dict[str, Any]:
    return {"code": code, "site": site, "core": -1, "facts": facts, "places": {}}


def _silent_result(outcome: Outcome) -> dict[str, Any]:
    """What stands in for the result of a process that gave none."""
    return {
        "finished": False,
        "kernel": None,
        "cubes_per_block": 0,
        "vectors_per_block": 1,
        "events_seen": 0,
        "sites": [{"name": "", "file": "", "line": 0, "frames": []}],
        "faults": [_fault("timeout" if outcome.timed_out else "crash/vanished")],
        "allocations": [],
    }


def _judge_whole_buffers(request: Request, result: dict[str, Any], given: Mapping[int, dtypes.DType]) -> None:
    """Adds what shows only once the launch is over, or only to someone who knows the host's types."""
    written = {use["index"]: use["written"] for use in result["allocations"]}
    for fault in result["faults"]:
        if fault["code"] == "overlap/same-data" and result["finished"]:
            index = fault["facts"]["allocation"]
            if request.regions[index].size - written[index] >= max(fault["facts"]["bytes"], _BLOCK_BYTES):
                fault["code"] = "overlap/same-data-and-gap"
    for use in result["allocations"]:
        held, used = given.get(request.regions[use["index"]].address), dtypes.BY_CPP.get(use["type"])
        if (
            held
            and used
            and used is not held
            and used.category == "floating"
            and held.category != "complex"
            and held.size > 1
        ):
            mismatch = _fault(
                "global/wrong-type", use["site"], allocation=use["index"], given=held.name, used=used.cpp
            )
            result["faults"].insert(0, mismatch)


def _call_sites(calls: Sequence[SourceCall], events: NDArray[Any]) -> Iterator[CallSite]:
    """A method acts on its object, except that `InitBuffer` acts on the queue that it is given."""
    setups = set(events["site"][events["opcode"] == OPCODES["InitBuffer"]].tolist())
    for site, call in enumerate(calls):
        subject = call.argument(0 if site in setups or not call.receiver else -1)
        yield CallSite(call.api, shown_name(call.file), call.line, subject)


def launch(request: Request, element_types: Mapping[int, dtypes.DType]) -> Launch:
    """`element_types` gives, by address, what the host is known to have put in an allocation."""
    outcome = run_process(request)
    result = outcome.result or _silent_result(outcome)
    _judge_whole_buffers(request, result, element_types)

    lines = SourceLines(request.code.sources)
    calls = [read_call(site, lines) for site in result["sites"]]
    layout = CoreLayout(
        result["cubes_per_block"], result["vectors_per_block"] or not result["cubes_per_block"]
    )
    defined_at = (
        (result["kernel"]["file"], result["kernel"]["line"]) if result["kernel"] else request.code.defined_at
    )
    kernel_place = lines.place(defined_at[0], defined_at[1], request.code.name) if defined_at else None
    buffers = []
    # Not by address, which depends on what the program allocated before.
    for use in sorted(result["allocations"], key=lambda use: parameter_number(request, use["index"])):
        region, element = request.regions[use["index"]], use["type"] if use["type"] in dtypes.BY_CPP else ""
        written = bool(use["written"] or use["raw"])
        buffers.append(
            Buffer(buffer_name(request, use["index"]), region.address, region.size, written, element)
        )
    return Launch(
        kernel=request.code.name,
        chip=request.chip,
        blocks=request.blocks,
        cores=layout,
        finished=bool(result["finished"]),
        findings=Explainer(request, lines, calls, layout, kernel_place).findings(result["faults"]),
        output=outcome.output,
        buffers=tuple(buffers),
        trace=Trace(outcome.events, tuple(_call_sites(calls, outcome.events)), result["events_seen"]),
        sources={
            shown_name(file): "\n".join(lines.lines(file)) for file in {call.file for call in calls} if file
        },
    )
