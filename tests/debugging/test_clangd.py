"""What builds leave for clangd, as clangd itself reads it."""

import re
import shutil
from pathlib import Path

import pytest

from ascendlab import projects, workbook
from tests.commands import execute
from tests.stand_in.test_cmake import ASC, ASC_PROGRAM, CPU_DEBUG, LIBRARY, START

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (shutil.which("clangd") and shutil.which("cmake")), reason="needs clangd and cmake"
    ),
]

HOST_CODE = """
#include <algorithm>
#include <complex>
#include <iostream>
#include <memory>
#include <random>
#include <vector>
void report() {
    std::vector<float> values(3);
    std::unique_ptr<float[]> more(new float[3]);
    std::mt19937 random(1);
    std::cout << std::max(std::abs(std::complex<float>(values[0], more[0])), std::sqrt(2.0f)) << random();
}
"""


def complaints(file):
    """Only one line is searched for refactorings, which takes long and reports clangd's own faults."""
    log = execute("clangd", f"--check={file}", "--check-lines=1").stderr
    assert "All checks completed" in log, log
    return re.findall(r"^E\[.*?\] (\[\w+\] Line .*)", log, re.MULTILINE)


def built(tmp_path, lists, options, folder="build"):
    project = shutil.copytree(Path(__file__).parents[1] / "stand_in/scale", tmp_path / "我的 算子")
    (project / "CMakeLists.txt").write_text(START + lists)

    def build():
        script = f'eval "$(ascendlab env)"; cmake -B {folder} {options}; cmake --build {folder}'
        result = execute("bash", "-ec", script, cwd=project)
        assert result.returncode == 0, result.stderr

    return project, build


@pytest.mark.parametrize(
    ("lists", "options", "folder"),
    [
        (ASC + ASC_PROGRAM, "-DCMAKE_ASC_ARCHITECTURES=dav-2201", "build"),
        (LIBRARY, "-DSOC_VERSION=Ascend910B1 -DTYPE=SHARED -DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "build"),
        (CPU_DEBUG, "-DSOC_VERSION=Ascend910B1", "../elsewhere"),
    ],
    ids=["language", "library", "cpu-debug"],
)
def test_clangd_finds_only_the_real_mistake_in_a_cmake_project(tmp_path, lists, options, folder):
    project, build = built(tmp_path, lists, options, folder)
    build()
    kernel = project / "scale.cpp"
    assert complaints(kernel) == complaints(project / "main.cpp") == []
    kernel.write_text(kernel.read_text().replace("::Muls", "::Mulz") + HOST_CODE)
    (only,) = complaints(kernel)
    assert "Line 18" in only and "Mulz" in only


@pytest.mark.parametrize("own", [".clangd", "compile_flags.txt", "compile_commands.json"])
def test_a_learners_own_settings_stay_in_force(tmp_path, own):
    project, build = built(tmp_path, ASC + ASC_PROGRAM, "-DCMAKE_ASC_ARCHITECTURES=dav-2201", "out")
    (project / own).write_text("[]\n")
    build()
    assert (project / own).read_text() == "[]\n" and (project / ".clangd").exists() == (own == ".clangd")


@pytest.mark.parametrize("command", ["ascendlab build .", "bash build.sh"])
def test_an_operators_kernel_has_its_dtypes_and_tiling_even_if_it_does_not_compile(tmp_path, command):
    project = tmp_path / "我的 算子"
    projects.generate(workbook.data("operator_project/add_custom.json"), project)
    kernel = project / "op_kernel/add_custom.cpp"
    body = "AscendC::GlobalTensor<DTYPE_X> xGm; xGm.SetGlobalBuffer((__gm__ DTYPE_X*)x, tiling_data.sise);"
    kernel.write_text(re.sub(r"// Write the kernel here.*", body, kernel.read_text()))
    assert execute("bash", "-c", f'eval "$(ascendlab env)"; {command}', cwd=project).returncode
    (only,) = complaints(kernel)
    assert "sise" in only
    assert complaints(project / "op_host/add_custom.cpp") == []
