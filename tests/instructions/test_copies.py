import numpy as np
import pytest

from tests.instructions.bench import FILL, Bench, assert_writes, using
from tests.kernels.harness import run, summary

pytestmark = pytest.mark.usefixtures("backend")
bench = Bench()
X = np.arange(1, 1025)
OLD = FILL * 0x01010101

# `g` is the copy of `a` in global memory; a result written there is read back into `d`.
GLOBAL = "GlobalTensor<T> g; g.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(in + a.view().address)); "
BACK = "; PipeBarrier<PIPE_ALL>(); DataCopy(d, g, 64)"
SLICES = "SliceInfo wide[] = {{3, 22, 4, 1, 30}, {1, 3, 1, 1, 4}}, packed[] = {{0, 15, 0, 1, 16}, {0, 1, 0, 1, 2}}; "
SLICED = (np.array([[30], [90]]) + np.r_[3:11, 15:23]).reshape(-1)


def patched(at, values):
    result = X[:64].copy()
    result[at] = values
    return result


COPIES = {
    "TBufPool<TPosition::VECCALC> one, two; TBuf<> x, y; pipe.InitBufPool(one, 64); pipe.InitBufPool(two, 64, one);"
    "one.InitBuffer(x, 32); two.InitBuffer(y, 32); one.Reset();"
    "Adds(y.Get<T>(), a, 2, 8); DataCopy(d, y.Get<T>(), 8)": X[2:10],
    "Duplicate(d, *(g[4].address_ + 1), 8)": [6] * 8,
    "DataCopy(d, g[3], 16)": X[3:19],
    "DataCopy(d, g, {2, 1, 2, 1})": [*X[:8], *[OLD] * 8, *X[24:32]],
    "DataCopy(d, a, {2, 2, 1, 0})": [*X[:16], *X[24:40]],
    "DataCopy(g[1], b, {2, 1, 0, 1})" + BACK: patched(np.r_[1:9, 17:25], -X[:16]),
    "DataCopyPad(d, g, DataCopyExtParams{2, 12, 8, 0, 0}, {true, 1, 2, -7})": [
        -7,
        1,
        2,
        3,
        *[-7] * 5,
        6,
        7,
        8,
        *[-7] * 4,
    ],
    "SetPadValue(T(9)); DataCopyPad(d, g, DataCopyExtParams{1, 20, 0, 0, 0}, {false, 0, 3, -7})": [
        *X[:5],
        9,
        9,
        9,
    ],
    "DataCopyPad(d, g, DataCopyParams{1, 24, 0, 0}, DataCopyPadParams{true, 0, 2, 0})": [*X[:6], 0, 0],
    "DataCopyPad(g[1], b, DataCopyExtParams{2, 12, 1, 4, 0})" + BACK: patched(
        [1, 2, 3, 5, 6, 7], [-1, -2, -3, -17, -18, -19]
    ),
    "SetAtomicAdd<T>(); DataCopy(g, b[8], 8); SetAtomicNone()" + BACK: patched(np.r_[:8], -8),
    "SetAtomicMax<T>(); DataCopy(g[8], a[16], 8); DisableDmaAtomic()" + BACK: patched(np.r_[8:16], X[16:24]),
    "SetAtomicMin<T>(); DataCopy(g, b, 8); SetAtomicNone()" + BACK: patched(np.r_[:8], -X[:8]),
    "InitOutput<T>(g[2], 5, 42)" + BACK: patched(np.r_[2:7], 42),
    SLICES + "DataCopy(d, g, packed, wide, 2)": X[SLICED],
    SLICES + "DataCopy(g, b, wide, packed, 2)" + BACK: patched(SLICED[:16], -X[:16]),
    "LocalTensor<T> spare; PopStackBuffer<T, TPosition::LCM>(spare); Adds(spare, a, 1, 8); DataCopy(d, spare, 8)": X[
        1:9
    ],
    "WriteGmByPassDCache(g.GetPhyAddr(1), ReadGmByPassDCache(g.GetPhyAddr(9)))" + BACK: patched([1], 10),
}


@pytest.mark.parametrize(
    ("case", "expected"),
    [pytest.param(bench.case(GLOBAL + s, "int32_t"), value, id=s[:70]) for s, value in COPIES.items()],
)
def test_copies(case, expected):
    assert_writes(case(a=X, b=-X), expected)


@using(
    case=bench.case(
        GLOBAL + "DataCopyPad(d, g, DataCopyExtParams{1, 12, 0, 0, 0}, {true, 0, 0, -7})", "int32_t"
    )
)
def test_with_no_padding_asked_for_the_first_element_fills_the_block(case):
    assert case(a=X).d[:9].tolist() == [1, 2, 3, 1, 1, 1, 1, 1, OLD]


# Each block but the last waits for the next, or for the one before, and adds one to what that one wrote.
CHAIN = """
extern "C" __global__ __aicore__ void chain(GM_ADDR data, GM_ADDR space, int how, int signals) {
    GlobalTensor<int32_t> values, flags;
    values.SetGlobalBuffer((__gm__ int32_t*)data);
    flags.SetGlobalBuffer((__gm__ int32_t*)space);
    LocalTensor<int32_t> local(TPosition::VECCALC, 0, 64);
    const int me = GetBlockIdx(), other = how == 0 ? me - 1 : me + 1;
    if (how == 0) InitDetermineComputeWorkspace(flags, local), WaitPreBlock(flags, local);
    if (other >= 0 && other < GetBlockNum()) {
        if (how == 1) IBWait(flags, local, other, 0);
        if (how == 2) GroupBarrier<PipeMode::MTE3_MODE>(space + 64 * other, 1, 1).Wait(0);
        while (how == 3 && ReadGmByPassDCache(flags.GetPhyAddr(16 * other)) == 0) {}
        while (how == 4) {
            DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(flags[16 * other]);
            if (flags.GetValue(16 * other) != 0) break;
        }
        DataCopy(local, values[8 * other], 8);
        PipeBarrier<PIPE_ALL>();
        Adds(local, local, 1, 8);
    } else {
        Duplicate(local, 1, 8);
    }
    PipeBarrier<PIPE_ALL>();
    DataCopy(values[8 * me], local, 8);
    PipeBarrier<PIPE_ALL>();
    if (!signals) return;
    if (how == 0) NotifyNextBlock(flags, local);
    if (how == 1) IBSet(flags, local, me, 0);
    if (how == 2) GroupBarrier<PipeMode::MTE3_MODE>(space + 64 * me, 1, 1).Arrive(0);
    if (how == 3) WriteGmByPassDCache(flags.GetPhyAddr(16 * me), 1);
    if (how == 4) {
        flags.SetValue(16 * me, 1);
        DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(flags[16 * me]);
    }
}
"""


@pytest.mark.parametrize(
    "how", range(5), ids=["in order", "IBSet", "GroupBarrier", "past the cache", "through the cache"]
)
def test_a_handshake_orders_two_cores(how):
    values = np.zeros(32, np.int32)
    launch = run(CHAIN, "chain", values, np.zeros(64, np.int32), how, 1, blocks=4)
    assert summary(launch) == []
    assert values[::8].tolist() == ([1, 2, 3, 4] if how == 0 else [4, 3, 2, 1])


@pytest.mark.parametrize("how", range(3))
def test_a_signal_that_never_comes_is_a_deadlock(how):
    launch = run(CHAIN, "chain", np.zeros(32, np.int32), np.zeros(64, np.int32), how, 0, blocks=4)
    assert [kind for kind, _ in summary(launch)] == ["deadlock"]


RAGGED = """
extern "C" __global__ __aicore__ void ragged(GM_ADDR out, int tail) {
    GlobalTensor<int32_t> mine;
    mine.SetGlobalBuffer((__gm__ int32_t*)out + 5 * GetBlockIdx());
    InitGlobalMemory(mine, 5, 0);
    LocalTensor<int32_t> local(TPosition::VECCALC, 0, 8);
    Duplicate(local, tail, 8);
    Duplicate(local, 7, 5);
    PipeBarrier<PIPE_ALL>();
    SetAtomicAdd<int32_t>();
    DataCopy(mine, local, 8);
    SetAtomicNone();
}
"""


def test_only_a_zero_tail_may_be_added_to_a_neighbour():
    out = np.zeros(16, np.int32)
    assert summary(run(RAGGED, "ragged", out, 0, blocks=2)) == []
    assert out[:10].tolist() == [7] * 10
    assert [kind for kind, _ in summary(run(RAGGED, "ragged", out, 1, blocks=2))] == ["race"]
