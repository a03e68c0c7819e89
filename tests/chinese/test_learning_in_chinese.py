"""What a learner reads in Chinese: kernel findings, `explain`, verdicts, views and the class view."""

import json
import os
import re
import sys

import numpy as np
import pytest

from ascendlab import course, ops, viz
from ascendlab.course.catalogue import all_exercises
from ascendlab.findings import to_text
from ascendlab.findings.kinds import all_kinds
from ascendlab.viz.sketch import MARGIN, Sketch
from ascendlab.viz.theme import LIGHT
from tests.commands import execute, invoke
from tests.kernels import test_catalogue, test_device_rules
from tests.viz import samples

pytestmark = pytest.mark.usefixtures("chinese")


def english_in(text):
    """Two lower-case words in a row, outside code and quoted source."""
    prose = re.sub(r"(?m)^ *\d+ \|.*|^    .*|`[^`]*`", "", text)
    return re.findall(r"\b[a-z]{2,} [a-z]{2,}\b", prose)


@pytest.mark.parametrize(
    "name", [n for n in test_catalogue.KINDS if n not in test_catalogue.FOUND_BY_COMPILING]
)
def test_a_kernels_finding_has_no_english_left(name, found):
    assert test_catalogue.kinds_found(f"wrong_{name}", test_catalogue.KINDS[name].wrong) == [name]
    text = to_text(found[0])
    assert text.startswith(f"{found[0].severity}[{name}]: ") and "= 在NPU上：" in text
    assert english_in(text) == []


def test_the_front_ends_findings_have_no_english_left():
    lines = [
        line
        for line, words in test_device_rules.REFUSED.items()
        if words not in ("__gm__", "copied whole", "static_cast")
    ]
    for start in range(0, len(lines), 10):
        body = "\n".join(f"{{ {line} }}" for line in lines[start : start + 10])
        findings = test_device_rules.errors_of(f"{test_device_rules.AROUND}{test_device_rules.START}{body}}}")
        assert english_in("\n".join(map(to_text, findings))) == []


def test_a_finding_keeps_its_numbers(found):
    test_catalogue.kinds_found("wrong_copy-truncated", test_catalogue.KINDS["copy-truncated"].wrong)
    assert sorted(re.findall(r"\d+", found[0].message)) == ["48", "50"]


@pytest.mark.parametrize("name", all_kinds())
def test_explain_has_no_english_left(name):
    shown = invoke("explain", name)
    assert shown.exit_code == 0 and "在NPU上" in shown.output and english_in(shown.output) == []


def test_verdicts(home):
    exercise = all_exercises()["reverse"]
    assert (
        repr(course.check("reverse", course.solution("reverse"))) == "通过：9个用例全部正确，没有任何诊断。"
    )
    wrong = repr(course.check("reverse", exercise.answers("wrong")["wrong/missing--drops-the-tail.asc"].text))
    assert wrong.startswith("尚未通过：最小的失败用例是“1个元素、1个核”。") and english_in(wrong) == []


@pytest.mark.slow
def test_views_speak_chinese_and_draw_all_of_it(found):
    launch, z, expected = samples.add(2048, 4, stride=384)
    x = np.ones(8, np.float32)
    views = [
        viz.access_map(launch, got=z, expected=expected),
        viz.pipeline(launch, bar=3),
        viz.matmul_tiling(),
        viz.tiling(cores=40, length=100_000),
        viz.host(lambda: ops.add(x, x, via="aclnn")),
    ]
    for unusual in samples.unusual().values():
        views += [draw(unusual) for draw in (viz.pipeline, viz.stepper, viz.access_map, viz.tiling)]
    for view in views:
        assert english_in(view.summary) == [] and re.search("[一-鿿]", view.summary)
        assert view._sketch(LIGHT).undrawn == {}
    assert "384个元素从未写入：[1664:2048]。" in views[0].summary


def test_the_tiling_view_knows_which_memory_overflowed(found):
    assert "放不下下一个缓冲区" in viz.tiling(samples.add(1 << 18, 1, tile=1 << 15)[0]).summary


def test_a_chinese_paragraph_wraps_and_no_line_starts_with_a_stop(monkeypatch):
    sketch, rows = Sketch(LIGHT, 10 * 12 + 2 * MARGIN), []
    monkeypatch.setattr(sketch, "text", lambda x, y, text, *_, **__: rows.append(text.strip()))
    sketch.paragraph("一二三四五六七八九十，甲乙丙丁`DataCopy`完。")
    assert rows == ["一二三四五六七八九", "十，甲乙丙丁", "DataCopy完。"]


def test_lab_opens_the_chinese_edition_in_chinese(tmp_path, monkeypatch):
    started = []
    monkeypatch.setenv("ASCENDLAB_LANG", "en")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "execve", lambda *arguments: started.append(arguments))
    assert invoke("lab", "教程", "--lang", "ZH").exit_code == 0
    _, command, environment = started[0]
    assert "--LabApp.default_url=/lab/tree/notebooks/zh/00_start_here.ipynb" in command
    assert (
        environment["ASCENDLAB_LANG"] == "zh"
        and (tmp_path / "教程/notebooks/zh/00_start_here.ipynb").exists()
    )


@pytest.mark.slow
def test_a_chinese_notebook_is_graded_into_a_chinese_class_view(tmp_path):
    assert invoke("lab", tmp_path / "all", "--solutions", "--copy-only").exit_code == 0
    (tmp_path / "班级").mkdir()
    lesson = json.loads((tmp_path / "all/notebooks/zh/02_hello_kernel.ipynb").read_bytes())
    (tmp_path / "班级/学员.ipynb").write_text(json.dumps(lesson))
    assert invoke("grade", tmp_path / "班级", "--out", tmp_path / "班级").exit_code == 0
    page = (tmp_path / "班级/grades.html").read_text("utf-8")
    assert '<html lang="zh">' in page and "✔ 通过" in page and "已运行" in page
    assert '"reverse","passed"' in (tmp_path / "班级/grades.csv").read_text("utf-8-sig")


@pytest.mark.slow
def test_a_learners_own_plot_has_its_glyphs():
    script = """
import io, warnings
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
warnings.filterwarnings("error", "Glyph")
InteractiveShell.instance().run_line_magic("load_ext", "ascendlab")
figure = Figure()
figure.suptitle("相对误差", weight="bold")
figure.savefig(io.BytesIO())
"""
    assert execute(sys.executable, "-c", script).returncode == 0
    assert "missing from" in execute(sys.executable, "-c", script, ASCENDLAB_LANG="en").stderr
