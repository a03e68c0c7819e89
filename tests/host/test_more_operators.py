"""The built-in operators beyond the lessons' eight. Expected values are worked by hand, or come from `math`."""

import math

import numpy as np
import pytest
from ml_dtypes import bfloat16

from ascendlab import acl
from ascendlab.emulator.builtin_ops import DOCUMENTED, OPERATORS
from ascendlab.spec.abi import CONSTANTS
from tests.host.helpers import kinds

f16, f32, f64, i8, i32, i64, u8 = np.float16, np.float32, np.float64, np.int8, np.int32, np.int64, np.uint8
FLOAT, HALF, INT32, INT64 = (CONSTANTS[f"ACL_{name}"] for name in ("FLOAT", "FLOAT16", "INT32", "INT64"))
GRID = f32([[1, 2, 3], [4, 5, 9]])
POINTS = [-6, -1.5, 0, 0.25, 3]


class Ints(tuple):
    """An aclIntArray."""


def handle(value):
    if isinstance(value, Ints):
        return acl.aclCreateIntArray(list(value), len(value))
    if isinstance(value, list):
        return acl.aclCreateTensorList([one._as_parameter_ for one in value], len(value))
    return acl.Scalar(value) if isinstance(value, np.generic) else value


def run(name, arguments, like):
    """NumPy arrays are tensors, NumPy numbers are scalars, and Python numbers are passed as they are."""
    out = acl.Tensor.empty(like.shape, like.dtype)
    held = [
        [*map(acl.Tensor, one)] if type(one) is list else acl.Tensor(one) if type(one) is np.ndarray else one
        for one in arguments
    ]
    acl.run_aclnn(f"aclnn{name}", *map(handle, held), out, *[0] * (name == "Matmul"))
    acl.synchronize()
    return out.numpy()


def gelu(x):
    return x * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2


CASES = [
    ("Abs", [f32([-1.5, 0, 2])], f32([1.5, 0, 2])),
    ("Abs", [i8([-128, -3])], i8([-128, 3])),
    ("Abs", [np.array([True, False])], np.array([True, False])),
    ("Abs", [np.complex64([3 - 4j])], f32([5])),
    ("Neg", [i32([1, -2])], f32([-1, 2])),
    ("Sqrt", [i64([2, 9])], f64([math.sqrt(2), 3])),
    ("Exp", [f32(POINTS)], f32([*map(math.exp, POINTS)])),
    ("Cast", [f32([1.9, -1.9]), INT32], i32([1, -1])),
    ("Cast", [i32([2049]), HALF], f16([2048])),
    ("Relu", [f32([-1, 2, np.nan])], f32([0, 2, np.nan])),
    ("Sigmoid", [f32([-200, math.log(3), 200])], f32([0, 0.75, 1])),
    ("Sigmoid", [i32([0])], f16([0.5])),
    ("Silu", [f32(POINTS)], f32([x / (1 + math.exp(-x)) for x in POINTS])),
    ("Gelu", [f32(POINTS)], f32([*map(gelu, POINTS)])),
    ("Sub", [GRID, f16([1, 2, 3]), f32(2)], f32([[-1, -2, -3], [2, 1, 3]])),
    ("Sub", [i32([2**30 + 1]), i32([1]), i32(3)], i32([2**30 - 2])),
    ("Subs", [i32([5, 7]), f32(0.5), f32(1)], f32([4.5, 6.5])),
    ("Mul", [i32([[1], [2]]), f16([0.5, 3])], f16([[0.5, 3], [1, 6]])),
    ("Mul", [u8([200]), i8([-2])], i32([-400])),
    ("Muls", [i32([3, -3]), f32(1.5)], i32([4, -4])),
    ("Muls", [np.array([3], bfloat16), f32(1.5)], np.array([4.5], bfloat16)),
    ("Div", [i32([7, -7, 1]), i32([2, 2, 0])], f32([3.5, -3.5, np.inf])),
    ("Divs", [f16([60000]), f32(120000)], f16([0.5])),
    ("PowTensorScalar", [f32([4, 9]), f32(-0.5)], f32([1 / 2, 1 / 3])),
    ("PowTensorScalar", [i32([-1, 1, 2]), i32(-3)], i32([-1, 1, 0])),
    ("ReduceSum", [GRID, Ints([-1]), False, FLOAT], f32([6, 18])),
    ("ReduceSum", [GRID, Ints(), True, INT64], i64([[24]])),
    ("ReduceSum", [np.ones((4000, 2), f16), Ints([0]), False, HALF], f16([4000, 4000])),
    ("ReduceSum", [np.ones((0, 2), f32), Ints([0]), False, FLOAT], f32([0, 0])),
    ("Mean", [GRID, Ints([0]), True, FLOAT], f32([[2.5, 3.5, 6]])),
    ("Mean", [GRID, Ints([0, 1]), False, FLOAT], f32([4])),
    ("Mean", [np.ones((0, 1), f32), Ints([0]), False, FLOAT], f32([np.nan])),
    ("ArgMax", [f16([[1, 7, 7], [3, 2, 1]]), 1, False], i64([1, 0])),
    ("Softmax", [f32([[1000, 0], [1000, math.log(3)]]), 0], f32([[0.5, 0.25], [0.5, 0.75]])),
    ("Matmul", [GRID, f32([[1, 0], [0, 1], [2, 2]])], f32([[7, 8], [22, 23]])),
    ("Matmul", [f16([1, 2]), f16([[[1], [1]], [[0], [3]]])], f32([[3], [6]])),
    ("Matmul", [f32([1, 2]), f32([3, 4])], np.array(11, f32)),
    ("Matmul", [np.ones((1, 0), f32), np.ones((0, 2), f32)], f32([[0, 0]])),
    ("Cat", [[GRID, f32([]), i32([[7], [8]])], -1], f32([[1, 2, 3, 7], [4, 5, 9, 8]])),
    ("Slice", [GRID, 1, -3, 100, 2], f32([[1, 3], [4, 9]])),
    ("GatherV2", [GRID, 1, i64([[2, -3]])], f32([[[3, 1]], [[9, 4]]])),
]


@pytest.mark.parametrize(("name", "arguments", "expected"), CASES, ids=[case[0] for case in CASES])
def test_values(backend, found, name, arguments, expected):
    np.testing.assert_allclose(run(name, arguments, expected).astype(f64), expected.astype(f64), rtol=1e-5)
    if expected.dtype.kind == "i":
        assert run(name, arguments, expected).tolist() == expected.tolist()
    assert not found


def test_each_operator_has_a_case():
    assert {case[0] for case in CASES} | {*DOCUMENTED, "Copy"} == OPERATORS.keys()


@pytest.mark.parametrize(
    ("name", "arguments", "like", "status", "words"),
    [
        ("Abs", [GRID], GRID.astype(f16), 161002, "`out` is float16, and must be float32"),
        ("Neg", [u8([1])], u8([1]), 161002, "`self` is uint8"),
        ("Sqrt", [i32([4])], i32([2]), 161002, "cannot be cast"),
        ("Cast", [GRID, HALF], GRID, 561103, "must be float16"),
        ("Cast", [GRID, 99], GRID, 161002, "`dtype`"),
        ("Mul", [GRID, f32([1, 2])], GRID, 161002, "do not broadcast"),
        ("Sub", [i32([1]), i32([1]), f32(1)], i32([0]), 161002, "`alpha`"),
        ("PowTensorScalar", [i32([4]), f32(0.5)], i32([2]), 161002, "cannot be cast"),
        ("ReduceSum", [GRID, Ints([1, -1]), False, FLOAT], f32([0, 0]), 161002, "twice"),
        ("ReduceSum", [GRID, Ints([1]), True, FLOAT], f32([0, 0]), 161002, r"shape \[2, 1\]"),
        ("Softmax", [GRID, 2], GRID, 161002, "axis 2"),
        ("Matmul", [GRID, GRID], GRID, 161002, "3 columns"),
        ("Cat", [[GRID, f32([[1, 2]])], 0], GRID, 161002, r"`tensors\[1\]`"),
        ("Slice", [GRID, 0, 0, 1, 0], GRID, 161002, "`step`"),
        ("GatherV2", [GRID, 0, i32([2])], GRID[:1], 507035, "GatherV2"),
    ],
)
def test_refusals(backend, found, name, arguments, like, status, words):
    with pytest.raises(acl.AclError, match=words) as raised:
        run(name, arguments, like)
    assert raised.value.status == status


def test_a_copy_broadcasts_and_casts_and_does_not_read_its_target(backend, found):
    target = acl.Tensor.empty((2, 2), i32)
    acl.run_aclnn("aclnnInplaceCopy", target, acl.Tensor(f32([1.5, 2.5])))
    acl.synchronize()
    assert target.numpy().tolist() == [[1, 2], [1, 2]] and kinds(found) == []


def test_in_place_on_a_large_strided_view(backend):
    values = np.arange(120_000, dtype=f32).reshape(300, 400)
    transposed = acl.Tensor(values, shape=(400, 300), strides=(1, 400))
    acl.run_aclnn("aclnnInplaceMul", transposed, acl.Tensor(np.arange(300, dtype=f32)))
    acl.synchronize()
    assert transposed.numpy()[[5, 399], [7, 2]].tolist() == [2805 * 7, 1199 * 2]
