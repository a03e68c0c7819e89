"""The tables of `ascendlab.spec`, and that what a kernel does follows from them and not from spelling."""

from dataclasses import replace

import numpy as np
import pytest

import ascendlab
from ascendlab import language
from ascendlab.spec.architectures import A310B, A310P, on
from ascendlab.spec.instructions import INSTRUCTIONS
from ascendlab.trace.events import PIPES, Kind
from tests.kernels.harness import run
from tools import tables

pytestmark = pytest.mark.usefixtures("backend")

# The cycles that docs/timing.md and the vendor's throughputs give for 16 repeats of float, past the start-up.
CYCLES = {
    "WholeReduceSum(d, a, 64, 16, 1, 1, 8)": ("RepeatSum", 3 * 16),
    "ReduceRepeat<ReduceType::SUM>(d, a, 64, 16, 1, 1, 8)": ("RepeatSum", 3 * 16),
    "RepeatReduceSum(d, a, 16, 64, 0, 1, 1, 8)": ("RepeatSum", 3 * 16),
    "ReduceRepeat<ReduceType::MAX>(d, a, 64, 16, 1, 1, 8)": ("RepeatMax", 7 * 16),
    "BlockReduceMin(d, a, 16, 64, 1, 1, 8)": ("BlockMin", 16),
    "ReduceDataBlock<ReduceType::MIN>(d, a, 64, 16, 1, 1, 8)": ("BlockMin", 16),
    "ReduceSum(d, a, b, 1024)": ("ReduceSum", 3 * 16),
    "ReduceSum(d, a, b, 10, 16, 8)": ("ReduceSum", 3 * 16),
    "Exp(d, a, 1024)": ("Exp", 1024 // 32),
    "(Exp<float, 8>(d, a, 1024))": ("TaylorExp", 29 * 22 + 30 * 1.5 * 16),
    "Div(d, a, b, 1024)": ("Div", 4 * 16),
    "d = a / b": ("Div", 4 * 16),
    "MulAddDst(d, a, b, 1024)": ("MulAddDst", 2 * 16),
    "FusedMulAddRelu(d, a, b, 1024)": ("MulAddRelu", 16),
}
CASES = "\n".join(f"case {number}: {call}; break;" for number, call in enumerate(CYCLES))
SOURCE = f"""
extern "C" __global__ __aicore__ void one(int which) {{
    LocalTensor<float> d(TPosition::VECCALC, 0, 1024), a(TPosition::VECCALC, 4096, 1024);
    LocalTensor<float> b(TPosition::VECCALC, 8192, 1024);
    switch (which) {{ {CASES} }}
}}

extern "C" __global__ __aicore__ void queued(GM_ADDR x, uint32_t bytes, bool by_handle) {{
    GlobalTensor<float> in;
    in.SetGlobalBuffer((__gm__ float*)x);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, bytes);
    LocalTensor<float> a = queue.AllocTensor<float>();
    DataCopy(a, in, 8);
    queue.EnQue(a);
    const auto handle = queue.DeQue();
    Abs(a.ReinterpretCast<int16_t>(), a.ReinterpretCast<int16_t>(), 16);
    if (by_handle) queue.FreeBuffer(handle);
    else queue.FreeTensor(a);
}}
"""


def queued(size=32, by_handle=False):
    return run(SOURCE, "queued", np.zeros(8, np.float32), size, by_handle)


def names(events):
    return [INSTRUCTIONS[opcode].name for opcode in events["opcode"]]


def test_the_generated_files_are_fresh():
    stale = [path.name for path, text in tables.files().items() if path.read_text("utf-8") != text]
    assert stale == [], "run python -m tools.tables"


@pytest.mark.parametrize("call", CYCLES)
def test_a_call_costs_what_its_instruction_does_however_it_is_spelt(call):
    launch = run(SOURCE, "one", list(CYCLES).index(call))
    events, timeline = launch.trace.events, launch.timeline(clock_mhz=1000)
    work = (events["kind"] == Kind.WORK) & (events["pipe"] == PIPES.index("V"))
    cycles = 1000 * (timeline.end - timeline.start - timeline.conflict_us)[work]
    name, expected = CYCLES[call]
    assert names(events[work]) == [name] and cycles == pytest.approx([22 + expected])


@pytest.mark.parametrize("by_handle", [False, True])
def test_the_events_of_queues_and_copies_carry_opcodes(by_handle):
    launch = queued(by_handle=by_handle)
    expected = ["InitBuffer", "AllocTensor", "DataCopyIn", "EnQue", "DeQue", "Abs", "FreeTensor"]
    assert [name for name in names(launch.trace.events) if name != "None"] == expected


@pytest.mark.parametrize(
    ("soc", "kinds"), [("910B1", ["unsupported"]), ("310B4", []), ("310P3", ["unsupported"])]
)
def test_only_the_310b_takes_the_absolute_value_of_int16(soc, kinds):
    with ascendlab.use("cpu", soc=f"Ascend{soc}"):
        assert [finding.kind for finding in queued().findings] == kinds


def test_a_later_architecture_takes_the_types_of_the_one_that_it_names():
    row = on("half float", a310b="half", a310p="float")
    assert replace(A310P, key="later", based_on=A310B.key).choose(row) == "half"
    with pytest.raises(KeyError):
        replace(A310P, key="later", based_on="").choose(row)
    with pytest.raises(KeyError, match="a310x"):
        on("half", a310x="float")


@pytest.mark.parametrize("name", ["en", "zh"])
def test_a_finding_carries_its_facts_in_any_language(name, monkeypatch):
    monkeypatch.setenv(language.VARIABLE, name)
    (finding,) = queued(size=200 * 1024).findings
    assert finding.facts.items() >= {"memory": "UB", "capacity": 192 * 1024, "bytes": 200 * 1024}.items()
    assert type(finding).from_json(finding.to_json()).facts == finding.facts
