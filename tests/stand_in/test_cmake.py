"""Kernel projects in each of the vendor's CMake forms, built by the usual commands."""

import shutil
from pathlib import Path

import pytest

from tests.commands import execute

pytestmark = pytest.mark.skipif(not shutil.which("cmake"), reason="cmake is not installed")
slow = pytest.mark.slow

RIGHT = "31.5, 48 cores\n"  # 15 * 2 + 1 + 0.5, on an Ascend910B1.
START = "cmake_minimum_required(VERSION 3.16)\n"
ASC = """find_package(ASC REQUIRED)
project(demo LANGUAGES ASC CXX)
set_source_files_properties(scale.cpp PROPERTIES LANGUAGE ASC)
"""
ASC_PROGRAM = """add_executable(demo scale.cpp main.cpp)
target_include_directories(demo PRIVATE $ENV{ASCEND_HOME_PATH}/include)
target_link_libraries(demo PRIVATE tiling_api register platform unified_dlog graph_base dl m)
"""
LIBRARY = """project(demo CXX)
set(ASCEND_CANN_PACKAGE_PATH $ENV{ASCEND_HOME_PATH})
include(${ASCEND_CANN_PACKAGE_PATH}/tools/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
ascendc_library(kernels ${TYPE} scale.cpp)
ascendc_compile_definitions(kernels PRIVATE -DFACTOR=3.0f)
add_executable(demo main.cpp)
target_compile_options(demo PRIVATE -Wall -Werror)
target_compile_definitions(demo PRIVATE BY_NAME="aclrtlaunch_scale.h")
target_link_libraries(demo PRIVATE host_intf_pub kernels tiling_api register platform ascendalog)
install(TARGETS demo)
"""
CPU_DEBUG = """project(demo CXX)
add_executable(demo main.cpp)
find_package(tikicpulib REQUIRED)
add_library(kernels SHARED scale.cpp)
target_link_libraries(kernels PUBLIC tikicpulib::${SOC_VERSION})
target_link_libraries(demo PRIVATE kernels)
"""


@pytest.fixture
def project(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("scale"), tmp_path / "我的 算子")

    def run(script, lists=None):
        if lists:
            (folder / "CMakeLists.txt").write_text("\ufeff" + START + lists, "utf-8", newline="\r\n")
        return execute("bash", "-ec", f'eval "$(ascendlab env)"; {script}', cwd=folder)

    run.folder = folder
    return run


def build(options=""):
    return f"cmake -B build {options} >&2; cmake --build build -j2 >&2; "


def printed(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.slow
def test_the_asc_language_builds_only_what_an_edit_needs(project):
    options = "-DCMAKE_ASC_ARCHITECTURES=dav-2201"
    assert printed(project(build(options) + "build/demo", ASC + ASC_PROGRAM)) == RIGHT
    assert "Building" not in printed(project("cmake --build build"))
    again = project("sed -i s/2.0f/4.0f/ factor.h; cmake --build build >&2; build/demo")
    assert printed(again) == "61.5, 48 cores\n"
    broken = project("sed -i s/::Muls/::Mulz/ scale.cpp; cmake --build build")
    assert broken.returncode and "has no `Mulz`" in broken.stderr and "scale.cpp:18" in broken.stderr


@slow
@pytest.mark.parametrize(("mode", "generator"), [("cpu", "'Unix Makefiles'"), ("sim", "Ninja")])
def test_the_run_modes(project, mode, generator):
    if generator == "Ninja" and not shutil.which("ninja"):
        pytest.skip("ninja is not installed")
    (project.folder / "factor.h").write_text(
        "#ifdef ASCENDC_CPU_DEBUG\n#define FACTOR 3.0f\n#endif\n" + (project.folder / "factor.h").read_text()
    )
    options = f"-G {generator} -DCMAKE_ASC_ARCHITECTURES=dav-2201 -DCMAKE_ASC_RUN_MODE={mode}"
    result = project(build(options) + "build/demo", ASC + ASC_PROGRAM)
    assert printed(result) == ("46.5, 48 cores\n" if mode == "cpu" else RIGHT)


@slow
@pytest.mark.parametrize("type_", ["STATIC", "SHARED"])
def test_a_library_in_the_asc_language(project, type_):
    lists = f"ascendc_library(kernels {type_} scale.cpp)\nadd_executable(demo main.cpp)\n"
    lists += "target_link_libraries(demo PRIVATE kernels)\n"
    assert printed(project(build() + "build/demo", ASC + lists)) == RIGHT


@slow
@pytest.mark.parametrize("options", ["-DTYPE=SHARED", "-DTYPE=STATIC -DRUN_MODE=sim -G Ninja"])
def test_ascendc_library_with_a_launch_by_name(project, options):
    if "Ninja" in options and not shutil.which("ninja"):
        pytest.skip("ninja is not installed")
    script = build(f"{options} -DSOC_VERSION=Ascend910B4 -DCMAKE_INSTALL_PREFIX=out")
    script += "cmake --install build >&2; export ASCENDLAB_SOC=Ascend910B4; "
    script += 'LD_LIBRARY_PATH="$PWD/out/lib:$PWD/out/lib64:$LD_LIBRARY_PATH" out/bin/demo'
    assert printed(project(script, LIBRARY)) == "46.5, 40 cores\n"
    assert (project.folder / "out/include/kernels/aclrtlaunch_scale.h").is_file()
    assert "main.cpp:35" in project("ASCENDLAB_SOC=Ascend910B4 build/demo no-blocks").stderr


@slow
def test_tikicpulib(project):
    assert printed(project(build("-DSOC_VERSION=Ascend910B1") + "build/demo", CPU_DEBUG)) == RIGHT


@slow
def test_tikicpulib_serves_every_folder_and_brings_the_standard_library(project):
    (project.folder / "cpu").mkdir()
    (project.folder / "cpu/CMakeLists.txt").write_text("find_package(tikicpulib REQUIRED)\n")
    (project.folder / "logs.cpp").write_text(
        '#include "kernel_operator.h"\n'
        'int main() { std::cout << std::runtime_error("no room").what() << std::map<int, int>{{1, 2}}.size(); }\n'
    )
    lists = """project(demo CXX)
add_subdirectory(cpu)
add_executable(demo logs.cpp)
target_link_libraries(demo PRIVATE tikicpulib::ascend310p)
"""
    assert printed(project(build() + "build/demo", lists)) == "no room1"


@slow
def test_a_project_that_brings_the_cce_language(project):
    modules = {
        "CMakeDetermineCCECompiler.cmake": """find_program(CMAKE_CCE_COMPILER ccec)
set(CMAKE_CCE_COMPILER_ENV_VAR CCE)
file(WRITE ${CMAKE_PLATFORM_INFO_DIR}/CMakeCCECompiler.cmake "set(CMAKE_CCE_OUTPUT_EXTENSION .o)")""",
        "CMakeTestCCECompiler.cmake": "",
        "CMakeCCEInformation.cmake": """set(home $ENV{ASCEND_HOME_DIR})
set(CMAKE_CCE_COMPILE_OBJECT "<CMAKE_CCE_COMPILER> -xcce -I'${home}/compiler/tikcpp/tikcfw' <FLAGS> \\
--cce-aicore-arch=dav-c220-vec -mllvm -cce-aicore-addr-transform --cce-auto-sync -o <OBJECT> -c <SOURCE>")
set(CMAKE_CCE_LINK_EXECUTABLE "<CMAKE_CCE_COMPILER> --cce-fatobj-link <OBJECTS> -o <TARGET> \\
-L'${home}/tools/simulator/Ascend910B1/lib' -Wl,-z,,now -lstdc++ -lruntime_camodel -lascendcl")""",
    }
    for name, text in modules.items():
        (project.folder / name).write_text(text + "\n")
    lists = """set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR})
project(demo LANGUAGES CCE)
set_source_files_properties(scale.cpp main.cpp PROPERTIES LANGUAGE CCE)
add_executable(demo scale.cpp main.cpp)
"""
    assert printed(project(build() + "build/demo", lists)) == RIGHT


@slow
@pytest.mark.parametrize(
    ("lists", "options", "message"),
    [
        (LIBRARY, "-DSOC_VERSION=Ascend910A", "'Ascend910A', which ascendlab does not emulate"),
        (CPU_DEBUG, "-DSOC_VERSION=Ascend910A", "'Ascend910A', which ascendlab does not emulate"),
        (ASC, "-DCMAKE_ASC_RUN_MODE=board", "npu, cpu or sim, and not 'board'"),
        (ASC + "ascendc_fatbin_library(k scale.cpp)", "", "ascendc_fatbin_library is not emulated"),
        (ASC + ASC_PROGRAM, "-DCMAKE_ASC_ARCHITECTURES=dav-1001", "dav-1001 is not emulated"),
    ],
)
def test_what_is_refused_is_named(project, lists, options, message):
    result = project(build(options), lists)
    assert result.returncode and message in " ".join(result.stderr.split())


@slow
def test_another_project_is_left_alone_even_after_the_tree_is_deleted(project, tmp_path):
    (project.folder / "own.cmake").write_text("set(CHOSEN own)\n")
    lists = """if(NOT DEFINED CMAKE_TOOLCHAIN_FILE)
set(CMAKE_TOOLCHAIN_FILE ${CMAKE_SOURCE_DIR}/own.cmake CACHE FILEPATH "")
endif()
project(other NONE)
message(STATUS "toolchain: ${CHOSEN}")
"""
    home = tmp_path / "home"
    # With no compiler, the tree is made at once.
    script = f"""eval "$(CXX=none ASCENDLAB_HOME='{home}' ascendlab env)"; command -v cmake; cmake -B one
        rm -r '{home}'; cmake one; cmake -B two"""
    said = printed(project(script, lists))
    assert said.startswith(str(home)) and said.count("toolchain: own") == 3
    assert str(home) not in (project.folder / "one/CMakeCache.txt").read_text("utf-8")


def test_the_machines_cmake_is_found_past_a_shim_or_named_as_missing(project):
    shim = project.folder / "shims/cmake"
    shim.parent.mkdir()
    shim.write_text('#!/bin/sh\nexec "$ASCEND_HOME_PATH/bin/cmake" "$@"\n')
    shim.chmod(0o755)
    assert printed(project('PATH="$PWD/shims:$PATH" cmake -E echo "a  *"')) == "a  *\n"
    missing = project('PATH="$ASCEND_HOME_PATH/bin" cmake -B build')
    assert missing.returncode == 127 and "apt install cmake" in missing.stderr


@slow
def test_cann_8s_way_to_the_asc_language_and_a_launch_by_name_with_ninja(project):
    if not shutil.which("ninja"):
        pytest.skip("ninja is not installed")
    lists = """include($ENV{ASCEND_HOME_PATH}/aarch64-linux/tikcpp/ascendc_kernel_cmake/ASCConfig.cmake)
project(demo LANGUAGES ASC CXX)
set(ENABLE_ACLRT_LAUNCH ON)
add_executable(demo main.cpp)
target_compile_definitions(demo PRIVATE BY_NAME="aclrtlaunch_scale.h")
ascendc_library(kernels STATIC scale.cpp)
target_compile_options(kernels PRIVATE --npu-arch=${CCE_AICORE_ARCH})
target_link_libraries(demo PRIVATE kernels)
"""
    assert printed(project(build("-G Ninja -DSOC_VERSION=Ascend910B1") + "build/demo", lists)) == RIGHT
