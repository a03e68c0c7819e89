"""An exercise's rules for device code. They are held against what a launch did, however its source is spelt."""

import numpy as np

from ascendlab.course.exercise import SETTINGS, Exercise
from ascendlab.course.problems import Problem, against_the_rules
from ascendlab.errors import ArgumentError
from ascendlab.language import listed, sentences, tr
from ascendlab.spec.dtypes import Array
from ascendlab.spec.instructions import INSTRUCTIONS
from ascendlab.trace.events import MEMORIES, Flags, Kind
from ascendlab.trace.launch import Launch
from ascendlab.verifying.outcome import Outcome

_GM = MEMORIES.index("GM")


def _opcodes(call: str) -> list[int]:
    return [
        opcode
        for opcode, row in enumerate(INSTRUCTIONS)
        if call in (name.rpartition(":")[2] for name in row.call_names)
    ]


def _reads_of_tiling(launch: Launch, problem: Problem) -> Array:
    """Scalars must fetch the tiling data, whatever the exercise bans."""
    events = launch.trace.events
    sizes = {one.nbytes for one in problem.given.values() if isinstance(one, np.ndarray)}
    addresses, found = events["ranges"][:, 1]["address"], np.zeros(len(events), bool)
    for one in launch.buffers:
        if not one.written and ("tiling" in one.name.lower() or one.size not in sizes):
            found |= (addresses >= one.address) & (addresses < one.address + one.size)
    return np.asarray(
        found & (events["memories"][:, 1] == _GM) & np.isin(events["opcode"], _opcodes("GetValue"))
    )


def _over_budget(launch: Launch, budget_us: float) -> Outcome | None:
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


def _idle_chip(launch: Launch) -> Outcome | None:
    events, cores = launch.trace.events, launch.chip.vector_cores
    stores = (events["kind"] == Kind.WORK) & (events["memories"][:, 0] == _GM) & (events["size"] > 0)
    busy = len(np.unique(events["core"][stores]))
    if cores // 2 <= busy and launch.blocks <= cores:
        return None
    return Outcome(
        "rule",
        tr(
            "The numbers are right, but the block count is {blocks}, of which {busy} store a result. A job of "
            "this size should use {least} to {most} cores.",
            blocks=launch.blocks,
            busy=busy,
            least=cores // 2,
            most=cores,
        ),
    )


class DeviceRules:
    """For one answer, through all its cases."""

    def __init__(self, exercise: Exercise) -> None:
        self._settings, self._used, self._within = exercise.settings, set[int](), list[str]()
        if unknown := [
            call for call in (*self._settings.uses, *self._settings.without) if not _opcodes(call)
        ]:
            raise ArgumentError(
                tr(
                    "{path} has a rule about `{call}`, which is no instruction that a trace shows.",
                    path=exercise.folder / SETTINGS,
                    call=unknown[0],
                )
            )

    def banned(self, launch: Launch | None, problem: Problem) -> Outcome | None:
        if not launch or not (self._settings.uses or self._settings.without):
            return None
        events = launch.trace.events
        own = events[(events["flags"] & Flags.AUTOMATIC == 0) & ~_reads_of_tiling(launch, problem)]
        self._used.update(np.unique(own["opcode"]).tolist())
        for call in self._settings.without:
            if len(sites := own["site"][np.isin(own["opcode"], _opcodes(call))]):
                return Outcome(
                    "rule",
                    tr(
                        "This exercise is to be done without `{banned}`, in any spelling. Line {line} uses it.",
                        banned=call,
                        line=launch.trace.sites[sites[0]].line,
                    ),
                )
        return None

    def unmet(self, launch: Launch | None, problem: Problem) -> Outcome | None:
        """For a case whose numbers are right."""
        if launch and problem.case.fills_chip and (outcome := _idle_chip(launch)):
            return outcome
        if launch and (budget_us := problem.case.budget_us):
            if outcome := _over_budget(launch, budget_us):
                return outcome
            estimated_us = launch.timeline().estimated_us
            self._within.append(
                tr("{estimated_us:.1f} µs of {budget_us:g}", estimated_us=estimated_us, budget_us=budget_us)
            )
        complaint = problem.complaint(launch=launch)
        return against_the_rules(complaint) if complaint else None

    def last_word(self, count: int) -> Outcome:
        """After every case has passed."""
        for call in self._settings.uses:
            if self._used.isdisjoint(_opcodes(call)):
                return Outcome(
                    "rule", tr("The results are right, but this exercise asks for `{absent}`.", absent=call)
                )
        passed = tr("All {count} cases are right, with no finding.", count=count)
        times = tr("Its estimated time is {times}.", times=listed(self._within)) if self._within else ""
        return Outcome("", sentences(passed, times))
