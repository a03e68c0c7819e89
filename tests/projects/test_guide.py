"""The vendor's guide from start to finish, with its own commands."""

import shutil

import numpy as np
import pytest

from ascendlab import acl, projects, workbook
from ascendlab.errors import AscendLabError
from ascendlab.projects.atc import build_models
from tests.commands import execute

_STEPS = """
set -e
eval "$(ascendlab env)"
export ASCEND_OPP_PATH="$PWD/toolkit/opp"
mkdir -p "$ASCEND_OPP_PATH"
for part in include "$(uname -m)-linux"; do ln -s "$ASCEND_HOME_PATH/$part" toolkit/; done

msopgen gen -i add_custom.json -c ai_core-ascend910b1 -lan cpp -out Project
cp -r AddCustom/op_host AddCustom/op_kernel Project/
(cd Project && bash build.sh && ./build_out/custom_opp_*.run)

export DDK_PATH="$PWD/toolkit" NPU_HOST_LIB="$PWD/toolkit/$(uname -m)-linux/lib64/stub"
cd AclNNInvocation
python3 scripts/gen_data.py
mkdir build && cd build && cmake ../src && make
cd ../output && ./execute_add_op
cd .. && python3 scripts/verify_result.py output/output_z.bin output/golden.bin
"""


def shell(script, folder):
    return execute("bash", "-c", script, cwd=folder)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(workbook.data("operator_project"), tmp_path / "我的 算子")


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("cmake") and shutil.which("make")), reason="needs cmake and make")
def test_from_prototype_to_verified_output(folder):
    result = shell(_STEPS, folder)
    assert result.returncode == 0 and not result.stderr, result.stdout + result.stderr
    assert "[INFO]  Run op success\n" in result.stdout and result.stdout.endswith("test pass\n")
    caller = folder / "AclNNInvocation"
    x, y, z = (
        np.fromfile(caller / f"{name}.bin", np.float16)
        for name in ("input/input_0", "input/input_1", "output/output_z")
    )
    assert z.size == 8 * 2048 and np.array_equal(z, x + y)

    lost = shell(
        'eval "$(ascendlab env)"; export ASCEND_OPP_PATH=/nowhere; ./execute_add_op', caller / "output"
    )
    assert lost.returncode == 1 and "returned 561003" in lost.stderr
    assert "package-not-found" in lost.stderr and "CHECK(aclnnAddCustomGetWorkspaceSize(" in lost.stderr

    z[-1] += 1
    z.tofile(caller / "output/output_z.bin")
    assert (
        shell("python3 scripts/verify_result.py output/output_z.bin output/golden.bin", caller).returncode
        == 1
    )


def test_ascendlab_run_finds_an_installed_package(add_package, folder):
    projects.install(add_package, folder / "ops")
    steps = "python3 scripts/gen_data.py && cd output && ascendlab run ../src/main.cpp -I ../inc --report report.json"
    result = shell(steps, folder / "AclNNInvocation")
    assert result.returncode == 0 and "Run op success" in result.stdout, result.stderr
    assert '"kernel": "add_custom"' in (folder / "AclNNInvocation/output/report.json").read_text()


def test_a_model_made_by_atc_runs_the_learners_kernel(add_package, tmp_path, found):
    description = workbook.data("operator_project/add_custom_atc.json")
    with pytest.raises(AscendLabError, match="config.ini does not exist"):
        build_models(description, tmp_path / "models", "Ascend910B1")
    projects.install(add_package)
    with pytest.raises(AscendLabError, match="but this chip is an Ascend310P3"):
        build_models(description, tmp_path / "models", "Ascend310P3")
    build_models(description, tmp_path / "models", "Ascend910B1")
    acl.load_models(tmp_path / "models")
    x, y = np.random.default_rng(2).normal(size=(2, 8, 2048)).astype(np.float16)
    z = acl.DeviceArray(x.shape, x.dtype)
    acl.run_model("AddCustom", [acl.DeviceArray.from_numpy(x), acl.DeviceArray.from_numpy(y)], [z])
    acl.synchronize()
    assert np.array_equal(z.numpy(), x + y) and found == []


def test_a_model_with_attributes_workspace_and_an_absent_input(sampler_package, tmp_path, found):
    projects.install(sampler_package)
    (tmp_path / "affine.json").write_text(
        """[{"op": "Affine", "attr": [{"name": "scale", "type": "float", "value": 2.5}],
        "input_desc": [{"format": "ND", "type": "float", "shape": [-1], "shape_range": [[1, 64]]}],
        "output_desc": [{"format": "ND", "type": "float", "shape": [-1], "shape_range": [[1, 64]]},
                        {"format": "ND", "type": "int64", "shape": [4]}]}]"""
    )
    build_models(tmp_path / "affine.json", tmp_path, "Ascend910B1")
    acl.load_models(tmp_path)
    x = np.arange(9, dtype=np.float32)
    outputs = [acl.DeviceArray(9, np.float32), acl.DeviceArray(4, np.int64)]
    acl.run_model("Affine", [acl.DeviceArray.from_numpy(x)], outputs, {"scale": 2.5})
    acl.synchronize()
    assert np.array_equal(outputs[0].numpy(), x * 2.5) and found == []
