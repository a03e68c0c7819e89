"""One of a package's operators on one chip: the questions that its host code can answer."""

from dataclasses import dataclass
from functools import cached_property

from ascendlab.compiler.sources import shown_name
from ascendlab.emulator.custom_ops.definition import Operator
from ascendlab.emulator.custom_ops.failures import OperatorError, raise_on_errors
from ascendlab.emulator.custom_ops.host_calls import Request, Task, TensorInfo, ask
from ascendlab.emulator.custom_ops.host_findings import HostRun
from ascendlab.emulator.custom_ops.host_program import host_program
from ascendlab.emulator.custom_ops.matching import wrong_chip
from ascendlab.emulator.custom_ops.source_text import place
from ascendlab.emulator.custom_ops.tiling import Tiling, read_tiling
from ascendlab.emulator.custom_ops.tiling_checks import check_tiling
from ascendlab.emulator.custom_ops.vendor import Sources, Vendor
from ascendlab.findings import Finding
from ascendlab.language import tr
from ascendlab.spec import dtypes
from ascendlab.spec.chips import Chip


@dataclass(frozen=True)
class Inferred:
    outputs: list[TensorInfo]
    gave_shapes: bool
    findings: list[Finding]


@dataclass(frozen=True)
class Runnable:
    vendor: Vendor
    operator: Operator
    chip: Chip

    @cached_property
    def sources(self) -> Sources:
        return self.vendor.sources()

    def check_chip(self) -> None:
        if not self.operator.combinations_on(self.chip.family):
            raise OperatorError([wrong_chip(self.operator, self.sources.root, self.chip)])

    def staleness(self) -> list[Finding]:
        if not self.sources.edited:
            return []
        first, *others = map(shown_name, map(str, self.sources.edited))
        return [
            Finding(
                "stale-package",
                "warning",
                tr(
                    "`{operator}` runs as it was built, but {first} has changed since.",
                    operator=self.operator.name,
                    first=first,
                ),
                notes=tuple(tr("so has {path}", path=path) for path in others[:5]),
                help=tr("build and install the project again"),
            )
        ]

    def _run(self, task: Task, request: Request) -> HostRun:
        program = host_program(self.sources, self.chip)
        events = ask(program, task, self.operator.name, request)
        return HostRun(program, self.sources.root, events, self.operator, request)

    def tile(self, request: Request) -> tuple[Tiling, list[Finding]]:
        """The tiling function's answer, with any warnings. Errors are raised as `OperatorError`."""
        kernel, run = self.operator.ai_core, self._run("tile", request)
        findings, tiling = run.findings(), read_tiling(run)
        if tiling:
            findings += check_tiling(run, kernel, tiling, self.chip.family)
        raise_on_errors(findings)
        assert tiling
        return tiling, findings

    def infer(self, request: Request) -> Inferred:
        """What the inference functions make of the request's outputs."""
        run = self._run("infer", request)
        findings = run.findings()
        raise_on_errors(findings)
        outputs = [
            TensorInfo(dtypes.from_code(one["dtype"]), tuple(one["shape"])) for one in run.all("output")
        ]
        if unknown := next((one for one in outputs if any(dim < 0 for dim in one.shape)), None):
            message = tr(
                "The shape inference function of `{operator}` gives the shape {shape}.",
                operator=self.operator.name,
                shape=unknown.shape,
            )
            at = run.return_statement() or place(
                run.root / self.operator.where.file, self.operator.where.line
            )
            help = tr("pass `out=` when an output's size depends on the values")
            raise OperatorError(
                [Finding("inference-failed", "error", message, at, notes=run.call, help=help)]
            )
        ran = {event["callback"] for event in run.all("started")}
        return Inferred(outputs, "shape" in ran, findings)
