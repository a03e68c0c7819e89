"""The C API's cube calls on both chips that have them, against NumPy."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

import ascendlab
from ascendlab import acl, kernels

A2, A950 = "Ascend910B1", "Ascend950PR_9599"
pytestmark = pytest.mark.slow


@cache
def module(soc):
    with ascendlab.use("cpu", soc=soc):
        return kernels.load(Path(__file__).with_name("c_api.asc"))


def product(soc, as_image=0, mistake=0):
    rng = np.random.default_rng(0)
    a, b, bias = (rng.integers(-3, 4, shape).astype(np.float16) for shape in ((32, 48), (48, 64), 32))
    scales, c = np.arange(1, 65, dtype=np.float32) / 64, np.zeros((32, 64), np.int8)
    with ascendlab.use("cpu", soc=soc), acl.capture_findings():
        ran = module(soc).product[1](
            a, b, bias, scales.view(np.uint32).astype(np.uint64) | 1 << 46, c, as_image, mistake
        )
    sums = a.astype(float) @ b + np.pad(bias, (0, 32), constant_values=3)
    return ran.findings, c, np.rint(np.maximum(sums, 0) * scales)


@pytest.mark.parametrize("as_image", [0, 1])
@pytest.mark.parametrize("soc", [A2, A950])
def test_a_product_with_a_bias_relu_and_scales(soc, as_image):
    findings, c, expected = product(soc, as_image)
    assert findings == ()
    np.testing.assert_array_equal(c, expected)


@pytest.mark.parametrize(
    ("soc", "mistake", "kind", "words"),
    [
        (A950, 1, "cube-parameter", "asc_set_gm2l1_nz_para"),
        (A950, 2, "cube-parameter", "asc_set_l0c2gm_nz2nd"),
        (A2, 2, "cube-parameter", "asc_set_l0c_copy_params"),
        (A950, 3, "race", "`asc_mmad_sync` reads"),
        (A2, 4, "out-of-bounds", "`sums`"),
    ],
)
def test_each_mistake_is_explained(soc, mistake, kind, words):
    findings = product(soc, mistake=mistake)[0]
    assert any(finding.kind == kind and words in str(finding) for finding in findings), findings


def test_arrays_pass_between_the_950s_cube_and_vector_cores():
    x, z = (
        np.random.default_rng(1).integers(-8, 9, (16, 16)).astype(np.float16),
        np.zeros((16, 16), np.float32),
    )
    with ascendlab.use("cpu", soc=A950), acl.capture_findings():
        assert module(A950).through_ub[1](x, z, 1).findings == ()
        np.testing.assert_array_equal(z, x.astype(float) @ x.T)
        (finding,) = module(A950).through_ub[1](x, z, 0).findings
    assert finding.kind == "race" and "`asc_sync_block_wait` on `PIPE_MTE3`" in finding.help
