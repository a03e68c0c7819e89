"""Operator projects, from Python and from the command line."""

import os
import shlex
import shutil
import signal
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from ascendlab import projects, verify, workbook
from ascendlab.course.catalogue import find_exercise
from ascendlab.course.tasks.answer_files import folder_with
from ascendlab.course.tasks.project import split_files
from ascendlab.errors import ArgumentError
from ascendlab.stand_in.tree import ensure_tree
from tests.commands import ASCENDLAB, execute, invoke
from tests.npu.toolkits import run

ADD = workbook.data("operator_project/AddCustom")
PROJECTS = Path(__file__).parent.parent / "projects"
pytestmark = pytest.mark.usefixtures("backend", "opp")


@pytest.fixture
def golden(tmp_path):
    """As Windows saves it, beside a file that it imports."""
    folder = tmp_path / "我的 'golden'"
    folder.mkdir()
    (folder / "sibling_of_golden.py").write_text("def plus(a, b):\n    return a + b\n")
    lines = [
        "from sibling_of_golden import plus  # 真值",
        "def add(x, y): return plus(x, y)",
        "def wrong(x, y): return x + y + (x.size > 20)",
        "def raises(x, y): return x + y[5]",
        "def total(x, y): return (x + y).sum()",
    ]
    (folder / "真值.py").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    return folder / "真值.py"


def command(*arguments):
    return invoke("verify", ADD, "--max-size", 33, *arguments)


def test_the_command_passes_every_declared_dtype(golden):
    result = command("--reference", f"{golden}:add")
    assert result.exit_code == 0 and "float16 and float32" in result.stdout


@pytest.mark.slow
def test_its_last_line_runs_just_the_failing_case_in_a_shell(golden):
    first = command("--reference", f"{golden}:wrong", "--seed", 5)
    assert first.exit_code == 1 and "(21,)" in first.stdout
    line = first.stdout.splitlines()[-1]
    again = execute("bash", "-c", line)
    assert again.returncode == 1 and again.stderr.count("0 of 1") == 1
    assert (
        again.stdout.splitlines()[0].partition("(21,)")[2]
        == first.stdout.splitlines()[0].partition("(21,)")[2]
    )
    fixed = invoke(*shlex.split(line.replace(":wrong", ":add"))[1:])
    assert fixed.exit_code == 0 and "in 1 case " in fixed.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["raises"], 2, '真值.py", line 4, in raises'),
        (["absent"], 2, "It has: add, wrong, raises, total."),
        (["add", "--attr", "alpha=1"], 2, "`alpha` is not one of"),
        (["add", "--attr", "alpha"], 2, "NAME=VALUE"),
        (["add", "--dtype", "int8"], 2, "It has: float16 float32"),
        (["total"], 1, "inference gives [(2,)]"),
        (["add", "--broadcast", "--dtype", "fp16"], 1, "`x` float16 (1,); `y` float16 (2,)"),
    ],
)
def test_the_command_names_the_cause(golden, arguments, status, words):
    result = command("--reference", f"{golden}:{arguments[0]}", *arguments[1:])
    assert (
        result.exit_code == status and words in result.output and "ascendlab/verifying" not in result.output
    )


def test_a_syntax_error_is_shown_at_its_line(golden):
    golden.write_text("import numpy\ndef add(x, y)\n")
    result = command("--reference", f"{golden}:add")
    assert result.exit_code == 2 and "line 2" in result.output and "SyntaxError" in result.output


@pytest.mark.slow
def test_a_project_that_does_not_compile_fails(tmp_path):
    kernel = shutil.copytree(ADD, tmp_path / "Add") / "op_kernel/add_custom.cpp"
    kernel.write_text(kernel.read_text().replace("Add(z,", "Ad(z,"))
    result = verify(tmp_path / "Add", np.add)
    assert result.reason == "compile-error" and "Ad(z," in result.findings[0].place.text


@pytest.mark.slow
def test_attributes_optional_dynamic_and_fixed_inputs():
    absent = []

    def affine(x, bias=None, *, scale, negate, word, marks):
        absent.append(bias is None)
        y = x * (-scale if negate else scale)
        return y if bias is None else y + bias, [*marks, 0, ord(word[0])]

    def fill(dims, value):
        return np.where(np.arange(dims.prod()) % 2, 0, value).reshape(dims)

    sampler, small = PROJECTS / "sampler", {"max_size": 9}
    attributes = {"scale": "2", "negate": "true", "marks": "[4, -5]"}
    assert verify(sampler, affine, name="Affine", attributes=attributes, **small) and set(absent) == {
        True,
        False,
    }
    with pytest.raises(ArgumentError, match="`scale` .float. has no default"):
        verify(sampler, affine, name="Affine")
    accumulate = projects.load(sampler, "Accumulate")
    assert verify(accumulate, lambda total, terms: total + sum(terms), shapes="N", **small)
    assert (
        len(verify(accumulate, lambda total, terms: total + terms[0], shapes="N", **small).inputs["terms"])
        == 2
    )
    assert verify(sampler, fill, name="Fill", attributes={"dims": "3,4"})


@pytest.mark.slow
def test_layer_norm_with_three_outputs():
    def layer_norm(x, gamma, beta=0, epsilon=None):
        mean, rstd = x.mean(-1), 1 / np.sqrt(x.var(-1) + epsilon)
        return (x - mean[..., None]) * rstd[..., None] * gamma + beta, mean, rstd

    shapes = {"x": "...,N", "gamma": "N", "beta": "N"}
    result = verify(PROJECTS / "layer_norm", layer_norm, shapes=shapes, dtypes="float16", max_size=260)
    assert result.passed, result


@pytest.mark.slow
def test_a_tiling_function_may_refuse_only_empty_inputs():
    result = verify(PROJECTS / "sampler", np.positive, name="Faulty", attributes={"fault": "refuse"})
    assert result.reason == "tiling-failed" and "--multiple-of" in repr(result)
    result = verify(PROJECTS / "matmul", np.matmul, shapes={"a": "3,K", "b": "K,5"}, max_size=200)
    assert result.passed and "refuses empty inputs" in repr(result)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "reason"),
    [("", ""), ("const_cast<int32_t*>(x)[i] = 77;", "input-modified"), ("y[0] = 0;", "logic")],
)
def test_an_ai_cpu_operator(edit, reason):
    exercise = find_exercise("ai-cpu-histogram")
    text = exercise.solution.replace("++y[x[i]];", f"++y[x[i]]; {edit}")
    result = verify(
        folder_with(split_files(text) | exercise.given),
        lambda x, bins: np.bincount(x[(x >= 0) & (x < bins)], minlength=bins),
        attributes={"bins": 4},
        max_size=20,
    )
    assert result.reason == reason


@pytest.mark.slow
def test_the_npu_backend_by_its_stand_in(golden):
    def on_npu(function, *more):
        arguments = ["verify", str(ADD), "--reference", f"{golden}:{function}", *more]
        return run(ensure_tree().root, "-m", "ascendlab", *arguments)

    passing, failing = on_npu("add", "--case", "float16:3x37:edge"), on_npu("wrong", "--case", "float32:21")
    assert (passing.returncode, failing.returncode) == (0, 1), passing.said + failing.said
    assert all("not hardware" in one.stdout and "no checker" in one.stdout for one in (passing, failing))


@pytest.mark.slow
def test_ctrl_c_ends_it_quietly(golden, request):
    arguments = [*ASCENDLAB, "verify", ADD, "--reference", f"{golden}:add"]
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    request.addfinalizer(partial(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, lambda *_: None)))
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        assert any(line.startswith("Verifying") for line in process.stderr)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("", 130)
