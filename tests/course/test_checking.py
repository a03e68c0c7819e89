import json
import re
import subprocess
import sys

import numpy as np
import pytest

import ascendlab
from ascendlab import course, kernels
from ascendlab.course.catalogue import find_exercise
from ascendlab.emulator.aicore.wording import all_wordings
from ascendlab.errors import ArgumentError, AscendLabError
from ascendlab.verifying.expected import Expected, compare
from ascendlab.verifying.functions import Function
from ascendlab.verifying.reference import Answers, Tensor
from ascendlab.verifying.sources import inputs_of_element

REVERSE = find_exercise("reverse")
EXACT = np.array([1.0, -2.0, 0.0, 300.0, 5.0])
pytestmark = pytest.mark.usefixtures("home")


@pytest.mark.parametrize(
    ("got", "reason"),
    [
        (EXACT * (1 + 5e-5) + 1e-5, None),
        (EXACT * (1 + 1e-3), "rounding"),
        (EXACT * 1.1, "logic"),
        (np.where(EXACT == 300, np.inf, EXACT), "overflow"),
        (np.where(EXACT == 0, np.nan, EXACT), "overflow"),
        (np.full(5, np.nan), "logic"),
        (EXACT[:4], "shape"),
    ],
)
def test_a_difference_is_classified(got, reason):
    difference = compare("z", got.astype(np.float32), Expected(EXACT, np.float32))
    assert (difference and difference.reason) == reason


def test_an_unwritten_half_does_not_pass_for_an_expected_nan():
    expected = Expected(np.array([np.nan]), np.float16)
    assert compare("z", expected.blank(), expected).reason == "missing"
    assert compare("z", np.float16([np.nan]), expected) is None


def test_a_failure_names_the_smallest_case_and_its_core_and_draws_it():
    answer = course.solution("reverse").replace("- 1 - i))", "- 1 - i) + (i == 40))")
    verdict = course.check("reverse", answer)
    assert verdict.reason == "logic"
    assert (
        "64 elements on 4 cores" in repr(verdict)
        and "Element 40 " in repr(verdict)
        and "by core 2." in repr(verdict)
    )
    assert "comes from `x[23]` = " in repr(verdict) and "40" in repr(verdict.outcome.draw())


@pytest.mark.parametrize(
    ("name", "answer", "reason"),
    [
        ("reverse", "", "interface"),
        ("reverse", "nonsense <b>", "compile-error"),
        ("reverse", "__global__ void reverse(int n) {}", "interface"),
        ("wait-for-it", "def tanh_twice(x:", "exception"),
        ("wait-for-it", "def tanh_twice(x): raise SystemExit('<b>')", "exception"),
        ("wait-for-it", "def tanh_twice(x): pass", "shape"),
        ("swap-halves", "int main() {}", "interface"),
    ],
)
def test_a_broken_answer_gets_a_verdict_and_no_exception(name, answer, reason):
    verdict = course.check(name, answer)
    assert verdict.reason == reason and "<b>" not in verdict._repr_html_().replace("<b style", "").replace(
        "</b> <b>", ""
    )


def test_an_untouched_starter_is_calm_and_is_no_attempt(home):
    assert course.check("reverse", REVERSE.starter + "\n").reason == "unsolved"
    assert not (home / "progress.json").exists()


def test_an_unknown_exercise_suggests_a_name():
    with pytest.raises(ArgumentError, match="Did you mean reverse"):
        course.check("revrese", "")


def test_a_pass_is_kept_after_a_later_failure():
    course.check("reverse", "")
    assert course.progress().states["reverse"] == "tried"
    assert course.check("reverse", course.solution("reverse")).passed
    course.check("reverse", "")
    assert course.progress().states["reverse"] == "passed" and repr(course.progress()).startswith("1 of ")


def test_notebooks_that_record_at_once_lose_nothing(home):
    script = "from ascendlab.course.attempts import record\nfor _ in range(25): record('reverse', False)"
    for process in [subprocess.Popen([sys.executable, "-c", script]) for _ in range(3)]:
        assert process.wait() == 0
    assert json.loads((home / "progress.json").read_text())["exercises"]["reverse"]["attempts"] == 75


def test_version_1_opens_and_keeps_what_it_does_not_know(home):
    stored = {
        "reverse": {"attempts": 2, "passed_at": "2026-01-01T00:00:00Z"},
        "retired": {"attempts": 1, "passed_at": None},
    }
    (home / "progress.json").write_text(json.dumps({"version": 1, "exercises": stored}))
    course.check("wait-for-it", "")
    assert course.progress().states["reverse"] == "passed"
    assert json.loads((home / "progress.json").read_text())["exercises"]["retired"] == stored["retired"]


@pytest.mark.parametrize("content", ['{"version": 1, "exer', '{"version": 2, "exercises": {}}'])
def test_a_damaged_or_newer_file_is_left_alone(home, content, capsys):
    (home / "progress.json").write_text(content)
    assert course.check("reverse", course.solution("reverse")).passed
    assert "not saved" in capsys.readouterr().err and (home / "progress.json").read_text() == content
    with pytest.raises(AscendLabError, match="damaged, or is from a newer"):
        course.progress()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("np.zeros(1)", "Add `import numpy as np` to this cell."),
        ("helper(x)", "If `helper` comes from one of those"),
        ("import beside", "If `beside` comes from one of those"),
        ("from __main__ import helper", "must stand alone"),
    ],
)
def test_an_answer_is_told_that_it_must_stand_alone(line, advice, tmp_path, monkeypatch):
    (tmp_path / "beside.py").write_text("")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    said = repr(course.check("to-nz", f"def to_nz(x):\n    {line}"))
    assert "Line 2 raises" in said and "must stand alone" in said and advice in said


def test_an_answer_cannot_fetch_the_solution():
    assert not course.check("to-nz", "from ascendlab import course\nexec(course.solution('to-nz'))").passed


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["cpu", "npu"])
def test_an_answer_that_chooses_a_backend_stays_on_the_checks_device(backend):
    answer = f"import ascendlab\nascendlab.use({backend!r})\n{course.solution('two-views')}"
    assert course.check("two-views", answer).passed


def test_a_banned_name_in_a_docstring_breaks_no_rule():
    answer = f'"""Without run_aclnn or ops."""\nops = 1\n{course.solution("subtract-by-aclnn")}'
    assert course.check("subtract-by-aclnn", answer).passed


@pytest.mark.parametrize(
    ("reference", "index", "sentence"),
    [
        (lambda x, y: np.maximum(x, y), 3, "`x[1, 0]` = 0.3 and `y[1, 0]` = 0.33333"),
        (lambda x, y: x[::-1, ::-1], 0, "`x[3, 2]` = 1.1"),
        (lambda x, y: x.sum(axis=1), 0, "`x[0, 0]` = 0, `x[0, 1]` = 0.09998 and `x[0, 2]` = 0.2"),
        (lambda x, y: (x + y).sum(keepdims=True), 0, None),
    ],
)
def test_a_verdict_gives_the_inputs_of_the_wrong_element(reference, index, sentence):
    inputs = {"x": (np.arange(12) / 10).astype(np.float16).reshape(4, 3), "y": np.full((4, 3), 1 / 3, "f")}
    answers = Answers(Function(reference, list(inputs), []), [Tensor("z")], inputs, {}, "")
    expected = f"The right value comes from {sentence}." if sentence else ""
    assert inputs_of_element(answers, (0, 0), index) == expected


@pytest.mark.slow
def test_code_that_a_finding_suggests_compiles_as_shown():
    helps = " ".join(wording.help for wording in all_wordings().values())
    values = {"{other_pipe}": "MTE2", "{pipe}": "V", "{first}": "VEC_STORE", "{second}": "VEC_LOAD"}
    spans = {
        re.sub(r"\{\w+\}", lambda field: values[field[0]], one)
        for one in re.findall(r"`([^`]+)`", helps)
        if re.match(r"\w+<", one)
    }
    # These name their parameters.
    spans -= {"TQue<position, depth>", "asc_vf_call<function>(dim3(threads), ...)"}
    on_registers = {one for one in spans if "MemType" in one}
    of_the_950 = {one for one in spans - on_registers if "Arch3510" in one}
    in_kernel, in_950_kernel, in_function = (
        "".join(f"{{ {one}{' named' * one.endswith('>')}; }}\n" for one in sorted(part))
        for part in (spans - on_registers - of_the_950, of_the_950, on_registers)
    )
    assert "TQueBind" in in_kernel and "SetFlag" in in_kernel and "LocalMemBar" in in_function
    source = f"""#include "kernel_operator.h"
    using namespace AscendC; using T = float;
    __global__ __aicore__ void k() {{ GlobalTensor<T> tensor; {in_kernel} }}"""
    assert "k" in kernels.compile(source)
    source += f"\n__simd_vf__ inline void f() {{ using namespace Reg; {in_function} }}"
    source += f"\n__global__ __aicore__ void k950() {{ GlobalTensor<T> tensor; {in_950_kernel} }}"
    with ascendlab.use("cpu", soc="Ascend950PR_9599"):
        assert "k" in kernels.compile(source)


@pytest.mark.slow
def test_a_verdict_gives_the_time_of_each_case_that_has_a_budget():
    verdict = course.check("unit-length", course.solution("unit-length"))
    assert len(re.findall(r"\d µs of 12\b", str(verdict))) == 2
