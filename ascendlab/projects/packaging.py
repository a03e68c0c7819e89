"""Wraps operators and their sources as a package, with the aclnn interface that they need. Any engine's will do."""

import os
import platform
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ascendlab.cann.toolkit import API_HEADERS, API_LIBRARY
from ascendlab.compiler.cache import cached
from ascendlab.compiler.machine import find_compiler, rpath
from ascendlab.emulator.custom_ops import archive
from ascendlab.emulator.custom_ops.definition import Operator
from ascendlab.emulator.custom_ops.interface import arguments, signature
from ascendlab.emulator.custom_ops.matching import chip_for
from ascendlab.emulator.custom_ops.names import VENDOR, snake_case
from ascendlab.emulator.custom_ops.places import MANIFEST
from ascendlab.emulator.custom_ops.vendor import SOURCES, Manifest, PackageError
from ascendlab.errors import ArgumentError
from ascendlab.files import OutputKind
from ascendlab.language import tr, translatable
from ascendlab.projects.rendering import render
from ascendlab.projects.start_line import start_line
from ascendlab.spec.chips import DEFAULT_CHIP
from ascendlab.stand_in.tree import ensure_tree

_PACKAGE = OutputKind(translatable("a package"), rb"#!/bin/sh\n.*ascendlab")


def check_vendor_name(name: str) -> str:
    if not re.fullmatch(VENDOR, name):
        raise ArgumentError(
            tr(
                "The vendor name {name!r} becomes a folder: use ASCII letters, digits, _ and - only.",
                name=name,
            )
        )
    return name


def system_name() -> str:
    """As in a package's file name: "ubuntu_aarch64"."""
    system = "linux"
    with suppress(OSError):
        system = platform.freedesktop_os_release().get("ID", system).lower()
    return re.sub(r"[^\w.-]", "", f"{system}_{platform.machine()}")


def api_headers(operators: Sequence[Operator]) -> dict[str, str]:
    return {
        f"aclnn_{snake_case(operator.name)}.h": render(
            "package/aclnn.h", op=operator, arguments=arguments(operator)
        )
        for operator in operators
    }


def _own_chip(operators: Sequence[Operator]) -> str:
    """The chip for a program that chooses none, if no operator of the package runs on the default one."""
    if any(operator.combinations_on(DEFAULT_CHIP.family) for operator in operators):
        return ""
    chip = chip_for([family for operator in operators for family in operator.combinations], DEFAULT_CHIP)
    return chip.name if chip else ""


def api_source(operators: Sequence[Operator], embedded_package: str = "") -> str:
    interfaces = [(op, arguments(op), signature(op)) for op in operators]
    return render(
        "package/opapi.cpp", interfaces=interfaces, package=embedded_package, chip=_own_chip(operators)
    )


def api_library(operators: Sequence[Operator]) -> bytes:
    compiler, tree = find_compiler(), ensure_tree()
    source = api_source(operators)

    def build(folder: Path) -> None:
        # It has no soname: every vendor's library has this one file name, and a program may link several.
        flags = [
            "-std=c++17",
            "-O1",
            "-fPIC",
            "-shared",
            "-I",
            str(tree.include),
            "-o",
            str(folder / "api.so"),
        ]
        links = [f"-L{tree.lib}", *rpath(tree.lib), "-lascendcl"]
        compiler.check([*flags, "-xc++", "-", "-xnone", *links], stdin=source.encode())

    return (cached("opapi", [compiler.identity, source, str(tree.root)], build) / "api.so").read_bytes()


def described_files(manifest: Manifest, sources: dict[str, bytes]) -> dict[str, bytes]:
    """The part of a vendor folder that the emulator reads."""
    files = {f"{SOURCES}/{name}": content for name, content in sources.items()}
    return files | {MANIFEST: manifest.to_bytes()}


def write_package(
    path: Path, manifest: Manifest, sources: dict[str, bytes], extra_files: Mapping[str, bytes] = {}
) -> None:
    if path.is_file() and archive.is_made_by_cann(path):
        raise PackageError(
            tr(
                "{path} was built by CANN, and was left as it is. Choose another folder with --out.",
                path=path,
            )
        )
    headers = api_headers(manifest.operators)
    files = (
        dict(extra_files)
        | described_files(manifest, sources)
        | {f"{API_HEADERS}/{name}": text.encode() for name, text in headers.items()}
    )
    for name in headers:  # Operator repositories include it by this name.
        files[f"{API_HEADERS}/aclnnop/{name}"] = f'#include "../{name}"\n'.encode()
    files[API_LIBRARY] = api_library(manifest.operators)
    files["version.info"] = os.fsencode(f"emulator=ascendlab\nformat={manifest.version}\n")
    _PACKAGE.write(path, archive.pack(files, start_line("install", '"$0" "$@"')), executable=True)
