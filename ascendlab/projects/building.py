"""Builds an AI Core operator project: runs its OpDefs, checks its kernels against them, and compiles both."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ascendlab import acl
from ascendlab.chips import CHIPS, Chip, find_chip
from ascendlab.errors import ArgumentError
from ascendlab.files import write_atomically
from ascendlab.findings import Finding
from ascendlab.language import listed, sentences, tr
from ascendlab.packages.definition import AiCoreKernel, Line, Operator, Template, TilingLayout
from ascendlab.packages.failures import OperatorError, raise_on_errors
from ascendlab.packages.host_calls import Event, ask
from ascendlab.packages.host_findings import HostRun
from ascendlab.packages.host_program import host_program
from ascendlab.packages.kernel_builds import compile_kernels
from ascendlab.packages.matching import chip_for, wrong_chip
from ascendlab.packages.names import is_identifier, snake_case
from ascendlab.packages.sources import place
from ascendlab.packages.tiling import layout_of
from ascendlab.packages.vendor import Manifest, Sources, digest
from ascendlab.projects.description import read_attribute, read_combinations, read_parameter, refusal
from ascendlab.projects.kernel_source import KernelSource, Location, check_signature, unset_fields
from ascendlab.projects.layout import Layout, find_layout
from ascendlab.projects.packaging import api_headers, check_vendor_name, system_name, write_package
from ascendlab.projects.presets import DEFAULT_VENDOR, Presets, read_presets

Tell = Callable[[str], object]


def _silent(message: str) -> None:
    pass


@dataclass(frozen=True)
class Built:
    manifest: Manifest
    sources: dict[str, bytes]


class _Project:
    """A project's sources, and what its host program says of them."""

    def __init__(self, layout: Layout, vendor: str, chip: Chip) -> None:
        self.layout, self.warnings = layout, list[Finding]()
        files = layout.sources_of(layout.host_units + layout.kernel_units)
        self.root = Path(os.path.commonpath([layout.project, *files]))
        self.sources = {self.name(file): file.read_bytes() for file in files}
        self.manifest = Manifest(
            vendor=vendor,
            built_from=str(self.root),
            sources={name: digest(content) for name, content in self.sources.items()},
            host_units=tuple(map(self.name, layout.host_units)),
            host_sources=tuple(map(self.name, layout.sources_of(layout.host_units))),
            include_dirs=tuple(map(self.name, layout.include_dirs)),
            operators=(),
        )
        program = host_program(Sources(self.root, self.manifest), chip)
        self.run = HostRun(program, self.root, ask(program, "describe"))
        raise_on_errors(self.run.findings())

    def name(self, file: Path | str) -> str:
        return Path(os.path.normpath(file)).relative_to(self.root).as_posix()

    def line(self, location: Location) -> Line:
        return Line(file=self.name(location[0]), line=location[1])

    def operators(self) -> list[Operator]:
        declarations = self.run.all("operator")
        if not declarations:
            raise ArgumentError(
                tr(
                    "No file in {folder} registers an operator with OP_ADD.",
                    folder=self.layout.project / "op_host",
                )
            )
        stems: dict[str, Event] = {}
        for declared in declarations:
            if (earlier := stems.setdefault(snake_case(declared["name"]), declared)) is not declared:
                message = tr(
                    "`{name}` is also registered in {file}.",
                    name=declared["name"],
                    file=Path(earlier["file"]).name,
                )
                raise refusal(
                    declared, message, tr("every .cpp file in op_host is built, so move old copies out of it")
                )
        return list(map(self._operator, declarations))

    def _operator(self, declared: Event) -> Operator:
        name, configs = declared["name"], declared["ai_core"]
        if not is_identifier(name):
            raise refusal(
                declared,
                tr("{name!r} cannot be an operator's name: use at most 100 ASCII characters.", name=name),
            )
        if not declared["inputs"] + declared["outputs"]:
            raise refusal(
                declared, tr("`{name}` declares no tensor.", name=name), tr('add `this->Output("y")...`')
            )
        if not configs:
            raise refusal(
                declared,
                tr("`{name}` names no chip.", name=name),
                tr('add `this->AICore().AddConfig("ascend910b");`'),
            )
        if not declared["has_tiling"]:
            raise refusal(
                declared,
                tr("`{name}` has no tiling function.", name=name),
                tr("add `this->AICore().SetTiling(...)`"),
            )
        for config in configs:
            chip = next(
                (chip for chip in CHIPS if config["name"].lower() in (chip.name.lower(), chip.family)), None
            )
            if chip and config["name"] != chip.family:
                message = tr(
                    "`AddConfig` takes a family in lower case, and {name!r} is not one.", name=config["name"]
                )
                raise refusal(
                    config, message, tr('write `AddConfig("{family}")`', family=chip.family), "wrong-chip"
                )
        return Operator(
            name=name,
            inputs=tuple(map(read_parameter, declared["inputs"])),
            outputs=tuple(map(read_parameter, declared["outputs"])),
            attributes=tuple(map(read_attribute, declared["attributes"])),
            combinations={config["name"]: read_combinations(declared, config) for config in configs},
            strict_formats=bool(declared.get("strict_formats")),
            where=self.line((Path(configs[0]["file"]), configs[0]["line"])),
            kernel=self._kernel(declared),
        )

    def _kernel(self, declared: Event) -> AiCoreKernel:
        name, settings = declared["name"], declared["ai_core"][0]
        stem = settings.get("opFile.value", snake_case(name))
        function = settings.get("opInterface.value", stem if is_identifier(stem) else snake_case(name))
        file = self.layout.kernel_file(stem, function) if is_identifier(function) else None
        source = KernelSource(self.layout.sources_of([file] if file else self.layout.kernel_units))
        signatures, opdef = (
            source.signatures(function) if file else [],
            (Path(declared["file"]), declared["line"]),
        )
        if not file or (not signatures and not source.first(rf"\b{function}\b")):
            others = tuple(
                place(*at, other, tr("this one has another name"))
                for other, at in source.kernel_names().items()
            )
            message = tr(
                "`{name}` needs a kernel called `{function}`, and op_kernel has none.",
                name=name,
                function=function,
            )
            help = tr(
                "define `__global__ __aicore__ void {function}(...)` in op_kernel/{stem}.cpp",
                function=function,
                stem=stem,
            )
            raise OperatorError(
                [
                    Finding(
                        "host-kernel-mismatch", "error", message, place(*opdef, name), others[:3], help=help
                    )
                ]
            )
        inputs = [read_parameter(one) for one in declared["inputs"]]
        outputs = [read_parameter(one) for one in declared["outputs"]]
        shared = {one.name for one in inputs}
        outputs = [
            one.model_copy(update={"name": f"{one.name}_ref"}) if one.name in shared else one
            for one in outputs
        ]
        checks = [check_signature(signature, function, inputs + outputs, opdef) for signature in signatures]
        findings = min(checks, key=len, default=[])  # Under #if, any one definition may be the live one.
        raise_on_errors(findings)
        self.warnings += findings
        layout, layouts_by_key = self._layouts(name)
        if layout:
            self.warnings += unset_fields(
                layout, KernelSource(self.layout.sources_of(self.layout.host_units)), source
            )
        read, keys = source.tiling_read, source.keys()
        plain_read = source.first(r"\bGET_TILING_DATA\s*\(")
        template = self._template(name) if any(signature.is_template for signature in signatures) else None
        if plain_read and not (
            layout
            or layouts_by_key
            or template
            or source.first(r"\bREGISTER_TILING_|define\s+GET_TILING_DATA")
        ):
            registered = listed((f"`{event['key']}`" for event in self.run.all("tiling_class")), "")
            message = tr(
                "The kernel reads tiling data, but no tiling class is registered for `{name}`.", name=name
            )
            notes = (tr("there is one for {registered}", registered=registered),) if registered else ()
            help = tr(
                "add `REGISTER_TILING_DATA_CLASS({name}, ...)` on the host, "
                "or `REGISTER_TILING_DEFAULT(...)` here",
                name=name,
            )
            raise OperatorError(
                [
                    Finding(
                        "host-kernel-mismatch", "error", message, place(*plain_read), notes=notes, help=help
                    )
                ]
            )
        return AiCoreKernel(
            function=function,
            file=self.name(file),
            line=next((one.location[1] for one in signatures if one.location[0] == file), 1),
            uses_workspace=any(source.mentions(one.names[-2]) > 1 for one in signatures),
            reads_tiling=self.line(read) if read else None,
            keys=None if keys is None else {key: self.line(at) for key, at in keys.items()},
            key_is_constant=bool(source.first(r"\bTILING_KEY_VAR\b|#\s*(el)?if.*\bTILING_KEY_IS\b")),
            layout=layout,
            layouts_by_key=layouts_by_key,
            other_layouts=self._other_layouts(source),
            template=template,
        )

    def _layouts(self, name: str) -> tuple[TilingLayout | None, dict[int, TilingLayout]]:
        layouts = {
            event["key"]: layout_of(event["layout"], self.root) for event in self.run.all("tiling_class")
        }
        keyed = ((re.fullmatch(rf"{name}_(\d+)", key), layout) for key, layout in layouts.items())
        return layouts.get(name), {int(match[1]): layout for match, layout in keyed if match}

    def _other_layouts(self, source: KernelSource) -> tuple[TilingLayout, ...]:
        """Classes that are registered under another name, but that the kernel mentions."""
        layouts = (layout_of(event["layout"], self.root) for event in self.run.all("tiling_class"))
        return tuple(one for one in layouts if not one.built_in and source.first(rf"\b{one.name}\b"))

    def _template(self, name: str) -> Template | None:
        templates = self.run.all("template")
        named = [event for event in templates if event["type"] == name] or templates[:1]
        return Template.model_validate(named[0]) if named else None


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
            "name one family, such as {family}, both here and in ASCEND_COMPUTE_UNIT of CMakePresets.json",
            family=chip.family,
        )
        raise OperatorError([replace(finding, message=message, help=help)])
    unbuilt = tuple(name for name in operator.combinations if name not in kept)
    return operator.model_copy(update={"combinations": kept, "unbuilt_families": unbuilt})


def build_project(
    project: Path,
    chip: Chip,
    *,
    vendor: str = DEFAULT_VENDOR,
    families: tuple[str, ...] = (),
    only: str | None = None,
    tell: Tell = _silent,
) -> Built:
    """Kernels are compiled for `chip`, or a chip that the operator names; for any other, when first called."""
    found = _Project(find_layout(project), check_vendor_name(vendor), chip)
    operators = found.operators()
    operators = [operator for operator in operators if operator.name == only] or operators
    operators = [_for_families(operator, families, found.root, chip) for operator in operators]
    manifest = found.manifest.model_copy(update={"operators": tuple(operators)})
    for operator in operators:
        target = chip_for(list(operator.combinations), chip)
        assert target
        count = compile_kernels(Sources(found.root, manifest), operator, target)
        tell(
            tr(
                "{operator}: compiled {count:kernel} for {chip}",
                operator=operator.name,
                count=count,
                chip=target.name,
            )
        )
    for finding in found.warnings:
        acl.current().findings.report(finding)
    return Built(manifest, found.sources)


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
    built = build_project(project, chip, vendor=vendor or presets.vendor, families=families, tell=tell)
    folder = (out or project / "build_out").absolute()
    package = folder / f"custom_opp_{system_name()}.run"
    write_package(package, built.manifest, built.sources)
    for name, text in api_headers(built.manifest.operators).items():
        write_atomically(folder / "autogen" / name, text)
    return package


def build_and_tell(project: Path, **options: Any) -> Path:
    """`build_package`, for a command line."""
    package = build_package(project, tell=print, **options)
    print(f'Self-extractable archive "{package.name}" successfully created in {package.parent}.', flush=True)
    return package
