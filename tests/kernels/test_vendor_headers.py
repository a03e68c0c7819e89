"""Every public header of CANN's kernel and tiling API compiles. What we lack is refused where it is called."""

import numpy as np
import pytest

from ascendlab import kernels
from ascendlab.compiler.machine import find_compiler
from ascendlab.compiler.vendor_headers import forwarders
from ascendlab.emulator.runtime.kernel_launch import KernelRun
from ascendlab.spec.chips import DEFAULT_CHIP, chip_defines
from ascendlab.stand_in.tree import ensure_tree
from tests.kernels.harness import run, summary

pytestmark = pytest.mark.usefixtures("backend")


def includes(paths):
    return "".join(f'#include "{path}"\n' for path in paths)


@pytest.mark.slow
def test_all_the_headers_compile_together():
    module = kernels.compile(includes(forwarders(short=True)) + "__global__ __aicore__ void k() {}")
    assert module.k[1]().ok


@pytest.mark.slow
@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("adv_api/activation/gelu.h", "Gelu"),
        ("lib/activation/gelu.h", "Gelu"),
        ("lib/matmul_intf.h", "Matmul"),
        ("lib/math/axpy_tiling.h", "GetAxpyMaxMinTmpSize"),
        ("basic_api/kernel_operator_list_tensor_intf.h", "ListTensorDesc"),
    ],
)
def test_a_header_declares_what_it_is_named_for(header, name):
    assert kernels.compile(f"{includes([header])}using AscendC::{name};\n__global__ void k() {{}}").k


@pytest.mark.parametrize(
    ("header", "call", "name"),
    [
        ("c_api/asc_simd.h", "asc_get_status()", "asc_get_status"),
        ("lib/hccl/hccl.h", "AscendC::Hccl<> hccl", "Hccl"),
        ("kernel_operator.h", "copy_gm_to_ubuf_align_b16(0)", "copy_gm_to_ubuf_align_b16"),
    ],
)
def test_the_call_is_refused_and_not_its_header(header, call, name):
    with pytest.raises(kernels.CompileError) as error:
        kernels.compile(f"{includes([header])}__global__ __aicore__ void k() {{\n{call};\n}}")
    assert [(one.kind, one.line, f"`{name}`" in one.message) for one in error.value.findings] == [
        ("not-emulated", 3, True)
    ]


@pytest.mark.parametrize("step", [1, -1])
def test_a_host_call_is_refused_beside_the_kernels_headers(step):
    headers = includes(["acl/acl.h", "kernel_operator.h"][::step])
    source = f"{headers}__global__ __aicore__ void k() {{}}\n"
    kernels.compile(source)
    with pytest.raises(kernels.CompileError) as error:
        kernels.compile(source + "void host() { aclmdlUnload(0); }")
    assert [(one.kind, one.line) for one in error.value.findings] == [("not-emulated", 4)]


def test_a_plain_compiler_finds_the_tiling_headers_in_the_tree():
    paths = ["adv_api/activation/gelu_tiling.h", "tiling/matmul/matmul_tiling.h", "lib/tiling_api.h"]
    source = includes(paths) + "matmul_tiling::MatmulApiTiling tiler;"
    include = ensure_tree(libraries=False).include
    defines = [f"-D{define}" for define in chip_defines(DEFAULT_CHIP)]
    result = find_compiler().run(
        ["-std=c++17", "-fsyntax-only", *defines, "-I", include, "-xc++", "-"], stdin=source.encode()
    )
    assert result.stderr == b""
    assert not (include / "math/exp.h").exists()  # It would hide a learner's header of that name.


LOW_LEVEL = """
#include "lib/matmul_intf.h"
extern "C" __global__ __aicore__ void poll(__gm__ int32_t* flags, int refreshes) {
    GlobalTensor<int32_t> shared;
    shared.SetGlobalBuffer(flags);
    if (GetBlockIdx() == 1) {
        shared.SetValue(0, 7);
        dcci(flags, ENTIRE_DATA_CACHE);
        return dsb(DSB_ALL);
    }
    do {
        if (refreshes) dcci(flags, cache_line_t::SINGLE_CACHE_LINE, dcci_dst_t::CACHELINE_OUT);
    } while (refreshes && shared.GetValue(0) == 0);
    shared.SetValue(32, shared.GetValue(0) + 1);
}
extern "C" __global__ __aicore__ void stated(__gm__ int32_t* out) {
    LocalTensor<int32_t> a(TPosition::VECCALC, 0, 64);
    CreateVecIndex(a, 0, 64);
    Adds<int32_t, int32_t>(a, a, 3, 64);
    SetVectorMask<int32_t>(2);
    Muls<int32_t, int32_t, false>(a, a, 10, MASK_PLACEHOLDER, 1, {1, 1, 8, 8});
    ResetMask();
    PipeBarrier<PIPE_ALL>();
    for (int i = 0; i < 3; ++i) out[i] = a.GetValue(i);
    out[3] = matmul::CeilDiv(33, 16), out[4] = matmul::CeilAlign(100001, 16);
}
extern "C" __global__ __aicore__ void keyed(__gm__ int32_t* out) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
    if (TILING_KEY_IS(1)) KERNEL_TASK_TYPE(1, KERNEL_TYPE_AIV_ONLY);
    if (TILING_KEY_IS(2)) KERNEL_TASK_TYPE(2, KERNEL_TYPE_MIX_AIC_1_2);
    out[16 * (ASCEND_IS_AIC ? 0 : 1 + GetSubBlockIdx())] = 1;
}
"""


def test_dcci_lets_a_core_poll_a_flag():
    flags = np.zeros(64, np.int32)
    assert summary(run(LOW_LEVEL, "poll", flags, 1, blocks=2)) == [] and flags[32] == 8
    assert summary(run(LOW_LEVEL, "poll", flags, 0, blocks=2)) != []


def test_a_scalar_type_may_be_stated_and_matmul_brings_its_helpers():
    out = np.zeros(5, np.int32)
    assert run(LOW_LEVEL, "stated", out).ok and out.tolist() == [30, 40, 5, 3, 100016]


@pytest.mark.parametrize(("key", "cores"), [(0, [1, 1, 0]), (1, [0, 1, 0]), (2, [1, 1, 1])])
def test_each_tiling_key_has_its_own_kinds_of_core(key, cores, monkeypatch):
    # Only an operator's tiling function sets a key, and a project would take long to build.
    monkeypatch.setattr(KernelRun, "tiling_key", property(lambda _: key, lambda *_: None))
    out = np.zeros((3, 16), np.int32)
    assert run(LOW_LEVEL, "keyed", out).ok and out[:, 0].tolist() == cores
