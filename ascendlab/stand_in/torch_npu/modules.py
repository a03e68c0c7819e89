"""Registers the device with PyTorch, and fills `torch_npu` and its modules."""

import atexit
import os
import sys
from typing import Any

import torch

from ascendlab.errors import AscendLabError
from ascendlab.language import tr, translatable
from ascendlab.spec import abi
from ascendlab.stand_in.torch_npu import dispatch, npu, requests, settings, streams, testing
from ascendlab.stand_in.torch_npu.device import NpuError
from ascendlab.stand_in.torch_npu.library import library
from ascendlab.stand_in.torch_npu.tensors import Tensor
from ascendlab.stand_in.vendor_modules import defined_in, provide

_OLDEST_TORCH = "2.6"
_ND = abi.CONSTANTS["ACL_FORMAT_ND"]
_NO_GRAPHS = translatable("Graph mode is not emulated, so call the model as it is.")
_INDUCTOR_HOOKS = ("Scheduling", "PythonWrapperCodegen", "CppWrapperCodegen", "WrapperFxCodegen")
_ADVICE = {
    "dynamo": _NO_GRAPHS,
    "profiler": translatable("Run the script under `msprof`."),
    "contrib": translatable('Write `.npu()` and "npu" in place of `.cuda()` and "cuda".'),
}


class UnavailableError(AscendLabError, ImportError):
    """The device cannot be offered to this PyTorch, or on this machine."""


def NpuExtension(name: str, sources: list[str], *arguments: Any, **keywords: Any) -> Any:
    """A `setuptools.Extension` that is built against PyTorch and torch_npu."""
    from torch.utils.cpp_extension import CppExtension  # It takes a second.

    home = os.path.dirname(sys.modules["torch_npu"].__file__ or "")
    more = {"include_dirs": f"{home}/include", "library_dirs": f"{home}/lib", "libraries": "torch_npu"}
    keywords |= {key: [*keywords.get(key, []), value] for key, value in more.items()}
    return CppExtension(name, sources, *arguments, **keywords)


def npu_format_cast(tensor: Tensor, acl_format: int) -> Tensor:
    if acl_format not in (_ND, abi.CONSTANTS["ACL_FORMAT_NCHW"]):
        raise NpuError(
            tr("`{name}` is not emulated.", name=f"npu_format_cast(x, {abi.format_name(acl_format)})")
        )
    return tensor


class _NoCodeGenerator:
    """What `torch.compile` finds when it asks the device for one."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise NpuError(
            tr(
                'The default backend of `torch.compile` is not emulated for the NPU. Pass `backend="aot_eager"`.'
            )
        )


def _finish() -> None:
    """As on a board, queued work is done before Python ends."""
    try:
        requests.synchronize()
    except AscendLabError as error:
        print(f"torch_npu: {error}", file=sys.stderr)


def _start() -> None:
    if torch.__version__ < _OLDEST_TORCH:
        raise UnavailableError(
            tr(
                "torch_npu needs PyTorch {oldest} or later, and this is {version}.",
                oldest=_OLDEST_TORCH,
                version=torch.__version__,
            )
        )
    try:
        library().ascendlab_start(requests.serve)
    except AscendLabError as error:
        raise UnavailableError(str(error)) from None
    torch.utils.rename_privateuse1_backend("npu")
    dispatch.register()
    # In the caller's thread, a finding in a backward pass has the line that called it.
    torch.autograd.set_multithreading_enabled(False)
    atexit.register(_finish)


def install() -> None:
    _start()
    version = f"{torch.__version__.partition('+')[0]}+emulated"
    own = {"__version__": version, "npu_format_cast": npu_format_cast, "get_npu_format": lambda tensor: _ND}
    provide("torch_npu", own, _ADVICE)
    switches = {"config": settings.config, "matmul": settings.matmul, "conv": settings.conv}
    members = defined_in(npu) | npu.OTHER_NAMES | defined_in(streams) | switches
    members |= dict.fromkeys(_INDUCTOR_HOOKS, _NoCodeGenerator())
    graphs = dict.fromkeys(("NPUGraph", "graph", "make_graphed_callables"), _NO_GRAPHS)
    torch._register_device_module("npu", provide("torch_npu.npu", members, graphs))
    torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
    provide("torch_npu.utils", {})
    provide("torch_npu.utils.cpp_extension", {"NpuExtension": NpuExtension})
    for name in ("testing", "testing.testcase", "testing.common_utils"):
        provide(f"torch_npu.{name}", defined_in(testing))
