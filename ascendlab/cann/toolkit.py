"""An installed CANN toolkit: where it is, what it holds, and how its commands are run."""

import mmap
import os
import platform
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ascendlab.cann.python import path_for_cann
from ascendlab.errors import AscendLabError
from ascendlab.files import read_source
from ascendlab.language import listed, sentences, tr, translatable
from ascendlab.system.emulated_paths import is_in_emulated_tree
from ascendlab.system.processes import run_limited

RUNTIME = "libascendcl.so"
API_HEADERS, API_LIBRARY = "op_api/include", "op_api/lib/libcust_opapi.so"
"""Where an installed operator package has its aclnn interface."""
DEFAULT_PLACES = tuple(
    f"{home}/{toolkit}"
    for home in ("/usr/local/Ascend", "~/Ascend")
    for toolkit in ("cann", "ascend-toolkit/latest")
)
ARCH = f"{platform.machine()}-linux"

UNASKED_VARIABLE = "ASCENDLAB_UNASKED_TREE"
"""`ascendlab lab` names the emulated tree here too, so that the npu backend does not take it for the user's choice."""

_VARIABLES = ("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME")
_LIBRARY_FOLDERS = ("lib64", f"{ARCH}/lib64", "runtime/lib64", "acllib/lib64")
_INCLUDE_FOLDERS = ("include", f"{ARCH}/include", "runtime/include", "acllib/include")
_TOOL_FOLDERS = (
    *("bin", f"{ARCH}/bin", "compiler/bin", "atc/bin", "python/site-packages/bin"),
    *("compiler/ccec_compiler/bin", "tools/ccec_compiler/bin", "tools/bisheng_compiler/bin"),
    f"{ARCH}/ccec_compiler/bin",
)
_CMAKE_FOLDERS = ("lib64/cmake", "compiler/tikcpp/ascendc_kernel_cmake")
_LINK_ONLY = {"stub", "devlib"}
_SHIM_SYMBOL = b"ascendlabEntry"
_TOOL_SECONDS = 1800  # A first conversion takes minutes on an Orange Pi.
_LINES_QUOTED = 25


class NoNpuError(AscendLabError):
    """No NPU answered, and `step` says how far it got. `auto` then takes the emulator; `npu` never does.

    `step` stays in English, for programs to compare: mark it with `translatable`.
    """

    def __init__(self, step: str, reason: str) -> None:
        super().__init__(
            tr(
                'The npu backend cannot start. It failed at the step "{step}": {reason}\n'
                'For the emulator, choose ascendlab.use("cpu") or ASCENDLAB_BACKEND=cpu.',
                step=tr(step),
                reason=reason,
            )
        )
        self.step, self.reason = step, reason


class ToolError(AscendLabError):
    """One of CANN's commands is missing or failed. `output` is all that it printed."""

    def __init__(self, message: str, output: str = "") -> None:
        lines = output.strip().splitlines()
        # A compiler's first error is the cause, and a build's log buries it.
        first = next((n for n, line in enumerate(lines) if re.search(r"\berror\b", line, re.I)), len(lines))
        start = max(0, min(first - 2, len(lines) - _LINES_QUOTED))
        super().__init__("\n  ".join([message, *lines[start : start + _LINES_QUOTED]]))
        self.output = output


def is_link_only(library: Path) -> bool:
    """Stubs have every symbol and do nothing, so they would pass for a runtime with no device."""
    return bool(_LINK_ONLY & set(library.resolve().parent.parts[-3:]))


def _without_emulated_tree(environment: Mapping[str, str]) -> dict[str, str]:
    """Scripts and CMake would otherwise follow what `ascendlab env` has set, and build for the emulator."""
    result = {}
    for name, value in environment.items():
        parts = value.split(os.pathsep)
        if kept := [one for one in parts if not (os.path.isabs(one) and is_in_emulated_tree(one))]:
            result[name] = os.pathsep.join(kept)
    return result


@dataclass(frozen=True)
class Cann:
    root: Path

    def _folders(self, names: Sequence[str]) -> list[Path]:
        found = {(self.root / name).resolve(): None for name in names if (self.root / name).is_dir()}
        return list(found)

    @property
    def library_folders(self) -> list[Path]:
        return [folder for folder in self._folders(_LIBRARY_FOLDERS) if not is_link_only(folder / RUNTIME)]

    @property
    def include_folders(self) -> list[Path]:
        return self._folders(_INCLUDE_FOLDERS)

    def library(self, name: str) -> Path | None:
        paths = (folder / name for folder in self.library_folders)
        return next((path for path in paths if path.is_file() and not is_link_only(path)), None)

    @cached_property
    def emulated(self) -> bool:
        """Whether it is ascendlab's own tree. The library is asked, so a copy under any name is still known."""
        if not (runtime := self.library(RUNTIME)) or not runtime.stat().st_size:
            return False
        with runtime.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return content.find(_SHIM_SYMBOL) >= 0

    @cached_property
    def version(self) -> str:
        # version.info holds a component's number, which differs from the release's.
        for folder in (ARCH, "."):
            info = self.root / folder / "ascend_toolkit_install.info"
            if info.is_file() and (line := re.search(r"^version=(\S+)", read_source(info), re.M)):
                return line[1]
        return "emulated" if self.emulated else "unknown"

    @property
    def set_env(self) -> Path | None:
        """In 9.x the script is inside the toolkit's folder, and in 8.x beside it."""
        scripts = (self.root / "set_env.sh", self.root.parent / "set_env.sh", self.root / "bin/setenv.bash")
        return next((script for script in scripts if script.is_file()), None)

    def environment(self) -> dict[str, str]:
        """For its commands and for programs linked against it: this process's, with this toolkit first."""
        result = dict(os.environ) if self.emulated else _without_emulated_tree(os.environ)
        result |= dict.fromkeys(_VARIABLES, str(self.root)) | {"ASCENDLAB_BACKEND": "npu"}
        result.pop(UNASKED_VARIABLE, None)
        result.setdefault("ASCEND_OPP_PATH", str(self.root / "opp"))
        if not self.emulated:
            result["PATH"] = path_for_cann(result.get("PATH", os.defpath))
        firsts = {
            "PATH": self._folders(_TOOL_FOLDERS),
            "LD_LIBRARY_PATH": self.library_folders,
            "CMAKE_PREFIX_PATH": self._folders(_CMAKE_FOLDERS),
            "PYTHONPATH": self._folders(["python/site-packages", "opp/built-in/op_impl/ai_core/tbe"]),
        }
        for name, first in firsts.items():
            if first:
                result[name] = os.pathsep.join(filter(None, [*map(str, first), result.get(name)]))
        return result

    def tool(self, name: str) -> Path:
        """Only the toolkit's own: one found on PATH might be the emulator's, or another version's."""
        if path := shutil.which(name, path=os.pathsep.join(map(str, self._folders(_TOOL_FOLDERS)))):
            return Path(path)
        raise ToolError(
            tr(
                "There is no `{name}` in {root}. It comes with the full toolkit (Ascend-cann-toolkit), "
                "and not with the runtime-only packages.",
                name=name,
                root=self.root,
            )
        )

    def identity(self, tool: str) -> str:
        """For the key of whatever `tool` builds: it changes when the toolkit is replaced."""
        facts = self.tool(tool).stat()
        return f"{self.root.resolve()} {self.version} {facts.st_size} {facts.st_mtime_ns}"

    def run(
        self,
        command: Sequence[str | Path],
        cwd: Path,
        settings: Mapping[str, str] | None = None,
        shown: str = "",
    ) -> str:
        """What the command printed. `settings` are defaults for its environment."""
        words = list(map(str, command))
        shown = shown or f"`{shlex.join([Path(words[0]).name, *words[1:]])}`"
        env = dict(settings or {}) | self.environment()
        try:
            process = run_limited(words, _TOOL_SECONDS, cwd=cwd, env=env, stderr=subprocess.STDOUT)
        except OSError as error:
            raise ToolError(
                tr("{command} cannot be started: {reason}.", command=shown, reason=error.strerror)
            ) from None
        except subprocess.TimeoutExpired:
            raise ToolError(
                tr("{command} was stopped after {seconds} s.", command=shown, seconds=_TOOL_SECONDS)
            ) from None
        output = process.stdout.decode(errors="replace")
        if process.returncode:
            raise ToolError(
                tr("{command} failed with status {status}:", command=shown, status=process.returncode), output
            )
        return output


def _named(variable: str) -> Cann:
    root = Path(os.environ[variable]).expanduser().absolute()
    if not root.is_dir():
        raise NoNpuError(
            translatable("find CANN"),
            tr(
                "{variable} is {root}, which is not a folder. Source the toolkit's set_env.sh again.",
                variable=variable,
                root=root,
            ),
        )
    return Cann(root)


def find_cann() -> Cann:
    """The tree that the environment names, whatever made it; or else the first in a default place."""
    unset = (None, "", os.environ.get(UNASKED_VARIABLE))
    # A learner may have linked the emulated tree there, for scripts that look nowhere else.
    usual = (Cann(Path(root)) for root in map(os.path.expanduser, DEFAULT_PLACES) if os.path.isdir(root))
    if variable := next((name for name in _VARIABLES if os.environ.get(name) not in unset), None):
        cann = _named(variable)
    elif found := [one for one in usual if not one.emulated]:
        cann = next((one for one in found if one.library(RUNTIME)), found[0])
    else:
        raise NoNpuError(
            translatable("find CANN"),
            tr(
                "ASCEND_HOME_PATH is not set, and there is no toolkit in {places}. Install CANN, "
                "source its set_env.sh, and start Python or Jupyter from that shell.",
                places=listed(DEFAULT_PLACES, ""),
            ),
        )
    if not cann.library(RUNTIME):
        places = (
            f"{folder}/{RUNTIME}" for top in ("", "*/") for folder in (f"{top}devlib", f"{top}lib64/stub")
        )
        stubs = any(path.is_file() for place in places for path in cann.root.glob(place))
        lack = (
            translatable(
                "{root} has no {library} in {folders}, only a stub that is for linking and cannot reach a device."
            )
            if stubs
            else translatable("{root} has no {library} in {folders}.")
        )
        advice = tr(
            "ASCEND_HOME_PATH must name the toolkit's own folder, "
            "such as .../ascend-toolkit/latest or .../cann; if it does, install the toolkit again."
        )
        raise NoNpuError(
            translatable("find the runtime"),
            sentences(
                tr(lack, root=cann.root, library=RUNTIME, folders=listed(_LIBRARY_FOLDERS, "")), advice
            ),
        )
    return cann
