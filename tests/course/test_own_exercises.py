"""An instructor's exercise, from `ascendlab new exercise` to the class view."""

import csv
import re
import shutil
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from ascendlab import course
from ascendlab.course.catalogue import find_exercise
from ascendlab.course.problems import problems_of
from ascendlab.errors import ArgumentError
from tests.commands import invoke

SQUARE = "Mul(zTile, xTile, xTile, count);\n        Adds(zTile, zTile, 1.0f, count);"
NAIVE = "Exp(zTile, xTile, count); Adds(zTile, zTile, 1.0f, count); Ln(zTile, zTile, count);"
SAFE = (
    "Abs(zTile, xTile, count); Muls(zTile, zTile, -1.0f, count); Exp(zTile, zTile, count);\n"
    "Adds(zTile, zTile, 1.0f, count); Ln(zTile, zTile, count);\n"
    "Maxs(xTile, xTile, 0.0f, count); Add(zTile, zTile, xTile, count);"
)
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("home")]


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


@pytest.fixture
def triple(tmp_path, monkeypatch):
    """An exercise that builds nothing."""
    folder = tmp_path / "我的 练习" / "Triple"
    (folder / "wrong").mkdir(parents=True)
    files = {
        "exercise.toml": 'version = 1\nlevel = "repair"\nfunction = "triple"  # 三倍\n',
        "statement.md": "# 三倍\n\nReturn `3 * x`.\n",
        "starter.py": "def triple(x):\n    return x\n",
        "solution.py": "def triple(x):\n    return 3 * x\n",
        "wrong/logic--doubles.py": "def triple(x):\n    return 2 * x\n",
        "reference.py": "from ascendlab.course import Case, sample\ndef reference(x):\n    return x + x + x\n"
        "def cases(rng):\n    yield Case({'x': sample(rng, 9)})\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8-sig", newline="\r\n")
    monkeypatch.setenv("ASCENDLAB_EXERCISES", str(folder.parent))
    return folder


def test_from_a_new_exercise_to_the_class_view(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "第一周 week/softplus"
    assert invoke("new", "exercise", folder).exit_code == 0
    assert invoke("exercise", "prove", folder).exit_code == 0

    edit(folder / "reference.py", "np.square(x) + 1", "np.logaddexp(0, x)")
    assert "✘ softplus: solution.asc" in invoke("exercise", "prove", folder).output
    template = (folder / "solution.asc").read_text()
    naive, safe = template.replace(SQUARE, NAIVE), template.replace(SQUARE, SAFE)
    shutil.rmtree(folder / "wrong")
    (folder / "wrong").mkdir()
    (folder / "wrong/overflow--naive.asc").write_text(naive)
    (folder / "solution.asc").write_text(safe)
    shutil.copy(folder / "solution.asc", folder / "solution.asc.bak")
    assert "with seed 0 it passes" in invoke("exercise", "prove", folder).output
    edit(folder / "kept_back.py", "high=8", "high=8, edges=(200,)")
    assert invoke("exercise", "prove", folder.parent).exit_code == 0

    assert invoke("exercise", "handout", folder).exit_code == 0
    handed_out = "".join(path.read_text() for path in (tmp_path / "handout").rglob("*") if path.is_file())
    assert "Maxs" not in handed_out and "(200,)" not in handed_out

    notebook = nbformat.read("handout/softplus.ipynb", 4)
    answer = notebook.cells[-1]
    launch = "import numpy as np\nz = np.zeros(1, 'f')\nsoftplus_custom[1](np.zeros(1, 'f'), z, 1)\nprint(z)"
    notebook.cells += [new_code_cell(launch), new_code_cell("course.solution('softplus')")]
    answer.source = f"# 我的答案\n%%check softplus\n{naive}"
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": "handout"}}).execute()
    assert answer.outputs[0].data["text/plain"].startswith("Passed")
    assert notebook.cells[-2].outputs[0].text.startswith("[0.693147")
    assert "was not handed out" in notebook.cells.pop().outputs[0].evalue

    (tmp_path / "class").mkdir()
    nbformat.write(notebook, "class/li_si.ipynb.json")
    answer.source = f"%%check Softplus\n{safe}"
    with zipfile.ZipFile("class/20260001.zip", "w") as archive:
        archive.writestr("softplus.ipynb", nbformat.writes(notebook))
    (tmp_path / "roster.csv").write_text("学号,姓名\n20260001,张三\n20260002,Li Si\n20260003,王五\n", "gbk")
    result = invoke("grade", "class", "--exercises", "第一周 week", "--roster", "roster.csv")
    assert result.exit_code == 0 and "Nothing was handed in by '20260003 王五'" in result.output, (
        result.output
    )
    grades, learners = (
        list(csv.DictReader((tmp_path / "grades" / name).read_text("utf-8-sig").splitlines()))
        for name in ("grades.csv", "learners.csv")
    )
    assert [(row["reason"], row["rerun"]) for row in grades] == [("", "ran"), ("overflow", "ran")]
    assert [(row["learner"], row["state"], row["softplus"]) for row in learners] == [
        ("20260001 张三", "graded", "passed"),
        ("20260002 Li Si", "graded", "failed"),
        ("20260003 王五", "handed in nothing", "missing"),
    ]
    assert re.search(r"王五</th>\s*<td[^>]*>handed in nothing", (tmp_path / "grades/grades.html").read_text())


def test_files_as_windows_saves_them_work_and_edits_count_at_once(triple):
    assert invoke("exercise", "prove", triple).exit_code == 0
    assert course.check("TRIPLE", course.solution("triple")).passed
    assert course.progress().states["triple"] == "passed"
    edit(triple / "reference.py", "x + x + x", "x + x")
    assert course.check("triple", course.solution("triple")).reason == "logic"


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("exercise.toml", "version = 1", "version = 2", "for a newer ascendlab"),
        ("exercise.toml", "level", "levle", "`levle`"),
        ("exercise.toml", '"repair"', "repair", "line 2"),
        ("exercise.toml", "function", 'kernel = "k"\nfunction', "exactly one of"),
        ("exercise.toml", "function", 'without = ["aclnnAd"]\nfunction', "`aclnnAd`, which is no function"),
        ("exercise.toml", "function", 'as_given = ["w"]\nfunction', "`w`, which is no array"),
        ("statement.md", "# ", "", "must start with a title"),
        ("reference.py", "x + x + x", "y", "line 3, in reference"),
        ("reference.py", "def reference", "def golden", "must define the function `reference`"),
        ("reference.py", "yield Case({'x': sample(rng, 9)})", "return []", "must give 1 to 1,000"),
        (
            "reference.py",
            "sample(rng, 9)",
            "sample(__import__('numpy').random.default_rng(), 9) * 0",
            "constant",
        ),
        ("reference.py", "sample(rng,", "sample(__import__('numpy').random.default_rng(1),", "Every seed"),
        ("reference.py", "def cases", "def judge(launch): pass\ndef cases", "`judge` takes `launch`"),
        ("wrong/logic--doubles.py", "2 * x", "3 * x", "it passes"),
        ("wrong/logic--doubles.py", "2 * x", "1 / 0", "fails as `exception`"),
    ],
)
def test_a_slip_in_an_exercise_is_named(triple, file, old, new, words):
    edit(triple / file, old, new)
    result = invoke("exercise", "prove", triple)
    assert result.exit_code == 1 and words in result.output and "Traceback" not in result.output


def test_a_kernels_case_can_have_a_tiling_struct(triple):
    edit(triple / "exercise.toml", "function", "kernel")
    edit(triple / "reference.py", "import Case,", "import Case, Output,")
    edit(triple / "reference.py", "9)}", "9), 'z': Output(), 'tiling': {'length': 9}}")
    [problem] = problems_of(find_exercise("triple"), 0)
    assert problem.label == "`x` float32 (9,); `tiling` = {'length': 9}; on 1 core"


def test_a_fault_in_the_reference_is_not_the_learners(triple):
    edit(triple / "reference.py", "x + x + x", "y")
    with pytest.raises(ArgumentError, match="NameError"):
        course.check("triple", "def triple(x): return 3 * x + 0")
    assert course.progress().states["triple"] == "to do"


def test_nothing_is_written_over_and_no_name_is_taken_twice(triple, tmp_path):
    before = (triple / "solution.py").read_bytes()
    assert "left alone" in invoke("new", "exercise", triple).output
    assert "left alone" in invoke("exercise", "handout", triple, "--out", triple).output
    assert (triple / "solution.py").read_bytes() == before
    assert "workbook has an exercise" in invoke("new", "exercise", tmp_path / "Reverse").output
    assert "cannot name an exercise" in invoke("new", "exercise", tmp_path / "a b").output
    triple.rename(triple.with_name("reverse"))
    with pytest.raises(ArgumentError, match="Two exercises are called `reverse`"):
        course.solution("reverse")


def test_a_copy_of_an_exercise_of_another_kind_works(tmp_path):
    assert invoke("new", "exercise", tmp_path / "份额", "--like", "fair-shares").exit_code == 0
    assert invoke("exercise", "prove", tmp_path / "份额").exit_code == 0
    assert invoke("exercise", "handout", tmp_path / "份额", "--out", tmp_path / "out").exit_code == 0
    nbformat.validate(nbformat.read(tmp_path / "out/份额.ipynb", 4))


def test_a_handout_that_would_not_work_is_not_written(triple, tmp_path):
    (triple / "formulas.py").write_text("THREE = 3")
    edit(triple / "reference.py", "def reference", "from formulas import THREE\ndef reference")
    result = invoke("exercise", "handout", triple, "--out", tmp_path / "out")
    assert "Put what it needs in given/" in result.output and not (tmp_path / "out").exists()
