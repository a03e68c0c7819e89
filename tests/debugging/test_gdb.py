"""The vendor's gdb recipe, on a program of our own."""

import os
import re
import shutil
import subprocess

import pytest

from ascendlab.stand_in.tree import ensure_tree
from tests.commands import ASCENDLAB, execute

pytestmark = pytest.mark.slow

KERNELS = """\
#include "kernel_operator.h"
using namespace AscendC;
struct Scaler {  // its constructor
    __aicore__ inline void Compute(int progress) {
        LocalTensor<half> xLocal = queue.AllocTensor<half>();
        DataCopy(xLocal, xGm, 16);
        PipeBarrier<PIPE_ALL>();
        Muls(xLocal, xLocal, factor, 16);  // scaling
        PipeBarrier<PIPE_ALL>();
        DataCopy(xGm, xLocal, 16);
        queue.FreeTensor(xLocal);
    }
    TQue<TPosition::VECIN, 1> queue;
    GlobalTensor<half> xGm;
    half factor;
};
extern "C" __global__ __aicore__ void scale(GM_ADDR x, float factor)
{
    TPipe pipe;  // first
    Scaler op;  // declaring
    op.factor = factor;
    op.xGm.SetGlobalBuffer((__gm__ half*)x + 16 * GetBlockIdx(), 16);
    pipe.InitBuffer(op.queue, 1, 64);
    op.Compute(7);  // computing
}
namespace mine {
template <typename T, int Value>
__global__ __aicore__ void poke(__gm__ T* out) {
    *out = Value;  // poking
}
}
void launch(void* x, void* count) {
    scale<<<2, nullptr, nullptr>>>((uint8_t*)x, 0.5f);
    scale<<<2, nullptr, nullptr>>>((uint8_t*)x, 3.0f);
    mine::poke<int, 41><<<1, nullptr, nullptr>>>((int*)count);
}
"""
MAIN = """\
#include <cstdio>
#include "acl/acl.h"
void launch(void* x, void* count);
int main() {
    aclFloat16 values[32];
    for (int i = 0; i < 32; i++) values[i] = aclFloatToFloat16(i);
    void *x, *count;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc(&x, 64, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(&count, 4, ACL_MEM_MALLOC_HUGE_FIRST);  // leaked
    aclrtMemcpy(x, 64, values, 64, ACL_MEMCPY_HOST_TO_DEVICE);
    launch(x, count);
    aclrtSynchronizeDevice();
    int poked;
    aclrtMemcpy(values, 64, x, 64, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtMemcpy(&poked, 4, count, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("result %g %g %d\\n", aclFloat16ToFloat(values[3]), aclFloat16ToFloat(values[31]), poked);  // printing
    aclrtFree(x);
    aclrtResetDevice(0);
    return aclFinalize();
}
"""
RESULT = "result 4.5 46.5 41\n"


def line(comment, text=KERNELS):
    return next(number for number, one in enumerate(text.splitlines(), 1) if one.endswith(f"// {comment}"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if not shutil.which("gdb"):
        pytest.skip("needs gdb")
    if "exited normally" not in execute("gdb", "-batch", "-ex", "run", "true").stdout:
        pytest.skip("gdb cannot trace a process here: ptrace is not allowed")
    folder = tmp_path_factory.mktemp("调试 gdb")
    (folder / "kernels.asc").write_text(KERNELS)
    (folder / "main.cpp").write_text(MAIN)
    for command in (
        "bisheng -g -O0 kernels.asc main.cpp -o whole --npu-arch=dav-2201",
        "bisheng -g -shared -fPIC kernels.asc -o libkernels.so --npu-arch=dav-2201",
        "bisheng -g main.cpp -L. -lkernels '-Wl,-rpath,$ORIGIN' -o split --npu-arch=dav-2201",
    ):
        subprocess.run(command, shell=True, check=True, cwd=folder, env=ensure_tree().environment())
    return folder


def debug(folder, program, *commands, gdb="gdb", **variables):
    """All that gdb and the program print."""
    script = ["set follow-fork-mode child", "set breakpoint pending on", *commands]
    return subprocess.run(
        [gdb, "-q", "-batch", *(word for one in script for word in ("-ex", one)), "--args", *program.split()],
        cwd=folder,
        env=ensure_tree().environment() | {"LC_ALL": "C.UTF-8"} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
    ).stdout


def lines_shown(output):
    return [int(number) for number in re.findall(r"^(\d+)\t", output, re.MULTILINE)]


@pytest.mark.parametrize("program", ["./whole", "./split"])
def test_a_kernels_name_stops_on_each_core_of_each_launch_and_never_on_the_host(folder, program):
    look = 'printf "block %d factor %g\\n", block_idx, factor'
    output = debug(
        folder, program, "break scale", "break poke", f"break main.cpp:{line('printing', MAIN)}",
        "run", look, *["continue", look] * 3, *["continue"] * 3,
    )  # fmt: skip
    assert re.findall(r"block (\d) factor (\S+)", output) == [
        ("0", "0.5"),
        ("1", "0.5"),
        ("0", "3"),
        ("1", "3"),
    ]
    assert lines_shown(output) == [*[line("first")] * 4, line("poking"), line("printing", MAIN)]
    assert RESULT in output and "SIGSEGV" not in output and "error[" not in output
    # Finding this line starts addr2line, which gdb must not follow.
    assert f"main.cpp:{line('leaked', MAIN)}" in output
    assert re.search(r"\[Inferior 1 .* exited normally", output)


def test_step_stays_in_the_learners_code(folder):
    output = debug(folder, "./whole", "break scale", "run", *["step"] * 10, "backtrace")
    own = [*range(line("first"), line("computing") + 1), *range(line("scaling") - 3, line("scaling") + 1)]
    own.insert(own.index(line("declaring")) + 1, line("its constructor"))
    assert lines_shown(output) == own
    assert re.search(r"#0 +Scaler::Compute \(this=\w+, progress=7\)", output)
    assert re.search(rf"#1 .* scale \(x=.*factor=0.5\) at .*kernels.asc:{line('computing')}", output)
    assert "??" not in output


def test_tensors_print_their_values(folder):
    output = debug(
        folder, "./split", f"break kernels.asc:{line('scaling')} if block_idx == 1", "run", "next",
        "print xLocal", "print xGm", "print factor", "print xLocal.GetValue(1)", "print xLocal.GetSize()",
        "call xLocal.Print(18)", "print xGm.GetValue(16)", "print queue",
    )  # fmt: skip
    halved, given = [f"{i / 2:g}" for i in range(16, 32)], map(str, range(16, 32))
    assert f"$1 = LocalTensor<half>[32] in VECIN = {{{', '.join(halved)}, ?" in output
    assert f"$2 = GlobalTensor<half>[16] in GM = {{{', '.join(given)}}}" in output
    assert f"$3 = 0.5\n$4 = 8.5\n$5 = 32\n0000: {' '.join(halved)}\n0016: ? ?\n" in output
    assert "16 is outside the 16 elements" in output and "= <TQue>\n" in output


def test_a_paused_kernel_is_not_timed_out_in_the_machines_own_gdb(folder):
    commands = ["tbreak scale", "run", "shell sleep 3", "continue"]
    output = debug(folder, "./whole", *commands, gdb=shutil.which("gdb"), ASCENDLAB_TIMEOUT="0.01")
    assert lines_shown(output) == [line("first")]
    assert RESULT in output and "timeout" not in output


def test_run_starts_gdb(folder):
    result = subprocess.run(
        [*ASCENDLAB, "run", "-g", "kernels.asc", "main.cpp"],
        input="tbreak scale\nrun\ninfo args\ncontinue\n",
        cwd=folder,
        env=os.environ | {"LC_ALL": "C.UTF-8"},
        capture_output=True,
        text=True,
    )
    assert "factor = 0.5" in result.stdout and RESULT in result.stdout
