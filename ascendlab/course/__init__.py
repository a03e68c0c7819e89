"""The exercises of the workbook, their checks, and a learner's progress.

In a notebook, a cell that starts with `%%check NAME` is graded when it runs.
"""

from ascendlab.course.attempts import progress
from ascendlab.course.checking import check, solution
from ascendlab.course.verdict import Verdict

__all__ = ["Verdict", "check", "progress", "solution"]
