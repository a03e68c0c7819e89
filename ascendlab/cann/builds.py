"""Builds Ascend C with CANN's own compiler: by one `bisheng` command, or else by its `ascendc_library` CMake rule."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from ascendlab.cann.toolkit import API_HEADERS, API_LIBRARY, Cann, ToolError
from ascendlab.compiler.build import has_device_code
from ascendlab.compiler.cache import cached
from ascendlab.compiler.machine import find_compiler, rpath
from ascendlab.compiler.settings import ENABLE_SIMT
from ascendlab.compiler.sources import Source
from ascendlab.files import read_source, write_atomically
from ascendlab.language import tr
from ascendlab.spec.chips import Chip
from ascendlab.system.emulated_paths import machines_own

Route = Literal["bisheng", "cmake"]

CMAKE_NEEDS = (
    *("libruntime.so", "libregister.so", "liberror_manager.so", "libprofapi.so"),
    *("libge_common_base.so", "libascendalog.so", "libunified_dlog.so", "libmmpa.so", "libplatform.so"),
)
"""A library from `ascendc_library` uses these without being linked to them."""

_RULES = [f"{part}/tikcpp/ascendc_kernel_cmake" for part in ("compiler", "tools", "ascendc_devkit")]
_HOST_LIBRARIES = ("ascendcl", "acl_op_compiler", "nnopbase")
_OPERATOR_LIBRARIES = ("opapi_math", "opapi_nn")
_TILING_LIBRARIES = ("tiling_api", "register", "platform", "graph_base")
_PROBE = """#include "kernel_operator.h"
__global__ __aicore__ void probe(GM_ADDR x) {
    AscendC::TPipe pipe;
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 32);
    AscendC::Duplicate(buffer.Get<float>(), 0.0f, 8);
}
extern "C" void launch_probe(void* stream, uint8_t* x) { probe<<<1, nullptr, stream>>>(x); }
"""


@dataclass(frozen=True)
class Options:
    include_dirs: Sequence[Path] = ()
    defines: Sequence[str] = ()
    simt: bool = False

    @property
    def flags(self) -> list[str]:
        return [
            *(f"-I{folder.absolute()}" for folder in self.include_dirs),
            *(f"-D{d}" for d in self.defines),
        ]


def _bisheng_library(cann: Cann, chip: Chip, text: bytes, options: Options, folder: Path) -> None:
    write_atomically(folder / "kernels.asc", text)
    command = ["-shared", "kernels.asc", "-o", "libkernels.so", "-fPIC", f"--npu-arch=dav-{chip.arch}"]
    cann.run([cann.tool("bisheng"), *command, *[ENABLE_SIMT] * options.simt, *options.flags], folder)
    if not (folder / "libkernels.so").is_file():
        raise ToolError(tr("`bisheng` ended without an error, and wrote no library."))


def _cmake_rules(cann: Cann, chip: Chip) -> Path:
    folder = next(
        (cann.root / name for name in _RULES if (cann.root / name / "ascendc.cmake").is_file()), None
    )
    if folder is None:
        raise ToolError(tr("The toolkit has no tikcpp/ascendc_kernel_cmake/ascendc.cmake."))
    lists = "".join(map(read_source, folder.rglob("host_config.cmake")))
    if chip.name.lower() not in re.split(r"[\s()]+", lists):
        raise ToolError(tr("The toolkit's host_config.cmake does not list {chip}.", chip=chip.name.lower()))
    if not machines_own("cmake"):
        raise ToolError(tr("`cmake` is not installed."))
    return folder / "ascendc.cmake"


@cache
def find_route(cann: Cann, chip: Chip) -> Route:
    """Releases differ in what they accept for which chip, so this tries instead of comparing versions."""
    try:
        key = [cann.identity("bisheng"), chip.name, _PROBE]
        cached(
            "cann-probes",
            key,
            lambda folder: _bisheng_library(cann, chip, _PROBE.encode(), Options(), folder),
        )
        return "bisheng"
    except ToolError as direct:
        try:
            _cmake_rules(cann, chip)
            return "cmake"
        except ToolError as rules:
            raise ToolError(
                tr(
                    "This CANN (version {version}) cannot build a kernel for direct call on an {chip}.\n"
                    "With bisheng, on a trivial kernel: {bisheng_error}\n"
                    "With CMake: {cmake_error}\n"
                    "Put the kernel in an operator project, which `projects.load` builds with msopgen, "
                    "or install a newer toolkit.",
                    version=cann.version,
                    chip=chip.name,
                    bisheng_error=direct,
                    cmake_error=rules,
                )
            ) from None


def _quoted(*values: object) -> str:
    return " ".join('"' + re.sub(r'([\\"$;])', r"\\\1", str(value)) + '"' for value in values)


def _cmake(
    cann: Cann, chip: Chip, kind: str, files: Sequence[str], options: Options, more: str, folder: Path
) -> None:
    lines = [
        "cmake_minimum_required(VERSION 3.16)",
        "project(kernels)",
        f'set(SOC_VERSION {_quoted(chip.name)} CACHE STRING "")',
        f'set(ASCEND_CANN_PACKAGE_PATH {_quoted(cann.root)} CACHE PATH "")',
        'set(RUN_MODE "npu" CACHE STRING "")',
        f"include({_quoted(_cmake_rules(cann, chip))})",
        f"ascendc_library(kernels {kind} {_quoted(*files)})",
    ]
    if options.include_dirs:
        folders = (path.absolute() for path in options.include_dirs)
        lines.append(f"ascendc_include_directories(kernels PRIVATE {_quoted(*folders)})")
    if options.defines:
        lines.append(f"ascendc_compile_definitions(kernels PRIVATE {_quoted(*options.defines)})")
        # The rule compiles each file for the host too, and leaves the definitions out of that pass.
        flags = _quoted("-forward-options-to-host-compiler", *Options(defines=options.defines).flags)
        lines.append(f"ascendc_compile_options(kernels PRIVATE {flags})")
    write_atomically(folder / "CMakeLists.txt", "\n".join([*lines, more]))
    settings = ["-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_INSTALL_PREFIX={folder / 'out'}"]
    cann.run(["cmake", "-S", ".", "-B", "build", *settings], folder)
    cann.run(["cmake", "--build", "build"], folder)


def build_kernels(cann: Cann, chip: Chip, text: bytes, options: Options, headers_key: str) -> Path:
    """A shared library. `headers_key` changes whenever a file that `text` includes does."""
    route = find_route(cann, chip)

    def build(folder: Path) -> None:
        if route == "bisheng":
            return _bisheng_library(cann, chip, text, options, folder)
        with tempfile.TemporaryDirectory(prefix="ascendlab-cmake-") as name:
            write_atomically(Path(name, "kernels.cpp"), text)
            _cmake(cann, chip, "SHARED", ["kernels.cpp"], options, "", Path(name))
            shutil.copy(Path(name, "build/lib/libkernels.so"), folder)

    key: list[str | bytes] = [cann.identity("bisheng"), route, chip.name, text, headers_key, *options.flags]
    return cached("cann-kernels", key, build) / "libkernels.so"


def _link_flags(cann: Cann, vendors: Sequence[Path], *, tiling: bool) -> list[str]:
    """Custom operators come first, since one may have a built-in's name."""
    split = [name for name in _OPERATOR_LIBRARIES if cann.library(f"lib{name}.so")]
    wanted = [*_HOST_LIBRARIES, *(["opapi"] if cann.library("libopapi.so") else split)]
    if tiling:
        wanted += [*_TILING_LIBRARIES, "ascendalog", "c_sec"]
    names = [name for name in wanted if cann.library(f"lib{name}.so") or cann.library(f"lib{name}.a")]
    flags = [str(vendor / API_LIBRARY) for vendor in vendors]
    for folder in [*((vendor / API_LIBRARY).parent for vendor in vendors), *cann.library_folders]:
        flags += [f"-L{folder}", *rpath(folder)]
    return [*flags, *(f"-l{name}" for name in names), "-ldl", "-lm", "-lpthread"]


def build_program(
    cann: Cann, chip: Chip, sources: Sequence[Source], options: Options, vendors: Sequence[Path], folder: Path
) -> Path:
    """An executable in `folder`, from source files. `vendors` are the folders of installed operator packages."""
    device = [source.name for source in sources if has_device_code(source)]
    host = [source.name for source in sources if source.name not in device]
    text = "".join(source.text for source in sources)
    headers = [*(vendor / API_HEADERS for vendor in vendors), *cann.include_folders]
    headers += [path / "aclnn" for path in cann.include_folders if (path / "aclnn").is_dir()]
    flags = Options([*options.include_dirs, *headers], options.defines).flags
    links, program = _link_flags(cann, vendors, tiling="tiling/" in text), folder / "program"
    # Only the CMake rule generates the headers of ACLRT_LAUNCH_KERNEL.
    by_name = "aclrtlaunch_" in text and any((cann.root / name).is_dir() for name in _RULES)
    if not device:
        cann.run(
            [*find_compiler().command, "-std=c++17", "-O1", *flags, *host, "-o", program, *links], folder
        )
    elif not by_name and find_route(cann, chip) == "bisheng":
        language = ["-x", "asc"] if any(not name.endswith(".asc") for name in device) else []
        libraries = [f"-Wl,{flag}" if flag.endswith(".so") and language else flag for flag in links]
        files = [*language, *host, *device, "-o", str(program), f"--npu-arch=dav-{chip.arch}"]
        cann.run([cann.tool("bisheng"), *files, *flags, *libraries], folder)
    elif not host:
        raise ToolError(
            tr(
                "This CANN (version {version}) builds kernels only with CMake, "
                "which needs `main` in a file of its own, without kernels or <<<>>>. "
                "Split the source in two, or launch the kernel from Python.",
                version=cann.version,
            )
        )
    else:
        for index, name in enumerate(device):  # The rule takes only .cpp files.
            write_atomically(folder / f"device{index}.cpp", f'#include "{name}"\n')
        libraries = [flag for flag in links if flag.startswith(("-l", "-L")) or flag.endswith(".so")]
        more = (
            f"add_executable(program {_quoted(*host)})\n"
            f"target_compile_options(program PRIVATE -std=c++17 {_quoted(*flags)})\n"
            f"target_link_libraries(program PRIVATE kernels {_quoted(*libraries)})\n"
            f"set_target_properties(program PROPERTIES RUNTIME_OUTPUT_DIRECTORY {_quoted(folder)})\n"
        )
        _cmake(cann, chip, "STATIC", [f"device{n}.cpp" for n in range(len(device))], options, more, folder)
    return program
