"""The helpers of tiles.h and float_tiles.h, through which the later lessons do all their copies."""

import ml_dtypes
import numpy as np
import pytest

from ascendlab import acl, kernels, ops
from tests.kernels.harness import summary

pytestmark = pytest.mark.usefixtures("backend")
SOURCE = """#include "float_tiles.h"
template <typename T>
__global__ __aicore__ void twice(__gm__ T* x, __gm__ T* z, uint32_t tile, uint32_t from, uint32_t to) {
    TPipe pipe;
    Input<T> in;
    Output<T> out;
    in.Init(pipe, (GM_ADDR)x, tile);
    out.Init(pipe, (GM_ADDR)z, 16);
    in.CopyIn(from, 3);
    auto values = in.Take(3);
    Add(out.Alloc(), values, values, 3);
    in.Free();
    out.Give(3);
    out.CopyOut(to, 3);
}
__global__ __mix__(0, 1) void gathers(GM_ADDR parts, bool meet) {
    TPipe pipe;
    Input<float> in;
    Output<float> out;
    in.Init(pipe, parts, 8);
    out.Init(pipe, parts, 8);
    Duplicate(out.Alloc(), 1.0f, 1);
    out.Give(1);
    out.CopyOut(GetBlockIdx(), 1);
    PipeBarrier<PIPE_ALL>();
    if (meet) SyncAll();
    in.CopyIn(0, 2);
    in.Take(2);
    in.Free();
}"""


@pytest.fixture(scope="module")
def module():
    return kernels.compile(SOURCE, include_dirs=[ops.KERNEL_FOLDER])


@pytest.mark.parametrize(
    ("dtype", "values"), [(ml_dtypes.bfloat16, [1.5, -3, 2.0**100]), (np.int32, [1, -3, 10**9 + 1])]
)
def test_a_type_is_computed_in_one_that_holds_it(module, dtype, values):
    x, z = np.array(values, dtype), np.zeros(3, dtype)
    assert module.twice.specialize(dtype)[1](x, z, 16, 0, 0).ok
    assert z.astype(float).tolist() == [2 * value for value in values]


@pytest.mark.parametrize(
    ("numbers", "kind", "call"),
    [
        ((1 << 16, 0, 0), "ub-overflow", "in.Init(pipe, (GM_ADDR)x, tile);"),
        ((16, 4096, 0), "out-of-bounds", "in.CopyIn(from, 3);"),
        ((16, 0, 4096), "out-of-bounds", "out.CopyOut(to, 3);"),
    ],
)
def test_a_finding_inside_a_helper_is_shown_at_its_call(module, numbers, kind, call):
    with acl.capture_findings():
        launch = module.twice.specialize(np.int32)[1](np.ones(3, np.int32), np.zeros(3, np.int32), *numbers)
    assert summary(launch, "error")[0] == (kind, call)
    assert launch.findings[0].related[0].file.endswith("tiles.h")


@pytest.mark.parametrize(("meet", "kinds"), [(True, []), (False, [("race", "error")])])
def test_an_exact_read_of_a_few_bytes_races_as_a_long_one_does(module, meet, kinds):
    with acl.capture_findings():
        launch = module.gathers[2](np.zeros(2, np.float32), meet)
    assert [(one.kind, one.severity) for one in launch.findings] == kinds
