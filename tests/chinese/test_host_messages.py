"""The host side's findings, errors and summaries, as a Chinese learner reads them."""

import ctypes
import re

import numpy as np
import pytest

from ascendlab import acl, kernels, ops
from ascendlab.compiler.native import INCLUDE
from ascendlab.errors import ArgumentError
from ascendlab.kernels.cube_tiling import PROBLEMS
from ascendlab.language import speaking, width
from ascendlab.trace import Profile
from tests.commands import execute

pytestmark = pytest.mark.usefixtures("chinese")

PROGRAM = """
#include "acl/acl.h"
int main() {
    float* device;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc((void**)&device, 32, ACL_MEM_MALLOC_HUGE_FIRST);
    return device[1];
}
"""


@pytest.fixture
def launch(backend):
    with ops.launches() as ran:
        ops.tanh(np.ones(64, np.float32), via="kernel")
    return ran[0]


def test_a_missing_wait_and_its_labels(found):
    x, out = acl.Tensor(np.ones(8, np.float32)), acl.Tensor.empty(8, np.float32)
    acl.run_aclnn("aclnnTanh", x, out)
    out.numpy()
    [finding] = found
    assert finding.message == "本次调用读取了`aclnnTanh`尚未写入的内存"
    assert [place.label for place in finding.related] == ["在此下发，之后没有等待它完成"]


def test_the_runtimes_message_crosses_c_whole(found):
    with pytest.raises(acl.AclError, match=r"^`aclrtMalloc`返回100000 .*：`size`为0，.*。$"):
        acl.check(acl.aclrtMalloc(ctypes.c_void_p(), 0, 0))


def test_a_broken_rule_of_an_operator(backend):
    with pytest.raises(ArgumentError, match=r"^ops\.add：`x` \[2\]和`y` \[3\]无法广播。建议：.*。$"):
        ops.add(np.ones(2), np.ones(3))
    with pytest.raises(ArgumentError, match="`cube_math_type`为9"):
        ops.addmm(*[np.ones((2, 2), np.float32)] * 3, cube_math_type=9)


def test_every_answer_of_the_matmul_tiler_is_in_the_catalogue(backend):
    header = (INCLUDE / "ascendlab/cube_tiling.h").read_text("utf-8")
    assert set(re.findall(r'return "(.+)";', header)) == set(PROBLEMS)
    with pytest.raises(ArgumentError, match="baseM和baseN必须是16的倍数。$"):
        kernels.matmul_tiling(m=64, n=64, k=64, base_m=24)


def test_a_summary_follows_the_language_and_lines_up(launch):
    _, *rows = str(launch).splitlines()
    assert [width(re.match(r"  \S+ +", row)[0]) for row in rows] == [14, 14, 14]
    assert "估算" in rows[0] and "任务太小" in rows[2]
    with speaking("en"):
        assert "too small for tuning" in str(launch)
    table = repr(Profile("tanh", "msprof", 2.5, {"V": 0.1}).beside(launch)).splitlines()[:-1]
    assert "任务" in table[1] and len(set(map(width, table))) == 1


def test_a_compiled_program_is_answered_in_chinese(tmp_path):
    (tmp_path / "main.cpp").write_text(PROGRAM)
    said = execute("ascendlab", "run", "main.cpp", cwd=tmp_path).stderr
    assert "Host直接访问了Device内存中偏移为4的字节" in said and "在此申请了32字节" in said
