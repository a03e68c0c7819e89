"""Gives ONNX Runtime a custom operator that is a Python function, through its C API.

Its Python API can only load custom operators from a library, so a few lines of C pass the request back here.
"""

import ctypes
import math
import threading
from collections.abc import Callable, Sequence
from ctypes import byref, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from ascendlab.compiler.cache import cached
from ascendlab.compiler.machine import find_compiler
from ascendlab.errors import AscendLabError
from ascendlab.frameworks.adapter import require
from ascendlab.language import tr
from ascendlab.spec.dtypes import Array

onnx = require("onnx", "onnx")

DOMAIN = "ascendlab"

_VERSION, _FAIL = 16, 1
# Positions in `OrtApi`, a table of functions that releases only ever append to.
_API = {
    "CreateStatus": 0,
    "CreateCustomOpDomain": 26,
    "CustomOpDomain_Add": 27,
    "AddCustomOpDomain": 28,
    "GetTensorMutableData": 51,
    "GetDimensionsCount": 61,
    "GetDimensions": 62,
    "GetTensorTypeAndShape": 65,
    "KernelContext_GetInput": 90,
    "KernelContext_GetOutput": 91,
    "ReleaseTensorTypeAndShapeInfo": 99,
}
_LIBRARY = """
extern "C" {
void* (*forward)(void*, void*);
void* RegisterCustomOps(void* options, void* base) { return forward(options, base); }
}
"""
_REGISTERING = threading.Lock()


class _Api:
    def __init__(self, base: int) -> None:
        table = ctypes.CFUNCTYPE(c_void_p, ctypes.c_uint32)(c_void_p.from_address(base).value or 0)(_VERSION)
        self._table = ctypes.cast(table, ctypes.POINTER(c_void_p))

    def call(self, name: str, *arguments: Any) -> Any:
        function = ctypes.CFUNCTYPE(c_void_p)(self._table[_API[name]])
        return function(*arguments)

    def check(self, name: str, *arguments: Any) -> None:
        if self.call(name, *arguments):
            raise AscendLabError(
                tr("ONNX Runtime's {name} failed. Does the model declare another shape or type?", name=name)
            )

    def get(self, name: str, *arguments: Any) -> c_void_p:
        self.check(name, *arguments, byref(result := c_void_p()))
        return result

    def array(self, value: c_void_p, dtype: Any) -> Array:
        """A view of an `OrtValue`."""
        info = self.get("GetTensorTypeAndShape", value)
        rank = self.get("GetDimensionsCount", info).value or 0
        self.check("GetDimensions", info, dims := (c_int64 * rank)(), c_size_t(rank))
        self.call("ReleaseTensorTypeAndShapeInfo", info)
        if 0 in dims:
            return np.empty(tuple(dims), dtype)
        address = self.get("GetTensorMutableData", value).value or 0
        memory = (ctypes.c_char * (math.prod(dims) * dtype.itemsize)).from_address(address)
        return np.frombuffer(memory, dtype).reshape(tuple(dims))


class CustomOp:
    """An `OrtCustomOp` with fixed element types. It must outlive the sessions that run it.

    What `run` raises fails the session's run, and is appended to `errors`.
    """

    def __init__(
        self,
        name: str,
        inputs: Sequence[int],
        outputs: Sequence[int],
        run: Callable[[list[Array]], list[Array]],
        errors: list[BaseException],
    ) -> None:
        self._inputs, self._run, self._errors = inputs, run, errors
        self._name = ctypes.create_string_buffer(name.encode())
        pointer, index = (c_void_p,), (c_void_p, c_size_t)

        def member(result: Any, arguments: Sequence[Any], function: Callable[..., Any]) -> Any:
            return ctypes.CFUNCTYPE(result, *arguments)(function)

        zero = member(c_size_t, pointer, lambda op: 0)
        self._members = {  # By position in the struct, after `version`.
            2: member(c_void_p, pointer, lambda op: ctypes.addressof(self._name)),  # GetName
            3: zero,  # GetExecutionProviderType: the CPU's.
            4: member(c_int, index, lambda op, i: inputs[i]),  # GetInputType
            5: member(c_size_t, pointer, lambda op: len(inputs)),  # GetInputTypeCount
            6: member(c_int, index, lambda op, i: outputs[i]),  # GetOutputType
            7: member(c_size_t, pointer, lambda op: len(outputs)),  # GetOutputTypeCount
            **dict.fromkeys(range(10, 17), zero),  # Every tensor is required, and in ordinary memory.
            18: member(c_void_p, (c_void_p, c_void_p), self._compute),  # KernelComputeV2
            17: member(c_void_p, (*pointer * 3, ctypes.POINTER(c_void_p)), _no_state),  # CreateKernelV2
            # KernelDestroy may be called while Python shuts down, so it is C's own, and frees a null pointer.
            9: ctypes.CDLL(None).free,
        }
        self.struct = (c_void_p * 32)(_VERSION)
        for position, function in self._members.items():
            self.struct[position] = ctypes.cast(function, c_void_p)
        self.api: _Api

    def _compute(self, kernel: int, address: int) -> Any:
        api, context = self.api, c_void_p(address)
        try:
            inputs = [
                api.array(
                    api.get("KernelContext_GetInput", context, c_size_t(index)),
                    onnx.helper.tensor_dtype_to_np_dtype(code),
                )
                for index, code in enumerate(self._inputs)
            ]
            for index, result in enumerate(self._run(inputs)):
                dims = (c_int64 * result.ndim)(*result.shape)
                value = api.get(
                    "KernelContext_GetOutput", context, c_size_t(index), dims, c_size_t(result.ndim)
                )
                api.array(value, result.dtype)[...] = result
        except BaseException as error:  # Nothing can be raised through C, not even an interrupt.
            self._errors.append(error)
            return api.call("CreateStatus", c_int(_FAIL), c_char_p(str(error).encode(errors="replace")))
        return None


def _no_state(op: int, api: int, info: int, kernel: Any) -> None:
    kernel[0] = None


def add_to(options: Any, operators: Sequence[CustomOp]) -> None:
    """Make them known, in `DOMAIN`, to the sessions that are created with these `SessionOptions`."""
    compiler = find_compiler()

    def build(folder: Path) -> None:
        compiler.check(
            ["-shared", "-fPIC", "-xc++", "-", "-o", folder / "forward.so"], stdin=_LIBRARY.encode()
        )

    @ctypes.CFUNCTYPE(c_void_p, c_void_p, c_void_p)
    def register(native_options: int, base: int) -> Any:
        api = _Api(base)
        domain = api.get("CreateCustomOpDomain", c_char_p(DOMAIN.encode()))
        for operator in operators:
            operator.api = api
            api.check("CustomOpDomain_Add", domain, operator.struct)
        return api.call("AddCustomOpDomain", c_void_p(native_options), domain)

    library = str(cached("onnxruntime", [compiler.identity, _LIBRARY], build) / "forward.so")
    with _REGISTERING:
        c_void_p.in_dll(ctypes.CDLL(library), "forward").value = ctypes.cast(register, c_void_p).value
        options.register_custom_ops_library(library)
