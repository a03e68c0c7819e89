"""What release 0.1 (commit fc5106d) wrote still opens. Never write the files in release_0_1/ again."""

import csv
import errno
import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

from ascendlab import acl, course, projects, viz
from ascendlab.course.catalogue import find_exercise
from ascendlab.course.checking import is_starter
from ascendlab.course.grading.marks import Graded, Mark
from ascendlab.course.grading.reports import write_reports
from ascendlab.findings import Finding
from ascendlab.findings.report import Report
from ascendlab.stand_in.default_opp import default_opp
from ascendlab.trace import Launch
from tests.commands import execute, invoke

RELEASE = Path(__file__).with_name("release_0_1")
ROOT = Path(__file__).parents[2]
X = np.arange(6, dtype=np.float32).reshape(2, 3)
CALL = """
import numpy as np
from ascendlab import projects
print(projects.operator("AddCustom")(np.ones(3, "f"), np.ones(3, "f")))"""


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(RELEASE, tmp_path / "stored")


def test_a_model(backend):
    acl.load_models(RELEASE / "models")
    out = acl.DeviceArray(X.shape, X.dtype)
    acl.run_model("Adds", [acl.DeviceArray.from_numpy(X)], [out], {"value": 1.5})
    acl.synchronize()
    assert np.array_equal(out.numpy(), X + 1.5)


def test_a_package(opp, found):
    assert execute("sh", RELEASE / "package.run").stdout.endswith("SUCCESS\n")
    assert np.array_equal(projects.operator("AddCustom")(X, X), X + X) and found == []


def test_a_saved_launch():
    launch = Launch.load(RELEASE / "launches/001_fill.launch")
    assert (launch.kernel, launch.output) == ("fill", "filled\n")
    assert [(finding.kind, finding.line) for finding in launch.findings] == [("copy-truncated", 10)]
    assert launch.timeline().bytes_written == 32 and viz.pipeline(launch).figure()


def test_progress(home):
    shutil.copy(RELEASE / "progress.json", home)
    states = course.progress().states
    assert (states["reverse"], states["squared-difference"], states["row-max"]) == (
        "passed",
        "tried",
        "to do",
    )


def test_a_run_report_is_read_and_written_as_it_was(stored):
    fields = json.loads((stored / "run_report.json").read_text())
    findings = list(map(Finding.from_json, fields["findings"]))
    Report(findings, fields["launches"], 0, device=fields["device"]).write(stored / "run_report.json")
    assert (stored / "run_report.json").read_bytes() == (RELEASE / "run_report.json").read_bytes()


def test_a_self_test_report_keeps_its_fields(stored, backend):
    path = stored / "selftest.json"
    assert invoke("selftest", "--op", "tanh", "--via", "aclnn", "--report", path).exit_code == 0
    old, new = (json.loads(one.read_text()) for one in (RELEASE / "selftest.json", path))
    assert (
        new["version"] == 1
        and new.keys() == old.keys()
        and new["checks"][0].keys() == old["checks"][0].keys()
    )


def test_grades_keep_their_columns(stored):
    [old] = csv.DictReader((RELEASE / "grades/grades.csv").read_text("utf-8-sig").splitlines())
    graded = Graded("02.ipynb", Mark("ran"), {"reverse": Mark("passed", detail=old["detail"])})
    sheet, _ = write_reports([graded], stored / "grades", 1)
    assert sheet.read_bytes() == (RELEASE / "grades/grades.csv").read_bytes()


@pytest.mark.parametrize("edited", [False, True])
def test_a_workbook_gets_the_new_lesson(stored, home, edited):
    name = "notebooks/36_capstone_sinh.ipynb"
    lesson, notebook = stored / "workbook" / name, json.loads((RELEASE / "workbook" / name).read_bytes())
    notebook["metadata"]["language_info"]["version"] = "3.12.1"
    notebook["cells"][1].update(outputs=[], execution_count=40)
    notebook["cells"].append({"cell_type": "code", "source": ["answer = 42"] * edited})
    lesson.write_text(saved := json.dumps(notebook))
    said = invoke("lab", stored / "workbook", "--copy-only").output
    new = lesson.with_suffix(".new.ipynb") if edited else lesson
    given, ours = (
        [cell["source"] for cell in json.loads(one.read_bytes())["cells"]] for one in (new, ROOT / name)
    )
    assert given == ours and new.name in said
    assert (lesson.read_text("utf-8") == saved) == edited


def test_projects_in_the_old_place_reach_the_workbook(home, tmp_path):
    mine = home / "scratch/31/ops/image/row_max/kernel.cpp"
    mine.parent.mkdir(parents=True)
    mine.write_text("// 我的算子", encoding="utf-8")
    assert "have been copied" in invoke("lab", tmp_path / "book", "--copy-only").output
    copied = tmp_path / "book/projects/31/ops/image/row_max/kernel.cpp"
    assert copied.read_bytes() == mine.read_bytes()
    copied.write_text("// edited since")
    assert "have been copied" not in invoke("lab", tmp_path / "book", "--copy-only").output
    assert copied.read_text() == "// edited since"


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_later_edits_in_the_old_place_come_beside_and_a_deleted_project_stays_deleted(home, tmp_path):
    book, mine = tmp_path / "book", home / "scratch/30/Axpy/kernel.cpp"
    write(mine, "first")
    invoke("lab", book, "--copy-only")
    shutil.rmtree(book / "projects")
    invoke("lab", book, "--copy-only")
    assert not (book / "projects").exists()
    mine.write_text("second")
    assert "Axpy/kernel.cpp" in invoke("lab", book, "--copy-only").output
    assert os.listdir(book / "projects") == ["30-earlier-1"]
    assert (book / "projects/30-earlier-1/Axpy/kernel.cpp").read_text() == "second"


def test_only_builds_and_installs_are_left_behind_and_they_are_named(home, tmp_path):
    own = ["A/build/notes.txt", "A/op_host/build", "A/vendors/mine.h"]
    for name in (*own, "B/build/CMakeCache.txt", "ops/vendors/customize/.versions/1"):
        write(home / "scratch/30" / name)
    said, copy = invoke("lab", tmp_path / "book", "--copy-only").output, tmp_path / "book/projects/30"
    assert sorted(str(path.relative_to(copy)) for path in copy.rglob("*") if path.is_file()) == own
    assert "B/build" in said and "ops/vendors" in said


def test_an_old_lesson_is_named_and_its_project_is_saved_before_it_is_deleted(home, tmp_path, monkeypatch):
    book, mine = tmp_path / "book", home / "scratch/31/ops/kernel.cpp"
    first, deletes = (
        'from ascendlab import workbook; work = workbook.scratch("31")',
        'shutil.rmtree(work / "ops")',
    )
    write(book / "notebooks/31_ai_cpu.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": first}]}))
    assert invoke("lab", book, "--copy-only").output.count("is the old lesson") == 1
    monkeypatch.chdir(book / "notebooks")
    shell = InteractiveShell.instance()
    try:
        for text, cell in (("one", f"import shutil; {first}; {deletes}"), ("two", deletes)):
            write(mine, text)
            assert shell.run_cell(cell).success and not mine.exists()
    finally:
        InteractiveShell.clear_instance()
    assert sorted(path.read_text() for path in book.glob("projects/31*/ops/kernel.cpp")) == ["one", "two"]


def test_a_starter_that_has_changed_since_is_still_a_starter():
    for name, text in json.loads((RELEASE / "starters.json").read_bytes()).items():
        assert is_starter(find_exercise(name), f"\n{text}") and not is_starter(
            find_exercise(name), f"{text};"
        )


def test_packages_in_a_read_only_home_are_used_where_they_are(home, monkeypatch):
    def refuse(*arguments, **named):
        raise OSError(errno.EROFS, "Read-only file system")

    write(home / "cann/0.1.0-0000aaaa/opp/vendors/customize/file")
    monkeypatch.setattr(Path, "mkdir", refuse)  # Permissions would not stop root.
    assert default_opp() == home / "cann/0.1.0-0000aaaa/opp"


def test_packages_of_every_old_tree_move_to_the_default_place(home, opp):
    opp.rmdir()
    trees = [home / "cann" / name for name in ("0.1.0-0000aaaa", "0.1.0-1111bbbb")]
    for age, tree in enumerate(trees):
        os.environ["ASCEND_OPP_PATH"] = str(tree / "opp")
        for entry in projects.install(RELEASE / "package.run").parent.iterdir():
            os.utime(entry, (1000 - age, 1000 - age))
    del os.environ["ASCEND_OPP_PATH"]

    assert execute(sys.executable, "-c", CALL).stdout == "[2. 2. 2.]\n"
    vendors = home / "opp/vendors"
    assert (vendors / "config.ini").read_text() == "load_priority=customize,customize-0.1.0-1111bbbb\n"
    assert (
        trees[0] / "opp/vendors/customize/op_api/lib/libcust_opapi.so"
    ).is_file()  # For programs that link it.
    shutil.rmtree(home / "cann")
    script = 'eval "$(ascendlab env)"; ls "$ASCEND_HOME_PATH/opp/vendors"; source "$0"; echo "$ASCEND_CUSTOM_OPP_PATH"'
    lines = execute(
        "bash", "-c", script, vendors / "customize-0.1.0-1111bbbb/bin/set_env.bash"
    ).stdout.splitlines()
    assert "customize" in lines and lines[-1] == str(vendors / "customize-0.1.0-1111bbbb")
