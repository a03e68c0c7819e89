"""A learner's workbook, from one release to the next."""

import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from ascendlab import workbook
from ascendlab.errors import AscendLabError
from ascendlab.workbook import updating

LESSON, DATA = "notebooks/01.ipynb", "data/op_kernel/add.cpp"


def lesson(text):
    source, _, output = text.partition(" prints ")
    cell = new_code_cell(source, id="only", outputs=[new_output("stream", text=output)])
    return nbformat.writes(new_notebook(cells=[cell])).encode()


def text_of(path):
    return nbformat.read(path, 4).cells[0].source


@pytest.fixture
def book(tmp_path):
    return tmp_path / "我的 练习"


@pytest.fixture
def release(tmp_path, book, monkeypatch):
    """Gives the workbook a release whose files all hold `text`."""
    monkeypatch.setattr(updating, "SOURCE", tmp_path / "ours")

    def update(text, solve=None):
        for name, content in ((LESSON, lesson(text)), (DATA, text.encode())):
            (updating.SOURCE / name).parent.mkdir(parents=True, exist_ok=True)
            (updating.SOURCE / name).write_bytes(content)
        return updating.update(book, solve)

    return update


def test_what_the_learner_has_not_changed_is_refreshed(release, book):
    release("one")
    assert list(map(str, release("two").refreshed)) == [LESSON, DATA]
    assert text_of(book / LESSON) == (book / DATA).read_text() == "two"


def test_outputs_stay_while_the_lesson_is_the_same(release, book):
    release("one")
    ran = json.loads((book / LESSON).read_bytes())
    ran["cells"][0]["execution_count"] = 9
    (book / LESSON).write_text(saved := json.dumps(ran))
    assert release("one") == updating.Changes() and (book / LESSON).read_text() == saved
    release("one prints something new")
    assert (book / LESSON).read_text() == saved


def test_a_lesson_starts_unrun_even_where_an_earlier_release_gave_it_with_outputs(release, book, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(updating, "_unrun", bytes)
        release("one prints the answer")
    assert "the answer" in (book / LESSON).read_text()
    release("one prints the answer")
    assert nbformat.read(book / LESSON, 4).cells[0].outputs == []


@pytest.mark.parametrize("mine", [lesson("mine"), b"{ damaged", b"[]"])
def test_a_changed_file_stays_and_each_new_version_comes_beside_it_once(release, book, mine):
    release("one")
    (book / LESSON).write_bytes(mine)
    (book / DATA).write_text("mine")
    assert release("one") == updating.Changes()
    assert [one.name for one in release("two").beside.values()] == ["01.new.ipynb", "add.cpp.new"]
    (book / "notebooks/01.new.ipynb").write_bytes(lesson("mine again"))
    assert [one.name for one in release("three").beside.values()] == ["01.new2.ipynb", "add.cpp.new"]
    assert [text_of(book / f"notebooks/01.{mark}.ipynb") for mark in ("new", "new2")] == [
        "mine again",
        "three",
    ]
    (book / "notebooks/01.new2.ipynb").unlink()
    assert release("three") == updating.Changes()
    assert (book / LESSON).read_bytes() == mine and (book / DATA).read_text() == "mine"


def test_one_edition_never_takes_the_place_of_the_other(release, book):
    release("starter")
    assert release("starter", solve=lambda _: lesson("solved")) == updating.Changes()
    assert text_of(book / LESSON) == "starter"


def test_without_its_record_nothing_is_replaced(release, book):
    release("one")
    (book / ".ascendlab-workbook.json").write_text("{")
    assert not release("two").refreshed and text_of(book / LESSON) == "one"


def test_a_newer_record_is_refused(release, book):
    release("one")
    (book / ".ascendlab-workbook.json").write_text('{"version": 2}')
    with pytest.raises(AscendLabError, match="newer ascendlab"):
        release("two")


def test_both_editions_share_the_learners_folder_and_link_to_it(book, home, monkeypatch):
    for notebooks, up in (("notebooks", "../"), ("notebooks/zh", "../../")):
        (book / notebooks).mkdir(parents=True)
        monkeypatch.chdir(book / notebooks)
        assert workbook.folder("30") == book / "projects/30"
        (book / "projects/30/<a> 副本.cpp").touch()
        shown = workbook.links(workbook.folder("30"))._repr_html_()
        assert (
            f'href="{up}projects/30/%3Ca%3E%20%E5%89%AF%E6%9C%AC.cpp">projects/30/&lt;a&gt; 副本.cpp<'
            in shown
        )


def test_a_copy_does_not_bring_back_a_file_that_was_renamed(tmp_path):
    project = workbook.copy(workbook.data("operator_project/AddCustom"), tmp_path / "mine")
    (project / "op_kernel/add_custom.cpp").rename(project / "op_kernel/kernel.cpp")
    workbook.copy(workbook.data("operator_project/AddCustom"), project)
    assert [path.name for path in (project / "op_kernel").iterdir()] == ["kernel.cpp"]
