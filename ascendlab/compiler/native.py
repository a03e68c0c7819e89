"""Builds the AI Core library and its runner: once for each compiler, and then from the cache.

The core holds what every kernel needs. Each other source file is a library of its own, called a part, which
is built when a kernel first leaves one of its symbols undefined.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path

from ascendlab.compiler.cache import cached, content_key, is_built
from ascendlab.compiler.machine import THIS_CPU, Compiler, find_compiler
from ascendlab.compiler.symbols import Symbols, listing, symbols_of
from ascendlab.files import write_atomically
from ascendlab.language import tr
from ascendlab.spec.chips import Chip
from ascendlab.system.processes import in_parallel
from ascendlab.system.progress import progress

NATIVE = Path(__file__).parent.parent / "native"
INCLUDE = NATIVE / "include"
_RUNNER = NATIVE / "aicore/runner.cpp"
_SYMBOLS = "symbols.txt"

# Contraction would fuse a multiply and an add that the device rounds one by one.
_FLAGS = (
    *("-std=c++17", "-ftree-vectorize", *THIS_CPU, "-fPIC", "-fwrapv", "-ffp-contract=off", "-pipe"),
    *("-fno-math-errno", "-fno-trapping-math", "-fno-strict-aliasing", "-fno-semantic-interposition"),
    *("-fno-exceptions", "-fasynchronous-unwind-tables", "-U_FORTIFY_SOURCE"),
)
# With no soname, whatever links a library keeps its whole path, even a build that strips the search paths.
# Every launch loads it, and binding its own calls now saves doing it then.
_LINK_FLAGS = ("-shared", "-pthread", "-Wl,-Bsymbolic-functions")
# The core's files are compiled in two batches, since each alone would spend most of its time on headers.
# Files of one batch cannot use the same name, even in anonymous namespaces. Any other file that these
# need joins the core too.
_BATCHES = {
    "-O2": "arithmetic clock copies core elementwise global_history instruction instruction_global "
    "local_memory overlap raw_access scalar_access scalar_cache sites stalled_sums trace values vector",
    "-O1": "block_end conversion debugger fault flags flows global_memory handshakes launcher outputs pipe queues "
    "recording relay request scheduler table_loads tensors undefined unit watchdog",
}
_ONLY_FOR_THE_950 = ("registers", "simt", "vector950")
_OUR_NAME = re.compile(r"[^(]*?\b(?:ascendlab|AscendC)::(?:\w+::)*~?(\w+)")


@cache
def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8")


@cache
def _contents(file: Path) -> str:
    """A key for one of our files and for all of ours that it includes."""
    names = re.findall(r'^#include "(.+)"', _text(file), flags=re.MULTILINE)
    included = (file.parent / name if (file.parent / name).exists() else INCLUDE / name for name in names)
    return content_key([_text(file), *map(_contents, included)])


@cache
def _sources() -> list[Path]:
    return sorted({*(NATIVE / "aicore").rglob("*.cpp")} - {_RUNNER})


def _batch(level: str) -> list[Path]:
    return [source for source in _sources() if source.stem in _BATCHES[level].split()]


def _unbatched() -> list[Path]:
    batched = {source for level in _BATCHES for source in _batch(level)}
    return [source for source in _sources() if source not in batched]


@cache
def _may_define(symbol: str) -> list[Path]:
    """The files to try for a symbol, likeliest first. Only a file's own symbols settle whether it is needed."""
    if not (name := _OUR_NAME.match(symbol)):
        return []
    at_margin = re.compile(rf"^\w[^(\n]*\b{name[1]}\(", re.MULTILINE)
    mentioning = (source for source in _unbatched() if re.search(rf"\b{name[1]}\b", _text(source)))
    return sorted(mentioning, key=lambda source: not at_margin.search(_text(source)))


@cache
def _symbols(folder: Path) -> Symbols:
    return Symbols.parse((folder / _SYMBOLS).read_text(encoding="utf-8"))


def _resolve(symbols: Symbols, build: Callable[[Path], Path]) -> list[Path]:
    """The folders that `build` gives for the files that define what is undefined, and for those they need."""
    tried: dict[Path, Path] = {}
    needed: list[Path] = []
    while True:
        for folder in tried.values():
            if _symbols(folder).defined & symbols.undefined:
                needed.append(folder)
                symbols |= _symbols(folder)
                break
        else:
            untried = ([one for one in _may_define(name) if one not in tried] for name in symbols.undefined)
            if not (sources := sorted({files[0] for files in untried if files})):
                return sorted(needed)
            tried.update(zip(sources, in_parallel(build, sources), strict=True))


def _object(compiler: Compiler, sources: Sequence[Path], level: str = "-O2") -> Path:
    def build(folder: Path) -> None:
        earlier = [option for source in sources[:-1] for option in ("-include", source)]
        compiler.check([*_FLAGS, level, "-I", INCLUDE, *earlier, "-c", sources[-1], "-o", folder / "part.o"])
        write_atomically(folder / _SYMBOLS, listing(compiler, folder / "part.o"))

    return cached("core-objects", [compiler.identity, *_FLAGS, level, *map(_contents, sources)], build)


def _link(compiler: Compiler, name: str, objects: Iterable[Path], folder: Path) -> Path:
    library = folder / f"libascendlab_{name}.so"
    compiler.check([*_LINK_FLAGS, *(one / "part.o" for one in objects), "-ldl", "-o", library])
    write_atomically(folder / _SYMBOLS, listing(compiler, library))
    return library


def _build_core(compiler: Compiler, folder: Path) -> None:
    with progress(tr("Building the emulated AI Core, once for this machine")) as advance:
        advance(0, len(_BATCHES))
        first, second = in_parallel(
            lambda level: _object(compiler, _batch(level), level),
            _BATCHES,
            lambda done: advance(done, len(_BATCHES)),
        )
        others = _resolve(_symbols(first) | _symbols(second), lambda source: _object(compiler, [source]))
        library = _link(compiler, "core", [first, second, *others], folder)
        beside = ["-L", folder, f"-l:{library.name}", "-Wl,-rpath,$ORIGIN"]
        compiler.check([_RUNNER, *map(str, beside), "-o", folder / "runner"])


def core_folder() -> Path:
    """The folder that holds the core's library and `runner`."""
    compiler = find_compiler()
    key = [compiler.identity, *_FLAGS, *_LINK_FLAGS, repr(_BATCHES), *map(_contents, [*_sources(), _RUNNER])]
    return cached("core", key, partial(_build_core, compiler))


def _part_key(source: Path) -> list[str]:
    return [find_compiler().identity, *_FLAGS, *_LINK_FLAGS, source.stem, _contents(source)]


def _part_folder(source: Path) -> Path:
    compiler = find_compiler()

    def build(folder: Path) -> None:
        title = tr("Building the emulated AI Core's part `{part}`, once for this machine", part=source.stem)
        with progress(title) as advance:
            advance(0, 1)
            _link(compiler, source.stem, [_object(compiler, [source])], folder)

    return cached("core", _part_key(source), build)


def build_everything(chip: Chip) -> None:
    """So that no kernel for this chip has to wait for a part, unless it is written in the C API."""
    left_out = ("c_api", *(() if chip.architecture.runs_vector_functions else _ONLY_FOR_THE_950))
    core_folder()
    in_parallel(_part_folder, [source for source in _unbatched() if source.parent.name not in left_out])


def library_folders(objects: Sequence[str | Path]) -> list[Path]:
    """The folders of the parts that these object files and archives need, and last the core's."""
    core = core_folder()
    symbols = _symbols(core)
    for file in objects:
        symbols |= symbols_of(find_compiler(), file)
    return [*_resolve(symbols, _part_folder), core]


def link_args(objects: Sequence[str | Path]) -> list[str]:
    """What to put after these object files and archives when linking them. It builds what they need."""
    *parts, core = (str(library) for one in library_folders(objects) for library in one.glob("*.so"))
    # A part that only another part calls is needed too.
    return ["-Wl,--push-state,--no-as-needed", *parts, "-Wl,--pop-state", core]


def built_libraries() -> list[Path]:
    """The core, and every part that has been needed so far."""
    parts = (_part_folder(source) for source in _unbatched() if is_built("core", _part_key(source)))
    return [library for folder in (*parts, core_folder()) for library in folder.glob("*.so")]
