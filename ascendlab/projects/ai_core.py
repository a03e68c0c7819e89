"""Reads the operators of an AI Core project: runs its OpDefs, and checks its kernels against them."""

import re
from pathlib import Path

from ascendlab.emulator.custom_ops.definition import AiCoreKernel, Operator, Template, TilingLayout
from ascendlab.emulator.custom_ops.failures import OperatorError, raise_on_errors
from ascendlab.emulator.custom_ops.host_calls import Event
from ascendlab.emulator.custom_ops.host_findings import HostRun
from ascendlab.emulator.custom_ops.names import is_identifier, snake_case
from ascendlab.emulator.custom_ops.source_text import place
from ascendlab.emulator.custom_ops.tiling import layout_of
from ascendlab.errors import ArgumentError
from ascendlab.findings import Finding
from ascendlab.language import listed, tr
from ascendlab.projects.kernel_source import KernelSource, Location, Signature, check_signature, unset_fields
from ascendlab.projects.layout import Layout
from ascendlab.projects.op_def import read_attribute, read_combinations, read_parameter, refusal, refuse_twice
from ascendlab.projects.snapshot import Snapshot
from ascendlab.spec.chips import CHIPS, Chip


def _check_declaration(declared: Event) -> None:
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


def _no_kernel(declared: Event, function: str, stem: str, source: KernelSource) -> OperatorError:
    name = declared["name"]
    others = tuple(
        place(*at, other, tr("this one has another name")) for other, at in source.kernel_names().items()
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
    opdef = place(Path(declared["file"]), declared["line"], name)
    return OperatorError([Finding("host-kernel-mismatch", "error", message, opdef, others[:3], help=help)])


def _check_signatures(declared: Event, function: str, signatures: list[Signature]) -> list[Finding]:
    """Raises the errors, and returns the warnings."""
    opdef = (Path(declared["file"]), declared["line"])
    inputs = [read_parameter(one) for one in declared["inputs"]]
    outputs = [read_parameter(one) for one in declared["outputs"]]
    shared = {one.name for one in inputs}
    outputs = [
        one.model_copy(update={"name": f"{one.name}_ref"}) if one.name in shared else one for one in outputs
    ]
    checks = [check_signature(signature, function, inputs + outputs, opdef) for signature in signatures]
    findings = min(checks, key=len, default=[])  # Under #if, any one definition may be the live one.
    raise_on_errors(findings)
    return findings


def _no_tiling_class(name: str, read_at: Location, run: HostRun) -> OperatorError:
    registered = listed((f"`{event['key']}`" for event in run.all("tiling_class")), "")
    message = tr("The kernel reads tiling data, but no tiling class is registered for `{name}`.", name=name)
    notes = (tr("there is one for {registered}", registered=registered),) if registered else ()
    help = tr(
        "add `REGISTER_TILING_DATA_CLASS({name}, ...)` on the host, or `REGISTER_TILING_DEFAULT(...)` here",
        name=name,
    )
    return OperatorError(
        [Finding("host-kernel-mismatch", "error", message, place(*read_at), notes=notes, help=help)]
    )


class AiCoreProject:
    """A project's sources, and what its host program says of them."""

    def __init__(self, layout: Layout, vendor: str, chip: Chip) -> None:
        self.layout, self.warnings = layout, list[Finding]()
        self.files = Snapshot(
            vendor,
            [layout.project],
            host_units=layout.host_units,
            kernel_units=layout.kernel_units,
            include_dirs=layout.include_dirs,
        )
        self.run = self.files.describe(chip)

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
        _check_declaration(declared)
        return Operator(
            name=name,
            inputs=tuple(map(read_parameter, declared["inputs"])),
            outputs=tuple(map(read_parameter, declared["outputs"])),
            attributes=tuple(map(read_attribute, declared["attributes"])),
            combinations={config["name"]: read_combinations(declared, config) for config in configs},
            strict_formats=bool(declared.get("strict_formats")),
            where=self.files.line(configs[0]["file"], configs[0]["line"]),
            kernel=self._kernel(declared),
        )

    def _kernel_file(self, stem: str, function: str) -> Path | None:
        """The file of the operator's name, which is the one that CANN builds; or else the one with its kernel."""
        units = self.layout.kernel_units
        found = {unit: KernelSource([unit]).signatures(function) for unit in units}
        defined = {unit: place(*found[unit][0].location, function) for unit in units if found[unit]}
        named = [unit for unit in units if unit.stem == stem]
        chosen = [unit for unit in named if len(unit.parts) == len(named[0].parts)] or list(defined)
        refuse_twice(tr("The kernel `{name}`", name=function), [defined.get(unit) for unit in chosen])
        if not chosen:
            return None
        file = next((unit for unit in chosen if unit in defined), chosen[0])
        self.warnings += [
            Finding(
                "bad-prototype",
                "warning",
                tr(
                    "{other} also defines the kernel `{name}`, but only {file} is built.",
                    other=unit.name,
                    name=function,
                    file=file.name,
                ),
                at,
                on_npu=tr("the same: the build takes the file that has the operator's name"),
                help=tr("keep one, and move old copies out of the project"),
            )
            for unit, at in defined.items()
            if unit.parent == file.parent and unit not in self.layout.sources_of([file])
        ]
        return file

    def _kernel(self, declared: Event) -> AiCoreKernel:
        name, settings = declared["name"], declared["ai_core"][0]
        stem = settings.get("opFile.value", snake_case(name))
        function = settings.get("opInterface.value", stem if is_identifier(stem) else snake_case(name))
        file = self._kernel_file(stem, function) if is_identifier(function) else None
        source = KernelSource(self.layout.sources_of([file] if file else self.layout.kernel_units))
        signatures = source.signatures(function) if file else []
        if not file or (not signatures and not source.first(rf"\b{function}\b")):
            raise _no_kernel(declared, function, stem, source)
        self.warnings += _check_signatures(declared, function, signatures)
        layout, layouts_by_key = self._layouts(name)
        if layout:
            self.warnings += unset_fields(
                layout, KernelSource(self.layout.sources_of(self.layout.host_units)), source
            )
        read, keys = source.tiling_read, source.keys()
        plain_read = source.first(r"\bGET_TILING_DATA\s*\(")
        template = self._template(name) if any(signature.is_template for signature in signatures) else None
        registers_itself = source.first(r"\bREGISTER_TILING_|define\s+GET_TILING_DATA")
        if plain_read and not (layout or layouts_by_key or template or registers_itself):
            raise _no_tiling_class(name, plain_read, self.run)
        return AiCoreKernel(
            function=function,
            file=self.files.name(file),
            line=next((one.location[1] for one in signatures if one.location[0] == file), 1),
            uses_workspace=any(source.mentions(one.names[-2]) > 1 for one in signatures),
            reads_tiling=self.files.line(*read) if read else None,
            keys=None if keys is None else {key: self.files.line(*at) for key, at in keys.items()},
            key_is_constant=bool(source.first(r"\bTILING_KEY_VAR\b|#\s*(el)?if.*\bTILING_KEY_IS\b")),
            layout=layout,
            layouts_by_key=layouts_by_key,
            other_layouts=self._other_layouts(source),
            template=template,
        )

    def _layouts(self, name: str) -> tuple[TilingLayout | None, dict[int, TilingLayout]]:
        layouts = {
            event["key"]: layout_of(event["layout"], self.files.root)
            for event in self.run.all("tiling_class")
        }
        keyed = ((re.fullmatch(rf"{name}_(\d+)", key), layout) for key, layout in layouts.items())
        return layouts.get(name), {int(match[1]): layout for match, layout in keyed if match}

    def _other_layouts(self, source: KernelSource) -> tuple[TilingLayout, ...]:
        """Classes that are registered under another name, but that the kernel mentions."""
        layouts = (layout_of(event["layout"], self.files.root) for event in self.run.all("tiling_class"))
        return tuple(one for one in layouts if not one.built_in and source.first(rf"\b{one.name}\b"))

    def _template(self, name: str) -> Template | None:
        templates = self.run.all("template")
        named = [event for event in templates if event["type"] == name] or templates[:1]
        return Template.model_validate(named[0]) if named else None
