"""Every family of `AscendC::Reg` against NumPy."""

from types import SimpleNamespace

import numpy as np
import pytest

from tests.kernels.harness import summary
from tests.registers.harness import BYTES, UNTOUCHED, inputs, run_body, source_of

pytestmark = pytest.mark.slow
STORE = " StoreAlign(z, c, all);"
BOTH = STORE + " StoreAlign(z + 256 / sizeof(R), d, all);"
BITS = " StoreAlign(z, m);"
PAIRS = (
    "RegTensor<T, RegTraitNumTwo> p, q; LoadAlign(p, x); LoadAlign(q, y); count = 50;"
    "m = UpdateMask<T, RegTraitNumTwo>(count);"
)


def zipped(*arrays):
    return np.stack(np.broadcast_arrays(*arrays), axis=1).ravel()


def bits(truths):
    return np.packbits(truths, bitorder="little")


def placed(v, positions, values):
    z = v.z.copy()
    z[positions] = values
    return z


def tree_sum(values, groups=1):
    while len(values) > groups:
        values = values[::2] + values[1::2]
    return values


def first_lanes(v, values):
    return np.pad(values, (0, 256 // v.z.itemsize - len(values)))


def wide(values):
    return values.astype(np.float64)


# fmt: off
CASES = [
    ("f4", "Add(c, a, b, some);" + STORE, lambda v: np.where(v.some, v.a + v.b, 0)),
    ("f2", "c = b; Max<T, MERGING>(c, a, a, some);" + STORE, lambda v: np.where(v.some, v.a, v.b)),
    ("i1", "Sub(c, a, b, all); Abs(d, a, all);" + BOTH, lambda v: np.r_[v.a - v.b, abs(v.a)]),
    ("u8", "Min(c, a, b, all); Div(d, a, b, all);" + BOTH, lambda v: np.r_[np.minimum(v.a, v.b), v.a // v.b]),
    ("f2", "Mul(c, a, b, all); Div(d, a, b, all);" + BOTH, lambda v: np.r_[v.a * v.b, v.a / v.b]),
    ("f4", "Muls(a, a, 0.125f, all); Exp(c, a, all); Abs(b, b, all); Sqrt(d, b, all);" + BOTH,
     lambda v: np.r_[np.exp(wide(v.a) / 8), np.sqrt(abs(v.b))]),
    ("f4", "Duplicate(a, 1e-30f); Duplicate(b, 1e10f); Div(c, a, b, all); Div<T, &SUBNORMAL>(d, a, b, all);" + BOTH,
     lambda v: np.repeat([0, np.float32(1e-30) / np.float32(1e10)], 64)),
    ("f2", "Abs(a, a, all); Log2(c, a, all); Ln(d, a, all);" + BOTH,
     lambda v: np.r_[np.log2(abs(wide(v.a))), np.log(abs(wide(v.a)))]),
    ("f4", "Prelu(c, a, b, all); LeakyRelu(d, a, 0.5f, all);" + BOTH,
     lambda v: np.r_[np.where(v.a > 0, v.a, v.a * v.b), np.where(v.a > 0, v.a, v.a / 2)]),
    ("f4", "c = a; MulAddDst(c, a, b, all); d = a; MulDstAdd(d, a, b, all);" + BOTH,
     lambda v: np.r_[wide(v.a) * v.b + v.a, wide(v.a) * v.a + v.b]),
    ("f4", "c = b; Axpy(c, a, 3.0f, all); AbsSub(d, a, b, all);" + BOTH,
     lambda v: np.r_[3 * wide(v.a) + v.b, abs(v.a - v.b)]),
    ("i4", "Maxs(c, a, 5, all); Neg(d, a, all); Relu(d, d, all);" + BOTH,
     lambda v: np.r_[np.maximum(v.a, 5), np.maximum(-v.a, 0)]),
    ("u2", "Xor(c, a, b, all); Not(d, a, all); And(d, d, b, all);" + BOTH, lambda v: np.r_[v.a ^ v.b, ~v.a & v.b]),
    ("i2", "ShiftRights(c, a, int16_t(3), all); Arange(b, 0); ShiftLeft(d, a, b, all);" + BOTH,
     lambda v: np.r_[v.a >> 3, np.where(v.i < 16, v.a << (v.i % 16).astype("i2"), 0)]),
    ("i4", "Mull(c, d, a, b, all);" + BOTH, lambda v: (v.a.astype("i8") * v.b).view("i4").reshape(-1, 2).T.ravel()),
    ("u4", "Add(m, c, a, b, all); Duplicate(b, 0); AddC(m, d, b, b, m, all);" + BOTH,
     lambda v: (v.a.astype("u8") + v.b).view("u4").reshape(-1, 2).T.ravel()),
    ("u4", "Sub(m, c, a, b, all); SubC(m, d, a, a, m, all);" + BOTH,
     lambda v: (v.a.astype("i8") - v.b).view("u4").reshape(-1, 2).T.ravel()),
    ("f4", "Compare<T, CMPMODE::LT>(m, a, b, some); Select(c, a, b, m);" + STORE,
     lambda v: np.where(v.some & (v.a < v.b), v.a, v.b)),
    ("f2 u1", "CompareScalar<T, CMPMODE::GE>(m, a, 0, all); StoreAlign<R, MaskDist::DIST_PACK>(z, m);",
     lambda v: bits(v.a >= 0)),
    ("i4", "Arange(c, 7); Arange<T, IndexOrder::DECREASE_ORDER>(d, 7);" + BOTH,
     lambda v: np.r_[7 + v.i, 7 + v.i[::-1]]),
    ("f2", "Duplicate(c, a, some); d = b; Move(d, a, some);" + BOTH,
     lambda v: np.r_[np.where(v.some, v.a[0], 0), np.where(v.some, v.a, v.b)]),
    # Masks.
    ("u1", "m = CreateMask<half, MaskPattern::M3>();" + BITS, lambda v: bits(v.i % 6 == 0)),
    ("u1", "m = CreateMask<float, MaskPattern::Q>(); Xor(m, m, some, all);" + BITS,
     lambda v: bits(((v.i % 4 == 0) & (v.i < 64)) ^ v.some)),
    ("u1", "LoadAlign(m, x); Not(m, m, some);" + BITS, lambda v: ~v.x[:32] & bits(v.some)),
    ("u1", "LoadAlign<T, MaskDist::DIST_US>(m, x + 16);" + BITS,
     lambda v: bits(np.unpackbits(v.x[16:32], bitorder="little").repeat(2))),
    ("u1", "UnPack(m, some);" + BITS, lambda v: bits((v.i < 42) & (v.i % 2 == 0))),
    ("u1", "Pack<HighLowPart::HIGHEST>(m, some);" + BITS, lambda v: bits((v.i >= 128) & (v.i < 139))),
    ("u1", "MaskReg n; Interleave<T>(m, n, some, all);" + BITS, lambda v: bits(zipped(v.some[:128], True))),
    ("u4 u1", "MaskGenWithRegTensor<T, 1>(m, a);" + BITS,
     lambda v: bits(np.unpackbits(v.x[2:4].view("u1"), bitorder="little").repeat(4))),
    ("f4 u4", "UnalignReg u; Compares<T, CMPMODE::GT>(m, a, 0, all); StoreUnAlign(z, m, u); StoreUnAlignPost(z, u, 0);",
     lambda v: bits(v.a > 0).view("u4")),
    # Loads and stores.
    ("f4", "LoadAlign<T, LoadDist::DIST_BRC_B32>(c, x + 3); LoadAlign<T, LoadDist::DIST_E2B_B32>(d, x + 8);" + BOTH,
     lambda v: np.r_[v.x[3:4].repeat(64), v.x[8:16].repeat(8)]),
    ("u2", "LoadAlign<T, LoadDist::DIST_US_B16>(c, x); MicroAPI::DataCopy<T, LoadDist::DIST_DS_B16>(d, x);" + BOTH,
     lambda v: np.r_[v.x[:64].repeat(2), v.x[:256:2]]),
    ("u1", "LoadAlign<T, LoadDist::DIST_UNPACK4_B8>(c, x); LoadAlign<T, LoadDist::DIST_BLK>(d, x + 32);" + BOTH,
     lambda v: np.r_[zipped(v.x[:64], 0, 0, 0), np.tile(v.x[32:64], 8)]),
    ("f4", "LoadAlign<T, LoadDist::DIST_DINTLV_B32>(c, d, x);" + BOTH, lambda v: np.r_[v.x[:128:2], v.x[1:128:2]]),
    ("f2", "StoreAlign<T, StoreDist::DIST_INTLV_B16>(z, a, b, some);", lambda v: zipped(v.a, v.b)),
    ("f4", "StoreAlign<T, StoreDist::DIST_FIRST_ELEMENT_B32>(z + 5, a, all);", lambda v: placed(v, 5, v.a[0])),
    ("u1", "StoreAlign<T, StoreDist::DIST_PACK4_B32>(z, a, some);", lambda v: v.a[:21:4]),
    ("f4", "for (int i = 0; i < 3; ++i) { DataCopy<T, UPDATE>(a, x, 64); DataCopy<T, UPDATE>(z, a, 24, some); }",
     lambda v: placed(v, np.add.outer([0, 24, 48], v.i[:21]), v.x[np.add.outer([0, 64, 128], v.i[:21])])),
    ("f4", "AddrReg at = CreateAddrReg<T>(2, 32, 1, 8); LoadAlign(a, x, at); StoreAlign(z, a, at, some);",
     lambda v: placed(v, slice(72, 93), v.x[72:93])),
    ("f4", "LoadAlign<T, BLOCKS>(a, x, 3, all); StoreAlign<T, BLOCKS, UPDATE>(z, a, 2, 1, some);",
     lambda v: placed(v, (v.i // 8 * 16 + v.i % 8)[:21], v.x[v.i // 8 * 24 + v.i % 8][:21])),
    ("f2", "UnalignReg in, out; x += 3, z += 5; LoadUnAlignPre(in, x); for (int i = 0; i < 3; ++i) {"
     "LoadUnAlign(a, in, x, 50); StoreUnAlign(z, a, out, 50); } StoreUnAlignPost(z, out, 0);",
     lambda v: placed(v, slice(5, 155), v.x[3:153])),
    ("f4", "Load(a, x + 1); Store(z + 3, a, 10);", lambda v: placed(v, slice(3, 13), v.x[1:11])),
    ("u4", "Duplicate(c, 255); And(b, b, c, all); Gather(c, x, b, some); Gather(d, a, b);" + BOTH,
     lambda v: np.r_[np.where(v.some, v.x[v.b & 255], 0), v.a[v.b % 64]]),
    ("u4", "Duplicate(c, 992); And(b, b, c, all); GatherB(c, x, b, all);" + STORE,
     lambda v: v.x.reshape(-1, 8)[(v.b[:8] & 992) // 32].ravel()),
    ("u4", "Arange((RegTensor<int32_t>&)b, 1); Muls(b, b, 3, all); Scatter(z, a, b, some);",
     lambda v: placed(v, 3 * v.i[1:22], v.a[:21])),
    ("f4", "Adds(c, a, y[9], all);" + STORE + " z[100] = y[1];",
     lambda v: placed(v, np.r_[v.i, 100], np.r_[v.a + v.y[9], v.y[1]])),
    # Casts.
    ("f2 f4", "Cast<R, T, TRAIT<RegLayout::ZERO>>(c, a, all); Cast<R, T, TRAIT<RegLayout::ONE>>(d, a, some);" + BOTH,
     lambda v: np.r_[v.a[::2], np.where(v.some, v.a, 0)[1::2]]),
    ("f4 f2", "Cast<R, T, TRAIT<RegLayout::ZERO, RoundMode::CAST_RINT>>(c, a, all);"
     "StoreAlign<R, StoreDist::DIST_PACK_B32>(z, c, some);", lambda v: v.a[:21]),
    ("f2 i1", "Cast<R, T, TRAIT<RegLayout::ONE, RoundMode::CAST_FLOOR>>(c, a, all);" + STORE,
     lambda v: zipped(0, np.floor(v.a).clip(-128, 127))),
    ("f2 i1", "Cast<R, T, TRAIT<RegLayout::ZERO, RoundMode::CAST_TRUNC, SatMode::NO_SAT>>(c, a, all);" + STORE,
     lambda v: zipped(v.a.astype("i4").astype("i1"), 0)),
    ("u1 u4", "Cast<R, T, TRAIT<RegLayout::THREE>>(c, a, all);" + STORE, lambda v: v.a[3::4]),
    ("f4", "Truncate<T, RoundMode::CAST_CEIL>(c, a, all);" + STORE, lambda v: np.ceil(v.a)),
    ("f2 f4", "Max(b, a, b, all); Adds(a, b, -2, all); ExpSub<R, T, RegLayout::ONE>(c, a, b, all);" + STORE,
     lambda v: np.exp(wide(np.maximum(v.a, v.b) - np.float16(2)) - np.maximum(v.a, v.b))[1::2]),
    ("f4 f2", "MulsCast(c, a, 0.5f, all);" + STORE, lambda v: zipped(v.a / 2, 0)),
    # Across lanes.
    ("f2", "Reduce<ReduceType::SUM>(c, a, some); PairReduceElem(d, a, all);" + BOTH,
     lambda v: np.r_[first_lanes(v, tree_sum(v.a * v.some)), first_lanes(v, tree_sum(v.a, 64))]),
    ("i2 i4", "Reg::ReduceSum(c, a, all);" + STORE, lambda v: first_lanes(v, [v.a.sum(dtype="i4")])),
    ("f4", "Reg::ReduceMin(c, a, some);" + STORE,
     lambda v: first_lanes(v, np.r_[v.a[:21].min(), np.int32([v.a[:21].argmin()]).view("f4")])),
    ("i4", "ReduceDataBlock<ReduceType::MAX>(c, a, some);" + STORE,
     lambda v: first_lanes(v, np.where(v.some, v.a, -2**31).reshape(8, 8).max(axis=1))),
    ("f2", "Interleave(c, d, a, b);" + BOTH, lambda v: zipped(v.a, v.b)),
    ("f4", "DeInterleave(a, b, a, b); c = a, d = b;" + BOTH, lambda v: np.r_[v.a, v.b].reshape(-1, 2).T.ravel()),
    ("i4 u2", "Pack<R, T, HighLowPart::HIGHEST>(c, a);" + STORE, lambda v: np.r_[np.zeros(64), v.a.astype("u2")]),
    ("i1 i2", "UnPack<R, T, HighLowPart::HIGHEST>(c, a);" + STORE, lambda v: v.a[128:]),
    ("f4", "UnalignReg u; Reg::ClearSpr<SpecialPurposeReg::AR>();"
     "for (int i = 0; i < 4; ++i) { LoadAlign(a, x + 64 * i);"
     "Compares<T, CMPMODE::GT>(m, a, 0, all);"
     "Squeeze<T, Reg::GatherMaskMode::STORE_REG>(c, a, m); StoreUnAlign(z, c, u); }"
     "StoreUnAlignPost(z, u);", lambda v: v.x[v.x > 0]),
    ("i4", "Unsqueeze(c, some);" + STORE, lambda v: np.minimum(v.i, 21)),
    ("u1 u2", "Duplicate(c, 1); Duplicate(d, 0);"
     "Histograms<T, R, HistogramsBinType::BIN0, HistogramsType::FREQUENCY>(c, a, some);"
     "Histograms<T, R, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>(d, a, all);" + BOTH,
     lambda v: np.r_[1 + np.bincount(v.a[:21], minlength=256)[:128], np.bincount(v.a, minlength=256).cumsum()[128:]]),
    # Pairs of registers.
    ("i8", PAIRS + "Mul(p, p, q, m); StoreAlign(z, p, m);", lambda v: (v.x * v.y)[:50]),
    ("i8 i4", PAIRS + "StoreAlign(z, (RegTensor<R>&)p.reg[1], all);", lambda v: v.x[:64] >> 32),
]
# fmt: on
SOURCE = source_of([case[:2] for case in CASES])


@pytest.mark.parametrize("number", range(len(CASES)))
def test_a_register_call_agrees_with_numpy(number):
    types, body, formula = CASES[number]
    x, y = inputs(types[:2])
    launch, z = run_body(SOURCE, number, x, y, by_trait="NO_SAT" in body)
    lanes, expected = np.arange(256 // x.itemsize), np.full(BYTES, UNTOUCHED, np.uint8).view(types[-2:])
    with np.errstate(over="ignore"):
        head = formula(
            SimpleNamespace(x=x, y=y, z=expected, a=x[lanes], b=y[lanes], i=lanes, some=lanes < 21)
        )
        expected[: len(head)] = head
    assert summary(launch) == []
    np.testing.assert_array_equal(z.view(expected.dtype), expected, err_msg=body)
