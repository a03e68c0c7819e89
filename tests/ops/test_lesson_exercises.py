"""In each operator lesson the exercise fails as it is given, and passes with the answer that the lesson shows."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

LESSONS = sorted((Path(__file__).parents[2] / "notebooks").glob("2[2-8]_*.ipynb"))
GAP = re.compile(r"(?<=Change from here \.\.\.\n).*(?=^ *(?://|#) \.\.\. to here)", re.DOTALL | re.MULTILINE)


def verdicts(notebook):
    printed = (output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", []))
    return re.findall(r"^(Right|Not yet)", "".join(printed), re.MULTILINE)


@pytest.mark.slow
@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_the_answer_solves_the_exercise(path):
    notebook = nbformat.read(path, as_version=4)
    assert verdicts(notebook) == ["Not yet"]
    (exercise,) = (cell for cell in notebook.cells if GAP.search(cell.source))
    later = notebook.cells[notebook.cells.index(exercise) :]
    shown = next(cell.source for cell in later if "<summary>Answer" in cell.source)
    (answer,) = re.findall(r"```(?:cpp|python)\n(.*?)```", shown, re.DOTALL)
    exercise.source = GAP.sub(lambda _: answer, exercise.source)
    NotebookClient(notebook, kernel_name="python3", timeout=600).execute()
    assert verdicts(notebook) == ["Right"]
