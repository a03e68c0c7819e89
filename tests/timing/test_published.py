"""The model against published hardware timings, directly and through `ascendlab run`."""

import json
import re
from dataclasses import astuple
from pathlib import Path
from statistics import median

import pytest

from ascendlab.trace import Launch
from ascendlab.trace.timing.accuracy import ASCEND_950, FAMILIES
from benchmarks.bench_timing import is_in_order, versions
from benchmarks.timing.fit import problems
from benchmarks.timing.rows import Case, published_rows
from tests.commands import output_of

ROWS = {row["id"]: row for row in published_rows() if not row["id"].startswith("950")}
ROWS_950 = {row["id"]: row for row in published_rows() if row["id"] not in ROWS}
PROGRAM = r"""
#include <vector>
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
constexpr uint32_t kTile = 8192, kTiles = 3, kCores = 16, kBytes = kTile * kTiles * kCores * 2;

__global__ __vector__ void relu(GM_ADDR x, GM_ADDR z) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, 2, kTile * 2);
    pipe.InitBuffer(out, 2, kTile * 2);
    GlobalTensor<half> xGm, zGm;
    xGm.SetGlobalBuffer((__gm__ half*)x + GetBlockIdx() * kTiles * kTile);
    zGm.SetGlobalBuffer((__gm__ half*)z + GetBlockIdx() * kTiles * kTile);
    for (uint32_t i = 0; i < kTiles; ++i) {
        auto a = in.AllocTensor<half>();
        DataCopyPad(a, xGm[i * kTile], {1, uint16_t{kTile * 2}, 0, 0}, {false, 0, 0, 0});
        in.EnQue(a);
        a = in.DeQue<half>();
        auto b = out.AllocTensor<half>();
        Relu(b, a, kTile);
        out.EnQue(b);
        in.FreeTensor(a);
        b = out.DeQue<half>();
        DataCopy(zGm[i * kTile], b, kTile);
        out.FreeTensor(b);
    }
}

int main() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtStream stream;
    aclrtCreateStream(&stream);
    std::vector<char> host(kBytes);
    uint8_t *x, *z;
    aclrtMalloc((void**)&x, kBytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void**)&z, kBytes, ACL_MEM_MALLOC_HUGE_FIRST);
    for (int round = 0; round < 2; ++round) {
        aclrtMemcpy(x, kBytes, host.data(), kBytes, ACL_MEMCPY_HOST_TO_DEVICE);
        for (int i = 0; i < 2; ++i) relu<<<kCores, nullptr, stream>>>(x, z);
        aclrtSynchronizeStream(stream);
    }
    aclrtFree(x), aclrtFree(z), aclrtDestroyStream(stream), aclrtResetDevice(0), aclFinalize();
}
"""


def errors(cases):
    return [abs(case.error()) for case in cases]


def test_elementwise_rows_are_within_the_targets():
    found = errors(
        Case(row) for row in ROWS.values() if row["kernel"] in ("add", "add_scalar", "mul", "add4", "relu")
    )
    assert len(found) == 20 and median(found) <= 0.02 and max(found) <= 0.1


def test_a_programs_report_and_saved_launches(tmp_path):
    (tmp_path / "relu.asc").write_text(PROGRAM)
    options = ["--soc", "Ascend910B3", "--report", "report.json", "--save-launches", "saved"]
    output_of("ascendlab", "run", "relu.asc", *options, cwd=tmp_path)
    cold, warm, copied_again, warm_again = json.loads((tmp_path / "report.json").read_text())["launches"]
    published = ROWS["v40-relu-n393216"]
    assert warm == warm_again and warm["estimated_us"] == pytest.approx(published["task_us"], rel=0.08)
    assert warm["pipes_us"] == pytest.approx(published["pipe_us"], rel=0.3)
    assert cold["pipes_us"]["MTE2"] == copied_again["pipes_us"]["MTE2"] > 1.5 * warm["pipes_us"]["MTE2"]
    assert Launch.load(tmp_path / "saved/002_relu.launch").report_entry() == warm


@pytest.mark.slow
def test_the_model_agrees_with_every_family_and_its_fit():
    cases = [Case(row) for row in ROWS.values()]
    for family in FAMILIES:
        found = errors(case for case in cases if case.row["family"] == family)
        assert median(found) <= 0.1 and max(found) <= 0.25, family
    assert len(versions(cases)) > 50 and all(map(is_in_order, versions(cases)))
    for problem in problems(cases):
        assert astuple(problem.fit(rounds=1)) == pytest.approx(astuple(problem.base), rel=0.05)
    for case in cases:
        if case.row["chip"] != "Ascend310B4" and case.row["family"] in FAMILIES:
            assert FAMILIES[case.row["family"]].kernels.format(count="") in case.caveat, case.row["id"]


@pytest.mark.slow
def test_the_model_agrees_with_the_ascend_950_and_its_fit():
    cases = [Case(row) for row in ROWS_950.values()]
    assert median(errors(cases)) <= 0.04 and max(errors(cases)) <= 0.25
    assert sum(map(is_in_order, versions(cases))) >= len(versions(cases)) - 2 > 50
    [problem] = problems(cases)
    assert astuple(problem.fit(rounds=1, steps=2)) == pytest.approx(astuple(problem.base), rel=0.1)
    quoted = f"median error {ASCEND_950.median}%, worst {ASCEND_950.worst}%"
    assert all(quoted in case.caveat for case in cases)
    assert ASCEND_950.count == len({case.row["program"] for case in problem.cases})


def test_the_copied_figures_are_the_published_ones(shared):
    files = (shared / "reference" / name for name in ("npu-timings.json", "npu-timings-2.json"))
    rows = [row for file in files for row in json.loads(file.read_text())["rows"]]
    times = ("task_us", "core_us", "pipe_us")
    assert {
        row["id"]: [*(row[time] or None for time in times), row.get("pipe_share")] for row in published_rows()
    } == {
        row["id"]: [*(row.get(time) or None for time in times), row.get("pipe_ratio")]
        for row in rows
        if "mxfp4" not in row["id"]
    }


def test_a_timeline_quotes_only_the_error_on_unseen_kernels():
    caveat = Launch.load(Path(__file__).with_name("format_1.launch")).timeline().caveat
    manual = (Path(__file__).parents[2] / "docs/timing.md").read_text("utf-8")
    quoted = re.findall(
        r"(?m)^\| (\w+)[^|]* \| (\d+) \| \d+ \| (\d+)% \| (\d+)% \|$",
        manual.partition("## The Ascend 950")[0],
    )
    fitted = [row for row in ROWS_950.values() if "unseen" not in row["params"]]
    figures = {name: (one.count, one.median, one.worst) for name, one in FAMILIES.items()}
    assert {name.lower(): tuple(map(int, numbers)) for name, *numbers in quoted if name != "All"} == figures
    assert (
        f"| **Ascend 950** | {ASCEND_950.count} | {len(fitted)} | {ASCEND_950.median}% | {ASCEND_950.worst}% |"
        in manual
    )
    count, middle, worst = figures["elementwise"]
    assert (
        f"median error {middle}%, worst {worst}%, on {count} elementwise kernels left out of the fit"
        in caveat
    )
