"""The emulated CANN tree: a folder shaped like the toolkit's, with our headers, libraries and commands."""

import importlib
import os
import shlex
import sys
import uuid
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ascendlab.cann.toolkit import ARCH
from ascendlab.compiler.cache import content_key
from ascendlab.compiler.machine import rpath
from ascendlab.errors import AscendLabError, MachineError
from ascendlab.files import state_dir, write_atomically
from ascendlab.language import tr
from ascendlab.stand_in.default_opp import LINK_FROM_TREE, default_opp
from ascendlab.stand_in.headers import generated_headers
from ascendlab.stand_in.shim import BRIDGE, LIBRARIES, build_shim
from ascendlab.system.interpreter import PACKAGE, python_command
from ascendlab.system.processes import signals_as_interrupts

COMMANDS = {
    "atc": "ascendlab.projects.atc",
    "bisheng": "ascendlab.stand_in.commands.bisheng",
    "msopgen": "ascendlab.stand_in.commands.msopgen",
}
"""What `bin/` holds, and for each the module whose click `command` it runs."""

MARKER = "ascendlab.info"
"""A file at the root, by which this tree is told from a real toolkit."""

_OTHER_NAMES = {
    "libascendcl.so": ("libacl_rt.so", "libacl_op_executor.so", "libacl_mdl.so", "libruntime.so"),
    "libopapi.so": ("libopapi_math.so", "libopapi_nn.so", "libaclnn_math.so", "libaclnn_ops_infer.so"),
}
_FOLDER_LINKS = {
    **{
        f"{part}/{name}": f"../{name}"
        for part in (ARCH, "runtime", "acllib")
        for name in ("include", "lib64")
    },
    f"{ARCH}/devlib": "../lib64",
    f"{ARCH}/bin": "../bin",
    "atc/include": "../include",
    "devlib": "lib64",
    "opp": LINK_FROM_TREE,
}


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

    def _variables(self) -> tuple[dict[str, Path], dict[str, Path]]:
        homes = dict.fromkeys(("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_AICPU_PATH"), self.root)
        return homes | {"ASCEND_OPP_PATH": self.opp}, {"PATH": self.root / "bin", "LD_LIBRARY_PATH": self.lib}

    def environment(self) -> dict[str, str]:
        """This process's environment, as it would be after `set_env.sh`."""
        replaced, prepended = self._variables()
        result = os.environ | {name: str(path) for name, path in replaced.items()}
        for name, path in prepended.items():
            result[name] = os.pathsep.join(filter(None, [str(path), os.environ.get(name)]))
        return result

    def set_env_script(self) -> str:
        replaced, prepended = self._variables()
        lines = [f"export {name}={shlex.quote(str(path))}" for name, path in replaced.items()]
        for name, path in prepended.items():
            first = shlex.quote(str(path))
            export = f'export {name}={first}"${{{name}:+:${name}}}"'
            lines.append(f'case "${{{name}:-}}:" in {first}:*) ;; *) {export} ;; esac')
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


def _put(path: Path, content: str | bytes, *, executable: bool = False) -> None:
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


def run_command(name: str) -> None:
    try:
        with signals_as_interrupts():
            importlib.import_module(COMMANDS[name]).command(prog_name=name)
    except (AscendLabError, OSError) as error:
        sys.exit(f"{name}: {error}")


def _fill(tree: Tree) -> None:
    _put(tree.root / MARKER, "This is ascendlab's emulated tree, and not CANN.\nformat=1\n")
    for path, text in generated_headers().items():
        _put(tree.include / path, text)
    native = PACKAGE / "native/include"
    for header in native.rglob("*"):
        if header.is_file():
            _link(tree.include / header.relative_to(native), header)
    for name in COMMANDS:
        _put(tree.root / "bin" / name, _command_script(name), executable=True)
    for script in ("set_env.sh", "bin/setenv.bash"):
        _put(tree.root / script, tree.set_env_script())
    for folder in (tree.opp / "vendors", tree.lib / "stub"):
        folder.mkdir(parents=True, exist_ok=True)
    for path, target in _FOLDER_LINKS.items():
        _link(tree.root / path, target)


def _add_libraries(tree: Tree) -> None:
    built = build_shim(tree.include)
    for library in (BRIDGE, *LIBRARIES):
        _put(tree.lib / library, (built / library).read_bytes(), executable=True)  # The cache may be deleted.
        for name in (library, *_OTHER_NAMES.get(library, ())):
            _link(tree.lib / "stub" / name, f"../{library}")
            if name != library:
                _link(tree.lib / name, library)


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
