"""Fits `Speeds` to the rows, by robust least squares on the logarithms of the times."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from ascendlab.spec.chips import Speeds
from ascendlab.trace.timing.workload import Array
from benchmarks.timing.rows import Case

NOMINAL = Speeds(
    launch_ns=700,
    dispatch_ns=20,
    warm_start_ns=1000,
    cold_start_ns=1000,
    read_latency_ns=100,
    l2_read_rate=227,
    hbm_read_rate=91,
    write_latency_ns=67,
    write_rate=143,
    hbm_bandwidth=1800,
    l2_bandwidth=5200,
    queue_call_cycles=20,
)
"""The vendor's figures, and round guesses for the dispatch and a queue call. What no row pins stays here."""

_WEIGHTS = {"task": 1.0, "core": 0.5, "MTE2": 0.25, "MTE3": 0.15, "S": 0.15}
_PULL_TO_NOMINAL = 0.02
_OUTLIER = 0.04
"""A weighted error beyond this pulls no harder for being larger."""
_PROBE, _LONGEST_STEP = 0.02, 0.3


def _speeds(logs: Array) -> Speeds:
    return Speeds(*np.exp(logs).tolist())


def _residuals(case: Case, logs: Array) -> Array:
    estimate = case.estimate(_speeds(logs))
    names = [name for name in _WEIGHTS if name in case.published]
    return np.array([_WEIGHTS[name] * np.log(estimate[name] / case.published[name]) for name in names])


def _slopes(case: Case, logs: Array) -> Array:
    here = _residuals(case, logs)
    return np.column_stack(
        [(_residuals(case, logs + probe) - here) / _PROBE for probe in np.eye(len(logs)) * _PROBE]
    )


def _step(cases: Sequence[Case], logs: Array, slopes: Sequence[Array]) -> Array:
    """One Gauss-Newton step under Huber's loss."""
    residuals = np.concatenate([_residuals(case, logs) for case in cases])
    trust = np.sqrt(_OUTLIER / np.maximum(np.abs(residuals), _OUTLIER))
    matrix = np.vstack([np.vstack(slopes) * trust[:, None], _PULL_TO_NOMINAL * np.eye(len(logs))])
    target = np.concatenate([residuals * trust, _PULL_TO_NOMINAL * (logs - np.log(astuple(NOMINAL)))])
    return logs - np.clip(np.linalg.lstsq(matrix, target, rcond=None)[0], -_LONGEST_STEP, _LONGEST_STEP)


def fit(cases: Sequence[Case], rounds: int = 10) -> Speeds:
    logs = np.log(astuple(NOMINAL))
    for _ in range(rounds):
        logs = _step(cases, logs, [_slopes(case, logs) for case in cases])
    return Speeds(*(float(f"{value:.3g}") for value in np.exp(logs)))


def leave_one_out(cases: Sequence[Case], scored: Sequence[Case], fitted: Speeds) -> list[float]:
    """Each scored row's error when the others are fitted without it.

    A refit starts from the full fit and keeps its slopes, which change little, but runs the model at every step.
    """
    start = np.log(astuple(fitted))
    slopes = {case: _slopes(case, start) for case in cases}
    errors = []
    for left_out in scored:
        others, logs = [case for case in cases if case is not left_out], start
        for _ in range(12):
            logs, before = _step(others, logs, [slopes[case] for case in others]), logs
            if np.abs(logs - before).max() < 0.002:
                break
        errors.append(left_out.error(_speeds(logs)))
    return errors
