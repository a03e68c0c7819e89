"""The host side: aclnn against NumPy, the cost of one call, and memory over many calls."""

import ctypes
import gc
import resource
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import ascendlab
from ascendlab import acl
from benchmarks.measure import best_of, report

ELEMENTS = 1 << 24
SIDE = 1 << 12
MIB = 1 << 20


def both_phases(name: str, *arguments: object) -> Callable[[], None]:
    first, second = getattr(acl, f"{name}GetWorkspaceSize"), getattr(acl, name)
    size, executor = ctypes.c_uint64(), ctypes.c_void_p()
    acl.check(first(*arguments, size, executor))
    acl.check(acl.aclDestroyAclOpExecutor(executor))
    workspace = acl.DeviceArray(size.value, np.uint8) if size.value else None

    def call() -> None:
        status = first(*arguments, size, executor) or second(workspace, size, executor, None)
        acl.check(status or acl.aclrtSynchronizeStream(None))

    return call


def resident_bytes() -> int:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def large_tensors() -> None:
    random = np.random.default_rng(0)
    x, y, z = (random.random((SIDE, SIDE), np.float32) + 1 for _ in range(3))
    u, thin, flat = x[0], x[:, :64].copy(), y[:64]
    tx, ty, tz, tu, out = map(acl.Tensor, (x, y, z, u, x))
    one, two, three = (acl.Scalar(value, np.float32) for value in (1, 2, 3))
    cases: dict[str, tuple[list[object], Callable[[], object]]] = {
        "Add": ([tx, ty, one, out], lambda: x + y),
        "Add with alpha": ([tx, ty, two, out], lambda: x + 2 * y),
        "Adds": ([tx, two, three, out], lambda: x + 6),
        "Tanh": ([tx, out], lambda: np.tanh(x)),
        "Addcmul": ([tx, ty, tz, two, out], lambda: x + 2 * (y * z)),
        "Addcdiv": ([tx, ty, tz, two, out], lambda: x + 2 * (y / z)),
        "Addr": ([tx, tu, tu, two, three, out], lambda: 2 * x + 3 * np.outer(u, u)),
        "Addmv": ([tu, tx, tu, two, three, acl.Tensor(u), 0], lambda: 3 * u + 2 * (x @ u)),
        "Addmm": (
            [tx, acl.Tensor(thin), acl.Tensor(flat), two, three, out, 0],
            lambda: 2 * x + 3 * (thin @ flat),
        ),
    }
    extra = 0
    for label, (arguments, expression) in cases.items():
        call = both_phases(f"aclnn{label.split()[0]}", *arguments)
        ours, numpy = best_of(7, call, expression)
        report(f"{label}, 2^24 float32: both phases and sync, over NumPy", ours / numpy, "x", 1.2)
        extra = max(extra, peak_bytes(call))
    report("Most extra memory among those, in tensors", round(extra / (4 * ELEMENTS), 1), "", 1)


def repeat(call: Callable[[], None], times: int) -> None:
    for _ in range(times):
        call()


def tiny_calls() -> None:
    x = np.ones(8, np.float32)
    call = both_phases("aclnnAdd", acl.Tensor(x), acl.Tensor(x), acl.Scalar(2), acl.Tensor(x))
    [seconds] = best_of(30, partial(repeat, call, 50))
    report("Add on 8 elements: both phases and sync", seconds / 50 * 1e6, "us", 200)
    repeat(call, 5000)  # The call log and the memory of freed handles fill up to their limits.
    before = resident_bytes()
    repeat(call, 100_000)
    report("Growth of resident memory over 100,000 such calls", (resident_bytes() - before) / MIB, "MiB", 1)


if __name__ == "__main__":
    with ascendlab.use("cpu"):
        tiny_calls()
        large_tensors()
