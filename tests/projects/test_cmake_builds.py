"""Projects that are built by their own CMake files, and the kernel options in those files."""

import json
import os
import shutil

import numpy as np
import pytest

from ascendlab import projects, workbook
from ascendlab.errors import ArgumentError
from ascendlab.projects import OperatorError
from ascendlab.projects.cmake_settings import read_settings
from ascendlab.projects.kernel_options import OptionTable
from tests.commands import execute, invoke

pytestmark = pytest.mark.skipif(
    not (shutil.which("cmake") and shutil.which("make")), reason="needs cmake and make"
)

X = np.arange(40, dtype=np.float32)
KERNEL = "op_kernel/add_custom.cpp"
CANN_9 = """\
cmake_minimum_required(VERSION 3.16)
project(opp)
find_package(ASC REQUIRED)
npu_op_package(mine TYPE {type})
npu_op_code_gen(SRC op_host/add_custom.cpp PACKAGE mine OUT_DIR ${{ASCEND_AUTOGEN_PATH}})
npu_op_library(tiling TILING op_host/add_custom.cpp)
npu_op_kernel_library(kernels SRC_BASE ${{CMAKE_CURRENT_SOURCE_DIR}}/op_kernel TILING_LIBRARY tiling)
npu_op_package_add(mine LIBRARY tiling kernels)
"""
# The shape of CANN 8's files. Its own functions would fail here.
CANN_8 = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(opp)\ninclude(cmake/func.cmake)\n"
    "add_subdirectory(op_host)\nadd_subdirectory(op_kernel)\ninclude(CPack)\n",
    "cmake/func.cmake": "function(add_ops_compile_options)\nmessage(FATAL_ERROR no)\nendfunction()\n",
    "op_host/CMakeLists.txt": "\ufeff# 主机\r\nopbuild(OPS_SRC add_custom.cpp)\r\nadd_library(x SHARED gone.cc)\r\n",
    "op_kernel/CMakeLists.txt": 'if("${CMAKE_BUILD_TYPE}" STREQUAL Debug)\n'
    "add_ops_compile_options(ALL OPTIONS -DCOMBINE=Sub)\nelse()\n"
    "add_ops_compile_options(ALL OPTIONS -DCOMBINE=Mul)\nendif()\n",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def shell(script, folder):
    return execute("bash", "-ec", f'eval "$(ascendlab env)"; exec 2>&1; {script}', cwd=folder)


def said_by(script, folder):
    result = shell(script, folder)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def installed_result(project):
    [package] = project.glob("out/custom_opp_*.run")
    vendor = projects.install(package)
    return vendor, projects.operator("AddCustom")(X, X + 1)


@pytest.fixture
def combining(project, edit):
    """AddCustom, whose kernel needs the macro COMBINE."""
    edit(project / KERNEL, "Add(z, x, y", "COMBINE(z, x, y")
    return project


@pytest.mark.slow
def test_a_cann_9_project_follows_its_settings_and_its_edits(combining, edit):
    (combining / KERNEL).rename(combining / "op_kernel/entry.cpp")
    edit(
        combining / "op_kernel/entry.cpp",
        '#include "kernel_operator.h"',
        '#include "kernel_operator.h"\n#include "choice.h"',
    )
    edit(combining / "op_host/add_custom.cpp", "kTileBytes = 4096", "kTileBytes = TILE")
    host = combining / "op_host/add_custom.cpp"
    host.write_text(f"#ifdef GONE\n#error -U was ignored\n#endif\n{host.read_text()}")
    more = (
        "npu_op_kernel_sources(kernels OP_TYPE AddCustom KERNEL_FILE entry.cpp)\n"
        'npu_op_kernel_options(kernels AddCustom OPTIONS "-I${CMAKE_SOURCE_DIR}/共 用")\n'
        "target_compile_definitions(tiling PRIVATE TILE=64 GONE)\ntarget_compile_options(tiling PRIVATE -UGONE)\n"
        "npu_op_package_add(mine FILES notes.txt PACKAGE_PATH docs)\n"
    )
    files = {"共 用/choice.h": "#define COMBINE Mul\n", "notes.txt": "notes"}
    write(combining, files | {"CMakeLists.txt": CANN_9.format(type="RUN") + more})
    build = "cmake --build out --target binary package"
    assert "compiled 2 kernels" in said_by(f"cmake -B out; {build}", combining)
    vendor, result = installed_result(combining)
    assert vendor.name == "mine" and np.array_equal(result, X * (X + 1))
    assert (vendor / "docs/notes.txt").read_text() == "notes"
    assert projects.operator("AddCustom").tiling(X, X).fields["tileLength"] == 16
    assert "compiled" not in said_by(build, combining)

    write(combining, {"共 用/choice.h": "#define COMBINE Sub\n"})
    said_by(f"{build}; cmake --install out", combining)
    assert (installed_result(combining)[1] == -1).all()
    assert (combining / "out/packages/vendors/mine/op_api/include/aclnn_add_custom.h").exists()

    edit(combining / "CMakeLists.txt", "entry.cpp", "gone.cpp")
    failed = shell(build, combining)
    assert failed.returncode and "gone.cpp, and there is no such file" in failed.stdout


@pytest.mark.slow
@pytest.mark.parametrize("type", ["STATIC", "SHARED"])
def test_a_library_package_needs_no_install(project, tmp_path, type):
    caller = shutil.copytree(workbook.data("operator_project/AclNNInvocation"), tmp_path / "调用 方")
    write(project, {"CMakeLists.txt": CANN_9.format(type=type)})
    said_by(
        f"cmake -B out -DCMAKE_INSTALL_PREFIX='{caller}/ops'; cmake --build out --target binary install",
        project,
    )
    shutil.rmtree(project)
    lists = (
        "cmake_minimum_required(VERSION 3.16)\nproject(app CXX)\nfind_package(mine REQUIRED)\n"
        "add_executable(app src/main.cpp)\ntarget_include_directories(app PRIVATE inc)\n"
        "target_link_libraries(app mine::mine)\n"
    )
    write(caller, {"CMakeLists.txt": lists})
    steps = 'cmake -B b -DCMAKE_PREFIX_PATH="$PWD/ops"; make -C b; python3 scripts/gen_data.py; cd output; ../b/app'
    said_by(steps, caller)
    x, y, z = (
        np.fromfile(caller / f"{name}.bin", np.float16)
        for name in ("input/input_0", "input/input_1", "output/output_z")
    )
    assert z.size and np.array_equal(z, x + y)


@pytest.mark.slow
def test_a_cann_8_project_builds_by_its_own_commands(combining):
    write(combining, CANN_8)
    settings = (
        "-Dvendor_name=eight -DCMAKE_BUILD_TYPE=Debug -DASCEND_CANN_PACKAGE_PATH=/usr/local/Ascend/none"
    )
    said_by(f"cmake -B out {settings}; cmake --build out --target package", combining)
    vendor, result = installed_result(combining)
    assert vendor.name == "eight" and (result == -1).all()

    write(combining, {"other/CMakeLists.txt": "project(other NONE)\ninclude(CTest)\nmessage(reached)\n"})
    assert "reached" in said_by("cmake -Wno-dev -S other -B other/out", combining)


@pytest.mark.slow
def test_a_cann_8_library_for_one_board_runs_on_that_board(combining, tmp_path):
    caller = shutil.copytree(workbook.data("operator_project/AclNNInvocation"), tmp_path / "调用 方")
    write(combining, CANN_8)
    api = f"'{combining}/out/op_api'"
    said_by(
        f"""mkdir '{combining}/out'; cd '{combining}/out'
        cmake .. -DASCEND_PACK_SHARED_LIBRARY=True -DASCEND_COMPUTE_UNIT=ascend310b; cmake --build . --target install
        cd '{caller}'; python3 scripts/gen_data.py
        ${{CXX:-c++}} src/main.cpp -o app -Iinc -I{api}/include -I"$ASCEND_HOME_PATH/include" -L{api}/lib \\
            -Wl,-rpath,{api}/lib -L"$ASCEND_HOME_PATH/lib64" -lcust_opapi -lascendcl -lnnopbase
        cd output; unset ASCENDLAB_SOC; ../app""",
        tmp_path,
    )
    x, y, z = (
        np.fromfile(caller / f"{name}.bin", np.float16)
        for name in ("input/input_0", "input/input_1", "output/output_z")
    )
    assert z.size and np.array_equal(z, x * y)
    other = shell("ASCENDLAB_SOC=Ascend910B1 ../app", caller / "output")
    assert other.returncode and "error[wrong-chip]" in other.stdout


def test_canns_own_op_build_names_the_command_to_use(tmp_path):
    result = shell('"$ASCEND_HOME_PATH/toolkit/tools/opbuild/op_build" libascend_all_ops.so .', tmp_path)
    assert result.returncode == 1 and "`ascendlab build`" in result.stdout


def test_load_and_build_take_the_options_of_the_preset(combining, found):
    presets = {"configurePresets": [{"cacheVariables": {"CMAKE_BUILD_TYPE": "Debug"}}]}
    write(combining, CANN_8 | {"CMakePresets.json": json.dumps(presets)})
    assert (projects.load(combining)(X, X + 1) == -1).all() and found == []


@pytest.mark.slow
def test_a_key_that_an_option_left_out_is_refused(project):
    write(
        project, {"op_kernel/CMakeLists.txt": "add_ops_compile_options(AddCustom OPTIONS --tiling_key=1,2)"}
    )
    with pytest.raises(OperatorError, match="--tiling_key left out"):
        projects.load(project)(X, X)


def options_in(folder, text):
    write(folder, {"op_kernel/CMakeLists.txt": text})
    warnings = []
    table = OptionTable(
        read_settings(folder, {}, warnings.append).kernel_options, os.path.exists, warnings.append
    )
    return (lambda operator, family: table.options(operator, family, lambda path: path.name)), warnings


def test_options_are_for_an_operator_and_a_chip(tmp_path):
    options, warnings = options_in(
        tmp_path,
        """
        set(debug -g -O0)
        add_ops_compile_options(ALL OPTIONS -DREPLACED)
        ADD_OPS_COMPILE_OPTIONS(ALL OPTIONS ${debug} -DN=1 -Wall -mllvm -cce-x=1)
        #[[ add_ops_compile_options(ALL OPTIONS -DIN_A_COMMENT) ]]
        npu_op_kernel_options(kernels Abs COMPUTE_UNIT Ascend310B4 ascend910b OPTIONS -DN=2 "-DTEXT=a b")
        add_ops_compile_options(Abs COMPUTE_UNIT ascend910b OPTIONS --kernel-template-input="T=half,float;U=3")
        """,
    )
    assert options("Neg", "ascend310b").flags == options("Abs", "ascend310p").flags == ("-g", "-O0", "-DN=1")
    assert options("Abs", "ascend310b").flags == ("-g", "-O0", "-DN=2", "-DTEXT=a b")
    assert options("Abs", "ascend910b").flags == options("Abs", "ascend310b").flags
    assert options("Abs", "ascend910b").template_values == {"T": ("half", "float"), "U": ("3",)}
    assert warnings == []


def test_reading_options_runs_nothing_and_tells_what_it_misses(tmp_path):
    options, warnings = options_in(
        tmp_path,
        f"""
        execute_process(COMMAND touch {tmp_path}/made)
        file(WRITE {tmp_path}/made "")
        add_ops_compile_options(ALL OPTIONS -DN=1 --cce-auto-sync=off --no-such)
        message(FATAL_ERROR "stopped here")
        """,
    )
    assert not (tmp_path / "made").exists() and options("Abs", "ascend910b").flags == ("-DN=1",)
    assert all(
        word in one for word, one in zip(("stopped here", "auto-sync", "--no-such"), warnings, strict=True)
    )
    with pytest.raises(ArgumentError, match="--tiling_key=1,2"):
        options_in(tmp_path, "add_ops_compile_options(ALL OPTIONS --tiling_key=one)")


def test_an_option_from_another_file_is_read_and_one_from_a_command_is_named(tmp_path):
    write(tmp_path, {"cmake/more/options.cmake": "set(MORE -DB=2)", "op_kernel/n.txt": "64\n"})
    options, warnings = options_in(
        tmp_path,
        r"""
        include(${CMAKE_SOURCE_DIR}/cmake/more/options.cmake)
        file(STRINGS n.txt N)
        execute_process(COMMAND echo 1 OUTPUT_VARIABLE SAID)
        add_ops_compile_options(ALL OPTIONS ${MORE} -DTILE=${N} -DSAID=${SAID} "-DTEXT=\"a -b\" -DC" -fshort-enums)
        """,
    )
    assert options("Abs", "ascend910b").flags == ("-DB=2", "-DTILE=64", '-DTEXT="a -b"', "-DC")
    assert all(word in one for word, one in zip(("-DSAID=", "-fshort-enums"), warnings, strict=True))


@pytest.mark.parametrize(
    ("option", "cause"), [("-D${UNSET}", "names no macro"), ('"SHELL:-D \\"X"', "not closed")]
)
def test_a_broken_option_is_named(tmp_path, option, cause):
    with pytest.raises(ArgumentError, match=cause):
        options_in(tmp_path, f"add_ops_compile_options(ALL OPTIONS {option})")


def test_host_headers_compile_as_cxx11_with_any_compiler(tmp_path):
    headers = (
        *("register/op_def_registry.h", "register/tilingdata_base.h", "register/op_impl_registry.h"),
        *("tiling/tiling_api.h", "tiling/platform/platform_ascendc.h", "platform/platform_info.h"),
        *("graph/utils/type_utils.h", "util/math_util.h", "ascendc/host_api/tiling/template_argument.h"),
    )
    fields = "BEGIN_TILING_DATA_DEF(T) TILING_DATA_FIELD_DEF(int, n); END_TILING_DATA_DEF;"
    write(tmp_path, {"host.cpp": "".join(f'#include "{name}"\n' for name in headers) + fields})
    said_by('${CXX:-c++} -std=c++11 -fsyntax-only -I"$ASCEND_HOME_PATH/include" host.cpp', tmp_path)


def test_a_packages_header_is_found_or_explained(add_package, tmp_path):
    write(tmp_path, {"other.cpp": '#include "aclnn_never_built.h"\nint main() {}'})
    assert "comes with its package" in invoke("run", tmp_path / "other.cpp").output
    write(
        tmp_path,
        {"main.cpp": '#include "aclnnop/aclnn_add_custom.h"\nint main() { return !&aclnnAddCustom; }'},
    )
    vendor = tmp_path / "我的 包/vendors/customize"
    said_by(f"'{add_package}' --install-path='{vendor.parent.parent}'", tmp_path)
    refused = invoke("run", tmp_path / "main.cpp")
    assert refused.exit_code and f"source '{vendor}'/bin/set_env.bash" in refused.output
    projects.activate(vendor)
    assert invoke("run", tmp_path / "main.cpp").exit_code == 0


def test_a_clone_of_the_vendors_repository_is_told_the_command_that_builds_it(tmp_path):
    script = 'REPOSITORY_NAME="math"\nmkdir build && cd build && cmake -DENABLE_PACKAGE=TRUE ..\n'
    write(
        tmp_path / "算子 仓",
        {"build.sh": script, "CMakeLists.txt": "message(FATAL_ERROR reached)", "scripts/opgen/any.py": ""},
    )
    result = shell("bash build.sh --pkg", tmp_path / "算子 仓")
    assert result.returncode and "`ascendlab repo`" in result.stdout and "reached" not in result.stdout
