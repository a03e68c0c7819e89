"""The values that one instruction wrote, from a replay of its launch."""

from typing import Any

import numpy as np

from ascendlab.language import sentences, tr
from ascendlab.trace.elements import Elements, Replay, decode
from ascendlab.trace.flows import GM, NO_MEMORY, Flows, Read, Way, element_bytes
from ascendlab.trace.history import operands_text, values_text
from ascendlab.viz.reading import FUNCTION, OF_THREADS, STORES_OF_THREADS


def _written_by_threads(flows: Flows, event: Any, number: int) -> str:
    """The log has each thread's own writes, under the first event of their run."""
    writes, (start, extent, _) = flows.writes, event["ranges"][0].tolist()
    place = writes["address"] if event["memories"][0] == GM else writes["offset"].astype(np.int64)
    is_own = (
        (writes["core"] == event["core"]) & (writes["site"] == event["site"]) & (writes["event"] <= number)
    )
    is_inside = (writes["memory"] == event["memories"][0]) & (place >= start) & (place < start + extent)
    if event["opcode"] not in STORES_OF_THREADS or not len(own := np.flatnonzero(is_own & is_inside)[::-1]):
        return ""
    own = own[np.unique(place[own], return_index=True)[1]]
    type_ = int(event["type"])
    size = element_bytes(type_) if type_ else int(writes["bytes"][own].min())
    data = b"".join(flows.bytes_at(one, writes[one]["address"], 1 << 32) for one in own)
    values = decode(data[: len(data) // size * size], type_, size)
    return tr("It writes {values}.", values=values_text(values)) if len(values) else ""


def values_sentence(replay: Replay, event: Any, number: int) -> str:
    """`number` counts the events of the event's core. Empty if the replay does not reach it."""
    elements = Elements(replay, 0)
    flows = elements.flows
    if event["opcode"] in OF_THREADS:
        return _written_by_threads(flows, event, number)
    own = np.flatnonzero((flows.writes["core"] == event["core"]) & (flows.writes["event"] == number))
    if event["opcode"] == FUNCTION and not event["size"]:
        return ""
    # A summary stands in for writes that are told exactly, or else holds only their padding.
    stored = own[flows.writes["memory"][own] != NO_MEMORY]
    exact = stored[flows.writes["way"][stored] != Way.SUMMARISED]
    if not len(chosen := next((some for some in (exact, stored, own) if len(some)), own)):
        return ""
    first = flows.writes[chosen[0]]
    chosen = chosen[flows.writes["argument"][chosen] == first["argument"]]
    if event["opcode"] == FUNCTION:  # It may store to several buffers, and the event has the first.
        start, extent, _ = event["ranges"][0].tolist()
        chosen = chosen[flows.writes["offset"][chosen] - np.uint32(start) < extent]
    type_ = int(first["type"] or event["type"])
    size = element_bytes(type_) if type_ else int(event["size"])
    data = b"".join(flows.bytes_at(one, flows.writes[one]["address"], 1 << 32) for one in chosen)
    if not len(values := decode(data[: len(data) // size * size], type_, size)):
        return ""
    if not len(stored):
        return tr("It reads {values}.", values=values_text(values))
    told = tr("It writes {values}.", values=values_text(values))
    after = int(chosen[0]) + 1
    place = Read(np.array([first["address"]]), type_, int(first["memory"]), int(first["core"]), after, after)
    element = elements.element(place, type_, size)
    if element.way != Way.COMPUTED or not element.operands:
        return told
    operands = operands_text(map(elements.values, element.operands))
    return sentences(told, tr("The first comes from {operands}.", operands=operands))
