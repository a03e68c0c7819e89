"""Runs the bodies of vector functions. All those of a test file are compiled as one source."""

import numpy as np

from tests.kernels.harness import run

BYTES = 1024
"""Of each of `x`, `y` and `z`."""
UNTOUCHED = 0x11
CPP = {"f2": "half", "f4": "float"} | {
    f"{kind}{size}": f"{sign}int{8 * size}_t"
    for kind, sign in (("i", ""), ("u", "u"))
    for size in (1, 2, 4, 8)
}
_TOP = """
using namespace Reg;
constexpr auto UPDATE = PostLiteral::POST_MODE_UPDATE;
constexpr auto BLOCKS = DataCopyMode::DATA_BLOCK_COPY;
constexpr auto ZEROING = MaskMergeMode::ZEROING, MERGING = MaskMergeMode::MERGING;
template <RegLayout layout, RoundMode mode = RoundMode::UNKNOWN, SatMode saturation = SatMode::SAT>
constexpr CastTrait TRAIT = {layout, saturation, ZEROING, mode};
constexpr DivSpecificMode SUBNORMAL = {ZEROING, false, DivAlgo::PRECISION_1ULP_FTZ_FALSE};
"""
_FUNCTION = """
__simd_vf__ inline void body{number}(__ubuf__ {source}* x, __ubuf__ {source}* y, __ubuf__ {result}* z) {{
using T = {source}; using R = {result};
RegTensor<T> a, b; RegTensor<R> c, d;
uint32_t count = 21;
MaskReg all = CreateMask<uint8_t>(), some = UpdateMask<T>(count), m;
LoadAlign(a, x); LoadAlign(b, y);
{body}
}}"""
_KERNEL = """
__global__ __vector__ void chosen(GM_ADDR xIn, GM_ADDR yIn, GM_ADDR zOut, uint32_t number, bool byTrait) {{
    GlobalTensor<uint8_t> xGm, yGm, zGm;
    xGm.SetGlobalBuffer(xIn), yGm.SetGlobalBuffer(yIn), zGm.SetGlobalBuffer(zOut);
    LocalTensor<uint8_t> x(TPosition::VECIN, 0, 1024), y(TPosition::VECIN, 1024, 1024);
    LocalTensor<uint8_t> z(TPosition::VECOUT, 2048, 1024), spare(TPosition::VECOUT, 3072, 1024);
    spare.GetPhyAddr();
    DataCopy(x, xGm, 1024), DataCopy(y, yGm, 1024), DataCopy(z, zGm, 1024);
    if (byTrait) SetCtrlSpr<60, 60>(0);
    PipeBarrier<PIPE_ALL>();
{calls}
    PipeBarrier<PIPE_ALL>();
    DataCopy(zGm, z, 1024);
}}"""
_CALL = (
    "    if (number == {number}) asc_vf_call<body{number}>((__ubuf__ {source}*)x.GetPhyAddr(), "
    "(__ubuf__ {source}*)y.GetPhyAddr(), (__ubuf__ {result}*)z.GetPhyAddr());"
)


def source_of(bodies):
    """Each is its types, such as "f4" or "f4 f2", and its code. `a` and `b` start as the heads of `x` and `y`."""
    fields = [
        {"number": number, "source": CPP[types[:2]], "result": CPP[types[-2:]], "body": body}
        for number, (types, body) in enumerate(bodies)
    ]
    calls = "\n".join(_CALL.format(**one) for one in fields)
    return _TOP + "".join(_FUNCTION.format(**one) for one in fields) + _KERNEL.format(calls=calls)


def inputs(code):
    rng, dtype = np.random.default_rng(51), np.dtype(code)
    if dtype.kind == "f":
        return rng.uniform(-300, 300, (2, BYTES // dtype.itemsize)).astype(dtype)
    return rng.integers(0, 256, (2, BYTES), np.uint8).view(dtype)


def run_body(source, number, x, y, *, by_trait=False):
    z = np.full(BYTES, UNTOUCHED, np.uint8)
    return run(source, "chosen", x.view(np.uint8), y.view(np.uint8), z, number, by_trait), z
