"""What a first run on a board meets, with the stand-in or a mock in the board's place."""

import os
import sys
from unittest.mock import Mock

import pytest

from ascendlab import acl
from ascendlab.acl.npu import NpuBackend
from ascendlab.acl.switch import use
from ascendlab.cann.toolkit import Cann
from ascendlab.selftest import checks, running
from ascendlab.selftest.report import Report
from ascendlab.spec.chips import find_chip
from ascendlab.stand_in.tree import ensure_tree
from tests.npu.toolkits import MOCK_RUNTIME, python, script, shared_library

PRINTING = 'extern "C" int aclrtSynchronizeStream(void*) { puts("hello from core 0"); return 0; }'
LAUNCHES = """
import numpy as np
from unittest.mock import Mock
from ascendlab import acl, kernels, ops
c = acl.current().c
c.aclrtSynchronizeStreamWithTimeout = Mock(wraps=c.aclrtSynchronizeStreamWithTimeout)
ops.tanh(np.ones(8, "f"), via="kernel")
assert c.aclrtSynchronizeStreamWithTimeout.call_args[0][1] == 20_000

idle = kernels.compile("__global__ __vector__ void idle() {}").idle
c.aclrtGetLastError = Mock(side_effect=[107000, 0])
assert idle[1]().ok  # That error was an earlier call's.
c.aclrtGetLastError = Mock(side_effect=[0, 107000])
idle[1]()
"""


def results(tmp_path, *routes):
    report = Report(tmp_path / "report.json")
    chosen = [
        one
        for one in checks.all_checks()
        if one.route in routes and one.operator in ("add", "addmm", "addmv")
    ]
    return {(one.route, one.operator, one.dtype): running.run_check(one, report) for one in chosen}


def test_on_a_310b_the_self_test_skips_float32_products_with_the_reason(tmp_path):
    with use(acl.new_emulator("Ascend310B4")):
        entries = results(tmp_path, "aclnn", "om")
    others = {key: entry for key, entry in entries.items() if entry["result"] != "passed"}
    assert set(others) == {
        (route, name, "float32") for route in ("aclnn", "om") for name in ("addmm", "addmv")
    }
    assert all(one["result"] == "skipped" and "only float16" in one["message"] for one in others.values())


@pytest.mark.parametrize(("soc", "result"), [("Ascend310B4", "skipped"), ("Ascend910B1", "failed")])
def test_a_refusal_is_excused_only_where_the_vendor_lists_no_support(tmp_path, soc, result):
    check = checks.Check("add", "aclnn", "float16", Mock(side_effect=acl.AclError(561003, "no kernel")))
    with use(acl.new_emulator(soc)):
        assert running.run_check(check, Report(tmp_path / "report.json"))["result"] == result


@pytest.mark.parametrize(("route", "skipped"), [("cmake", ["addmm", "addmm"]), ("bisheng", [])])
def test_the_matmul_kernel_is_skipped_where_it_cannot_build(monkeypatch, route, skipped):
    monkeypatch.setattr(checks, "find_route", lambda *_: route)
    with use(Mock(NpuBackend, chip=find_chip("Ascend310B4"), cann=None)):
        assert [
            one.operator for one in checks.all_checks() if one.route == "kernel" and checks.lacking(one)
        ] == skipped


@pytest.mark.slow
def test_an_example_kernel_gets_the_usual_limit_and_a_refused_launch_is_an_error():
    result = python(ensure_tree().root, LAUNCHES)
    assert "AclError: The runtime refused to launch `idle`" in result.stderr and "107000" in result.stderr


@pytest.fixture
def mock_toolkit(tmp_path):
    shared_library(tmp_path / "lib64/libascendcl.so", MOCK_RUNTIME + PRINTING)
    return tmp_path


def test_a_kernels_output_is_flushed_at_the_wait(mock_toolkit):
    code = "import os; from ascendlab import acl; acl.synchronize(); os._exit(0)"
    assert "hello from core 0" in python(mock_toolkit, code, PYTHONUNBUFFERED="").stdout


def test_a_forked_child_is_told_that_the_runtime_is_not_its_own(mock_toolkit):
    code = (
        "import os; from ascendlab import acl; acl.current(); os.wait() if os.fork() else acl.synchronize()"
    )
    assert 'get_context("spawn")' in python(mock_toolkit, code).stderr


@pytest.mark.parametrize(
    ("with_packages", "first"),
    [("", "system"), ("system ours", "system"), ("base", "base"), ("ours", "ours")],
)
def test_canns_commands_get_the_python_that_has_its_packages(tmp_path, monkeypatch, with_packages, first):
    for name in ("ours", "system", "base"):
        script(tmp_path / name / "bin/python3", f"exit {int(name not in with_packages)}")
    (tmp_path / "ours/conda-meta").mkdir()
    for name in ("prefix", "base_prefix"):
        monkeypatch.setattr(sys, name, str(tmp_path / "ours"))
    monkeypatch.setenv("PATH", f"{tmp_path}/ours/bin:{tmp_path}/system/bin")
    monkeypatch.setenv("CONDA_EXE", f"{tmp_path}/base/bin/conda")
    assert Cann(tmp_path).environment()["PATH"].split(os.pathsep)[0] == f"{tmp_path}/{first}/bin"
