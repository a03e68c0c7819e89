"""The notebook cells of an exercise, which are made from its data."""

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ascendlab.course.exercise import Exercise
from ascendlab.course.exercises import all_exercises
from ascendlab.jupyter import split_magic
from ascendlab.language import tr, translatable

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


def split_check(source: str) -> tuple[str, str] | None:
    """The exercise's name and the answer, if this is the source of a `%%check` cell."""
    magic = split_magic(source)
    if not magic or magic.name != "check":
        return None
    return magic.options.partition("#")[0].strip(), magic.source.removeprefix("\n")


def check_cell_source(exercise: Exercise, text: str) -> str:
    return f"%%check {exercise.name}\n{text}"


def _cells(number: int, exercise: Exercise) -> list[NotebookNode]:
    title, text, *hints = map(tr, exercise.prose)
    heading = tr(
        "Exercise {lesson}.{number}: {title} ({level})",
        lesson=exercise.lesson,
        number=number,
        title=title,
        level=tr(_LEVELS[exercise.level]),
    )
    folded = (
        f"<details><summary>{tr(label)}</summary>\n\n{hint}\n\n</details>"
        for label, hint in zip(_HINTS, hints, strict=True)
    )
    statement = "\n\n".join([f"### {heading}", text, *folded])
    starter = check_cell_source(exercise, exercise.text_of(exercise.starter))
    return [
        new_markdown_cell(statement, id=f"{_ID}-{exercise.name}-statement"),
        new_code_cell(starter, id=f"{_ID}-{exercise.name}"),
    ]


def is_exercise_cell(cell: NotebookNode) -> bool:
    return bool(cell.id.startswith(_ID))


def exercise_cells(lesson: str) -> list[NotebookNode]:
    """A lesson's section of exercises, in the current language; empty if it has none."""
    exercises = [exercise for exercise in all_exercises().values() if exercise.lesson == lesson]
    cells = [cell for number, exercise in enumerate(exercises, 1) for cell in _cells(number, exercise)]
    return [new_markdown_cell(f"## {tr('Exercises')}", id=f"{_ID}s"), *cells] if cells else []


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
