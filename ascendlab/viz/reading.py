"""Reads a launch's trace in the learner's terms: buffers by name, addresses as elements, events as calls."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr, translatable
from ascendlab.spec import dtypes
from ascendlab.spec.instructions import OPCODES
from ascendlab.trace.events import MEMORIES, PIPES, CallSite, Flags, Kind
from ascendlab.trace.launch import Launch
from ascendlab.trace.layout import Buffer
from ascendlab.viz import markup
from ascendlab.viz.spans import Array

GM, UB, NOWHERE = MEMORIES.index("GM"), MEMORIES.index("UB"), MEMORIES.index("")
MOST_BURSTS = 1 << 22
_NEAR = 1 << 19  # Half the least distance between two allocations.
FUNCTION, MORE_BUFFERS, THREADS = (
    OPCODES[name] for name in ("VectorFunction", "VectorFunctionBuffers", "Threads")
)
_BY_THREADS = {
    OPCODES["ThreadLoad"]: translatable("the threads read {bytes:,byte}{stretches} of {operand}."),
    OPCODES["ThreadStore"]: translatable("the threads write {bytes:,byte}{stretches} of {operand}."),
    OPCODES["ThreadAtomic"]: translatable(
        "the threads update {bytes:,byte}{stretches} of {operand}, atomically."
    ),
}
OF_THREADS = [THREADS, *_BY_THREADS]
STORES_OF_THREADS = [OPCODES["ThreadStore"], OPCODES["ThreadAtomic"]]
ONLY_ACCESSES = [MORE_BUFFERS, *_BY_THREADS]
"""Events that tell what a function, or its threads, touched. They take time only if that is global memory."""


def require_launch(launch: object, function: str) -> None:
    if not isinstance(launch, Launch):
        raise ArgumentError(
            tr(
                "`{function}` draws a launch, and was given a {type}. Keep what the kernel returns: "
                "launch = my_kernel[8](x, y, z).",
                function=function,
                type=type(launch).__name__,
            )
        )


def caveats(launch: Launch) -> Iterator[str]:
    if not launch.finished:
        kind = next((f.kind for f in launch.findings if f.severity == "error"), "")
        if kind:
            yield tr("The launch stopped at error[{kind}]; this is what ran before that.", kind=kind)
        else:
            yield tr("The launch stopped; this is what ran before that.")
    if launch.trace.partial:
        kept, seen = len(launch.trace.events), launch.trace.total_events
        yield tr(
            "The trace kept {kept:,} of {seen:,} events, so each core's later work is not shown.",
            kept=kept,
            seen=seen,
        )


def core_numbers(launch: Launch) -> range:
    return range(launch.blocks * launch.cores.per_block)


def size_text(length: int, element_type: str) -> str:
    """In elements, or in bytes if the type is not known."""
    if element_type:
        return tr(
            translatable("1 {type} element") if length == 1 else translatable("{count:,} {type} elements"),
            count=length,
            type=element_type,
        )
    return tr("{bytes:,byte}", bytes=length)


def named_buffers(launch: Launch) -> dict[str, Buffer]:
    named: dict[str, Buffer] = {}
    for buffer in launch.buffers:
        named[buffer.name + (f" ({len(named) + 1})" if buffer.name in named else "")] = buffer
    return named


def element_size(buffer: Buffer) -> int:
    return dtypes.BY_CPP[buffer.type].size if buffer.type else 1


def buffer_at(launch: Launch, address: int) -> Buffer | None:
    """The buffer that an address is in, or has run off."""

    def distance(buffer: Buffer) -> int:
        return max(buffer.address - address, address - buffer.address - buffer.size + 1, 0)

    nearest = min(launch.buffers, key=distance, default=None)
    return nearest if nearest and distance(nearest) <= max(_NEAR, nearest.size // 2) else None


def site_of(launch: Launch, event: Any) -> CallSite:
    return launch.trace.sites[int(event["site"])]


def source_of(launch: Launch, event: Any, around: int = 1) -> str:
    site = site_of(launch, event)
    return markup.listing(site.file, launch.sources.get(site.file, ""), site.line, around)


def is_copy(event: Any) -> bool:
    """Whether `count` and `size` are bursts and their bytes, as they are for the accesses of threads too."""
    return PIPES[event["pipe"]] not in ("S", "V", "M") or int(event["opcode"]) in _BY_THREADS


def is_atomic(events: Array) -> Array:
    return np.asarray((events["flags"] & Flags.ATOMIC != 0) | (events["opcode"] == OPCODES["ThreadAtomic"]))


def operand_bytes(event: Any, slot: int) -> int:
    extent = int(event["ranges"][slot]["extent"])
    moved = int(event["count"]) * int(event["size"])
    return min(extent, moved) if is_copy(event) and moved else extent


def operand_text(launch: Launch, event: Any, slot: int, *, brief: bool = False) -> str:
    """Such as "x[128:256]" or "UB bytes 0 to 255". With `brief`, a strided part of a buffer has no bounds."""
    address, extent, _ = event["ranges"][slot].tolist()
    memory = int(event["memories"][slot])
    if memory != GM:
        return tr(
            "{memory} bytes {first:,} to {last:,}",
            memory=MEMORIES[memory],
            first=address,
            last=address + extent - 1,
        )
    if not (buffer := buffer_at(launch, address)):
        return tr("global memory")
    offset, size = address - buffer.address, element_size(buffer)
    strided = is_copy(event) and event["count"] > 1 and operand_bytes(event, slot) < extent
    strided &= int(event["opcode"]) not in _BY_THREADS  # Their sentence speaks of stretches.
    stretch = f"{buffer.name}[{offset // size}:{-(-(offset + extent) // size)}]"
    return tr("part of {buffer}", buffer=buffer.name if brief else stretch) if strided else stretch


def used_slots(event: Any) -> list[int]:
    return [slot for slot in range(3) if event["memories"][slot] != NOWHERE]


def work_sentence(launch: Launch, event: Any, names: dict[int, str] | None = None) -> str:
    """What an instruction does. `names` replaces the text for the operands in those slots."""
    slots, name = used_slots(event), site_of(launch, event).name or tr("An instruction")
    texts = {slot: f"`{operand_text(launch, event, slot)}`" for slot in slots} | (names or {})
    sources = listed(texts[slot] for slot in slots if slot)
    route = tr(" from {sources}", sources=sources) if sources else ""
    route += tr(" to {target}", target=texts[0]) if 0 in slots else ""
    pipe = PIPES[event["pipe"]]
    if event["opcode"] == FUNCTION:
        return tr(
            "the vector function `{name}` runs {count:,instruction}, and stores {elements:,element}{route}.",
            name=name,
            count=int(event["count"]),
            elements=int(event["size"]),
            route=route,
        )
    if event["opcode"] == MORE_BUFFERS:
        return tr("the same call of `{name}` also moves data{route}.", name=name, route=route)
    if event["opcode"] == THREADS:
        return tr("`{name}` runs {threads:,thread}.", name=name, threads=int(event["size"]))
    if slots and (sentence := _BY_THREADS.get(int(event["opcode"]))):
        stretches = tr(" in {count:,} stretches", count=event["count"]) if event["count"] > 1 else ""
        return tr(
            sentence, bytes=operand_bytes(event, slots[0]), stretches=stretches, operand=texts[slots[0]]
        )
    if not slots:
        return tr("`{name}` runs on {pipe}.", name=name, pipe=pipe)
    if pipe == "V":
        return tr(
            "`{name}` works on {elements:,element}{route}.", name=name, elements=event["size"], route=route
        )
    if pipe == "M":
        return tr("`{name}` multiplies{route}.", name=name, route=route)
    moved = min(operand_bytes(event, slot) for slot in slots)
    bursts = tr(" in {count:,} bursts", count=event["count"]) if event["count"] > 1 else ""
    how = tr(", atomically") if event["flags"] & Flags.ATOMIC else ""
    return tr(
        "`{name}` moves {bytes:,byte}{bursts}{route}{how}.",
        name=name,
        bytes=moved,
        bursts=bursts,
        route=route,
        how=how,
    )


@dataclass(frozen=True)
class Accesses:
    """Contiguous stretches of one buffer, in its elements, each with the event that touched it."""

    starts: Array
    ends: Array
    events: Array
    cores: Array
    writes: Array
    exact: bool
    """False if there were too many bursts, so that each strided copy stands as one stretch."""


def accesses(launch: Launch, buffer: Buffer, *, bursts: bool = True) -> Accesses:
    events = launch.trace.events
    index, slot = np.nonzero((events["memories"] == GM) & (events["kind"] == Kind.WORK)[:, None])
    ranges = events["ranges"][index, slot]
    offsets, near = ranges["address"].astype(np.int64) - buffer.address, max(_NEAR, buffer.size // 2)
    mine = (offsets >= -near) & (offsets < buffer.size + near)
    for other in launch.buffers:
        if other is not buffer:
            mine &= (ranges["address"] < other.address) | (ranges["address"] >= other.address + other.size)
    index, slot, offsets = index[mine], slot[mine], offsets[mine]
    extent, pitch = (ranges[field][mine].astype(np.int64) for field in ("extent", "pitch"))
    number, size = (events[field][index].astype(np.int64) for field in ("count", "size"))
    # Where `count` and `size` describe the other end of a copy, the pitch still tells the bursts apart.
    described = (number > 0) & ((number - 1) * pitch + size == extent)
    number = np.where(described, number, np.where(pitch > 0, (extent - 1) // np.maximum(pitch, 1) + 1, 1))
    size = extent - (number - 1) * pitch
    number[size >= pitch] = 1
    exact = number.sum() <= max(MOST_BURSTS, len(number))
    if not (exact and bursts):
        number[:] = 1
    size = np.where(number == 1, extent, size)
    which = np.repeat(np.arange(len(number)), number)
    starts = offsets[which] + (np.arange(len(which)) - (np.cumsum(number) - number)[which]) * pitch[which]
    element = element_size(buffer)
    ends, cores = -(-(starts + size[which]) // element), events["core"][index][which]
    return Accesses(starts // element, ends, index[which], cores, slot[which] == 0, bool(exact))
