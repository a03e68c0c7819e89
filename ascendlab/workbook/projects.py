"""The files that a learner edits: kept in their workbook, where JupyterLab opens them, and never replaced."""

import html
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from ascendlab.errors import ArgumentError
from ascendlab.files import state_dir, writing
from ascendlab.jupyter import NO_MATH, notebook_folder
from ascendlab.language import tr

Location = str | os.PathLike[str]

_PROJECTS = "projects"
_LESSONS_WITH_PROJECTS = ("30", "31", "36")
_BUILT = ("build", "build_out", "vendors")
"""Folders that a build or an install makes again, and that hold their own absolute paths."""
_MOST_LINKS = 100


def _workbook() -> Path:
    """The one that the running notebook is in; or else, the notebook's own folder."""
    start = notebook_folder()
    return next((one.parent for one in (start, *start.parents[:1]) if one.name == "notebooks"), start)


def _copy_new(source: Path, target: Path, leave_out: tuple[str, ...] = ()) -> bool:
    """It appears whole or not at all."""
    if os.path.lexists(target):
        return False
    with writing(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as drafts:
            draft = Path(drafts, "draft")
            if source.is_dir():
                shutil.copytree(source, draft, symlinks=True, ignore=shutil.ignore_patterns(*leave_out))
            else:
                shutil.copy(source, draft)
            for path in (draft, *draft.rglob("*")):  # An installation's own files may be read-only.
                if not path.is_symlink():
                    path.chmod(path.stat().st_mode | 0o200)
            draft.rename(target)
    return True


def carry_over(workbook: Path, lessons: tuple[str, ...] = _LESSONS_WITH_PROJECTS) -> list[str]:
    """Copies what release 0.1 kept under ASCENDLAB_HOME for these lessons, and says what it did."""
    pairs = ((state_dir() / "scratch" / lesson, workbook / _PROJECTS / lesson) for lesson in lessons)
    return [
        tr("Your earlier files in {old} have been copied to {new}.", old=old, new=new)
        for old, new in pairs
        if old.is_dir() and _copy_new(old, new, _BUILT)
    ]


def folder(lesson: str) -> Path:
    """The learner's own folder for a lesson: projects/LESSON in the workbook."""
    for message in carry_over(_workbook(), (lesson,)):
        print(message)
    path = _workbook() / _PROJECTS / lesson
    with writing(path):
        path.mkdir(parents=True, exist_ok=True)
    return path.resolve()


def copy(source: Location, target: Location) -> Path:
    """Copy a file or a folder to `target`, unless something is there already. Returns `target`."""
    if not os.path.exists(source):
        raise ArgumentError(tr("There is no file or folder {path} to copy.", path=source))
    _copy_new(Path(source), Path(target))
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
