"""Whatever a class hands in is graded or listed, and goes to the right learner."""

import io
import json
import tarfile
import zipfile

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from ascendlab.course.grading import hand_ins
from ascendlab.course.grading.marks import Graded, Mark
from ascendlab.course.grading.reports import loose_ends, write_reports
from ascendlab.course.grading.roster import Owners, read_roster
from ascendlab.course.grading.standings import standings_of
from ascendlab.course.grading.submissions import read_submissions
from ascendlab.errors import ArgumentError
from tests.commands import invoke

NOTEBOOK = json.dumps(new_notebook(cells=[new_code_cell("# mine\n%%check reverse\nint x;")])).encode()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def states(folder):
    return {
        one.name: "graded" if one.answers else one.unreadable or "left out"
        for one in read_submissions(folder)
    }


def test_every_file_is_graded_or_listed(tmp_path):
    (folder := tmp_path / "class").mkdir()
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/a.ipynb").write_bytes(NOTEBOOK)
    for name, target in {"linked": "../elsewhere", "loop": "..", "broken": "gone"}.items():
        (folder / name).symlink_to(target)
    inner = zipped({"../../up.ipynb": NOTEBOOK, "__MACOSX/._up.ipynb": b"", "notes.pdf": b""})
    files = {"b.ipynb.json": NOTEBOOK, "c": NOTEBOOK, "d.json": b"{}", "e.rar": b"", "f.zip": b"PK"}
    for name, content in (files | {"g.ZIP": zipped({"h.zip": inner}), "i.zip": zipped({})}).items():
        (folder / name).write_bytes(content)
    with tarfile.open(folder / "j.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "elsewhere", "./作业")
    before = sorted(tmp_path.glob("**/*"))
    assert states(folder) == {
        "b.ipynb.json": "graded",
        "broken": "It is a link that leads nowhere.",
        "c": "graded",
        "d.json": "left out",
        "e.rar": "Only zip and tar archives can be opened. Unpack it, and grade again.",
        "f.zip": "It cannot be opened: File is not a zip file.",
        "g.ZIP/h.zip/../../up.ipynb": "graded",
        "g.ZIP/h.zip/notes.pdf": "left out",
        "i.zip": "It is empty.",
        "j.tar.gz/作业/a.ipynb": "graded",
        "linked/a.ipynb": "graded",
        "loop": "It is a link to a folder that holds it.",
    }
    assert sorted(tmp_path.glob("**/*")) == before


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_a_zip_that_does_not_say_its_encoding_has_readable_names(tmp_path, encoding):
    name = "张三\\誠作业.ipynb".encode(encoding)  # In GBK, the second byte of 誠 is that of a backslash.
    (tmp_path / "a.zip").write_bytes(zipped({"x" * len(name): NOTEBOOK}).replace(b"x" * len(name), name))
    assert states(tmp_path / "a.zip") == {"a.zip/张三/誠作业.ipynb": "graded"}


def test_an_archive_past_a_limit_is_listed_and_costs_no_one_else(tmp_path, monkeypatch):
    nested = zipped({"a.ipynb": NOTEBOOK})
    for _ in range(3):
        nested = zipped({"n.zip": nested})
    (tmp_path / "deep.zip").write_bytes(nested)
    (tmp_path / "fine.ipynb").write_bytes(NOTEBOOK)
    (tmp_path / "huge.zip").write_bytes(zipped({"a.ipynb": b" " * 20_000}))
    (tmp_path / "many.zip").write_bytes(zipped({f"{number}.png": b"" for number in range(9)}))
    monkeypatch.setattr(hand_ins, "MOST_BYTES", 10_000)
    monkeypatch.setattr(hand_ins, "MOST_ARCHIVE_FILES", 5)
    found = states(tmp_path)
    assert "within 3 others" in found["deep.zip/n.zip/n.zip/n.zip"] and found["fine.ipynb"] == "graded"
    assert "It is over" in found["huge.zip/a.ipynb"] and "the rest of it was not read" in found["many.zip"]


@pytest.mark.slow
def test_a_check_of_an_unknown_name_is_reported(tmp_path):
    (tmp_path / "a.ipynb").write_text(
        json.dumps(new_notebook(cells=[new_code_cell("%%check revrese\nint x;")]))
    )
    result = invoke("grade", tmp_path, "--out", tmp_path)
    assert "There is no exercise called 'revrese'. Did you mean reverse?" in result.output
    assert '"revrese","unknown exercise"' in (tmp_path / "grades.csv").read_text()
    assert "Did you mean reverse?" in (tmp_path / "grades.html").read_text()


ROSTER = "2026年春季班\n\nNo.,Student ID,Name,Class\n3,2026001,张三,1班\n4,2026002,张三丰,1班\n"
ROSTER += "5,2026003.0,Li Si,2班\n6,2026004,Li Si,1班\n7,2026005,Ann,2班"


@pytest.mark.parametrize(
    ("file", "number"),
    [
        ("张三作业.ipynb", "3"),
        ("1班/张三丰.zip/03_add_custom.ipynb", "4"),
        ("hw_２０２６００３.ipynb", "5"),
        ("1班/LISI/03.ipynb", "6"),
        ("7/03.ipynb", "7"),
        ("ann/from 张三.ipynb", "7"),
        ("li-si.ipynb", None),
        ("1班/3_add.ipynb", None),
        ("2026001 2026002.ipynb", None),
        ("planning 20260011.ipynb", None),
    ],
)
def test_a_file_goes_to_the_learner_that_its_path_names(tmp_path, file, number):
    (tmp_path / "roster.csv").write_text(ROSTER, "utf-8-sig", newline="\r\n")
    learner, why_not = Owners(read_roster(tmp_path / "roster.csv")).of(file)
    assert (learner and learner.name.split()[0]) == number and bool(why_not) == (not number)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"name\n", "must list 1 to"),
        (b"ann\nann\n", "twice"),
        (b"2.02E+11,ann", "has rounded"),
        (zipped({}), "as CSV"),
    ],
)
def test_a_roster_that_cannot_be_used_is_refused(tmp_path, content, words):
    (tmp_path / "roster").write_bytes(content)
    with pytest.raises(ArgumentError, match=words):
        read_roster(tmp_path / "roster")


def test_a_learner_has_one_row_across_lessons(tmp_path):
    (tmp_path / "roster").write_text("=ann\n<b>bo\ncy")
    graded = [
        Graded("ann/02.ipynb", Mark("ran"), {"reverse": Mark("passed")}),
        Graded("ann/zh/02.ipynb", Mark("ran"), {"reverse": Mark("not attempted")}),
        Graded("ann/12.ipynb", Mark("ran"), {"overlap": Mark("failed", "logic", '"><script>')}),
        Graded("cy.rar", Mark("unreadable", detail="No."), {}),
        Graded("dee.ipynb", Mark("ran"), {"reverse": Mark("passed")}),
    ]
    standings = standings_of(graded, read_roster(tmp_path / "roster"))
    page = write_reports(graded, tmp_path, 1, standings)[1].read_text()
    assert (tmp_path / "learners.csv").read_text("utf-8-sig").replace('"', "").splitlines() == [
        "learner,state,passed,files,format,reverse,overlap",
        "'=ann,graded,1,3,1,passed,failed",
        "<b>bo,handed in nothing,0,0,1,missing,missing",
        "cy,nothing to grade,0,1,1,missing,missing",
    ]
    assert "<b>" not in page and "<script>" not in page
    assert "These fit no one learner of the roster: 'dee.ipynb'." in loose_ends(graded, standings)
