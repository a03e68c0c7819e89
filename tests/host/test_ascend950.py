"""Where the Ascend 950's runtime and built-in operators differ from the Atlas A2's."""

from ctypes import c_int64, c_uint64, c_void_p

import numpy as np
import pytest
from ml_dtypes import bfloat16

import ascendlab
from ascendlab import acl, ops
from ascendlab.acl import Scalar, Tensor
from ascendlab.errors import ArgumentError

CHIPS = ("Ascend910B1", "Ascend950PR_9599")
HALVES = np.random.default_rng(0).uniform(1, 2, (3, 500)).astype(np.float16)


def on_both(function):
    results = []
    for chip in CHIPS:
        with ascendlab.use("cpu", chip):
            results.append(function())
    return results


def workspace(name, *arguments):
    size = c_uint64()
    acl.check(getattr(acl, f"{name}GetWorkspaceSize")(*arguments, size, c_void_p()))
    return size.value


@pytest.mark.parametrize(
    ("call", "formula"),
    [
        (lambda x, y, z: ops.add(x, y, alpha=1.2), lambda x, y, z, k: x + y * k),
        (lambda x, y, z: ops.adds(x, 1.2), lambda x, y, z, k: x + k),
        (lambda x, y, z: ops.addcmul(x, y, z, value=1.2), lambda x, y, z, k: x + y * z * k),
        (lambda x, y, z: ops.addcdiv(x, y, z, value=1.2), lambda x, y, z, k: x + y / z * k),
        (lambda x, y, z: ops.addr(x, y, z, beta=3, alpha=5), lambda x, y, z, k: 3 * x + np.outer(5 * y, z)),
    ],
)
def test_only_the_950_computes_halves_in_float32(call, formula):
    a2, ascend950 = on_both(lambda: call(*HALVES))
    np.testing.assert_array_equal(a2, formula(*HALVES, np.float16(1.2)))
    rounded_once = formula(*HALVES.astype(np.float32), np.float32(1.2)).astype(np.float16)
    np.testing.assert_array_equal(ascend950, rounded_once)
    assert (a2 != ascend950).any()


def test_int32_is_scaled_exactly():
    x, zero = np.array([2**24 + 1], np.int32), np.zeros(1, np.int32)
    assert on_both(lambda: ops.add(x, zero, alpha=2).item()) == [2**24, 2**24 + 1]


def test_a_scalars_width_does_not_count():
    def total():
        out = Tensor(np.zeros(1, np.float64))
        acl.run_aclnn("aclnnAdds", Tensor(np.int32([1])), Scalar(np.float64(0.1)), Scalar(1), out)
        acl.synchronize()
        return out.numpy().item()

    assert on_both(total) == [1.1, float(np.float32(1) + np.float32(0.1))]


def test_fused_kernels_need_no_workspace_and_widening_does():
    def sizes():
        wide, short = Tensor(np.zeros((4, 4), np.int64)), Tensor(np.zeros((4, 4), bfloat16))
        vector, two = Tensor(np.zeros(4, bfloat16)), Scalar(2)
        return [
            workspace("aclnnAdd", wide, wide, two, wide) > 0,
            workspace("aclnnAddr", short, vector, vector, two, two, short) > 0,
            workspace("aclnnAdds", short, Scalar(0.5), Scalar(1), short) > 0,
            workspace("aclnnAdds", short, Scalar(0.1), Scalar(1), short) > 0,
        ]

    assert on_both(sizes) == [[True, True, False, False], [False, False, False, True]]


def test_cube_math_types():
    one, value = np.ones((1, 1), np.float32), np.float32([[1 + 2**-11]])
    assert on_both(lambda: ops.addmm(0 * one, value, one, cube_math_type=3).item()) == [
        1 + 2**-11,
        1 + 2**-10,
    ]
    # The product, 2049, is not a float16.
    x, left, right = -np.ones((2, 1), np.float16), np.float16([[2048, 1]] * 2), np.ones((2, 1), np.float16)
    sums = on_both(lambda: [ops.addmm(x, left, right, cube_math_type=mode)[0, 0] for mode in (0, 4)])
    assert sums == [[2048, 2048], [2047, 2048]]
    with ascendlab.use("cpu", CHIPS[1]), pytest.raises(ArgumentError, match="-1, which an Ascend950PR_9599"):
        ops.addmm(x, left, right, cube_math_type=-1)


def test_no_padding_covers_a_copy_that_is_too_long():
    def status():
        address = c_void_p()
        acl.aclrtMalloc(address, 32, 0)
        with acl.capture_findings() as found:
            return acl.aclrtMemset(address, 40, 0, 40), found[0].severity

    assert on_both(status) == [(0, "warning"), (107000, "error")]


def test_the_limits_of_threads_are_zero_without_them():
    def limits():
        value, names = c_int64(), ("WARP_SIZE", "MAX_THREAD_PER_VECTOR_CORE", "MAX_BLOCK_PER_GRID")
        return [
            acl.check(acl.aclrtGetDeviceInfo(0, getattr(acl, f"ACL_DEV_ATTR_{name}"), value)) or value.value
            for name in names
        ]

    assert on_both(limits) == [[0, 0, 0], [32, 2048, 65535]]
