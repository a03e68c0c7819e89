import numpy as np
import pytest

import ascendlab
from tests.instructions.bench import Bench, assert_writes, samples, using

pytestmark = pytest.mark.usefixtures("backend")
bench = Bench()
X = np.arange(2048)
ORDER = np.random.default_rng(0).permutation(256)
ROWS = (
    "LocalTensor<T> to[16], from[16]; for (int i = 0; i < 16; ++i) to[i] = d[i * {}], from[i] = a[i * {}]; "
)
ADDRESSES = (
    "uint64_t to[16], from[16];"
    "for (int i = 0; i < 16; ++i) to[i] = d[i * 8].GetPhyAddr(), from[i] = a[i * 8].GetPhyAddr(); "
)
KEPT = "uint64_t kept; {}; d.SetValue(kept, -1)"

# With `a` = X and `b` = ORDER * 32: the result, and where it goes if not to the start.
MOVES = {
    ("Brcb(d, a, 2, {1, 8})", "half"): X[:16].repeat(16),
    ("Brcb(d, a, 2, {2, 1})", "float"): X[:16].reshape(2, 8).T.repeat(8),
    ("Gather(d, a, b, 0, 200)", "float"): ORDER[:200] * 8,
    ("Gather(d, a, b, 6, 64, 1, 8)", "int16_t"): np.where(ORDER < 128, ORDER * 16 + 3, 0x1111)[:64],
    ("Gatherb(d, a, b, 2, {1, 8})", "int32_t"): X.reshape(-1, 8)[ORDER[:16]],
    (KEPT.format("GatherMask(d, a, 2, false, 0, {1, 2, 8, 0}, kept)"), "half"): [*X[1:256:2], -1],
    (KEPT.format("GatherMask(d, a, 3, true, 70, {1, 2, 16, 0}, kept)"), "float"): [
        *X[:70:4],
        *X[128:198:4],
        -1,
    ],
    (KEPT.format("b.SetValue(0, 0x80000009); GatherMask(d, a, b, true, 32, {1, 2, 4, 0}, kept)"), "float"): [
        0,
        3,
        31,
        32,
        35,
        63,
        -1,
    ],
    ("Transpose(d, a)", "half"): X[:256].reshape(16, 16).T,
    ("Transpose(d, a, t, {2, 3, 2, 8, TransposeType::TRANSPOSE_NCHW2NHWC})", "float"): X[:96]
    .reshape(2, 3, 16)
    .swapaxes(1, 2),
    ("Transpose(d, a, t, {2, 3, 2, 8, TransposeType::TRANSPOSE_NHWC2NCHW})", "float"): X[:96]
    .reshape(2, 16, 3)
    .swapaxes(1, 2),
    (ROWS.format(16, 48) + "TransDataTo5HD(to, from, {false, false, 3, 16, 1})", "half"): X[:768]
    .reshape(16, 48)
    .T,
    (ADDRESSES + "TransDataTo5HD<T>(to, from, {})", "float"): X[:128].reshape(16, 8).T,
    ("CreateVecIndex(d, T(-5), 300)", "int32_t"): X[:300] - 5,
    ("CreateVecIndex(d, T(2), 128, 2, 1, 8)", "half"): X[:256] + 2,
    ("ArithProgression(d, 1.0f, 0.5f, 100)", "float"): 1 + X[:100] / 2,
    ("PadParams p(1, 2, 9); PadTiling k{8, 5, 5}; Pad(d, a, p, k)", "float"): np.pad(
        X[:40].reshape(8, 5), [(0, 0), (1, 2)], constant_values=9
    ),
    ("UnPadParams p(0, 3); UnPadTiling k{4, 16}; UnPad(d, a, p, t, k)", "half"): X[:64].reshape(4, 16)[
        :, :13
    ],
}


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        pytest.param(bench.case(s, type_, type_, "uint32_t"), value, id=s[-50:])
        for (s, type_), value in MOVES.items()
    ],
)
def test_moves(case, expected):
    assert_writes(case(a=X, b=ORDER * 32), expected)


@using(case=bench.case(ROWS.format(32, 32) + "TransDataTo5HD(to, from, {true, false, 1, 0, 0})", "uint8_t"))
def test_bytes_are_transposed_half_a_block_at_a_time(case):
    a = samples(np.uint8, 512).reshape(16, 32)
    assert_writes(case(a=a), a[:, :16].T, at=X[:512].reshape(16, 32)[:, 16:])


@using(case=bench.case("Brcb(d, a, 1, {1, 8})", "float"))
def test_a_310b_has_brcb(case):
    with ascendlab.use("cpu", soc="Ascend310B4"):
        assert_writes(case(a=X), X[:8].repeat(8))


@using(case=bench.case("Gather(d, a, b, 0, 2)", "float", "float", "uint32_t"))
def test_offsets_are_checked(case):
    assert case(b=[0, 1]).kinds == ["misaligned"]
    assert case(b=[0, 1 << 30]).kinds == ["out-of-bounds"]


def entries(scores, indices, dtype):
    """Sorted entries, as elements of `dtype`."""
    order = np.argsort(-scores, kind="stable")
    rows = np.zeros(len(order), {"names": ["score", "index"], "formats": [dtype, "u4"], "offsets": [0, 4]})
    rows["score"], rows["index"] = scores[order], indices[order]
    return rows.view(dtype)


SCORES = (ORDER[:128] // 3 - 30).astype(float)


@pytest.mark.parametrize(
    "case", [bench.case("Sort32(d, a, b, 2)", t, t, "uint32_t") for t in ("half", "float")], ids=str
)
def test_sort32_sorts_each_32_and_keeps_ties_in_order(case):
    parts = [entries(SCORES[at : at + 32], X[at : at + 32], case.dtype()) for at in (0, 32)]
    assert_writes(case(a=SCORES, b=X), np.concatenate(parts))


@using(
    case=bench.case(
        "Sort32(c, a, b, 4); uint16_t lengths[] = {32, 32, 32, 32}; uint32_t taken[4] = {};"
        "MrgSortSrcList<T> lists(c, c[64], c[128], c[192]);"
        "if (m) MrgSort<T, true>(d, lists, lengths, taken, n, 1);"
        "else MrgSort(d, lists, {lengths, false, uint16_t(n), 1});"
        "b.SetValue(0, taken[0]); b.SetValue(1, taken[1])",
        "float",
        "float",
        "uint32_t",
        "float",
    )
)
def test_merge(case):
    assert_writes(case(15, a=SCORES, b=X), entries(SCORES, X, np.float32))
    assert_writes(case(7, a=SCORES, b=X), entries(SCORES[:96], X, np.float32))
    scores = np.r_[X[:32] + 10.5, X[:32]]
    early = case(3, 1, a=scores, b=X)
    assert early.b[:2].tolist() == [32, 21]
    assert_writes(early, entries(scores, X, np.float32)[: 2 * 53])


@using(
    case=bench.case(
        "Concat(a, a, c, 4); Sort<T, true>(c, a, b, d, 4); Extract(d, b, c, 4)",
        "half",
        "half",
        "uint32_t",
        "half",
    )
)
def test_a_full_sort(case):
    outcome = case(a=SCORES, b=X)
    assert_writes(outcome, np.sort(SCORES)[::-1])
    assert outcome.b[:128].tolist() == np.argsort(-SCORES, kind="stable").tolist()
