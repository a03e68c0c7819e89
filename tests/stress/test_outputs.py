"""No output option replaces a file that is not of its own kind."""

import shutil
from pathlib import Path

import pytest

from ascendlab import workbook
from ascendlab.projects.packaging import system_name
from ascendlab.stand_in.commands import bisheng
from tests.commands import execute
from tests.course.test_grading import RIGHT, hand_in

RELEASE = Path(__file__).parents[1] / "compatibility/release_0_1"
MINE = '{"version": 1, "mine": "// my only copy"}\n'
PROGRAM = """#include "acl/acl.h"
__global__ __vector__ void idle() {}
int main(int count, char**) {
    aclrtSetDevice(0);
    while (count--) idle<<<1, nullptr, nullptr>>>();
    return aclrtSynchronizeDevice();
}"""
COMMANDS = {
    "ascendlab run --report mine.cpp main.asc": "mine.cpp",
    "ascendlab run --report link main.asc": "mine.cpp",
    "ascendlab run main.asc --save-launches out": "out/001_idle.launch",
    "ascendlab show saved.launch --chrome-trace mine.cpp": "mine.cpp",
    "ascendlab selftest --report mine.cpp": "mine.cpp",
    "ascendlab grade . --out out": "out/grades.csv",
    "ascendlab grade .": "grades/grades.html",
    "ascendlab build AddCustom --out out": f"out/custom_opp_{system_name()}.run",
    "bisheng main.asc -o mine.cpp": "mine.cpp",
    "bisheng -c main.asc": "main.o",
    "atc --singleop=op.json --output=out --soc_version=Ascend910B1": "out/tanh.om",
}
TENSOR = '[{"format": "ND", "shape": [4], "type": "float"}]'


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "main.asc").write_text(PROGRAM)
    (tmp_path / "op.json").write_text(
        f'[{{"op": "Tanh", "name": "tanh", "input_desc": {TENSOR}, "output_desc": {TENSOR}}}]'
    )
    (tmp_path / "link").symlink_to("mine.cpp")
    shutil.copy(RELEASE / "launches/001_fill.launch", tmp_path / "saved.launch")
    shutil.copytree(workbook.data("operator_project/AddCustom"), tmp_path / "AddCustom")
    hand_in(tmp_path / "03.ipynb", RIGHT)

    def run(script):
        setup = "" if script.startswith("ascendlab") else 'eval "$(ascendlab env)"; '
        return execute("bash", "-c", setup + script, cwd=tmp_path)

    return run


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_a_file_of_another_kind_is_left_alone(command, shell, tmp_path):
    mine = tmp_path / COMMANDS[command]
    mine.parent.mkdir(exist_ok=True)
    mine.write_text(MINE)
    result = shell(command)
    assert mine.read_text() == MINE and "so it is left alone" in result.stdout + result.stderr
    assert "Traceback" not in result.stderr and (result.returncode or "--save-launches" in command)


def test_a_report_can_follow_the_programs_output(shell, tmp_path):
    assert (
        shell("ascendlab --version > log; ascendlab run main.asc --report /dev/stdout >> log").returncode == 0
    )
    assert (log := (tmp_path / "log").read_text()).startswith("ascendlab, version") and '"launches"' in log


@pytest.mark.slow
def test_saved_launches_are_those_of_the_last_run_that_started(shell, tmp_path):
    shell(
        "ascendlab run main.asc --save-launches out -- two three; cp out/003* out/best.launch; touch out/004_x.launch"
    )
    shell("ascendlab run main.asc --save-launches out -D idle=")
    assert len(list((tmp_path / "out").iterdir())) == 5
    shell("ascendlab run main.asc --save-launches out")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "001_idle.launch",
        "004_x.launch",
        "best.launch",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    ["run --report loop main.asc", "run --report loop/a main.asc", "grade . --out loop", "build loop"],
)
def test_a_loop_of_links_is_explained(command, shell, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    result = shell(f"ascendlab {command}")
    assert result.returncode and "loop" in result.stderr and "Traceback" not in result.stderr


@pytest.mark.slow
def test_objects_libraries_and_programs_replace_only_their_like(shell, tmp_path):
    (tmp_path / "m.cpp").write_text("int main() {}")
    modes = {"object": "-c", "shared": "-shared", "program": ""}
    assert (
        shell(" && ".join(f"bisheng {mode} m.cpp -o {name}" for name, mode in modes.items())).returncode == 0
    )
    for name in modes:
        assert [key for key, kind in bisheng._OUTPUTS.items() if kind.holds(tmp_path / name)] == [name]
    assert "is not an object file" in shell("bisheng -c m.cpp -o shared").stderr
