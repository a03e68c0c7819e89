"""Variables in a core's own memories."""

from functools import cache

import numpy as np
import pytest

from ascendlab import kernels

SOURCE = """
#include "kernel_operator.h"
using namespace AscendC;
__ubuf__ int shared[8];
extern __ubuf__ int rest[];

template <typename T, int N>
__aicore__ inline T passed_on(T value) {
    __ubuf__ T first[N], second[2][N];
    first[0] = value, second[1][0] = first[0];
    return second[1][0];
}

__global__ __vector__ void places(__gm__ int* out) {
    __ubuf__ int x[16];
    static __ubuf__ int y[4] __align__(128);
    __ubuf__ int one;
    extern __ubuf__ int also_the_rest[];
    x[15] = 3, y[0] = passed_on<int, 8>(5), shared[7] = 7, one = 2, rest[1] = 9;
    out[0] = x[15], out[1] = y[0], out[2] = shared[7], out[3] = one, out[4] = also_the_rest[1];
    out[5] = (uint64_t)y % 128;
}

__global__ __vector__ void beside_a_pipe(__gm__ int* out) {
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 256);
    Duplicate(buffer.Get<int>(), 1, 64);
    out[0] = passed_on<int, 8>(5) + buffer.Get<int>().GetValue(0);
    out[1] = LocalMemAllocator<Hardware::UB>().GetCurAddr();
}

__global__ __vector__ void too_large(__gm__ int* out) {
    __ubuf__ float first[32768];
    __ubuf__ float second[32768];
}
"""


@cache
def module():
    return kernels.compile(SOURCE)


def test_each_has_its_own_place(found):
    out = np.zeros(6, np.int32)
    assert module().places[1](out).findings == ()
    assert out.tolist() == [3, 5, 7, 2, 9, 0]


def test_buffers_come_after_the_arrays_of_every_function(found):
    out = np.zeros(2, np.int32)
    assert module().beside_a_pipe[1](out).findings == ()
    assert out.tolist() == [6, 3 * 8 * 4]


def test_the_array_that_does_not_fit_is_named(found):
    (finding,) = module().too_large[1](np.zeros(1, np.int32)).findings
    assert finding.kind == "ub-overflow"
    assert "`second` ends at byte 262144" in finding.message


def test_an_initial_value_is_refused(backend):
    with pytest.raises(kernels.CompileError, match="`zeros` is `__ubuf__` and has an initial value"):
        kernels.compile("__global__ __vector__ void k() { __ubuf__ int zeros[2 * (1 == 1)] = {0, 0}; }")
