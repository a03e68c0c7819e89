import operator

import numpy as np
import pytest

from tests.instructions.bench import Bench, assert_writes, samples, using
from tests.instructions.lanes import FORMS

pytestmark = pytest.mark.usefixtures("backend")
bench = Bench()
MODES = ["lt", "gt", "eq", "le", "ge", "ne"]
BITS = samples(np.uint8, 256, seed=9)
CHOICES = np.unpackbits(BITS, bitorder="little")


def packed(flags):
    return np.packbits(flags, bitorder="little")


COMPARES = [
    bench.case(statement, "uint8_t", type_)
    for type_ in ("half", "float")
    for statement in (
        "Compare(d, a, b, CMPMODE(m), 256)",
        "Compare(d, a, b, CMPMODE(m), 5, sizeof(T), {})",  # An Atlas A2 ignores this mask.
        "Compares(d, a, T(1), CMPMODE(m), 256)",
        "CompareScalar(d, a, T(1), CMPMODE(m), 64, sizeof(T), {})",
    )
]


@pytest.mark.parametrize("case", COMPARES, ids=str)
def test_compare_gives_a_bit_for_each_lane(case):
    a, b = samples(case.dtype(), 256, 0).round(), samples(case.dtype(), 256, 16).round()
    for number, mode in enumerate(MODES):
        expected = getattr(operator, mode)(a, b if "a, b" in case.statement else 1)
        assert_writes(case(m=number, a=a, b=b), packed(expected))


@using(case=bench.case("Compare(d, a, b, CMPMODE(m), n)", "uint8_t", "int32_t"))
def test_integers_are_compared_only_for_equality_and_in_whole_repeats(case):
    a, b = np.arange(128) + 2**30, np.arange(128) // 2 * 2 + 2**30
    assert_writes(case(128, MODES.index("eq"), a=a, b=b), packed(a == b))
    assert case(128, MODES.index("lt")).kinds == ["unsupported"]
    short = case(100, MODES.index("eq"), a=a, b=b)
    assert len(short.kinds) == 1
    assert short.d[:9].tolist() == [0x55] * 8 + [short.before["d"][8]]


SELECTS = [
    (
        mode,
        form,
        bench.case(
            form.call("Select", f"d, c, a, {other}, SELMODE::VSEL_{mode}", 2).replace(
                "<T, false", "<T, uint8_t, false"
            ),
            type_,
            type_,
            type_,
            "uint8_t",
        ),
    )
    for mode, other in (("CMPMASK_SPR", "b"), ("TENSOR_SCALAR_MODE", "T(7)"), ("TENSOR_TENSOR_MODE", "b"))
    for form, type_ in zip(FORMS, ("half", "float") * 3, strict=True)
]


@pytest.mark.parametrize(
    ("mode", "form", "case"), SELECTS, ids=[f"{mode}-{form.name}" for mode, form, _ in SELECTS]
)
def test_select(mode, form, case):
    size = case.dtype().itemsize
    a, b = samples(case.dtype(), 1024), samples(case.dtype(), 1024, 1)
    lanes = type(form)(form.name, form.before, form.mask, form.repeats, count=form.count).indices(0, size)
    chosen = CHOICES[lanes % (256 // size) if mode == "CMPMASK_SPR" else lanes]
    other = 7 if "SCALAR" in mode else b[form.indices(2, size)]
    assert_writes(
        case(a=a, b=b, c=BITS), np.where(chosen, a[form.indices(1, size)], other), form.indices(0, size)
    )


REGISTER = {
    "Compare(a, b, CMPMODE::LT, 64, {}); Select<T, SELMODE::VSEL_CMPMASK_SPR>(d, a, b, 1, {})": np.minimum,
    "SetCmpMask(b); Select(d, c, a, 1, {})": lambda a, b: np.where(CHOICES[:64], a, b[0]),
    "auto at = t.ReinterpretCast<uint32_t>(); at.SetValue(0, c.GetPhyAddr()); SetCmpMask(at);"
    "Select<T, SELMODE::VSEL_TENSOR_TENSOR_MODE>(d, a, b, 1, {})": lambda a, b: np.where(CHOICES[:64], a, b),
}


@pytest.mark.parametrize(
    "case", [bench.case(s, "float", "float", "float", "uint8_t") for s in REGISTER], ids=str
)
def test_select_through_the_compare_register(case):
    a, b = np.arange(64.0), 40 - np.arange(64.0)
    assert_writes(case(a=a, b=b, c=BITS), REGISTER[case.statement](a, b))
