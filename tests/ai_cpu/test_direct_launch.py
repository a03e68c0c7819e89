"""An AI CPU kernel that `<<<>>>` launches."""

import shutil

import pytest

from tests.commands import execute

KERNELS = """#include "aicpu_api.h"
struct Args { int* data; int count; };
__global__ __aicpu__ uint32_t fill(Args args) {
    for (int i = 0; i < args.count; ++i) args.data[i] = i * i;
    return 0;
}
__global__ __aicpu__ uint32_t add_up(void* packed) {
    const Args& args = *static_cast<Args*>(packed);
    int sum = 0;
    for (int i = 0; i < args.count; ++i) sum += args.data[i];  // crashes
    AscendC::printf("sum %d\\n", sum);
    return 0;
}
"""
MAIN = """#include "acl/acl.h"
struct Args { int* data; int count; };
extern __global__ __aicpu__ uint32_t fill(Args);
extern __global__ __aicpu__ uint32_t add_up(void*);
int main(int argc, char**) {
    aclInit(nullptr), aclrtSetDevice(0);
    aclrtStream stream;
    aclrtCreateStream(&stream);
    Args args{nullptr, 10};
    aclrtMalloc((void**)&args.data, 40, ACL_MEM_MALLOC_HUGE_FIRST);
    fill<<<1, 0, stream>>>(args);
    Args given{argc > 1 ? nullptr : args.data, 10};
    add_up<<<1, nullptr, stream>>>(&given, sizeof given);
    given.count = 0;  // The launch has its own copy.
    const bool failed = aclrtSynchronizeStream(stream) != 0;
    aclrtFree(args.data), aclrtDestroyStream(stream), aclrtResetDevice(0), aclFinalize();
    return failed;
}
"""
CMAKE = """cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
find_package(AICPU REQUIRED)
project(demo LANGUAGES ASC AICPU CXX)
add_executable(demo main.asc kernels.aicpu)
"""
BUILDS = [
    "bisheng -c kernels.aicpu -o k.o --cce-aicpu-laicpu_api && bisheng main.asc k.o -o demo",
    pytest.param(
        "cmake . && make", marks=pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")
    ),
]


@pytest.mark.slow
@pytest.mark.parametrize("build", BUILDS)
def test_it_runs_in_its_streams_order_and_a_crash_has_its_line(tmp_path, build):
    for name, text in {"kernels.aicpu": KERNELS, "main.asc": MAIN, "CMakeLists.txt": CMAKE}.items():
        (tmp_path / name).write_text(text)
    result = execute(
        "bash", "-c", f'eval "$(ascendlab env)" && {build} && ./demo && ! ./demo null', cwd=tmp_path
    )
    assert result.returncode == 0, result.stderr
    assert f"sum {sum(i * i for i in range(10))}" in result.stdout
    assert "error[crash]" in result.stderr and "// crashes" in result.stderr
