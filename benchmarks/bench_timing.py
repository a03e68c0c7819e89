"""The timing model's error on each published row, and its speed: `python -m benchmarks.bench_timing`."""

import math
from collections.abc import Iterable
from dataclasses import asdict, replace
from itertools import combinations
from statistics import median

import click

from ascendlab.spec.architectures import A2, A950, ARCHITECTURES
from ascendlab.spec.chips import Speeds, find_chip
from ascendlab.trace.timing.accuracy import ASCEND_950, FAMILIES, Family
from benchmarks.measure import best_of, report
from benchmarks.timing.fit import problems
from benchmarks.timing.launches import parts_of
from benchmarks.timing.rows import Case, published_rows

NOISE = 0.02
"""Published times of one kernel differ by this much between revisions of their page."""


def versions(cases: Iterable[Case]) -> list[tuple[Case, Case]]:
    """Pairs of rows that time one program on one job in two ways, and differ by more than noise."""
    return [
        (one, other)
        for one, other in combinations(cases, 2)
        if all(one.row[key] == other.row[key] for key in ("program", "shape"))
        and abs(math.log(one.published[one.headline] / other.published[other.headline])) > NOISE
    ]


def is_in_order(pair: tuple[Case, Case]) -> bool:
    (one, ours), (other, theirs) = (
        (case.published[case.headline], case.estimate()[case.headline]) for case in pair
    )
    return bool((one < other) == (ours < theirs))


def _print_rows(cases: list[Case], left_out: dict[Case, float]) -> None:
    print(f"{'row':<44}{'run':>6}{'time':>6}{'published':>14}{'model':>14}{'error':>8}{'left out':>9}  pipes")
    for case in cases:
        estimate, name = case.estimate(), case.headline
        pipes = [
            f"{pipe} {estimate[pipe] / time - 1:+.0%}"
            for pipe, time in case.published.items()
            if pipe.isupper()
        ]
        print(
            f"{case.row['id']:<44}{'whole' if case.is_whole else 'parts':>6}{name:>6}"
            f"{case.published[name]:>14,.2f}{estimate[name]:>14,.2f}{case.error():>+8.1%}"
            f"{f'{left_out[case]:+.1%}' if case in left_out else '':>9}  {', '.join(pipes)}"
        )


def _print_error(name: str, sizes: dict[Case, float], quoted: Family | None = None) -> None:
    print(
        f"{name}, left out: {len({case.row['program'] for case in sizes})} kernels, {len(sizes)} rows, "
        f"median {median(sizes.values()):.1f}%, worst {max(sizes.values()):.1f}%"
        + (f" (quoted: {quoted.count}, {quoted.median}%, {quoted.worst}%)" if quoted else "")
    )


def _print_ascend_950(sizes: dict[Case, float]) -> None:
    for name in dict.fromkeys(case.row["family"] for case in sizes):
        _print_error(name, {case: size for case, size in sizes.items() if case.row["family"] == name})
    _print_error(A950.title, sizes, ASCEND_950)
    report(f"{len(sizes)} rows of the Ascend 950, left out, median error", median(sizes.values()), "%", 15)
    report("the same, worst error", max(sizes.values()), "%", 40)


def _print_atlas_a2(sizes: dict[Case, float]) -> None:
    for name, quoted in FAMILIES.items():
        _print_error(name, {case: size for case, size in sizes.items() if case.row["family"] == name}, quoted)
    report(f"{len(sizes)} rows of the Atlas A2, left out, median error", median(sizes.values()), "%", 15)
    report("the same, worst error", max(sizes.values()), "%", 40)
    report(
        "matmul rows alone, median",
        median(v for k, v in sizes.items() if k.row["family"] == "matmul"),
        "%",
        10,
    )


def _refit(cases: list[Case]) -> dict[Case, float]:
    left_out: dict[Case, float] = {}
    for problem in problems(cases):
        fitted: Speeds = problem.fit()
        print(problem.cases[0].row["chip"])
        for name in problem.nominal:
            print(
                f"  {name:<22}{asdict(fitted)[name]:>8g}   stored {asdict(problem.base)[name]:g}", flush=True
            )
        left_out |= problem.left_out(fitted)
    return left_out


def _print_speed() -> None:
    row = next(row for row in published_rows() if row["kernel"] == "mul")
    tiles = 62_500  # Of 16 events each.
    [(_, launch)] = parts_of(row | {"shape": [tiles * 128], "tile": [128], "cores": 20, "cache": "cold"})
    (taken,) = best_of(3, lambda: replace(launch).timeline().tile)
    report(f"timing {len(launch.trace.events):,} events, tile numbers included", taken, "s", 3)


@click.command()
@click.option("--fit", "refit", is_flag=True, help="Fit the speeds afresh, and again without each kernel.")
@click.option(
    "--only", type=click.Choice([one.key for one in ARCHITECTURES]), help="One architecture's rows."
)
def main(refit: bool, only: str | None) -> None:
    rows = (row for row in published_rows() if only in (None, find_chip(row["chip"]).architecture.key))
    cases = [Case(row) for row in rows]
    left_out = _refit(cases) if refit else {}
    _print_rows(cases, left_out)
    for architecture, print_errors, most_wrong in ((A2, _print_atlas_a2, 0), (A950, _print_ascend_950, 2)):
        own = [case for case in cases if case.architecture == architecture]
        if sizes := {case: 100 * abs(left_out[case]) for case in own if case in left_out}:
            print_errors(sizes)
        if pairs := versions(own):
            wrong = [pair for pair in pairs if not is_in_order(pair)]
            for one, other in wrong:
                print(f"in the wrong order: {one.row['id']} and {other.row['id']}")
            report(
                f"{architecture.title}: pairs in the wrong order, of {len(pairs)}", len(wrong), "", most_wrong
            )
    _print_speed()


if __name__ == "__main__":
    main()
