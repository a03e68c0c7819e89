"""The Ascend 950's mutexes, copies and scalar atomics."""

import numpy as np
import pytest

import ascendlab
from ascendlab import kernels
from tests.kernels.harness import HEADER, run, summary

pytestmark = pytest.mark.usefixtures("ascend950")

SOURCE = """
__aicore__ inline GlobalTensor<int32_t> global(__gm__ int32_t* data) {
    GlobalTensor<int32_t> tensor;
    tensor.SetGlobalBuffer(data);
    return tensor;
}

__global__ __vector__ void doubled(__gm__ int32_t* x, __gm__ int32_t* y, int mistake) {
    LocalTensor<int32_t> tile(TPosition::VECCALC, 0, 64);
    const MutexID id = AllocMutexID();
    for (int i = 0; i < 3; ++i) {
        Mutex::Lock<PIPE_MTE2>(id);
        DataCopy(tile, global(x)[64 * i], 64);
        if (mistake == 1) Mutex::Unlock<PIPE_V>(id);
        if (mistake != 2) Mutex::Unlock<PIPE_MTE2>(id);
        Mutex::Lock<PIPE_V>(id + (mistake == 3));
        Add(tile, tile, tile, 64);
        Mutex::Unlock<PIPE_V>(id + (mistake == 3));
        Mutex::Lock<PIPE_MTE3>(id);
        DataCopy(global(y)[64 * i], tile, 64);
        if (mistake != 4 || i < 2) Mutex::Unlock<PIPE_MTE3>(id);
    }
    ReleaseMutexID(id);
    if (mistake == 5) ReleaseMutexID(id + 0);
    if (mistake == 6) Mutex::Unlock<PIPE_S>(7);
    if (mistake == 7) Mutex::Lock<PIPE_S>(32);
    for (int i = 0; mistake == 8 && i < 29; ++i) AllocMutexID();
}

constexpr NdDmaConfig kNearest = {true};
__global__ __vector__ void copied(__gm__ int32_t* x, __gm__ int32_t* y, int which, int64_t n) {
    LocalTensor<int32_t> tile(TPosition::VECCALC, 0, 64);
    Duplicate(tile, -1, 64);
    PipeBarrier<PIPE_ALL>();
    const DataCopyPadExtParams<int32_t> pad(true, 0, 0, 99);
    const NdDmaParams<int32_t, 2> padded{{{1, 3}, {1, uint32_t(n)}, {3, 2}, {1, 0}, {1, 1}}, 99};
    if (which == 0) DataCopyPad<int32_t, PaddingMode::Compact>(tile, global(x), {3, 12, n, 0, 0}, pad);
    if (which == 1) DataCopy(tile, global(x), padded);
    if (which == 2) DataCopy<int32_t, 2, kNearest>(tile, global(x), padded);
    if (which == 3) DataCopy(tile, global(x), NdDmaParams<int32_t, 2>{{{uint64_t(n), 1}, {1, 3}, {3, 5}, {}, {}}, 0});
    if (which == 4 || which == 5) {
        SetLoopModePara({2, 2, 64, uint64_t(n), 256, 64}, DataCopyMVType::OUT_TO_UB);
        DataCopy(tile, global(x), 8);
        if (which == 4) ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
    }
    if (which == 7) DataCopyPad(tile, global(x), {1, 12, 0, 0, 0}, pad);
    if (which == 6) DataCopy(tile, global(x), 64);
    PipeBarrier<PIPE_ALL>();
    if (which == 6) DataCopyPad<int32_t, PaddingMode::Compact>(global(y), tile, DataCopyExtParams{3, 12, 0, 4, 0});
    else DataCopy(global(y), tile, 64);
}

__global__ __vector__ void divided(__gm__ float* y) {
    LocalTensor<float> a(TPosition::VECCALC, 0, 8);
    GlobalTensor<float> out;
    out.SetGlobalBuffer(y);
    Duplicate(a, 0.0f, 8);
    Divs(a, 2.0f, a, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out, a, 8);
}

// The last block to arrive adds up what all have stored.
__global__ __vector__ void counted(__gm__ int32_t* parts, __gm__ uint32_t* words, __gm__ float* sum, bool stores) {
    LocalTensor<int32_t> tile(TPosition::VECCALC, 0, 64);
    const uint32_t block = GetBlockIdx();
    Duplicate(tile, int32_t(block + 1), 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(global(parts)[8 * block], tile, 8);
    PipeBarrier<PIPE_ALL>();
    AtomicMax(words + 1, 10 * block);
    AtomicCas(words + 2, 0U, block + 5);
    AtomicAdd(sum, 0.5f);
    if (AtomicAdd(words, 1U) + 1 == GetBlockNum()) {
        DataCopy(tile, global(parts), 8 * GetBlockNum());
        AtomicExch(words + 3, uint32_t(tile.GetValue(0) + tile.GetValue(8) + tile.GetValue(16)));
    }
    if (stores && block == 0) DataCopy(global((__gm__ int32_t*)words), tile, 8);
}
"""
X = np.arange(192, dtype=np.int32)


def test_one_mutex_orders_three_pipes_and_the_next_tile():
    y = np.zeros_like(X)
    launch = run(SOURCE, "doubled", X, y, 0)
    assert summary(launch) == [] and (y == 2 * X).all()


@pytest.mark.parametrize(
    ("mistake", "kind", "line"),
    [
        (1, "unpaired-flag", "Unlock<PIPE_V>(id);"),
        (2, "deadlock", "Lock<PIPE_V>"),
        (3, "race", "Add("),
        (4, "unpaired-flag", "Lock<PIPE_MTE3>"),
        (5, "invalid-argument", "id + 0"),
        (6, "unpaired-flag", "(7)"),
        (7, "invalid-argument", "(32)"),
        (8, "queue-exhausted", "i < 29"),
    ],
)
def test_a_misused_mutex_is_found(mistake, kind, line):
    found, text = summary(run(SOURCE, "doubled", X, np.zeros_like(X), mistake))[0]
    assert found == kind and line in text


ROWS = X[:6].reshape(2, 3)


@pytest.mark.parametrize(
    ("which", "n", "expected"),
    [
        (0, 4, [0, 1, 2, 4, 5, 6, 8, 9, 10, *[99] * 7, -1]),
        (0, -12, [0, 1, 2] * 3),
        (1, 5, [*np.pad(ROWS, ((0, 1), (1, 1)), constant_values=99).flat, -1]),
        (2, 5, np.pad(ROWS, ((0, 1), (1, 1)), "edge").ravel()),
        (3, 5, X[:15].reshape(3, 5).T.ravel()),
        (4, 32, [*X[:8], *X[16:24], *X[64:72], *X[80:88], -1]),
        (7, 0, [0, 1, 2, *[99] * 5, -1]),
        (6, 0, [0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0]),
    ],
)
def test_copies(which, n, expected):
    y = np.zeros(64, np.int32)
    assert summary(run(SOURCE, "copied", X, y, which, n), "error") == []
    np.testing.assert_array_equal(y[: len(expected)], expected)


@pytest.mark.parametrize(
    ("which", "n", "kind"),
    [
        (0, -16, "field-overflow"),
        (1, 4, "invalid-argument"),
        (3, 500, "out-of-bounds"),
        (4, 20, "invalid-argument"),
        (5, 32, "unpaired-flag"),
    ],
)
def test_a_wrong_copy_is_found(which, n, kind):
    assert summary(run(SOURCE, "copied", X, np.zeros(64, np.int32), which, n))[0][0] == kind


def test_scalar_atomics_order_the_cores_that_use_them():
    parts, words, total = np.zeros(24, np.int32), np.zeros(8, np.uint32), np.zeros(1, np.float32)
    assert summary(run(SOURCE, "counted", parts, words, total, False, blocks=3)) == []
    assert words[:4].tolist() == [3, 20, 5, 6] and total[0] == 1.5
    assert summary(run(SOURCE, "counted", parts, 0 * words, total, True, blocks=3))[0][0] == "race"


@pytest.mark.parametrize(
    ("soc", "statement", "kind", "words"),
    [
        ("Ascend950PR_9599", "LocalTensor<hifloat8_t> x;", "not-emulated", "`hifloat8_t`"),
        ("Ascend910B1", "Mutex::Lock<PIPE_V>(0);", "unsupported", "only on the Ascend 950"),
    ],
)
def test_a_name_is_refused_for_the_chip_that_lacks_it(soc, statement, kind, words):
    with ascendlab.use("cpu", soc=soc), pytest.raises(kernels.CompileError) as raised:
        kernels.compile(f"{HEADER}__global__ __aicore__ void k() {{ {statement} }}")
    assert raised.value.findings[0].kind == kind and words in raised.value.findings[0].message


def test_an_infinity_is_traced_to_its_operands_in_their_order():
    (finding,) = run(SOURCE, "divided", np.zeros(8, np.float32)).findings
    assert finding.kind == "non-finite" and finding.place.label == "from 2 and 0"


def test_two_scalars_get_advice():
    body = "LocalTensor<float> a; Subs(a, 1.0f, 2.0f, 8);"
    with pytest.raises(kernels.CompileError) as raised:
        kernels.compile(f"{HEADER}__global__ __aicore__ void k() {{ {body} }}")
    (finding,) = raised.value.findings
    assert "must be a tensor" in finding.help and "ascendlab::" not in "".join(finding.notes)
