"""What holds for every lesson, and for the way in which lessons are tested."""

import json
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from ascendlab.course.catalogue import all_exercises

ROOT = Path(__file__).parents[2]
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))
by_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def prose(path):
    return "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown")


@by_lesson
def test_a_lesson_is_stored_run_and_portable(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    assert not re.search(r"widget-view|/tmp/|/root/|/home/|/work/", json.dumps(notebook))


@by_lesson
def test_a_lesson_has_a_title_a_time_a_summary_and_its_neighbours(path):
    text, index = prose(path), LESSONS.index(path)
    assert text.startswith(f"# {path.stem[:2]} · ")
    assert re.search(r"\d+ minutes", text) and "Three things to remember" in text
    links = set(re.findall(r"\]\((\w+\.ipynb)", text))
    assert links <= {lesson.name for lesson in LESSONS}
    assert links >= {lesson.name for lesson in LESSONS[max(0, index - 1) : index + 2]} - {path.name}


@pytest.mark.slow
def test_a_changed_number_in_a_stored_output_fails(tmp_path):
    stored = (ROOT / "notebooks/02_hello_kernel.ipynb").read_text(encoding="utf-8")
    assert "elements 36 to 47" in stored
    (tmp_path / "changed.ipynb").write_text(
        stored.replace("elements 36 to 47", "elements 36 to 48"), encoding="utf-8"
    )
    options = re.search(r"^NBVAL := (.*?) --dist", (ROOT / "Makefile").read_text(), re.MULTILINE)[1].split()
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "conftest", *options, tmp_path / "changed.ipynb"],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and "1 failed" in result.stdout


@pytest.mark.slow
@by_lesson
def test_every_cell_can_be_run_twice_from_any_folder(path, tmp_path):
    notebook = nbformat.read(path, 4)
    if path.stem[:2] in ("32", "33", "34"):
        pytest.skip("the framework lessons have tests of their own")
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    notebook.cells = [
        nbformat.v4.new_code_cell(cell.source, metadata=cell.metadata) for cell in cells for _ in "12"
    ]
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    assert {entry.name for entry in tmp_path.iterdir()} <= {"projects"}


def board_sources():
    """The C++ that a learner may send to a board: lessons' cells that do not choose the emulator, and solutions."""
    cells = [(path.stem, cell.source) for path in LESSONS for cell in nbformat.read(path, 4).cells]
    sources = [(name, text) for name, text in cells if re.match(r"%%ascendc(?!.*--backend cpu)", text)]
    return sources + [(name, one.solution) for name, one in all_exercises().items()]


def test_no_kernel_for_a_board_uses_what_cann_8_1_lacks():
    # `Reg::` is for the Ascend 950, which needs CANN 9 in any case.
    newer = r"LocalMemAllocator|(?<!Reg::)\bCompares\b|\w\((AscendC::)?TPosition::\w+,"
    assert [name for name, text in board_sources() if re.search(newer, text)] == []


def test_a_kernel_with_only_scalar_code_says_which_core_it_needs():
    """CANN 9 works that out from a kernel's instructions, and cannot link one that has none."""
    unmarked = [(name, text) for name, text in board_sources() if "__global__ __aicore__" in text]
    assert [name for name, text in unmarked if not re.search(r"DataCopy|CopyIn|Tiles|tiles\.h", text)] == []
