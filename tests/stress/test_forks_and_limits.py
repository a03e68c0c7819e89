"""Forked workers, and a shared server's `ulimit -v`."""

import sys
from dataclasses import replace

import pytest
from IPython.core.interactiveshell import InteractiveShell

from ascendlab import course, errors
from ascendlab.course.grading import running, worker
from ascendlab.course.grading.marks import NOT_GRADED, Mark
from ascendlab.course.tasks import kernel
from ascendlab.emulator.runtime import ai_cpu_operators, memory, memory_calls
from ascendlab.emulator.runtime.mapping import Mapping
from ascendlab.emulator.runtime.refusal import Refusal
from ascendlab.errors import MachineError
from ascendlab.spec.chips import GIB, MIB
from ascendlab.verifying.outcome import Outcome
from tests.commands import execute, invoke, output_of
from tests.course.test_grading import RIGHT, hand_in, rows_of

POOL = """
import multiprocessing, numpy as np
from ascendlab import acl, ops

def job(i):
    x = np.full(200_000, i, np.float32)
    return all((ops.add(x, x, via=via) == 2 * i).all() for via in ("aclnn", "kernel", "om"))

def touch(_):
    try:
        kept.numpy()
    except ValueError as error:
        kept.close()
        return "parent process" in str(error)

assert job(0)
kept = acl.DeviceArray.from_numpy(np.full(300_000, 7, np.float32))
with multiprocessing.get_context("fork").Pool(3) as pool:
    print(all(pool.map(job, range(1, 13), 1)), pool.apply(touch, [0]), (kept.numpy() == 7).all())
"""
FORKS = """#include <cstdio>
#include <sys/wait.h>
#include <unistd.h>
#include "acl/acl.h"
int* Holding(int value) {
    void* memory;
    aclrtMalloc(&memory, 4, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(memory, 4, &value, 4, ACL_MEMCPY_HOST_TO_DEVICE);
    return (int*)memory;
}
int main() {
    aclrtSetDevice(0);
    int go[2], seen = 0, *before = Holding(1);
    pipe(go);
    if (fork() == 0) {
        read(go[0], &seen, 1);
        aclrtSetDevice(0);
        Holding(3);
        _exit(aclrtMemcpy(&seen, 4, before, 4, ACL_MEMCPY_DEVICE_TO_HOST) != 0);
    }
    int status, *after = Holding(2);
    write(go[1], "x", 1);
    wait(&status);
    aclrtMemcpy(&seen, 4, after, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("%d %d", seen, WEXITSTATUS(status));
}"""
LIMITED = """
import os, resource, numpy as np
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
import ascendlab
from ascendlab.spec import chips
from ascendlab import acl, course, ops

def devices():
    return sum("ascendlab-device" in os.path.realpath(f"/proc/self/fd/{fd}") for fd in os.listdir("/proc/self/fd"))

for name in ("reverse", "two-views") * 3:
    assert course.check(name, course.solution(name)).passed
assert course.check("ai-cpu-histogram", course.solution("ai-cpu-histogram")).passed
assert devices() == 0
for _ in range(40):
    with ascendlab.use(acl.new_emulator()):
        assert ops.add(np.ones(9, "f"), np.ones(9, "f")).sum() == 18
assert devices() <= 10
for chip in chips.CHIPS:
    with ascendlab.use("cpu", soc=chip.name):
        assert acl.DeviceArray.from_numpy(np.ones(1 << 22, "f")).numpy().all()
"""


def test_each_worker_of_a_pool_has_its_own_device():
    result = execute(sys.executable, "-W", "ignore", "-c", POOL)
    assert (result.stdout, result.stderr) == ("True True True\n", "")


def test_so_has_the_child_of_a_program(tmp_path):
    (tmp_path / "main.cpp").write_text(FORKS)
    result = execute("ascendlab", "run", "main.cpp", cwd=tmp_path)
    assert result.stdout == "2 1" and "stays with the parent process" in result.stderr


@pytest.mark.slow
def test_emulators_are_released_and_take_only_the_address_space_that_they_use(home):
    output_of(sys.executable, "-c", LIMITED)


def test_freed_addresses_serve_other_sizes_and_a_refusal_is_true(monkeypatch):
    monkeypatch.setattr(memory, "address_space", lambda: GIB)
    device = memory.DeviceMemory(64 * GIB)
    kept = []
    for mib in range(20, 85, 8):
        blocks = [device.allocate(mib * MIB) for _ in range(3)]
        kept.append(device.allocate(8))
        for block in (*blocks, kept[-1]):
            assert device.find(block.address) is block and not device.view(block.address, 8).any()
            device.view(block.address, 8)[:] = mib
        for block in blocks:
            device.free(block)
        if len(kept) > 1:
            assert device.view(kept[0].address, 1)[0] == mib - 8
            device.free(kept.pop(0))
    with pytest.raises(Refusal, match="are free") as refusal:
        device.allocate(300 * MIB)
    assert "`ulimit -v`, leave it 256 MiB" in refusal.value.notes[-1]
    with pytest.raises(Refusal, match="live allocations leave no run of addresses"):
        for _ in range(2000):
            device.allocate(8)


def test_a_tensor_that_cannot_be_mapped_is_the_machines_fault(home, monkeypatch):
    ask = ai_cpu_operators.ask

    def ask_without_the_file(program, task, name, request, seconds):
        lost = [[replace(one, data=b"/no/such/file") for one in group] for group in request.inputs]
        return ask(program, task, name, replace(request, inputs=lost), seconds)

    monkeypatch.setattr(ai_cpu_operators, "ask", ask_without_the_file)
    with pytest.raises(MachineError, match="Cannot map the tensors"):
        course.check("ai-cpu-histogram", course.solution("ai-cpu-histogram"))


ABSURD = "import numpy as np; np.zeros((1 << 20, 1 << 20, 64))"


@pytest.mark.slow
@pytest.mark.parametrize("line", [ABSURD, "bytearray(1 << 60)", "import mmap; mmap.mmap(-1, 1 << 60)"])
def test_an_answer_that_asks_for_too_much_fails_at_its_line(line, home):
    verdict = course.check("two-views", f"\n{line}")
    assert verdict.reason == "exception" and verdict.outcome.message.startswith("Line 2 raises")


def test_a_cell_is_excused_only_for_a_sane_request_on_a_short_machine(monkeypatch):
    monkeypatch.setattr(errors, "_AMPLE_BYTES", 1 << 60)
    monkeypatch.setattr(sys, "path", list(sys.path))
    try:
        assert list(worker._rerun([(3, ABSURD, False)]))[-1]["detail"].startswith("Cell 3 raises MemoryError")
        with pytest.raises(MemoryError):
            list(worker._rerun([(3, "raise MemoryError", False)]))
    finally:
        InteractiveShell.clear_instance()


def no_memory(*arguments):
    raise OSError(12, "Cannot allocate memory")


def our_bug(*arguments, **named):
    raise KeyError("a bug of ours")


@pytest.mark.parametrize(
    ("name", "owner", "attribute", "fault"),
    [
        ("reverse", Mapping, "_map", no_memory),
        ("two-views", Mapping, "reach", no_memory),
        ("two-views", memory_calls, "_allocate", our_bug),
        ("reverse", kernel, "attempt", lambda *_: Outcome("crash", "Every process dies.")),
    ],
)
def test_a_fault_that_is_not_the_learners_is_no_attempt(name, owner, attribute, fault, home, monkeypatch):
    monkeypatch.setattr(owner, attribute, fault)
    with pytest.raises(MachineError):
        course.check(name, course.solution(name))
    assert course.progress().states[name] == "to do"


@pytest.mark.parametrize(
    ("marks", "result"),
    [
        (["crash", ""], "passed"),
        (["crash", "crash", ""], "failed"),
        (["crash", "crash", "crash"], NOT_GRADED),
        (["timeout", ""], "failed"),
        (["timeout", "timeout"], NOT_GRADED),
    ],
)
def test_a_dead_worker_counts_against_an_answer_only_if_the_solution_lives(marks, result, monkeypatch):
    runs = (Mark("failed" if reason else "passed", reason) for reason in marks)
    monkeypatch.setattr(running, "_run", lambda *_: next(runs))
    assert running._mark({"exercise": "reverse", "answer": ""}, 1, 0).result == result


@pytest.mark.slow
def test_the_grader_leaves_ungraded_what_it_cannot_judge(tmp_path, monkeypatch):
    hand_in(tmp_path / "class/a.ipynb", RIGHT)
    usual = running._environment
    monkeypatch.setattr(running, "_environment", lambda folder: usual(folder) | {"CXX": "no-such-compiler"})
    result = invoke("grade", tmp_path / "class", "--out", tmp_path)
    row = rows_of(tmp_path)["a.ipynb"]
    assert (result.exit_code, row["result"]) == (1, "not graded") and "no-such-compiler" in row["detail"]
