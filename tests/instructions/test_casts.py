import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from tests.instructions.bench import Bench, assert_writes, samples, using
from tests.instructions.lanes import FORMS, Form

pytestmark = [pytest.mark.usefixtures("backend"), pytest.mark.filterwarnings("ignore::RuntimeWarning")]
bench = Bench()

ROUNDINGS = {
    "NONE": round,
    "RINT": round,
    "FLOOR": math.floor,
    "CEIL": math.ceil,
    "ROUND": lambda x: math.floor(abs(x) + Fraction(1, 2)) * (1 if x > 0 else -1),
    "TRUNC": math.trunc,
    "ODD": lambda x: x if x == math.floor(x) else math.floor(x) | 1,
}
FIVE = ["RINT", "FLOOR", "CEIL", "ROUND", "TRUNC"]
PAIRS = {
    "float": {
        "half": list(ROUNDINGS),
        **dict.fromkeys(["bfloat16_t", "int16_t", "int32_t", "int64_t", "float"], FIVE),
    },
    "half": {
        "float": ["NONE"],
        "int8_t": [*FIVE, "NONE"],
        "uint8_t": [*FIVE, "NONE"],
        "int16_t": FIVE,
        "int32_t": FIVE,
    },
    "bfloat16_t": {"float": ["NONE"], "int32_t": FIVE},
    "int8_t": {"half": ["NONE"]},
    "uint8_t": {"half": ["NONE"]},
    "int16_t": {"half": [*FIVE, "NONE"], "float": ["NONE"]},
    "int32_t": {"float": [*FIVE, "NONE"], "int16_t": ["NONE"], "int64_t": ["NONE"]},
    "int64_t": {"float": FIVE, "int32_t": ["NONE"]},
}
MODES = ["NONE", *FIVE, "ODD"]


def converted(value, source, target, mode):
    """One element, in exact arithmetic."""
    rounding = ROUNDINGS[mode]
    if target.kind in "iu":
        info = np.iinfo(target)
        whole = 0 if value != value else value if math.isinf(value) else rounding(Fraction(value))
        return min(max(whole, info.min), info.max)
    if not math.isfinite(value) or value == 0:
        return value
    info = ml_dtypes.finfo(target)
    exponent = int(abs(value)).bit_length() - 1 if abs(value) >= 1 else math.frexp(value)[1] - 1
    step = 1 if source == target else Fraction(2) ** (max(exponent, int(info.minexp)) - int(info.nmant))
    result = rounding(Fraction(value) / step) * step
    if abs(result) <= float(info.max):
        return float(result)
    towards_zero = mode in ("TRUNC", "ODD", "FLOOR" if value > 0 else "CEIL")
    return math.copysign(float(info.max) if towards_zero else math.inf, value)


CASES = [
    (bench.case("Cast(d, a, RoundMode(m), n)", target, source), modes)
    for source, targets in PAIRS.items()
    for target, modes in targets.items()
]


@pytest.mark.parametrize(("case", "modes"), CASES, ids=lambda value: str(value) * (type(value) is not list))
def test_every_pair_rounds_in_its_modes_and_refuses_the_others(case, modes):
    source, target = case.dtype("a"), case.dtype("d")
    a = samples(source, 200, spread=100)
    ties = [2049, 2051, -2049, 257, 259, 127.5, -128.5, 255.5, 3.5, 65519, 65520, 2**24 + 1, 2**24 + 3]
    a[20 : 20 + len(ties)] = np.array(ties).astype(source)
    values = a.tolist() if source.kind in "iu" else a.astype(np.float64).tolist()
    for number, mode in enumerate(MODES):
        outcome = case(200, number, a=a)
        if mode in modes:
            expected = [converted(value, source, target, mode) for value in values]
            assert_writes(outcome, np.array(expected, target if target.kind in "iu" else float))
        else:
            assert outcome.kinds == ["unsupported"]


def narrowed(form):
    return Form(form.name, form.before, form.mask, form.repeats, ((1, 4), form.strides[0]), form.count)


@pytest.mark.parametrize(
    ("form", "case"),
    [
        (
            form,
            bench.case(
                form.call("Cast", "d, a, RoundMode::CAST_NONE").replace("<T, false", "<half, T, false"),
                "half",
                "float",
            ),
        )
        for form in map(narrowed, FORMS)
    ],
    ids=[form.name for form in FORMS],
)
def test_the_wider_type_sets_the_lanes(form, case):
    a = samples(np.float32, 1024)
    assert_writes(case(a=a), a[form.indices(1, 4)], form.indices(0, 2, widest=4))


@using(
    pack=bench.case("Cast(d.ReinterpretCast<int4b_t>(), a, RoundMode::CAST_RINT, 6)", "uint8_t", "half"),
    unpack=bench.case("Cast(d, a.ReinterpretCast<int4b_t>(), RoundMode::CAST_NONE, 6)", "half", "uint8_t"),
)
def test_two_int4_share_a_byte(pack, unpack):
    assert_writes(pack(a=[1, 2, -1, 100, -100, 2.5]), [0x21, 0x7F, 0x28])
    assert_writes(unpack(a=[0x21, 0x7F, 0x28]), [1, 2, -1, 7, -8, 2])


@using(
    scaled=bench.case("SetDeqScale(half(0.5f)); Cast(d, a, RoundMode::CAST_NONE, 3)", "half", "int32_t"),
    wrapped=bench.case(
        "SetSaturationFlag<SaturationMode::CAST>(false); Cast(d, a, RoundMode::CAST_NONE, 2)",
        "int16_t",
        "int32_t",
    ),
)
def test_registers_that_change_a_cast(scaled, wrapped):
    assert_writes(scaled(a=[3, -8, 100000]), [1.5, -4, 50000])
    assert_writes(wrapped(a=[65537, 32768]), [1, -32768])


A, B = np.array([100, -3, 1.25, 7, 0]), np.array([100, 1, 2, -9, 5])
FUSED = {
    ("AddReluCast(d, a, b, 5)", "int8_t", "half"): [127, 0, 3, 0, 5],
    ("AddReluCast(d, a, b, 5, 1, {1, 1, 1, 4, 8, 8})", "half", "float"): [200, 0, 3.25, 0, 5],
    ("SubReluCast(d, a, b, 5)", "int8_t", "int16_t"): [0, 0, 0, 16, 0],
    ("MulCast(d, a, b, 5)", "uint8_t", "half"): [255, 0, 2, 0, 0],
    ("SetDeqScale(half(0.5f)); AddDeqRelu(d, a, b, 5)", "half", "int32_t"): [100, 0, 1.5, 0, 2.5],
    ("SetDeqScale(2.0f, 1, true); CastDeq<int8_t, T, false, false>(d, a, 5)", "int8_t", "int16_t"): [
        127,
        -5,
        3,
        15,
        1,
    ],
}


@pytest.mark.parametrize(
    ("case", "expected"), [(bench.case(*key), value) for key, value in FUSED.items()], ids=str
)
def test_fused_casts(case, expected):
    assert_writes(case(a=A, b=B), expected)
