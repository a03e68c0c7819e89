"""The running softmax, TopK, masks and quantisation against NumPy, and the forms that are refused."""

import ml_dtypes
import numpy as np
import pytest

from tests.instructions.bench import Bench, assert_writes, using

pytestmark = pytest.mark.usefixtures("backend")
bench = Bench(
    """
#include "tiling/tiling_api.h"
template <typename Info>
__aicore__ inline Info shape(uint32_t rows, uint32_t columns, uint32_t maskColumns) {
    Info info;
    info.firstAxis = rows, info.srcLastAxis = columns, info.maskLastAxis = maskColumns;
    return info;
}
""",
    calls_host=True,
)
RNG = np.random.default_rng(6)
X = RNG.normal(0, 3, (2, 4, 64)).astype(np.float16).astype(float)


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def running(config):
    call = (
        "SoftmaxFlashV2<T, {0}, false, false, false, config>(d[{1}], c, c[64], a[{1}], b, c, c[64], t, k, s);"
    )
    return (
        f"static constexpr SoftmaxConfig config = {config}; constexpr SoftMaxShapeInfo s{{4, 64, 4, 64}};"
        "constexpr SoftMaxTiling k = SoftMaxFlashV2TilingFunc(s, sizeof(T), 4, 4096, true);"
        + call.format("false", 0)
        + call.format("true", 256)
    )


@pytest.mark.parametrize(
    ("case", "sum_step", "shrink_step"),
    [
        (bench.case(running("{true}"), "float"), 8, 8),
        (bench.case(running("{true}"), "half", "half", "half", "float"), 8, 16),
        (bench.case(running("{true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC}"), "float"), 1, 1),
    ],
    ids=["float", "half", "packed"],
)
def test_two_pieces_of_a_running_softmax_make_the_whole(case, sum_step, shrink_step):
    outcome = case(a=X)
    first, second = outcome.d[:512].astype(float).reshape(2, 4, 64)
    whole = np.hstack([first * outcome.b[::shrink_step][:4, None], second]) / outcome.c[::sum_step][:4, None]
    assert outcome.kinds == []
    np.testing.assert_allclose(whole, softmax(np.hstack(X)), rtol=2e-3, atol=1e-7)


@using(
    case=bench.case(
        "static constexpr SoftmaxConfig c_{false, 4, 64}; SoftMax<T, false, false, c_>(d, a, SoftMaxTiling())",
        "float",
    )
)
def test_a_constant_shape_comes_from_the_configuration(case):
    assert_writes(case(a=X[0]), softmax(X[0]), ulps=2)


@using(
    whole=bench.case("SoftmaxGrad(d, a, b, SoftMaxTiling(), false, {4, 64, 4, 64})", "float"),
    front=bench.case("SoftmaxGradFront(d, a, b, t, SoftMaxTiling(), {4, 64, 4, 64})", "float"),
)
def test_the_gradient_of_softmax_agrees_with_finite_differences(whole, front):
    steps, y = 1e-6 * np.eye(64)[:, None], softmax(X[0])
    slopes = ((softmax(X[0] + steps) - softmax(X[0] - steps)) * X[1]).sum(-1).T / 2e-6
    np.testing.assert_allclose(whole(a=X[1], b=y).d[:256], slopes.ravel(), atol=1e-6)
    np.testing.assert_allclose(front(a=X[1], b=y).d[:32], (X[1] * y).sum(1).repeat(8), atol=1e-6)


@using(case=bench.case("c.SetValue(0, AdjustSoftMaxRes(a, b, 0xFF800000, 0.5f, {4, 64, 4, 64}))", "float"))
def test_rows_with_a_given_maximum_are_replaced(case):
    outcome = case(a=X[0], b=np.repeat([1, -np.inf, 2, 3], 8))
    np.testing.assert_array_equal(outcome.a[:256], np.where([[0], [1], [0], [0]], 0.5, X[0]).ravel())
    assert (outcome.c[0], case(b=np.ones(32)).c[0]) == (1, 0)


def top(inner=64, k=5, options="false, false", mode="NORMAL", info=None, planned=None, before=""):
    mode = f"TopKMode::TOPK_{mode}"
    return (
        f"TopkTiling k; TopKTilingFunc(platform_ascendc::PlatformAscendC(nullptr), {inner}, 4, {planned or k},"
        f"sizeof(T), false, {mode}, n, k); {before}"
        f"TopK<T, {options}, false, {mode}>(d, b, a, c, c[512].ReinterpretCast<bool>(), t, {k}, k,"
        f"{info or f'{{4, {inner}, {inner}}}'}, n)"
    )


@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize(
    ("case", "inner", "value_pitch", "index_pitch"),
    [
        (bench.case(top(), "float", "float", "int32_t"), 64, 8, 8),
        (bench.case(top(), "half", "half", "int32_t"), 64, 16, 8),
        (bench.case(top(32, mode="NSMALL"), "half", "half", "int32_t"), 32, 5, 5),
    ],
    ids=["float", "half", "small"],
)
def test_top_k_keeps_ties_in_order(case, inner, value_pitch, index_pitch, largest):
    x = X[0, :, :inner].round()
    order = np.argsort(-x if largest else x, kind="stable")[:, :5]
    outcome = case(n=int(largest), a=x)
    assert_writes(outcome, np.take_along_axis(x, order, 1), at=np.arange(4)[:, None] * value_pitch + range(5))
    np.testing.assert_array_equal(outcome.b[np.arange(4)[:, None] * index_pitch + range(5)], order)


@using(case=bench.case(top(options="true, true"), "float", "float", "int32_t"))
def test_top_k_with_given_indices_a_finished_row_and_nan(case):
    x, labels = X[0].copy(), np.zeros(513, np.int64)
    x[0, 40], labels[:64], labels[512] = np.nan, 2**30 + np.arange(64), 1 << 16
    expected = 2**30 + np.argsort(np.nan_to_num(x, nan=-99), kind="stable")[:, :5]
    expected[2] = 64
    np.testing.assert_array_equal(case(n=0, a=x, c=labels).b[:32].reshape(4, 8)[:, :5], expected)


FLAGS = RNG.integers(0, 2, (4, 96))


@pytest.mark.parametrize(
    ("case", "mask"),
    [
        (
            bench.case(
                "DropOut(d, a, b, t, 0.5f, shape<DropOutShapeInfo>(4, 64, 96))", "half", "half", "uint8_t"
            ),
            FLAGS,
        ),
        (
            bench.case(
                "DropOut(d, a, b, 0.5f, shape<DropOutShapeInfo>(4, 64, 12))", "float", "float", "uint8_t"
            ),
            np.packbits(FLAGS, bitorder="little"),
        ),
    ],
    ids=["bytes", "bits"],
)
def test_drop_out(case, mask):
    assert_writes(case(a=X[0], b=mask), X[0] * FLAGS[:, :64] * 2)


@using(
    first=bench.case(
        "Select(d, a, 7.0f, b, t, shape<SelectWithBytesMaskShapeInfo>(4, 64, 96))",
        "float",
        "float",
        "int16_t",
    ),
    second=bench.case(
        "SelectWithBytesMask(d, half(7), a, b, t, shape<SelectWithBytesMaskShapeInfo>(4, 64, 96))",
        "half",
        "half",
        "uint8_t",
    ),
)
def test_select_by_bytes(first, second):
    assert_writes(first(a=X[0], b=FLAGS * 256), np.where(FLAGS[:, :64], 7, X[0]))
    assert_writes(second(a=X[0], b=FLAGS), np.where(FLAGS[:, :64], X[0], 7))


SCALES, OFFSETS = RNG.uniform(5, 30, (2, 64)).astype(np.float16)
QUANTS = {
    "AscendQuant(d, a, 20.3f, -0.7f, 256)": (np.float16(20.3), np.float16(-0.7)),
    "AscendQuant(d, a, t, b, T(3), 64, 256)": (SCALES, np.float16(3)),
    "AscendQuant(d, a, b, c, 64, 64, 256)": (SCALES, OFFSETS),
    "a.SetSize(256); b.SetSize(64); AscendQuant(d, a, t, b, c)": (SCALES, OFFSETS),
}


@pytest.mark.parametrize(
    "case", [bench.case(s, "int8_t", t) for s in QUANTS for t in ("half", "float")], ids=str
)
def test_quantisation_works_in_half_and_saturates(case):
    scale, offset = QUANTS[case.statement]
    expected = np.rint(X[0].astype(np.float16) * scale + offset).clip(-128, 127)
    assert {-128, 127} <= set(expected.ravel())
    assert_writes(case(a=X[0], b=SCALES, c=OFFSETS), expected)


SUMS = RNG.integers(-3000, 3000, (4, 24))
SINGLES = SCALES.astype(np.float32) / 16


@using(
    padded=bench.case("AscendDequant(d, a, b, t, {4, 24, 20})", "half", "int32_t", "uint64_t"),
    scalar=bench.case("AscendDequant(d, a, 0.5f, {4, 24, 24})", "float", "int32_t"),
    folded=bench.case("AscendDequant(d, a, b, {1, 96, 24})", "float", "int32_t", "float"),
    counted=bench.case("b.SetSize(24); AscendDequant(d, a, b, 96)", "float", "int32_t", "float"),
)
def test_dequantisation(padded, scalar, folded, counted):
    outcome = padded(a=SUMS, b=SINGLES.view(np.uint32).astype(np.uint64) | np.uint64(1 << 46))
    assert_writes(outcome, SUMS[:, :20] * SINGLES[:20], at=np.arange(128).reshape(4, 32)[:, :20], ulps=1)
    assert_writes(scalar(a=SUMS), SUMS / 2)
    for case in (folded, counted):
        assert_writes(case(a=SUMS, b=SINGLES), SUMS * SINGLES[:24], ulps=1)


SMALL = RNG.integers(-128, 128, (4, 64))
ANTIQUANTS = {
    "<T, half, false>(d, a, half(3), half(0.5f), 4)": (SMALL + 3) / 2,
    "<T, half, false>(d, a, c, b, t, 4, {1, 64, 1, 64})": (SMALL.astype(np.float16) + OFFSETS) * SCALES,
    "<T, half, true>(d, a, b, t, 64, {4, 2, 4, 2})": SMALL * SCALES[:8].reshape(4, 2).repeat(32, 1),
}


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        (bench.case(f"a.SetSize(256); AscendAntiQuant{s}", "half", "int8_t", "half"), y)
        for s, y in ANTIQUANTS.items()
    ],
    ids=["tensor", "channels", "groups"],
)
def test_antiquantisation(case, expected):
    assert_writes(case(a=SMALL, b=SCALES, c=OFFSETS), expected)


@using(
    case=bench.case(
        "a.SetSize(256); AscendAntiQuant<T, bfloat16_t, false>(d, a, b, t, 4, {1, 64, 1, 64})",
        "bfloat16_t",
        "int8_t",
        "bfloat16_t",
    )
)
def test_antiquantisation_to_bfloat16(case):
    assert_writes(case(a=SMALL, b=SCALES), SMALL * SCALES.astype(ml_dtypes.bfloat16).astype(float))


@using(
    case=bench.case(
        "AscendCUtils::SetMask<T>(3);"
        "if (likely(n == 0) && !unlikely(m)) Adds<T, false>(d, a, 1.0f, MASK_PLACEHOLDER, 1, {})",
        "float",
    )
)
def test_helpers_from_inside_the_vendors_library(case):
    assert_writes(case(a=X), X[0, 0, :3] + 1)


@using(
    case=bench.case(
        "struct DataCopyPadParams unused{true, 0, 1, 0}; ReduceSum(b, a, c, 64);"
        "d.ReinterpretCast<uint32_t>().SetValue(0, GetAccVal())",
        "float",
    )
)
def test_older_spellings(case):
    assert_writes(case(a=np.arange(64)), [2016])


UNPADDED = (
    "LocalTensor<T> u(TPosition::VECCALC, 100000, 256);"
    "for (int i = 0; i < 4; ++i) Adds(u[64 * i], a, 0.0f, 50); a = u;"
)
MISTAKES = {
    "junk in the padding": (top(info="{4, 64, 50}", before=UNPADDED), "uninitialized", "undefined"),
    "k above n": (top(info="{4, 64, 3}"), "invalid-argument", "from 1 to 3"),
    "unpadded rows": (top(info="{4, 50, 50}"), "invalid-argument", "multiple of 32"),
    "another k": (top(planned=8), "invalid-argument", "made for 8"),
    "no tiling": (top(before="k = {};"), "invalid-argument", "not filled in"),
    "little scratch": (top(before="t.SetSize(512);"), "out-of-bounds", "1280 bytes"),
    "a tensor for a scalar": ("Muls(d, a, a[8], 8)", "unsupported", "Ascend 950"),
    "the scalar first": ("Adds(d, 1.0f, a, 8)", "unsupported", "Ascend 950"),
    "Duplicate of a tensor": ("Duplicate(d, a, 8)", "unsupported", "Ascend 950"),
    "Copy with a count": ("Copy(d, a, 8)", "unsupported", "Ascend 950"),
    "Sort of values": ("Sort(d, a, t, 32)", "unsupported", "Ascend 950"),
    "DataCopyPad to L1": ("DataCopyPad(d, a, DataCopyParams(), Nd2NzParams())", "not-emulated", "UB to L1"),
}


@pytest.mark.parametrize(
    ("case", "kind", "words"),
    [(bench.case(s, "float", "float", "int32_t"), *rest) for s, *rest in MISTAKES.values()],
    ids=MISTAKES,
)
def test_mistakes(case, kind, words):
    outcome = case(n=1, a=X)
    assert outcome.kinds == [kind]
    assert words in outcome.findings[0].message
