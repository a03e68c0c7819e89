"""SIMT kernels with every check on: an Add of 2^20 elements, and how the time grows with the job."""

import numpy as np

import ascendlab
from ascendlab import kernels
from benchmarks.measure import best_of, report

COUNT, THREADS = 1 << 20, 1024
SOURCE = """
#include "simt_api/asc_simt.h"

__global__ void add(const float* x, const float* y, float* z, uint32_t n) {
    const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) z[i] = x[i] + y[i];
}

__global__ void scatter(const uint32_t* to, float* z) {
    const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    z[to[i]] = i;
}

__global__ void sum(const float* x, float* total) {
    __ubuf__ float sums[32];
    float mine = x[blockIdx.x * blockDim.x + threadIdx.x];
    for (int step = 16; step > 0; step /= 2) mine += asc_shfl_xor(mine, step);
    if (laneid() == 0) sums[threadIdx.x / 32] = mine;
    asc_syncthreads();
    if (threadIdx.x < 32) asc_atomic_add(total, sums[threadIdx.x]);
}
"""


def main() -> None:
    ascendlab.use("cpu", soc="Ascend950PR_9599")
    module, random = kernels.compile(SOURCE), np.random.default_rng(0)

    def add(count: int) -> None:
        z = np.empty(count, np.float32)
        assert module.add[count // THREADS, THREADS](x[:count], y[:count], z, count).findings == ()
        assert np.array_equal(z, x[:count] + y[:count])

    def scatter() -> None:
        assert module.scatter[COUNT // THREADS, THREADS](order, np.empty(COUNT, np.float32)).findings == ()

    def add_up() -> None:
        assert module.sum[COUNT // THREADS, THREADS](x[:COUNT], np.zeros(1, np.float32)).findings == ()

    x, y = random.random((2, 4 * COUNT), np.float32)
    order = random.permutation(COUNT).astype(np.uint32)
    plain, larger, scattered, summed = best_of(3, lambda: add(COUNT), lambda: add(4 * COUNT), scatter, add_up)
    report("A SIMT Add of 2^20 elements", plain, "s", 2)
    report("The same of 2^22, over that", larger / plain, "x", 5)
    report("A random scatter of 2^20, over that", scattered / plain, "x", 10)
    report("A sum of 2^20 by shuffles and a barrier, over that", summed / plain, "x", 10)


if __name__ == "__main__":
    main()
