"""How long a real kernel takes to answer Tab and Shift+Tab in the example Add kernel, each time after an edit."""

import itertools
import statistics
from collections.abc import Callable
from functools import partial

from jupyter_client.manager import start_new_kernel

from ascendlab import ops
from benchmarks.measure import report, seconds

_TYPED = {"a member": "pipe.", "a function": "DataC", "any name of AscendC": "AscendC::"}


def main() -> None:
    source = f"%%ascendc -I {ops.KERNEL_FOLDER}\n{ops.kernel_source('add')}"
    source += "\n__global__ __aicore__ void typed() {\n    TPipe pipe;\n    @\n}\n"
    manager, client = start_new_kernel()
    edits = itertools.count()

    def ask(request: Callable[..., dict[str, dict[str, object]]], typed: str, answer: str) -> None:
        before, after = source.replace("typed()", f"typed{next(edits)}()").rsplit("@", 1)
        assert request(before + typed + after, len(before + typed), reply=True, timeout=120)["content"][
            answer
        ]

    jobs = {
        f"complete {what}": partial(ask, client.complete, typed, "matches") for what, typed in _TYPED.items()
    }
    jobs["inspect a call"] = partial(ask, client.inspect, "DataCopyPad(", "found")
    try:
        for name, job in jobs.items():
            job()
            report(
                f"{name}, median of 15", statistics.median(seconds(job) for _ in range(15)) * 1000, "ms", 200
            )
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


if __name__ == "__main__":
    main()
