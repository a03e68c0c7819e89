"""Release 0.1's lessons keep their projects under ASCENDLAB_HOME, and replace them. This saves the work there."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from ascendlab.files import state_dir, write_atomically, writing
from ascendlab.language import listed, tr

PROJECTS = "projects"
LESSONS = ("30", "31", "36")
_RECORD = ".ascendlab-projects.json"
"""In the workbook, and not in `projects`, which a learner may delete to start again."""
_MOST_NAMED = 5


def scratch_place(lesson: str) -> Path:
    return state_dir() / "scratch" / lesson


def copy_new(
    source: Path, target: Path, leave_out: Callable[[str, list[str]], list[str]] | None = None
) -> None:
    """It appears whole or not at all."""
    if os.path.lexists(target):
        return
    with writing(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as drafts:
            draft = Path(drafts, "draft")
            if source.is_dir():
                shutil.copytree(source, draft, symlinks=True, ignore=leave_out)
            else:
                shutil.copy(source, draft)
            for path in (draft, *draft.rglob("*")):  # An installation's own files may be read-only.
                if not path.is_symlink():
                    path.chmod(path.stat().st_mode | 0o200)
            draft.rename(target)


def _built(parent: str, names: list[str]) -> list[str]:
    """CMake's build folders and installed packages, which hold their own absolute paths."""

    def is_built(path: Path) -> bool:
        if path.name == "vendors":
            return any(path.glob("*/.versions"))
        return (path / "CMakeCache.txt").is_file() and not (path / "CMakeLists.txt").exists()

    return [name for name in names if is_built(Path(parent, name))]


def _survey(old: Path) -> tuple[dict[str, str], list[str]]:
    """Each file's name, by a digest of its name and content; and the folders that are not copied."""
    files, left_out = {}, []
    for parent, folders, names in os.walk(old):
        built = _built(parent, folders)
        left_out += [os.path.relpath(Path(parent, name), old) for name in built]
        folders[:] = sorted(set(folders) - set(built))
        for path in filter(Path.is_file, (Path(parent, name) for name in sorted(names))):
            name = os.path.relpath(path, old)
            files[hashlib.sha256(os.fsencode(name) + b"\0" + path.read_bytes()).hexdigest()[:16]] = name
    return files, left_out


def _read_record(path: Path) -> dict[str, list[str]]:
    try:
        return {lesson: list(digests) for lesson, digests in json.loads(path.read_bytes())["copied"].items()}
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return {}


def carry_over(workbook: Path, lessons: tuple[str, ...] = LESSONS) -> list[str]:
    """Copies each lesson's old folder if it has a file that no earlier copy had, and says what it did."""
    record, said = _read_record(workbook / _RECORD), []
    for lesson in lessons:
        old, new = scratch_place(lesson), workbook / PROJECTS / lesson
        with writing(new):
            files, left_out = _survey(old)
        copied = record.get(lesson, [])
        if not (fresh := {digest: name for digest, name in files.items() if digest not in copied}):
            continue
        if copied or os.path.lexists(new):
            places = (new.with_name(f"{lesson}-earlier-{number}") for number in count(1))
            new = next(place for place in places if not os.path.lexists(place))
        copy_new(old, new, _built)
        record[lesson] = [*copied, *fresh]
        write_atomically(workbook / _RECORD, json.dumps({"version": 1, "copied": record}))
        said.append(tr("Your earlier files in {old} have been copied to {new}.", old=old, new=new))
        if copied:
            names = [*list(fresh.values())[:_MOST_NAMED], *["..."] * (len(fresh) > _MOST_NAMED)]
            said.append(tr("New or changed since the last copy: {names}", names=listed(names, "")))
        if left_out:
            said.append(
                tr("Builds and installed packages were not copied: {names}", names=listed(left_out, ""))
            )
    return said


def warnings(workbook: Path) -> Iterator[str]:
    """One for each notebook that is still release 0.1's lesson 30 or 31."""
    for lesson in ("30", "31"):
        for path in sorted(filter(Path.is_file, workbook.glob(f"notebooks/**/{lesson}*.ipynb"))):
            if (
                path.parent.name != ".ipynb_checkpoints"
                and f'workbook.scratch(\\"{lesson}\\")'.encode() in path.read_bytes()
            ):
                yield tr(
                    "{notebook} is the old lesson: each run replaces its project in {old}, after a copy is put "
                    "in {projects}. Go on in the new version beside it.",
                    notebook=path.relative_to(workbook),
                    old=scratch_place(lesson),
                    projects=workbook / PROJECTS,
                )
