"""What one launch needs to know. The C++ structs of its three records are generated from those here."""

import os
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ascendlab.compiler.sources import Source
from ascendlab.findings import Place
from ascendlab.spec.architectures import ARCHITECTURES
from ascendlab.spec.chips import Chip
from ascendlab.spec.core import TYPES
from ascendlab.spec.dtypes import DType
from ascendlab.system.time_limit import TimeLimit
from ascendlab.trace.events import MOST_EVENTS

MOST_BLOCKS, MOST_THREADS = 65535, 2048


class RequestHead(NamedTuple):
    memory_fd: int
    memory_base: int
    memory_size: int
    result_fd: int
    trace_fd: int
    progress_fd: int
    before_fd: int
    """For what an allocation held before the launch, at its offset in device memory."""
    always_kept_bytes: int
    """A larger allocation is kept there only if the kernel has read it."""
    flows_fd: int
    """0 unless this is a replay."""
    watched: int
    """The address that a replay is about."""
    trace_events: int
    timeout_ms: int
    output_renews_time: int
    blocks: int
    first_block: int
    end_block: int
    """A replay may run only some."""
    grid_x: int
    grid_y: int
    grid_z: int
    threads_x: int
    threads_y: int
    threads_z: int
    """All 0 unless it is a kernel of threads."""
    dynamic_ub_bytes: int
    tiling_key: int
    system_workspace: int
    allows_host_memory: int
    is_operator: int
    cubes_per_block: int
    vectors_per_block: int
    """Both 0 to take them from the kernel."""
    body: int
    """An address, or an offset into the library; unused when there is a symbol."""


class ChipFigures(NamedTuple):
    architecture: int
    """An index into `ARCHITECTURES`."""
    cube_cores: int
    vector_cores: int
    ub_bytes: int
    l1_bytes: int
    l0a_bytes: int
    l0b_bytes: int
    l0c_bytes: int


class AllocationRecord(NamedTuple):
    begin: int
    size: int
    padded: int
    freed: int
    written: int
    on_host: int
    element_type: int
    """An index into `TYPES`; 0 if the host's type is not known."""


class LaunchShape(NamedTuple):
    """What `<<<>>>` says besides the number of blocks. Only a kernel of threads has the first two."""

    grid: Sequence[int] = (0, 0, 0)
    threads: Sequence[int] = (0, 0, 0)
    dynamic_ub_bytes: int = -1
    """Unless it is said, all that is free."""


@dataclass(frozen=True)
class Code:
    """A kernel and its arguments: an entry `symbol` with packed values, or the `body` of a recorded closure."""

    name: str
    library: str
    """Empty for a kernel in the calling program, which `fork` then starts."""
    arguments: bytes
    parameters: Sequence[tuple[str, int]]
    """Each parameter's name, and its value if it is a pointer, else 0."""
    symbol: str = ""
    body: int = 0
    fork: int = 0
    launch_here: int = 0
    """Like `fork`, a function of the AI Core library that the calling program has loaded."""
    cores: tuple[int, int] = (0, 0)
    """Cube and vector cores for each block; zeros to let the kernel say."""
    sources: Sequence[Source] = ()
    """Those of its sources that cannot be read from a file."""
    defined_at: tuple[str, int] | None = None
    view_bytes: Sequence[int] = ()
    """For each parameter, the size of its array if that shares an allocation with another's, else 0."""
    shape: LaunchShape = LaunchShape()


@dataclass(frozen=True)
class Region:
    """One allocation of device memory."""

    address: int
    size: int
    padded_size: int
    freed: bool
    written: bool
    on_host: bool
    name: str = ""
    element_type: DType | None = None
    """What the host put there, if that is known."""
    later_writer: Place | None = None
    """Work that is queued behind this launch, and that may write it."""


@dataclass(frozen=True)
class Request:
    code: Code
    chip: Chip
    blocks: int
    memory: tuple[int, int, int]
    """The file descriptor, address and size of device memory."""
    regions: Sequence[Region]
    limit: TimeLimit
    """For each block."""
    tiling_key: int = 0
    system_workspace: int = 0
    allows_host_memory: bool = False
    launched_at: Place | None = None
    is_operator: bool = False
    """Then the caller knows which buffers are outputs, and will say itself if one was not filled."""
    always_kept_bytes: int = 0
    flows_fd: int = 0
    watched: int = 0
    only_block: int | None = None

    def pack(self, result_fd: int, trace_fd: int, progress_fd: int, before_fd: int) -> bytes:
        chip, code = self.chip, self.code
        (grid_x, grid_y, grid_z), (threads_x, threads_y, threads_z), dynamic_ub_bytes = code.shape
        head = RequestHead(
            *self.memory,
            result_fd=result_fd,
            trace_fd=trace_fd,
            progress_fd=progress_fd,
            before_fd=before_fd,
            always_kept_bytes=self.always_kept_bytes,
            flows_fd=self.flows_fd,
            watched=self.watched,
            trace_events=MOST_EVENTS,
            timeout_ms=max(1, round(self.limit.seconds * 1000)),
            output_renews_time=self.limit.is_default,
            blocks=self.blocks,
            first_block=self.only_block or 0,
            end_block=self.blocks if self.only_block is None else self.only_block + 1,
            grid_x=grid_x,
            grid_y=grid_y,
            grid_z=grid_z,
            threads_x=threads_x,
            threads_y=threads_y,
            threads_z=threads_z,
            dynamic_ub_bytes=dynamic_ub_bytes,
            tiling_key=self.tiling_key,
            system_workspace=self.system_workspace,
            allows_host_memory=self.allows_host_memory,
            is_operator=self.is_operator,
            cubes_per_block=code.cores[0],
            vectors_per_block=code.cores[1],
            body=code.body,
        )
        figures = vars(chip) | {"architecture": ARCHITECTURES.index(chip.architecture)}
        parts = [_words(*head, *(figures[name] for name in ChipFigures._fields))]
        for data in (os.fsencode(code.library), code.symbol.encode(), code.arguments):
            parts += [_words(len(data)), data]
        parts.append(_words(len(code.parameters), *(pointer for _, pointer in code.parameters)))
        parts.append(_words(len(code.view_bytes), *code.view_bytes, len(self.regions)))
        for r in self.regions:
            type_ = TYPES.index(r.element_type.cpp) if r.element_type else 0
            parts.append(
                _words(
                    *AllocationRecord(r.address, r.size, r.padded_size, r.freed, r.written, r.on_host, type_)
                )
            )
        return b"".join(parts)


def _words(*values: int) -> bytes:
    return struct.pack(f"={len(values)}Q", *(value % (1 << 64) for value in values))
