"""The views of threads, and of a vector function with several results."""

import numpy as np
import pytest

from ascendlab import use, viz
from tests.kernels.harness import run

pytestmark = pytest.mark.slow
SOURCE = """
__simt_vf__ inline void Pick(__gm__ float* x, __ubuf__ float* tile, __gm__ int32_t* counts, uint32_t shift) {
    const float value = x[3 * threadIdx.x];
    tile[threadIdx.x + shift] = value;
    Simt::AtomicAdd(counts + threadIdx.x % 4, 1);
}
__simd_vf__ inline void Both(__ubuf__ float* tile, __ubuf__ float* twice, __ubuf__ float* negated) {
    Reg::RegTensor<float> value, result;
    Reg::MaskReg all = Reg::CreateMask<float>();
    Reg::LoadAlign(value, tile);
    Reg::Add(result, value, value, all);
    Reg::StoreAlign(twice, result, all);
    Reg::Neg(result, value, all);
    Reg::StoreAlign(negated, result, all);
}
__global__ __vector__ void mixed(__gm__ float* x, __gm__ int32_t* counts, uint32_t shift) {
    __ubuf__ float twice[64], negated[64], tile[64];
    asc_vf_call<Pick>(dim3(64), x, tile, counts, shift);
    asc_vf_call<Both>(tile, twice, negated);
}
"""


def launched(shift=0):
    with use("cpu", soc="Ascend950PR_9599"):
        return run(SOURCE, "mixed", np.arange(192, dtype=np.float32), np.zeros(4, np.int32), shift, blocks=2)


def test_the_stepper_tells_each_step_with_its_own_values():
    launch = launched()
    steps = [repr(viz.stepper(launch, step=step)) for step in range(1, 7)]
    assert "read 256 bytes in 64 stretches of x[0:190]" in steps[0] and "It writes" not in steps[0]
    assert "runs 64 threads" in steps[1]
    assert any("It writes 0, 3, 6, 9, …, 189." in step for step in steps[2:4])
    assert any("atomically" in step and "It writes 16, 16, 16, 16." in step for step in steps[2:4])
    assert "runs 6 instructions" in steps[4] and "It writes 0, 6, 12, 18, …, 378." in steps[4]
    assert "also moves data" in steps[5]


def test_the_stepper_opens_at_the_line_of_a_threads_mistake():
    launch = launched(shift=1)
    assert f"line {launch.findings[0].line}\n" in repr(viz.stepper(launch))


def test_the_pipeline_has_bars_only_for_what_takes_time():
    """The load from GM, the threads, their atomic adds and the vector function."""
    assert "V: 4 instructions" in repr(viz.pipeline(launched()))


def test_atomic_adds_of_threads_are_no_overlap():
    assert "4 combined atomically" in repr(viz.access_map(launched(), buffer="counts"))
