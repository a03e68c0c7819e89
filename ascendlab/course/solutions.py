"""The solutions edition of a lesson."""

import json

from ascendlab.course.catalogue import find_exercise
from ascendlab.course.cells import check_cell_source
from ascendlab.jupyter import split_check


def solved(lesson: bytes) -> bytes:
    """A notebook with each exercise's solution in place of its starter, and without the starter's verdict."""
    notebook = json.loads(lesson)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code" and (found := split_check("".join(cell["source"]))):
            exercise = find_exercise(found[0])
            source = check_cell_source(exercise, exercise.solution)
            cell.update(source=source.splitlines(keepends=True), outputs=[], execution_count=None)
    return f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode()
