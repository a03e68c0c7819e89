import numpy as np
import pytest

from tests.instructions.bench import Bench, assert_writes, using

pytestmark = pytest.mark.usefixtures("backend")
bench = Bench()
X = np.random.default_rng(0).uniform(0.5, 2, (5, 48)).astype(np.float16).astype(np.float64)


def broadcast(to, source, axis, type_, name="Broadcast", more=""):
    shapes = f"uint32_t to[] = {{{str(to)[1:-1]}}}, from[] = {{{str(source)[1:-1]}}}"
    return bench.case(f"{shapes}; {name}<T, {len(to)}, {axis}>(d, a, to, from{more})", type_), to, source


BROADCASTS = [
    broadcast([37], [1], 0, "half"),
    broadcast([5, 32], [1, 32], 0, "int8_t"),
    broadcast([5, 7], [5, 1], 1, "float", more=", t"),
    broadcast([3, 48], [3, 1], 1, "half", "BroadCast"),
    broadcast([3, 5], [3, 5], 0, "float"),
]


@pytest.mark.parametrize(("case", "to", "source"), BROADCASTS, ids=str)
def test_broadcast(case, to, source):
    values = np.arange(1, np.prod(source) + 1).reshape(source)
    assert_writes(case(a=values), np.broadcast_to(values, to))


FOLDS = {
    "Sum(d, a, {5, 48, 41})": X[:, :41].sum(1),
    "for (int i = 0; i < 5; ++i) Sum(d[i], a[48 * i], {1, 48, 41})": X[:, :41].sum(1),
    "Mean(d, a, t, {5, 48, 41})": X[:, :41].mean(1),
    **{
        f"uint32_t s[] = {{5, 43}}; Reduce{name}<T, Pattern::Reduce::{axes}>(d, a, t, s, true)": getattr(
            X[:, :43], name.lower()
        )(axes.index("R"))
        for name in ("Sum", "Mean", "Max", "Min", "Prod")
        for axes in ("AR", "RA")
    },
    "CumSum(d, b, a, t, {5, 48})": X.cumsum(1),
    "static constexpr CumSumConfig k{false, false, false}; CumSum<T, k>(d, b, a, {5, 48})": X.cumsum(0),
}


@pytest.mark.parametrize("case", [bench.case(statement, "float") for statement in FOLDS], ids=str)
def test_folds(case):
    assert_writes(case(a=X), FOLDS[case.statement], ulps=4)


@using(
    any_=bench.case("uint32_t s[] = {3, 32}; ReduceAny<T, Pattern::Reduce::AR>(d, a, s, true)", "uint8_t"),
    all_=bench.case("uint32_t s[] = {3, 32}; ReduceAll<T, Pattern::Reduce::AR>(d, a, s, true)", "uint8_t"),
)
def test_any_and_all(any_, all_):
    flags = [np.zeros(32), np.arange(32) == 9, np.ones(32)]
    assert_writes(any_(a=flags), [0, 1, 1])
    assert_writes(all_(a=flags), [0, 0, 1])


POWERS = np.exp(X[:, :41] - X[:, :41].max(1, keepdims=True))
SHARES = POWERS / POWERS.sum(1, keepdims=True)
SOFTMAXES = {
    "SoftMax<T>(d, b, c, a, t, SoftMaxTiling(), {5, 48, 5, 41})": SHARES,
    "SoftMax(d, a, SoftMaxTiling(), {5, 48, 5, 41})": SHARES,
    "uint32_t s[] = {5, 48}, o[] = {5, 41}; a.SetShapeInfo({2, s, 2, o, DataFormat::ND});"
    "SoftMax(d, a, t, SoftMaxTiling())": SHARES,
    "SoftMaxTiling k; SoftMax<T>(d, b, c, a, k, {5, 48, 5, 41});"
    "SimpleSoftMax<T>(d, b, c, a, k, {5, 48, 5, 41})": SHARES,
    "LogSoftMax(d, b, c, a, t, LogSoftMaxTiling(), {5, 48, 5, 41})": np.log10(SHARES),
}


@pytest.mark.parametrize(
    "case",
    # Only `LogSoftMax` cannot keep the statistics of halves in float.
    [
        bench.case(s, type_, type_, type_ if "Log" in s else "float")
        for s in SOFTMAXES
        for type_ in ("half", "float")
    ],
    ids=str,
)
def test_softmax(case):
    outcome = case(a=X)
    assert_writes(outcome, SOFTMAXES[case.statement], at=np.arange(240).reshape(5, 48)[:, :41], ulps=2)
    if "b, c" in case.statement:
        lanes, tolerance = (8, 1e-6) if outcome.b.dtype == np.float32 else (16, 1e-3)
        np.testing.assert_allclose(outcome.b[: 5 * lanes], POWERS.sum(1).repeat(lanes), rtol=tolerance)
        np.testing.assert_array_equal(outcome.c[: 5 * lanes], X[:, :41].max(1).repeat(lanes))


MISTAKES = [
    (broadcast([4, 5], [1, 5], 0, "float")[0], "misaligned"),
    (broadcast([4, 8], [4, 1], 0, "float")[0], "invalid-argument"),
    (broadcast([2, 4, 8], [1, 4, 8], 0, "float")[0], "unsupported"),
    (bench.case("SoftMax(d, a, SoftMaxTiling())", "float"), "invalid-argument"),
    (bench.case("Sum(d, a, {5, 41, 41})", "float"), "misaligned"),
    (bench.case("Mean(d[1], a, {5, 48, 41})", "float"), "misaligned"),
]


@pytest.mark.parametrize(("case", "kind"), MISTAKES, ids=str)
def test_mistakes(case, kind):
    assert case().kinds == [kind]
