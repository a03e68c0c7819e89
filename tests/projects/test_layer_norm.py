"""A LayerNorm, from its prototype to an installed package that is called by every route.

It has two attributes, an optional input and three outputs. Rows that fit UB go through `LayerNorm`, and longer
ones through `WelfordUpdate` and `Normalize`.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from ascendlab import acl, projects
from ascendlab.projects.atc import build_models
from tests.commands import output_of

pytestmark = pytest.mark.slow
SOURCES = Path(__file__).with_name("layer_norm")


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("layer_norm") / "LayerNormCustom"
    projects.generate(SOURCES / "prototype.json", folder)
    for part in ("op_host", "op_kernel"):
        shutil.copytree(SOURCES / part, folder / part, dirs_exist_ok=True)
    return folder


@pytest.fixture(scope="module")
def package(generated):
    return projects.build(generated)


@pytest.fixture
def layer_norm(package, found):
    projects.install(package)
    yield projects.operator("LayerNormCustom")
    assert found == []


def inputs(shape, dtype, axis=-1):
    rng = np.random.default_rng(3)
    return rng.normal(4, 2, shape).astype(dtype), *rng.normal(size=(2, *shape[axis:])).astype(dtype)


def assert_normalized(results, x, gamma, beta, epsilon):
    axes, x = tuple(range(-gamma.ndim, 0)), x.astype(float)
    mean, rstd = x.mean(axes, keepdims=True), (x.var(axes, keepdims=True) + epsilon) ** -0.5
    tolerance = 2e-3 if gamma.dtype == np.float16 else 2e-5
    np.testing.assert_allclose(results[0], (x - mean) * rstd * gamma + beta, tolerance, tolerance)
    np.testing.assert_allclose(results[1], mean.squeeze(axes), 1e-5)
    np.testing.assert_allclose(results[2], rstd.squeeze(axes), 1e-5)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize(
    "shape", [(1, 1), (7, 13), (3, 1001, 41), (50, 2048), (2, 2049), (2, 4096), (3, 100_003)]
)
def test_ragged_rows_and_rows_longer_than_ub(layer_norm, shape, dtype):
    x, gamma, beta = inputs(shape, dtype)
    assert_normalized(layer_norm(x, gamma, beta), x, gamma, beta, 1e-5)
    assert layer_norm.tiling(x, gamma, beta).key == 1 + (shape[-1] > 2048)


@pytest.mark.parametrize("shape", [(5, 7, 9), (2, 70, 90)])
def test_attributes_and_no_beta(layer_norm, shape):
    x, gamma, _ = inputs(shape, np.float32, axis=1)
    assert_normalized(layer_norm(x, gamma, None, epsilon=0.5, begin_norm_axis=1), x, gamma, 0, 0.5)


def test_by_a_model(layer_norm, tmp_path):
    x, gamma, beta = inputs((9, 100), np.float32)
    shapes = [[9, 100], [100], [100], [9, 100], [9], [9]]
    described = [{"format": "ND", "shape": shape, "type": "float"} for shape in shapes]
    entry = {"op": "LayerNormCustom", "input_desc": described[:3], "output_desc": described[3:]}
    entry["attr"] = [{"name": "epsilon", "type": "float", "value": 0.25}]
    (tmp_path / "op.json").write_text(json.dumps([entry]))
    build_models(tmp_path / "op.json", tmp_path / "om", "Ascend910B1")
    acl.load_models(tmp_path / "om")
    outputs = [acl.DeviceArray(shape, np.float32) for shape in shapes[3:]]
    on_device = [acl.DeviceArray.from_numpy(array) for array in (x, gamma, beta)]
    acl.run_model("LayerNormCustom", on_device, outputs, {"epsilon": 0.25})
    acl.synchronize()
    assert_normalized([output.numpy() for output in outputs], x, gamma, beta, 0.25)


def test_by_aclnn_from_cpp(layer_norm):
    # The variance is 2, and so is epsilon.
    printed = output_of("ascendlab", "run", SOURCES / "caller.cpp").split()
    assert list(map(float, printed)) == pytest.approx([-2, -1, 0, 1, 2, 3, 0.5], abs=1e-6)


def test_an_absent_input_is_named_when_the_kernel_reads_it(generated, tmp_path, edit, found):
    careless = shutil.copytree(generated, tmp_path / "careless")
    edit(careless / "op_kernel/layer_norm_custom.cpp", "beta != nullptr", "true")
    edit(
        careless / "op_kernel/layer_norm_custom.cpp",
        "    Kernel kernel(",
        "    (void)workspace;\n    Kernel kernel(",
    )
    x, gamma, _ = inputs((2, 8), np.float32)
    with pytest.raises(projects.OperatorError) as raised:
        projects.load(careless)(x, gamma, None)
    assert [finding.kind for finding in raised.value.findings] == ["unallocated", "unallocated"]
    assert "leaves out `beta`" in raised.value.findings[1].message
