"""A kernel in a shared library runs in a new process, where none of the program's addresses hold."""

import pytest

from tests.commands import output_of

LIBRARY = """
#include "acl/acl.h"
#include "simt_api/asc_simt.h"
__global__ void squares(int32_t* y) { y[threadIdx.x] = threadIdx.x * threadIdx.x; }
extern "C" int last_square() {
    int32_t *y, last = 0;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc((void**)&y, 128, ACL_MEM_MALLOC_HUGE_FIRST);
    squares<<<1, 32, 0, nullptr>>>(y);
    if (const aclError error = aclrtSynchronizeDevice()) return error;
    aclrtMemcpy(&last, 4, y + 31, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    return last;
}
"""
MAIN = '#include <cstdio>\nextern "C" int last_square();\nint main() { printf("%d", last_square()); }\n'
COMMANDS = """eval "$(ascendlab env)"
bisheng -shared -fPIC squares.asc -o libsquares.so --npu-arch=dav-3510 --enable-simt &&
bisheng main.cpp -o demo -L. -lsquares && LD_LIBRARY_PATH=.:$LD_LIBRARY_PATH ./demo"""


@pytest.mark.slow
def test_threads_run_from_a_shared_library(tmp_path):
    (tmp_path / "squares.asc").write_text(LIBRARY)
    (tmp_path / "main.cpp").write_text(MAIN)
    assert output_of("bash", "-c", COMMANDS, cwd=tmp_path) == str(31 * 31)
