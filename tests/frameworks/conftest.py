import numpy as np
import pytest

from ascendlab import kernels, projects, workbook
from tests.manual import run_examples

SCALE = """#include "kernel_operator.h"
extern "C" __global__ __aicore__ void scale_kernel(GM_ADDR x, GM_ADDR y, uint32_t count, float factor) {
    AscendC::GlobalTensor<float> in, out;
    in.SetGlobalBuffer((__gm__ float*)x);
    out.SetGlobalBuffer((__gm__ float*)y);
    for (uint32_t i = 0; i < count; ++i) out.SetValue(i, in.GetValue(i) * factor);
}
"""


@pytest.fixture(scope="session")
def scale():
    """A kernel behind a function. `extra` makes it go past its tensors."""
    kernel = kernels.compile(SCALE).scale_kernel

    def scale(x, *, factor=2.0, extra=0):
        y = np.zeros_like(x)
        kernel[1](x, y, x.size + extra, factor)
        return y

    return scale


@pytest.fixture(scope="session")
def nms():
    return projects.load(workbook.data("ai_cpu/nms"))


@pytest.fixture
def boxes():
    """The first two overlap by 1/3 of their union, and the second has the better score."""
    return np.float32([[0, 0, 2, 2], [1, 0, 3, 2], [5, 5, 6, 6]]), np.float32([0.5, 0.9, 0.1])


@pytest.fixture
def manual(backend):
    """The names that the examples of docs/frameworks.md start from."""
    kernel = kernels.compile(SCALE).scale_kernel

    class OneBlock:
        def __getitem__(self, blocks):
            return kernel[1]

    return run_examples("docs/frameworks.md", [0], np=np, scale_kernel=OneBlock())
