"""One source file, preprocessed: the headers at its top, which are precompiled, and the rest."""

import json
import os
import re
import subprocess
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ascendlab.compiler.diagnostics import compile_error
from ascendlab.compiler.front_end.facts import Refusal, Spot
from ascendlab.compiler.front_end.keywords import FOR_PREPROCESSING
from ascendlab.compiler.machine import find_compiler
from ascendlab.compiler.preprocessed import Origin, Preprocessed, split
from ascendlab.compiler.settings import Settings, split_settings
from ascendlab.compiler.sources import Source, SourceLines, is_learners, is_library
from ascendlab.compiler.text import without_comments
from ascendlab.compiler.vendor_headers import include_options
from ascendlab.spec.chips import Chip, chip_defines
from ascendlab.system.processes import in_parallel

# A null dereference and an endless loop must happen as written, and every call must keep its line.
FLAGS = (
    *("-fPIC", "-Wno-narrowing", "-fno-strict-aliasing", "-fwrapv"),
    *("-ffp-contract=off", "-fno-optimize-sibling-calls", "-fno-delete-null-pointer-checks"),
    *("-fno-finite-loops", "-U_FORTIFY_SOURCE"),
)
_MOST_REMEMBERED = 32
_INCLUDES_AT_TOP = re.compile(r"(?:[ \t]*(?:#[ \t]*include\b[^\n\\*]*|//[^\n\\]*)?\n)*")
_NEEDS_THE_HEADERS = re.compile(r"include|import|__COUNTER__|pop_macro")
_JOINED_COMMENT = re.compile(r"^(.+?):(\d+):\d+: warning: multi-line (?:// )?comment", re.MULTILINE)


@dataclass(frozen=True)
class Unit:
    source: Source
    headers: Preprocessed
    body: Preprocessed
    files: frozenset[str]
    swallowed: tuple[Refusal, ...]
    """The lines of code that a comment above them has taken in."""
    macros: bytes = b""
    """Those that are defined at its end, if they were asked for."""
    settings: Settings = Settings()
    is_united: bool = False
    """Whether it is made of two readings, one for each kind of core."""


_Stamps = dict[str, tuple[int, int, int] | None]
_remembered: OrderedDict[Hashable, tuple[Unit, _Stamps]] = OrderedDict()
_lock = threading.Lock()


def _origin(file: str) -> Origin:
    return "learner" if is_learners(file) else "library" if is_library(file) else "standard"


def _swallowed(warnings: str, source: Source) -> Iterable[Refusal]:
    lines = SourceLines([source])
    for file, line in dict.fromkeys(_JOINED_COMMENT.findall(warnings)):
        if is_learners(file) and without_comments(lines.place(file, int(line) + 1).text).strip():
            yield Refusal("swallowed-line", Spot(file, int(line)), {}, Spot(file, int(line) + 1))


def _run(source: Source, arguments: Sequence[str | Path], stdin: bytes) -> subprocess.CompletedProcess[bytes]:
    speed = ["-ftrack-macro-expansion=0"] * (not find_compiler().is_clang)  # It saves a quarter of the time.
    result = find_compiler().run(["-E", *FLAGS, "-Wcomment", *speed, *arguments], stdin=stdin, cwd=Path("/"))
    if result.returncode:
        raise compile_error(result.stderr, SourceLines([source]))
    return result


def _from_line(source: Source, line: int, text: str) -> bytes:
    return os.fsencode(f"#line {line} {json.dumps(source.name, ensure_ascii=False)}\n{text}\n")


def _unit(source: Source, result: subprocess.CompletedProcess[bytes]) -> Unit:
    parts = split(result.stdout, _origin, find_compiler().system_folders)
    swallowed = tuple(_swallowed(os.fsdecode(result.stderr), source))
    files = frozenset({source.name, *(part.file for part in parts)})
    return Unit(source, *Preprocessed(parts).split_headers(), files, swallowed)


def _whole(source: Source, arguments: Sequence[str | Path], *, with_macros: bool = False) -> Unit:
    stdin = b"" if source.is_file else _from_line(source, 1, source.text)
    runs = [arguments, ["-dM", *arguments]][: 1 + with_macros]
    result, *macros = in_parallel(lambda one: _run(source, one, stdin), runs)
    return replace(_unit(source, result), macros=b"".join(one.stdout for one in macros))


def _in_two_steps(source: Source, arguments: Sequence[str | Path], top: str) -> Unit:
    """An edit seldom changes the `#include` lines, and what follows them needs only their macros.

    The first of the `arguments` is `-std=`.
    """
    start = replace(source, text=top)
    first = _remember((start, "top", *arguments), lambda: _whole(start, arguments, with_macros=True))
    stdin = first.macros + _from_line(source, top.count("\n") + 1, source.text[len(top) :])
    rest = _unit(source, _run(source, [arguments[0], "-undef", "-nostdinc", "-xc++", "-"], stdin))
    body = Preprocessed([*first.body.parts, *rest.body.parts])
    return Unit(source, first.headers, body, first.files, (*first.swallowed, *rest.swallowed))


def _stamps(paths: Iterable[str]) -> _Stamps:
    def stamp(path: str) -> tuple[int, int, int] | None:
        try:
            status = os.stat(path)
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_ctime_ns

    return {path: stamp(path) for path in paths}


def _remember(key: tuple[Hashable, ...], make: Callable[[], Unit]) -> Unit:
    """What `make` last gave for `key`, unless a file that it read has changed since."""
    key = (find_compiler().command, *key)
    with _lock:
        known = _remembered.pop(key, None)
    if not known or _stamps(known[1]) != known[1]:
        unit = make()
        known = unit, _stamps(filter(os.path.isabs, unit.files))
    with _lock:
        _remembered[key] = known
        while len(_remembered) > _MOST_REMEMBERED:
            _remembered.popitem(last=False)
    return known[0]


def preprocess(source: Source, chip: Chip, options: Sequence[str | Path], *, device: bool) -> Unit:
    """The result is remembered, so that an unchanged cell starts no compiler."""
    settings, others = split_settings(options)
    arguments: list[str | Path] = [*settings.flags(device=device), *FOR_PREPROCESSING, *others]
    arguments += [*include_options(), *(f"-D{define}" for define in chip_defines(chip))]
    arguments += ["-include", "ascendlab/prelude.h"] * device
    arguments += ["-xc++", source.name] if source.is_file else ["-iquote", source.folder, "-xc++", "-"]
    top = _INCLUDES_AT_TOP.match(source.text)
    if top and not source.is_file and not _NEEDS_THE_HEADERS.search(source.text, top.end()):
        make = partial(_in_two_steps, source, arguments, top[0])
    else:
        make = partial(_whole, source, arguments)
    # An equal source may be of an earlier run of its cell.
    return replace(_remember((source, *arguments), make), source=source, settings=settings)
