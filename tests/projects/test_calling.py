"""The op_host API and the generated kernel side, through calls on NumPy arrays."""

import ctypes
from pathlib import Path

import numpy as np
import pytest

from ascendlab import acl, projects, use
from ascendlab.errors import ArgumentError
from ascendlab.projects import OperatorError, TensorSpec

X = np.arange(12, dtype=np.float32).reshape(3, 4)


@pytest.fixture(autouse=True)
def vendor(opp, sampler_package, found):
    return projects.install(sampler_package)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("shape", [(), (1,), (3, 7), (8, 2048), (100_003,), (0, 5)])
def test_add_custom_equals_numpy(add_package, found, dtype, shape):
    projects.install(add_package)
    x, y = np.random.default_rng(1).normal(size=(2, *shape)).astype(dtype)
    add = projects.operator("AddCustom")
    z = add(x, y)
    assert add.last_launch.blocks == add.tiling(x, y).blocks if x.size else add.last_launch is None
    assert z.dtype == dtype and z.shape == shape and np.array_equal(z, x + y)
    assert found == []


def test_attributes_reach_the_kernel_through_nested_tiling_data(found):
    y, echo = projects.operator("Affine")(X, scale=0.5, negate=True, word="Q", marks=[-1, 2**40])
    assert np.array_equal(y, X * -0.5)
    assert echo.tolist() == [-1, 2**40, 0, ord("Q")]
    assert found == []


def test_an_optional_input_chooses_the_key_and_the_dtype_chooses_the_kernel():
    x = X.astype(np.int32)
    y, echo = projects.operator("Affine")(x, x + 1, scale=3)
    assert y.dtype == np.int32 and np.array_equal(y, 4 * x + 1)
    assert echo.tolist() == [7, 8, 9, ord("a")]


def test_tiling_data_has_the_layout_of_cann():
    tiling = projects.operator("Affine").tiling(TensorSpec((3, 4), np.float32), scale=1.5)
    # uint16, padding to 8; a nested 16 bytes; bool, padding to 8; three int64; uint32, padding to 8.
    assert len(tiling.data) == 8 + 16 + 8 + 24 + 8
    assert np.frombuffer(tiling.data, np.float32, 1, 12)[0] == 1.5
    assert (tiling.blocks, tiling.key, tiling.workspace_bytes) == (1, 1, 16 * 2**20 + 48)
    assert tiling.fields["ubBytes"] == 192 * 1024 - 256
    assert tiling.fields["factors"] == {"negate": 0, "scale": 1.5, "letter": ord("a")}


def test_inference_needs_no_values():
    specs = projects.operator("Affine").infer(TensorSpec((5, 6), "int32"), scale=1)
    assert specs == [((5, 6), np.int32), ((4,), np.int64)]


def test_a_list_input_and_an_output_in_place(found):
    total, terms = np.ones(4, np.float32), [np.float32([1, 2, 3, 4]), np.float32([10, 20])]
    assert projects.operator("Accumulate")(total, terms).tolist() == [12, 23, 4, 5]
    assert total.tolist() == [1, 1, 1, 1]
    assert found == []


def test_host_values_scalars_and_a_cleared_output():
    fill = projects.operator("Fill")
    assert fill([2, 2], 3).tolist() == [[3, 0], [3, 0]]
    out = np.full(3, 9, np.float32)
    assert fill([3], 1.5, out=out) is out and out.tolist() == [1.5, 0, 1.5]


def test_template_tiling_keys_choose_the_instance():
    repeat = projects.operator("Repeat")
    assert np.array_equal(repeat(X, times=10), X * 10)
    assert np.array_equal(repeat(X.astype(np.int32), times=3), X * 3)
    assert repeat.tiling(X, times=10).key == 3 << 8  # DT_FLOAT is 0, and 10 is fourth in 2, 3, 4, 10.


@pytest.mark.parametrize(
    ("times", "words"), [(3, "T = 0, TIMES = 3"), (5, "passes 5 for the template parameter `TIMES`")]
)
def test_a_template_instance_that_was_not_selected(times, words):
    with pytest.raises(OperatorError, match=words):
        projects.operator("Repeat")(X, times=times)


def test_the_generated_functions_are_in_acl(backend, found):
    x = acl.Tensor(X, shape=(4, 3), strides=(1, 4))  # Affine declares AutoContiguous.
    y, echo = acl.Tensor.empty((4, 3), np.float32), acl.Tensor.empty(4, np.int64)
    size, executor = ctypes.c_uint64(), ctypes.c_void_p()
    assert acl.aclnnAffineGetWorkspaceSize(x, None, 2.0, False, None, None, y, echo, size, executor) == 0
    workspace = acl.DeviceArray(size.value, np.uint8)
    assert acl.aclnnAffine(workspace, size.value - 1, executor, None) == 161002
    assert acl.aclnnAffine(workspace, size, executor, None) == 0
    acl.synchronize()
    assert np.array_equal(y.numpy(), X.T * 2)
    assert [finding.kind for finding in found] == ["workspace-too-small"]


def test_first_phase_statuses(found):
    x, y, results = (
        acl.Tensor(X),
        acl.Tensor.empty((3, 4), np.float32),
        (ctypes.c_uint64(), ctypes.c_void_p()),
    )
    phase = acl.aclnnFaultyGetWorkspaceSize
    assert phase(None, "", y, *results) == 161001
    assert phase(acl.Tensor(X.astype(np.float16)), "", y, *results) == 161002
    assert "it takes x float32, y float32" in found[-1].notes
    assert phase(acl.Tensor(X, shape=(4, 3), strides=(1, 4)), "", y, *results) == 161002
    assert "AutoContiguous" in found[-1].help
    assert phase(x, "refuse", y, *results) == 561002
    assert results[1].value is None


def test_another_chip_is_explained_at_add_config():
    with use("cpu", soc="Ascend310B4") as board, board.findings.capture() as found:
        x = acl.Tensor(X)
        assert acl.aclnnFaultyGetWorkspaceSize(x, "", x, ctypes.c_uint64(), ctypes.c_void_p()) == 561003
    [finding] = found
    assert finding.kind == "wrong-chip" and finding.place.text.endswith("// chips")
    assert "ascend910b" in finding.message and "Ascend310B4" in finding.message


def test_a_kernel_is_checked_at_the_projects_own_line(sampler, found):
    projects.operator("Faulty")(np.ones((), np.float32), fault="", out=(1,))
    overrun = next(finding for finding in found if finding.kind == "out-of-bounds")
    assert Path(overrun.file).absolute() == sampler / "op_kernel/faulty.cpp" and overrun.place.text.endswith(
        "// overrun"
    )


@pytest.mark.parametrize(
    ("inputs", "options", "words"),
    [
        ((X,), {}, "missing a required argument: 'scale'"),
        ((X,), {"scale": "2"}, "`scale` is of type float"),
        ((X,), {"scale": 1, "marks": [1.5]}, "`marks` is of type list_int"),
        ((X,), {"scale": 1, "alpha": 1}, "unexpected keyword argument 'alpha'"),
        ((None,), {"scale": 1}, "`x` is required"),
        ((X,), {"scale": 1, "out": X}, "one entry for each of y, echo"),
        ((X.astype(np.int32), [0.5]), {"scale": 1}, "does not fit int32"),
    ],
)
def test_bad_arguments_are_named(inputs, options, words):
    with pytest.raises(ArgumentError, match=words):
        projects.operator("Affine")(*inputs, **options)
