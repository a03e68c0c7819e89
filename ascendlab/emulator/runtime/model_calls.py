"""Entry points: loading single-operator models, and executing the one that matches a call."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import c_size_t
from dataclasses import replace
from pathlib import Path
from typing import Any

from ascendlab.emulator.builtin_ops.rules import Invalid
from ascendlab.emulator.builtin_ops.values import TensorDescription
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.descriptor_calls import Buffer, Description
from ascendlab.emulator.runtime.models.lookup import IrOperator, checked_operator
from ascendlab.emulator.runtime.models.matching import Models, differences
from ascendlab.emulator.runtime.models.model import (
    LARGEST_FILE,
    Attribute,
    BadModel,
    Model,
    TensorSpec,
    from_bytes,
    model_files,
)
from ascendlab.emulator.runtime.operator_tasks import queue_operator
from ascendlab.emulator.runtime.pointers import is_mapped, load_array, load_bytes, load_string, require
from ascendlab.emulator.runtime.refusal import INVALID_PARAM, Refusal
from ascendlab.language import tr, translatable
from ascendlab.spec import abi
from ascendlab.spec.abi import CONSTANTS

_NOT_FOUND = CONSTANTS["ACL_ERROR_OP_NOT_FOUND"]
_GE_FAILURE = CONSTANTS["ACL_ERROR_GE_FAILURE"]
_DIFFERENCES_SHOWN = 6
_REBUILD = translatable("convert its JSON with the `atc` that `ascendlab env` puts on PATH")


def aclopSetModelDir(emulator: Emulator, address: int) -> None:
    models = emulator.part(Models)
    name = load_string(address, "modelDir")
    if models.directory is not None:
        same = os.path.realpath(name) == models.directory
        raise Refusal(
            CONSTANTS["ACL_ERROR_REPEAT_INITIALIZE"],
            tr("the model directory was already set, and this call loads nothing"),
            kind=None if same else "invalid-argument",
            severity="warning",
            help=tr("add further models with `aclopLoad`")
            if emulator.embedded
            else tr("add further models with `aclopLoad`, or `acl.load_models`"),
        )
    if not os.path.isdir(name):
        raise Refusal(
            CONSTANTS["ACL_ERROR_READ_MODEL_FAILURE"],
            tr("`modelDir` is `{name}`, which is not a directory", name=name),
        )
    for path in model_files(Path(name)):
        try:
            with path.open("rb") as file:
                models.add(from_bytes(file.read(min(path.stat().st_size, LARGEST_FILE))), path.name)
        except (BadModel, OSError) as error:
            is_vendors = isinstance(error, BadModel) and error.is_vendors
            reason = (
                error
                if isinstance(error, BadModel)
                else tr("cannot be read: {reason}", reason=error.strerror)
            )
            emulator.report(
                "not-emulated" if is_vendors else "invalid-argument",
                "warning",
                tr("`{name}` is skipped, because it {reason}", name=path.name, reason=reason),
                on_npu=tr("it loads")
                if is_vendors
                else tr("it is skipped in silence, and a later call finds no model"),
                help=tr(_REBUILD),
            )
    models.directory = os.path.realpath(name)


def aclopLoad(emulator: Emulator, address: int, size: int) -> None:
    if not size:
        raise Refusal(INVALID_PARAM, tr("`modelSize` is 0"))
    if address and not is_mapped(address, size):
        raise Refusal(
            INVALID_PARAM, tr("`model` does not point at the {size} bytes that `modelSize` says", size=size)
        )
    try:
        model = from_bytes(
            load_bytes(emulator.host_pointer(address, "model"), min(size, LARGEST_FILE), "model")
        )
    except BadModel as error:
        kind = "not-emulated" if error.is_vendors else "invalid-argument"
        raise Refusal(
            error.status, tr("`model` {reason}", reason=error), kind=kind, help=tr(_REBUILD)
        ) from None
    emulator.part(Models).add(model)


def _handles(emulator: Emulator, address: int, count: int, kind: str, name: str) -> list[Any]:
    handles = load_array(address, c_size_t, count, name)
    return [emulator.objects.get(handle, kind, f"{name}[{index}]") for index, handle in enumerate(handles)]


def _described(
    emulator: Emulator, op: int, inputs: list[Description], outputs: list[Description], attr: int
) -> Model:
    """What a call asks for, as the model that would fit it exactly."""
    attributes = dict(emulator.objects.get(attr, "aclopAttr", "attr")) if attr else {}
    specs = (tuple(one.spec for one in side) for side in (inputs, outputs))
    return Model(load_string(op, "opType"), emulator.chip.name, next(specs), next(specs), attributes)


def _check_sizes_known(specs: Sequence[TensorSpec], name: str) -> None:
    for index, spec in enumerate(specs):
        if spec.dynamic:
            raise Refusal(
                INVALID_PARAM,
                tr("`{name}` has shape {shape}", name=f"{name}[{index}]", shape=list(spec.shape)),
                help=tr("-1 belongs in the JSON for `atc`; a call gives the real sizes"),
            )


def _read_call(
    emulator: Emulator, arguments: tuple[int, ...], *, infers: bool = False
) -> tuple[Model, list[Buffer]]:
    """A call and its buffers. With `infers`, an output's unknown sizes are found, and put in its description."""
    op, input_count, input_descs, input_data, output_count, output_descs, output_data, attr = arguments[:8]
    inputs = _handles(emulator, input_descs, input_count, "aclTensorDesc", "inputDesc")
    outputs = _handles(emulator, output_descs, output_count, "aclTensorDesc", "outputDesc")
    buffers = _handles(emulator, input_data, input_count, "aclDataBuffer", "inputs")
    buffers += _handles(emulator, output_data, output_count, "aclDataBuffer", "outputs")
    call = _described(emulator, op, inputs, outputs, attr)
    _check_sizes_known(call.inputs, "inputDesc")
    if infers and call.dynamic:
        with _as_ge_failure():
            for output, shape in zip(outputs, checked_operator(call).output_shapes(call), strict=True):
                output.spec = replace(output.spec, shape=shape, ranges=())
        call = _described(emulator, op, inputs, outputs, attr)
    _check_sizes_known(call.outputs, "outputDesc")
    return call, buffers


@contextmanager
def _as_ge_failure() -> Iterator[None]:
    try:
        yield
    except Invalid as invalid:
        raise Refusal(_GE_FAILURE, invalid.message, help=invalid.help) from None


def _no_match(models: Models, call: Model) -> Refusal:
    if nearest := models.nearest(call):
        found = [
            tr("{what} is {given} here, and {built} in the model", what=what, given=given, built=built)
            for what, given, built in differences(nearest.model, call)
        ]
        message = tr(
            "no loaded model matches this call of `{operator}`; the nearest is {model}, but {difference}",
            operator=call.op,
            model=nearest.origin,
            difference=found[0],
        )
        notes = found[1:_DIFFERENCES_SHOWN] if nearest.model.op == call.op else []
        hint = tr("build one for this call with `atc`")
    else:
        message = tr("no loaded model matches this call of `{operator}`", operator=call.op)
        if models.directory:
            notes = [tr("no model is loaded: the model directory held none when it was set")]
            hint = tr("build one for this call with `atc`, and load it with `aclopLoad`")
        else:
            notes = [tr("no model is loaded")]
            hint = tr("build one for this call with `atc`, and call `aclopSetModelDir` first")
    return Refusal(_NOT_FOUND, message, kind="no-matching-model", notes=notes, help=hint)


def _execute(
    emulator: Emulator, operator: IrOperator, call: Model, buffers: list[Buffer], stream_handle: int
) -> None:
    stream, tensors = emulator.contexts.stream(stream_handle), list[TensorDescription | None]()
    names = [name for side in operator.names(call) for name in side]
    for spec, buffer, name in zip(call.inputs + call.outputs, buffers, names, strict=True):
        if buffer.size < spec.nbytes:
            raise Refusal(
                CONSTANTS["ACL_ERROR_GE_PARAM_INVALID"],
                tr(
                    "the buffer for `{name}` has {size} bytes, and {dtype} {shape} takes {needed}",
                    name=name,
                    size=buffer.size,
                    dtype=spec.element,
                    shape=list(spec.shape),
                    needed=spec.nbytes,
                ),
                help=tr("`aclGetTensorDescSize` gives the size in bytes"),
            )
        layout = abi.format_name(spec.format)
        tensors.append(
            None
            if spec.absent
            else TensorDescription.dense(spec.shape, spec.element, buffer.address, name, layout)
        )
    inputs, outputs = tensors[: len(call.inputs)], list(filter(None, tensors[len(call.inputs) :]))
    run = operator.prepare(emulator, call, inputs, outputs)
    queue_operator(emulator, stream, call.op, list(filter(None, inputs)), outputs, run)


def _all_empty(call: Model) -> bool:
    return bool(call.outputs) and all(0 in spec.shape for spec in call.outputs)


def _matching_operator(emulator: Emulator, call: Model) -> IrOperator:
    models = emulator.part(Models)
    if not (loaded := models.match(call)):
        raise _no_match(models, call)
    if loaded.model.soc != call.soc:
        message = tr(
            "{model} was built for an {built_for}, and this chip is an {chip}",
            model=loaded.origin,
            built_for=loaded.model.soc,
            chip=call.soc,
        )
        emulator.report("unsupported", "warning", message, on_npu=tr("expect the model to be refused"))
    with _as_ge_failure():
        loaded.operator = loaded.operator or checked_operator(loaded.model)
    return loaded.operator


def _execute_loaded(emulator: Emulator, call: Model, buffers: list[Buffer], stream: int) -> None:
    if not _all_empty(call):
        with _as_ge_failure():
            _execute(emulator, _matching_operator(emulator, call), call, buffers, stream)


def aclopExecuteV2(emulator: Emulator, *arguments: int) -> None:
    _execute_loaded(emulator, *_read_call(emulator, arguments), arguments[-1])


aclopExecute = aclopExecuteV2


def _read_description(emulator: Emulator, op: int, *arguments: int) -> Model:
    input_count, input_descs, output_count, output_descs, attr = arguments
    inputs = _handles(emulator, input_descs, input_count, "aclTensorDesc", "inputDesc")
    outputs = _handles(emulator, output_descs, output_count, "aclTensorDesc", "outputDesc")
    return _described(emulator, op, inputs, outputs, attr)


def aclopCreateHandle(emulator: Emulator, *arguments: int) -> None:
    *described, result = arguments
    require(result, 8, "handle")
    call = _read_description(emulator, *described)
    _check_sizes_known(call.inputs, "inputDesc")
    _check_sizes_known(call.outputs, "outputDesc")
    _matching_operator(emulator, call)
    c_size_t.from_address(result).value = emulator.add("aclopHandle", call)


def aclopExecWithHandle(emulator: Emulator, handle: int, *arguments: int) -> None:
    input_count, inputs, output_count, outputs, stream = arguments
    call: Model = emulator.objects.get(handle, "aclopHandle", "handle")
    sides = (("INPUT", "inputs", input_count, call.inputs), ("OUTPUT", "outputs", output_count, call.outputs))
    for side, name, count, specs in sides:
        if count != len(specs):
            message = tr(
                "`{name}` has {count:buffer}, and `handle` was made for {needed}",
                name=name,
                count=count,
                needed=len(specs),
            )
            raise Refusal(CONSTANTS[f"ACL_ERROR_OP_{side}_NOT_MATCH"], message)
    buffers = _handles(emulator, inputs, input_count, "aclDataBuffer", "inputs")
    buffers += _handles(emulator, outputs, output_count, "aclDataBuffer", "outputs")
    _execute_loaded(emulator, call, buffers, stream)


def aclopDestroyHandle(emulator: Emulator, handle: int) -> None:
    if handle:
        emulator.objects.get(handle, "aclopHandle", "handle")
        emulator.remove(handle)


def aclopCast(emulator: Emulator, *arguments: int) -> None:
    """It runs a loaded model of `Cast`, with `truncate` if that has the attribute."""
    source, source_data, target, target_data, truncates, stream = arguments
    get = emulator.objects.get
    x, y = get(source, "aclTensorDesc", "srcDesc").spec, get(target, "aclTensorDesc", "dstDesc").spec
    attributes = {"truncate": Attribute("bool", bool(truncates)), "dst_type": Attribute("int", y.dtype)}
    buffers = [get(source_data, "aclDataBuffer", "srcBuffer"), get(target_data, "aclDataBuffer", "dstBuffer")]
    _check_sizes_known([x], "srcDesc")
    _check_sizes_known([y], "dstDesc")
    call = Model("Cast", emulator.chip.name, (x,), (y,), attributes)
    plain = replace(call, attributes={"dst_type": attributes["dst_type"]})
    _execute_loaded(emulator, plain if emulator.part(Models).match(plain) else call, buffers, stream)


def _check_compile_flag(flag: int) -> None:
    if flag != CONSTANTS["ACL_COMPILE_SYS"]:
        message = tr("`compileFlag` asks for an operator from a source file, which is not emulated")
        raise Refusal(CONSTANTS["ACL_ERROR_API_NOT_SUPPORT"], message, kind="not-emulated")


def aclopCompileAndExecute(emulator: Emulator, *arguments: int, infers: bool = False) -> None:
    _check_compile_flag(arguments[9])
    call, buffers = _read_call(emulator, arguments, infers=infers)
    if not _all_empty(call):
        with _as_ge_failure():
            _execute(emulator, checked_operator(call), call, buffers, arguments[-1])


def aclopCompileAndExecuteV2(emulator: Emulator, *arguments: int) -> None:
    aclopCompileAndExecute(emulator, *arguments, infers=True)


def aclopCompile(emulator: Emulator, *arguments: int) -> None:
    """Makes a model and loads it, for `aclopExecuteV2` to find."""
    *described, _, flag, _ = arguments
    _check_compile_flag(flag)
    model = _read_description(emulator, *described)
    with _as_ge_failure():
        checked_operator(model)
    emulator.part(Models).add(model)
