"""Recovers what version 1 of a saved launch lacks, from the names and words that it did store."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ascendlab.findings import Finding
from ascendlab.spec.core import ELEMENT_TYPES, MEMORIES, PIPES, REPEAT_BITS, TYPES
from ascendlab.spec.instructions import INSTRUCTIONS
from ascendlab.trace.events import CallSite, Kind


def opcodes(events: NDArray[Any], sites: Sequence[CallSite]) -> NDArray[np.uint16]:
    """Of the rows that list an event's call, the first on its pipe, or a later one whose passes it shows."""
    found = np.zeros(len(events), np.uint16)
    lanes = REPEAT_BITS // np.array([element.bits for element in ELEMENT_TYPES])[events["type"]]
    repeats = -(-events["size"].astype(np.int64) // lanes)
    for opcode, row in enumerate(INSTRUCTIONS):
        names = {name.rpartition("::")[2] for name in row.call_names}
        listed = np.array([site.name in names for site in sites])
        if not listed.any():
            continue
        on_its_pipe = (events["kind"] != Kind.WORK) | (events["pipe"] == PIPES.index(row.pipe))
        passes = np.array([row.passes(name) for name in TYPES])[events["type"]]
        shows_passes = (passes > 1) & (events["count"] == repeats * passes)
        found[listed[events["site"]] & on_its_pipe & ((found == 0) | shows_passes)] = opcode
    return found


def with_facts(finding: Finding) -> Finding:
    """The one fact that a view needs: in both languages, an overflow's message began with the memory."""
    memory = next(name for name in MEMORIES if finding.message.startswith(name))
    return replace(finding, facts={"memory": memory}) if finding.kind == "ub-overflow" and memory else finding
