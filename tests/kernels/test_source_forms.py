"""The ways in which the vendor's samples put a kernel and its host code together."""

import ctypes
import json

import numpy as np
import pytest

from ascendlab import acl
from ascendlab.stand_in.tree import ensure_tree
from tests.commands import execute
from tests.kernels import harness

KERNEL = r"""#include "kernel_operator.h"
struct Tiling { uint32_t length; float step; };
template <typename T>
__aicore__ inline void Ramp(GM_ADDR z, Tiling tiling) {
    AscendC::LocalMemAllocator<AscendC::Hardware::UB> ub;
    auto tile = ub.Alloc<T, 64>();
    AscendC::GlobalTensor<T> zGm;
    zGm.SetGlobalBuffer((__gm__ T*)z + AscendC::GetBlockIdx() * 8);
    for (int i = 0; i < 8; ++i) tile.SetValue(i, (AscendC::GetBlockIdx() * 8 + i) * tiling.step);
    AscendC::DataCopy(zGm, tile, tiling.length);
}
extern "C" __global__ __aicore__ void ramp(GM_ADDR z, Tiling tiling) { Ramp<float>(z, tiling); }
#ifndef ASCENDC_CPU_DEBUG
extern "C" void ramp_do(uint32_t blocks, void* stream, uint8_t* z, uint32_t length) {
    ramp<<<blocks, nullptr, stream>>>(z, {length, 0.5f});
}
#endif
"""
MAIN = r"""#include <cstdio>
#include <cstdlib>
struct Tiling { unsigned length; float step; };
#ifdef ASCENDC_CPU_DEBUG
#include "tikicpulib.h"
extern "C" __global__ __aicore__ void ramp(GM_ADDR z, Tiling tiling);
#else
#include "acl/acl.h"
#include "aclrtlaunch_ramp.h"
extern "C" void ramp_do(uint32_t blocks, void* stream, uint8_t* z, uint32_t length);
#endif
int main(int argc, char** argv) {
    Tiling tiling{static_cast<unsigned>(atoi(argv[1])), 0.5f};
    float host[16];
#ifdef ASCENDC_CPU_DEBUG
    uint8_t* z = (uint8_t*)AscendC::GmAlloc(sizeof host);
    AscendC::SetKernelMode(KernelMode::AIV_MODE);
    ICPU_RUN_KF(ramp, 2, z, tiling);
    memcpy(host, z, sizeof host);
    AscendC::GmFree(z);
#else
    aclInit(nullptr);
    aclrtSetDevice(0);
    void* z;
    aclrtMalloc(&z, sizeof host, ACL_MEM_MALLOC_HUGE_FIRST);
    if (argc == 2) ACLRT_LAUNCH_KERNEL(ramp)(2, nullptr, z, &tiling);
    else ramp_do(2, nullptr, (uint8_t*)z, tiling.length);
    aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(host, sizeof host, z, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(z);
#endif
    printf("%g %g\n", host[1], host[15]);
}
"""
SINGLE_FILE = r"""#include <cstring>
#include "acl/acl.h"
#include "kernel_operator.h"
namespace demo {
template <typename T, int N = 2>
__global__ __vector__ void scale(__gm__ T* x, T factor, __gm__ void* unused) {
    AscendC::printf("kernel\n");
    x[0] *= factor * N;  // follows
}
}
#define LAUNCH(...) demo::scale<float, (8 >> 2)><<<1, 0, stream>>>(__VA_ARGS__)
int main(int, char** argv) {
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtStream stream;
    aclrtCreateStream(&stream);
    float *x, host = 1;
    aclrtMalloc((void**)&x, 4, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(x, 4, &host, 4, ACL_MEMCPY_HOST_TO_DEVICE);
    printf("k<<<1>>>()\n");  // k<<<2>>>(
    LAUNCH(x, 3, NULL);
    if (host > 0) demo::scale<<<
        1, nullptr,
        stream>>>(x, 5.0f, &host);
    else return 1;
    if (!strcmp(argv[1], "host")) demo::scale<<<1, 0, stream>>>(&host, 1.0f, 0);  // device-reads-host
    if (!strcmp(argv[1], "none")) demo::scale<<<0, 0, stream>>>(x, 1.0f, 0);  // invalid-argument
    if (!strcmp(argv[1], "call")) demo::scale(x, 1.0f, 0);  // unsupported
    if (strcmp(argv[1], "early")) printf("status %d\n", aclrtSynchronizeStream(stream));
    aclrtMemcpy(&host, 4, x, 4, ACL_MEMCPY_DEVICE_TO_HOST);  // missing-sync
    printf("%g\n", host);
    aclrtSynchronizeStream(stream);
    aclrtFree(x);
}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("源 码")
    for name, text in {"ramp.cpp": KERNEL, "main.cpp": MAIN, "single.asc": SINGLE_FILE}.items():
        (folder / name).write_text(text)
    return folder


def run(folder, *arguments):
    result = execute("ascendlab", "run", "--report", "report.json", *arguments, cwd=folder)
    return result, json.loads((folder / "report.json").read_text())


def shell(folder, script):
    return execute("sh", "-c", script, cwd=folder, **ensure_tree().environment())


@pytest.mark.slow
@pytest.mark.parametrize(
    "form", [["--", "8"], ["--", "8", "wrapper"], ["-D", "ASCENDC_CPU_DEBUG", "--", "8"]]
)
def test_a_kernel_file_and_a_main(folder, form):
    result, report = run(folder, "ramp.cpp", "main.cpp", *form)
    assert (result.stdout, result.returncode, report["findings"]) == ("0.5 7.5\n", 0, [])
    assert [(launch["kernel"], launch["blocks"]) for launch in report["launches"]] == [("ramp", 2)]


def test_a_kernels_finding_fails_the_run(folder):
    result, report = run(folder, "ramp.cpp", "main.cpp", "--", "7")
    assert result.returncode == 1 and "error[copy-truncated]" in result.stderr
    assert [(f["kind"], f["file"], f["line"]) for f in report["findings"]] == [
        ("copy-truncated", "ramp.cpp", 10)
    ]


def test_a_single_file_with_templates_macros_and_long_launches(folder):
    result, report = run(folder, "single.asc", "--", "right")
    assert (result.stdout, report["findings"]) == ("k<<<1>>>()\nkernel\nkernel\nstatus 0\n60\n", [])


@pytest.mark.parametrize(
    ("scene", "printed"), [("host", "status 507015"), ("none", "60"), ("call", "60"), ("early", "\n1\n")]
)
def test_a_wrong_launch_is_reported_at_the_hosts_line(folder, scene, printed):
    result, report = run(folder, "single.asc", "--", scene)
    (finding,) = report["findings"]
    assert SINGLE_FILE.split("\n")[finding["line"] - 1].endswith(f"// {finding['kind']}")
    assert printed in result.stdout and result.returncode == 1


@pytest.mark.slow
def test_kernels_may_have_the_names_of_c_functions(tmp_path):
    for name, text in {"kernel.cpp": KERNEL, "main.cpp": MAIN}.items():
        (tmp_path / name).write_text(text.replace("ramp", "div"))
    for form in (["--", "8"], ["--", "8", "wrapper"], ["-D", "ASCENDC_CPU_DEBUG", "--", "8"]):
        assert run(tmp_path, "kernel.cpp", "main.cpp", *form)[0].stdout == "0.5 7.5\n"


@pytest.mark.slow
def test_a_kernels_own_source_may_name_its_launch_header(tmp_path):
    (tmp_path / "kernel.cpp").write_text("// The build writes aclrtlaunch_ramp.h\n" + KERNEL)
    (tmp_path / "main.cpp").write_text(MAIN)
    (tmp_path / "both.cpp").write_text(KERNEL + MAIN.replace("struct Tiling {", "struct Unused {"))
    for files in (["kernel.cpp", "main.cpp"], ["both.cpp"]):
        result, _ = run(tmp_path, *files, "--", "8")
        assert result.stdout == "0.5 7.5\n", result.stderr


def test_bisheng_builds_a_program(folder):
    result = shell(
        folder, "bisheng single.asc -o demo --npu-arch=dav-2201 -O2 -ltiling_api -lm && ./demo right"
    )
    assert result.stdout.endswith("60\n")


def test_bisheng_builds_a_library_that_cpp_and_python_can_call(folder, backend):
    (folder / "caller.cpp").write_text(
        MAIN.replace('#include "aclrtlaunch_ramp.h"', '#define ACLRT_LAUNCH_KERNEL(k) printf(""),')
    )
    result = shell(
        folder,
        "bisheng -shared -fPIC -x asc ramp.cpp -o libramp.so --npu-arch=dav-2201 && "
        'c++ -w caller.cpp -I"$ASCEND_HOME_PATH/include" -L"$ASCEND_HOME_PATH/lib64" -L. -lramp -lascendcl -o caller && '
        'LD_LIBRARY_PATH=".:$LD_LIBRARY_PATH" ./caller 8 wrapper',
    )
    assert (result.stdout, result.stderr) == ("0.5 7.5\n", "")

    z, stream = acl.DeviceArray(16, np.float32), acl.Stream()
    ctypes.CDLL(folder / "libramp.so").ramp_do(
        2, ctypes.c_void_p(stream._as_parameter_), ctypes.c_void_p(z.address), 8
    )
    stream.synchronize()
    assert z.numpy().tolist() == [i / 2 for i in range(16)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("single.asc --npu-arch=dav-1001", "dav-1001 is not emulated"),
        ("missing.asc", "no source file missing.asc"),
        ("single.asc -o single.asc", "one of the source files"),
        ("ramp.cpp", "has no `main`"),
    ],
)
def test_bisheng_names_what_it_refuses(folder, arguments, message):
    result = shell(folder, f"bisheng {arguments}")
    assert result.returncode == 1 and message in result.stderr and "Traceback" not in result.stderr


def test_a_finding_in_an_included_file_names_that_file(folder):
    (folder / "helper.h").write_text('#include "acl/acl.h"\nvoid Release() {\n    aclrtFree(nullptr);\n}\n')
    (folder / "includes.cpp").write_text(
        '#include "helper.h"\nint main() { aclrtSetDevice(0); Release(); }\n'
    )
    assert [(f["file"], f["line"]) for f in run(folder, "includes.cpp")[1]["findings"]] == [("helper.h", 3)]


PLACED = """__global__ __vector__ void placed(__gm__ float* out, uint32_t address, uint32_t bytes) {
    LocalTensor<float> whole(TPosition::VECCALC, 0, 64), part;
    for (int i = 0; i < 64; ++i) whole.SetValue(i, i);
    TBuffAddr where;
    where.logicPos = static_cast<uint8_t>(TPosition::VECIN);
    where.bufferAddr = address;
    if (bytes) where.dataLen = bytes;
    part.SetAddr(where);
    *out = part.GetValue(9);
}"""


@pytest.mark.parametrize("size", [0, 64])
def test_a_tensor_can_be_given_its_address(size):
    out = np.zeros(1, np.float32)
    assert harness.run(PLACED, "placed", out, 128, size).ok and out[0] == 128 / 4 + 9
    outside = harness.run(PLACED, "placed", out, 1 << 20, size)
    assert harness.summary(outside) == [("ub-overflow", "part.SetAddr(where);")]


def test_the_host_and_the_device_each_call_their_own_function_of_one_name():
    source = """
    __aicore__ inline int first(int n) { return n + 1; }
    int first(int n) { return n + 10; }
    long second(int n) { return first(n) + 20; }
    __aicore__ inline int second(int n) { return first(n) + 2; }
    __global__ __aicore__ void twins(__gm__ int* z) { z[0] = second(100); }
    long on_the_host() { return second(0); }"""
    z = np.zeros(1, np.int32)
    assert harness.run(source, "twins", z).ok and z[0] == 103


def test_a_template_with_explicit_arguments_is_found_by_the_namespace_of_its_operands():
    source = """
    namespace shapes {
    struct Side { int length; };
    template <int times> __aicore__ inline int Stretched(Side side) { return times * side.length; }
    }
    __global__ __aicore__ void found(__gm__ int* z) { z[0] = Stretched<3>(shapes::Side{5}); }"""
    z = np.zeros(1, np.int32)
    assert harness.run(source, "found", z).ok and z[0] == 15


IN_STRUCTS = r"""#include <cstring>
#include "acl/acl.h"
#include "kernel_operator.h"
template <typename T> struct Typed { __gm__ T* in; };
template <> struct Typed<char> {};
struct Rows { __gm__ float* rows[2]; };
class Nested { void* hidden = this; public: Rows parts[2]; void (*callback)(); };
template <typename T> __global__ __vector__ void ignore(Typed<T> p) {}
template <typename T> __global__ __vector__ void typed(Typed<T> p, __gm__ T* y) { *y += p.in[1]; }
__global__ __vector__ void nested(Nested p, __gm__ float* y) { *y += p.parts[1].rows[0][1]; }
int main(int, char** argv) {
    aclInit(nullptr), aclrtSetDevice(0);
    float *x, host[2] = {1, 10};
    aclrtMalloc((void**)&x, 8, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(x, 8, host, 8, ACL_MEMCPY_HOST_TO_DEVICE);
    Nested both;
    both.parts[0] = {host + 1, (float*)0x12345678}, both.parts[1] = {strcmp(argv[1], "nested") ? x : host};
    ignore<<<1, 0, nullptr>>>(Typed<char>{});
    typed<<<1, 0, nullptr>>>(Typed<float>{strcmp(argv[1], "typed") ? x : host}, x);
    nested<<<1, 0, nullptr>>>(both, x);
    if (aclrtSynchronizeDevice() != 0) return 1;
    aclrtMemcpy(host, 8, x, 8, ACL_MEMCPY_DEVICE_TO_HOST), aclrtFree(x);
    printf("%g\n", host[0]);
}
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("wrong", "member"), [("typed", "p.in"), ("nested", "p.parts[1].rows[0]"), ("none", "")]
)
def test_a_host_pointer_inside_a_struct_is_found_when_it_is_followed(folder, wrong, member):
    (folder / "structs.asc").write_text(IN_STRUCTS)
    result, report = run(folder, "structs.asc", "--", wrong)
    errors = [one["message"] for one in report["findings"] if one["severity"] == "error"]
    assert errors == [f"the argument `{member}` of `{wrong}` points at host memory"] * bool(member)
    assert result.stdout == ("" if member else "21\n")
