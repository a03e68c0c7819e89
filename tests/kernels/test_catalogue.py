"""The examples that `ascendlab explain` prints are run: the wrong one gives its kind, and the right one nothing."""

import re
from functools import cache

import numpy as np
import pytest

from ascendlab import kernels
from ascendlab.compiler.native import NATIVE
from ascendlab.emulator.aicore.wording import all_wordings
from ascendlab.findings.kinds import all_kinds
from tests.commands import invoke
from tests.kernels.harness import HEADER

KINDS = {name: kind for name, kind in all_kinds().items() if kind.in_kernel}
DO_NOT_COMPILE = ("compile-error", "not-emulated", "unsupported")
FOUND_BY_COMPILING = (*DO_NOT_COMPILE, "suspicious-code")
SETTING = """
extern "C" __global__ __aicore__ void NAME(GM_ADDR x, GM_ADDR z) {
    TPipe pipe;
    GlobalTensor<float> xGm, zGm;
    xGm.SetGlobalBuffer((__gm__ float*)x, 256);
    zGm.SetGlobalBuffer((__gm__ float*)z, 256);
    TBuf<TPosition::VECCALC> first, second;
    pipe.InitBuffer(first, 256);
    pipe.InitBuffer(second, 256);
    LocalTensor<float> a = first.Get<float>(), b = second.Get<float>();
    DataCopy(a, xGm, 64);
    PipeBarrier<PIPE_ALL>();
BODY
}
"""


def kernel_text(name, example):
    return SETTING.replace("NAME", name.replace("-", "_")).replace("BODY", re.sub(r"```.*", "", example))


@cache
def examples():
    texts = [kernel_text(f"right_{name}", kind.right) for name, kind in KINDS.items()]
    texts += [
        kernel_text(f"wrong_{name}", k.wrong) for name, k in KINDS.items() if name not in FOUND_BY_COMPILING
    ]
    return kernels.compile(HEADER + "".join(texts), timeout=1)


def kinds_found(name, example):
    blocks = re.search(r"Launched with (\d+) blocks", example)
    x, z = np.arange(1, 257, dtype=np.float32), np.zeros(256, np.float32)
    launch = examples()[name.replace("-", "_")][int(blocks[1]) if blocks else 1](x, z)
    return [finding.kind for finding in launch.findings]


@pytest.mark.parametrize("name", KINDS)
def test_wrong_example_gives_its_kind(name, found):
    if name in DO_NOT_COMPILE:
        with pytest.raises(kernels.CompileError) as error:
            kernels.compile(HEADER + kernel_text("wrong", KINDS[name].wrong))
        assert [finding.kind for finding in error.value.findings] == [name]
    elif name == "suspicious-code":
        kernels.compile(HEADER + kernel_text("wrong", KINDS[name].wrong))
        assert [finding.kind for finding in found] == [name]
    else:
        assert kinds_found(f"wrong_{name}", KINDS[name].wrong) == [name]


@pytest.mark.parametrize("name", KINDS)
def test_right_example_gives_nothing(name, found):
    assert kinds_found(f"right_{name}", KINDS[name].right) == []


def test_every_fault_has_words_and_a_page():
    sources = " ".join(path.read_text() for path in (NATIVE / "aicore").rglob("*.cpp"))
    codes = set(re.findall(r'(?<!include )"([a-z-]+/[a-z0-9-]+)"', sources))
    assert len(codes) > 80
    assert codes <= set(all_wordings())
    assert {wording.kind for wording in all_wordings().values()} <= set(all_kinds())


def test_explain_prints_both_examples_and_suggests_a_kind():
    shown = invoke("explain", "Copy_Truncated")
    assert shown.exit_code == 0
    assert "DataCopy(zGm, a, 50);" in shown.output and "DataCopyPad(zGm" in shown.output
    unknown = invoke("explain", "rase")
    assert unknown.exit_code == 1 and "Did you mean race?" in unknown.output
