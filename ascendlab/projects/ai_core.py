"""Reads the operators of an AI Core project: runs its OpDefs, and checks its kernels against them."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from ascendlab.compiler.front_end.facts import KernelFacts
from ascendlab.emulator.custom_ops.definition import (
    AiCoreKernel,
    KernelOptions,
    Operator,
    Template,
    TilingLayout,
)
from ascendlab.emulator.custom_ops.failures import OperatorError, raise_on_errors
from ascendlab.emulator.custom_ops.host_calls import Event
from ascendlab.emulator.custom_ops.host_findings import HostRun
from ascendlab.emulator.custom_ops.matching import chip_for
from ascendlab.emulator.custom_ops.names import is_identifier, snake_case
from ascendlab.emulator.custom_ops.source_text import place, with_includes
from ascendlab.emulator.custom_ops.tiling import layout_of
from ascendlab.errors import ArgumentError
from ascendlab.findings import Finding, Place
from ascendlab.language import listed, tr
from ascendlab.projects.kernel_files import KernelFile, read_kernel_file
from ascendlab.projects.kernel_source import KernelSource, Location, check_signature, unset_fields
from ascendlab.projects.layout import Layout
from ascendlab.projects.op_def import read_attribute, read_combinations, read_parameter, refusal, refuse_twice
from ascendlab.projects.snapshot import Snapshot
from ascendlab.spec.chips import CHIPS, Chip

_FOR_ONE_CHIP = re.compile(r"arch\d+")  # Such a folder holds the kernel of another generation.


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


def _place_of(kernel: KernelFacts, label: str = "") -> Place:
    return place(Path(kernel.spot.file), kernel.spot.line, kernel.name, label)


def _no_kernel(declared: Event, function: str, stem: str, kernels: Iterable[KernelFacts]) -> OperatorError:
    name = declared["name"]
    others = tuple(_place_of(other, tr("this one has another name")) for other in kernels)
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


def _check_signature(declared: Event, kernel: KernelFacts) -> list[Finding]:
    """Raises the errors, and returns the warnings."""
    opdef = (Path(declared["file"]), declared["line"])
    inputs = [read_parameter(one) for one in declared["inputs"]]
    outputs = [read_parameter(one) for one in declared["outputs"]]
    shared = {one.name for one in inputs}
    outputs = [
        one.model_copy(update={"name": f"{one.name}_ref"}) if one.name in shared else one for one in outputs
    ]
    findings = check_signature(kernel, inputs + outputs, opdef)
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

    def __init__(self, layout: Layout, vendor: str, chip: Chip, also_for: Sequence[str] = ()) -> None:
        """Each operator gets the families in `also_for`, as well as those that its `AddConfig` names."""
        self.layout, self.warnings, self._chip, self._also_for = layout, list[Finding](), chip, also_for
        folders, forced = layout.kernel_options.paths("-I"), layout.kernel_options.paths("-include")
        self.files = Snapshot(
            vendor,
            [layout.project, *folders],
            host_units=layout.host_units,
            kernel_units=layout.kernel_units,
            include_dirs=layout.include_dirs,
            # Two operators may each have a header of one name, in a folder of their own.
            other_files=[
                file
                for first in folders or layout.include_dirs[-1:]
                for file in with_includes(
                    [*layout.kernel_units, *forced], [first, *folders, *layout.include_dirs]
                )
            ],
            host_defines=layout.host_defines,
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
        # A chip may have a kernel file of its own, as the Ascend 950 often does.
        by_family = dict.fromkeys(self._also_for, configs[0]) | {config["name"]: config for config in configs}
        stems = {family: config.get("opFile.value", snake_case(name)) for family, config in by_family.items()}
        family = self._chip_of([config["name"] for config in configs] + list(self._also_for)).family
        stem = stems.get(family) or stems[configs[0]["name"]]
        function = by_family.get(family, configs[0]).get("opInterface.value", snake_case(name))
        if not is_identifier(function):
            raise _no_kernel(declared, function, stem, ())
        layout, layouts_by_key = self._layouts(name)
        combinations = {config["name"]: read_combinations(declared, config) for config in configs}
        combinations |= {
            one: read_combinations(declared) for one in self._also_for if one not in combinations
        }
        given = {one: self.layout.kernel_options.options(name, one, self.files.name) for one in combinations}
        options = {family: one for family, one in given.items() if one != KernelOptions()}
        draft = Operator(
            name=name,
            inputs=tuple(map(read_parameter, declared["inputs"])),
            outputs=tuple(map(read_parameter, declared["outputs"])),
            attributes=tuple(map(read_attribute, declared["attributes"])),
            combinations=combinations,
            strict_formats=bool(declared.get("strict_formats")),
            where=self.files.line(configs[0]["file"], configs[0]["line"]),
            kernel=AiCoreKernel(
                function=function,
                file="unknown",
                line=1,
                layout=layout,
                layouts_by_key=layouts_by_key,
                options=options,
            ),
        )
        draft = self._with_one_kernel_file(declared, draft, stem, stems)
        return draft.model_copy(update={"kernel": self._kernel(declared, draft, stem)})

    def _chip_of(self, families: Collection[str]) -> Chip:
        wanted = [family for family in families if family in self._also_for]
        return chip_for(wanted or list(families), self._chip) or self._chip

    def _with_one_kernel_file(
        self, declared: Event, draft: Operator, stem: str, stems: Mapping[str, str]
    ) -> Operator:
        """A package holds one file for an operator, so it leaves out the families that have another."""
        files = {one: self.layout.kernel_file(draft.name, stems[one], one) for one in draft.combinations}
        file = self.layout.kernel_file(draft.name, stem, self._chip_of(draft.combinations).family)
        if file and file not in self.layout.kernel_units:
            message = tr(
                "The kernel of `{name}` must be in {file}, and there is no such file.",
                name=draft.name,
                file=file,
            )
            help = tr(
                "rename the kernel's file, or name it with OP_TYPE and KERNEL_FILE in npu_op_kernel_sources"
            )
            raise refusal(declared, message, help, "host-kernel-mismatch")
        kept = {
            family: rows
            for family, rows in draft.combinations.items()
            if files[family] == file and (file or stems[family] == stem)
        }
        return draft.model_copy(
            update={"combinations": kept, "unbuilt_families": tuple(one for one in files if one not in kept)}
        )

    def _read_kernel_files(self, draft: Operator, stem: str) -> dict[Path, KernelFile]:
        """Those that may hold the operator's kernel, or else all."""
        chip = self._chip_of(draft.combinations)
        chosen = self.layout.kernel_file(draft.name, stem, chip.family)
        units = [chosen] if chosen else self.layout.kernel_units
        included = {unit: self.layout.sources_of([unit]) for unit in units}
        name = rf"\b{draft.ai_core.function}\b"
        likely = [unit for unit in included if unit.stem == stem or KernelSource(included[unit]).first(name)]
        return {
            unit: read_kernel_file(unit, included[unit], draft, self.files.sources, chip)
            for unit in likely or included
        }

    def _kernel_file(self, stem: str, function: str, files: dict[Path, KernelFile]) -> Path | None:
        """The file of the operator's name, which is the one that CANN builds; or else the one with its kernel."""
        defined = {
            unit: _place_of(one) for unit in files for one in files[unit].kernels if one.name == function
        }
        # CANN does not look for it in a deeper folder, such as one of backups.
        depth = min(
            (len(unit.parts) for unit in (*defined, *(unit for unit in files if unit.stem == stem))),
            default=0,
        )
        chosen = [unit for unit in files if unit.stem == stem and len(unit.parts) == depth] or list(defined)
        places = {
            unit: place(unit, 1) if Path(at.file).name != unit.name else at for unit, at in defined.items()
        }
        refuse_twice(tr("The kernel `{name}`", name=function), [places.get(unit) for unit in chosen])
        if not chosen:
            return next((unit for unit in files if not files[unit].is_read), None)
        file = next((unit for unit in chosen if unit in defined), chosen[0])
        self.warnings += [
            Finding(
                "bad-prototype",
                "warning",
                tr(
                    "{other} also defines the kernel `{name}`, but only {file} is built.",
                    other=os.path.relpath(unit, file.parent),
                    name=function,
                    file=file.name,
                ),
                at,
                on_npu=tr("the same: the build takes the file that has the operator's name"),
                help=tr("keep one, and move old copies out of the project"),
            )
            for unit, at in defined.items()
            if unit not in self.layout.sources_of([file]) and not _FOR_ONE_CHIP.fullmatch(unit.parent.name)
        ]
        return file

    def _kernel(self, declared: Event, draft: Operator, stem: str) -> AiCoreKernel:
        name, function, layout = draft.name, draft.ai_core.function, draft.ai_core.layout
        files = self._read_kernel_files(draft, stem)
        file = self._kernel_file(stem, function, files)
        kernel = next((one for one in files[file].kernels if one.name == function), None) if file else None
        if not file or not (
            kernel or (not files[file].is_read and files[file].source.first(rf"\b{function}\b"))
        ):
            raise _no_kernel(
                declared, function, stem, (one for each in files.values() for one in each.kernels)
            )
        source = files[file].source
        self.warnings += _check_signature(declared, kernel) if kernel else ()
        if layout:
            self.warnings += unset_fields(
                layout, KernelSource(self.layout.sources_of(self.layout.host_units)), source
            )
        read, keys = source.tiling_read, source.keys()
        plain_read = source.first(r"\bGET_TILING_DATA\s*\(")
        template = self._template(name) if kernel and kernel.is_template else None
        registers_itself = source.first(r"\bREGISTER_TILING_|define\s+GET_TILING_DATA")
        if plain_read and not (layout or draft.ai_core.layouts_by_key or template or registers_itself):
            raise _no_tiling_class(name, plain_read, self.run)
        return AiCoreKernel(
            function=function,
            file=self.files.name(file),
            line=kernel.spot.line if kernel and Path(kernel.spot.file) == file else 1,
            uses_workspace=bool(kernel and kernel.parameters[-2][1] in kernel.used_parameters),
            reads_tiling=self.files.line(*read) if read else None,
            keys=None if keys is None else {key: self.files.line(*at) for key, at in keys.items()},
            key_is_constant=files[file].key_is_constant,
            layout=layout,
            layouts_by_key=draft.ai_core.layouts_by_key,
            other_layouts=self._other_layouts(source),
            template=template,
            options=draft.ai_core.options,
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
