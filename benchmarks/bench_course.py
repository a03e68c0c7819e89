"""How long a learner waits for a check, and an instructor for a class.

`python -m benchmarks.bench_course LEARNERS [EXERCISE ...]` is a smaller run.
"""

import csv
import re
import subprocess
import sys
import tempfile
import uuid
from functools import partial
from pathlib import Path

import nbformat

from ascendlab.course.catalogue import all_exercises, find_exercise
from ascendlab.course.cells import check_cell_source
from ascendlab.course.checking import grade
from ascendlab.course.exercise import Exercise
from ascendlab.jupyter import split_check
from benchmarks.measure import report, seconds

LESSON = Path(__file__).parents[1] / "notebooks/03_add_custom.ipynb"


def unseen_solution(exercise: Exercise) -> str:
    """With a new declaration in each of its files. A comment would not do: the cache sees preprocessed text."""
    text, language = exercise.solution, exercise.language
    line = f"{'#' if language == 'python' else 'struct'} Unseen{uuid.uuid4().hex};"
    return re.sub(r"(?m)^// ===.*$", rf"\g<0>\n{line}", f"{text}\n{line}")


def passes(exercise: Exercise) -> None:
    outcome = grade(exercise, unseen_solution(exercise))
    assert not outcome.reason, outcome


def checks(exercises: list[Exercise]) -> None:
    times = {}
    for exercise in exercises:
        passes(exercise)  # The one-time builds are not part of a check.
        times[exercise.name] = seconds(partial(passes, exercise))
    ranked = sorted(times, key=times.__getitem__, reverse=True)
    report(f"the median check of {len(ranked)}, uncached", times[ranked[len(ranked) // 2]], "s", 3)
    for name in ranked[:3]:
        report(f"one of the slowest checks, uncached: {name}", times[name], "s", 3)


def whole_class(learners: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for learner in range(learners):
            notebook = nbformat.read(LESSON, 4)
            for cell in notebook.cells:
                if found := split_check(cell.source):
                    exercise = find_exercise(found[0])
                    cell.source = check_cell_source(exercise, unseen_solution(exercise))
            nbformat.write(notebook, Path(folder, f"learner {learner}.ipynb"))
        command = [sys.executable, "-m", "ascendlab", "grade", folder, "--out", folder]
        taken = seconds(partial(subprocess.check_call, command, stdout=subprocess.DEVNULL))
        rows = list(csv.DictReader(Path(folder, "grades.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert {(row["result"], row["rerun"]) for row in rows} == {("passed", "ran")}, rows
    report(f"grading {learners} differing copies of {LESSON.stem}", taken, "s", 6 * learners)


if __name__ == "__main__":
    checks(list(map(find_exercise, sys.argv[2:] or all_exercises())))
    whole_class(int(sys.argv[1]) if sys.argv[1:] else 30)
