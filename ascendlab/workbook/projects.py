"""The files that a learner edits: kept in their workbook, where JupyterLab opens them, and never replaced."""

import html
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ascendlab.errors import ArgumentError
from ascendlab.files import writing
from ascendlab.jupyter import NO_MATH, notebook_folder, running_shell
from ascendlab.language import tr
from ascendlab.workbook.old_projects import LESSONS, PROJECTS, carry_over, copy_new, scratch_place

Location = str | os.PathLike[str]

_BUILT = ("build", "build_out", "vendors")
_MOST_LINKS = 100


def _workbook() -> Path:
    """The one that the running notebook is in; or else, the notebook's own folder."""
    start = notebook_folder()
    return next((one.parent for one in (start, *start.parents[:1]) if one.name == "notebooks"), start)


def name_in_workbook(file: str) -> str:
    """A file of the learner's projects is named as JupyterLab's file browser shows it."""
    root = _workbook().resolve()
    return os.path.relpath(file, root) if Path(file).is_relative_to(root / PROJECTS) else file


def _carry_over(lesson: str) -> None:
    if lesson in LESSONS:
        for message in carry_over(_workbook(), (lesson,)):
            print(message)


@cache
def _watch_overwrites(shell: Any, lesson: str) -> None:
    def before_cell(info: Any) -> None:
        if any(word in info.raw_cell for word in ("rmtree", "write_text", "cp ")):
            _carry_over(lesson)

    shell.events.register("pre_run_cell", before_cell)


def scratch(lesson: str) -> Path:
    """A folder under ASCENDLAB_HOME for files that one lesson makes afresh, and that nobody edits."""
    # Release 0.1's lessons keep projects here, and replace them just after this call or in a later cell.
    _carry_over(lesson)
    if lesson in LESSONS and (shell := running_shell()):
        _watch_overwrites(shell, lesson)
    path = scratch_place(lesson)
    with writing(path):
        path.mkdir(parents=True, exist_ok=True)
    return path


def folder(lesson: str) -> Path:
    """The learner's own folder for a lesson: projects/LESSON in the workbook."""
    _carry_over(lesson)
    path = _workbook() / PROJECTS / lesson
    with writing(path):
        path.mkdir(parents=True, exist_ok=True)
    return path.resolve()


def copy(source: Location, target: Location) -> Path:
    """Copy a file or a folder to `target`, unless something is there already. Returns `target`."""
    if not os.path.exists(source):
        raise ArgumentError(tr("There is no file or folder {path} to copy.", path=source))
    copy_new(Path(source), Path(target))
    return Path(target)


@dataclass(frozen=True, repr=False)
class _Links:
    files: list[Path]

    def _name(self, file: Path) -> str:
        return os.path.relpath(file, _workbook().resolve())

    def __repr__(self) -> str:
        return "\n".join(map(self._name, self.files))

    def _repr_html_(self) -> str:
        start = notebook_folder().resolve()
        rows = (
            f'<a href="{quote(os.fsencode(os.path.relpath(file, start)))}">{html.escape(self._name(file))}</a>'
            for file in self.files
        )
        return f'<div {NO_MATH} style="font-family:monospace">{"<br>".join(rows)}</div>'


def _files_in(path: Path) -> list[Path]:
    found = [path] if path.is_file() else []
    for parent, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if name not in _BUILT and not name.startswith("."))
        found += [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
        if len(found) >= _MOST_LINKS:
            break
    return found[:_MOST_LINKS]


def links(*paths: Location) -> object:
    """To display: a link to each of these files, and to each in these folders, which opens it in the editor."""
    return _Links([file for path in paths for file in _files_in(Path(path).resolve())])
