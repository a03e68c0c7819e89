"""What the stress tests run, and how they watch other processes."""

import time
from contextlib import suppress

import numpy as np
import psutil

KERNELS = """
#include "kernel_operator.h"
__global__ __aicore__ void store(__gm__ int32_t* out) {
    AscendC::GlobalTensor<int32_t> gm;
    gm.SetGlobalBuffer(out);
    gm.SetValue(0, 7);
}
__global__ __aicore__ void spin() { while (true) {} }
"""
SLOW_TO_COMPILE = """
constexpr long sum(long n) { long s = 0; for (long i = 0; i < 50000; ++i) s += i % n; return s; }
template <int N> struct Slow { static constexpr long value = sum(N) + Slow<N - 1>::value; };
template <> struct Slow<0> { static constexpr long value = 0; };
long slow = Slow<800>::value;
"""
ENDLESS_PROGRAM = '#include <cstdio>\nint main() { puts("started"); fflush(stdout); for (;;) {} }\n'


def stores_seven(module):
    out = np.zeros(16, np.int32)
    return module.store[1](out).ok and out[0] == 7


def once_busy(pid, seconds=120):
    """All that `pid` has started, once one of them is well into its work."""
    deadline, at_first = time.monotonic() + seconds, {}
    while time.monotonic() < deadline:
        with suppress(psutil.NoSuchProcess):
            used = {one: one.cpu_times().user for one in psutil.Process(pid).children(recursive=True)}
            if any(now - at_first.setdefault(one, now) > 1 for one, now in used.items()):
                return list(used)
        time.sleep(0.05)
    raise TimeoutError("nothing became busy")


def is_idle_front_end(process):
    """It stays for the next source."""
    with suppress(psutil.NoSuchProcess):
        return "front_end" in " ".join(process.cmdline()) and process.cpu_percent(0.3) == 0


def survivors(processes, seconds=10):
    """The names of those that do not end by themselves. They are then ended."""

    def is_running(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + seconds
    while (left := list(filter(is_running, processes))) and time.monotonic() < deadline:
        time.sleep(0.05)
    names = [process.name() for process in left]
    for process in left:
        process.kill()
    return names
