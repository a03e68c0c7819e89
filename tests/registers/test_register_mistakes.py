"""Each mistake in a vector function is found at its line, and what only looks like one is not."""

import numpy as np
import pytest

from ascendlab import kernels, viz
from ascendlab.compiler.diagnostics import CompileError
from ascendlab.spec.instructions import OPCODES
from ascendlab.trace.events import Kind
from tests.kernels.harness import run, summary
from tests.manual import ROOT, run_examples
from tests.registers.harness import inputs, run_body, source_of

BARRIER = "LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();"
# fmt: off
WRONG = [
    ("f4", "StoreAlign(z + 200, a, all);  // here", "error", "out-of-bounds", "writes elements 200 to 263"),
    ("f4", "for (int i = 0; i < 5; ++i)\nStoreAlign(z + 64 * i, a, all);  // here",
     "error", "out-of-bounds", "256 to 319"),
    ("f4", "for (int i = 0; i < 2; ++i)\nStoreAlign(z + 480, a, all);  // here", "warning", "out-of-bounds", "no harm"),
    ("f4", "LoadAlign(a, x + 3);  // here", "error", "misaligned", "byte 12 of UB"),
    ("f4", "StoreAlign(z, a, all);\nLoadAlign(b, z);  // here\nStoreAlign(z, b, all);",
     "error", "race", "VEC_STORE, MemType::VEC_LOAD"),
    ("f4", "StoreAlign(z, a, all);\nAdds(b, b, z[0], all);  // here",
     "error", "race", "VEC_STORE, MemType::SCALAR_LOAD"),
    ("f4", "StoreAlign(z, b, all);\nStoreAlign(z, a, all);  // here",
     "warning", "race", "VEC_STORE, MemType::VEC_STORE"),
    ("f4", "StoreAlign(y, a, all);  // here", "warning", "race", "VEC_LOAD, MemType::VEC_STORE"),
    ("f4", "StoreAlign(z, a, all); LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>();\nLoadAlign(b, z);  // here",
     "warning", "race", "of another kind"),
    ("f4", "LocalMemBar<MemType::VEC_LOAD, MemType::VEC_LOAD>();  // here", "error", "unsupported", "no form"),
    ("f4", "Add(c, a, b, m);  // here", "error", "uninitialized", "a mask that nothing has set"),
    ("f2", "m = CreateMask<float>();\nStoreAlign(z, a, m);  // here",
     "warning", "suspicious-code", "16 bits under a mask for lanes of 32"),
    ("f4", "count = 100; m = UpdateMask<half>(count);\nStoreAlign(z, a, m);  // here",
     "warning", "suspicious-code", "runs out too soon"),
    ("i4", "Exp(c, a, all);  // here", "error", "unsupported", "does not take int32_t"),
    ("f4", "Mul<T, MERGING>(a, a, b, some);  // here", "error", "unsupported", "MERGING"),
    ("f4 i1", "Cast<R, T, TRAIT<RegLayout::ZERO, RoundMode::CAST_RINT>>(c, a, all);  // here",
     "error", "unsupported", "from float to int8_t"),
    ("f4 f2", "Cast<R, T, TRAIT<RegLayout::ZERO>>(c, a, all);  // here", "error", "unsupported", "mode of rounding"),
    ("f2 f4", "Cast<R, T, TRAIT<RegLayout::TWO>>(c, a, all);  // here", "error", "unsupported", "every 2 narrow lanes"),
    ("f4", "UnalignReg u;\nLoadUnAlign(a, u, x + 1);  // here", "error", "uninitialized", "first 28 bytes"),
    ("f4", "UnalignReg u;\nStoreUnAlign(z, a, u, 11);  // here", "error", "uninitialized", "last 12 bytes"),
    ("f4", "UnalignReg u; StoreUnAlign(z, a, u, 11); z += 9;\nStoreUnAlignPost(z, u, 0);  // here",
     "error", "uninitialized", "ends at byte 2092"),
    ("f4", "Store(z, a, 65);  // here", "error", "field-overflow", "a register holds 64"),
    ("u4", "Duplicate(b, 4);\nScatter(z, a, b, some);  // here", "error", "race", "to element 4"),
    ("u4", "Duplicate(b, 256);\nScatter(z, b, b, some);  // here", "error", "out-of-bounds", "element 256"),
    ("u4", "Scatter(z, a, c, some);  // here", "error", "uninitialized", "lane 0 of the indices"),
    ("f4", "Interleave(c, c, a, b);  // here", "error", "operand-overlap", "one register for both"),
]
JUNK = [
    ("f4", "RegTensor<T> sum;  // here\nAdd(sum, sum, a, all); StoreAlign(z, sum, all);"),
    ("f4", "LoadAlign(a, x + 224);  // here\nReduce(c, a, all); StoreAlign(z, c, all);"),
    ("f4", "StoreAlign(z + 8, a, all);\nLoadAlign(b, z);  // here\nStoreAlign(z + 128, b, all);"),
]
RIGHT = [
    ("f4", "__ubuf__ float own[64]; StoreAlign(own, a, all); " + BARRIER
     + " for (int i = 0; i < 2; ++i) { LoadAlign(c, i == 0 ? x : own); StoreAlign(z + 64 * i, c, all); }"),
    ("f4", "LoadAlign(a, x + 232); Exp(a, a, some); Reduce(c, a, some); StoreAlign(z + 232, c, some);"),
    ("f4", f"StoreAlign(z, a, all); {BARRIER} LoadAlign(b, z); Add(c, b, b, all); StoreAlign(z, c, all);"),
    ("f4", "StoreAlign(z, a, all); LoadAlign(a, z); StoreAlign(z + 64, a, all);"),
    ("f4", "Add(c, a, b, all); StoreAlign(x, c, all); StoreAlign(y, c, all);"),
    ("f4", "StoreAlign(z + 24, a, some); LoadAlign(b, z); StoreAlign(z + 128, b, some);"),
    ("f4", "count = 0; m = UpdateMask<T>(count); LoadAlign(a, z + 256); StoreAlign(z + 256, a, m);"),
]
# fmt: on
KERNELS = """
__simd_vf__ inline void Ratio(__ubuf__ float* x, __ubuf__ float* z, uint32_t count) {
    RegTensor<float> value, lower;
    for (uint16_t i = 0, passes = (count + 63) / 64; i < passes; ++i) {
        MaskReg mask = UpdateMask<float>(count);
        LoadAlign(value, x + 64 * i);
        Adds(lower, value, -70.0f, mask);
        Div(value, value, lower, mask);
        StoreAlign(z + 64 * i, value, mask);
    }
}
__simd_vf__ inline void Tell(__ubuf__ float* x) {
    __ubuf__ const char* format = "first %g\\n";
    printf(format, x[0]);
}
__global__ __vector__ void ratio(__gm__ float* x, __gm__ float* z, uint32_t count, int variant) {
    GlobalTensor<float> xGm, zGm;
    xGm.SetGlobalBuffer(x), zGm.SetGlobalBuffer(z);
    LocalTensor<float> in(TPosition::VECIN, 0, 4096), out(TPosition::VECOUT, variant == 6 ? 245760 : 16384, 4096);
    __ubuf__ float *from = (__ubuf__ float*)in.GetPhyAddr(), *to = (__ubuf__ float*)out.GetPhyAddr();
    DataCopy(in, xGm, count);
    if (variant != 1) PipeBarrier<PIPE_ALL>();
    if (variant == 2) VF_CALL<Ratio>(from, to, count);
    else asc_vf_call<Ratio>(from, to, count);
    if (variant == 5) asc_vf_call<Tell>(from);
    if (variant == 4) Reg::CreateMask<float>();
    if (variant == 3) __VEC_SCOPE__ {
        MicroAPI::RegTensor<float> value;
        MicroAPI::MaskReg mask = MicroAPI::CreateMask<float>();
        MicroAPI::DataCopy(value, from);
        MicroAPI::DataCopy(to, value, mask);
    }
    PipeBarrier<PIPE_ALL>();
    DataCopy(zGm, out, count);
}
__no_simd_vf_fusion__ __simd_vf__ inline void Twice(__ubuf__ float* x, __ubuf__ float* z, uint32_t count) {
    RegTensor<float> value;
    MaskReg all = CreateMask<float>(), some = UpdateMask<float>(count);
    LoadAlign(value, x);  // whole
    Add(value, value, value, all);
    StoreAlign(z, value, some);
}
__global__ __vector__ void halves(__gm__ float* x, __gm__ float* z, uint32_t count, bool loadsFirst) {
    GlobalTensor<float> xGm, zGm;
    xGm.SetGlobalBuffer(x), zGm.SetGlobalBuffer(z);
    LocalTensor<float> in(TPosition::VECIN, 0, 80), out(TPosition::VECOUT, 512, 64);
    DataCopy(in, xGm, 40);
    PipeBarrier<PIPE_ALL>();
    if (!loadsFirst) DataCopy(in[40], xGm[40], 40);
    asc_vf_call<Twice>((__ubuf__ float*)in.GetPhyAddr(), (__ubuf__ float*)out.GetPhyAddr(), count);
    if (loadsFirst) DataCopy(in[40], xGm[40], 40);
    PipeBarrier<PIPE_ALL>();
    DataCopy(zGm, out, count);
}
template <typename T>
__aicore__ inline void Prepare(__gm__ uint64_t* to, T divisor) {
    T magic, shift;
    GetUintDivMagicAndShift(magic, shift, divisor);
    to[0] = magic, to[1] = shift;
}
__global__ __vector__ void prepare(__gm__ uint64_t* z, uint64_t divisor, bool isWide) {
    if (isWide) Prepare<uint64_t>(z, divisor);
    else Prepare<uint32_t>(z, divisor);
}
"""
SOURCE = source_of([case[:2] for case in WRONG + JUNK + RIGHT]) + KERNELS


def launch_of(case):
    return run_body(SOURCE, (WRONG + JUNK + RIGHT).index(case), *inputs(case[0][:2]))[0]


def ratio(count, variant=0, first=100):
    x, z = np.arange(first, first + count, dtype=np.float32), np.zeros(count, np.float32)
    return run(SOURCE, "ratio", x, z, count, variant), x, z


@pytest.mark.parametrize("case", WRONG, ids=[case[-1] for case in WRONG])
def test_a_mistake_is_found_at_its_line(case):
    [finding] = [one for one in launch_of(case).findings if one.severity != "note"]
    assert (finding.severity, finding.kind) == case[2:4]
    assert finding.place.text.endswith("// here") and case[-1] in str(finding)


@pytest.mark.parametrize("case", JUNK)
def test_undefined_lanes_are_followed_to_global_memory(case):
    launch = launch_of(case)
    assert summary(launch) == [("uninitialized", "DataCopy(zGm, z, 1024);")]
    assert "// here" in str(launch.findings[0])


@pytest.mark.parametrize("case", RIGHT)
def test_a_right_function_has_no_finding(case):
    assert summary(launch_of(case)) == []


def test_a_race_with_a_copy_names_the_load():
    assert summary(ratio(128, 1)[0]) == [("race", "LoadAlign(value, x + 64 * i);")]


@pytest.mark.parametrize("loads_first", [False, True])
def test_lanes_that_a_mask_turns_off_may_lie_in_the_other_half_of_a_double_buffer(loads_first):
    x, z = np.arange(80, dtype=np.float32), np.zeros(40, np.float32)
    assert summary(run(SOURCE, "halves", x, z, 40, loads_first)) == []
    assert np.array_equal(z, 2 * x[:40])


def test_lanes_that_a_copy_may_still_be_writing_are_followed_to_global_memory():
    launch = run(SOURCE, "halves", np.ones(80, np.float32), np.zeros(48, np.float32), 48, False)
    assert summary(launch) == [("uninitialized", "DataCopy(zGm, out, count);")]
    assert "// whole" in str(launch.findings[0]) and "a flag after a copy" in str(launch.findings[0])


@pytest.mark.parametrize("bits", [32, 64])
def test_a_prepared_division_gives_the_quotient(bits):
    largest, z = 2 ** (bits - 1) - 1, np.zeros(2, np.uint64)
    for divisor in (1, 2, 7, 64, 1000, largest):
        assert run(SOURCE, "prepare", z, divisor, bits == 64).ok
        magic, shift = z.tolist()
        for n in (0, divisor - 1, divisor, 123456789, largest):
            assert (n + (n * magic >> bits)) >> shift == n // divisor


def test_a_register_call_outside_a_function_is_refused():
    assert summary(ratio(128, 4)[0]) == [("unsupported", "if (variant == 4) Reg::CreateMask<float>();")]


def test_a_function_prints_with_a_format_in_ub(capsys):
    assert ratio(128, 5)[0].ok and "first 100\n" in capsys.readouterr().out


def test_a_tensor_in_the_compilers_part_of_ub_works_with_a_warning():
    launch, x, z = ratio(4096, 6)
    assert [(one.severity, one.kind) for one in launch.findings] == [("warning", "ub-overflow")]
    assert np.array_equal(z, x / (x - 70))


def test_the_older_ways_to_write_one_work():
    _, x, z = ratio(128, 2)
    assert np.array_equal(z, x / (x - 70))
    launch, x, z = ratio(128, 3)
    assert launch.ok and np.array_equal(z, np.r_[x[:64], (x / (x - 70))[64:]])


def test_a_call_is_one_event_whose_time_grows_with_its_passes():
    times = []
    for count in (1024, 2048, 4096):
        launch = ratio(count)[0]
        events, timeline = launch.trace.events, launch.timeline()
        [at] = np.flatnonzero((events["opcode"] == OPCODES["VectorFunction"]) & (events["kind"] == Kind.WORK))
        assert (events["count"][at], events["size"][at]) == (5 * count // 64, count)
        assert events["ranges"]["extent"][at].tolist() == [4 * count, 4 * count, 0]
        times.append(timeline.end[at] - timeline.start[at])
    assert times[1] > times[0] and times[2] - times[1] == pytest.approx(2 * (times[1] - times[0]))


def test_values_are_followed_through_registers():
    launch = ratio(128, first=0)[0]
    assert summary(launch) == [("non-finite", "Div(value, value, lower, mask);")]
    history = launch.history("z", 75)
    assert {name: indices.tolist() for name, indices in history.inputs.items()} == {"x": [75]}
    assert {("value[11]", 15), ("lower[11]", 5)} <= {(step.name, step.value) for step in history.steps}


def test_the_stepper_opens_at_the_function_that_has_a_finding():
    told = repr(viz.stepper(ratio(128, 1)[0]))
    assert "Ratio, line" in told and "10 instructions" in told and "Next, at line" not in told


def test_the_manuals_example():
    run_examples(ROOT / "docs/registers.md")


SLIPS = {
    "Reg::Mul(a, x, x, all);": "load `x` into one first",
    "Reg::StoreAlign(x, a);": "`mask` is missing",
    "Reg::UpdateMask<float>(narrow);": "a `uint32_t` variable",
    "asc_update_mask_b32(200);": "a `uint32_t` variable",
    "Reg::LoadAlign(a, tile);": "`(__ubuf__ float*)tile.GetPhyAddr()`",
    "asc_loadalign(h, x);": "holds `half`, but the pointer is to `float`",
    "asc_storealign(h, x, all);": "the destination comes first",
}


def test_a_call_that_does_not_compile_is_explained_in_terms_of_registers(monkeypatch):
    monkeypatch.setattr("ascendlab.compiler.diagnostics.MOST_ERRORS", len(SLIPS))
    head = """#include "kernel_operator.h"
    #include "c_api/asc_simd.h"
    using namespace AscendC;
    __simd_vf__ inline void slips(__ubuf__ float* x, LocalTensor<float> tile, uint16_t narrow) {
    Reg::RegTensor<float> a; vector_half h; Reg::MaskReg all;"""
    with pytest.raises(CompileError) as raised:
        kernels.compile("\n".join([head, *SLIPS, "}"]))
    told = {one.place.text: str(one) for one in raised.value.findings}
    assert [line for line, words in SLIPS.items() if words not in told[line]] == []
