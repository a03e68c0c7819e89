"""The emulated AI Core with every check and the trace on."""

from functools import partial

import numpy as np

from ascendlab import acl, kernels
from benchmarks.measure import best_of, peak_growth, report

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
    for power, tile, limit in ((24, 8192, 1), (20, 128, 2)):
        copied, resident, numpy = add_times(1 << power, tile)
        what = f"float16 add, 2^{power} in tiles of {tile}"
        report(f"{what}, against numpy.add", resident / numpy, "x", limit)
        if tile > 128:
            report(f"{what}, with the copies to and from the device", copied / numpy, "x", limit)
    for length, tile in ((1 << 22, 8192), (1 << 18, 128)):
        ratio = add_times(10 * length, tile)[1] / add_times(length, tile)[1]
        report(f"ten times the data, in tiles of {tile}", ratio, "x", 12)


def memory() -> None:
    add, length = kernels.compile(ADD).add[CORES], 1 << 23
    arrays = np.ones((3, length), np.float16)
    for tile in (8192, 128):
        held = peak_growth(partial(add, *arrays, length // CORES, tile))
        report(
            f"memory, with the device's own, over the tensors; tiles of {tile}", held / arrays.nbytes, "x", 3
        )


if __name__ == "__main__":
    memory()
    throughput()
