"""Where in a core's events each of a launch's findings arose."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ascendlab.findings import Finding
from ascendlab.trace.events import Kind
from ascendlab.trace.launch import Launch
from ascendlab.viz.reading import FUNCTION, OF_THREADS, STORES_OF_THREADS, THREADS
from ascendlab.viz.spans import Array

_MOST_CORES = 96


class Fault(NamedTuple):
    finding: Finding
    position: int
    """Among the events that were searched."""
    is_next_call: bool
    """Whether it is about the call after that event, which left none of its own."""


def _own_event(lines: Array, opcodes: Array, first: int, line: int) -> int | None:
    """The event of a fault at `line` that arose just before the event `first`, if it left one."""
    if first == len(lines):
        return None
    if opcodes[first] not in OF_THREADS:
        # A vector function's one event stands for all of its lines.
        return first if lines[first] == line or opcodes[first] == FUNCTION else None
    # Threads leave their events when all have ended: their loads, then their work, and then their stores.
    work = end = first + int(np.argmax(opcodes[first:] == THREADS))
    while end + 1 < len(lines) and opcodes[end + 1] in STORES_OF_THREADS:
        end += 1
    return next((at for at in range(end, first - 1, -1) if lines[at] == line), work)


def faults_among(launch: Launch, core: int, chosen: Array) -> list[Fault]:
    """The gravest first. `chosen` counts among the core's own events, and is in order."""
    events, faults = launch.trace.events, []
    sites = events["site"][events["core"] == core]
    lines = np.array([site.line for site in launch.trace.sites])[sites[chosen]]
    opcodes = events["opcode"][events["core"] == core][chosen]
    for finding in launch.findings if len(chosen) else ():
        for _, moment, line in (one for one in finding.moments if one[0] == core):
            after = int(np.searchsorted(chosen, moment))
            own = _own_event(lines, opcodes, after, line)
            position = max(after - 1, 0) if own is None else own
            if moment < len(sites) or not launch.trace.partial:
                faults.append(Fault(finding, position, own is None and bool(lines[position] != line)))
        # One that was worked out after the launch knows only its line.
        is_its_core = re.split("[;；]", finding.context)[0] == launch.cores.name(core)
        if not finding.moments and is_its_core and finding.line in lines:
            faults.append(Fault(finding, int((lines == finding.line).argmax()), False))
    return faults


def cores_with_faults(launch: Launch, *severities: str) -> list[int]:
    """That of the gravest comes first."""
    moments = (moment for one in launch.findings if one.severity in severities for moment in one.moments)
    return list(dict.fromkeys(core for core, *_ in moments))


def faulty_instructions(launch: Launch) -> dict[int, list[Finding]]:
    """The errors and warnings about each instruction, by its number in the trace."""
    events, found = launch.trace.events, defaultdict[int, list[Finding]](list)
    for core in cores_with_faults(launch, "error", "warning")[:_MOST_CORES]:
        numbers = np.flatnonzero(events["core"] == core)
        work = np.flatnonzero(events["kind"][numbers] == Kind.WORK)
        for finding, position, is_next_call in faults_among(launch, core, work):
            if finding.severity != "note" and not is_next_call:
                found[int(numbers[work[position]])].append(finding)
    return dict(found)
