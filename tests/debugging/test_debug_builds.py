"""What `-g` and `-std=` change, and CPU debug mode's ways to look at a tensor."""

import numpy as np
import pytest

from ascendlab import kernels
from ascendlab.compiler.diagnostics import CompileError
from ascendlab.compiler.settings import Settings, split_settings
from ascendlab.stand_in.tree import ensure_tree
from tests.commands import execute

LOOK = """
#include <string>
#include "kernel_operator.h"
using namespace AscendC;
__global__ __aicore__ void look(__gm__ int32_t* status) {
    LocalTensor<int32_t> numbers(TPosition::VECCALC, 0, 16);
    for (int i = 0; i < 14; ++i) numbers.SetValue(i, 3 - i);
    numbers.Print();
    LocalTensor<half> halves(TPosition::VECCALC, 64, 32);
    Duplicate(halves, half(0.25), 32);
    halves.Print(17);
    status[0] = halves.ToFile(std::string("张量 1.bin"));
    status[1] = halves.ToFile("no folder/x.bin");
}
"""


def test_print_shows_a_block_on_each_line_and_tofile_writes_the_bytes(backend, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status = np.full(2, 9, np.int32)
    launch = kernels.compile(LOOK, defines={"ASCENDC_CPU_DEBUG": 1}).look[1](status)
    assert launch.output.splitlines()[:4] == [
        "0000: 3 2 1 0 -1 -2 -3 -4",
        "0008: -5 -6 -7 -8 -9 -10 ? ?",
        "0000:" + " 0.25" * 16,
        "0016: 0.25",
    ]
    assert np.fromfile("张量 1.bin", np.float16).tolist() == [0.25] * 32
    assert status[0] == 0 and status[1] != 0 and "no folder/x.bin" in launch.output


def test_a_build_for_the_npu_has_neither():
    with pytest.raises(CompileError) as refused:
        kernels.compile(LOOK)
    assert {"`Print` exists only in CPU debug mode", "`ToFile` exists only in CPU debug mode"} <= {
        finding.message for finding in refused.value.findings
    }


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("-O3 -std=c++11", Settings()),
        ("-O0", Settings()),
        ("-g -g0", Settings()),
        ("-g", Settings(debuggable=True, optimised=False)),
        ("-O2 -ggdb3 -O0", Settings(debuggable=True, optimised=False)),
        ("-g -O2", Settings(debuggable=True)),
        ("-std=c++17 -std=c++2a", Settings("gnu++20")),
    ],
)
def test_the_last_option_of_each_kind_counts(options, settings):
    assert split_settings(["-DX", *options.split()]) == (settings, ["-DX"])


FORMS = """\
#include <concepts>
#include <cstdio>
#include "acl/acl.h"
#include "kernel_operator.h"
template <std::integral T, T... Terms>
__global__ __aicore__ void sum(__gm__ T* out) { out[0] = (Terms + ...); }
template <typename T>
__global__ __aicore__ void special(__gm__ T* out) { out[1] = 1; }
template <>
__global__ __aicore__ void special<int>(__gm__ int* out) { out[1] = 2; }
__global__ __aicore__ void unnamed(int, __gm__ int* out) { out[2] = 3; }
namespace { extern "C" __global__ __aicore__ void div(__gm__ int* out, int n) { out[3] = n; } }
__global__ __aicore__ void endless() {
    for (;;) {}  // line 14
}
int main() {
    int *out, got[4];
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc((void**)&out, 16, ACL_MEM_MALLOC_HUGE_FIRST);
    sum<int, 20, 22><<<1, nullptr, nullptr>>>(out);
    special<<<1, nullptr, nullptr>>>(out);
    unnamed<<<1, nullptr, nullptr>>>(0, out);
    div<<<1, nullptr, nullptr>>>(out, 4);
    aclrtSynchronizeDevice();
    aclrtMemcpy(got, 16, out, 16, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("%d %d %d %d\\n", got[0], got[1], got[2], got[3]);
    endless<<<1, nullptr, nullptr>>>();
    aclrtSynchronizeDevice();
}
"""


@pytest.mark.slow
def test_a_debug_build_of_cpp20_runs_each_form_of_kernel_and_still_has_a_time_limit(tmp_path):
    (tmp_path / "forms.asc").write_text(FORMS)
    variables = ensure_tree().environment() | {"ASCENDLAB_TIMEOUT": "0.3"}
    script = "bisheng -g -O0 -std=c++20 forms.asc -o forms --npu-arch=dav-2201 && ./forms"
    result = execute("sh", "-c", script, cwd=tmp_path, **variables)
    assert result.stdout == "42 2 3 4\n", result.stderr
    assert "error[timeout]" in result.stderr and "forms.asc:14" in result.stderr
