"""The path that hardware takes, with the emulated tree as its toolkit."""

import getpass
import json
import shutil
import socket
from pathlib import Path
from unittest.mock import Mock

import pytest

from ascendlab import kernels
from ascendlab.cann import builds as cann_builds
from ascendlab.kernels.launchers import source_with_launchers
from ascendlab.selftest.report import anonymous
from ascendlab.spec.chips import DEFAULT_CHIP
from ascendlab.stand_in.tree import ensure_tree
from tests.npu.toolkits import LAYOUTS, copy_of_tree, python, run, script

SOURCE = """#include "kernel_operator.h"  // 中文注释
namespace mine {
struct Plan { uint8_t tag; int64_t step; };
template <typename T, int N = 3>
__global__ __aicore__ void ramp(__gm__ T* z, T first, Plan plan) {
    for (int i = 0; i < N; ++i) z[i] = first + i * plan.step + plan.tag;
}
}
extern "C" __global__ __aicore__ void wild(GM_ADDR z, mine::Plan plan) { *(volatile int*)plan.step = 1; }
"""


def selftest(home, folder, *options):
    result = run(home, "-m", "ascendlab", "selftest", *options, cwd=folder)
    return result, json.loads((folder / "ascendlab-selftest.json").read_text())


def log_commands(home):
    for name in ("atc", "bisheng", "msopgen"):
        script(
            home / "bin" / name,
            f'echo {name} "$@" >> "{home}/log"; exec "{ensure_tree().root}/bin/{name}" "$@"',
        )


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_selftest_passes_by_three_routes_through_the_toolkits_commands(layout, tmp_path):
    home = copy_of_tree(tmp_path / "my 工具", layout)
    log_commands(home)
    result, report = selftest(home, tmp_path, "--op", "tanh")
    assert result.returncode == 0 and "The device was not hardware" in result.stdout, result.said
    assert (report["passed"], report["hardware"], report["backend"]) == (True, False, "npu")
    assert [check["via"] for check in report["checks"]] == ["aclnn"] * 2 + ["om"] * 2 + ["kernel"] * 2
    log = (home / "log").read_text()
    assert log.count("atc --singleop=op.json --output=models --soc_version=Ascend910B1\n") == 2
    assert log.count("bisheng -shared kernels.asc -o libkernels.so -fPIC --npu-arch=dav-2201") == 3


@pytest.mark.slow
def test_the_whole_selftest_passes(tmp_path):
    result, report = selftest(ensure_tree().root, tmp_path)
    assert [check["result"] for check in report["checks"]] == ["passed"] * 50, result.said


def test_failing_tools_are_quoted_and_the_report_stays_anonymous(tmp_path):
    home = copy_of_tree(tmp_path / "Li Lei")
    script(home / "bin/bisheng", f'echo "error: no licence in {home}/etc/key"; exit 3')
    (home / "bin/atc").unlink()
    result, report = selftest(home, tmp_path, "--op", "tanh")
    messages = {check["via"]: check.get("message") for check in report["checks"]}
    assert result.returncode == 1 and not report["passed"] and messages["aclnn"] is None
    assert "no `atc`" in messages["om"]
    assert all(words in messages["kernel"] for words in ("status 3", "no licence", "operator project"))
    assert "Lei" not in json.dumps(report) and tmp_path.name not in json.dumps(report)


def test_personal_data_is_taken_out():
    text = (
        f"{getpass.getuser()} on {socket.gethostname()}: -I/data/li/x.h, li@uni.edu, 10.1.2.3; CANN 8.1.RC1"
    )
    assert anonymous(text) == "USER on HOST: -I.../x.h, ADDRESS, ADDRESS; CANN 8.1.RC1"


def test_a_report_never_replaces_another_file(tmp_path):
    (tmp_path / "notes.json").write_text("mine")
    result = run(tmp_path, "-m", "ascendlab", "selftest", "--report", "notes.json", cwd=tmp_path)
    assert "left alone" in result.stderr and (tmp_path / "notes.json").read_text() == "mine"


def test_the_learners_text_is_kept_and_cmake_takes_structs_by_address(backend):
    library = kernels.compile(SOURCE).wild._recipe.library(DEFAULT_CHIP)
    direct, cmake = (source_with_launchers(library, {}, with_cmake=way).decode() for way in (False, True))
    assert SOURCE in direct and SOURCE.replace("template <", "template<") in cmake
    assert ", *static_cast<mine::Plan*>(" in direct and ", static_cast<mine::Plan*>(" in cmake


@pytest.mark.parametrize("mark", ["__vector__", "__cube__", "__mix__(1, 2)"])
def test_only_bisheng_sees_the_kind_of_core(mark, backend):
    source = f'#include "kernel_operator.h"\n__global__ {mark} void idle(GM_ADDR z) {{}}\n'
    library = kernels.compile(source).idle._recipe.library(DEFAULT_CHIP)
    direct, cmake = (source_with_launchers(library, {}, with_cmake=way).decode() for way in (False, True))
    assert source in direct and "__global__ __aicore__ void idle(" in " ".join(cmake.split())


def test_definitions_reach_the_cmake_rules_host_pass(tmp_path, monkeypatch):
    monkeypatch.setattr(cann_builds, "_cmake_rules", lambda *_: "ascendc.cmake")
    options = cann_builds.Options(defines=["N=4"])
    cann_builds._cmake(Mock(root=tmp_path), DEFAULT_CHIP, "SHARED", ["k.cpp"], options, "", tmp_path)
    expected = 'ascendc_compile_options(kernels PRIVATE "-forward-options-to-host-compiler" "-DN=4")'
    assert expected in (tmp_path / "CMakeLists.txt").read_text()


@pytest.mark.slow
def test_a_hung_kernels_stream_is_destroyed_without_waiting():
    code = (
        f"SOURCE = {SOURCE!r}"
        + """
import numpy as np
from unittest.mock import Mock
from ascendlab.spec import abi
from ascendlab import acl, kernels
c = acl.current().c
c.aclrtSynchronizeStreamWithTimeout = lambda *_: abi.CONSTANTS["ACL_ERROR_RT_STREAM_SYNC_TIMEOUT"]
c.aclrtDestroyStream, c.aclrtDestroyStreamForce = Mock(), Mock(wraps=c.aclrtDestroyStreamForce)
ramp = kernels.compile(SOURCE).ramp.specialize(np.int32)
assert not ramp[1](np.zeros(3, np.int32), 5, {"tag": 1, "step": 10}).finished
acl.synchronize()
assert (c.aclrtDestroyStream.call_count, c.aclrtDestroyStreamForce.call_count) == (0, 1)
"""
    )
    result = python(ensure_tree().root, code)
    assert result.returncode == 0, result.said


def test_an_installer_is_not_diverted_by_packages_already_in_use(tmp_path):
    script(
        tmp_path / "mine.run",
        'cd "${ASCEND_CUSTOM_OPP_PATH:-$ASCEND_OPP_PATH}" && mkdir -p vendors/mine/op_api/lib && '
        "touch vendors/mine/op_api/lib/libcust_opapi.so",
    )
    code = """
        from pathlib import Path
        from ascendlab import acl
        from ascendlab.projects.with_cann import install_package
        assert install_package(acl.current(), Path("mine.run").absolute(), None).name == "mine"
    """
    settings = {"ASCEND_OPP_PATH": str(tmp_path), "ASCEND_CUSTOM_OPP_PATH": f"{tmp_path}/a:{tmp_path}/b"}
    result = python(ensure_tree().root, code, cwd=tmp_path, **settings)
    assert result.returncode == 0, result.said


@pytest.mark.slow
def test_kernels_handles_views_and_compare_with_two_backends_in_one_process():
    code = (
        f"SOURCE = {SOURCE!r}"
        + """
import numpy as np, pytest, ascendlab
from ascendlab import acl, kernels, viz
module, z = kernels.compile(SOURCE), np.zeros(3, np.int32)
ramp, plan = module.ramp.specialize(np.int32), {"tag": 1, "step": 10}
launch = ramp[1](z, 5, plan)
assert z.tolist() == [6, 16, 26] and launch.ok and not launch.traced and "not hardware" in str(launch)
for view in (viz.pipeline({"a": launch}), viz.stepper(launch), viz.access_map(launch), viz.tiling(launch)):
    assert "nothing to draw" in view.summary
with pytest.raises(Exception, match="has no timeline"):
    launch.timeline()

there, stream = acl.DeviceArray(3, np.int32), acl.Stream()
with ascendlab.use("cpu"):
    ramp.enqueue(1, stream, there, 0, plan)
    stream.synchronize()
    assert there.numpy().tolist() == [1, 11, 21] and ramp[1](z, 0, plan).traced

assert ascendlab.compare(lambda: ramp[1](z, 2, plan) and z).agree
differing = ascendlab.compare(lambda: ramp[1](z, acl.current().name == "npu", plan) and z)
assert not differing and "3 of 3 differ" in repr(differing)
tried = []
with pytest.raises(Exception, match="not sent to the NPU"):
    ascendlab.compare(lambda: (tried.append(acl.current().name), module.wild[1](z, plan)) and z)
assert tried == ["cpu"]
assert not module.wild[1](z, plan).finished
"""
    )
    result = python(ensure_tree().root, code)
    assert result.returncode == 0, result.said


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")
def test_an_older_toolkit_builds_with_its_cmake_rule(tmp_path):
    """The rule is a mock with the documented names, so this shows only that our CMake project is well formed."""
    home = copy_of_tree(tmp_path / "old")
    script(home / "bin/bisheng", "echo 'error: unsupported option --npu-arch'; exit 1")
    rules = home / "tools/tikcpp/ascendc_kernel_cmake"
    rules.mkdir(parents=True)
    (rules / "host_config.cmake").write_text("set(ascend910b_list ascend910b1 ascend910b2)")
    (rules / "ascendc.cmake").write_text(f"""
        function(ascendc_library name kind file)
          file(MAKE_DIRECTORY ${{CMAKE_BINARY_DIR}}/lib)
          add_custom_target(${{name}} ALL VERBATIM COMMAND "{ensure_tree().root}/bin/bisheng" -shared -x asc
            ${{CMAKE_SOURCE_DIR}}/${{file}} --npu-soc=${{SOC_VERSION}} -o lib/lib${{name}}.so
            "-I$<TARGET_PROPERTY:${{name}},FOLDER>")
        endfunction()
        function(ascendc_include_directories name scope folder)
          set_target_properties(${{name}} PROPERTIES FOLDER "${{folder}}")
        endfunction()""")
    result, report = selftest(home, tmp_path, "--op", "tanh", "--via", "kernel")
    assert report["passed"] and report["cann"]["direct_call"] == "cmake", result.said
    other = run(
        home, "-m", "ascendlab", "selftest", "--op", "tanh", cwd=tmp_path, ASCENDLAB_SOC="Ascend310B4"
    )
    assert "does not list ascend310b4" in other.stdout


def test_run_follows_the_switch_and_reports_its_device(tmp_path):
    (tmp_path / "soc.cpp").write_text(
        '#include <cstdio>\n#include "acl/acl.h"\nint main() { aclInit(nullptr); puts(aclrtGetSocName()); return 7; }'
    )
    command = ["-m", "ascendlab", "run", "soc.cpp", "--report", "out.json"]
    result = run(ensure_tree().root, *command, cwd=tmp_path, ASCENDLAB_SOC="Ascend310B4")
    assert (result.returncode, result.stdout) == (7, "Ascend310B4\n"), result.said
    device = json.loads((tmp_path / "out.json").read_text())["device"]
    assert device == {"backend": "npu", "chip": "Ascend310B4", "hardware": False}
    assert "find CANN" in run(Path("/absent"), *command, cwd=tmp_path).stderr


@pytest.mark.slow
def test_a_project_is_built_installed_and_called_through_the_toolkit(tmp_path):
    code = """
        import numpy as np
        from ascendlab import acl, projects, workbook
        projects.install(projects.build(workbook.data("operator_project/AddCustom"), vendor="mine", out="out"), "ops")
        x, out = acl.Tensor(np.arange(100, dtype="f4")), acl.Tensor.empty(100, "f4")
        acl.run_aclnn("aclnnAddCustom", x, x, out)
        acl.synchronize()
        assert out.numpy().tolist() == list(range(0, 200, 2))
    """
    result = python(ensure_tree().root, code, cwd=tmp_path)
    assert result.returncode == 0 and (tmp_path / "ops/vendors/mine").is_dir(), result.said
