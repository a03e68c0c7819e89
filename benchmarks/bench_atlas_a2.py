"""What the Ascend 950 costs a learner who uses an Atlas A2. It needs a clone with its history."""

from contextlib import ExitStack
from functools import partial

from benchmarks.bench_checker import JOBS, WORKER, run
from benchmarks.bench_compiling import Notebook, first_result
from benchmarks.checkouts import ROOT, checkout, python_in
from benchmarks.measure import best_of, report

WITHOUT_THE_950 = "403ceca"
NOISE = 1.05


def main() -> None:
    with ExitStack() as stack:
        folders = ROOT, checkout(stack, WITHOUT_THE_950)
        now, before = best_of(4, *(partial(first_result, folder) for folder in folders))
        report("from an empty cache to the first kernel's result", now / before, "x", NOISE)
        now, before = best_of(15, *(partial(Notebook(stack, folder).run, edit=True) for folder in folders))
        report("an edited cell, compiled and launched", now / before, "x", NOISE)
        workers = [python_in(stack, folder, WORKER) for folder in folders]
        for what, job in JOBS.items():
            now, before = best_of(30, *(partial(run, worker, job) for worker in workers))
            report(what, now / before, "x", NOISE)


if __name__ == "__main__":
    main()
