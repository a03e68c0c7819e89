"""Runs a few lines of the C API on three arrays. Many cases share one kernel, and so one compile."""

from functools import cache

import numpy as np

import ascendlab
from ascendlab import acl, kernels

BYTES = 2048
ASCEND_950 = "Ascend950PR_9599"
_SOURCE = """#include "c_api/asc_simd.h"
#define A(T) ((__ubuf__ T*)a)
#define B(T) ((__ubuf__ T*)b)
#define C(T) ((__ubuf__ T*)c)
{functions}
__global__ __vector__ void bench(__gm__ uint8_t* x, __gm__ uint8_t* y, __gm__ uint8_t* z, int which) {{
    asc_init();
    __ubuf__ uint8_t a[2048];
    __ubuf__ uint8_t b[2048];
    __ubuf__ uint8_t c[2048];
    asc_copy_gm2ub(a, x, 2048);
    asc_copy_gm2ub(b, y, 2048);
    asc_copy_gm2ub_sync(c, z, 2048);
    switch (which) {{
{cases}
    }}
    asc_sync();
    asc_copy_ub2gm(z, c, 2048);
}}
"""


def _padded(values):
    data = np.zeros(BYTES, np.uint8)
    given = np.ascontiguousarray(values).reshape(-1).view(np.uint8)
    data[: given.size] = given
    return data


class Bench:
    """`A(T)`, `B(T)` and `C(T)` point at the arrays. With `in_registers`, each case is a vector function."""

    def __init__(self, cases, chip=None, *, in_registers=False):
        self.cases, self.chip, self.in_registers = list(dict.fromkeys(cases)), chip, in_registers
        self._kernel = cache(self._compile)

    def _compile(self):
        bodies, functions = [case.replace("; ", ";\n") for case in self.cases], ""
        if self.in_registers:
            pointers = ", ".join(f"__ubuf__ uint8_t* {name}" for name in "abc")
            functions = "\n".join(
                f"__simd_vf__ inline void case{n}({pointers}) {{\n{body};\n}}"
                for n, body in enumerate(bodies)
            )
            bodies = [f"case{n}(a, b, c)" for n in range(len(bodies))]
        cases = "\n".join(f"case {n}: {{\n{body};\nbreak; }}" for n, body in enumerate(bodies))
        return kernels.compile(_SOURCE.format(functions=functions, cases=cases)).bench

    def launch(self, case, a=(), b=(), c=()):
        """The launch, and the bytes that `c` then holds."""
        z = _padded(c)
        with ascendlab.use("cpu", self.chip), acl.capture_findings():
            return self._kernel()[1](_padded(a), _padded(b), z, self.cases.index(case)), z

    def check(self, case, expected, a=(), b=(), c=()):
        """`c` must begin with `expected`, and be unchanged after it."""
        launch, z = self.launch(case, a, b, c)
        assert [one.message for one in launch.findings if one.severity != "note"] == []
        expected = np.asarray(expected).reshape(-1)
        got = z[: expected.nbytes].view(expected.dtype)
        if expected.dtype.kind == "f":
            np.testing.assert_allclose(got, expected, rtol=2 * np.finfo(expected.dtype).eps)
        else:
            np.testing.assert_array_equal(got, expected)
        np.testing.assert_array_equal(z[expected.nbytes :], _padded(c)[expected.nbytes :])
