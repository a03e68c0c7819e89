import json
import subprocess
import sys

import numpy as np
import pytest

from ascendlab import course
from ascendlab.course.catalogue import find_exercise
from ascendlab.errors import ArgumentError, AscendLabError
from ascendlab.verifying.expected import Expected, compare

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
        "64 elements on 4 blocks" in repr(verdict)
        and "Element 40 " in repr(verdict)
        and "by core 2." in repr(verdict)
    )
    assert "40" in repr(verdict.outcome.draw())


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
