"""The lessons with projects, run again after the learner has worked in them."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from ascendlab import course
from ascendlab.course.tasks.project import split_files

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
SOURCES = (".cpp", ".h", ".json", ".txt", ".md", ".py")
ROW_MAX = """#include "cpu_kernel.h"
namespace aicpu {
const char* const kRowMax = "RowMax";
struct RowMaxCpuKernel : CpuKernel {
    uint32_t Compute(CpuKernelContext& ctx) override {
        const float* x = static_cast<float*>(ctx.Input(0)->GetData());
        const int64_t rows = ctx.Output(0)->NumElements(), columns = ctx.Input(0)->NumElements() / rows;
        float* y = static_cast<float*>(ctx.Output(0)->GetData());
        for (int64_t i = 0; i < rows; ++i) y[i] = *std::max_element(x + i * columns, x + (i + 1) * columns);
        return 0;
    }
};
REGISTER_CPU_KERNEL(kRowMax, RowMaxCpuKernel);
}"""


def edit(path, old, new):
    assert re.search(old, path.read_text())
    path.write_text(re.sub(old, new, path.read_text()))


def multiply(folder):
    edit(folder / "AddCustom/op_kernel/add_custom.cpp", r"Add\(z, x, y", "Mul(z, x, y")
    return "agrees with NumPy: False"


def write_row_max(folder):
    mine = folder / "ops/image/row_max"
    (mine / "op_kernel_aicpu/row_max_aicpu.cpp").write_text("#include <algorithm>\n" + ROW_MAX)
    edit(mine / "op_kernel_aicpu/row_max.json", r'"input1".*', "")
    edit(mine / "op_host/row_max_infershape.cpp", r"\*y = \*x1", "*y = gert::Shape({x1->GetDim(0)})")
    return "agrees with NumPy: True"


def write_sinh(folder):
    for name, text in split_files(course.solution("sinh-capstone")).items():
        (folder / "Blank" / name).write_text(text)
    return "16,384 of 16,384 elements are right"


def run(number, book):
    notebook = nbformat.read(next(NOTEBOOKS.glob(f"{number}_*.ipynb")), 4)
    notebook.cells = [cell for cell in notebook.cells if not cell.source.startswith("%%check")]
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": book / "notebooks"}}).execute()
    return "".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", ()))


@pytest.mark.slow
@pytest.mark.parametrize(("number", "work"), [("30", multiply), ("31", write_row_max), ("36", write_sinh)])
def test_edits_take_effect_and_none_is_lost(number, work, tmp_path, home):
    book = tmp_path / "我的 练习"
    (book / "notebooks").mkdir(parents=True)
    before, folder = run(number, book), book / "projects" / number
    expected = work(folder)
    files = [
        path
        for path in folder.rglob("*")
        if path.suffix in SOURCES and not re.search(r"/(\.|build|vendors)", str(path.relative_to(book)))
    ]
    for path in files:
        path.write_bytes(path.read_bytes() + b"\n")
    edited = {path: path.read_bytes() for path in files}
    assert expected not in before and expected in run(number, book)
    assert len(files) > 5 and {path: path.read_bytes() for path in files} == edited
