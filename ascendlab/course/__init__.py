"""Exercises, their checks, and a learner's progress.

In a notebook, a cell that starts with `%%check NAME` is graded when it runs.
"""

from ascendlab.course.attempts import progress
from ascendlab.course.cases import Case, Output, elementwise, sample
from ascendlab.course.checking import check, solution
from ascendlab.course.verdict import Verdict

__all__ = ["Case", "Output", "Verdict", "check", "elementwise", "progress", "sample", "solution"]
