"""TransData, Transpose with a tiling, SoftmaxFlashV3, layouts and a kernel's own pool, against NumPy."""

import numpy as np
import pytest

from tests.instructions.bench import Bench, assert_writes, using
from tests.kernels.harness import run, summary

pytestmark = pytest.mark.usefixtures("backend")
BENCH = Bench(
    """
#include "tiling/tiling_api.h"
constexpr DataFormat kPlain = DataFormat::NCDHW, kSplit = DataFormat::NDC1HWC0, kFractal = DataFormat::FRACTAL_Z_3D;
constexpr TransDataConfig kConfigs[] = {{kPlain, kSplit}, {kSplit, kPlain}, {kPlain, kFractal}, {kFractal, kPlain}};
template <int I> constexpr TransDataConfig kConfig = kConfigs[I];
template <int I, typename T> __aicore__ void Convert(LocalTensor<T> to, LocalTensor<T> from, LocalTensor<uint8_t> t) {
    Layout plain = MakeLayout(MakeShape(3, 18, 1, 3, 2), MakeStride());
    TransData<kConfig<I>>(to, from, t, TransDataParams<decltype(plain), decltype(plain)>{plain, plain});
}
__aicore__ ConfusionTransposeTiling Tiling(int type, int64_t width) {
    ConfusionTransposeTiling tiling;
    GetTransposeTilingInfo(type == 7 ? ge::Shape({32, width}) : ge::Shape({2, 3, 32, width}), 4096, 2, type, tiling);
    return tiling;
}
""",
    calls_host=True,
)
CONVERSIONS = [BENCH.case(f"Convert<{i}>(d, a, t)", "int16_t") for i in range(4)]


@pytest.mark.parametrize("fractal", [False, True])
def test_trans_data_splits_channels_and_joins_them_again(fractal):
    x = np.arange(1, 3 * 18 * 6 + 1).reshape(3, 18, 6)
    padded = np.pad(x, ((0, 13 * fractal), (0, 14), (0, 0))).reshape(-1, 2, 16, 6)
    split = padded.transpose((1, 3, 0, 2) if fractal else (0, 1, 3, 2))
    assert_writes(CONVERSIONS[2 * fractal](a=np.pad(x, ((0, 0), (0, 0), (0, 10)), constant_values=-1)), split)
    joined = CONVERSIONS[2 * fractal + 1](a=split).d[: 3 * 18 * 16].reshape(3, 18, 16)
    np.testing.assert_array_equal(joined[..., :6], x)


def nz(x):
    """The last two axes in the NZ layout."""
    return x.reshape(*x.shape[:-1], -1, 16).swapaxes(-2, -3)


HEADS = np.arange(2 * 3 * 32 * 32).reshape(2, 3, 32, 32)
JOINED = HEADS.swapaxes(1, 2).reshape(2, 32, 96)
TRANSPOSE = BENCH.case("Transpose(d, a, t, TransposeType(n), Tiling(n, m))", "int16_t")


@pytest.mark.parametrize(
    ("kind", "source", "result"),
    [
        (1, nz(HEADS), HEADS.swapaxes(1, 2)),
        (2, nz(HEADS), nz(HEADS.swapaxes(1, 2))),
        (3, nz(JOINED), nz(HEADS)),
        (4, nz(JOINED), HEADS),
        (5, nz(HEADS), JOINED),
        (6, nz(HEADS), nz(JOINED)),
        (7, HEADS[0, 0], HEADS[0, 0].T),
    ],
)
def test_transpose_with_a_tiling(kind, source, result):
    assert_writes(TRANSPOSE(kind, 32, a=source), result)


def test_heads_that_end_inside_a_fractal_are_joined_without_their_padding():
    joined = TRANSPOSE(5, 20, a=nz(HEADS)).d[: 2 * 32 * 64].reshape(2, 32, 64)
    np.testing.assert_array_equal(joined[..., :60], HEADS[..., :20].swapaxes(1, 2).reshape(2, 32, 60))
    assert TRANSPOSE(7, 20).kinds == ["invalid-argument"]


SHIFTED = "SoftmaxFlashV3<half, float, {}>(d, b, b[64], b[128], a, c, b, b[64], b[128], t, {{}}, "
SHIFTED += "{{8, 512, 8, 512, 3, 8, 0.75f}})"


@using(first=BENCH.case(SHIFTED.format("false"), "half", "half", "float", "half"),
       later=BENCH.case(SHIFTED.format("true"), "half", "half", "float", "half"))  # fmt: skip
def test_softmax_flash_v3_shifts_each_piece_by_its_mean(first, later):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(8, 512)).astype(np.float16).astype(np.float64)
    old_mean, old_sum, old_max = old = rng.uniform([[[0]], [[1]], [[1]]], 5, (3, 8, 1)).astype(np.float32)
    own = x.mean(axis=1, keepdims=True)
    y = x - 3 * (own - x.reshape(8, 8, 64).mean(axis=2)).repeat(64, axis=1)
    top, mean = y.max(axis=1, keepdims=True), (own + 2 * old_mean) / 3
    most = np.maximum(top + 3 * (own - mean), old_max + 3 * (old_mean - mean))
    shrink = np.exp(old_max + 3 * (old_mean - mean) - most)
    for case, powers, statistics in (
        (first, np.exp(y - top), (own, 0, top)),
        (later, np.exp(y + 3 * (own - mean) - most), (mean, shrink * old_sum, most)),
    ):
        outcome = case(a=x, b=old.repeat(8, axis=2))
        assert_writes(outcome, powers, ulps=1)
        expected = [statistics[0], statistics[1] + powers.sum(axis=1, keepdims=True), statistics[2]]
        np.testing.assert_allclose(outcome.b[:192].reshape(3, 8, 8), np.repeat(expected, 8, axis=2), 1e-5)
    np.testing.assert_allclose(outcome.c[:128].reshape(8, 16), shrink.repeat(16, axis=1), 1e-3)


HELPERS = """
#include "utils/debug/asc_dump.h"
extern "C" __global__ __aicore__ void offsets(__gm__ int64_t* out) {
    const auto layout = MakeLayout(MakeShape(MakeShape(2, 3), 4), MakeStride(MakeStride(1, 8), Std::Int<2>{}));
    const Coord<int64_t, int64_t> at = MakeCoord(5, 3);
    int64_t row, column;
    Std::tie(row, column) = at;
    out[0] = layout(at), out[1] = Crd2Idx(23, layout), out[2] = row, out[3] = Std::get<1>(layout.GetShape());
    static_assert(Std::tuple_size_v<decltype(at)> == 2);
    static_assert(Std::is_same_v<Std::add_cv_t<int>, const volatile int> && Std::ceil_align(33, 16) == 48);
}
// Hands out its memory from the end.
struct Backwards {
    template <typename Queue>
    __aicore__ void InitBuffer(Queue& queue, uint8_t count, uint32_t bytes, uint32_t end) {
        queue.InitStartBufHandle(GetBufHandle(0), count, bytes);
        for (int i = 0; i < count; ++i)
            queue.InitBufHandle(this, i, GetBufHandle(i), GetCurAddr() + end - (i + 1) * 2 * bytes, bytes);
    }
    EXTERN_IMPL_BUFPOOL(Backwards, TPosition::VECCALC, 4);
};
extern "C" __global__ __aicore__ void pooled(__gm__ int64_t* out, uint32_t end) {
    TPipe pipe;
    Backwards pool;
    TQue<TPosition::VECIN, 2> queue;
    pipe.InitBufPool(pool, 1024);
    pool.InitBuffer(queue, 2, 64, end);
    LocalTensor<int32_t> first = queue.AllocTensor<int32_t>(), second = queue.AllocTensor<int32_t>();
    const uint64_t start = LocalTensor<int32_t>(TPosition::VECIN, 0, 8).GetPhyAddr();
    out[0] = first.GetPhyAddr() - start, out[1] = second.GetPhyAddr() - start;
    Duplicate(second, 4321, 8);
    asc_dump((__ubuf__ int32_t*)second.GetPhyAddr(), 7, 8);
    queue.FreeTensor(first), queue.FreeTensor(second);
    pool.Reset();
}
"""


def test_a_layout_turns_coordinates_into_an_offset():
    out = np.zeros(4, np.int64)
    assert run(HELPERS, "offsets", out).ok
    assert out.tolist() == [1 * 1 + 2 * 8 + 3 * 2, 1 * 1 + 2 * 8 + 3 * 2, 5, 4]


def test_a_pool_of_the_kernels_own_places_its_buffers(capfd):
    out = np.zeros(2, np.int64)
    assert summary(run(HELPERS, "pooled", out, 1024)) == [] and out.tolist() == [896, 768]
    assert "4321" in capfd.readouterr().out
    assert not run(HELPERS, "pooled", out, 2048).ok
