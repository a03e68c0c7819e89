"""The Ascend 950's types, its own basic instructions, and where it computes differently from an Atlas A2."""

import ml_dtypes
import numpy as np
import pytest

from ascendlab import acl, kernels
from tests.instructions.bench import Bench, assert_writes, samples, using

pytestmark = pytest.mark.usefixtures("ascend950")

N = 203
bench = Bench("""
constexpr BinaryConfig kFirst = {0};
constexpr ExpConfig kExactExp = {ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
constexpr LnConfig kExactLn = {LnAlgo::PRECISION_1ULP_FTZ_FALSE};
constexpr DivConfig kExactDiv = {DivAlgo::PRECISION_0ULP_FTZ_FALSE};
""")
case = bench.case


def values(dtype, seed):
    if dtype == ml_dtypes.bfloat16:
        return samples(np.float32, N + 16, seed)[16:].astype(dtype)
    return samples(dtype, N, seed)


def exact(function):
    """In Python's integers, wrapped at the end."""

    def wrapped(a, b):
        results = [function(int(x), int(y)) % 2 ** (8 * a.itemsize) for x, y in zip(a, b, strict=True)]
        return np.array(results, f"u{a.itemsize}").view(a.dtype)

    return wrapped


def shown(value):
    return str(value) if hasattr(value, "statement") else ""


_QUOTIENT = exact(lambda x, y: y and abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1))
FORMULAS = [
    (case(statement, type_), expected)
    for statement, types, expected in [
        ("Add(d, a, b, n)", "int8_t uint16_t uint64_t bfloat16_t", np.add),
        ("Sub(d, a, b, n)", "uint8_t int64_t", np.subtract),
        ("Mul(d, a, b, n)", "uint32_t int64_t bfloat16_t", np.multiply),
        ("Div(d, a, b, n)", "int16_t uint32_t int64_t uint64_t", _QUOTIENT),
        ("Max(d, a, b, n)", "uint8_t uint32_t uint64_t bfloat16_t", np.maximum),
        ("And(d, a, b, n)", "int32_t uint64_t", np.bitwise_and),
        ("Mins(d, a, T(7), n)", "int8_t uint64_t", lambda a, b: np.minimum(a, 7)),
        ("ShiftLeft(d, a, T(63), n)", "int64_t", exact(lambda x, y: x << 63)),
        ("ShiftRight(d, a, T(63), n)", "int64_t uint64_t", exact(lambda x, y: x >> 63)),
        ("Abs(d, a, n)", "int8_t int64_t", lambda a, b: np.abs(a)),
        ("Neg(d, a, n)", "half int8_t int64_t", lambda a, b: -a),
        ("Subs(d, a, T(3), n)", "half uint64_t", lambda a, b: a - a.dtype.type(3)),
        ("Subs(d, 3, a, n)", "float int16_t", lambda a, b: a.dtype.type(3) - a),
        ("Subs(d, a, b[21], n)", "float", lambda a, b: a - b[21]),
        ("(Divs<BinaryDefaultType, true, kFirst>(d, a[21], b, n))", "float", lambda a, b: a[21] / b),
        ("Muls(d, 2.0f, a, n)", "half", lambda a, b: a * np.float16(2)),
        ("Adds(d, a, b[21], n)", "int32_t", lambda a, b: a + b[21]),
        ("Ands(d, a, T(0xF0), n)", "uint16_t int64_t", lambda a, b: a & 0xF0),
        ("Ors(d, T(5), a, n)", "int16_t", lambda a, b: a | 5),
        ("Prelu(d, a, b, n)", "half", lambda a, b: np.where(a < 0, a * b, a)),
        ("AbsSub(d, a, b, n)", "float", lambda a, b: np.abs(a - b)),
        ("(Truncate<T, RoundMode::CAST_FLOOR>(d, a, n))", "half", lambda a, b: np.floor(a)),
        ("Duplicate(d, b[21], n)", "int8_t int64_t", lambda a, b: np.full(N, b[21])),
        ("Copy(d, a, n)", "uint8_t int64_t", lambda a, b: a),
        ("CreateVecIndex(d, T(1) << 40, n)", "int64_t", lambda a, b: 2**40 + np.arange(N)),
    ]
    for type_ in types.split()
]


@pytest.mark.parametrize(("call", "expected"), FORMULAS, ids=shown)
def test_each_lane_is_what_numpy_computes(call, expected):
    a, b = values(call.dtype(), 0), values(call.dtype(), 3)
    with np.errstate(all="ignore"):
        assert_writes(call(N, a=a, b=b), expected(a, b))


@using(call=case("Subs(d, 10, a, 3, 2, {1, 1, 1, 8})", "float"))
def test_a_scalar_comes_first_with_a_mask_too(call):
    a = np.arange(128)
    assert_writes(call(a=a), 10 - a[[0, 1, 2, 64, 65, 66]], at=[0, 1, 2, 8, 9, 10])


@using(
    left=case("ShiftLeft(d, a, b, n)", "uint8_t", "uint8_t", "int8_t"),
    right=case("ShiftRight(d, a, b, n)", "int32_t"),
    unsigned=case("ShiftRight(d, a, b, n)", "uint32_t"),
)
def test_each_lane_shifts_by_its_own_signed_distance(left, right, unsigned):
    assert_writes(left(3, a=[3, 200, 1], b=[2, 1, 9]), [12, 144, 0])
    assert_writes(right(3, a=[-8, -8, 8], b=[2, 70, 70]), [-2, -1, 0])
    (finding,) = unsigned(3).findings
    assert finding.kind == "unsupported" and "uint32_t for `b`" in finding.message


@using(
    exp_sub=case("ExpSub(d, a, b, n)", "float", "half"),
    muls_cast=case("MulsCast(d, a, 0.5f, n)", "half", "float"),
    mull=case("Mull(d, c, a, b, n)", "uint32_t"),
)
def test_instructions_whose_result_has_another_width(exp_sub, muls_cast, mull):
    a, b = np.float16([1, 11.5, -3]), np.float16([0.25, -2, 4])
    assert_writes(exp_sub(3, a=a, b=b), np.exp(a.astype(float) - b), ulps=1)
    assert_writes(muls_cast(2, a=[4098, -4098]), [2050, -2050])  # A tie goes away from zero.
    x, y = values(np.uint32, 1), values(np.uint32, 2)
    outcome, product = mull(N, a=x, b=y), x.astype(np.uint64) * y
    assert_writes(outcome, product % 2**32)
    np.testing.assert_array_equal(outcome.c[:N], product >> 32)


CASTS = [
    (case(f"Cast(d, a, RoundMode::CAST_{mode}, n)", target, source), given, expected)
    for source, target, mode, given, expected in [
        ("int8_t", "int32_t", "NONE", [-128, 5], [-128, 5]),
        ("int16_t", "uint32_t", "NONE", [-3, 32767], [0, 32767]),
        ("uint32_t", "uint8_t", "NONE", [4_000_000_000, 7], [255, 7]),
        ("half", "bfloat16_t", "CEIL", [257, -257], [258, -256]),
        ("bfloat16_t", "half", "RINT", [1e10, 1.5], [np.inf, 1.5]),
        ("double", "float", "FLOOR", [1 + 2.0**-40, -1 - 2.0**-40], [1, -1 - 2.0**-23]),
        ("double", "bfloat16_t", "RINT", [1 + 2.0**-8 + 2.0**-40, 1 + 2.0**-8], [1 + 2.0**-7, 1]),
        ("double", "int32_t", "TRUNC", [-2.9, 1e20], [-2, 2**31 - 1]),
        ("int64_t", "double", "CEIL", [2**53 + 1, -(2**53) - 1], [2**53 + 2, -(2**53)]),
    ]
]


@pytest.mark.parametrize(("call", "given", "expected"), CASTS, ids=shown)
def test_the_added_casts(call, given, expected):
    assert_writes(call(2, a=given), expected)


COMPARISONS = [
    (case("Compare(d, a, b, CMPMODE::LT, n)", "uint8_t", "uint64_t"), np.less),
    (case("Compare(d, a, b, CMPMODE::GE, n)", "uint8_t", "int8_t"), np.greater_equal),
    (case("Compares(d, 2.5f, a, CMPMODE::LT, n)", "uint8_t", "float"), lambda a, b: a > 2.5),
    (case("Compares(d, a, b[21], CMPMODE::LE, n)", "uint8_t", "int32_t"), lambda a, b: a <= b[21]),
]


@pytest.mark.parametrize(("call", "expected"), COMPARISONS, ids=shown)
def test_comparisons(call, expected):
    a, b = samples(call.dtype(), 256, 0), samples(call.dtype(), 256, 3)
    assert_writes(call(256, a=a, b=b), np.packbits(expected(a, b), bitorder="little"))


@using(
    doubles=case("Compare(d, a, b, CMPMODE::EQ, n)", "uint8_t", "double"),
    select=case("Select(d, c, 9, a, SELMODE::VSEL_TENSOR_SCALAR_MODE, n)", "int64_t", "int64_t", "uint8_t"),
)
def test_doubles_compare_exactly_and_select_takes_a_scalar_first(doubles, select):
    assert_writes(doubles(32, a=np.ones(32), b=[1 + 2.0**-40, *[1] * 31]), [0xFE, 0xFF, 0xFF, 0xFF])
    assert_writes(select(4, a=[1, 2, 3, 4], c=[0b0101]), [9, 2, 9, 4])


@using(
    total=case("ReduceSum(d, a, b, n)", "int64_t"),
    largest=case("ReduceMax(d, a, b, n, true)", "uint64_t"),
    smallest=case("ReduceMin(d, a, b, n)", "int32_t"),
    widened=case("ReduceRepeat<ReduceType::SUM>(d, a, 128, 2, 1, 1, 8)", "int32_t", "int16_t"),
)
def test_integers_reduce_exactly(total, largest, smallest, widened):
    a = values(np.int64, 0)
    assert_writes(total(N, a=a), a.sum())
    a = values(np.uint64, 1)
    assert_writes(largest(N, a=a), np.uint64([a.max(), a.argmax()]))
    assert_writes(smallest(3, a=[2**24 + 3, 2**24 + 1, 2**24 + 2]), 2**24 + 1)
    assert_writes(widened(a=np.full(256, 30000)), [128 * 30000] * 2)


@using(
    exp=case("Exp(d, a, n)", "half"),
    exact_exp=case("(Exp<T, kExactExp>(d, a, n))", "half"),
    ln=case("Ln(d, a, n)", "float"),
    exact_ln=case("(Ln<T, true, kExactLn>(d, a, n, 1, {}))", "float"),
    div=case("Div(d, a, b, n)", "float"),
    exact_div=case("(Div<T, kExactDiv>(d, a, b, n))", "float"),
)
def test_subnormal_numbers_are_zero_unless_a_config_keeps_them(exp, exact_exp, ln, exact_ln, div, exact_div):
    assert_writes(exp(2, a=[-12, 0]), [0, 1])
    assert_writes(exact_exp(2, a=[-12, 0]), np.exp([-12, 0]))
    tiny = np.float32([1e-40])
    outcome = ln(1, a=tiny)
    assert_writes(outcome, -np.inf)
    assert any("subnormal" in finding.message for finding in outcome.findings)
    assert_writes(exact_ln(1, a=tiny), np.log(tiny), ulps=1)
    assert_writes(div(1, a=[1e-30], b=[1e10]), 0)
    assert_writes(exact_div(1, a=[1e-30], b=[1e10]), np.float32(1e-30) / np.float32(1e10))


@using(
    saturated=case("SetCtrlSpr<53, 53>(1); Add(d, a, b, n)", "int8_t"),
    read=case(
        "SetAtomicMax<half>(); d.SetValue(0, GetCtrlSpr<6, 10>()); SetCtrlSpr<6, 8>(0); SetCtrlSpr<60, 60>(0);"
        "d.SetValue(1, GetCtrlSpr<60, 60>()); ResetCtrlSpr<60, 60>(); d.SetValue(2, GetCtrlSpr<60, 60>())",
        "int64_t",
    ),
    other=case("SetCtrlSpr<20, 20>(1)", "int8_t"),
)
def test_the_control_register(saturated, read, other):
    assert_writes(saturated(3, a=[100, -100, 1], b=[100, -100, 1]), [127, -128, 2])
    assert_writes(read(), [0b01_010, 0, 1])
    assert other().kinds == ["unsupported"]


@using(
    call=case(
        "SetVectorMask<T>(2); Abs(c, a, 64); Adds<T, false>(d, a, 1.0f, MASK_PLACEHOLDER, 1, {})", "float"
    )
)
def test_a_call_with_a_count_leaves_the_mask_as_it_was(call):
    assert_writes(call(a=np.arange(64)), [1, 2])


@using(
    call=case(
        "half h = a.GetValue(0); h = h * h + half(1); d.SetValue(0, h > half(3) ? h : -h);"
        "c.SetValue(0, static_cast<bfloat16_t>(static_cast<float>(n)))",
        *("half", "half", "half", "bfloat16_t"),
    )
)
def test_the_scalar_unit_computes_in_half(call):
    outcome = call(6, a=[1.5])
    assert_writes(outcome, 3.25)
    assert outcome.c[0] == 6


LIMITS = ("Max", "Lowest", "Min", "Infinity", "DeNormMin", "QuietNaN")


@using(
    halves=case(
        "".join(f"d.SetValue({i}, NumericLimits<T>::{name}());" for i, name in enumerate(LIMITS)), "half"
    ),
    filled=case("NumericLimits<T>::Lowest(d, n)", "int16_t"),
)
def test_numeric_limits(halves, filled):
    info = np.finfo(np.float16)
    assert_writes(halves(), [info.max, info.min, info.tiny, np.inf, info.smallest_subnormal, np.nan])
    assert_writes(filled(5), [-32768] * 5)


@using(call=case("LocalTensor<T> top(TPosition::VECCALC, n, 64); Neg(top, a, 64); Abs(d, top, 64)", "float"))
def test_a_static_tensor_can_reach_the_reserved_end_of_ub(call):
    assert_writes(call(248 * 1024 - 256, a=np.arange(64)), np.arange(64))
    reserved = call(256 * 1024 - 256, a=np.arange(64))
    assert [(one.kind, one.severity) for one in reserved.findings] == [("ub-overflow", "warning")]
    assert reserved.d[63] == 63 and call(256 * 1024).findings[0].severity == "error"


def test_a_buffer_in_the_reserved_end_of_ub_is_an_error_and_still_works():
    fill = kernels.compile("""#include "kernel_operator.h"
        using namespace AscendC;
        __global__ __vector__ void fill(__gm__ float* y, uint32_t count) {
            TPipe pipe;
            TBuf<TPosition::VECCALC> buffer;
            pipe.InitBuffer(buffer, count * sizeof(float));
            Duplicate(buffer.Get<float>(), 7.0f, count);
            *y = buffer.Get<float>().GetValue(count - 1);
        }""").fill
    for kib, kinds, value in [(248, [], 7), (256, ["ub-overflow"], 7), (257, ["ub-overflow"], 0)]:
        y = np.zeros(1, np.float32)
        with acl.capture_findings():
            launch = fill[1](y, kib * 256)
        assert ([one.kind for one in launch.findings if one.severity == "error"], y[0]) == (kinds, value)


@using(call=case("ReduceSum(d, a, b, n)", "float"))
def test_a_short_sum_adds_its_repeats_lane_by_lane(call):
    a = np.zeros(128, np.float32)
    a[[0, 1, 64]] = 2**24, 1, -(2**24)  # Within the first repeat, the 1 would be lost.
    assert_writes(call(128, a=a), 1)


@using(
    call=case(
        "SetCtrlSpr<59, 59>(1); SetDeqScale(half(2)); InitSocState();"
        "Cast(d, a, RoundMode::CAST_NONE, 8); Cast(c, a, RoundMode::CAST_NONE, 8)",
        *("half", "int32_t", "int32_t", "uint8_t"),
    )
)
def test_init_soc_state_resets_the_scale_and_the_control_register(call):
    outcome = call(a=np.full(8, 300))
    assert_writes(outcome, [300] * 8)
    assert outcome.c[0] == 255


MISTAKES = [
    (case("Add(d, a, b, 64, 1, {})", "int8_t"), "unsupported", "only in its form with a count"),
    (case("Compare(d, a, b, CMPMODE::LT, 32, 1, {})", "uint8_t", "int64_t"), "unsupported", "with a count"),
    (case("Mul(d, a, b, 8)", "int8_t"), "unsupported", "does not take int8_t"),
    (case("Divs(d, a, 2, 8)", "int32_t"), "unsupported", "does not take int32_t"),
    (case("Cast(d, a, RoundMode::CAST_NONE, 8)", "half", "bfloat16_t"), "unsupported", "no mode CAST_NONE"),
    (case("T x; GetReduceMaxMinCount(x)", "half"), "unsupported", "has no `GetReduceMaxMinCount`"),
    (case("Neg(d[8], d, 128)", "float"), "operand-overlap", "`Neg`"),
    (case("Mull(d, d, a, b, 8)", "int32_t"), "operand-overlap", "two results"),
    (case("Subs(d, a, b[20000], 8)", "float"), "out-of-bounds", "`b[20000]`"),
]


@pytest.mark.parametrize(("call", "kind", "words"), MISTAKES, ids=shown)
def test_a_mistake_is_found_at_its_line(call, kind, words):
    (finding,) = call().findings
    assert finding.kind == kind and words in finding.message
    assert call.statement in finding.place.text
