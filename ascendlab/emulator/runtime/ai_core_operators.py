"""The AI Core engine of installed operators: the tiling function when a call is planned, then the kernel."""

import re
import struct
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from ascendlab.emulator.aicore.request import Code, LaunchShape
from ascendlab.emulator.builtin_ops.values import TensorDescription
from ascendlab.emulator.custom_ops.kernel_builds import compiled_kernel
from ascendlab.emulator.custom_ops.source_text import place
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.engine import Launcher, OperatorCall, temporary
from ascendlab.emulator.runtime.kernel_launch import KernelRun, run_kernel
from ascendlab.emulator.runtime.streams import Task
from ascendlab.emulator.runtime.unwritten import gap_text
from ascendlab.findings import Finding, Place
from ascendlab.language import listed, tr
from ascendlab.trace.launch import Launch

_PAST_THE_WORKSPACE = re.compile(r"`(?:workspace|tiling)`")


def _system_bytes(emulator: Emulator) -> int:
    """The start of a workspace that is the system's. A kernel's `workspace` points past it."""
    return emulator.chip.architecture.system_workspace_bytes


def _list_table(tensors: list[TensorDescription]) -> list[int]:
    """What kernel_operator_list_tensor_intf.h reads."""
    shapes = [
        word for index, one in enumerate(tensors) for word in (len(one.shape) | index << 32, *one.shape)
    ]
    return [8 * (1 + len(shapes)), *shapes, *(one.start for one in tensors)]


def _afterthoughts(
    emulator: Emulator,
    call: OperatorCall,
    launch: Launch,
    tensors: list[list[TensorDescription]],
    workspace_bytes: int,
) -> Iterator[Finding]:
    """What only someone who knows the operator can add to a launch's own findings."""
    operator, root = call.runnable.operator, call.runnable.sources.root
    at = place(root / operator.ai_core.file, operator.ai_core.line, operator.ai_core.function)
    errors = [finding for finding in launch.findings if finding.severity == "error"]
    # An address past the workspace is in no allocation, or is counted to the tiling data, which comes next.
    strays = any(
        error.kind in ("unallocated", "crash")
        or (error.kind == "out-of-bounds" and _PAST_THE_WORKSPACE.search(error.message))
        for error in errors
    )
    absent = [f"`{one.name}`" for one, group in zip(operator.parameters, tensors, strict=True) if not group]
    if absent and any(error.kind == "unallocated" for error in errors):
        yield Finding(
            "unallocated",
            "note",
            tr("This call leaves out {names}, for which the kernel gets `nullptr`.", names=listed(absent)),
            at,
            help=tr("test for that in the kernel, or pass on through the tiling data which inputs are there"),
        )
    elif strays and operator.ai_core.uses_workspace and workspace_bytes <= _system_bytes(emulator):
        yield Finding(
            "workspace-too-small",
            "warning",
            tr(
                "The tiling function asks for {size} bytes of workspace, which leaves the kernel none.",
                size=workspace_bytes,
            ),
            at,
            notes=(
                tr(
                    "the first {size} bytes are the system's, and `workspace` points past them",
                    size=_system_bytes(emulator),
                ),
            ),
            help=tr("ask for `GetLibApiWorkSpaceSize()` plus the bytes that the kernel uses"),
        )
    if launch.finished and not errors:
        outputs = [
            tensor for group in tensors[len(operator.inputs) :] for tensor in group if not tensor.empty
        ]
        inputs = [tensor for group in tensors[: len(operator.inputs)] for tensor in group]
        yield from _unfilled_outputs(emulator, launch, at, inputs, outputs)


def _unfilled_outputs(
    emulator: Emulator,
    launch: Launch,
    at: Place | None,
    inputs: list[TensorDescription],
    outputs: list[TensorDescription],
) -> Iterator[Finding]:
    # An output that the caller has filled may be left as it is, but not by a kernel that reads nothing either.
    is_idle = bool(inputs) and not any(
        tensor.empty
        or tensor.address in (output.address for output in outputs)
        or any(0 <= tensor.address - buffer.address < buffer.size for buffer in launch.buffers)
        for tensor in inputs
    )
    counts = {buffer.address: buffer.bytes_written for buffer in launch.buffers}
    for tensor in outputs:
        block = emulator.memory.find(tensor.address)
        if not block or (written := counts.get(block.address, 0)) >= tensor.nbytes:
            continue
        if written and any(one.address == tensor.address for one in inputs):
            continue  # It updates a part of an input, as a scatter does.
        gaps = block.filled.gaps(tensor.start, tensor.start + tensor.nbytes) if tensor.contiguous else []
        names, size = {"function": launch.kernel, "name": block.name or tensor.name}, tensor.dtype.size
        if written:
            message = tr(
                "`{function}` wrote {written} of the {count:element} of its output `{name}`.",
                written=written // size,
                count=tensor.nbytes // size,
                **names,
            )
            help = tr("check that the tiles and the cores' shares cover the tail, which a division drops")
        else:
            message = tr("`{function}` ended without writing to its output `{name}`.", **names)
            help = tr(
                "write the kernel's body, or check the branch and the loop counts that this call leads to"
            )
        nearest = gaps[0].first or gaps[0].last if gaps else None
        yield Finding(
            "uninitialized",
            "warning" if gaps or (is_idle and not written) else "note",
            message,
            replace(nearest, label=tr("the nearest write")) if nearest else at,
            notes=(tr("the first gap is {gap}", gap=gap_text(gaps[0], tensor.start, size)),)
            if nearest
            else (),
            on_npu=tr("it holds whatever was there before, not the zeros that it holds here")
            if gaps
            else tr("the same: it keeps what it held"),
            help=help,
        )


def prepare(emulator: Emulator, call: OperatorCall) -> Launcher:
    runnable, operator, site = call.runnable, call.runnable.operator, emulator.site
    tiling, warnings = runnable.tile(call.request)
    for finding in warnings:
        emulator.findings.report(finding)
    library, entry, _ = compiled_kernel(
        runnable.sources, operator, emulator.chip, call.combination, tiling.key
    )
    name = operator.ai_core.function

    def run(tensors: list[list[TensorDescription]], workspace: int) -> int:
        with ExitStack() as cleanup:
            pointers = [
                temporary(emulator, np.array(_list_table(group), np.uint64), parameter.name, cleanup).address
                if parameter.presence == "dynamic"
                else next((one.start for one in group), 0)
                for parameter, group in zip(operator.parameters, tensors, strict=True)
            ]
            workspace = workspace if tiling.workspace_bytes else 0
            pointers.append(workspace and workspace + _system_bytes(emulator))
            pointers.append(
                temporary(emulator, np.frombuffer(tiling.data, np.uint8), "tiling", cleanup).address
            )
            packed = b"".join(struct.pack("=Q8x", pointer) for pointer in pointers)
            names = [parameter[1] for parameter in entry.parameters]
            parameters = list(zip(names, pointers, strict=True))
            shape = LaunchShape(dynamic_ub_bytes=tiling.dynamic_ub_bytes)
            code = Code(name, str(library), packed, parameters, entry.symbol, shape=shape)
            launches: list[Launch] = []
            kernel_run = KernelRun(
                code,
                tiling.blocks,
                tiling_key=tiling.key,
                system_workspace=workspace,
                on_finish=launches.append,
                is_operator=True,
                starts_together=bool(tiling.schedule_mode),
            )
            status = run_kernel(emulator, kernel_run, Task(name, int, site=site))
            for finding in _afterthoughts(emulator, call, launches[0], tensors, tiling.workspace_bytes):
                emulator.findings.report(finding)
            return status

    return Launcher(tiling.workspace_bytes, run)
