"""The timing model's error on each published row, and its speed: `python -m benchmarks.bench_timing`."""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path
from statistics import median

import click

from ascendlab.spec.chips import DEFAULT_CHIP, Speeds
from ascendlab.trace.launch import Launch
from benchmarks.measure import best_of, report
from benchmarks.timing.fit import fit, leave_one_out
from benchmarks.timing.rows import GROUPS, Case, Row, published_rows, trace

_FITTED_GROUPS = ("elementwise", "copy")


def _kept_trace(folder: Path, row: Row, slices: int) -> Launch:
    path = folder / f"{row['id']}-{slices}-{hashlib.sha256(json.dumps(row).encode()).hexdigest()[:8]}.launch"
    if not path.exists():
        trace(row, slices).save(path)
    return Launch.load(path)


def _print_rows(cases: list[Case], speeds: Speeds, left_out: dict[Case, float]) -> None:
    print(
        f"{'row':<44}{'slice':>8}{'time':>6}{'published':>14}{'model':>14}{'error':>8}{'left out':>9}  pipes"
    )
    for case in cases:
        estimate, name = case.estimate(speeds), case.headline
        pipes = [f"{pipe} {estimate[pipe] / time - 1:+.0%}" for pipe, time in case.row["pipe_us"].items()]
        print(
            f"{case.row['id']:<44}{'whole' if case.slices == 1 else f'2/{case.slices:.0f}':>8}{name:>6}"
            f"{case.published[name]:>14,.2f}{estimate[name]:>14,.2f}{case.error(speeds):>+8.1%}"
            f"{f'{left_out[case]:+.1%}' if case in left_out else '':>9}  {', '.join(pipes)}"
        )


def _print_scores(cases: list[Case], speeds: Speeds, left_out: dict[Case, float]) -> None:
    errors = {
        group: [100 * abs(case.error(speeds)) for case in cases if case.group == group] for group in GROUPS
    }
    for group, found in errors.items():
        if found:
            print(f"{group}: {len(found)} rows, median error {median(found):.1f}%, worst {max(found):.1f}%")
    if elementwise := errors["elementwise"]:
        report("elementwise rows, median error", median(elementwise), "%", 5)
        report("elementwise rows, worst error", max(elementwise), "%", 25)
    if left_out:
        unseen = [100 * abs(error) for error in left_out.values()]
        report(
            f"elementwise rows left out of the fit, median (worst {max(unseen):.1f}%)",
            median(unseen),
            "%",
            10,
        )
    if others := errors["copy"] + errors["matmul"]:
        report("copy and matmul rows, median error", median(others), "%", 20)


def _print_speed() -> None:
    row = next(row for row in published_rows() if row["kernel"] == "mul")
    tiles = 62_500  # Of 16 events each.
    launch = trace(
        row | {"shape": [tiles * 128], "tile": [128], "cores": 20, "params": {"sync": "queues"}}, 1
    )
    (taken,) = best_of(3, lambda: replace(launch).timeline().tile)
    report(f"timing {len(launch.trace.events):,} events, tile numbers included", taken, "s", 3)


@click.command()
@click.option(
    "--fit", "refit", is_flag=True, help="Fit the speeds afresh, and again without each elementwise row."
)
@click.option("--only", default="", help="Only the rows whose id contains this.")
@click.option(
    "--traces", type=click.Path(file_okay=False, path_type=Path), help="Keep the traces here, for next time."
)
@click.option("--clock-mhz", type=click.IntRange(1), help="Time every row at this clock.")
@click.option("--cores", type=click.IntRange(1), help="Time every row as if the chip had this many cores.")
def main(refit: bool, only: str, traces: Path | None, clock_mhz: int | None, cores: int | None) -> None:
    rows = [
        row | {"clock_mhz": clock_mhz or row["clock_mhz"]} for row in published_rows() if only in row["id"]
    ]
    tracer = (lambda row, slices: _kept_trace(traces, row, slices)) if traces else trace
    cases = [Case(row, tracer, cores) for row in rows]
    speeds, left_out = DEFAULT_CHIP.speeds, {}
    if refit:
        fitted = [case for case in cases if case.group in _FITTED_GROUPS]
        scored = [case for case in cases if case.group == "elementwise"]
        speeds = fit(fitted)
        for name, value in asdict(speeds).items():
            print(f"{name:<20}{value:>8g}   stored {getattr(DEFAULT_CHIP.speeds, name):g}", flush=True)
        left_out = dict(zip(scored, leave_one_out(fitted, scored, speeds), strict=True))
    _print_rows(cases, speeds, left_out)
    _print_scores(cases, speeds, left_out)
    if not only:
        _print_speed()


if __name__ == "__main__":
    main()
