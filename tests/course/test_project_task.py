"""A project's files, written in one cell."""

import pytest

from ascendlab.course.catalogue import find_exercise
from ascendlab.course.checking import grade
from ascendlab.course.tasks.project import separator, split_files

HOST, KERNEL = separator("op_host/a.cpp"), separator("op_kernel/a.cpp")


def test_a_file_keeps_the_line_numbers_of_the_cell():
    files = split_files(f"\r\n// 作业\r\n{HOST}\r\nfour\r\n  //=== op_kernel/a.cpp ===\r\nsix")
    assert files["op_host/a.cpp"].splitlines().index("four") == 3
    assert files["op_kernel/a.cpp"].splitlines().index("six") == 5


@pytest.mark.parametrize(
    "answer, words",
    [
        ("int x;", "each below a line like"),
        (f"int x;\n{HOST}", "belongs to no file"),
        (f"{HOST}\n{KERNEL}\n{HOST}", "twice"),
        (separator("op_host/../../a.cpp"), "must be a .cpp or .h file"),
        (separator("op_kernel/square_custom.cpp"), "The exercise supplies"),
    ],
)
def test_a_cell_that_is_no_project_is_told_why(answer, words):
    outcome = grade(find_exercise("project-tiling"), answer)
    assert outcome.reason and words in outcome.message


@pytest.mark.slow
@pytest.mark.parametrize(
    "old, new",
    [("Mul(yTile, xTile, xTile, count)", "Mul(yTile, xTile[1], xTile, count)"), ("= 2048;", "= oops;")],
)
def test_a_finding_is_at_its_line_of_the_cell(old, new):
    exercise = find_exercise("project-disagreement")
    answer = exercise.solution.replace(old, new)
    place = grade(exercise, answer).findings[0].place
    assert place.file == "<cell>" and new in answer.splitlines()[place.line - 1]
