"""A 1024^3 float16 product through the Matmul API, with every check on, against NumPy's float32 matmul."""

import numpy as np

import ascendlab
from ascendlab import acl, kernels
from benchmarks.measure import best_of, report

SIDE = 1024
SOURCE = """
#include "kernel_operator.h"
#define ASCENDC_CUBE_ONLY
#include "lib/matmul_intf.h"
using namespace AscendC;

__global__ __cube__ void product(__gm__ half* a, __gm__ half* b, __gm__ float* c, TCubeTiling t) {
    using In = MatmulType<TPosition::GM, CubeFormat::ND, half>;
    TPipe pipe;
    Matmul<In, In, MatmulType<TPosition::GM, CubeFormat::ND, float>> mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &t);
    const int down = t.M / t.singleCoreM;
    const int row = GetBlockIdx() % down * t.singleCoreM, column = GetBlockIdx() / down * t.singleCoreN;
    GlobalTensor<half> aGm, bGm;
    GlobalTensor<float> cGm;
    aGm.SetGlobalBuffer(a + row * t.Ka);
    bGm.SetGlobalBuffer(b + column);
    cGm.SetGlobalBuffer(c + row * t.N + column);
    mm.SetTensorA(aGm);
    mm.SetTensorB(bGm);
    mm.IterateAll(cGm);
    mm.End();
}
"""


def main() -> None:
    ascendlab.use("cpu")
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, SIDE, SIDE)).astype(np.float16)
    wide_a, wide_b = a.astype(np.float32), b.astype(np.float32)
    arrays = [acl.DeviceArray.from_numpy(x) for x in (a, b, np.zeros_like(wide_a))]
    tiling = kernels.matmul_tiling(m=SIDE, n=SIDE, k=SIDE, cores=16)
    kernel = kernels.compile(SOURCE).product[tiling["usedCoreNum"]]
    assert kernel(*arrays, tiling).ok
    np.testing.assert_allclose(arrays[2].numpy(), wide_a @ wide_b, atol=1e-3)
    [numpy] = best_of(10, lambda: wide_a @ wide_b)  # Apart, because NumPy's threads spin on after it returns.
    [emulated] = best_of(10, lambda: kernel(*arrays, tiling))
    report(
        f"Matmul of {SIDE}^3 in float16 ({emulated * 1e3:.0f} ms), over NumPy's float32",
        emulated / numpy,
        "x",
        15,
    )


if __name__ == "__main__":
    main()
