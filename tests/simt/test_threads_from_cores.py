"""Threads that a core starts share its checks: against its pipes, and against other cores."""

import shutil
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from ascendlab import acl, kernels, projects, workbook
from ascendlab.trace import Launch
from tests.commands import ASCENDLAB, execute

TABLE = np.linspace(-2, 2, 1000, dtype=np.float32)
INDICES = np.random.default_rng(3).integers(0, TABLE.size, 512, np.int32)


@cache
def module():
    return kernels.load(Path(__file__).with_name("from_cores.asc"), timeout=0.5)


def gather(mistake):
    y = np.zeros(INDICES.size, np.float32)
    with acl.capture_findings():
        return module().gather[2](TABLE, INDICES, y, mistake), y


def test_threads_work_between_two_copies(tmp_path):
    launch, y = gather(0)
    assert launch.findings == ()
    assert np.allclose(y, np.exp(TABLE[INDICES] / 2))
    launch.save(tmp_path / "gather.launch")
    assert (
        Launch.load(tmp_path / "gather.launch").timeline().pipes_us["V"]
        == launch.timeline().pipes_us["V"]
        > 0
    )


def test_a_history_follows_a_value_through_the_threads_stores_to_ub():
    assert INDICES[5] in gather(0)[0].history("y", 5).inputs["table"]


@pytest.mark.slow
def test_a_programs_history_counts_the_elements_that_its_threads_reach(tmp_path):
    (program := tmp_path / "reverse.asc").write_text("""#include "acl/acl.h"
        __global__ void reverse(float* x, float* y) { y[threadIdx.x] = x[63 - threadIdx.x]; }
        int main() {
            float values[64], *x, *y;
            for (int i = 0; i < 64; ++i) values[i] = i + 0.5f;
            aclInit(nullptr), aclrtSetDevice(0);
            for (float** one : {&x, &y}) aclrtMalloc((void**)one, 256, ACL_MEM_MALLOC_HUGE_FIRST);
            aclrtMemcpy(x, 256, values, 256, ACL_MEMCPY_HOST_TO_DEVICE);
            reverse<<<1, 64, 0, nullptr>>>(x, y);
            aclrtSynchronizeDevice(), aclrtFree(x), aclrtFree(y);
        }""")
    told = execute(*ASCENDLAB, "run", program, "--soc", "Ascend950PR_9599", "--history", "y[3]").stderr
    assert "`y[3]` is 60.5" in told and "It comes from `x[60]`" in told


@pytest.mark.slow
@pytest.mark.parametrize(
    ("call", "kinds"), [("SetDynUBufSize(128)", []), ("SetLocalMemorySize(64)", ["out-of-bounds"] * 2)]
)
def test_a_tiling_function_sizes_the_dynamic_array(call, kinds, opp, tmp_path):
    project = shutil.copytree(workbook.data("operator_project/AddCustom"), tmp_path / "AddCustom")
    for file in (one for one in project.rglob("*") if one.suffix in (".cpp", ".json", ".txt")):
        text = file.read_text().replace("ascend910b", "ascend950")
        file.write_text(text.replace("context->SetBlockDim(", f"context->{call}; context->SetBlockDim("))
    (project / "op_kernel/add_custom.cpp").write_text("""#include "kernel_operator.h"
        template <typename T> __simt_vf__ inline void Reverse(__gm__ T* x, __gm__ T* z) {
            extern __ubuf__ float shared[];
            shared[threadIdx.x] = x[threadIdx.x];
            asc_syncthreads();
            z[threadIdx.x] = shared[31 - threadIdx.x];
        }
        extern "C" __global__ __aicore__ void add_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR, GM_ADDR) {
            if (AscendC::GetBlockIdx() == 0)
                asc_vf_call<Reverse<DTYPE_X>>(dim3(32), (__gm__ DTYPE_X*)x, (__gm__ DTYPE_X*)z);
        }""")
    x = np.arange(32, dtype=np.float32)
    with acl.capture_findings() as found:
        z = projects.load(project)(x, x)
    assert [one.kind for one in found if one.severity == "error"] == kinds
    assert kinds or np.array_equal(z, x[::-1])


@pytest.mark.parametrize(("mistake", "pipe"), [(1, "MTE2"), (2, "MTE3")])
def test_a_missing_flag_is_a_race_with_the_threads(mistake, pipe):
    (finding,) = gather(mistake)[0].findings
    assert finding.kind == "race"
    assert pipe in finding.facts.values()
    assert any(place.text.endswith("// reads") for place in (finding.place, *finding.related))


def test_the_bound_of_a_vector_function_holds():
    (finding,) = gather(3)[0].findings
    assert (finding.facts["threads"], finding.facts["most"]) == (512, 256)


@pytest.mark.parametrize("meets", [True, False])
def test_cores_that_meet_order_their_threads(meets):
    x = np.arange(96, dtype=np.int32)
    y = np.zeros_like(x)
    with acl.capture_findings():
        launch = module().shift_twice[3](x, np.zeros_like(x), y, meets)
    assert [finding.kind for finding in launch.findings] == ([] if meets else ["race"])
    assert np.array_equal(y, np.roll(x, -64)) == meets


def test_threads_that_wait_for_the_scalar_unit_are_not_emulated():
    with acl.capture_findings():
        launch = module().beside_its_threads[8]()
    assert [finding.kind for finding in launch.findings] == ["not-emulated"]


def test_a_race_of_two_pointers_in_a_c_kernel_is_explained_in_c():
    source = """#include "c_api/asc_simd.h"
        __simt_vf__ inline void fill(__ubuf__ float* x) { x[threadIdx.x] = 1; }
        __global__ __vector__ void early(__gm__ float* y) {
            asc_init();
            __ubuf__ float x[64];
            asc_vf_call<fill>(dim3(64), x);
            *y = x[5];
        }"""
    with acl.capture_findings():
        (finding,) = kernels.compile(source).early[1](np.zeros(1, np.float32)).findings
    assert (finding.kind, finding.line) == ("race", 7)
    assert "while an earlier access" in finding.message and "asc_sync_notify(PIPE_V, PIPE_S" in finding.help


@pytest.mark.slow
def test_buffers_beyond_the_dynamic_size_must_stay_clear_of_the_threads_cache(tmp_path):
    (program := tmp_path / "cache.asc").write_text("""#include <cstdlib>
        #include "acl/acl.h"
        #include "kernel_operator.h"
        __simt_vf__ inline void mark(__ubuf__ int* x) { *x = 1; }
        __global__ __vector__ void at(int kib) {
            AscendC::TPipe pipe;
            AscendC::TBuf<> buffer;
            pipe.InitBuffer(buffer, 200 << 10);
            asc_vf_call<mark>(dim3(1), (__ubuf__ int*)buffer.Get<int>().GetPhyAddr() + kib * 256);
        }
        int main(int, char** argv) {
            aclInit(nullptr), aclrtSetDevice(0);
            at<<<1, atoi(argv[1]) << 10, nullptr>>>(atoi(argv[2]));
            return aclrtSynchronizeDevice();
        }""")
    # The cache is what is left of 248 KiB, and at most 128 KiB.
    for reserved, used, limit in [(0, 119, 0), (0, 120, 120), (150, 149, 0), (150, 150, 150), (200, 199, 0)]:
        arguments = ("--soc", "Ascend950PR_9599", "--", str(reserved), str(used))
        told = execute(*ASCENDLAB, "run", program, *arguments).stderr
        assert ("error[" in told) == (f"beyond byte {limit << 10} of UB" in told) == bool(limit)
