"""Executors: what an aclnn first phase hands to the second, for built-in and installed operators."""

from collections.abc import Callable, Collection
from ctypes import c_uint64, c_void_p
from dataclasses import dataclass

from ascendlab.emulator.builtin_ops.values import TensorDescription
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.operator_tasks import DEVICE_FAULT, queue_operator
from ascendlab.emulator.runtime.pointers import require
from ascendlab.emulator.runtime.refusal import (
    ACLNN_INNER,
    ACLNN_INNER_NULLPTR,
    ACLNN_INVALID,
    ACLNN_NULLPTR,
    Refusal,
)
from ascendlab.emulator.runtime.streams import Task
from ascendlab.language import tr, translatable
from ascendlab.spec.dtypes import UINT8

_KIND = "aclOpExecutor"


@dataclass(slots=True)
class Executor:
    name: str
    """Of the second phase, such as "aclnnAdd"."""
    inputs: list[TensorDescription]
    outputs: list[TensorDescription]
    workspace_size: int
    run: Callable[[list[TensorDescription], list[TensorDescription], int], int]
    """Takes the inputs and outputs as bound at the second phase, and the workspace's address."""
    unread: Collection[str] = ()
    """The names of the inputs that it does not read."""
    writes: bool = True
    checks_workspace: bool = False
    """Whether a small workspace is refused, as by a generated operator. The built-in ones do not look."""
    checks_reads: bool = True
    can_repeat: bool = True
    repeatable: bool = False


def check_results(size_result: int, executor_result: int) -> None:
    require(size_result, 8, "workspaceSize", ACLNN_NULLPTR)
    require(executor_result, 8, "executor", ACLNN_NULLPTR)


def hand_over(emulator: Emulator, executor: Executor, size_result: int, executor_result: int) -> None:
    """End a first phase, whose result pointers have passed `check_results`."""
    handle = emulator.add(_KIND, executor)
    _note_addresses(emulator, handle, executor)
    c_uint64.from_address(size_result).value = executor.workspace_size
    c_void_p.from_address(executor_result).value = handle


def _note_addresses(emulator: Emulator, handle: int, executor: Executor) -> None:
    emulator.planned[handle] = [tensor.address for tensor in executor.inputs + executor.outputs]


def _release(emulator: Emulator, handle: int) -> None:
    emulator.remove(handle)
    del emulator.planned[handle]


def _get(emulator: Emulator, handle: int, null: int = ACLNN_INNER_NULLPTR) -> Executor:
    try:
        executor: Executor = emulator.objects.get(handle, _KIND, "executor", ACLNN_INNER, null=null)
    except Refusal as refusal:
        gone = emulator.objects.gone(handle)
        destroyed = gone and gone.site and gone.site.function == "aclDestroyAclOpExecutor"
        if refusal.kind != "use-after-free" or destroyed or gone and gone.kind != _KIND:
            raise
        raise Refusal(
            ACLNN_INNER,
            tr("`executor` has already run, and the second phase freed it"),
            kind="executor-reused",
            related=[(gone and gone.site, tr("it ran, and was freed, here"))],
            help=tr("call the first phase again, or `aclSetAclOpExecutorRepeatable` straight after it"),
        ) from None
    return executor


def _workspace_fits(emulator: Emulator, handle: int, executor: Executor, address: int, size: int) -> bool:
    needed, block = executor.workspace_size, emulator.memory.find(address)
    has = block.address + block.size - address if block and not block.freed else needed
    if min(size, has) >= needed:
        return True
    held = emulator.objects.held(handle)
    related = [
        (held and held.site, tr("asked for {needed} bytes", needed=needed)),
        (block.site if block else None, tr("allocated here")),
    ]
    if size < needed:
        message = tr(
            "`workspaceSize` is {size}, and `{operator}` needs {needed}",
            size=size,
            operator=executor.name,
            needed=needed,
        )
    else:
        message = tr(
            "`workspace` has only {size} bytes, and `{operator}` needs {needed}",
            size=max(has, 0),
            operator=executor.name,
            needed=needed,
        )
    hint = tr("allocate the size that the first phase returned, and pass that size")
    if executor.checks_workspace and size < needed:
        raise Refusal(ACLNN_INVALID, message, kind="workspace-too-small", related=related, help=hint)
    emulator.report("workspace-too-small", "error", message, related=related, help=hint)
    return False


def second_phase(emulator: Emulator, workspace: int, size: int, handle: int, stream_handle: int) -> None:
    executor = _get(emulator, handle, null=ACLNN_NULLPTR)
    if size and not workspace:
        raise Refusal(
            ACLNN_NULLPTR, tr("`workspace` is a null pointer, and `workspaceSize` is {size}", size=size)
        )
    stream = emulator.contexts.stream(stream_handle)
    called = emulator.site.function if emulator.site else ""
    if called.startswith("aclnn") and called.replace("Inplace", "") != executor.name.replace("Inplace", ""):
        message = tr(
            "`executor` was planned by `{operator}GetWorkspaceSize`, so that is what runs",
            operator=executor.name,
        )
        emulator.report(
            "invalid-argument", "warning", message, on_npu=tr("the same: a second phase runs any executor")
        )
    fits = _workspace_fits(emulator, handle, executor, workspace, size)
    inputs, outputs, run = list(executor.inputs), list(executor.outputs), executor.run
    if not fits and not workspace:
        emulator.streams.enqueue(stream, Task(executor.name, lambda: DEVICE_FAULT))
    else:
        queue_operator(
            emulator,
            stream,
            executor.name,
            [tensor for tensor in inputs if tensor.name not in executor.unread],
            outputs if executor.writes else [],
            lambda: run(inputs, outputs, workspace),
            TensorDescription.dense((executor.workspace_size,), UINT8, workspace, "workspace")
            if fits and executor.workspace_size
            else None,
            checks_reads=executor.checks_reads,
        )
    if not executor.repeatable:
        _release(emulator, handle)


def aclSetAclOpExecutorRepeatable(emulator: Emulator, handle: int) -> None:
    executor = _get(emulator, handle)
    if not executor.can_repeat:
        raise Refusal(
            ACLNN_INNER,
            tr("this call of `{operator}` is a plain copy, which cannot be repeated", operator=executor.name),
        )
    executor.repeatable = True


def aclDestroyAclOpExecutor(emulator: Emulator, handle: int) -> None:
    _get(emulator, handle)
    _release(emulator, handle)


def _rebinder(*sides: str, called: str) -> Callable[[Emulator, int, int, int, int], None]:
    def rebind(emulator: Emulator, handle: int, index: int, tensor_handle: int, address: int) -> None:
        executor = _get(emulator, handle)
        tensor = emulator.objects.get(
            tensor_handle, "aclTensor", "tensor", ACLNN_INVALID, null=ACLNN_INNER_NULLPTR
        )
        slots = [slot for side in sides for slot in getattr(executor, side)]
        if index >= len(slots):
            raise Refusal(
                ACLNN_INVALID,
                tr(
                    "`index` is {index}, and `{operator}` has {count} {tensors}",
                    index=index,
                    operator=executor.name,
                    count=len(slots),
                    tensors=tr(called),
                ),
            )
        if not address:
            raise Refusal(ACLNN_INNER_NULLPTR, tr("`addr` is a null pointer"))
        emulator.objects.replace(tensor_handle, tensor._replace(address=address))
        for tensors in (executor.inputs, executor.outputs):
            tensors[:] = [
                t._replace(address=address) if t.handle == slots[index].handle else t for t in tensors
            ]
        _note_addresses(emulator, handle, executor)

    return rebind


aclSetInputTensorAddr = _rebinder("inputs", called=translatable("tensor inputs"))
aclSetOutputTensorAddr = _rebinder("outputs", called=translatable("tensor outputs"))
aclSetTensorAddr = _rebinder("inputs", "outputs", called=translatable("tensor inputs and outputs"))
