"""Eight operators by three routes, against their formulas in float64."""

import itertools

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ascendlab
from ascendlab import acl, ops
from ascendlab.errors import ArgumentError
from tests.host.helpers import expandable

FORMULAS = {
    "add": lambda x, y, alpha: x + alpha * y,
    "adds": lambda x, other, alpha: x + alpha * other,
    "tanh": np.tanh,
    "addcmul": lambda x, t1, t2, value: x + value * t1 * t2,
    "addcdiv": lambda x, t1, t2, value: x + value * t1 / t2,
    "addr": lambda x, u, v, beta, alpha: beta * x + alpha * np.outer(u, v),
    "addmv": lambda x, a, v, beta, alpha: beta * x + alpha * (a @ v),
    "addmm": lambda x, a, b, beta, alpha: beta * x + alpha * (a @ b),
}
SCALARS = {"add": 1, "adds": 2, "tanh": 0, "addcmul": 1, "addcdiv": 1, "addr": 2, "addmv": 2, "addmm": 2}
INPUTS = {"add": 2, "adds": 1, "tanh": 1, "addcmul": 3, "addcdiv": 3}
DTYPES = [np.float16, np.float32]
sides = st.one_of(st.sampled_from([1, 15, 16, 17, 63, 64, 65, 129, 257, 0]), st.integers(1, 300))
scalars = st.lists(st.sampled_from([0.3, -1.7, 2.5, 1, 0, -3]), min_size=2, max_size=2, unique=True)


@st.composite
def shapes_for(draw, name):
    m, k, n = draw(sides), draw(sides), draw(sides)
    if name == "addr":
        return [expandable(draw, (m, n)), (m,), (n,)]
    if name == "addmv":
        return [draw(st.sampled_from([(m,), ()])), (m, k), (k,)]
    if name == "addmm":
        return [expandable(draw, (m, n), 1), (m, k), (k, n)]
    shape = (*draw(st.lists(st.integers(1, 4), max_size=3)), m % 20, n)
    return [shape if INPUTS[name] == 1 else expandable(draw, shape) for _ in range(INPUTS[name])]


def check(name, shapes, dtype, via, numbers=(0.3, -1.7), seed=0, **options):
    rng = np.random.default_rng(seed)
    arrays = [(rng.uniform(0.25, 3, shape) * rng.choice([-1, 1], shape)).astype(dtype) for shape in shapes]
    numbers = numbers[: SCALARS[name]]
    result = getattr(ops, name)(*arrays, *numbers, via=via, **options)
    wide = [np.asarray(array, np.float64) for array in arrays]
    expected = FORMULAS[name](*wide, *numbers)
    assert (result.shape, result.dtype) == (expected.shape, dtype)
    # Each rounding is relative to a term, and the terms may cancel.
    terms = FORMULAS[name](*map(np.abs, wide), *map(abs, numbers))
    if name in ("addmm", "addmv") and dtype is np.float16:
        # A float16 sum would be out by far more than a few roundings of the finished product.
        bound = (
            2e-3 * (abs(numbers[0] * wide[0]) + abs(numbers[1] * (wide[1] @ wide[2]))) + 1e-6 * terms + 1e-7
        )
    else:
        bound = (3e-3 if dtype is np.float16 or options.get("cube_math_type") else 1e-6) * terms
    assert (abs(result - expected) <= bound).all()


@pytest.mark.parametrize("via", [pytest.param("kernel", marks=pytest.mark.slow), "aclnn", "om"])
def test_every_operator_on_the_ascend_950(via):
    shapes = {name: [(37, 301)] * count for name, count in INPUTS.items()}
    shapes |= {"addr": [(301,), (37,), (301,)], "addmv": [(37,), (37, 301), (301,)]}
    with ascendlab.use("cpu", soc="Ascend950PR_9599"), acl.capture_findings() as found:
        for name, ones in shapes.items():
            check(name, ones, np.float16, via)
        for dtype, (m, k, n) in itertools.product(DTYPES, [(1, 7, 33), (1555, 201, 1601)]):
            check("addmm", [(m, n), (m, k), (k, n)], dtype, via)
    assert found == []


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("via", ["kernel", "aclnn", "om"])
@pytest.mark.parametrize("name", FORMULAS)
@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data(), numbers=scalars, seed=st.integers(0, 2**32))
def test_random_shapes(soc, name, via, dtype, data, numbers, seed):
    options = {}
    if soc == "Ascend310B4" and name in ("addmm", "addmv") and dtype is np.float32 and via != "kernel":
        options["cube_math_type"] = 1  # CANN's operator has no float32 product on this chip.
    check(name, data.draw(shapes_for(name)), dtype, via, numbers, seed, **options)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", INPUTS)
def test_lengths_from_one_element_to_more_than_ub_holds(soc, name, dtype):
    for shape in [(), (1,), (4097,), (100_003 if soc == "Ascend310B4" else 800_011,)]:
        check(name, [shape] * INPUTS[name], dtype, "kernel")


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("m", "n"), [(1, 1), (2, 70_001), (20_001, 3), (301, 2049)])
def test_long_and_tall_matrices(soc, m, n, dtype):
    check("addr", [(m, n), (m,), (n,)], dtype, "kernel")
    check("addmv", [(m,), (m, n), (n,)], dtype, "kernel")


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("m", "k", "n"), [(1, 1, 1), (3, 65_537, 2), (2, 19, 65_541), (5001, 9, 1), (129, 7, 8), (385, 300, 521)]
)
def test_matmul_edges(soc, m, k, n, dtype):
    check("addmm", [(m, n), (m, k), (k, n)], dtype, "kernel")


@pytest.mark.parametrize(
    "shapes",
    [
        [(), (50_001,)],
        [(5000, 1), (3,)],
        [(3, 1), (9001,)],
        [(2, 1) * 4, (1, 3) * 4],
        [(2, 1, 20_001), (3, 1)],
    ],
)
def test_broadcasting(soc, shapes):
    check("add", shapes, np.float16, "kernel")


@pytest.mark.parametrize("via", ["kernel", "aclnn", "om"])
def test_float16_is_summed_in_float32(soc, via):
    ones = np.ones((3, 6000), np.float16)  # A float16 sum of ones stops at 2048.
    assert ops.addmv(ones[:, 0], ones, ones[0], beta=4, via=via).tolist() == [6004] * 3
    assert (ops.addmm(ones[:, :3], ones, ones.T, beta=4, via=via) == 6004).all()


@pytest.mark.parametrize("via", ["kernel", "om"])
def test_only_the_result_has_to_fit_float16(soc, via):
    big = np.full((2, 64), 64, np.float16)
    assert (ops.addmv(big[:, 0], big, big[0], beta=0, alpha=1 / 256, via=via) == 1024).all()
    assert (ops.addmm(big[:, :2], big, big.T, alpha=1 / 256, via=via) == 1088).all()


@pytest.mark.parametrize("via", ["kernel", "aclnn", "om"])
def test_beta_of_zero_does_not_spread_nan(soc, via):
    nan, two = np.full((5, 5), np.nan, np.float16), np.full((5, 5), 2, np.float16)
    assert (ops.addmm(nan, two, two, beta=0, via=via) == 20).all()
    assert (ops.addmv(nan[0], two, two[0], beta=0, via=via) == 20).all()
    assert (ops.addr(nan, two[0], two[0], beta=0, via=via) == 4).all()


@pytest.mark.parametrize("via", ["kernel", "aclnn", "om"])
def test_an_empty_x_cannot_fill_a_result(backend, via):
    a = np.ones((3, 3), np.float16)
    with pytest.raises(ArgumentError, match="`x` is empty"):
        ops.addmm(a[0, :0], a, a[:, :1], via=via)
