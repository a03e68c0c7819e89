"""Each block has the time limit to itself, and a finding names the setting that gives it longer."""

import numpy as np
import pytest

from ascendlab import kernels
from ascendlab.emulator.aicore import process
from ascendlab.system import time_limit
from tests.commands import execute
from tests.kernels.harness import HEADER

# They read the host's clock, which only the CPU debug mode allows.
SOURCE = """
#ifdef ASCENDC_CPU_DEBUG
#include <ctime>
__global__ __vector__ void work(int milliseconds) {
    for (const clock_t start = clock(); clock() - start < milliseconds * (CLOCKS_PER_SEC / 1000);) {}
}
__global__ __vector__ void wait_for_nobody(__gm__ int32_t* flag) {
    GlobalTensor<int32_t> gm;
    gm.SetGlobalBuffer(flag);
    do DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(gm); while (gm.GetValue(0) == 0);
}
__aicore__ inline void spend(int microseconds) {
    const auto now = [] {  // `clock` moves only in whole ticks while the watchdog's timer runs.
        timespec time;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return time.tv_sec * 1000000 + time.tv_nsec / 1000;
    };
    for (const auto start = now(); now() - start < microseconds;) {}
}
__global__ __vector__ void produce(__gm__ int32_t* out, int step) {
    GlobalTensor<int32_t> gm;
    gm.SetGlobalBuffer(out);
    for (int i = 0; i < 30; ++i) {
        spend(50000);
        gm.SetValue(i * step, i);
    }
}
__global__ __aicore__ void meet(int rounds, int microseconds) {
    for (int i = 0; i != rounds; ++i) {
        spend(microseconds);
        SyncAll();
    }
}
__global__ __aicore__ void take_turns() {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
    for (;;) {
        spend(20);
        if ASCEND_IS_AIC {
            CrossCoreSetFlag<2, PIPE_FIX>(0);
            CrossCoreWaitFlag(1);
        } else {
            CrossCoreWaitFlag(0);
            CrossCoreSetFlag<2, PIPE_MTE3>(1);
        }
    }
}
#endif
"""
PROGRAM = """#include "acl/acl.h"
__global__ __vector__ void work() { for (volatile int i = 0; i < TURNS; i = i + 1) {} }
int main() {
    aclrtSetDevice(0);
    work<<<10000, nullptr, nullptr>>>();
    aclrtSynchronizeDevice();
}"""


@pytest.fixture(scope="module")
def module():
    return kernels.compile(HEADER + SOURCE, timeout=0.3, defines={"ASCENDC_CPU_DEBUG": 1})


def test_a_launch_longer_than_the_limit_ends_and_shows_its_progress(module, found, monkeypatch, capsys):
    monkeypatch.setattr(process, "_LONG_MILLISECONDS", 100)
    assert module.work[10](100).ok and found == []
    assert "`work`; blocks finished: " in capsys.readouterr().err


def test_a_long_block_is_not_said_to_hang(module, found):
    assert not module.work[2](5000).finished
    [finding] = found
    assert finding.kind == "timeout" and "`kernels.compile(..., timeout=3)`" in finding.help
    assert "hang" not in finding.message + finding.on_npu


def test_only_the_default_limit_starts_again_with_new_output(module, found, monkeypatch):
    monkeypatch.setattr(time_limit, "_DEFAULT_SECONDS", 0.3)
    monkeypatch.delenv(time_limit.VARIABLE, raising=False)
    by_default = kernels.compile(HEADER + SOURCE, defines={"ASCENDC_CPU_DEBUG": 1})
    out = np.zeros(30, np.int32)
    assert by_default.produce[1](out, 1).ok and out.tolist() == list(range(30))
    for launch in (by_default.produce[1](out, 0), module.produce[1](out, 1)):
        assert [finding.kind for finding in launch.findings] == ["timeout"]


def test_blocks_that_all_wait_for_a_flag_share_one_limit(module, found, monkeypatch, capsys):
    monkeypatch.setattr(process, "_LONG_MILLISECONDS", 3000)  # A limit for each would come to 14 s.
    module.wait_for_nobody[48](np.zeros(16, np.int32))
    assert [finding.kind for finding in found] == ["timeout"] and "Emulating" not in capsys.readouterr().err


@pytest.mark.parametrize(("name", "blocks", "arguments"), [("meet", 40, (-1, 100)), ("take_turns", 24, ())])
def test_an_endless_loop_that_waits_for_other_cores_takes_about_one_limit(
    module, found, monkeypatch, capsys, name, blocks, arguments
):
    monkeypatch.setattr(process, "_LONG_MILLISECONDS", 3000)  # A limit for each would come to 7 s or more.
    module[name][blocks](*arguments)
    assert [finding.kind for finding in found] == ["timeout"] and "Emulating" not in capsys.readouterr().err


def test_blocks_that_meet_a_few_times_have_a_limit_each(module, found):
    assert module.meet[10](10, 10_000).ok and found == []


@pytest.mark.parametrize(
    ("turns", "options", "setting", "subject"),
    [
        (2 * 10**9, [], "ASCENDLAB_TIMEOUT=1", "a block of `work`"),
        (10**7, ["--timeout", "0.5"], "ascendlab run --timeout 5", "while `work` was still being emulated"),
    ],
)
def test_a_program_is_told_its_own_setting(tmp_path, turns, options, setting, subject):
    (tmp_path / "long.asc").write_text(PROGRAM.replace("TURNS", str(turns)))
    said = execute("ascendlab", "run", "long.asc", *options, cwd=tmp_path, ASCENDLAB_TIMEOUT="0.1").stderr
    assert f"`{setting}`" in said and subject in said and "--> long.asc:" in said and "host code" not in said
