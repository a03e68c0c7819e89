"""The notebook cells of an exercise, which are made from its files."""

import hashlib
from collections.abc import Sequence

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ascendlab.course.catalogue import built_in_exercises
from ascendlab.course.exercise import Exercise
from ascendlab.language import sentences, tr, translatable

_LEVELS = {
    "fill-in": translatable("fill in"),
    "repair": translatable("repair"),
    "blank": translatable("from a blank cell"),
    "budget": translatable("meet a budget"),
}
_HINTS = (
    translatable("Hint 1: a question"),
    translatable("Hint 2: where to look"),
    translatable("Hint 3: the fix"),
)
_ID = "exercise"
_CLOSING = "## Three things to remember"
STANDS_ALONE = translatable(
    "Each answer is checked by itself, so its cell must import or define all that it uses."
)


def check_cell_source(exercise: Exercise, text: str) -> str:
    return f"%%check {exercise.name}\n{text}"


def _hint_labels(hints: Sequence[str]) -> list[str]:
    if len(hints) == len(_HINTS):
        return list(map(tr, _HINTS))
    return [tr("Hint {number}", number=number + 1) for number in range(len(hints))]


def cells_of(exercise: Exercise) -> list[NotebookNode]:
    """Its statement and its starter, in the current language."""
    title, text, *hints = map(tr, exercise.prose)
    number, level = exercise.settings.number, tr(_LEVELS[exercise.settings.level])
    heading = (
        tr("Exercise {number}: {title} ({level})", number=number, title=title, level=level)
        if number
        else tr("Exercise: {title} ({level})", title=title, level=level)
    )
    folded = (
        f"<details><summary>{label}</summary>\n\n{hint}\n\n</details>"
        for label, hint in zip(_hint_labels(hints), hints, strict=True)
    )
    name = exercise.name
    if not name.isascii() or len(name) > 40:  # A cell's id is short, and ASCII.
        name = hashlib.sha256(name.encode()).hexdigest()[:12]
    return [
        new_markdown_cell("\n\n".join([f"### {heading}", text, *folded]), id=f"{_ID}-{name}-statement"),
        new_code_cell(check_cell_source(exercise, exercise.starter), id=f"{_ID}-{name}"),
    ]


def is_exercise_cell(cell: NotebookNode) -> bool:
    return bool(cell.id.startswith(_ID))


def exercise_cells(lesson: str) -> list[NotebookNode]:
    """A lesson's section of exercises; empty if it has none."""
    if not (exercises := [one for one in built_in_exercises().values() if one.lesson == lesson]):
        return []
    way = f'from ascendlab import course; print(course.solution("{exercises[0].name}"))'
    opening = sentences(tr(STANDS_ALONE), tr("To see a solution, run a line such as `{line}`.", line=way))
    heading = new_markdown_cell(f"## {tr('Exercises')}\n\n{opening}", id=f"{_ID}s")
    return [heading, *(cell for exercise in exercises for cell in cells_of(exercise))]


def with_exercises(cells: list[NotebookNode], lesson: str) -> list[NotebookNode]:
    """A lesson's cells with its exercises, as they now are, just before the closing summary."""
    own = [cell for cell in cells if not is_exercise_cell(cell)]
    if not (added := exercise_cells(lesson)):
        return own
    index = next(i for i, cell in enumerate(own) if cell.cell_type == "markdown" and _CLOSING in cell.source)
    before, _, after = own[index].source.partition(_CLOSING)
    closing = [new_markdown_cell(_CLOSING + after, id="closing")]
    if before.strip():
        closing.insert(0, new_markdown_cell(before.strip(), id=own[index].id))
    return [*own[:index], *closing[:-1], *added, closing[-1], *own[index + 1 :]]
