"""The answer is Ascend C, and one of its kernels is launched on each case."""

import io
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ascendlab import acl, kernels
from ascendlab.acl.switch import use
from ascendlab.compiler.sources import Source
from ascendlab.course.expected import Difference, Expected, compare
from ascendlab.course.tasks import Case, Cases
from ascendlab.course.verdict import Outcome, first_problem
from ascendlab.errors import ArgumentError
from ascendlab.jupyter import CELL
from ascendlab.kernels.kernel import Recipe
from ascendlab.language import sentences, tr
from ascendlab.spec.chips import DEFAULT_CHIP
from ascendlab.spec.dtypes import Array
from ascendlab.system.time_limit import TimeLimit
from ascendlab.trace.events import MEMORIES, Kind
from ascendlab.trace.launch import Launch

LAUNCH_SECONDS = 2.0
MOST_PRINTED = 2000


def _writer(launch: Launch, buffer_name: str, byte: int, *, exact: bool) -> str:
    """The core and tile that wrote this byte, or unless `exact`, that stopped closest before it."""
    buffer = next((buffer for buffer in launch.buffers if buffer.name == buffer_name), None)
    if buffer is None:
        return ""
    events = launch.trace.events
    offsets = events["ranges"][:, 0]["address"].astype(np.int64) - buffer.address
    stores = (events["kind"] == Kind.WORK) & (events["memories"][:, 0] == MEMORIES.index("GM"))
    stores &= (offsets >= 0) & (offsets <= byte)
    if exact:
        pitch = np.maximum(events["ranges"][:, 0]["pitch"], events["size"]).clip(1)
        stores &= (byte < offsets + events["ranges"][:, 0]["extent"]) & (
            (byte - offsets) % pitch < events["size"]
        )
    if not stores.any():
        return ""
    index = np.flatnonzero(stores)[np.argmax(offsets[stores])]
    core = launch.cores.name(int(events["core"][index]))
    return (
        tr("{core}, in its tile {tile}", core=core, tile=launch.timeline().tile[index])
        if events["pipe"][index]
        else core
    )


def wrong_output(
    launch: Launch, name: str, got: Array, expected: Expected, difference: Difference
) -> Outcome:
    """Says who wrote the first wrong element, and draws them all."""
    missing = difference.reason == "missing"
    writer = _writer(launch, name, difference.first * got.itemsize, exact=not missing)
    where = (
        tr("The last write before that was by {writer}.", writer=writer)
        if missing
        else tr("It was written by {writer}.", writer=writer)
    )

    def draw() -> object:
        from ascendlab import viz

        # The picture marks just what the check calls wrong, whatever the tolerance.
        reference = np.where(difference.wrong.reshape(got.shape), expected.values, got)
        return viz.access_map(launch, got=got, expected=reference, tolerance=0, buffer=name)

    touched = any(buffer.name == name for buffer in launch.buffers)
    return Outcome(
        difference.reason, sentences(difference.message, writer and where), draw=draw if touched else None
    )


def over_budget(launch: Launch, budget_us: float) -> Outcome | None:
    timeline = launch.timeline()
    if timeline.estimated_us <= budget_us:
        return None

    def draw() -> object:
        from ascendlab import viz

        return viz.pipeline(launch)

    verdict = tr(
        "The numbers are right, but its estimated time is {estimated_us:.1f} µs, and the budget is "
        "{budget_us:g} µs.",
        estimated_us=timeline.estimated_us,
        budget_us=budget_us,
    )
    return Outcome("over-budget", sentences(verdict, timeline.bottleneck.advice), draw=draw)


@dataclass(frozen=True)
class KernelTask:
    kernel: str
    cases: Cases
    soc: str = DEFAULT_CHIP.name
    language = "cpp"

    def attempt(self, answer: str, rng: np.random.Generator) -> Outcome:
        with use(acl.new_emulator(self.soc)) as backend, backend.findings.capture():
            try:
                module = kernels.Module(
                    Recipe(Source.from_text(answer, CELL), limit=TimeLimit(LAUNCH_SECONDS, ""))
                )
            except kernels.CompileError as error:
                return first_problem(error.findings) or Outcome("compile-error", str(error))
            if self.kernel not in module:
                return Outcome(
                    "interface", tr("The cell must define the kernel `{kernel}`.", kernel=self.kernel)
                )
            count, within = 0, ""
            for case in self.cases(rng):
                printed = io.StringIO()
                with redirect_stdout(printed):
                    outcome, launch = self._run(module[self.kernel], case)
                if outcome:
                    print(printed.getvalue()[:MOST_PRINTED], end="")  # Only what the failing case printed.
                    return replace(outcome, case=case.label if launch else "")
                if launch and case.budget_us:
                    within = tr(
                        "Its estimated time is {estimated_us:.1f} µs, of {budget_us:g}.",
                        estimated_us=launch.timeline().estimated_us,
                        budget_us=case.budget_us,
                    )
                count += 1
        return Outcome(
            "", sentences(tr("All {count} cases are right, with no finding.", count=count), within)
        )

    def _run(self, kernel: kernels.Kernel, case: Case) -> tuple[Outcome | None, Launch | None]:
        values: list[Any] = [
            given.blank()
            if isinstance(given, Expected)
            else given.copy()
            if isinstance(given, np.ndarray)
            else given
            for given in case.arguments
        ]
        try:
            launch = kernel[case.blocks](*values)
        except ArgumentError as error:
            return Outcome(
                "interface", tr("The kernel must keep the signature that it was given. {error}", error=error)
            ), None
        if problem := first_problem(launch.findings, case.label):
            return problem, launch
        for name, given, got in zip(kernel.parameters, case.arguments, values, strict=True):
            if isinstance(given, Expected) and (difference := compare(f"`{name}`", got, given)):
                return wrong_output(launch, name, got, given, difference), launch
        return (over_budget(launch, case.budget_us) if case.budget_us else None), launch
