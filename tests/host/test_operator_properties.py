"""Every operator against its formula in float64, over shapes, types and views."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ml_dtypes import bfloat16, finfo

import ascendlab
from ascendlab import acl, ops
from tests.host.helpers import expandable

CUBE = [np.float16, bfloat16, np.float32]
INTEGERS = [np.uint8, np.int8, np.int16, np.int32, np.int64]
EVERY = [*CUBE, np.float64, *INTEGERS]

# name: the types, the scalars in aclnn's order, and the formula
OPERATORS = {
    "Add": ([*EVERY, np.complex64], ["alpha"], lambda x, y, alpha: x + alpha * y),
    "Adds": ([*EVERY, np.complex128], ["other", "alpha"], lambda x, other, alpha: x + alpha * other),
    "Tanh": (CUBE, [], np.tanh),
    "Addcmul": ([t for t in EVERY if t is not np.int16], ["value"], lambda x, a, b, value: x + value * a * b),
    "Addcdiv": ([*CUBE, np.float64], ["value"], lambda x, a, b, value: x + value * a / b),
    "Addmm": (
        CUBE,
        ["beta", "alpha"],
        lambda x, a, b, beta, alpha: beta * x + alpha * np.einsum("ik,kj", a, b),
    ),
    "Addmv": (EVERY, ["alpha", "beta"], lambda x, a, v, alpha, beta: beta * x + alpha * (a * v).sum(1)),
    "Addr": (
        EVERY,
        ["beta", "alpha"],
        lambda x, u, v, beta, alpha: beta * x + alpha * np.einsum("i,j", u, v),
    ),
}
sizes = st.sampled_from([1, 2, 3, 5, 0])


def draw_shapes(draw, name, in_place, large):
    m, k, n = (300, 7, 250) if large else (draw(sizes), draw(sizes), draw(sizes))
    if name == "Addmm":
        return [(m, n) if in_place else expandable(draw, (m, n), 1), (m, k), (k, n)]
    if name == "Addmv":
        return [draw(st.sampled_from([(m,), ()])), (m, k), (k,)]
    if name == "Addr":
        return [(m, n) if in_place else expandable(draw, (m, n)), (m,), (n,)]
    full = (2, 3, 40_000) if large else tuple(draw(st.lists(sizes, max_size=4)))
    count = {"Add": 2, "Adds": 1, "Tanh": 1}.get(name, 3)
    return [full if in_place and not index else expandable(draw, full) for index in range(count)]


def draw_case(draw, name, *, in_place=False, mixed=False, large=False):
    """Arrays, scalars, the expected result, and how far from it the coarsest type allows one to be."""
    types, scalar_names, formula = OPERATORS[name]
    dtype, random = draw(st.sampled_from(types)), np.random.default_rng(draw(st.integers(0, 99)))
    whole, arrays = dtype in INTEGERS, []
    for shape in draw_shapes(draw, name, in_place, large):
        values = (
            random.integers(0, 3, shape)
            if whole
            else random.uniform(0.5, 2, shape) * random.choice([-1, 1], shape)
        )
        if np.dtype(dtype).kind == "c":
            values = values * (1 + 0.5j)
        arrays.append(
            np.asarray(values).astype(draw(st.sampled_from(CUBE)) if mixed and dtype in CUBE else dtype)
        )
    numbers = [1, 0, 2, 3] if whole else [1, 0, 2, -0.75, 1.3]
    scalars = {key: draw(st.sampled_from(numbers)) for key in scalar_names}
    wide = [array.astype(np.complex128 if array.dtype.kind == "c" else np.float64) for array in arrays]
    magnitude = np.abs(formula(*map(np.abs, wide), **{key: abs(value) for key, value in scalars.items()}))
    epsilon = 0 if whole else max(float(finfo(array.dtype).eps) for array in arrays)
    return arrays, scalars, np.asarray(formula(*wide, **scalars)), 3 * epsilon * magnitude


def assert_close(actual, expected, tolerance):
    assert actual.shape == expected.shape
    assert (np.abs(actual.astype(expected.dtype) - expected) <= tolerance).all()


def as_view(draw, values):
    """`values` on the device with their axes permuted, with gaps and at an offset; and where they lie."""
    order = draw(st.permutations(range(values.ndim)))
    strides, step = [0] * values.ndim, 1
    for axis in order:
        strides[axis] = step * draw(st.sampled_from([1, 1, 2]))
        step = strides[axis] * max(1, values.shape[axis])
    offset = draw(st.sampled_from([0, 3]))
    places = offset + sum(
        index * stride for index, stride in zip(np.indices(values.shape), strides, strict=True)
    )
    storage = np.full(offset + step, 77, values.dtype)
    storage[places] = values
    return acl.Tensor(storage, shape=values.shape, strides=strides, offset=offset), places


def check_aclnn(draw, name, large):
    in_place = name != "Addmv" and draw(st.booleans())
    arrays, scalars, expected, tolerance = draw_case(draw, name, in_place=in_place, mixed=True, large=large)
    with ascendlab.use("cpu", "Ascend910B1"), acl.capture_findings() as found:
        views = [as_view(draw, array) for array in arrays]
        out, places = views[0] if in_place else as_view(draw, np.zeros(expected.shape, arrays[0].dtype))
        arguments = [tensor for tensor, _ in views] + [acl.Scalar(value) for value in scalars.values()]
        arguments += [out] * (not in_place) + [0] * (name in ("Addmm", "Addmv"))
        acl.run_aclnn(f"aclnn{'Inplace' * in_place}{name}", *arguments)
        acl.synchronize()
        storage = out.storage.numpy()
    assert found == []
    assert_close(np.asarray(storage[places]), expected, tolerance)
    assert (np.delete(storage, np.ravel(places)) == 77).all()


@pytest.mark.parametrize("name", OPERATORS)
@settings(max_examples=70)
@given(data=st.data())
def test_aclnn_on_views(name, data):
    check_aclnn(data.draw, name, large=False)


@pytest.mark.parametrize("name", OPERATORS)
@settings(max_examples=5)
@given(data=st.data())
def test_aclnn_on_tensors_of_many_chunks(name, data):
    check_aclnn(data.draw, name, large=True)


@pytest.mark.parametrize("name", OPERATORS)
@settings(max_examples=50)
@given(data=st.data())
def test_ops_by_both_routes(name, data):
    arrays, scalars, expected, tolerance = draw_case(data.draw, name, mixed=data.draw(st.booleans()))
    types = {array.dtype for array in arrays}
    with ascendlab.use("cpu", "Ascend910B1"), acl.capture_findings() as found:
        for via in ("aclnn", "om"):
            actual = getattr(ops, name.lower())(*arrays, **scalars, via=via)
            assert actual.dtype == (np.float32 if len(types) > 1 else arrays[0].dtype)
            assert_close(actual, expected, tolerance)
    assert found == []
