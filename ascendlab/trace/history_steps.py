"""Chooses the steps that tell an element's history, and puts each in the learner's words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ascendlab.errors import ArgumentError
from ascendlab.language import clauses, listed, tr
from ascendlab.spec import dtypes
from ascendlab.spec.core import MEMORIES, PIPES, TYPES
from ascendlab.spec.dtypes import Array
from ascendlab.spec.instructions import GROUPS, INSTRUCTIONS, OPCODES
from ascendlab.trace.elements import Ancestry, Element, Elements, Replay
from ascendlab.trace.events import Kind, Trace
from ascendlab.trace.flows import GM, NO_MEMORY, Read, Way
from ascendlab.trace.history import History, Step, elements_text, values_text
from ascendlab.trace.layout import Buffer, CoreLayout

_MOST_STEPS = 60
_PASSES_SHOWN = 2
_LONGEST_CODE = 96
_Kind = tuple[int, int]

_OF_THREADS = [OPCODES[name] for name in ("ThreadLoad", "ThreadStore", "ThreadAtomic")]


@dataclass(frozen=True)
class Record:
    """What a history needs to know of its launch."""

    replay: Replay
    buffers: Sequence[Buffer]
    trace: Trace
    cores: CoreLayout
    sources: Mapping[str, str]

    def buffer_at(self, address: int) -> Buffer | None:
        """With its padding."""
        return next((one for one in self.buffers if 0 <= address - one.address < one.size + 64), None)

    def element_size(self, buffer: Buffer) -> int:
        """Of a buffer that only pointers reached, that of its first access."""
        if buffer.type:
            return dtypes.BY_CPP[buffer.type].size
        events = self.trace.events
        inside = (events["memories"] == GM) & (
            events["ranges"]["address"] - np.uint64(buffer.address) < buffer.size
        )
        own = events[inside.any(axis=1) & (events["kind"] == Kind.WORK)]
        sizes = np.where(np.isin(own["opcode"], _OF_THREADS), own["ranges"]["address"][:, 2], own["size"])
        return int(sizes[0]) if len(sizes) and sizes[0] in (2, 4, 8) else 1

    def indices(self, ancestry: Ancestry) -> dict[str, Array]:
        addresses = np.concatenate([np.empty(0, np.int64), *ancestry.inputs])
        found = {}
        for buffer in self.buffers:
            offsets = addresses - buffer.address
            if len(inside := offsets[(offsets >= 0) & (offsets < buffer.size + 64)]):
                found[buffer.name or "GM"] = np.unique(inside // self.element_size(buffer))
        return found


def _most_telling(values: Array, result: Any) -> int:
    """Which of many operands to follow: one that is not finite, or that is the result, or else the first."""
    with np.errstate(all="ignore"):
        reals = values.astype(np.float64)
        return int(np.argmax(2 * ~np.isfinite(reals) + (reals == float(result or 0)) * (reals != 0)))


def _is_in_register(write: Any) -> bool:
    """For a write to no memory: whether it is to a register of a vector function, and not to a scalar."""
    return INSTRUCTIONS[write["opcode"]] in GROUPS["Registers"] and write["way"] < Way.SCALAR


class _Teller:
    def __init__(self, record: Record, elements: Elements) -> None:
        self._record, self._elements = record, elements
        self._told: set[tuple[int, int]] = set()
        self.steps: list[Step] = []
        self.is_cut = False

    def _inner_call(self, write: Any) -> str:
        """A call such as `IterateAll` issues other instructions, whose operands are not its arguments."""
        if INSTRUCTIONS[write["opcode"]] in GROUPS["Registers"]:
            return ""
        names = [name.rpartition("::")[2] for name in INSTRUCTIONS[write["opcode"]].call_names]
        called = self._record.trace.sites[write["site"]].name
        is_own = called in names or called.startswith("asc_")  # Each call of the C API is one instruction.
        return "" if is_own or INSTRUCTIONS[write["opcode"]].pipe == "S" else names[0]

    def _name(self, element: Element) -> str:
        record, write, memory = self._record, element.write, element.read.memory
        if memory == GM:
            buffer = record.buffer_at(element.address)
            return (
                f"{buffer.name or 'GM'}[{(element.address - buffer.address) // element.size}]"
                if buffer
                else "GM"
            )
        if write is None or (memory == NO_MEMORY and not _is_in_register(write)):
            return ""
        inside = element.address - int(write["address"])
        if not self._inner_call(write) and (
            tensor := record.replay.argument(int(write["site"]), int(write["argument"]))
        ):
            return f"{tensor}[{(int(write['into']) + inside) // element.size}]"
        if memory == NO_MEMORY:
            return ""
        return tr("{memory} byte {offset}", memory=MEMORIES[memory], offset=int(write["offset"]) + inside)

    def _bursts(self, write: Any) -> str:
        """Strides are where units get mixed up, so a copy in several bursts says what it made of them."""
        events = self._record.trace.events
        own = np.flatnonzero(events["core"] == write["core"])[write["event"] :][:1]
        if not len(own) or not INSTRUCTIONS[write["opcode"]].name.startswith("DataCopy"):
            return ""
        event = events[own[0]]
        if event["count"] < 2 or PIPES[event["pipe"]] == "V":
            return ""
        target, source = (MEMORIES[memory] for memory in event["memories"][:2])
        return tr(
            "{count} bursts of {size:byte}, whose starts are {source_pitch} bytes apart in {source} and "
            "{target_pitch} in {target}",
            count=int(event["count"]),
            size=int(event["size"]),
            source=source,
            target=target,
            source_pitch=int(event["ranges"][1]["pitch"]),
            target_pitch=int(event["ranges"][0]["pitch"]),
        )

    def _remarks(self, element: Element, reader_core: int) -> Iterator[str]:
        write = element.write
        if inner := self._inner_call(write):
            yield tr("by a `{call}` within it", call=inner)
        if write["core"] != reader_core:
            yield tr("on {core}", core=self._record.cores.name(int(write["core"])))
        if element.way in (Way.COMPUTED, Way.SUMMARISED) and element.type not in (0, element.made_as):
            yield tr(
                "written as {written}, and used as {used}",
                written=TYPES[element.made_as],
                used=TYPES[element.type],
            )
        if element.way >= Way.SCALAR and element.operands:
            yield tr("worked out by plain C++, which had just read what follows")
        elif element.way < Way.SCALAR and not element.operands:
            yield tr("padding or another value that the call makes itself")
        elif bursts := self._bursts(write):
            yield bursts

    def _step(self, element: Element, depth: int, starts_branch: bool, reader: Element | None) -> Step:
        step, write = Step(depth, starts_branch, self._name(element), element.value), element.write
        if write is None:
            memory = element.read.memory
            if memory == GM:
                return replace(step, remark=tr("as it was before the launch"))
            if not self._elements.flows.is_whole or memory == NO_MEMORY:
                return replace(step, remark=tr("earlier steps were not recorded"))
            return replace(
                step,
                name="?",
                remark=tr("a part of {memory} that nothing had written", memory=MEMORIES[memory]),
            )
        if (
            element.read.memory == NO_MEMORY
            and reader
            and write["first_write"] == reader.write["first_write"]
        ):
            text = self._record.replay.argument(int(write["site"]), int(write["argument"]))
            scalar = tr("the scalar `{text}`", text=text) if text else tr("a scalar")
            return replace(step, remark=clauses([scalar, *self._remarks(element, write["core"])]))
        site = self._record.trace.sites[write["site"]]
        code = "".join(self._record.sources.get(site.file, "").split("\n")[site.line - 1 : site.line])
        code = code.partition("//")[0].strip() if site.line else site.name
        code = code if len(code) <= _LONGEST_CODE else code[: _LONGEST_CODE - 1] + "…"
        remark = clauses(self._remarks(element, (reader.write if reader else write)["core"]))
        return replace(step, file=site.file, line=site.line, code=code, remark=remark)

    def _from(self, ancestry: Ancestry) -> str:
        inputs = self._record.indices(ancestry)
        parts = [elements_text(inputs)] * bool(inputs) + [
            tr("memory that nothing had written")
        ] * ancestry.has_junk
        parts += [tr("more that was not followed")] * (not ancestry.is_whole)
        return tr("from {origins}", origins=listed(parts)) if parts else tr("from no input")

    def _tell_many(
        self, parent: Element, read: Read, depth: int, starts_branch: bool, path: list[_Kind]
    ) -> None:
        values = self._elements.values(read)
        chosen = _most_telling(values, parent.value)
        remark = clauses([values_text(values), self._from(self._elements.ancestry(read))])
        if len(read.addresses) > 1:
            remark = clauses([remark, tr("the next step follows number {number} of them", number=chosen + 1)])
        self.steps.append(
            Step(depth, starts_branch, tr("{count:,element}", count=len(values)), None, remark=remark)
        )
        self.tell(self._elements.element(read.only(chosen)), depth, False, parent, path)

    def tell(
        self, element: Element, depth: int, starts_branch: bool, reader: Element | None, path: list[_Kind]
    ) -> None:
        if len(self.steps) >= _MOST_STEPS:
            self.is_cut = True
            return
        step, write = self._step(element, depth, starts_branch, reader), element.write
        if write is None:
            self.steps.append(step)
            return
        kind, identity = (
            (int(write["site"]), int(write["opcode"])),
            (int(write["first_write"]), element.address),
        )
        is_new_call = (
            not reader or reader.write["first_write"] != write["first_write"] or element.way == reader.way
        )
        if identity in self._told:
            self.steps.append(replace(step, code="", remark=tr("as above")))
        elif is_new_call and path.count(kind) >= _PASSES_SHOWN:
            ancestry = self._elements.ancestry(element.read)
            passes = tr("earlier passes of this line: {count:,}", count=ancestry.instructions.count(kind))
            self.steps.append(replace(step, code="", remark=clauses([passes, self._from(ancestry)])))
        else:
            self._told.add(identity)
            self.steps.append(step)
            branches, path = len(element.operands) > 1, [*path, kind] if is_new_call else path
            for read in element.operands:
                if len(read.addresses) > 1:
                    self._tell_many(element, read, depth + branches, branches, path)
                else:
                    self.tell(
                        self._elements.operand(element, read), depth + branches, branches, element, path
                    )


def _find(record: Record, name: str, index: int) -> tuple[Buffer, int]:
    if not (buffer := next((one for one in record.buffers if one.name == name), None)):
        known = listed(f"`{one.name}`" for one in record.buffers if one.name) or tr("none")
        raise ArgumentError(
            tr("The kernel never touches a buffer `{name}`. It uses: {known}.", name=name, known=known)
        )
    count = buffer.size // record.element_size(buffer)
    if not isinstance(index, (int, np.integer)) or not -count <= index < count:
        raise ArgumentError(
            tr(
                "`{name}` has {count:,element}, so {index!r} is no index into it. Count them in row-major order.",
                name=name,
                count=count,
                index=index,
            )
        )
    return buffer, int(index) % count


def history_of(record: Record, name: str, index: int) -> History:
    buffer, index = _find(record, name, index)
    size = record.element_size(buffer)
    elements = Elements(record.replay, address := buffer.address + index * size)
    element = elements.final(address, TYPES.index(buffer.type), size)
    if element.write is None:
        return History(name, index, element.value, "", (), {})
    teller, ancestry = _Teller(record, elements), elements.ancestry(element.read)
    teller.tell(element, 0, False, None, [])
    caveats = {
        tr("Only the first {count} steps are shown.", count=_MOST_STEPS): teller.is_cut,
        tr("A part of it comes from memory that nothing had written."): ancestry.has_junk,
        tr(
            "Its history is too long to follow to the end, so there may be more inputs."
        ): not ancestry.is_whole,
        tr(
            "Through plain C++ and some high-level routines, the inputs named are only those that were read."
        ): (not ancestry.is_exact),
    }
    core = record.cores.name(int(element.write["core"]))
    shown = [caveat for caveat, holds in caveats.items() if holds]
    return History(name, index, element.value, core, teller.steps, record.indices(ancestry), shown)
