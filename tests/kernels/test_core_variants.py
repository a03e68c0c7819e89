"""Sources that ask the preprocessor which kind of core they are compiled for."""

import numpy as np
import pytest

import ascendlab
from ascendlab import kernels
from tests.kernels.harness import HEADER, run, summary

SOURCE = """#ifdef __DAV_C220_CUBE__
#include <type_traits>
#define BASE 100
struct __attribute__((packed)) OnlyCube { static constexpr int kValue = std::is_same_v<int, int>; };
#else
#define BASE 200
#endif
namespace 算子 {
template <class T> class Worker {
public:
    __aicore__ Worker() : first_{1}, second_{2} {}
#if defined(__DAV_VEC__)
    __aicore__ T Value() const { return BASE + second_ + GetSubBlockIdx(); }
#elif __DAV_CUBE__
    __aicore__ T Value() const { return BASE + first_ + OnlyCube::kValue; }
#endif
private:
    T first_, second_;
};
}
__global__ __mix__(1, 2) void both(__gm__ int32_t* out) {
#ifdef __DAV_C220_VEC__
    const int slot = 16 + 16 * GetSubBlockIdx();
#endif
#ifdef __DAV_C220_CUBE__
    const int slot = 0;
#endif
    GlobalTensor<int32_t> gm;
    gm.SetGlobalBuffer(out);
    gm.SetValue(slot, 算子::Worker<int>().Value());
}
__global__ __aicore__ void unmarked(__gm__ int32_t* out) {
#ifdef __DAV_C220_VEC__
    LocalTensor<int32_t> tile(TPosition::VECCALC, 0, 8);
    Duplicate(tile, 7, 16);
#endif
}
"""
CHIP = """__global__ __aicore__ void chip(__gm__ int32_t* out) {
#if defined(__DAV_C220_VEC__) || defined(__DAV_C220_CUBE__)
    *out = 220;
#elif defined(__DAV_M300__)
    *out = 300;
#elif defined(__DAV_M200__)
    *out = 200;
#endif
}"""


def test_each_core_runs_its_own_reading(backend):
    out = np.zeros(48, np.int32)
    assert summary(run(SOURCE, "both", out), "error") == [] and out[::16].tolist() == [102, 202, 203]


def test_a_finding_keeps_its_line(backend):
    assert summary(run(SOURCE, "unmarked", np.zeros(8, np.int32))) == [
        ("out-of-bounds", "Duplicate(tile, 7, 16);")
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("soc", "version"), [("Ascend910B1", 220), ("Ascend310B4", 300), ("Ascend310P3", 200)]
)
def test_each_chip_has_its_macro(soc, version):
    out = np.zeros(1, np.int32)
    with ascendlab.use("cpu", soc=soc):
        kernels.compile(HEADER + CHIP).chip[1](out)
    assert out[0] == version


@pytest.mark.slow
@pytest.mark.parametrize(
    ("for_cube", "kind", "line"),
    [
        ("constexpr int kSize = 2;", "not-emulated", 4),
        ("constexpr int kOther = nothing;", "compile-error", 6),
    ],
)
def test_what_cannot_be_joined_is_told_from_a_mistake(backend, for_cube, kind, line):
    with pytest.raises(kernels.CompileError) as raised:
        kernels.compile(f"{HEADER}#ifdef __DAV_VEC__\nconstexpr int kSize = 1;\n#else\n{for_cube}\n#endif\n")
    assert [(one.kind, one.line) for one in raised.value.findings] == [(kind, line)]
