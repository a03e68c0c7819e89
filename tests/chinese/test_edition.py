"""The Chinese lessons and README are those that the English ones and their translations give."""

import re
import shutil

import nbformat
import pytest

from ascendlab.course.catalogue import all_exercises
from ascendlab.course.cells import check_cell_source
from ascendlab.course.checking import is_starter
from ascendlab.jupyter import split_check
from tools import chinese_code, chinese_edition
from tools.chinese_edition import ROOT

NAMES = sorted(path.stem for path in (ROOT / "notebooks").glob("*.ipynb"))


def cells(notebook):
    return [(cell.id, cell.cell_type, cell.source, cell.metadata) for cell in notebook.cells]


@pytest.mark.parametrize("name", NAMES)
def test_a_lesson_is_translated_and_stored_afresh(name):
    assert list(chinese_edition.problems(name)) == [], "run `python -m tools.chinese_edition`"
    stored = nbformat.read(ROOT / f"notebooks/zh/{name}.ipynb", 4)
    assert cells(stored) == cells(chinese_edition.chinese_lesson(name)), "run `make notebooks`"

    english = nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4)
    first, *code = (cell.source for cell in stored.cells if cell.cell_type == "code")
    assert first.endswith("%env ASCENDLAB_LANG=zh")
    originals = [cell.source for cell in english.cells if cell.cell_type == "code"]
    assert list(map(without_words, code)) == list(map(without_words, originals))
    assert all(map(keeps_its_fields, originals, code))


def without_words(source):
    for piece in reversed(list(chinese_code.pieces(source))):
        source = source[: piece.start()] + source[piece.end() :]
    return source


def keeps_its_fields(english, chinese):
    """A field such as {'name':5} may change its words, and so is left out."""
    return (
        len({frozenset(re.findall(r"\{[\w.()]+(?=[:}])|%l?[dufs]", text)) for text in (english, chinese)})
        == 1
    )


def test_every_translated_piece_of_code_is_still_in_a_lesson():
    lessons = (nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4) for name in NAMES)
    code = "".join(cell.source for lesson in lessons for cell in lesson.cells)
    assert [english for english in chinese_code.translations() if english not in code] == []


def test_an_untouched_chinese_starter_counts_as_untouched():
    for exercise in all_exercises().values():
        _, answer = split_check(chinese_code.translated(check_cell_source(exercise, exercise.starter)))
        assert is_starter(exercise, answer) and not is_starter(exercise, exercise.solution)


def test_nothing_is_left_of_a_lesson_that_is_gone():
    assert sorted(path.stem for path in (ROOT / "notebooks/zh").glob("*.ipynb")) == NAMES
    assert sorted(path.stem for path in (ROOT / "translations/zh").glob("*.md")) == NAMES


@pytest.mark.parametrize(
    ("file", "old", "new", "problem"),
    [
        (
            "notebooks/02_hello_kernel.ipynb",
            "About 25 minutes",
            "About 35 minutes",
            "the English has changed",
        ),
        ("translations/zh/02_hello_kernel.md", "<!-- cell closing", "<!-- cell other", "no translation"),
        ("translations/zh/02_hello_kernel.md", "(01_host_and_device", "(01_host", "links differ"),
        ("translations/zh/02_hello_kernel.md", "`GM_ADDR`", "`GM_ADR`", "lacks `GM_ADDR`"),
        ("translations/zh/02_hello_kernel.md", "**预测。** ", "**预测。**", "shows the stars"),
    ],
)
def test_a_stale_missing_or_damaged_translation_is_found(file, old, new, problem, tmp_path, monkeypatch):
    for name in ("notebooks/02_hello_kernel.ipynb", "translations/zh/02_hello_kernel.md"):
        (tmp_path / name).parent.mkdir(parents=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / file).write_text((ROOT / file).read_text("utf-8").replace(old, new), "utf-8")
    monkeypatch.setattr(chinese_edition, "ROOT", tmp_path)
    assert problem in next(chinese_edition.problems("02_hello_kernel"))


def test_the_readme_is_translated_from_the_present_one():
    english, chinese = ((ROOT / name).read_text("utf-8") for name in ("README.md", "README.zh-CN.md"))
    assert f"<!-- README.md {chinese_edition.digest(english)} -->" in chinese

    def pages_and_python(text):
        return re.findall(r"\]\((docs/[^)]+\.md)", text), re.findall(r"(?s)```python.*?```", text)

    assert pages_and_python(chinese) == pages_and_python(english)
