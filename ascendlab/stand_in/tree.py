"""The emulated CANN tree: a folder shaped like the toolkit's, with our headers, libraries and commands."""

import importlib
import os
import shlex
import sys
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from ascendlab.compiler import native
from ascendlab.compiler.cache import content_key
from ascendlab.compiler.machine import rpath
from ascendlab.compiler.vendor_headers import write_forwarders
from ascendlab.errors import AscendLabError, MachineError
from ascendlab.files import state_dir, write_atomically, writing
from ascendlab.language import tr
from ascendlab.spec.abi import RELEASE
from ascendlab.spec.chips import CHIPS
from ascendlab.stand_in import site_packages
from ascendlab.stand_in.chip_files import header_for_run_time, platform_config
from ascendlab.stand_in.default_opp import default_opp
from ascendlab.stand_in.headers import generated_headers, write_refusing_headers
from ascendlab.stand_in.layout import (
    CMAKE_MODULES,
    COMMANDS,
    EMPTY_LIBRARIES,
    HOSTS,
    KERNEL_RUNTIME,
    LINKS,
    OPP_LINKS,
    OTHER_NAMES,
    PLATFORM_CONFIG,
)
from ascendlab.stand_in.shim import BRIDGE, LIBRARIES, build_shim
from ascendlab.system.emulated_paths import MARKER
from ascendlab.system.interpreter import PACKAGE, python_command
from ascendlab.system.processes import signals_as_interrupts

_EMPTY_ARCHIVE = "!<arch>\n"
_CMAKE_FILES = PACKAGE / "stand_in/cmake"
_HOMES = (
    *("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_AICPU_PATH"),
    # CANN's script leaves these to the user. Without them, the vendor's samples look in /usr/local.
    *("ASCEND_HOME_DIR", "ASCEND_INSTALL_PATH", "DDK_PATH"),
)


@dataclass(frozen=True)
class Tree:
    root: Path

    @property
    def include(self) -> Path:
        return self.root / "include"

    @property
    def lib(self) -> Path:
        return self.root / "lib64"

    @property
    def opp(self) -> Path:
        return default_opp()

    @property
    def link_args(self) -> list[str]:
        """For a program that finds every library without LD_LIBRARY_PATH."""
        names = [f"-l{library.removeprefix('lib').removesuffix('.so')}" for library in LIBRARIES]
        return [f"-L{self.lib}", *rpath(self.lib), *names]

    @property
    def install_path(self) -> Path:
        """Where CANN's installer would have been told to put it. It holds `cann` and `ascend-toolkit/latest`."""
        return self.root.parent.with_name("install") / self.root.name

    def _variables(self) -> tuple[dict[str, Path], dict[str, list[Path]]]:
        """Those that are set, and the lists that get folders in front."""
        replaced = dict.fromkeys(_HOMES, self.root) | {"ASCEND_OPP_PATH": self.opp, "NPU_HOST_LIB": self.lib}
        return replaced, {
            # A login shell forgets the environment that has `ascendlab`, and NumPy for `python3 gen_data.py`.
            "PATH": [self.root / "bin", Path(sys.executable).parent],
            "LD_LIBRARY_PATH": [self.lib],
            "CMAKE_PREFIX_PATH": [self.root / CMAKE_MODULES],
            "PYTHONPATH": [self.root / site_packages.SITE_PACKAGES],
        }

    def environment(self) -> dict[str, str]:
        """This process's environment, as it would be after `set_env.sh`."""
        replaced, prepended = self._variables()
        result = os.environ | {name: str(path) for name, path in replaced.items()}
        for name, (first, *others) in prepended.items():
            now = list(filter(None, os.environ.get(name, "").split(os.pathsep)))
            now = [*(str(one) for one in others if str(one) not in now), *now]
            result[name] = os.pathsep.join(now if now[:1] == [str(first)] else [str(first), *now])
        return result

    def set_env_script(self) -> str:
        replaced, prepended = self._variables()
        lines = [f"export {name}={shlex.quote(str(path))}" for name, path in replaced.items()]
        for name, (first, *others) in prepended.items():
            for before, path in (*(("*", one) for one in others), ("", first)):
                folder = shlex.quote(str(path))
                export = f'export {name}={folder}"${{{name}:+:${name}}}"'
                lines.append(f'case ":${{{name}:-}}:" in {before}:{folder}:*) ;; *) {export} ;; esac')
        # Otherwise bash would go on asking for this tree's cmake and gdb after the tree has been deleted.
        lines.append('[ -z "${BASH_VERSION:-}" ] || shopt -s checkhash')
        return "\n".join(lines) + "\n"


@cache
def _release() -> str:
    return version("ascendlab")  # It searches the disk, and each call of a model asks where the tree is.


def tree_location() -> Tree:
    """Where the tree is, whether or not it has been made. Each interpreter and version has its own."""
    release = _release()
    return Tree(
        state_dir() / "cann" / f"{release}-{content_key([sys.prefix, sys.version, str(PACKAGE)])[:8]}"
    )


def put(path: Path, content: str | bytes, *, executable: bool = False) -> None:
    data = os.fsencode(content)
    with suppress(OSError):
        if path.read_bytes() == data and (not executable or path.stat().st_mode & 0o100):
            return
    write_atomically(path, data, executable=executable)


def _link(path: Path, target: str | Path) -> None:
    if not path.is_symlink() or path.readlink() != Path(target):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
        draft.symlink_to(target)
        draft.replace(path)


def _command_script(name: str) -> str:
    command = python_command(f"from {__name__} import run_command; run_command({name!r})")
    return f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n'


def _cmake_script(tree: Tree) -> bytes:
    """A shell script, which starts at once and needs nothing of ours to build another project."""
    start = f"#!/bin/sh\n_modules={shlex.quote(str(tree.root / CMAKE_MODULES))}\n"
    return os.fsencode(start) + (_CMAKE_FILES / "cmake.sh").read_bytes()


def run_command(name: str) -> None:
    try:
        with signals_as_interrupts():
            importlib.import_module(COMMANDS[name]).command(prog_name=name)
    except (AscendLabError, OSError) as error:
        sys.exit(f"{name}: {error}")


def _link_files(folder: Path, originals: Path) -> None:
    for file in originals.rglob("*"):
        if file.is_file():
            _link(folder / file.relative_to(originals), file)


def _settings_for_cmake(tree: Tree) -> str:
    values = {"ASCENDLAB_ROOT": tree.root, "ASCENDLAB_CHIPS": ";".join(chip.name for chip in CHIPS)}
    values |= {f"ASCENDLAB_ARCHITECTURE_{chip.name}": f"dav-{chip.arch}" for chip in CHIPS}
    return "".join(f"set({name} [==[{value}]==])\n" for name, value in values.items())


def _install_info(tree: Tree, host: str) -> str:
    facts = {"package_name": "ascendlab, which emulates Ascend-cann-toolkit", "version": RELEASE}
    facts |= {"arch": host.removesuffix("-linux"), "os": "linux", "path": str(tree.root)}
    return "".join(f"{name}={value}\n" for name, value in facts.items())


def _fill(tree: Tree) -> None:
    put(tree.root / MARKER, "This is ascendlab's emulated tree, and not CANN.\nformat=1\n")
    for host in HOSTS:
        put(tree.root / host / "ascend_toolkit_install.info", _install_info(tree, host))
    write_refusing_headers(tree.include)
    for path, text in generated_headers().items():
        put(tree.include / path, text)
    put(tree.include / "ascendlab/chip_at_run_time.h", header_for_run_time())
    put(tree.root / CMAKE_MODULES / "tree.cmake", _settings_for_cmake(tree))
    write_forwarders(tree.include)
    _link_files(tree.include, native.INCLUDE)
    _link_files(tree.root / CMAKE_MODULES, _CMAKE_FILES)
    for path, text in site_packages.files().items():
        put(tree.root / path, text)
    for path, original in site_packages.links(tree.include).items():
        _link(tree.root / path, original)
    for chip in CHIPS:
        put(tree.root / PLATFORM_CONFIG / f"{chip.name}.ini", platform_config(chip))
    for name in COMMANDS:
        put(tree.root / "bin" / name, _command_script(name), executable=True)
    put(tree.root / "bin/cmake", _cmake_script(tree), executable=True)
    for script in ("set_env.sh", "bin/setenv.bash"):
        put(tree.root / script, tree.set_env_script(), executable=True)
    for folder in (tree.opp / "vendors", tree.lib / "stub"):
        folder.mkdir(parents=True, exist_ok=True)
    for path, target in LINKS.items():
        _link(tree.root / path, "../" * path.count("/") + target)
    with suppress(OSError):  # Few projects need these, and the packages may be another user's.
        for path, target in OPP_LINKS.items():
            _link(tree.opp / path, tree.root / target)
    for path in ("cann", "ascend-toolkit/latest"):
        _link(tree.install_path / path, tree.root)
    _link(tree.install_path / "ascend-toolkit/set_env.sh", tree.root / "set_env.sh")


def _add_libraries(tree: Tree) -> None:
    built = build_shim(tree.include)
    for library in (BRIDGE, *LIBRARIES):
        put(tree.lib / library, (built / library).read_bytes(), executable=True)  # The cache may be deleted.
        _link(tree.lib / "stub" / library, f"../{library}")
    # The bridge exports nothing of CANN's, so it serves as an empty library.
    for library, names in (*OTHER_NAMES.items(), (BRIDGE, EMPTY_LIBRARIES)):
        for name in (f"lib{one}.so" for one in names if f"lib{one}.so" not in LIBRARIES):
            _link(tree.lib / name, library)
            _link(tree.lib / "stub" / name, f"../{library}")
    put(tree.lib / "libtiling_api.a", _EMPTY_ARCHIVE)
    if not (tree.lib / KERNEL_RUNTIME).exists():
        put(tree.lib / KERNEL_RUNTIME, _EMPTY_ARCHIVE)


def offer_ai_core(tree: Tree, objects: Sequence[Path]) -> None:
    """Build what these object files need of the AI Core, so that any linker finds it as `-lascendc_runtime`."""
    native.library_folders(objects)
    with writing(tree.lib), FileLock(tree.lib / ".lock"):  # Parallel compiles each add their parts.
        libraries = " ".join(f'"{library}"' for library in native.built_libraries())
        put(tree.lib / KERNEL_RUNTIME, f"GROUP(AS_NEEDED({libraries}))\n")


def ensure_tree(*, libraries: bool = True) -> Tree:
    """The tree, made or mended; installed packages are left alone. Only `libraries` need a compiler."""
    tree = tree_location()
    try:
        _fill(tree)
        if libraries:
            _add_libraries(tree)
    except OSError as error:
        raise MachineError(
            tr(
                "Cannot write the emulated CANN tree in {root}: {error}. "
                "Set ASCENDLAB_HOME to a folder you can write to.",
                root=tree.root,
                error=error.strerror or error,
            )
        ) from error
    return tree
