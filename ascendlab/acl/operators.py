"""The C call sequences for running an operator, each in one function."""

import ctypes
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np

from ascendlab.acl.backend import Backend
from ascendlab.acl.handles import DeviceArray, Handle, Stream
from ascendlab.acl.npu_guards import refuse_emulated_models
from ascendlab.acl.switch import current
from ascendlab.emulator.builtin_ops import DOCUMENTED
from ascendlab.emulator.custom_ops.places import any_installed
from ascendlab.emulator.runtime.models.matching import Models
from ascendlab.emulator.runtime.models.model import model_files
from ascendlab.errors import ArgumentError
from ascendlab.language import tr
from ascendlab.spec import dtypes
from ascendlab.spec.abi import CONSTANTS, FUNCTIONS

_SETTERS = {bool: "Bool", int: "Int", float: "Float", str: "String"}


def _backend_of(values: Sequence[object]) -> Backend:
    return next((value.backend for value in values if isinstance(value, Handle)), None) or current()


def can_be_replaced(function: str) -> bool:
    """Whether an installed operator comes before the built-in function of this name. The lessons' never do."""
    name = function.removeprefix("aclnn").removeprefix("Inplace").removesuffix("GetWorkspaceSize")
    return function.startswith("aclnn") and name not in (*DOCUMENTED, "Init", "Finalize")


def aclnn_function(function: str, backend: Backend) -> Any:
    """One phase of an installed operator, or else of a built-in one."""
    if function not in FUNCTIONS or can_be_replaced(function) and (any_installed() or not backend.emulator):
        from ascendlab.acl.custom import installed_function  # Only a custom operator needs the package code.

        with suppress(*[AttributeError] * (function in FUNCTIONS)):
            return installed_function(function, backend)
    return getattr(backend.c, function)


def _phases(backend: Backend, name: str) -> list[Any]:
    return [aclnn_function(function, backend) for function in (f"{name}GetWorkspaceSize", name)]


def run_aclnn(name: str, *arguments: Any, stream: Stream | None = None) -> int:
    """Queue both phases of an aclnn operator, such as "aclnnAdd", and return the bytes of workspace it took.

    `arguments` are the first phase's, up to the workspace size. It does not wait for the stream.
    """
    backend = _backend_of(arguments)
    return run_phases(backend, _phases(backend, name), arguments, stream)


def run_phases(
    backend: Backend, phases: Sequence[Any], arguments: Sequence[Any], stream: Stream | int | None
) -> int:
    first_phase, second_phase = phases
    backend.ready()
    size, executor = ctypes.c_uint64(), ctypes.c_void_p()
    backend.check(first_phase(*arguments, size, executor))
    try:
        workspace = (
            DeviceArray(size.value, np.uint8, name="workspace", backend=backend) if size.value else None
        )
        backend.check(second_phase(workspace, size, executor, stream))
    except BaseException:
        if backend.emulator and executor.value in backend.emulator.planned:
            backend.c.aclDestroyAclOpExecutor(executor)
        raise
    return size.value


def load_models(directory: str | os.PathLike[str], *, backend: Backend | None = None) -> list[Path]:
    """Load the .om files in `directory` with `aclopLoad`. Unlike `aclopSetModelDir`, it can be repeated."""
    backend, folder = backend or current(), Path(directory)
    if not (paths := model_files(folder)):
        raise ArgumentError(tr("There is no .om file in {folder}.", folder=folder))
    if backend.hardware:
        refuse_emulated_models(folder)
    backend.ready()
    for path in paths:
        data = path.read_bytes()
        backend.check(backend.c.aclopLoad(data, len(data)), about=path.name)
        # `aclopLoad` sees only bytes, and a failed match should name the file.
        if backend.emulator and (loaded := backend.emulator.part(Models).latest):
            loaded.file = path.name
    return paths


def _set_attribute(backend: Backend, attr: int, name: str, value: Any) -> None:
    if isinstance(value, (np.generic, np.ndarray)):
        value = value.tolist()
    is_list = isinstance(value, (list, tuple))
    kinds = {type(item) for item in (value if is_list else [value])} or {int}
    kind = float if kinds == {int, float} else kinds.pop() if len(kinds) == 1 else None
    if kind not in _SETTERS:
        raise ArgumentError(
            tr(
                "The attribute {name!r} is not a bool, int, float or str, or a list of one of them.",
                name=name,
            )
        )
    setter = getattr(backend.c, f"aclopSetAttr{'List' * is_list}{_SETTERS[kind]}")
    backend.check(setter(attr, name, len(value), value) if is_list else setter(attr, name, value))


def run_model(
    op_type: str,
    inputs: Sequence[DeviceArray],
    outputs: Sequence[DeviceArray],
    attributes: Mapping[str, Any] | None = None,
    *,
    stream: Stream | None = None,
) -> None:
    """Queue the loaded model that matches these ND arrays, with `aclopExecuteV2`. It does not wait."""
    if not all(isinstance(array, DeviceArray) for array in (*inputs, *outputs)):
        raise ArgumentError(
            tr("A model's inputs and outputs are DeviceArrays: use acl.DeviceArray.from_numpy.")
        )
    backend = _backend_of([*inputs, *outputs])
    backend.ready()
    c, arguments = backend.c, list[Any]()
    with ExitStack() as cleanup:
        for arrays in (inputs, outputs):
            descriptions, buffers = [], []
            for array in arrays:
                code = dtypes.from_numpy(array.dtype).code
                descriptions.append(
                    c.aclCreateTensorDesc(code, len(array.shape), array.shape, CONSTANTS["ACL_FORMAT_ND"])
                )
                cleanup.callback(c.aclDestroyTensorDesc, descriptions[-1])
                buffers.append(c.aclCreateDataBuffer(array, array.nbytes))
                cleanup.callback(c.aclDestroyDataBuffer, buffers[-1])
            arguments += [len(arrays), descriptions, buffers]
        attr = c.aclopCreateAttr()
        cleanup.callback(c.aclopDestroyAttr, attr)
        for name, value in (attributes or {}).items():
            _set_attribute(backend, attr, name, value)
        backend.check(c.aclopExecuteV2(op_type, *arguments, attr, stream))
