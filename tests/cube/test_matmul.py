"""The Matmul API and its tiler, against NumPy."""

from functools import cache
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import ascendlab
from ascendlab import acl, kernels
from ascendlab.errors import ArgumentError
from ascendlab.kernels import matmul_tiling
from ascendlab.trace.events import PIPES, Kind

A950 = "Ascend950PR_9599"
TYPES = {"float16": np.float16, "bfloat16": ml_dtypes.bfloat16, "float32": np.float32, "int8": np.int8}


@cache
def module():
    return kernels.load(Path(__file__).with_name("matmul.asc"))


def launch(name, *arguments, blocks=1):
    with acl.capture_findings():
        return module()[name][blocks](*arguments)


def whole_numbers(rng, shape, dtype):
    """Small enough for every product and sum to be exact."""
    return rng.integers(-8, 9, shape).astype(dtype)


def messages(ran):
    return [f"{finding.kind}: {finding.message}" for finding in ran.findings]


@pytest.mark.parametrize("soc", ["Ascend910B1", "Ascend310B4", pytest.param(A950, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", TYPES)
def test_products_of_any_shape_and_orientation(name, soc):
    rng = np.random.default_rng(5)
    sums = np.int32 if name == "int8" else np.float32
    shapes = [(1, 1, 1), (1, 300, 70), (200, 1, 9), (300, 290, 1100), *rng.integers(1, 150, (12, 3)).tolist()]
    with ascendlab.use("cpu", soc=soc):
        for case, (m, n, k) in enumerate(shapes):
            ta, tb, bias = case & 1, case >> 1 & 1, case % 3 == 0
            bases = {"base_m": 32, "base_n": 64, "base_k": 32} if case & 4 else {}
            tiling = matmul_tiling(
                m=m,
                n=n,
                k=k,
                dtype=TYPES[name],
                cores=1 + case % 5,
                bias=bias,
                transpose_a=ta,
                transpose_b=tb,
                **bases,
            )
            a, b = whole_numbers(rng, (m, k), TYPES[name]), whole_numbers(rng, (k, n), TYPES[name])
            row, c = whole_numbers(rng, n, sums), np.zeros((m, n), sums)
            stored = [np.ascontiguousarray(x.T if flipped else x) for x, flipped in ((a, ta), (b, tb))]
            ran = launch(f"of_{name}", *stored, row, c, tiling, ta, tb, 0, blocks=tiling["usedCoreNum"])
            assert messages(ran) == [], (m, n, k, ta, tb)
            np.testing.assert_array_equal(c, a.astype(np.float64) @ b.astype(np.float64) + row * bias)


def test_half_bias_half_result_and_atomic_add(backend):
    rng = np.random.default_rng(1)
    a, b, row, c = (whole_numbers(rng, shape, np.float16) for shape in ((40, 20), (20, 50), 50, (40, 50)))
    expected = c + a.astype(np.float64) @ b + row
    assert (
        messages(launch("all_half", a, b, row, c, matmul_tiling(m=40, n=50, k=20, bias=True), 0, 0, 1)) == []
    )
    np.testing.assert_array_equal(c, expected)


def test_base_sizes_show_in_the_trace(backend):
    a, b, c = np.ones((64, 80), np.float16), np.ones((80, 96), np.float16), np.zeros((64, 96), np.float32)
    tiling = matmul_tiling(m=64, n=96, k=80, base_m=32, base_n=48, base_k=64)
    events = launch("of_float16", a, b, c, c, tiling, 0, 0, 0).trace.events
    multiplies = events[(events["pipe"] == PIPES.index("M")) & (events["kind"] == Kind.WORK)]
    assert multiplies["ranges"]["pitch"].tolist() == [[32, 64, 48], [32, 16, 48]] * 4
    assert set(multiplies["core"]) == {0}


@pytest.mark.parametrize("soc", ["Ascend910B1", "Ascend310B4"])
@pytest.mark.parametrize("along_n", [False, True])
def test_tiles_reach_ub_in_the_tilings_order(along_n, soc):
    rng = np.random.default_rng(2)
    a, b = whole_numbers(rng, (64, 40), np.float16), whole_numbers(rng, (40, 48), np.float16)
    tiles = np.zeros((6, 32, 16), np.float32)
    with ascendlab.use("cpu", soc=soc):
        tiling = matmul_tiling(m=64, n=48, k=40, base_m=32, base_n=16, along_n=along_n)
        assert messages(launch("tiles_via_ub", a, b, tiles, tiling)) == []
    grid = -(a.astype(np.float32) @ b).reshape(2, 32, 3, 16)
    np.testing.assert_array_equal(
        tiles, grid.transpose((0, 2, 1, 3) if along_n else (2, 0, 1, 3)).reshape(6, 32, 16)
    )


def test_two_objects_share_the_cube_core(backend):
    a, b = whole_numbers(np.random.default_rng(3), (2, 64, 64), np.float16)
    c, d = np.zeros((64, 64), np.float32), np.zeros((64, 64), np.float32)
    tiling = matmul_tiling(m=64, n=64, k=64, base_m=32, base_n=32) | {"dbL0C": 1}
    assert messages(launch("two_objects", a, b, c, d, tiling)) == []
    np.testing.assert_array_equal([c, d], [a.astype(np.float32) @ b, b.astype(np.float32) @ a])


def test_operands_in_nz(backend):
    def nz(matrix):
        return np.ascontiguousarray(matrix.reshape(len(matrix), -1, 16).transpose(1, 0, 2))

    rng = np.random.default_rng(4)
    a, b = whole_numbers(rng, (48, 64), np.float16), whole_numbers(rng, (64, 80), np.float16)
    c = np.zeros((5, 48, 16), np.float32)
    tiling = matmul_tiling(m=48, n=80, k=64, base_m=32, base_n=32, base_k=32)
    assert messages(launch("in_nz", nz(a), nz(b), c, tiling)) == []
    np.testing.assert_array_equal(c, nz(a.astype(np.float32) @ b))


def test_a_batch_of_heads_shares_one_b(backend):
    rng = np.random.default_rng(7)
    a, b = whole_numbers(rng, (20, 3, 24), np.float16), whole_numbers(rng, (24, 40), np.float16)
    c = np.zeros((3, 20, 40), np.float32)
    tiling = matmul_tiling(m=20, n=40, k=24) | {"ALayoutInfoN": 1, "ALayoutInfoG": 3}
    assert messages(launch("batch", a, b, c, tiling, 1)) == []
    np.testing.assert_array_equal(c, np.einsum("shd,dn->hsn", a.astype(float), b.astype(float)))
    assert "3 for A and 2 for B" in messages(launch("batch", a, b, c, tiling, 2))[0]


def test_partial_sums_and_whole_results_in_ub(backend):
    a, b = whole_numbers(np.random.default_rng(8), (2, 24, 24), np.float16)
    c, d = np.zeros((24, 24), np.float32), np.zeros((24, 24), np.float32)
    assert messages(launch("partial_sums", a, b, c, d, matmul_tiling(m=24, n=24, k=24))) == []
    ab, ba = a.astype(float) @ b, b.astype(float) @ a
    np.testing.assert_array_equal([c, d], [ab + ba, ba])


def test_each_column_has_its_own_scale(backend):
    rng = np.random.default_rng(9)
    a, b = whole_numbers(rng, (20, 40), np.int8), whole_numbers(rng, (40, 70), np.int8)
    scales, c = np.arange(1, 71, dtype=np.float32) / 64, np.zeros((20, 70), np.float16)
    arguments = (
        a,
        b,
        scales.view(np.uint32).astype(np.uint64),
        c,
        matmul_tiling(m=20, n=70, k=40, dtype="int8", base_n=32),
    )
    assert messages(launch("scaled", *arguments, 1)) == []
    np.testing.assert_array_equal(c, (a.astype(float) @ b * scales).astype(np.float16))
    assert "no scale was set" in messages(launch("scaled", *arguments, 0))[0]


@pytest.mark.slow
def test_the_950s_column_major_matrices_and_split_tiles():
    rng = np.random.default_rng(10)
    a, b = whole_numbers(rng, (64, 40), np.int8), whole_numbers(rng, (40, 96), np.int8)
    product = a.astype(np.float32) @ b
    with ascendlab.use("cpu", soc=A950):
        only_950 = kernels.load(Path(__file__).with_name("matmul_950.asc"))
        c = np.zeros((96, 64), ml_dtypes.bfloat16)
        tiling = matmul_tiling(m=64, n=96, k=40, dtype="int8", base_m=32, base_n=32, transpose_a=True)
        assert messages(only_950.column_major[1](a.T.copy(), b.T.copy(), c, tiling)) == []
        np.testing.assert_array_equal(
            c.T.astype(np.float32), (product / 4).astype(c.dtype).astype(np.float32)
        )
        tiles = product.reshape(2, 32, 3, 32).transpose(2, 0, 1, 3).reshape(6, 32, 32)
        for kernel, axis in ((only_950.by_rows, 1), (only_950.by_columns, 2)):
            halves, tiling = (
                np.zeros(64 * 96, np.float32),
                matmul_tiling(m=64, n=96, k=40, base_m=32, base_n=32),
            )
            assert messages(kernel[1](a.astype(np.float16), b.astype(np.float16), halves, tiling)) == []
            np.testing.assert_array_equal(halves, np.stack(np.split(tiles, 2, axis), 1).ravel())


def faulty(name, *mistake, **changes):
    tiling = matmul_tiling(m=32, n=32, k=32) | changes
    return messages(
        launch(name, np.ones((32, 32), np.float16), np.ones((32, 32), np.float32), tiling, *mistake)
    )


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"baseM": 0, "baseN": 0, "singleCoreM": 0}, "all zeros"),
        ({"stepKa": 0}, "`stepKa` is 0"),
        ({"baseM": 100}, "`baseM` is 100, and must be a multiple of 16"),
        ({"dbL0B": 0}, "`dbL0B` is 0, and must be 1 or 2"),
        ({"iterateOrder": 2}, "must be 0 or 1"),
        ({"depthB1": 0}, "`depthB1` is 0"),
        ({"baseM": 256, "baseK": 128}, "L0A holds 65536 bytes, and the tiling asks for 2 buffers of 65536"),
        ({"baseM": 256, "baseN": 256, "dbL0C": 1}, "L0C holds 131072 bytes"),
        ({"depthA1": 300}, "L1 holds 524288 bytes"),
        ({"usedCoreNum": 6}, "among 6 cores, and only 2"),
    ],
)
def test_an_invalid_tiling_is_explained(backend, changes, words):
    [message] = faulty("faulty", 0, **changes)
    assert message.startswith("invalid-tiling") and words in message


def test_only_the_mdl_template_needs_room_for_a_whole_step(backend):
    a, row = np.ones((32, 32), np.float32), np.zeros(32, np.float32)
    tiling = matmul_tiling(m=32, n=32, k=32, dtype=np.float32) | {"stepKb": 3}
    [message] = messages(launch("of_float32", a, a, row, np.zeros_like(a), tiling, 0, 0, 0))
    assert "one step takes 3 tiles" in message
    assert faulty("faulty", 0, stepM=4, stepN=5) == []


def test_misuse_is_explained(backend):
    assert faulty("faulty", 0) == []
    words = [
        "no tiling yet",
        "does not allow",
        "no matrix B",
        "`isBias` is 0",
        "no tile",
        "`singleCoreM` is 0",
        "says GM",
    ]
    for mistake, expected in enumerate(words, 1):
        [message] = faulty("faulty", mistake)
        assert expected in message
    assert "waits for vector cores" in faulty("on_cube")[0]
    assert "needs a cube core" in faulty("on_vector")[0]


def test_every_tiling_covers_the_product_and_fits_the_chip(backend):
    rng, chip = np.random.default_rng(6), backend.chip
    for m, n, k in (2 ** rng.uniform(0, 15, (300, 3))).astype(int).tolist():
        cores, size = int(rng.integers(1, 49)), int(rng.choice([1, 2, 4]))
        t = matmul_tiling(m=m, n=n, k=k, cores=cores, dtype={1: "int8", 2: "float16", 4: "float32"}[size])
        assert -(-m // t["singleCoreM"]) * -(-n // t["singleCoreN"]) == t["usedCoreNum"] <= cores
        a, b = t["baseM"] * t["baseK"] * size, t["baseK"] * t["baseN"] * size
        assert a * t["dbL0A"] <= chip.l0a_bytes and b * t["dbL0B"] <= chip.l0b_bytes
        assert t["baseM"] * t["baseN"] * 4 * t["dbL0C"] <= chip.l0c_bytes
        assert a * t["depthA1"] + b * t["depthB1"] <= chip.l1_bytes


@pytest.mark.parametrize(
    ("wishes", "words"),
    [
        ({"m": 0}, "`m` must be"),
        ({"k": 2.5}, "`k` must be"),
        ({"base_m": 100}, "multiples of 16"),
        ({"base_m": 512, "base_n": 512}, "do not fit L0C"),
        ({"dtype": "float64"}, "not double"),
    ],
)
def test_impossible_wishes_are_refused(backend, wishes, words):
    with pytest.raises(ArgumentError, match=words):
        matmul_tiling(**{"m": 1024, "n": 1024, "k": 1024} | wishes)


def test_a_constant_tiling_may_fill_l1_and_a_missing_form_is_not_emulated(backend):
    rng = np.random.default_rng(9)
    a, b = whole_numbers(rng, (128, 128), np.float16), whole_numbers(rng, (128, 256), np.float16)
    c = np.zeros((128, 256), np.float32)
    assert messages(launch("fills_l1", a, b, c, 0)) == []
    np.testing.assert_array_equal(c, a.astype(float) @ b.astype(float))
    assert [finding.kind for finding in launch("fills_l1", a, b, c, 1).findings] == ["not-emulated"]
