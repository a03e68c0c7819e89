"""Habits of the vendor's older samples, in a program run as a learner would run it."""

import json

from tests.commands import execute

PROGRAM = """
#include "acl/acl.h"
#include "kernel_operator.h"
#define __aicore__ [aicore]

inline __aicore__ int twice(int n) { return 2 * n; }
extern "C" __global__ __aicore__ void count(GM_ADDR) { AscendC::printf("%d ", twice(AscendC::GetBlockIdx())); }

int main() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    void* never_freed;
    aclrtMalloc(&never_freed, 64, ACL_MEM_MALLOC_HUGE_FIRST);
    count<<<3, nullptr, nullptr>>>((uint8_t*)never_freed);
    aclrtSynchronizeDevice();
    aclrtResetDevice(0);
    aclFinalize();
}
"""


def test_an_unqualified_kernel_has_one_core_a_block_and_a_leak_is_only_a_note(tmp_path):
    (tmp_path / "count.asc").write_text(PROGRAM)
    result = execute("ascendlab", "run", "count.asc", "--report", "report.json", cwd=tmp_path)
    findings = json.loads((tmp_path / "report.json").read_text())["findings"]
    assert (result.returncode, result.stdout.split()) == (0, ["0", "2", "4"])
    assert [finding["kind"] for finding in findings] == ["leak"]
