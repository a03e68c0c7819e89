"""What a project's CMake files say, as CMake itself reports it through stand_in/cmake/npu_op*.cmake."""

import os
import re
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ascendlab.files import read_source
from ascendlab.language import tr
from ascendlab.projects.prototype import Warn
from ascendlab.system.emulated_paths import machines_own
from ascendlab.system.interpreter import PACKAGE
from ascendlab.system.processes import run_limited

NOT_RUN = "<not-run>"
"""What the reader gives for a command's output."""

_READER = PACKAGE / "stand_in/cmake/npu_op_read.cmake"
_SECONDS = 20
_CALL = re.compile(r"([A-Za-z_]\w*)\s*\(")
_KERNEL_CALL = re.compile(
    r"^[^#\n]*(add_ops_compile_options|npu_op_kernel_(options|sources))\s*\(", re.I | re.M
)
_CANN_FUNCTIONS = re.compile(r"function\s*\(\s*add_ops_compile_options\b", re.I)
# These only compute, or the reader has its own. Any other command is made to do nothing.
_HARMLESS = {
    *("if", "elseif", "else", "endif", "foreach", "endforeach", "while", "endwhile", "break", "continue"),
    *("function", "endfunction", "macro", "endmacro", "block", "endblock", "return"),
    *("set", "unset", "option", "list", "string", "math", "separate_arguments", "cmake_parse_arguments"),
    *(
        "get_filename_component",
        "cmake_path",
        "cmake_policy",
        "include",
        "file",
        "message",
        "execute_process",
    ),
}
_FALSE = re.compile(r"0|off|no|false|n|ignore", re.I)


def _items(cmake_list: str) -> list[str]:
    return [item for item in cmake_list.split(";") if item]


@dataclass(frozen=True)
class OptionsCall:
    """One `add_ops_compile_options` or `npu_op_kernel_options`."""

    operator: str
    units: list[str]
    folder: Path
    options: str
    """A CMake list."""


@dataclass(frozen=True)
class SourceCall:
    """One `npu_op_kernel_sources`."""

    operator: str
    units: list[str]
    folder: str
    file: str


@dataclass
class Settings:
    project: Path
    vendor: str = ""
    units: list[str] = field(default_factory=list)
    """ASCEND_COMPUTE_UNIT."""
    joins_op_def: bool = True
    """If not, an operator is built for all of `units`, whatever its `AddConfig` names."""
    has_binaries: bool = True
    toolkit: Path | None = None
    generated: Path | None = None
    host_sources: list[Path] = field(default_factory=list)
    host_include_dirs: list[Path] = field(default_factory=list)
    host_options: list[str] = field(default_factory=list)
    api_sources: list[Path] | None = None
    kernel_base: Path | None = None
    kernel_sources: list[SourceCall] = field(default_factory=list)
    kernel_options: list[OptionsCall] = field(default_factory=list)
    extra_files: dict[str, Path] = field(default_factory=dict)
    """By their place in the package."""
    files_read: list[Path] = field(default_factory=list)

    def add_records(self, records: bytes) -> None:
        for line in os.fsdecode(records).split("\n"):
            self._add(line.split("\t"))

    def _add(self, record: list[str]) -> None:
        match record:
            case ["package", vendor, project, binaries]:
                self.vendor, self.project, self.has_binaries = vendor, Path(project), binaries == "1"
            case ["variables", vendor, units, binaries]:
                self.vendor, self.units = vendor, _items(units)
                self.has_binaries = not _FALSE.fullmatch(binaries)
            case ["toolkit", folder] if folder:
                self.toolkit = Path(folder)
            case ["code_gen", folder, units, joins]:
                self.generated, self.units, self.joins_op_def = Path(folder), _items(units), joins == "1"
            case ["host", sources, folders, definitions, options]:
                self.host_sources += map(Path, _items(sources))
                self.host_include_dirs += map(Path, _items(folders))
                self.host_options += [*(f"-D{one}" for one in _items(definitions)), *_items(options)]
            case ["api", sources]:
                self.api_sources = [*(self.api_sources or ()), *map(Path, _items(sources))]
            case ["kernel_base", folder]:
                self.kernel_base = Path(folder)
            case ["kernel_source", operator, units, folder, file]:
                self.kernel_sources.append(SourceCall(operator, _items(units), folder, file))
            case ["options", operator, units, folder, *options]:
                self.kernel_options.append(
                    OptionsCall(operator, _items(units), Path(folder), " ".join(options))
                )
            case ["files", place, files]:
                self.extra_files |= {f"{place}/{Path(file).name}": Path(file) for file in _items(files)}


def _cmake_files(project: Path) -> dict[Path, str]:
    """All but CANN 8's own functions, for which the reader has its own."""
    patterns = ("CMakeLists.txt", "*.cmake")
    found = [
        file
        for folder in ("", "cmake/**/", "scripts/**/", "op_host/**/", "op_kernel/**/")
        for pattern in patterns
        for file in sorted(project.glob(folder + pattern))
    ]
    texts = {Path(os.path.realpath(file)): read_source(file) for file in found if file.is_file()}
    return {file: text for file, text in texts.items() if not _CANN_FUNCTIONS.search(text)}


def read_settings(project: Path, variables: Mapping[str, str], warn: Warn) -> Settings:
    """Evaluates the project's CMake files with these cache variables. Nothing in them is run or written."""
    files = _cmake_files(project)
    settings = Settings(project, files_read=list(files))
    settings.add_records(
        os.fsencode(
            "\t".join(
                [
                    "variables",
                    *(variables.get(name, "") for name in ("vendor_name", "ASCEND_COMPUTE_UNIT")),
                    variables.get("ENABLE_BINARY_PACKAGE", ""),
                ]
            )
        )
    )
    if not any(map(_KERNEL_CALL.search, files.values())):
        return settings
    if not (cmake := machines_own("cmake")):
        warn(tr("cmake is not installed, so the kernel's compile options in the CMake files are not read."))
        return settings
    silenced = {name.lower() for text in files.values() for name in _CALL.findall(text)} - _HARMLESS
    with tempfile.TemporaryDirectory(prefix="ascendlab-cmake-") as folder:
        reply = Path(folder, "records")
        reply.touch()
        given = {
            "ASCEND_COMPUTE_UNIT": "",  # CANN 8's config.cmake stops without it.
            **variables,
            "ASCENDLAB_PROJECT": str(project),
            "ASCENDLAB_NOT_RUN": NOT_RUN,
            "ASCENDLAB_REPLY": str(reply),
            "ASCENDLAB_READABLE": ";".join(map(str, files)),
            "ASCENDLAB_SILENCED": ";".join(sorted(silenced)),
        }
        command = [cmake, *(f"-D{name}={value}" for name, value in given.items()), "-P", str(_READER)]
        try:
            result = run_limited(command, _SECONDS, cwd=Path(folder), env=os.environ)
            said = result.stderr.decode(errors="replace") if result.returncode else ""
        except subprocess.TimeoutExpired:
            said = tr("It was stopped after {seconds} seconds.", seconds=_SECONDS)
        settings.add_records(reply.read_bytes())
    if said:
        warn(
            tr(
                "CMake could not read all of the project's files, so some compile options may be missing:\n{said}",
                said=said[said.find("CMake Error") :].partition("Call Stack")[0].rstrip()
                if "CMake Error" in said
                else said,
            )
        )
    return settings


def cache_variables(build_dir: Path) -> dict[str, str]:
    """Those that a preset, a -D or an option() gave."""
    text = os.fsdecode((build_dir / "CMakeCache.txt").read_bytes())
    return dict(re.findall(r"^(\w+):(?:STRING|BOOL|PATH|FILEPATH|UNINITIALIZED)=(.*)$", text, re.M))
