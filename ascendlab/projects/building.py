"""Builds an AI Core operator project for some chips, and writes its package."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ascendlab import acl
from ascendlab.emulator.custom_ops.definition import Operator, check_inside
from ascendlab.emulator.custom_ops.failures import OperatorError
from ascendlab.emulator.custom_ops.kernel_builds import compile_kernels
from ascendlab.emulator.custom_ops.matching import chip_for, wrong_chip
from ascendlab.emulator.custom_ops.vendor import Sources
from ascendlab.errors import ArgumentError
from ascendlab.files import OutputKind
from ascendlab.findings import Finding
from ascendlab.language import listed, sentences, tr, translatable
from ascendlab.projects.ai_core import AiCoreProject
from ascendlab.projects.cmake_settings import Settings, read_settings
from ascendlab.projects.editor_support import describe_project
from ascendlab.projects.layout import Layout, find_layout
from ascendlab.projects.libraries import write_library_source
from ascendlab.projects.packaging import api_headers, check_vendor_name, system_name, write_package
from ascendlab.projects.presets import DEFAULT_VENDOR, Presets, read_presets
from ascendlab.projects.snapshot import Built
from ascendlab.spec.chips import Chip, find_chip
from ascendlab.stand_in.clangd import cmake_folders

Tell = Callable[[str], object]

_HEADER = OutputKind(translatable("a generated header"), rb"/\* The aclnn interface of \w+, generated")


def _silent(message: str) -> None:
    pass


def _for_families(operator: Operator, families: tuple[str, ...], root: Path, chip: Chip) -> Operator:
    """The operator for these chip families alone, or for all that it names."""
    kept = {name: rows for name, rows in operator.combinations.items() if name in families or not families}
    if not chip_for(list(kept), chip):
        finding, named = wrong_chip(operator, root, chip), listed(operator.combinations, "")
        if kept:
            message = tr(
                "`{operator}` would be built for {families}, which ascendlab does not model.",
                operator=operator.name,
                families=listed(kept, ""),
            )
        else:
            message = tr(
                "`{operator}` names {named} in `AddConfig`, but the build is for {families}.",
                operator=operator.name,
                named=named,
                families=listed(families, ""),
            )
        help = tr(
            "name one family, such as {family}, both here and in --soc or ASCEND_COMPUTE_UNIT of CMakePresets.json",
            family=chip.family,
        )
        raise OperatorError([replace(finding, message=message, help=help)])
    unbuilt = tuple(name for name in operator.combinations if name not in kept)
    return operator.model_copy(
        update={"combinations": kept, "unbuilt_families": (*operator.unbuilt_families, *unbuilt)}
    )


def _warn(message: str) -> None:
    acl.current().findings.report(Finding("not-emulated", "warning", message))


def _layout_of(project: Path) -> Layout:
    """With the compile options in its CMake files."""
    layout, presets = find_layout(project), Presets()
    with suppress(ArgumentError):  # `build_package` says why.
        presets = read_presets(layout.project)
    return layout.with_settings(read_settings(layout.project, presets.variables, _warn), _warn)


def build_project(
    project: Path | Layout,
    chip: Chip,
    *,
    vendor: str = DEFAULT_VENDOR,
    families: tuple[str, ...] = (),
    joins_op_def: bool = True,
    only: str | None = None,
    build_folder: Path | None = None,
    tell: Tell = _silent,
) -> Built:
    """Kernels are compiled for `chip`, or a chip that the operator names; for any other, when first called.

    Without `joins_op_def`, each operator is built for all of `families`, whatever its `AddConfig` names.
    `build_folder` gets what clangd needs.
    """
    layout = project if isinstance(project, Layout) else _layout_of(project)
    found = AiCoreProject(layout, check_vendor_name(vendor), chip, () if joins_op_def else families)
    operators = found.operators()
    for name in sorted(layout.kernel_options.operators - {operator.name for operator in operators}):
        _warn(
            tr("The CMake files give compile options for `{name}`, but no operator has that name.", name=name)
        )
    operators = [operator for operator in operators if operator.name == only] or operators
    operators = [_for_families(operator, families, found.files.root, chip) for operator in operators]
    built = found.files.with_operators(operators)
    if build_folder:  # Before the kernels are compiled, since one with errors needs an editor most.
        describe_project(layout.project, build_folder, found.files.sources, operators, chip)
    for operator in operators:
        target = chip_for(list(operator.combinations), chip)
        assert target
        compiled = compile_kernels(Sources(found.files.root, built.manifest), operator, target)
        found.warnings += (warning for kernel in compiled for warning in kernel.warnings)
        tell(
            tr(
                "{operator}: compiled {count:kernel} for {chip}",
                operator=operator.name,
                count=len(compiled),
                chip=target.name,
            )
        )
    for finding in found.warnings:
        acl.current().findings.report(finding)
    return built


def build_package(
    project: Path,
    *,
    soc: str | None = None,
    vendor: str | None = None,
    out: Path | None = None,
    follow_presets: bool = False,
    tell: Tell = _silent,
) -> Path:
    project = find_layout(project).project
    try:
        presets = read_presets(project)
    except ArgumentError as error:
        if follow_presets:
            raise
        presets = Presets()
        outcome = tr("It is ignored, and the vendor is {vendor}.", vendor=vendor or presets.vendor)
        tell(sentences(str(error), outcome))
    chip = find_chip(soc) if soc else acl.current().chip
    families = (chip.family,) if soc else presets.families if follow_presets else ()
    folder = (out or project / "build_out").absolute()
    built = build_project(
        project,
        chip,
        vendor=vendor or presets.vendor,
        families=families,
        build_folder=None if out else folder,
        tell=tell,
    )
    package = folder / f"custom_opp_{system_name()}.run"
    write_package(package, built.manifest, built.sources)
    _write_headers(folder / "autogen", built)
    return package


def _write_headers(folder: Path, built: Built) -> None:
    for name, text in api_headers(built.manifest.operators).items():
        with suppress(ArgumentError):  # CANN's or the learner's stays; the package has its own copy.
            _HEADER.write(folder / name, text)


def _extra_files(settings: Settings) -> dict[str, bytes]:
    try:
        return {
            check_inside(os.path.normpath(name)): file.read_bytes()
            for name, file in settings.extra_files.items()
            if file.is_file()
        }
    except ValueError as error:
        raise ArgumentError(f"PACKAGE_PATH: {error}") from None


def build_configured(layout: Layout, settings: Settings, output: Path, tell: Tell) -> Built:
    """The build step of a project's own CMake build. `output` is a .run file, or the source of a library."""
    if not settings.has_binaries:
        _warn(tr("ENABLE_BINARY_PACKAGE is off. On an NPU, aclnn calls of this package will fail."))
    families, folders = tuple(settings.units), cmake_folders(output.absolute().parent)
    built = build_project(
        layout,
        acl.current().chip,
        vendor=settings.vendor or DEFAULT_VENDOR,
        families=families,
        joins_op_def=settings.joins_op_def,
        build_folder=folders[1] if folders else None,
        tell=tell,
    )
    if settings.generated:
        _write_headers(settings.generated, built)
    if output.suffix == ".run":
        write_package(output, built.manifest, built.sources, _extra_files(settings))
    else:
        write_library_source(output, built)
    return built


def tell_created(package: Path) -> None:
    print(f'Self-extractable archive "{package.name}" successfully created in {package.parent}.', flush=True)


def build_and_tell(project: Path, **options: Any) -> Path:
    """`build_package`, for a command line."""
    package = build_package(project, tell=print, **options)
    tell_created(package)
    return package
