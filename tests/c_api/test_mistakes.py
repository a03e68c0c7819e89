"""A mistake in the C API is explained in the C API's own names and units."""

import re

import numpy as np
import pytest

import ascendlab
from ascendlab import kernels
from ascendlab.compiler import c_api_names
from ascendlab.compiler.assisting import declarations
from ascendlab.compiler.diagnostics import CompileError
from ascendlab.spec.chips import DEFAULT_CHIP, find_chip
from tests.c_api.bench import ASCEND_950, Bench

ADD, ABS = "asc_add(C(float), A(float), B(float), 64)", "asc_abs(C(float), C(float), 64)"
ON_A2 = {
    f"asc_copy_gm2ub(a, x, 64); {ADD}": (
        "race",
        "asc_add",
        "`asc_sync_notify(PIPE_MTE2, PIPE_V, EVENT_ID0)`",
    ),
    f"{ADD}; {ABS}": ("race", "asc_abs", "`asc_sync_pipe(PIPE_V)`"),
    f"{ADD}; asc_axpy(C(float), A(float), 2, 64)": ("race", "asc_axpy", "`asc_sync_pipe(PIPE_V)`"),
    f"{ADD}; B(float)[100] = C(float)[0]": (
        "race",
        "B(float)[100]",
        "`asc_sync_notify(PIPE_V, PIPE_S, EVENT_ID0)`",
    ),
    f"{ADD}; b[0] = c[0]": ("race", "b[0]", "`asc_sync_notify(PIPE_V, PIPE_S, EVENT_ID0)`"),
    f"a[0] = 1; {ADD}": ("race", "asc_add", "`asc_sync_notify(PIPE_S, PIPE_V, EVENT_ID0)`"),
    "asc_copy_gm2ub(c, x, 32); asc_copy_gm2ub(c, y, 32)": ("race", "c, y", "`asc_sync_pipe(PIPE_MTE2)`"),
    "asc_sync_wait(PIPE_V, PIPE_MTE2, EVENT_ID1)": (
        "deadlock",
        "asc_sync_wait",
        "notify once before the loop",
    ),
    "asc_sync_notify(PIPE_V, PIPE_MTE2, EVENT_ID1)": (
        "unpaired-flag",
        "asc_sync_notify",
        "its `asc_sync_wait`",
    ),
    "asc_copy_gm2ub(c, x, 100)": ("copy-truncated", "x, 100", "moves only 96 of the 100 bytes"),
    "asc_copy_gm2ub(c, x, 1, 128, 0, 0)": ("out-of-bounds", "128", "`len_burst` counts 32-byte blocks"),
    "asc_copy_gm2ub(c, x, 5000, 0, 0, 0)": ("field-overflow", "5000", "`n_burst` is 5000"),
    "asc_abs(C(float), A(float), 513)": ("out-of-bounds", "513", "array holds 512 elements"),
    "asc_abs(C(float) + 1, A(float), 8)": ("misaligned", "+ 1", "`C(float) + 1` starts at byte"),
    "asc_abs(C(float), A(float), 256, 1, 1, 0, 0)": (
        "field-overflow",
        "256",
        "given 256 repeats, and does 0",
    ),
    "asc_brcb(C(float), A(float), 1, 8, 1)": ("unsupported", "asc_brcb", "takes only uint16_t, uint32_t"),
    f"{ADD}; asc_abs(B(float) + 64, A(float), 1, 1, 1, 8, 8)": (
        "uninitialized",
        "asc_abs",
        "still holds the count 64",
    ),
    "asc_get_phy_buf_addr(32)": ("operand-overlap", "asc_get_phy", "one of the kernel's arrays"),
}
ON_950 = {
    "asc_copy_gm2ub(c, x, 2, 32, 0, 0)": ("operand-overlap", "2, 32", "only an Atlas A2 takes the gap"),
    "asc_copy_gm2ub(c, x, 2, 32, 32, 40)": ("misaligned", "40", "`dst_stride` is 40 bytes"),
    "asc_copy_ub2gm(y, a, 20)": ("misaligned", "20", "only for multiples of 32"),
    "asc_copy_gm2ub(c, x, 2, 32, 32, 2048)": ("out-of-bounds", "2048)", "it needs 2080 bytes"),
    "asc_lock(PIPE_V, 1)": ("unpaired-flag", "asc_lock", "mutex"),
}
RIGHT = [
    f"a[0] = 1; asc_sync_notify(PIPE_S, PIPE_V, EVENT_ID0); asc_sync_wait(PIPE_S, PIPE_V, EVENT_ID0); {ADD}",
    f"{ADD}; asc_sync_pipe(PIPE_V); {ABS}",
    f"{ADD}; asc_sync_notify(PIPE_V, PIPE_S, EVENT_ID0); asc_sync_wait(PIPE_V, PIPE_S, EVENT_ID0); "
    "B(float)[100] = C(float)[0]",
    "asc_repeat_reduce_sum(C(float), A(float), 64); asc_repeat_reduce_sum(C(float) + 1, B(float), 64)",
    f"{ADD}; asc_set_vector_mask(~0ULL, ~0ULL); asc_abs(B(float) + 64, A(float), 1, 1, 1, 8, 8)",
]
A2, A950 = Bench([*ON_A2, *RIGHT]), Bench(ON_950, ASCEND_950)


def findings_of(bench, code):
    launch, _ = bench.launch(code, np.ones(512, np.float32))
    return [one for one in launch.findings if one.severity != "note"]


def assert_explained(finding, kind, line, words):
    assert finding.kind == kind and line in finding.place.text
    assert words in str(finding)
    assert not re.search(r"SetFlag|DataCopy|TBuf|PipeBarrier|InitBuffer|blockLen", str(finding))


@pytest.mark.parametrize("code", ON_A2)
def test_a_mistake_on_an_atlas_a2(code):
    assert_explained(findings_of(A2, code)[0], *ON_A2[code])


@pytest.mark.slow
@pytest.mark.parametrize("code", ON_950)
def test_a_mistake_on_an_ascend_950(code):
    assert_explained(findings_of(A950, code)[0], *ON_950[code])


@pytest.mark.parametrize("code", RIGHT)
def test_ordered_code_has_no_finding(code):
    assert findings_of(A2, code) == []


def test_a_count_stays_in_the_mask_register():
    code = next(code for code, expected in ON_A2.items() if "still holds" in expected[2])
    launch, _ = A2.launch(code)
    assert [one.facts["count"] for one in launch.findings if one.kind == "uninitialized"] == [64]


def test_addresses_of_ones_own_choice():
    source = """#include "c_api/asc_simd.h"
    __global__ __vector__ void twice(__gm__ float* x) {
        __ubuf__ float* a = (__ubuf__ float*)asc_get_phy_buf_addr(0);
        __ubuf__ float* b = (__ubuf__ float*)asc_get_phy_buf_addr(256);
        asc_copy_gm2ub_sync(a, x + 8 * asc_get_block_idx(), 32);
        asc_mul_scalar_sync(b, a, a[1], 8);
        asc_copy_ub2gm(x + 8 * asc_get_block_idx(), b, 32);
    }"""
    x = np.arange(16, dtype=np.float32)
    assert kernels.compile(source).twice[2](x).findings == ()
    assert x.tolist() == [*range(8), *range(72, 144, 9)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("chip", "header", "call", "kind", "words"),
    [
        (None, "kernel_operator.h", "asc_init()", "compile-error", '#include "c_api/asc_simd.h"'),
        (None, "c_api/sync/sync.h", "asc_lock(PIPE_V, 0)", "unsupported", "only on these chips: Ascend 950"),
        (None, "asc_simd.h", "vector_float v", "unsupported", "only on these chips: Ascend 950"),
        (
            None,
            "c_api/asc_simd.h",
            "asc_add_scaler(a, a, 1, 8)",
            "compile-error",
            "did you mean `asc_add_scalar`?",
        ),
        (None, "c_api/asc_simd.h", "asc_get_program_counter()", "not-emulated", "does not emulate it"),
        (ASCEND_950, "c_api/asc_simd.h", "asc_add_sync(a, a, a, 8)", "unsupported", "computes in registers"),
        (
            ASCEND_950,
            "c_api/asc_simd.h",
            "asc_add(a, a, a, 8)",
            "unsupported",
            "takes registers, and not pointers",
        ),
        ("Ascend310P3", "c_api/asc_simd.h", "asc_init()", "unsupported", "this chip has no C API"),
    ],
)
def test_a_call_that_does_not_compile(chip, header, call, kind, words):
    source = f'#include "{header}"\n__global__ __aicore__ void f() {{\n__ubuf__ float a[8];\n{call};\n}}'
    with ascendlab.use("cpu", chip), pytest.raises(CompileError) as error:
        kernels.compile(source)
    (finding,) = error.value.findings
    assert (finding.kind, finding.line) == (kind, 4) and words in str(finding)


@pytest.mark.slow
@pytest.mark.parametrize("chip", [DEFAULT_CHIP, find_chip(ASCEND_950)], ids=lambda chip: chip.name)
def test_the_list_of_names_agrees_with_the_header(chip):
    declared = declarations(chip, ("c_api/asc_simd.h",)).keys()
    emulated, missing = (c_api_names.names(one)[chip.architecture.key] for one in ("emulated", "missing"))
    assert sorted(name for name in emulated - declared if name.startswith("asc_")) == []
    assert sorted(missing & declared) == []
