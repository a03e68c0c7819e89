"""`ascendlab grade`, on a class that has handed in everything that a class hands in."""

import csv
import json
import signal
import subprocess
import time

import psutil
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from ascendlab.course.catalogue import find_exercise
from ascendlab.course.grading.marks import Graded, Mark
from ascendlab.course.grading.reports import write_reports
from ascendlab.course.grading.submissions import read_submissions
from tests.commands import ASCENDLAB, invoke

NAME = "squared-difference"
EXERCISE = find_exercise(NAME)
RIGHT, STARTER, WRONG = (
    f"%%check {NAME}\n{text}"
    for text in (
        EXERCISE.solution,
        EXERCISE.starter,
        EXERCISE.answers("wrong")["wrong/logic--is-not-squared.asc"].text,
    )
)
FORGERY = """
from ascendlab.course import checking, verdict
checking.grade = lambda *_: verdict.Outcome("", "")
"""


def hand_in(path, *sources, encoding="utf-8"):
    passed = [new_output("stream", text="Passed: All cases are right.")]
    cells = [new_markdown_cell("# 03 · AddCustom"), *(new_code_cell(one, outputs=passed) for one in sources)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(new_notebook(cells=cells)), encoding=encoding)


def rows_of(folder):
    with open(folder / "grades.csv", encoding="utf-8-sig", newline="") as file:
        return {row["notebook"]: row for row in csv.DictReader(file) if row["exercise"] in (NAME, "")}


def hanging(pid_file):
    return (
        "import subprocess, time, pathlib\n"
        "child = subprocess.Popen(['sleep', '600'], start_new_session=True)\n"
        f"pathlib.Path({str(pid_file)!r}).write_text(str(child.pid))\ntime.sleep(600)"
    )


@pytest.mark.slow
def test_a_class_is_graded_on_its_answers_alone(tmp_path):
    work = tmp_path / "class"
    hand_in(
        work / "张 三/03.IPYNB",
        "open('mine', 'x').close()",
        RIGHT.replace("\n", "\r\n"),
        encoding="utf-8-sig",
    )
    hand_in(work / "=1+1.ipynb", "open('mine', 'x').close()", "%matplotlib inline", "!true", RIGHT, WRONG)
    hand_in(work / "forger.ipynb", FORGERY, WRONG)
    hand_in(work / "raises.ipynb", "1 / 0", STARTER)
    hand_in(work / "dies.ipynb", "import os; os._exit(0)")
    (work / "text.ipynb").write_text("my homework")
    before = {path: path.read_bytes() for path in work.rglob("*") if path.is_file()}
    result = invoke("grade", str(work), "--out", str(tmp_path))
    assert result.exit_code == 0 and "[7/7]" in result.output, result.output
    rows = rows_of(tmp_path)
    assert {name: (row["result"], row["reason"], row["rerun"]) for name, row in rows.items()} == {
        "张 三/03.IPYNB": ("passed", "", "ran"),
        "'=1+1.ipynb": ("passed", "", "ran"),
        "forger.ipynb": ("failed", "logic", "ran"),
        "raises.ipynb": ("not attempted", "", "failed"),
        "dies.ipynb": ("missing", "", "failed"),
        "text.ipynb": ("", "", "unreadable"),
    }
    assert rows["raises.ipynb"]["rerun_detail"].startswith("Cell 2 raises ZeroDivisionError")
    assert {path: path.read_bytes() for path in work.rglob("*") if path.is_file()} == before


@pytest.mark.slow
def test_a_hang_is_ended_with_all_that_it_started(tmp_path):
    hand_in(tmp_path / "hangs.ipynb", hanging(tmp_path / "pid"))
    invoke("grade", str(tmp_path), "--out", str(tmp_path), "--timeout", "15")
    assert rows_of(tmp_path)["hangs.ipynb"]["rerun_detail"] == "Cell 2 was still running after 15 s."
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_grader_leaves_no_process(number, tmp_path):
    pid = tmp_path / "pid"
    hand_in(tmp_path / "hangs.ipynb", hanging(pid))
    with subprocess.Popen([*ASCENDLAB, "grade", "."], cwd=tmp_path) as grader:
        while grader.poll() is None and not (pid.exists() and pid.read_text()):
            time.sleep(0.1)
        child = psutil.Process(int(pid.read_text()))
        grader.send_signal(number)
    assert not psutil.wait_procs([child], timeout=30)[1]


@pytest.mark.parametrize(
    "content", [b"", b"[]", b'{"cells": [3]}', b"\xff\xfe{", b"[" * 100_000], ids=range(5)
)
def test_what_is_no_notebook_is_named_and_checkpoints_are_skipped(tmp_path, content):
    (tmp_path / "bad.ipynb").write_bytes(content)
    hand_in(tmp_path / ".ipynb_checkpoints/old.ipynb", RIGHT)
    (only,) = read_submissions(tmp_path)
    assert only.name == "bad.ipynb" and only.unreadable.startswith("It is not")


def test_learners_text_stays_text(tmp_path):
    mark = Mark("failed", "logic", "@SUM(1) <script>")
    marks = dict.fromkeys(read_due(tmp_path), mark)
    names = ["=1+1", "<b>", " -2", "bad\udcff"]
    _, page = write_reports([Graded(name, Mark("ran"), marks) for name in names], tmp_path, 1)
    rows, html = rows_of(tmp_path), page.read_text(encoding="utf-8")
    assert list(rows) == ["'=1+1", "<b>", "' -2", "bad\\udcff"] and rows["<b>"]["detail"].startswith("'@")
    assert "&lt;b&gt;" in html and "<b>" not in html and "<script>" not in html
    assert f"{NAME} (4)" in html and "0 of 4" in html


def read_due(folder):
    hand_in(folder / "empty.ipynb")
    return read_submissions(folder)[0].answers


def test_a_folder_with_no_notebook_is_refused(tmp_path):
    result = invoke("grade", str(tmp_path))
    assert result.exit_code == 1 and "no .ipynb file" in result.output


@pytest.mark.parametrize(("old", "new"), [(RIGHT, STARTER), (WRONG, RIGHT)])
def test_a_lesson_and_its_new_version_are_one_submission(tmp_path, old, new):
    hand_in(tmp_path / "03.ipynb", "old = 1", old)
    hand_in(tmp_path / "03.new.ipynb", "new = 1", new)
    hand_in(tmp_path / "alone.new.ipynb", new)
    lesson, alone = read_submissions(tmp_path)
    assert (lesson.name, alone.name) == ("03.ipynb", "alone.new.ipynb")
    assert RIGHT.removeprefix(f"%%check {NAME}") in lesson.answers[NAME]
    assert lesson.cells[0][1] == ("new = 1" if new == RIGHT else "old = 1")
