import csv

LENGTH, BLOCKS = 1024, 4
PROGRAM = """\
#include <string>
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
template <HardEvent event> __aicore__ void wait() { SetFlag<event>(0); WaitFlag<event>(0); }
__aicore__ void twice(__gm__ float* x, __gm__ float* y, int length, int offset, bool waits) {
    GlobalTensor<float> in, out;
    in.SetGlobalBuffer(x + GetBlockIdx() * length);
    out.SetGlobalBuffer(y + GetBlockIdx() * length);
    LocalTensor<float> tile(TPosition::VECCALC, 0, 2048);
    DataCopy(tile, in, length);  // in
    if (waits) wait<HardEvent::MTE2_V>();
    Muls(tile, tile, 2.0f, length);  // compute
    wait<HardEvent::V_MTE3>();
    DataCopy(out, tile[offset], length);  // out
}
__global__ __vector__ void whole(__gm__ float* x, __gm__ float* y) { twice(x, y, 1024, 0, true); }
__global__ __vector__ void part(__gm__ float* x, __gm__ float* y) { twice(x, y, 256, 0, true); }
__global__ __vector__ void racing(__gm__ float* x, __gm__ float* y) { twice(x, y, 1024, 0, false); }
__global__ __vector__ void shifted(__gm__ float* x, __gm__ float* y) { twice(x, y, 1024, 1, true); }
int main(int count, char** words) {
    aclInit(nullptr);
    aclrtSetDevice(0);
    float *x, *y;
    aclrtMalloc((void**)&x, 16384, ACL_MEM_MALLOC_HUGE_FIRST);  // x
    aclrtMalloc((void**)&y, 16384, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(x, 16384, 0, 16384);
    bool leaks = false;
    for (int i = 1; i < count; ++i) {
        std::string word = words[i];
        if (word == "whole") whole<<<4, nullptr, nullptr>>>(x, y);
        if (word == "part") part<<<4, nullptr, nullptr>>>(x, y);
        if (word == "racing") racing<<<4, nullptr, nullptr>>>(x, y);
        if (word == "shifted") shifted<<<4, nullptr, nullptr>>>(x, y);
        if (word == "--fail") return 7;
        leaks |= word == "leak";
        aclrtSynchronizeDevice();
    }
    if (!leaks) aclrtFree(x);
    aclrtFree(y);
    aclrtResetDevice(0);
    puts("the end");
    return aclFinalize();
}
"""


def line(comment):
    [number] = [
        number for number, text in enumerate(PROGRAM.splitlines(), 1) if text.endswith(f"// {comment}")
    ]
    return f"demo.asc:{number}"


def table(folder, pattern):
    [path] = folder.glob(pattern)
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))
