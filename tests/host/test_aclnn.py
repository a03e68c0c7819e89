"""The two phases: executors, workspaces, special cases and findings."""

from ctypes import POINTER, byref, c_int64, c_uint64, c_void_p

import numpy as np
import pytest
from ml_dtypes import bfloat16

import ascendlab
from ascendlab import acl, ops
from ascendlab.acl import DeviceArray, Scalar, Tensor
from ascendlab.emulator.builtin_ops.cube import round_to_hf32
from ascendlab.errors import ArgumentError
from ascendlab.spec.chips import DEFAULT_CHIP
from tests.host.helpers import kinds

X = np.arange(6, dtype=np.float32).reshape(2, 3)
NAN = np.full((2, 2), np.nan, np.float32)
EYE = np.eye(2, dtype=np.float32)


def plan(name, *arguments):
    size, executor = c_uint64(), c_void_p()
    acl.check(getattr(acl, f"{name}GetWorkspaceSize")(*arguments, size, executor))
    return size.value, executor


def raw_tensor(address, shape=(2, 3)):
    return acl.aclCreateTensor(
        shape, len(shape), acl.ACL_FLOAT, None, 0, acl.ACL_FORMAT_ND, shape, len(shape), address
    )


def test_workspace_follows_the_chain_of_kernels(backend):
    x, out, one, two = Tensor(X), Tensor(X), Scalar(1), Scalar(2)
    transposed = Tensor(X.T.copy(), shape=(2, 3), strides=(1, 2))
    big = Tensor(np.zeros(1000, np.int64))
    sizes = {
        "one kernel": plan("aclnnAdd", x, x, one, out),
        "Axpy": plan("aclnnAdd", x, x, two, out),
        "mixed Add": plan("aclnnAdd", x, Tensor(X.astype(np.float16)), one, out),
        "cast input": plan("aclnnAdd", x, Tensor(X.astype(np.int32)), one, out),
        "cast output": plan("aclnnAdd", x, x, one, Tensor(X.astype(np.float16))),
        "strided input": plan("aclnnTanh", transposed, out),
        "strided output": plan("aclnnTanh", x, transposed),
        "Mul then Add": plan("aclnnAdd", big, big, two, big),
    }
    assert [size for size, _ in sizes.values()] == [0, 0, 0, 512, 512, 512, 512, 8192]
    eye = Tensor(EYE)
    assert plan("aclnnAddmm", eye, eye, eye, one, one, eye, 0)[0] >= 20 << 20


def test_an_executor_runs_once(found):
    x, out = Tensor(X), Tensor(X)
    _, executor = plan("aclnnTanh", x, out)
    assert acl.aclnnTanh(None, 0, executor, None) == 0
    assert acl.aclnnTanh(None, 0, executor, None) == 561000
    assert kinds(found) == [("executor-reused", "error")]
    assert found[0].line == found[0].related[0].line + 1
    assert acl.aclnnTanh(None, 0, None, None) == 161001


def test_a_repeatable_executor_is_rebound_between_runs(found):
    x, out, other_x, other_out = Tensor(X), Tensor(X), DeviceArray.from_numpy(-X), DeviceArray.from_numpy(X)
    _, executor = plan("aclnnAdds", x, Scalar(1), Scalar(1), out)
    assert acl.aclSetAclOpExecutorRepeatable(executor) == acl.aclnnAdds(None, 0, executor, None) == 0
    assert (
        acl.aclSetInputTensorAddr(executor, 0, x, other_x)
        == acl.aclSetTensorAddr(executor, 1, out, other_out)
        == 0
    )
    assert acl.aclnnAdds(None, 0, executor, None) == acl.aclDestroyAclOpExecutor(executor) == 0
    acl.synchronize()
    assert (out.storage.numpy() == X + 1).all() and (other_out.numpy() == 1 - X).all() and found == []
    assert acl.aclSetAclOpExecutorRepeatable(None) == 561103
    eye = Tensor(EYE)
    _, copy = plan("aclnnAddmm", eye, eye, eye, Scalar(1), Scalar(0), Tensor(EYE), 0)
    assert acl.aclSetAclOpExecutorRepeatable(copy) == 561000


@pytest.mark.parametrize(
    ("allocated", "claimed", "statuses", "kind"),
    [
        (512, 512, (0, 0), None),
        (512, 100, (0, 0), "workspace-too-small"),
        (100, 512, (0, 0), "workspace-too-small"),
        (0, 0, (0, 507035), "workspace-too-small"),
        (0, 512, (161001, 0), "invalid-argument"),
    ],
)
def test_workspace_mistakes(found, allocated, claimed, statuses, kind):
    _, executor = plan("aclnnTanh", Tensor(X.astype(np.int32)), Tensor(X))
    workspace = DeviceArray(allocated, np.uint8) if allocated else None
    assert (acl.aclnnTanh(workspace, claimed, executor, None), acl.aclrtSynchronizeStream(None)) == statuses
    assert kinds(found) == [(kind, "error")] * bool(kind)


def test_memory_behind_a_tensor_is_checked(found):
    out, gone, small = Tensor(X), DeviceArray.from_numpy(X), DeviceArray.from_numpy(X[0])
    freed = gone.address
    gone.close()
    outcomes = []
    for tensor in (
        raw_tensor(X),
        raw_tensor(None),
        raw_tensor(freed),
        raw_tensor(small),
        Tensor.empty((2, 3), "f4"),
    ):
        acl.run_aclnn("aclnnTanh", tensor, out)
        outcomes.append((acl.aclrtSynchronizeStream(None), *kinds(found)[-1]))
    assert outcomes == [
        (507035, "device-reads-host", "error"),
        (507035, "invalid-argument", "error"),
        (507035, "use-after-free", "error"),
        (0, "out-of-bounds", "warning"),
        (0, "uninitialized", "warning"),
    ]


@pytest.mark.parametrize("shape", [(1 << 40,), (1 << 62, 1 << 62)])
def test_a_huge_tensor_faults_and_harms_nothing(found, shape):
    small = DeviceArray.from_numpy(X)
    acl.run_aclnn("aclnnInplaceTanh", raw_tensor(small, shape))
    assert acl.aclrtSynchronizeStream(None) == 507035
    assert kinds(found) == [("out-of-bounds", "error")]
    assert (small.numpy() == X).all()


def test_a_view_outside_its_storage_fails_the_first_phase(found):
    with pytest.raises(acl.AclError, match="561103.*`self` reaches element 7") as failure:
        plan("aclnnTanh", Tensor(X, shape=(2, 3), strides=(3, 2)), Tensor(X))
    assert failure.value.status == 561103


def test_a_refusal_names_the_argument_and_the_rule(found):
    whole = Tensor(X.astype(np.int32))
    for name, arguments in [
        ("aclnnInplaceTanh", [whole]),
        ("aclnnAdd", [whole, whole, Scalar(0.5), whole]),
        ("aclnnAdd", [Tensor(X), Tensor(X.T), Scalar(1), Tensor(X)]),
        ("aclnnAdd", [Tensor(X), None, Scalar(1), Tensor(X)]),
        ("aclnnAdd", [Tensor(X), Scalar(1), Scalar(1), Tensor(X)]),
    ]:
        with pytest.raises(acl.AclError):
            plan(name, *arguments)
    assert [finding.message for finding in found] == [
        "`selfRef` is int32, and Tanh takes only float16, bfloat16 or float32 there",
        "`alpha` is float64, which cannot be cast to the int32 that the sum is computed in",
        "`self` [2, 3] and `other` [3, 2] do not broadcast",
        "`other` is a null pointer",
        "`other` is an `aclScalar`, where an `aclTensor` is needed",
    ]


def test_a_list_destroys_its_members_and_getters_answer(found):
    tensor = raw_tensor(None)
    dims, rank = POINTER(c_int64)(), c_uint64()
    assert acl.aclGetViewStrides(tensor, byref(dims), rank) == 0
    assert dims[: rank.value] == [3, 1]
    assert acl.aclDestroyTensorList(acl.aclCreateTensorList([tensor], 1)) == acl.aclDestroyTensor(None) == 0
    assert found == []
    assert acl.aclDestroyTensor(tensor) == 161002
    assert kinds(found) == [("use-after-free", "error")]


@pytest.mark.parametrize("via", ["aclnn", "om"])
def test_special_cases_of_the_matrix_operators(backend, via):
    vector = np.ones(2, np.float32)
    assert (ops.addmm(NAN, EYE, EYE, beta=0, via=via) == EYE).all()
    assert (ops.addmv(NAN[0], EYE, vector, beta=0, via=via) == 1).all()
    assert (ops.addr(NAN, vector, vector, beta=0, via=via) == 1).all()
    assert (ops.addmm(vector, NAN, NAN, beta=3, alpha=0, via=via) == np.full((2, 2), 3)).all()
    assert np.isnan(ops.addmm(NAN, EYE, EYE, beta=0, alpha=0, via=via)).all()
    assert (ops.addmm(EYE, NAN[:, :0], NAN[:0], beta=2, via=via) == 2 * EYE).all()
    assert ops.addmm(vector, NAN[:0], EYE, via=via).shape == (0, 2)
    flags = np.array([[True, False], [False, False]])
    assert ops.addmv(flags[1], flags, flags[0], via=via).tolist() == [True, False]
    assert ops.addr(flags, ~flags[0], flags[0], via=via).tolist() == [[True, False], [True, False]]


@pytest.mark.parametrize("via", ["aclnn", "om"])
def test_integer_division_truncates_and_fails_on_zero(found, via):
    assert ops.addcdiv([0, 0, 0], [7, -7, 2**62 + 1], [2, 2, 1], value=1.9, via=via).tolist() == [
        3,
        -3,
        2**62 + 1,
    ]
    with pytest.raises(acl.AclError, match="507018"):
        ops.addcdiv([0], [1], [0], via=via)
    assert "divisor is 0" in found[0].message


def test_int32_axpy_goes_through_float32(backend):
    x, zero = np.array([2**24 + 1], np.int32), np.zeros(1, np.int32)
    assert (ops.add(x, zero), ops.add(x, zero, alpha=2)) == (2**24 + 1, 2**24)


def test_hf32_keeps_eleven_bits_and_rounds_ties_away():
    values = np.array([1 + 2**-11, 1 + 2**-12, -1 - 2**-12, 1 + 2**-13, np.inf, -0.0], np.float32)
    assert round_to_hf32(values, DEFAULT_CHIP).tolist() == [1 + 2**-11, 1 + 2**-11, -1 - 2**-11, 1, np.inf, 0]
    assert np.isnan(round_to_hf32(np.array([0x7FFFFFFF], np.uint32).view(np.float32), DEFAULT_CHIP)).all()


def test_cube_math_type_sets_the_precision(backend):
    value = 1 + 2**-11 + 2**-20
    x, one = np.array([[value]], np.float32), np.ones((1, 1), np.float32)
    expected = [value, 1 + 2**-11, 1 + 2**-10, 1 + 2**-11]
    assert [ops.addmm(0 * one, x, one, cube_math_type=mode).item() for mode in range(4)] == expected
    assert [ops.addmv(0 * one[0], x, one[0], cube_math_type=mode).item() for mode in range(4)] == expected
    with ascendlab.use("cpu", "Ascend310P3"):
        assert ops.addmm(0 * one, x, one, cube_math_type=1).item() == 1 + 2**-10
        with pytest.raises(ArgumentError, match="`cube_math_type` is 0.*only float16"):
            ops.addmm(one, x, one)


def test_limits_of_other_chips():
    with ascendlab.use("cpu", "Ascend310B4"), pytest.raises(ArgumentError, match=r"bfloat16.*\(assumed"):
        ops.tanh(X.astype(bfloat16))
    with ascendlab.use("cpu", "Ascend310P3"), acl.capture_findings() as found:
        ops.tanh(X)
    assert kinds(found) == [("unsupported", "warning")]


def test_large_overlapping_views_read_the_old_values(backend):
    values = np.arange(200_001, dtype=np.float32)
    storage = DeviceArray.from_numpy(values)
    earlier, later = (Tensor(storage, shape=(200_000,), offset=offset) for offset in (0, 1))
    acl.run_aclnn("aclnnAdds", earlier, Scalar(5), Scalar(1), later)
    acl.synchronize()
    assert (later.numpy() == values[:-1] + 5).all()


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: ops.add(X, X, via="gpu"), "not a route"),
        (lambda: ops.add(X, X.T), r"`x` \[2, 3\] and `y` \[3, 2\] do not broadcast"),
        (lambda: ops.add(X, [[1], [2, 3]]), "`y`"),
        (lambda: ops.add(X, X, alpha=X), "`alpha` must be one number"),
        (lambda: ops.adds(X, 1 << 70), "does not fit"),
        (lambda: ops.tanh([0.5]), "`x` is float64"),
        (lambda: ops.addmm(X, X, X, via="om"), "`mat1`.*3 columns"),
        (lambda: ops.addmm(X, X[0], X), "`mat1`.*rank must be 2"),
        (lambda: ops.addmv(X[0], X, X[0]), "`x` has shape"),
        (lambda: ops.addr(X, X, X), "`vec1`"),
        (lambda: ops.addmm(EYE, EYE, EYE, cube_math_type=9), "not a mode"),
    ],
)
def test_ops_explain_bad_arguments_in_their_own_names(backend, call, complaint):
    with pytest.raises(ArgumentError, match=complaint):
        call()


@pytest.mark.parametrize("format", [acl.ACL_FORMAT_FRACTAL_NZ, acl.ACL_FORMAT_NC1HWC0, 28])
def test_a_private_format_that_cann_lets_through_is_not_computed_as_nd(format, found):
    square = np.ones((16, 16), np.float16)
    plain, private, one = acl.Tensor(square), acl.Tensor(square, format=format), acl.Scalar(1.0)
    for call in (
        ("aclnnAdd", plain, private, one, plain),
        ("aclnnAddmm", plain, plain, private, one, one, plain, 0),
    ):
        with pytest.raises(acl.AclError, match="not emulated"):
            acl.run_aclnn(*call)
    assert {finding.kind for finding in found} == {"not-emulated"}


def test_a_310b_gets_a_warning_that_the_vendor_lists_no_support():
    with ascendlab.use("cpu", soc="Ascend310B4"), acl.capture_findings() as found:
        assert ascendlab.ops.adds(np.ones(4, np.float32), 2).sum() == 12
    assert kinds(found) == [("unsupported", "warning")] and "aclnnAdds as not supported" in found[0].message
