"""One C++ extension of each kind, built and used from a shell as a learner would."""

import os
import shutil

import pytest

from ascendlab import workbook
from ascendlab.compiler.machine import find_compiler
from ascendlab.stand_in.site_packages import TORCH_NPU, TORCH_NPU_SOURCES
from ascendlab.stand_in.tree import ensure_tree
from tests.commands import execute
from tests.manual import blocks

pytestmark = pytest.mark.slow

MISTAKES = """
__global__ __vector__ void wild_kernel(GM_ADDR x) { *reinterpret_cast<volatile int*>(8) = 1; }
extern "C" void launch_wild(void* stream, void* x) { wild_kernel<<<1, nullptr, stream>>>((uint8_t*)x); }
"""
THEIR_ADAPTERS = """
extern "C" void launch_wild(void* stream, void* x);
TORCH_LIBRARY(slips, m)
{
    m.def("wild", [](const at::Tensor& x) { launch_wild(c10_npu::getCurrentNPUStream(), x.data_ptr()); });
    m.def("peek", [](const at::Tensor& x) { return double(x.data_ptr<float>()[1]); });
}
"""
USING_KERNELS = """
import os, shutil, torch, torch_npu

def attempt(name, call):
    try:
        call()
        torch.npu.synchronize()
    except RuntimeError:
        print(name, "raised")

torch.ops.load_library("build/liblab_ops.so")
x = torch.randn(70, 131)
with torch.npu.stream(torch.npu.Stream()):
    torch.testing.assert_close(torch.ops.lab.tanh(x.npu().T).cpu(), x.T.tanh())
attempt("host tensor", lambda: torch.ops.lab.tanh(x))
attempt("peek", lambda: torch.ops.slips.peek(x.npu()))
attempt("wild", lambda: torch.ops.slips.wild(x.npu()))
shutil.copy("build/liblab_kernels.so", "new.so")
os.replace("new.so", "build/liblab_kernels.so")
torch.testing.assert_close(torch.ops.lab.tanh(x.npu()).cpu(), x.tanh())
print("alive")
"""
USING_AN_OPERATOR = """
import torch, torch_npu, my_ops

x, y = torch.randn(2, 8, 2048).half()
assert torch.equal(my_ops.add(x.npu(), y.npu()).cpu(), x + y)
for wrong in ((x.npu(), y), (x.double().npu(), y.double().npu())):
    try:
        my_ops.add(*wrong)
    except RuntimeError as error:
        print("raised:", error)
"""


def run(commands, folder):
    result = execute("bash", "-ec", f'eval "$(ascendlab env)"\n{commands}', cwd=folder)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def test_cmake_and_torch_library_with_a_kernel(tmp_path):
    project = shutil.copytree(workbook.data("torch_extension"), tmp_path / "扩展 one")
    for name, more in (("tanh.asc", MISTAKES), ("adapter.cpp", THEIR_ADAPTERS)):
        (project / name).write_text((project / name).read_text() + more)
    (project / "use.py").write_text(USING_KERNELS)
    run("cmake -B build && cmake --build build", project)
    result = run("python use.py", project)
    assert result.stdout.splitlines() == ["host tensor raised", "peek raised", "wild raised", "alive"]
    assert "error[host-reads-device]" in result.stderr and 'm.def("peek"' in result.stderr
    assert "void wild_kernel(" in result.stderr
    assert "warning[stale-package]: liblab_kernels.so was built again" in result.stderr


def test_the_manuals_npu_extension_and_pybind_with_an_installed_operator(tmp_path):
    shutil.copytree(workbook.data("operator_project/AddCustom"), tmp_path / "AddCustom")
    for name, language in (("add.cpp", "cpp"), ("setup.py", "py")):
        (tmp_path / name).write_text(*blocks("docs/torch-npu.md", language))
    (tmp_path / "use.py").write_text(USING_AN_OPERATOR)
    run("CFLAGS=-O0 CXXFLAGS=-O0 python setup.py build_ext --inplace", tmp_path)
    run("ascendlab build AddCustom --install-path ops", tmp_path)
    result = run("source ops/vendors/customize/bin/set_env.bash; python use.py", tmp_path)
    on_host, wrong_type = result.stdout.split("raised:")[1:]
    assert "this one is on cpu" in on_host and "161002" in wrong_type


def test_our_own_cpp_has_no_warnings():
    from ascendlab.stand_in.torch_npu.library import compile_options

    flags = [*compile_options(), "-fsyntax-only", "-Wall", "-Wextra", "-Werror"]
    files = (TORCH_NPU_SOURCES / "backend.cpp", TORCH_NPU_SOURCES / "include/op_api.h")
    source = b"".join(b'#include "%s"\n' % os.fsencode(file) for file in files)
    tree = ensure_tree()
    folders = [f"-I{tree.include}", f"-I{tree.root / TORCH_NPU / 'include'}"]
    result = find_compiler().run([*flags, *folders, "-xc++", "-"], stdin=source)
    assert result.stderr.decode() == "" and result.returncode == 0
