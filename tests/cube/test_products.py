"""Large products, which a second thread shares."""

import os

import numpy as np
import pytest

from ascendlab import ops


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_the_result_is_the_same_on_one_processor(dtype, found):
    a, b = np.random.default_rng(0).standard_normal((2, 1300 * 300)).astype(dtype)
    a, b, zeros = a.reshape(300, 1300), b.reshape(1300, 300), np.zeros((300, 300), np.float32)
    shared = ops.addmm(zeros.astype(dtype), a, b, via="kernel")
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        alone = ops.addmm(zeros.astype(dtype), a, b, via="kernel")
    finally:
        os.sched_setaffinity(0, allowed)
    assert np.array_equal(shared, alone) and found == []
    np.testing.assert_allclose(shared, a.astype(float) @ b.astype(float), rtol=1e-3, atol=1e-3)
