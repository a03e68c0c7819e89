"""The manual's examples run. Where one speaks of the reader's own kernel or arrays, the test supplies them."""

import shutil
import sys

import nbformat
import numpy as np
import pytest

import ascendlab
from ascendlab import kernels, ops
from ascendlab.course.exercise import read_exercise
from ascendlab.course.problems import problems_of
from ascendlab.files import cache_dir
from tests.commands import execute, output_of
from tests.manual import PAGES, ROOT, blocks, run_examples

TESTED_ELSEWHERE = {
    "c-api.md",
    "frameworks.md",
    "pyacl.md",
    "python-api.md",
    "registers.md",
    "simt.md",
    "torch-npu.md",
    "verify.md",
}
SCALE = """#include "kernel_operator.h"
__global__ __aicore__ void scale(__gm__ half* x, __gm__ half* z, uint32_t tile) {
    AscendC::GlobalTensor<half> in, out;
    in.SetGlobalBuffer(x + AscendC::GetBlockIdx() * tile);
    out.SetGlobalBuffer(z + AscendC::GetBlockIdx() * tile);
    AscendC::LocalTensor<half> local(AscendC::TPosition::VECCALC, 0, tile);
    AscendC::DataCopy(local, in, tile);
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::Muls(local, local, half(2), tile);
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::DataCopy(out, local, tile);
}
"""


def lessons_add_custom():
    cells = nbformat.read(ROOT / "notebooks/03_add_custom.ipynb", 4).cells
    source = next(cell.source for cell in cells if cell.source.startswith("%%ascendc"))
    kernel = kernels.compile(source.removeprefix("%%ascendc")).add_custom
    x, y, z = np.random.default_rng(0).uniform(1, 2, (3, 16384)).astype(np.float16)
    return {"ascendlab": ascendlab, "add_custom": kernel, "x": x, "y": y, "z": z}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["README.md", "docs/kernels.md", "docs/host.md", "docs/projects.md"])
def test_examples_that_check_themselves(page, found):
    assert "assert " in "".join(blocks(page))
    run_examples(page)
    assert found == []


def test_exercises(tmp_path):
    (tmp_path / "row-sum").mkdir()
    (tmp_path / "row-sum/exercise.toml").write_text('version = 1\nlevel = "blank"\nkernel = "row_sum"')
    (tmp_path / "row-sum/reference.py").write_text(*blocks("docs/exercises.md"))
    problems = problems_of(read_exercise(tmp_path / "row-sum"), 0)
    assert [(one.values.shape, one.dtype) for problem in problems for one in problem.wanted] == [
        ((rows,), np.float32) for rows in (1, 3, 40)
    ]


def test_timing(found, tmp_path):
    names = run_examples("docs/timing.md", **lessons_add_custom())
    assert names["launch"].timeline().estimated_us == names["timeline"].estimated_us > 0
    assert (tmp_path / "add.json").stat().st_size > 1000 and found == []


def test_views(found):
    given = lessons_add_custom()
    launch = given["add_custom"][8](given["x"], given["y"], given["z"])
    scale = kernels.compile(SCALE).scale
    run_examples("docs/views.md", **given, ops=ops, before=launch, after=launch, scale=scale)
    assert found == []


def test_example_kernels(found):
    names = run_examples("docs/example-kernels.md")
    assert (names["z"] == 2 + 0.5 * 40).all() and names["ran"] and found == []


def test_cube(found):
    product = kernels.load(ROOT / "tests/cube/matmul.asc", defines={"ASCENDC_CUBE_ONLY": 1}).of_float16

    class MyKernel:
        def __getitem__(self, blocks):
            return lambda *arguments: product[blocks](*arguments, 0, 0, 0)

    a, b = np.ones((1000, 500), np.float16), np.ones((500, 700), np.float16)
    bias, c = np.ones(700, np.float32), np.zeros((1000, 700), np.float32)
    run_examples("docs/cube.md", ascendlab=ascendlab, my_kernel=MyKernel(), a=a, b=b, bias=bias, c=c)
    assert (c == 501).all() and found == []


@pytest.mark.slow
def test_hardware():
    script = blocks("docs/hardware.md", "sh")[0].replace("selftest", "selftest --op tanh")
    example = "import ascendlab, numpy\nfrom ascendlab import ops\nx = numpy.ones(100, 'f')\n"
    example += blocks("docs/hardware.md")[0] + "print(result)"
    printed = output_of("bash", "-ec", f'{script}python -c "$0"', example)
    assert "agree" in printed and "disagree" not in printed


@pytest.mark.slow
def test_extending(tmp_path):
    for folder in ("ascendlab", "tools", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "README.md", tmp_path)
    checks, changed = [], []
    for before, text in blocks("docs/extending.md", r"\w+", with_lead=True):
        if before.startswith(("Append to `", "Create `")):
            file = tmp_path / before.split("`")[1]
            assert file.exists() == before.startswith("Append")
            with file.open("a", encoding="utf-8") as source:
                source.write(text)
            changed.append(file.suffix)
        elif before.startswith("Change `"):
            file = tmp_path / before.split("`")[1]
            kept, added = (line[1:] for line in text.splitlines(keepends=True))
            assert file.read_text("utf-8").count(kept) == 1
            file.write_text(file.read_text("utf-8").replace(kept, kept + added), "utf-8")
        elif text.startswith("python "):
            output_of(sys.executable, *text.split()[1:], cwd=tmp_path)
        else:
            checks.append(text)
    assert sorted(changed) == [".cpp", ".h", ".h", ".py"] and len(checks) == 2
    result = execute(
        sys.executable,
        "-c",
        "".join(checks),
        cwd=tmp_path,
        ASCENDLAB_HOME=str(tmp_path / "home"),
        ASCENDLAB_CACHE=str(cache_dir()),
    )
    assert result.returncode == 0, result.stderr
    assert "| `Square` |" in (tmp_path / "docs/instructions.md").read_text("utf-8")


def test_no_page_with_python_is_left_out():
    source = (ROOT / "tests/test_examples.py").read_text("utf-8")
    with_python = {page.name for page in PAGES if blocks(page) and "zh-CN" not in page.name}
    assert {name for name in with_python - TESTED_ELSEWHERE if f'{name}"' not in source} == set()
