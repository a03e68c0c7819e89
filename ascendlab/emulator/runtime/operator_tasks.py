"""Queues an operator, by whichever route it came, after checking the memory behind its tensors."""

from collections.abc import Callable, Sequence

from ascendlab.emulator.builtin_ops.plan import KernelFault
from ascendlab.emulator.builtin_ops.values import TensorDescription
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.refusal import Related
from ascendlab.emulator.runtime.streams import Span, Stream, Task
from ascendlab.language import tr
from ascendlab.spec.abi import CONSTANTS
from ascendlab.spec.dtypes import Array

DEVICE_FAULT = CONSTANTS["ACL_ERROR_RT_VECTOR_CORE_EXCEPTION"]


def array_of(emulator: Emulator, tensor: TensorDescription) -> Array:
    """The elements of a tensor that was checked by `queue_operator`, without a copy."""
    size = tensor.dtype.size
    strides = None
    if not tensor.contiguous:  # An axis of one element may have any stride at all.
        strides = tuple(
            step * size * (dim > 1) for dim, step in zip(tensor.shape, tensor.strides, strict=True)
        )
    start = emulator.memory.base if tensor.empty else tensor.start
    return emulator.memory.array(start, tensor.shape, tensor.dtype.numpy, strides)


def _span(tensor: TensorDescription) -> Span:
    low, high = tensor.extent
    return tensor.address + low * tensor.dtype.size, tensor.address + high * tensor.dtype.size


def _described(emulator: Emulator, tensor: TensorDescription) -> Related:
    held = emulator.objects.held(tensor.handle)
    return [(held and held.site, tr("`{name}` was described here", name=tensor.name))]


def _check_memory(emulator: Emulator, tensor: TensorDescription, span: Span) -> bool:
    """Report what is wrong with the memory behind `tensor`, and say whether the device can still use it."""
    name, block = tensor.name, emulator.memory.find(tensor.address)
    if block is None or block.kind == "pinned" and not emulator.chip.shares_host_memory:
        emulator.report(
            "device-reads-host" if tensor.address else "invalid-argument",
            "error",
            tr("`{name}` points at host memory, which the device cannot reach", name=name)
            if tensor.address
            else tr("`{name}` has a null data pointer", name=name),
            related=_described(emulator, tensor),
            on_npu=tr("expect a fault, reported by the next synchronisation"),
            help=tr("give it memory from `aclrtMalloc`, and copy the data there with `aclrtMemcpy`"),
        )
        return False
    start, end = span[0] - block.address, span[1] - block.address
    if block.freed:
        message = tr("`{name}` points at memory that was already freed", name=name)
        emulator.report("use-after-free", "error", message, related=block.history())
        return False
    if start < 0 or end > block.size:
        padded = start >= 0 and end <= block.padded_size
        emulator.report(
            "out-of-bounds",
            "warning" if padded else "error",
            tr(
                "`{name}` is {dtype} {shape} and covers bytes {start} to {end} of an allocation of {size} bytes",
                name=name,
                dtype=tensor.dtype,
                shape=list(tensor.shape),
                start=start,
                end=end,
                size=block.size,
            ),
            related=[*block.history(), *_described(emulator, tensor)],
            notes=[tr("nothing compares a tensor's description with its memory")],
            on_npu=tr(
                "no error, since the allocation's padding covers it; the extra elements hold whatever is there"
            )
            if padded
            else tr(
                "wrong values or a neighbour overwritten, in silence, or a fault at the next synchronisation"
            ),
            help=tr("check the data type, shape, strides and offset against what was allocated"),
        )
        return padded
    if tensor.nbytes > emulator.memory.capacity:
        message = tr(
            "`{name}` is a view of {nbytes} bytes, more than the device has to make it contiguous in",
            name=name,
            nbytes=tensor.nbytes,
        )
        emulator.report("invalid-argument", "error", message, related=_described(emulator, tensor))
        return False
    return True


def queue_operator(
    emulator: Emulator,
    stream: Stream,
    name: str,
    inputs: Sequence[TensorDescription],
    outputs: Sequence[TensorDescription],
    run: Callable[[], int],
    workspace: TensorDescription | None = None,
    *,
    checks_reads: bool = True,
) -> None:
    """`run` is called when the stream gets there, unless a tensor's memory is unusable: then the task faults.

    Without `checks_reads`, it is left to `run` to notice inputs that nothing has written.
    """
    inputs = [tensor for tensor in inputs if not tensor.empty]
    written = [tensor for tensor in (*outputs, workspace) if tensor and not tensor.empty]
    reads, writes = list(map(_span, inputs)), list(map(_span, written))
    usable = [_check_memory(emulator, *pair) for pair in zip(inputs + written, reads + writes, strict=True)]
    site = emulator.site

    def checked_run() -> int:
        if emulator.watcher:
            emulator.watcher.operator(name, inputs, outputs)
        if not all(usable):
            return DEVICE_FAULT
        for tensor in inputs if checks_reads else ():
            if (block := emulator.memory.find(tensor.address)) and not block.written:
                emulator.report(
                    "uninitialized",
                    "warning",
                    tr(
                        "`{operator}` reads `{name}`, to which nothing has been written",
                        operator=name,
                        name=tensor.name,
                    ),
                    site=site,
                    related=[(block.site, tr("allocated here"))],
                    on_npu=tr("it holds whatever was there before, not the zeros that it holds here"),
                    help=tr("copy the input to the device with `aclrtMemcpy` first"),
                )
        try:
            return run()
        except KernelFault as fault:
            on_npu = tr("expect the next synchronisation to return {status}", status=fault.status)
            emulator.report(
                "invalid-argument",
                "error",
                tr("in `{name}`, {reason}", name=name, reason=fault.message),
                site=site,
                on_npu=on_npu,
            )
            return fault.status

    strided = not all(tensor.contiguous for tensor in inputs + written)
    if not all(usable):
        reads = writes = []
    emulator.streams.enqueue(stream, Task(name, checked_run, reads, writes, strided=strided))
