"""How far the model was off, for kernels like a given one that were left out of its fit."""

from dataclasses import dataclass

import numpy as np

from ascendlab.language import tr, translatable
from ascendlab.spec.instructions import GROUPS, INSTRUCTIONS, OPCODES
from ascendlab.trace.events import Kind
from ascendlab.trace.timing.workload import Array, M, Run, S, V

_REDUCES = np.array([row in GROUPS["Reductions"] or row.cost.row_cycles > 0 for row in INSTRUCTIONS])
_BY_ELEMENT = [OPCODES[name] for name in ("GetValue", "SetValue")]
_MOVES = [OPCODES[name] for name in ("Copy", "DataCopyInUb")]
_ELEMENTS_FOR_AN_INSTRUCTION = 4


@dataclass(frozen=True)
class Family:
    kernels: str
    """Untranslated, with a field for their count."""
    count: int
    median: int
    worst: int
    """Errors, in per cent."""


FAMILIES = {
    "elementwise": Family(translatable("{count} elementwise kernels"), 8, 4, 19),
    "reduction": Family(translatable("{count} kernels that reduce"), 2, 6, 30),
    "scalar": Family(translatable("{count} kernels with scalar loops"), 3, 6, 8),
    "copy": Family(translatable("{count} kernels that only move data"), 2, 3, 15),
    "matmul": Family(translatable("{count} matrix products"), 3, 3, 22),
    "mixed": Family(translatable("{count} mixed kernels"), 2, 8, 12),
}
"""From `python -m benchmarks.bench_timing --fit`. The error on rows that are in the fit is never quoted."""
ASCEND_950 = Family(translatable("{count} long-running kernels"), 8, 3, 25)
"""It has too few kernels for a figure for each family."""


def family_of(run: Run) -> str:
    work: Array = run.kind == Kind.WORK
    opcodes, counts = run.trace.events["opcode"][work], np.bincount(run.pipe[work], minlength=max(M, V) + 1)
    if counts[M]:
        return "mixed" if counts[V] else "matmul"
    by_element = np.isin(opcodes, _BY_ELEMENT).sum()
    if by_element > _ELEMENTS_FOR_AN_INSTRUCTION * (counts.sum() - counts[S]):
        return "scalar"
    if _REDUCES[opcodes].any():
        return "reduction"
    computes = counts[V] > np.isin(opcodes, _MOVES).sum()
    return "copy" if counts.sum() > counts[S] and not computes else "elementwise"


def accuracy(run: Run) -> str:
    """In words that follow "about 5 µs"."""
    if not run.chip.calibrated:
        return tr("an uncalibrated estimate: no timings are published for the {chip}", chip=run.chip.name)
    if not run.chip.split_cores:
        return tr("a rough estimate: only four timings are published for the {chip}", chip=run.chip.name)
    family = run.chip.architecture.choose({"a2": None, "a950": ASCEND_950}) or FAMILIES[family_of(run)]
    return tr(
        "an estimate: median error {median}%, worst {worst}%, on {kernels} left out of the fit",
        median=family.median,
        worst=family.worst,
        kernels=tr(family.kernels, count=family.count),
    )
