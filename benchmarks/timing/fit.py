"""Fits `Speeds` to the rows, by robust least squares on the logarithms of the times."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from ascendlab.spec.architectures import A2, A310B, A950
from ascendlab.spec.chips import Speeds
from ascendlab.trace.timing.workload import Array
from benchmarks.timing.rows import Case

PUBLISHED: dict[str, float] = {
    "launch_ns": 700,
    "warm_start_ns": 1000,
    "cold_start_ns": 1000,
    "read_latency_ns": 100,
    "l2_read_rate": 227,
    "hbm_read_rate": 91,
    "write_latency_ns": 67,
    "write_rate": 143,
    "hbm_bandwidth": 1800,
    "l2_bandwidth": 5200,
}
"""The vendor's figures. What no row pins stays at one of these, or at one of the round guesses."""
GUESSED: dict[str, float] = {
    "dispatch_ns": 20,
    "line_read_ns": 20,
    "line_write_ns": 20,
    "queue_call_cycles": 20,
    "issue_cycles": 5,
    "matmul_stage_cycles": 50,
    "scalar_load_cycles": 10,
    "scalar_store_cycles": 2,
    "scalar_wait_cycles": 10,
}
_TIMES_OF_THE_310B = ("launch_ns", "cold_start_ns", "read_latency_ns", "write_latency_ns")
NOMINAL_310B = {name: PUBLISHED[name] * 1850 / 500 for name in _TIMES_OF_THE_310B} | {"operation_cycles": 1}
"""All that its four rows can pin. The times are the Atlas A2's, at the 310B's clock."""
_AS_ON_THE_A2 = (
    *("read_latency_ns", "write_latency_ns", "l2_read_rate", "hbm_read_rate", "write_rate"),
    "matmul_stage_cycles",
)
NOMINAL_950 = {name: asdict(Speeds())[name] for name in _AS_ON_THE_A2} | {
    "hbm_bandwidth": 1600,
    "vector_overlap_share": 0.2,
    "function_start_cycles": 30,
}
"""None of its rows is a small launch, and only one is scalar work, so those costs stay the Atlas A2's."""

_ALIKE = ("line_read_ns", "line_write_ns")
"""If no row pins one of these, it follows the other."""
_WEIGHTS = {"task": 1.0, "core": 0.5, "MTE2": 0.25, "MTE3": 0.15, "S": 0.15}
_VECTOR_WEIGHT = {"V": 0.25}
_PULL_TO_PUBLISHED, _PULL_TO_GUESSED, _PULL_TOGETHER = 0.02, 0.01, 0.03
_IDLE = 0.1
"""A scalar unit that works less than this shows the details of its loops, which our kernels do not copy."""
_OUTLIER = 0.04
"""A weighted error beyond this pulls no harder for being larger."""
_PROBE, _LONGEST_STEP, _SETTLED = 0.02, 0.4, 0.005
_ROWS_THAT_COUNT = 4
"""A longer sweep of one program weighs no more than this."""


@dataclass(frozen=True)
class Problem:
    cases: Sequence[Case]
    base: Speeds
    """The fit starts from it, and it supplies what is not fitted."""
    nominal: dict[str, float]
    """What is fitted, and where each is pulled."""
    weights: dict[str, float]
    least_pull: float
    """With few rows, a weak pull lets what they hardly pin drift."""

    def _speeds(self, logs: Array) -> Speeds:
        return replace(self.base, **dict(zip(self.nominal, np.exp(logs).tolist(), strict=True)))

    def _logs(self, speeds: Speeds) -> Array:
        return np.log([asdict(speeds)[name] for name in self.nominal])

    def _residuals(self, case: Case, logs: Array) -> Array:
        estimate = case.estimate(self._speeds(logs))
        names = [name for name in self.weights if name in case.published]
        if case.published.get("S", math.inf) < _IDLE * case.published[case.headline]:
            names.remove("S")
        if case.row["params"].get("saturates"):  # The model charges the wait for HBM to the reads.
            names.remove("MTE3")
        return np.array(
            [self.weights[name] * np.log(estimate[name] / case.published[name]) for name in names]
        )

    def _slopes(self, logs: Array) -> dict[Case, Array]:
        probes = np.eye(len(logs)) * _PROBE
        here = {case: self._residuals(case, logs) for case in self.cases}
        return {
            case: np.column_stack(
                [(self._residuals(case, logs + probe) - here[case]) / _PROBE for probe in probes]
            )
            for case in self.cases
        }

    def _step(self, logs: Array, slopes: dict[Case, Array]) -> Array:
        """One Gauss-Newton step under Huber's loss."""
        sweeps = Counter(case.row["program"] for case in self.cases)
        together = _PULL_TOGETHER * np.array(
            [(name == _ALIKE[0]) - (name == _ALIKE[1]) for name in self.nominal]
        )
        pull = np.array(
            [_PULL_TO_PUBLISHED if name in PUBLISHED else _PULL_TO_GUESSED for name in self.nominal]
        )
        pull = np.maximum(pull, self.least_pull)
        matrix = [np.diag(pull), together[None]]
        target = [pull * (logs - np.log(list(self.nominal.values()))), [together @ logs]]
        for case in self.cases:
            residuals, share = (
                self._residuals(case, logs),
                min(1, _ROWS_THAT_COUNT / sweeps[case.row["program"]]),
            )
            trust = np.sqrt(share * _OUTLIER / np.maximum(np.abs(residuals), _OUTLIER))
            matrix.append(slopes[case] * trust[:, None])
            target.append(residuals * trust)
        step = np.linalg.lstsq(np.vstack(matrix), np.concatenate(target), rcond=None)[0]
        return logs - step / max(1, np.abs(step).max() / _LONGEST_STEP)

    def _settle(self, logs: Array, slopes: dict[Case, Array], steps: int) -> Array:
        for _ in range(steps):
            logs, before = self._step(logs, slopes), logs
            if np.abs(logs - before).max() < _SETTLED:
                break
        return logs

    def fit(self, rounds: int = 3, steps: int = 4) -> Speeds:
        """Slopes are dear, so each round takes several steps with one set of them."""
        logs = self._logs(self.base)
        for _ in range(rounds):
            logs = self._settle(logs, self._slopes(logs), steps)
        rounded = (float(f"{value:.3g}") for value in np.exp(logs))
        return replace(self.base, **dict(zip(self.nominal, rounded, strict=True)))

    def left_out(self, fitted: Speeds) -> Iterator[tuple[Case, float]]:
        """Each row's error when no row of its program is in the fit.

        A refit starts from the full fit and keeps its slopes, but runs the model at every step.
        """
        start = self._logs(fitted)
        slopes = self._slopes(start)
        for program in dict.fromkeys(case.row["program"] for case in self.cases):
            others = replace(self, cases=[case for case in self.cases if case.row["program"] != program])
            speeds = self._speeds(others._settle(start, slopes, 15))
            yield from ((case, case.error(speeds)) for case in self.cases if case.row["program"] == program)


def problems(cases: Sequence[Case]) -> list[Problem]:
    """One for each architecture that has rows. The rows on UB banks depend on no speed."""
    settings = {
        A2: (PUBLISHED | GUESSED, _WEIGHTS, 0.0),
        A310B: (NOMINAL_310B, _WEIGHTS, 0.0),
        A950: (NOMINAL_950, _WEIGHTS | _VECTOR_WEIGHT, 0.04),
    }
    usable = [
        case for case in cases if case.row["family"] != "UB banks" and "unseen" not in case.row["params"]
    ]
    found = []
    for architecture, setting in settings.items():
        if own := [case for case in usable if case.architecture == architecture]:
            found.append(Problem(own, own[0].stored, *setting))
    return found
