import numpy as np
import pytest

import ascendlab
from tests.instructions.bench import Bench, assert_writes, using

pytestmark = pytest.mark.usefixtures("backend")
bench = Bench()
X = np.random.default_rng(0).standard_normal(2048) * 3
FLOATS = ("half", "float")


def tree_sum(values):
    """Neighbours first, rounding at each level."""
    while values.shape[-1] > 1:
        values = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, values.shape[-1] % 2)])
        values = values[..., ::2] + values[..., 1::2]
    return values[..., 0]


def repeats_of(case, count):
    return X.astype(case.dtype()).reshape(-1, 256 // case.dtype().itemsize)[:count]


def each_float(*statements):
    return pytest.mark.parametrize(
        "case", [bench.case(s, type_) for s in statements for type_ in FLOATS], ids=str
    )


@each_float("ReduceSum(d, a, b, n)")
@pytest.mark.parametrize("count", [1, 64, 129, 1000])
def test_a_count_is_summed_repeat_by_repeat(case, count):
    values = repeats_of(case, 16).copy()
    values.reshape(-1)[count:] = 0
    assert_writes(case(count, a=X), np.add.accumulate(tree_sum(values))[-1])


@each_float("ReduceSum(d, a, t.ReinterpretCast<T>(), 50, 5, 16)")
def test_repeats_are_summed_in_a_tree(case):
    assert_writes(case(a=X), tree_sum(tree_sum(repeats_of(case, 10)[::2, :50])))


@each_float(
    "ReduceMax(d, a, t.ReinterpretCast<T>(), n, true)", "ReduceMin(d, a, t.ReinterpretCast<T>(), n, true)"
)
def test_an_extreme_comes_with_its_first_index(case):
    values = X.round()
    index = (np.argmax if "Max" in case.statement else np.argmin)(values[:700])
    outcome = case(700, a=values)
    assert (outcome.d[0], outcome.d.view(f"u{outcome.d.itemsize}")[1], outcome.kinds) == (
        values[index],
        index,
        [],
    )


@each_float("ReduceMax(d, a, t.ReinterpretCast<T>(), n)")
def test_edge_values(case):
    assert_writes(case(3, a=[1, np.nan, 3]), [np.nan])
    assert_writes(case(2, a=[-np.inf, -np.inf, 5]), [-np.inf])


@using(case=bench.case("SetSaturationFlag<SaturationMode::FLOAT>(m); ReduceSum(d, a, b, 4)", "half"))
def test_a_sum_of_halves_overflows_or_saturates_at_each_step(case):
    a = [60000, 60000, -30000, 100]
    assert_writes(case(m=0, a=a), [np.inf])
    assert_writes(case(m=1, a=a), [np.float16(65504) + np.float16(-29900)])


@using(case=bench.case("ReduceMax(d[1], a, t.ReinterpretCast<T>()[n], 2048)", "float"))
def test_a_maximum_goes_to_any_element_and_needs_two_of_work_for_each_repeat(case):
    assert_writes(case(4096 - 64, a=X), [X.max()], at=[1])
    assert case(4096 - 56, a=X).kinds == ["out-of-bounds"]


@using(case=bench.case("BlockReduceMax(d, a, 1, 12, 1, 1, 8)", "float"))
def test_only_a_310b_writes_the_groups_that_the_mask_leaves_empty(case):
    assert_writes(case(a=np.arange(64)), [7, 11])
    with ascendlab.use("cpu", soc="Ascend310B4"):
        assert_writes(case(a=np.arange(64)), [7, 11, *[-np.inf] * 6])


GROUPS = {
    "WholeReduceSum(d, a, 40, 3, 1, 1, 8)": lambda x: tree_sum(x[:, :40]),
    "RepeatReduceSum(d, a, 3, 40, 0, 1, 1, 8)": lambda x: tree_sum(x[:, :40]),
    "uint64_t bits[] = {0x55, 0}; ReduceRepeat<ReduceType::SUM>(d, a, bits, 3, 1, 1, 8)": lambda x: tree_sum(
        x[:, :8:2]
    ),
    "WholeReduceMax(d, a, 40, 3, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE)": lambda x: x[:, :40].max(1),
    "WholeReduceMin(d, a, 32 / sizeof(T), 3, 1, 2, 8, ReduceOrder::ORDER_ONLY_VALUE)": lambda x: x.reshape(
        3, 8, -1
    )[:, 0].min(1),
    "BlockReduceSum(d, a, 3, 256 / sizeof(T), 1, 1, 8)": lambda x: tree_sum(x.reshape(24, -1)),
    "BlockReduceMax(d, a, 3, 256 / sizeof(T), 1, 1, 8)": lambda x: x.reshape(24, -1).max(1),
    "ReduceDataBlock<ReduceType::MIN>(d, a, 256 / sizeof(T), 3, 1, 1, 8)": lambda x: x.reshape(24, -1).min(1),
    "PairReduceSum(d, a, 3, 256 / sizeof(T), 1, 1, 8)": lambda x: x[:, ::2] + x[:, 1::2],
    "SetMaskCount(); SetVectorMask<T, MaskMode::COUNTER>(768 / sizeof(T));"
    "WholeReduceSum<T, false>(d, a, MASK_PLACEHOLDER, 1, 1, 1, 8)": tree_sum,
    "ReduceSum(b, a, c, 8); d.SetValue(0, GetAccVal<T>())": lambda x: tree_sum(x[0, :8]),
}


@each_float(*GROUPS)
def test_groups(case):
    assert_writes(case(a=X), GROUPS[case.statement](repeats_of(case, 3)))


@using(case=bench.case("WholeReduceMax(d, a, 64, 3, 2, 1, 8, ReduceOrder(m))", "float"))
def test_orders_of_value_and_index(case):
    rows = repeats_of(case, 3)
    value, index = rows.max(1), rows.argmax(1).astype(np.uint32).view(np.float32)
    assert_writes(case(m=0, a=X), np.c_[value, index], at=[0, 1, 4, 5, 8, 9])
    assert_writes(case(m=1, a=X), np.c_[index, value], at=[0, 1, 4, 5, 8, 9])
    assert_writes(case(m=3, a=X), index, at=[0, 2, 4])
