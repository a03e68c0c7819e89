import nbformat

from ascendlab import course
from ascendlab.jupyter import split_check
from tests.commands import invoke


def test_the_solutions_edition_is_solved_and_replaces_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mine = tmp_path / "solutions/notebooks/02_hello_kernel.ipynb"
    mine.parent.mkdir(parents=True)
    mine.write_text("my work")
    first, again = (invoke("lab", "--solutions", "--copy-only").output for _ in range(2))
    assert "02_hello_kernel.ipynb -> 02_hello_kernel.new.ipynb" in first and ".ipynb" not in again
    assert mine.read_text() == "my work"
    notebook = nbformat.read(mine.with_name("03_add_custom.ipynb"), 4)
    nbformat.validate(notebook)
    answers = [(*found, cell.outputs) for cell in notebook.cells if (found := split_check(cell.source))]
    assert answers and all(text == course.solution(name) and not shown for name, text, shown in answers)
