"""The template argument alone says what a tensor holds, however its reference was cast."""

import numpy as np

from tests.instructions.bench import Bench, assert_writes, using
from tests.kernels.harness import run

bench = Bench(
    "template <class U, class T> __aicore__ inline auto& As(T& x) { return reinterpret_cast<LocalTensor<U>&>(x); }"
)


@using(case=bench.case("ShiftRight(As<uint32_t>(d), As<uint32_t>(a), 31U, 8)", "int32_t"))
def test_a_shift_is_logical(case):
    assert_writes(case(a=[-5] * 8), [1] * 8)


@using(case=bench.case("auto copy = As<float>(a); Power(As<float>(d), copy[8], 2.0f, 8)", "int32_t"))
def test_copies_and_parts_of_it_have_the_new_type(case):
    assert_writes(case(a=np.full(16, 3, np.float32).view(np.int32)), np.full(8, 9, np.float32).view(np.int32))


@using(case=bench.case("Adds(d, a, 0, 8); Cast(As<float>(d), d, RoundMode::CAST_NONE, 8)", "int32_t"))
def test_one_tensor_has_two_types_in_one_call(case):
    assert_writes(case(a=range(8)), np.arange(8, dtype=np.float32).view(np.int32))


def test_a_global_tensor():
    source = """__global__ __vector__ void add_to(GM_ADDR z) {
        GlobalTensor<int8_t> bytes;
        bytes.SetGlobalBuffer((__gm__ int8_t*)z);
        LocalTensor<float> ones(TPosition::VECCALC, 0, 8);
        Duplicate(ones, 1.0f, 8);
        PipeBarrier<PIPE_ALL>();
        SetAtomicAdd<float>();
        DataCopy(reinterpret_cast<GlobalTensor<float>&>(bytes), ones, 8);
        SetAtomicNone();
    }"""
    z = np.full(8, 2.5, np.float32)
    assert run(source, "add_to", z).ok and (z == 3.5).all()
