"""One source file, preprocessed: the headers at its top, which are precompiled, and the rest."""

import json
import os
import re
import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ascendlab.compiler import native
from ascendlab.compiler.diagnostics import compile_error
from ascendlab.compiler.front_end.facts import Refusal, Spot
from ascendlab.compiler.front_end.keywords import FOR_PREPROCESSING
from ascendlab.compiler.machine import LINE_TABLES, find_compiler
from ascendlab.compiler.preprocessed import Origin, Preprocessed, split
from ascendlab.compiler.sources import Source, SourceLines, is_learners, is_ours
from ascendlab.compiler.text import without_comments
from ascendlab.spec.chips import Chip, chip_defines

# A null dereference and an endless loop must happen as written, and every call must keep its line.
FLAGS = (
    *("-std=gnu++17", *LINE_TABLES, "-fPIC", "-Wno-narrowing", "-fno-strict-aliasing", "-fwrapv"),
    *("-ffp-contract=off", "-fno-optimize-sibling-calls", "-fno-delete-null-pointer-checks"),
    *("-fno-finite-loops", "-U_FORTIFY_SOURCE"),
)
_MOST_REMEMBERED = 32
_JOINED_COMMENT = re.compile(r"^(.+?):(\d+):\d+: warning: multi-line (?:// )?comment", re.MULTILINE)


@dataclass(frozen=True)
class Unit:
    source: Source
    headers: Preprocessed
    body: Preprocessed
    files: frozenset[str]
    swallowed: tuple[Refusal, ...]
    """The lines of code that a comment above them has taken in."""


_Stamps = dict[str, tuple[int, int, int] | None]
_remembered: OrderedDict[Hashable, tuple[Unit, _Stamps]] = OrderedDict()
_lock = threading.Lock()


def _origin(file: str) -> Origin:
    return "learner" if is_learners(file) else "library" if is_ours(file) else "standard"


def _swallowed(warnings: str, source: Source) -> Iterable[Refusal]:
    lines = SourceLines([source])
    for file, line in dict.fromkeys(_JOINED_COMMENT.findall(warnings)):
        if is_learners(file) and without_comments(lines.place(file, int(line) + 1).text).strip():
            yield Refusal("swallowed-line", Spot(file, int(line)), {}, Spot(file, int(line) + 1))


def _preprocess(source: Source, arguments: Sequence[str | Path]) -> Unit:
    text = "" if source.is_file else f"#line 1 {json.dumps(source.name, ensure_ascii=False)}\n{source.text}\n"
    result = find_compiler().run(arguments, stdin=os.fsencode(text), cwd=Path("/"))
    if result.returncode:
        raise compile_error(result.stderr, SourceLines([source]))
    parts = split(result.stdout, _origin)
    swallowed = tuple(_swallowed(os.fsdecode(result.stderr), source))
    files = frozenset({source.name, *(part.file for part in parts)})
    return Unit(source, *Preprocessed(parts).split_headers(), files, swallowed)


def _stamps(paths: Iterable[str]) -> _Stamps:
    def stamp(path: str) -> tuple[int, int, int] | None:
        try:
            status = os.stat(path)
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_ctime_ns

    return {path: stamp(path) for path in paths}


def preprocess(source: Source, chip: Chip, options: Sequence[str | Path], *, device: bool) -> Unit:
    """It is remembered until a file that it read changes, so that an unchanged cell starts no compiler."""
    arguments: list[str | Path] = ["-E", *FLAGS, "-Wcomment", "-O1" if device else "-O0", *FOR_PREPROCESSING]
    arguments += ["-ftrack-macro-expansion=0"] * (
        not find_compiler().is_clang
    )  # It saves a quarter of the time.
    arguments += [*options, "-isystem", native.INCLUDE, *(f"-D{define}" for define in chip_defines(chip))]
    arguments += ["-include", "ascendlab/prelude.h"] * device
    arguments += ["-xc++", source.name] if source.is_file else ["-iquote", source.folder, "-xc++", "-"]
    key = (find_compiler().command, source, *arguments)
    with _lock:
        known = _remembered.pop(key, None)
    if not known or _stamps(known[1]) != known[1]:
        unit = _preprocess(source, arguments)
        known = unit, _stamps(filter(os.path.isabs, unit.files))
    with _lock:
        _remembered[key] = known
        while len(_remembered) > _MOST_REMEMBERED:
            _remembered.popitem(last=False)
    return known[0]
