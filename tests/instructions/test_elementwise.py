import numpy as np
import pytest

from tests.instructions.bench import Bench, assert_writes, samples, using
from tests.instructions.lanes import FORMS

pytestmark = [pytest.mark.usefixtures("backend"), pytest.mark.filterwarnings("ignore::RuntimeWarning")]
bench = Bench()

FLOATS = ("half", "float")
ARITHMETIC = (*FLOATS, "int16_t", "int32_t")
SHORTS = ("int16_t", "uint16_t")
SHIFTED = (*SHORTS, "int32_t", "uint32_t")


def relu(x):
    return np.maximum(x, 0)


# The call's operands, its types, and its result from the sources and from what the destination held.
MODELS = {
    "Add": ("d, a, b", ARITHMETIC, lambda a, b, d: a + b),
    "Sub": ("d, a, b", ARITHMETIC, lambda a, b, d: a - b),
    "Mul": ("d, a, b", ARITHMETIC, lambda a, b, d: a * b),
    "Div": ("d, a, b", FLOATS, lambda a, b, d: a / b),
    "Max": ("d, a, b", ARITHMETIC, lambda a, b, d: np.maximum(a, b)),
    "Min": ("d, a, b", ARITHMETIC, lambda a, b, d: np.minimum(a, b)),
    "And": ("d, a, b", SHORTS, lambda a, b, d: a & b),
    "Or": ("d, a, b", SHORTS, lambda a, b, d: a | b),
    "AddRelu": ("d, a, b", FLOATS, lambda a, b, d: relu(a + b)),
    "SubRelu": ("d, a, b", FLOATS, lambda a, b, d: relu(a - b)),
    "FusedMulAdd": ("d, a, b", FLOATS, lambda a, b, d: a * d + b),
    "MulAddRelu": ("d, a, b", FLOATS, lambda a, b, d: relu(a * d + b)),
    "MulAddDst": ("d, a, b", FLOATS, lambda a, b, d: a * b + d),
    "Adds": ("d, a, T(3)", ARITHMETIC, lambda a, b, d: a + 3),
    "Muls": ("d, a, T(3)", ARITHMETIC, lambda a, b, d: a * 3),
    "Maxs": ("d, a, T(3)", ARITHMETIC, lambda a, b, d: np.maximum(a, 3)),
    "Mins": ("d, a, T(3)", ARITHMETIC, lambda a, b, d: np.minimum(a, 3)),
    "LeakyRelu": ("d, a, T(0.25f)", FLOATS, lambda a, b, d: np.where(a < 0, a / 4, a)),
    "Axpy": ("d, a, T(3)", FLOATS, lambda a, b, d: 3 * a + d),
    "ShiftLeft": ("d, a, T(3)", SHIFTED, lambda a, b, d: a << 3),
    "ShiftRight": ("d, a, T(3)", SHIFTED, lambda a, b, d: a >> 3),
    "Relu": ("d, a", (*FLOATS, "int32_t"), lambda a, b, d: relu(a)),
    "Exp": ("d, a", FLOATS, lambda a, b, d: np.exp(a)),
    "Ln": ("d, a", FLOATS, lambda a, b, d: np.log(a)),
    "Abs": ("d, a", FLOATS, lambda a, b, d: abs(a)),
    "Sqrt": ("d, a", FLOATS, lambda a, b, d: np.sqrt(a)),
    "Rsqrt": ("d, a", FLOATS, lambda a, b, d: 1 / np.sqrt(a)),
    "Reciprocal": ("d, a", FLOATS, lambda a, b, d: 1 / a),
    "Not": ("d, a", SHORTS, lambda a, b, d: ~a),
    "Duplicate": ("d, T(3)", (*FLOATS, *SHIFTED), lambda a, b, d: np.full_like(a, 3)),
}
INEXACT = ("Exp", "Ln", "Rsqrt")


def cases():
    """Every type in the count form; the other forms take turns among the types."""
    for api, (operands, types, _) in MODELS.items():
        sources = sum(name in ("a", "b") for name in operands.split(", "))
        others = [(form, types[turn % len(types)]) for turn, form in enumerate(FORMS[1:])]
        for form, type_ in [(FORMS[0], type_) for type_ in types] + others:
            statement = form.call(api, operands, sources)
            if api in ("MulAddDst", "Axpy"):
                statement = statement.replace("<T, false>", "<T, T, false>")
            yield pytest.param(api, form, bench.case(statement, type_), id=f"{api}-{form.name}-{type_}")


@pytest.mark.parametrize(("api", "form", "case"), list(cases()))
def test_instruction_matches_its_model(api, form, case):
    dtype = case.dtype()
    d, a, b = (samples(dtype, 1024, seed) for seed in (5, 0, 2))
    at, first, second = (form.indices(operand, dtype.itemsize) for operand in range(3))
    working = np.float32 if dtype.kind == "f" else dtype
    expected = MODELS[api][2](a[first].astype(working), b[second].astype(working), d[at].astype(working))
    assert_writes(case(d=d, a=a, b=b), expected, at, ulps=2 * (api in INEXACT))


@using(case=bench.case("And(d, a, b, 16)", "int32_t"))
def test_and_counts_16_bit_lanes_in_32_bit_tensors(case):
    a, b = samples(np.int32, 16), samples(np.int32, 16, 1)
    assert_writes(case(a=a, b=b), (a & b)[:8])


@using(rounded=bench.case("ShiftRight(d, a, T(2), 8, 1, {}, true)", "int16_t"))
def test_a_rounding_shift_adds_the_last_bit_out(rounded):
    assert_writes(rounded(a=[0, 1, 2, 3, 6, -2, -3, 32767]), [0, 0, 1, 1, 2, 0, -1, 8192])


@using(case=bench.case("Axpy(d, a, half(3), n)", "float", "half"))
def test_half_sources_accumulate_in_float(case):
    a = samples(np.float16, 200)
    assert_writes(case(200, a=a, d=np.full(200, 1e-4)), a.astype(np.float32) * 3 + np.float32(1e-4))


@using(
    masked=bench.case("Copy(d, a, 8, 18, {1, 1, 1, 8})", "int32_t"),
    counted=bench.case("SetMaskCount(); Copy(d, a, 72, 2, {1, 8, 9, 72})", "int32_t"),
)
def test_copy_takes_the_first_columns(masked, counted):
    a = np.arange(18 * 64).reshape(18, 64)
    assert_writes(masked(a=a), a[:, :8])
    assert_writes(counted(a=a), a[:, :8])


@using(case=bench.case("d.SetSize(64); d = a + b; d = d * a", "float"))
def test_operators_work_on_whole_tensors(case):
    assert_writes(case(a=np.arange(64), b=np.ones(64)), np.arange(1, 65) * np.arange(64))


@using(case=bench.case("SetSaturationFlag<SaturationMode::FLOAT>(true); Mul(d, a, b, 4)", "half"))
def test_saturation_leaves_only_finite_values(case):
    assert_writes(case(a=[300, -300, 0, 2], b=[300, 300, np.inf, 3]), [65504, -65504, 0, 6])


@using(case=bench.case("Add(d, a, b, n); Add(d, a, b, 64, n, {})", "float"))
def test_nothing_is_done_for_a_count_of_zero(case):
    assert_writes(case(0), [])


REFUSED = [
    bench.case(statement, type_)
    for statement, type_ in (
        ("Add(d, a, b, 64)", "bfloat16_t"),
        ("Add(d, a, b, 64)", "int8_t"),
        ("Div(d, a, b, 64)", "int32_t"),
        ("Abs(d, a, 64)", "int32_t"),
        ("Duplicate(d, T(1), 64)", "uint8_t"),
        ("Not(d, a, 64)", "float"),
    )
]


@pytest.mark.parametrize("case", REFUSED, ids=str)
def test_types_that_the_chip_lacks(case):
    assert case().kinds == ["unsupported"]
