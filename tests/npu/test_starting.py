"""Finding CANN and starting its runtime, against a mock that is not the emulator."""

import json

import pytest

from ascendlab.cann import toolkit as cann
from ascendlab.cann.named_chip import chip_named
from ascendlab.cann.toolkit import ARCH, Cann, NoNpuError, find_cann
from ascendlab.emulator.runtime.models.model import MAGIC
from tests.npu.toolkits import MOCK_RUNTIME, copy_of_tree, python, run, shared_library


@pytest.fixture(scope="module")
def mock(tmp_path_factory):
    root = tmp_path_factory.mktemp("昇腾 toolkit")
    shared_library(root / ARCH / "lib64/libascendcl.so", MOCK_RUNTIME)
    (root / ARCH / "ascend_toolkit_install.info").write_text("innerversion=V1\nversion=8.1.RC1\n")
    return root


@pytest.fixture
def unset(monkeypatch):
    for name in ("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME"):
        monkeypatch.delenv(name, raising=False)


def test_default_places_are_searched_past_one_without_a_runtime(mock, tmp_path, monkeypatch, unset):
    monkeypatch.setattr(cann, "DEFAULT_PLACES", (str(tmp_path / "absent"), str(tmp_path), str(mock)))
    assert (find_cann().root, find_cann().version, find_cann().emulated) == (mock, "8.1.RC1", False)
    monkeypatch.setattr(cann, "DEFAULT_PLACES", ())
    with pytest.raises(NoNpuError, match='"find CANN".*set_env.sh'):
        find_cann()


@pytest.mark.parametrize("folder", ["lib64/stub", f"{ARCH}/devlib"])
def test_a_stub_is_never_the_runtime_even_through_a_link(folder, tmp_path, monkeypatch):
    for name in (folder, "lib64"):
        (tmp_path / name).mkdir(parents=True, exist_ok=True)
    (tmp_path / folder / "libascendcl.so").write_text("stub")
    (tmp_path / "lib64/libascendcl.so").symlink_to(tmp_path / folder / "libascendcl.so")
    monkeypatch.setenv("ASCEND_HOME_PATH", str(tmp_path))
    with pytest.raises(NoNpuError, match='"find the runtime".*only a stub'):
        find_cann()


def test_a_variant_chip_takes_the_platform_files_figures(tmp_path):
    file = tmp_path / ARCH / "data/platform_config/Ascend910B4-1.ini"
    file.parent.mkdir(parents=True)
    file.write_text("[SoCInfo]\nai_core_cnt=18\nl2_size=1024\n[AICoreSpec]\ncube_freq=1650\n")
    chip = chip_named("Ascend910B4-1", Cann(tmp_path))
    assert (chip.name, chip.family, chip.vector_cores, chip.clock_mhz) == (
        "Ascend910B4-1",
        "ascend910b",
        36,
        1650,
    )
    assert chip_named("Ascend950DT_9596", Cann(tmp_path)).arch == 3510
    with pytest.raises(NoNpuError, match="identify the chip"):
        chip_named("Ascend910B", Cann(tmp_path))


def test_each_failure_names_its_step_and_auto_takes_the_emulator(mock):
    cases = [
        ("MOCK_INIT", "500000", "start the runtime"),
        ("MOCK_DEVICES", "0", "find a device"),
        ("MOCK_SOC", "Ascend310", "identify the chip"),
        ("ASCENDLAB_SOC", "Ascend310B4", "match the chip"),
    ]
    code = f"""
        import os, ascendlab
        for name, value, step in {cases}:
            os.environ[name] = value
            try:
                ascendlab.use("npu")
            except ascendlab.acl.NoNpuError as error:
                assert error.step == step, error
                print(error, ascendlab.use("auto").backend.name)
            del os.environ[name]
        print(ascendlab.use("auto"), ascendlab.acl.current().hardware)
    """
    result = python(mock, code)
    assert result.stdout.count("ASCENDLAB_BACKEND=cpu. cpu") == 4, result.said
    assert "EL0001 from the mock" in result.stdout and "the device is an Ascend910B3" in result.stdout
    assert "<npu backend: Ascend910B3, with CANN 8.1.RC1> True" in result.stdout


def test_a_missing_driver_is_named_in_the_selftests_report(tmp_path):
    shared_library(tmp_path / "libascend_hal.so", "int hal;", "-Wl,-soname,libascend_hal.so")
    shared_library(
        tmp_path / "lib64/libascendcl.so", "extern int hal; int* p = &hal;", tmp_path / "libascend_hal.so"
    )
    result = run(tmp_path, "-m", "ascendlab", "selftest", cwd=tmp_path)
    report = json.loads((tmp_path / "ascendlab-selftest.json").read_text())
    assert result.returncode == 1 and "install the NPU driver" in result.stderr
    assert (report["passed"], report["hardware"], report["failed_step"]) == (False, False, "load the runtime")


def test_the_runtime_starts_and_ends_once_and_never_sees_emulated_files(mock, tmp_path):
    (tmp_path / "add.om").write_bytes(MAGIC + bytes(64))
    (tmp_path / "ours.run").write_text("#!/bin/sh\n")
    (tmp_path / "vendor/op_proto").mkdir(parents=True)
    (tmp_path / "vendor/op_proto/operators.json").write_text("{}")
    code = """
        import os, pytest
        from ascendlab import acl, projects
        assert [acl.aclInit(None), acl.aclInit(None), acl.aclFinalize(), acl.aclInit(None)] == [0, 100002, 0, 0]
        model = open("add.om", "rb").read()
        for match, call in [
            ("add.om is in the emulator's", lambda: acl.load_models(".")),
            ("add.om is in the emulator's", lambda: acl.aclopSetModelDir(".")),
            ("given to aclopLoad", lambda: acl.aclopLoad(model, len(model))),
            ("ours.run was not made by CANN", lambda: projects.install("ours.run")),
            ("once in a process", lambda: acl.aclInit("acl.json")),
            ("8.1.RC1. has no `aclrtFree`", lambda: acl.aclrtFree(None)),
            ("libopapi.so.*operator package", lambda: acl.current().c.aclnnTanh),
            ("already loaded", acl.stand_in_npu),
        ]:
            with pytest.raises(Exception, match=match):
                call()
        assert acl.aclopLoad(b"IMOD" + bytes(60), 64) == 0
        os.environ["ASCEND_CUSTOM_OPP_PATH"] = "vendor"
        with pytest.raises(acl.NoNpuError, match="vendor is a package for the emulator"):
            acl.aclnnMine
    """
    result = python(mock, code, cwd=tmp_path)
    assert result.returncode == 0, result.said
    assert result.stdout.splitlines() == ["real aclInit", "real aclopLoad", "real aclFinalize"]


def test_auto_knows_the_emulated_tree_without_its_marker(tmp_path):
    code = "import ascendlab; print(ascendlab.use('auto'), ascendlab.use('npu'))"
    result = python(copy_of_tree(tmp_path), code)
    assert result.stdout.startswith("<cpu backend") and "not hardware" in result.stdout, result.said
