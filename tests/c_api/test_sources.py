"""What the front end makes of a source in the C API: its cores, and help in the editor."""

import numpy as np
import pytest

from ascendlab import kernels
from ascendlab.notebook import assistance

pytestmark = pytest.mark.slow

HEADER = '#include "c_api/asc_simd.h"\n'
ON_CUBE = "__cbuf__ half near[16]; asc_copy_gm2l1(near, x, 32);"
ON_VECTOR = "__ubuf__ half tile[16]; asc_copy_gm2ub(tile, x, 32);"


def test_a_kernel_gets_the_cores_that_its_calls_need():
    bodies = {"vector": ON_VECTOR, "cube": ON_CUBE, "both": ON_CUBE + ON_VECTOR}
    source = "\n".join(
        f'__global__ __aicore__ void {name}(__gm__ half* x) {{ {body} printf(ASC_IS_AIC ? "C" : "V"); }}'
        for name, body in bodies.items()
    )
    module = kernels.compile(HEADER + source)
    launches = [module[name][1](np.ones(16, np.float16)) for name in bodies]
    assert ["".join(sorted(one.output)) for one in launches] == ["V", "C", "CVV"]
    assert [one.kind for launch in launches for one in launch.findings if one.severity != "note"] == []


def test_the_editor_knows_the_calls():
    cell = f"%%ascendc\n{HEADER}__global__ __vector__ void f() {{\n    asc_sync_no"
    assert assistance.complete(f"{cell}\n}}", len(cell))["matches"] == ["asc_sync_notify"]
    cell += "tify(PIPE_V, "
    assert "tpipe: the pipe that waits" in assistance.inspect(f"{cell}\n}}", len(cell))["data"]["text/plain"]


def test_a_history_follows_elements_through_untyped_copies():
    source = """__global__ __vector__ void square(GM_ADDR x, GM_ADDR z) {
        __ubuf__ float tile[8];
        asc_copy_gm2ub_sync((__ubuf__ void*)tile, (__gm__ void*)x, 32);
        asc_mul_sync(tile, tile, tile, 8);
        asc_copy_ub2gm(z, tile, 32);
    }"""
    launch = kernels.compile(HEADER + source).square[1](
        np.arange(8, dtype=np.float32), np.zeros(8, np.float32)
    )
    told = str(launch.history("z", 3))
    assert "z[3] = 9" in told and "tile[3] = 9" in told and "x[3] = 3" in told and "DataCopy" not in told
