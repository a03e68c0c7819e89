"""docs/ascend-c.md and the table of instructions say what the headers have, and what they refuse."""

import re
from pathlib import Path

import numpy as np
import pytest

import ascendlab
from ascendlab.compiler.diagnostics import CompileError
from ascendlab.spec.chips import find_chip
from ascendlab.spec.instructions import GROUPS
from tests.kernels.harness import compiled, in_cpu_debug_mode, run

pytestmark = pytest.mark.usefixtures("backend")
PAGE = (Path(__file__).parents[2] / "docs/ascend-c.md").read_text(encoding="utf-8")


def names_under(heading):
    section = PAGE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    names = re.findall(r"`(\w+)`", " ".join(row for row in section.splitlines() if row.startswith("|")))
    assert len(names) > 10
    return names


@pytest.mark.parametrize("soc", ["Ascend910B1", "Ascend950PR_9599"])
def test_every_covered_name_is_declared(soc):
    names = names_under("What is covered")
    assert {"TPipe", "GetBlockIdx"} <= set(names)  # Or else the page has changed its form.
    has_all = find_chip(soc).architecture.runs_vector_functions
    rows = (row for rows in GROUPS.values() for row in rows if has_all or not row.needs_vector_functions)
    calls = (name for row in rows for name in row.call_names)
    names += [name for name in calls if "::" not in name and not name.isupper()]  # Nor methods, nor macros.
    uses = "".join(f"#ifndef {name}\nusing AscendC::{name};\n#endif\n" for name in names)
    with ascendlab.use("cpu", soc=soc):
        compiled(f'#include "kernel_operator_list_tensor_intf.h"\n{uses}')


def refusals(names):
    with pytest.raises(CompileError) as raised:
        compiled("__aicore__ void f() {\n" + "".join(f"AscendC::{name}(0);\n" for name in names) + "}")
    return [(finding.kind, finding.message.split("`")[1]) for finding in raised.value.findings]


@pytest.mark.parametrize("start", range(0, len(names_under("What is not emulated")), 3))
def test_every_missing_name_is_refused_by_name(start):
    names = names_under("What is not emulated")[start : start + 3]
    assert refusals(names) == [("not-emulated", name) for name in names]


def test_names_of_a_later_chip_are_unsupported():
    assert refusals(["Subs", "AtomicAdd"]) == [("unsupported", "Subs"), ("unsupported", "AtomicAdd")]


SIZES = """
#include "tiling/tiling_api.h"
extern "C" __global__ __aicore__ void sizes(GM_ADDR out) {
    uint32_t* result = reinterpret_cast<uint32_t*>(out);
    const ge::Shape shape({10, 64});
    GetTanhMaxMinTmpSize(shape, 2, false, result[0], result[1]);
    optiling::SoftMaxTiling tiling;
    SoftMaxTilingFunc(shape, 4, 3 * GetSoftMaxMinTmpSize(shape, 4, false), tiling);
    result[2] = tiling.get_splitM(), result[3] = tiling.get_rangeM(), result[4] = tiling.get_tailM();
    result[5] = tiling.GetDataSize() == sizeof(SoftMaxTiling);
}
"""


def test_the_host_helpers_size_scratch_space_and_split_rows():
    out = np.zeros(6, np.uint32)
    run(in_cpu_debug_mode(SIZES), "sizes", out)
    assert out.tolist() == [4 * 640 * 2, 4 * 256, 3, 3, 1, 1]
