"""The Ascend 950's own high-level routines."""

import numpy as np
import pytest

from tests.instructions.bench import Bench, assert_writes, samples, using

pytestmark = [pytest.mark.usefixtures("ascend950"), pytest.mark.slow]

N = 203
bench = Bench("""
constexpr SinConfig kReduced = {SinAlgo::RADIAN_REDUCTION};
constexpr SortConfig kDescending = {SortType::RADIX_SORT, true};
constexpr QuantizeConfig kByGroup = {QuantizePolicy::PER_GROUP, true, RoundMode::CAST_FLOOR, 1};
constexpr DequantizeConfig kByToken = {DequantizePolicy::PER_TOKEN};
constexpr AntiQuantizeConfig kByChannel = {AntiQuantizePolicy::PER_CHANNEL, true};
template <typename T>
__aicore__ inline void spread(LocalTensor<T> dst, LocalTensor<T> src, uint32_t middle) {
    uint32_t to[] = {2, 3, 5}, from[] = {2, middle, 5};
    BroadcastTiling tiling;
    GetBroadcastTilingInfo<T>(3, to, from, false, tiling);
    Broadcast<T>(dst, src, to, from, &tiling);
}
""")
case = bench.case


def shown(value):
    return str(value) if hasattr(value, "statement") else ""


def truth(x):
    return x != 0


FORMULAS = [
    (case("Clamp(d, a, T(-1), T(2), n)", "half"), lambda a, b, c: np.clip(a, -1, 2)),
    (case("Clamp(d, a, b, c, n)", "uint64_t"), np.clip),
    (case("Fma(d, a, b, c, t, n)", "half"), lambda a, b, c: a.astype(float) * b + c),
    (case("Rint(d, a, n)", "float"), lambda a, b, c: np.rint(a)),
    (case("IsFinite(d, a, n)", "bool", "half"), lambda a, b, c: np.isfinite(a)),
    (case("IsInf(d, a, n)", "float"), lambda a, b, c: np.isinf(a)),
    (case("IsNan(d, a, t, n)", "bool", "float"), lambda a, b, c: np.isnan(a)),
    (case("BitwiseAnd(d, a, b, n)", "int8_t"), lambda a, b, c: a & b),
    (case("BitwiseOr(d, a, b, n)", "uint16_t"), lambda a, b, c: a | b),
    (case("BitwiseXor(d, a, b, n)", "uint64_t"), lambda a, b, c: a ^ b),
    (case("BitwiseNot(d, a, n)", "int32_t"), lambda a, b, c: ~a),
    (case("LogicalAnd(d, a, b, n)", "bool", "half"), lambda a, b, c: truth(a) & truth(b)),
    (case("LogicalOrs(d, 0, a, n)", "bool", "int64_t"), lambda a, b, c: truth(a)),
    (case("LogicalXor(d, a, b, n)", "bool", "uint8_t"), lambda a, b, c: truth(a) ^ truth(b)),
    (case("LogicalNot(d, a, n)", "bool", "float"), lambda a, b, c: a == 0),
    (case("Power(d, a, T(3), n)", "uint8_t"), lambda a, b, c: a**3),
    (case("Sign(d, a, n)", "int64_t"), lambda a, b, c: np.sign(a)),
    (case("Sort(d, a, n)", "uint64_t"), lambda a, b, c: np.sort(a)),
]


@pytest.mark.parametrize(("call", "expected"), FORMULAS, ids=shown)
def test_each_lane_is_what_numpy_computes(call, expected):
    a, b, c = (samples(call.dtype(), N, seed) for seed in (0, 3, 5))
    with np.errstate(all="ignore"):
        assert_writes(call(N, a=a, b=b, c=c), expected(a, b, c))


@using(
    hypot=case("Hypot(d, a, b, n)", "float"),
    both=case("SinCos(d, c, a, n)", "float"),
    sine=case("(Sin<T, false, kReduced>(d, a, n))", "float"),
)
def test_routines_that_round(hypot, both, sine):
    a, b = np.float32([3, 1e30, np.inf, 0.5]), np.float32([4, 1e30, np.nan, -2])
    assert_writes(hypot(4, a=a, b=b), np.hypot(a, b), ulps=1)
    angles = np.float32([0, 1, -2.5, 1e6])
    outcome = both(4, a=angles)
    assert_writes(outcome, np.sin(angles.astype(float)), ulps=1)
    np.testing.assert_allclose(outcome.c[:4], np.cos(angles.astype(float)), rtol=1e-6)
    assert_writes(sine(4, a=angles), np.sin(angles.astype(float)), ulps=1)


@using(
    scalar=case("Where(d, a, -1.0f, c, n)", "float", "float", "bool"),
    masked=case(
        "LocalTensor<T> fresh(TPosition::VECCALC, 200000, 64); Where(d, a, fresh, c, n)",
        "half",
        "half",
        "bool",
    ),
)
def test_where_takes_only_the_lanes_that_it_chooses(scalar, masked):
    assert_writes(scalar(3, a=[5, 6, 7], c=[True, False, True]), [5, -1, 7])
    assert_writes(masked(32, a=np.arange(32), c=np.ones(32)), np.arange(32))
    assert masked(32, a=np.arange(32), c=np.zeros(32)).kinds == ["uninitialized"]


@using(
    mix=case("Interleave(d, c, a, b, n)", "int8_t"),
    part=case("DeInterleave(d, c, a, b, n)", "half"),
    part_one=case("DeInterleave(d, c, a, n)", "int64_t"),
)
def test_interleaving(mix, part, part_one):
    a, b = np.arange(6), np.arange(6) + 10
    mixed, joined = np.stack([a, b], 1).reshape(-1), np.concatenate([a, b])
    for outcome, first, second in (
        (mix(6, a=a, b=b), mixed[:6], mixed[6:]),
        (part(6, a=a, b=b), joined[::2], joined[1::2]),
        (part_one(6, a=a), a[::2], a[1::2]),
    ):
        assert_writes(outcome, first)
        np.testing.assert_array_equal(outcome.c[: len(second)], second)
    assert mix(5).kinds == ["invalid-argument"]


@using(call=case("(Sort<T, false, kDescending>(d, c, a, t, n))", "half", "half", "uint32_t"))
def test_sorting_values_is_stable(call):
    outcome = call(6, a=[1, -3, 7, 1, -0.5, np.inf])
    assert_writes(outcome, [np.inf, 7, 1, 1, -0.5, -3])
    assert outcome.c[:6].tolist() == [5, 2, 0, 3, 4, 1]


@using(
    call=case("spread(d, a, n)", "int64_t"),
    fold=case(
        "const uint32_t shape[] = {2, 8}; (ReduceMax<T, Pattern::Reduce::AR>(d, a, t, shape, true))",
        "int32_t",
    ),
)
def test_broadcasting_any_axis_and_folding_wide_integers(call, fold):
    a = np.arange(10).reshape(2, 1, 5)
    assert_writes(call(1, a=a), np.broadcast_to(a, (2, 3, 5)))
    assert call(2, a=a).kinds == ["invalid-argument"]
    wide = 2**30 + np.arange(16).reshape(2, 8)
    assert_writes(fold(a=wide), wide.max(1))


@using(
    flat=case(
        "PhiloxRandom<10>(d, {uint32_t(n), uint32_t(n)}, {uint32_t(n), uint32_t(n), uint32_t(n), uint32_t(n)}, m)",
        "uint32_t",
    ),
    rows=case("PhiloxRandom<10>(d, {0, 0}, {0, 0, 0, 0}, PhiloxRandomParams{8, 2, 4})", "float"),
)
def test_philox_gives_the_known_answers_of_random123(flat, rows):
    assert_writes(flat(0, 4), [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8])
    assert_writes(flat(-1, 4), [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD])
    words = flat(0, 16).d[:16].reshape(2, 8)[:, :4]
    assert_writes(rows(), (words & 0x7FFFFF) / 2**23)


@using(
    quantize=case("Quantize<kByGroup>(d, a, b, 0.5f, {2, 64, uint32_t(n)})", "int8_t", "float"),
    dequantize=case("Dequantize<kByToken>(d, a, b, 0, {2, 64})", "float", "int32_t", "float"),
    antiquantize=case("AntiQuantize<kByChannel>(d, a, b, c, t, {2, 64})", "half", "int8_t", "half"),
    one_scale=case("Dequantize<kByToken>(d, a, 2.0f, 0, {2, 64})", "float", "int32_t"),
)
def test_each_policy_finds_an_elements_scale(quantize, dequantize, antiquantize, one_scale):
    x, scales = np.arange(-64, 64).reshape(2, 64), np.array([[0.25, 2], [1.5, 8]])
    assert_writes(quantize(32, a=x, b=scales), np.clip(np.floor(x * scales.repeat(32, 1) + 0.5), -128, 127))
    assert_writes(dequantize(a=x, b=[0.5, 3]), x * [[0.5], [3]])
    channels = np.arange(64) / 4
    assert_writes(antiquantize(a=x, b=channels, c=channels + 1), (x + channels + 1) * channels)
    assert quantize(0).kinds == ["invalid-argument"] and one_scale().kinds == ["unsupported"]
