"""Typing Ascend C in a real JupyterLab."""

import json

import pytest

from ascendlab.course.catalogue import all_exercises
from ascendlab.course.cells import check_cell_source
from tests.lab_page import NOTEBOOK, opened_lab, write_notebook
from tests.lab_server import eventually

pytestmark = pytest.mark.slow

HEAD = '%%ascendc\n#include "kernel_operator.h"\nusing namespace AscendC;\n'
FILL = f"""{HEAD}
// 写入12个1
extern "C" __global__ __aicore__ void fill(GM_ADDR z) {{
    GlobalTensor<float> out;
    out.SetGlobalBuffer((__gm__ float*)z);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 16 * sizeof(float));
    LocalTensor<float> ones = buffer.Get<float>();
    Duplicate(ones, 1.0f, 16);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out, ones, 12);
}}"""
TYPED = """__global__ __aicore__ void sum(__gm__ int* z,
                               int n) {
    for (int i = 0; i < n; ++i) {
        if (i > 1)
            *z += i;
        // *z = 0;
    }
}"""


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("我的 lab")
    write_notebook(folder / "typing.ipynb", ["", "", "", ""])
    with opened_lab(folder, settings={"completer-extension/manager": {"providerTimeout": 60_000}}) as lab:
        yield lab


@pytest.fixture
def lab(opened):
    opened.open("typing.ipynb")
    return opened


def is_cpp(lab, index):
    return lab.cell(index).locator(".cm-content").get_attribute("data-language") == "ascendc"


def test_a_kernel_cell_is_indented_commented_and_numbered_as_cpp(lab):
    keyboard = lab.page.keyboard
    lab.edit(0, "")
    keyboard.type("%%ascendc")
    for line in TYPED.splitlines():
        keyboard.press("Enter")
        keyboard.type(line.strip().removeprefix("// "))
        if "//" in line:
            keyboard.press("Control+/")
    assert lab.source(0) == f"%%ascendc\n{TYPED}"
    assert lab.cell(0).locator(".cm-lineNumbers .cm-gutterElement:visible").last.inner_text() == "9"
    colours = (
        lab.cell(0)
        .locator(".cm-line span")
        .evaluate_all("all => all.map(one => getComputedStyle(one).color)")
    )
    assert len(set(colours)) >= 6

    lab.edit(0, "x = 1")
    keyboard.press("Control+/")
    assert lab.source(0) == "# x = 1" and not lab.cell(0).locator(".cm-lineNumbers").count()


def test_each_exercise_gets_the_editor_of_its_language(lab):
    for exercise in all_exercises().values():
        for answer in (exercise.starter, exercise.solution):
            for text in ("", check_cell_source(exercise, answer)):
                lab.page.evaluate(
                    f"{NOTEBOOK}.content.widgets[0].model.sharedModel.setSource({json.dumps(text)})"
                )
            assert is_cpp(lab, 0) == (exercise.language == "cpp"), exercise.name


def test_tab_completes_and_shift_tab_explains_before_any_cell_has_run(lab):
    lab.restart_kernel()
    lab.edit(0, FILL.replace("InitBuffer(buffer, 16 * sizeof(float));", "InitBuff"), line=11)
    lab.page.evaluate(
        f"{NOTEBOOK}.sessionContext.session.kernel.requestKernelInfo()"
    )  # As a learner takes a moment.
    lab.page.keyboard.press("Tab")
    lab.page.locator(".jp-Completer:visible").get_by_text("InitBuffer").click()
    eventually(lambda: "pipe.InitBuffer\n" in lab.source(0), "the completion")
    lab.edit(0, FILL.replace("Duplicate(ones, 1.0f, 16);", "ones."), line=13)
    lab.page.keyboard.press("Tab")
    offered = lab.page.locator(".jp-Completer:visible").inner_text()
    assert "GetValue" in offered and "Duplicate" not in offered and "#include" not in offered
    lab.keep_picture("completion")
    lab.page.keyboard.press("Escape")
    lab.edit(0, FILL.replace("12);", ""), line=15)
    lab.page.keyboard.press("Shift+Tab")
    lab.page.locator(".jp-Tooltip", has_text="count: how many, in elements").wait_for()
    lab.keep_picture("inspection")


def test_a_click_on_a_finding_goes_to_its_line(lab):
    lab.restart_kernel()
    lab.edit(0, f"# my first kernel\n{FILL}")
    lab.edit(1, FILL.replace("void fill", "void other"))
    lab.edit(2, "import numpy as np\nfill[1](np.zeros(12, np.float32));")
    *_, output = map(lab.run, range(3))
    output.get_by_text("cell [1], line 16").click()
    selection = f"{NOTEBOOK}.content.activeCellIndex + ':' + getSelection().toString().trim()"
    eventually(
        lambda: lab.page.evaluate(selection) == "0:DataCopy(out, ones, 12);", "the line to be selected"
    )
    for theme in ("Dark", "Light"):
        lab.set_theme(theme)
        lab.keep_picture(f"editor-{theme.lower()}")


def test_a_compile_error_looks_like_any_finding(lab):
    lab.edit(0, FILL.replace("Duplicate", "Duplicat"))
    output = lab.run(0)
    assert "line 13" in output.locator("a.ascendlab-place").first.inner_text()
    assert output.inner_text().strip().endswith("CompileError: the cell stopped with 1 error, shown above")
    output.scroll_into_view_if_needed()
    lab.keep_picture("compile-error")


def test_an_asc_file_is_ascend_c(opened):
    (opened.folder / "核 1.ASC").write_text("__global__ void f() {}")
    opened.open("核 1.ASC")
    opened.page.locator(".jp-FileEditor .cm-content[data-language=ascendc]").click()
    opened.page.keyboard.press("Control+/")
    assert opened.page.locator(".jp-FileEditor .cm-line").inner_text() == "// __global__ void f() {}"
