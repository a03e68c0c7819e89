"""Builds and loads libtorch_npu.so, for the PyTorch that is installed."""

import ctypes
import sys
from functools import cache
from pathlib import Path

import torch

from ascendlab.compiler.cache import cached
from ascendlab.compiler.machine import find_compiler, rpath
from ascendlab.language import tr
from ascendlab.stand_in.site_packages import TORCH_NPU, TORCH_NPU_SOURCES
from ascendlab.stand_in.tree import ensure_tree, put
from ascendlab.system.progress import progress

_NAME = "libtorch_npu.so"
_TORCH = Path(torch.__file__).parent
# An extension that links only torch_npu gets these through it, as it does through the vendor's.
_NEEDED = ("c10", "torch_cpu", "torch", "torch_python", "ascendcl", "opapi", "nnopbase")


def compile_options() -> list[str]:
    abi = int(torch.compiled_with_cxx11_abi())
    return ["-std=c++20", f"-D_GLIBCXX_USE_CXX11_ABI={abi}", "-isystem", str(_TORCH / "include")]


def _build() -> Path:
    compiler, tree, source = find_compiler(), ensure_tree(), TORCH_NPU_SOURCES / "backend.cpp"
    options = [*compile_options(), "-fPIC", "-shared", f"-Wl,-soname,{_NAME}", "-Wl,--no-as-needed"]
    for folder in (_TORCH / "lib", tree.lib):
        options += [f"-L{folder}", *rpath(folder)]

    def build(folder: Path) -> None:
        with progress(tr("Building torch_npu for this PyTorch (once)")) as advance:
            advance(0, 1)
            compiler.check([source, *options, *(f"-l{name}" for name in _NEEDED), "-o", folder / _NAME])

    key = [compiler.identity, sys.version, torch.__version__, *options, *_NEEDED]
    built = cached("torch_npu", [*key, source.read_bytes()], build) / _NAME
    installed = tree.root / TORCH_NPU / "lib" / _NAME
    put(installed, built.read_bytes(), executable=True)
    return installed


@cache
def library() -> ctypes.PyDLL:
    """Its functions are short, and keep the GIL."""
    loaded = ctypes.PyDLL(str(_build()), ctypes.RTLD_GLOBAL)
    loaded.ascendlab_watch.argtypes = (ctypes.c_size_t, ctypes.c_size_t)
    loaded.ascendlab_take_dropped.restype = ctypes.c_size_t
    return loaded
