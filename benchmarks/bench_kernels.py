"""The edit-and-run loop, and the emulated AI Core with every check and the trace on."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from ascendlab import acl, kernels
from benchmarks.measure import best_of, report, seconds

ADD = """#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void add(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t share, uint32_t tile) {
    GlobalTensor<half> xGm, yGm, zGm;
    xGm.SetGlobalBuffer((__gm__ half*)x + share * GetBlockIdx());
    yGm.SetGlobalBuffer((__gm__ half*)y + share * GetBlockIdx());
    zGm.SetGlobalBuffer((__gm__ half*)z + share * GetBlockIdx());
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inX, inY;
    TQue<TPosition::VECOUT, 1> outZ;
    pipe.InitBuffer(inX, 2, tile * sizeof(half));
    pipe.InitBuffer(inY, 2, tile * sizeof(half));
    pipe.InitBuffer(outZ, 2, tile * sizeof(half));
    for (uint32_t offset = 0; offset < share; offset += tile) {
        auto a = inX.AllocTensor<half>();
        auto b = inY.AllocTensor<half>();
        DataCopy(a, xGm[offset], tile);
        DataCopy(b, yGm[offset], tile);
        inX.EnQue(a);
        inY.EnQue(b);
        a = inX.DeQue<half>();
        b = inY.DeQue<half>();
        auto c = outZ.AllocTensor<half>();
        Add(c, a, b, tile);
        outZ.EnQue(c);
        inX.FreeTensor(a);
        inY.FreeTensor(b);
        c = outZ.DeQue<half>();
        DataCopy(zGm[offset], c, tile);
        outZ.FreeTensor(c);
    }
}
"""
CORES = 8


def one_time_build() -> None:
    script = "import ascendlab; ascendlab.kernels.compile('__global__ void k() {}').k[1]()"
    with tempfile.TemporaryDirectory() as home:
        run = partial(subprocess.run, [sys.executable, "-c", script], check=True)
        took = seconds(lambda: run(env=os.environ | {"ASCENDLAB_HOME": home}))
    report("the one-time build, from an empty cache", took, "s", 30)


def cell_to_result() -> None:
    shell, edits = InteractiveShell.instance(), itertools.count(time.time_ns())
    x = np.ones((CORES, 2048), np.float16)
    shell.run_line_magic("load_ext", "ascendlab")

    def run(cell: str) -> None:
        with capture_output():
            shell.run_cell_magic("ascendc", "", cell)
        assert shell.user_ns["add"][CORES](x, x, np.empty_like(x), 2048, 128).ok

    edited, unchanged = best_of(5, lambda: run(f"{ADD}int edit{next(edits)};"), lambda: run(ADD))
    report("an edited cell, compiled and launched", edited, "s", 1)
    report("an unchanged cell, launched again", unchanged * 1e3, "ms", 50)


def add_times(length: int, tile: int) -> list[float]:
    """A launch on NumPy arrays, a launch on device arrays, and NumPy's own sum."""
    add = kernels.compile(ADD).add[CORES]
    x, y = np.random.default_rng(0).standard_normal((2, length), np.float32).astype(np.float16)
    z = np.empty_like(x)
    on_device = [acl.DeviceArray.from_numpy(array) for array in (x, y, z)]
    sizes = (length // CORES, tile)
    times = best_of(7, lambda: add(x, y, z, *sizes), lambda: add(*on_device, *sizes), lambda: np.add(x, y))
    assert np.array_equal(z, x + y)
    return times


def throughput() -> None:
    for power, tile, limit in ((24, 8192, 1), (20, 128, 8)):
        copied, resident, numpy = add_times(1 << power, tile)
        what = f"float16 add, 2^{power} in tiles of {tile}"
        report(f"{what}, against numpy.add", resident / numpy, "x", limit)
        report(f"{what}, with the copies to and from the device", copied / numpy, "x", limit)
    for length, tile in ((1 << 22, 8192), (1 << 18, 128)):
        ratio = add_times(10 * length, tile)[1] / add_times(length, tile)[1]
        report(f"ten times the data, in tiles of {tile}", ratio, "x", 12)


if __name__ == "__main__":
    one_time_build()
    cell_to_result()
    throughput()
