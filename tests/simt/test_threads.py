"""Correct SIMT kernels give NumPy's results, and no finding."""

import shutil
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from ascendlab import acl, kernels, verify
from ascendlab.errors import ArgumentError
from tests.manual import ROOT, run_examples

RANDOM = np.random.default_rng(52)
LANES = np.arange(32)


@cache
def module():
    return kernels.load(Path(__file__).with_name("right.asc"))


def run(name, configuration, *arguments):
    launch = module()[name][configuration](*arguments)
    assert launch.findings == ()
    assert launch.finished
    return launch


def mask_of(lanes):
    return int((1 << LANES[lanes]).sum())


@pytest.mark.parametrize("configuration", [(1, 1), (3, 33), (80, 1024)])
def test_add(configuration):
    x, y = RANDOM.random((2, 5001), np.float32)
    z = np.zeros_like(x)
    launch = run("add", configuration, x, y, z, x.size)
    assert np.array_equal(z, x + y)
    assert [buffer.bytes_written for buffer in launch.buffers] == [0, 0, z.nbytes]


def test_threads_and_blocks_count_along_x_first():
    out = np.zeros((12, 60), np.uint32)
    run("indices", ((2, 3, 2), (5, 4, 3)), out)
    assert np.array_equal(out, np.arange(12)[:, None] * 100 + np.arange(60) % 32)


def test_transpose():
    x, y = RANDOM.random((37, 50)).astype(np.float16), np.zeros((50, 37), np.float16)
    run("transpose", ((4, 3), (16, 16)), x, y, 37, 50)
    assert np.array_equal(y, x.T)


def test_a_fence_and_a_ticket_hand_data_to_the_last_block():
    x, total = RANDOM.integers(-99, 99, 1000, np.int32), np.zeros(1, np.int32)
    run("sum", (8, 128, 16), x, np.zeros(8, np.int32), np.zeros(1, np.uint32), total, x.size)
    assert total[0] == x.sum()


def test_volatile_accesses_of_a_warp_keep_in_step():
    x, total = RANDOM.integers(-99, 99, 64, np.int32), np.zeros(1, np.int32)
    run("sum_in_step", (1, 64), x, total)
    assert total[0] == x.sum()


def test_histogram():
    x, counts = RANDOM.integers(0, 256, 5000, np.uint8), np.zeros(256, np.uint32)
    run("histogram", (4, 256), x, counts, x.size)
    assert np.array_equal(counts, np.bincount(x, minlength=256))


def test_a_loop_of_compare_and_swap_may_begin_with_a_plain_load():
    x, result = RANDOM.integers(0, 99, 128, np.uint32) * 2 + 1, np.ones(1, np.uint32)
    run("product", (2, 64), x, result)
    assert result[0] == x.prod(dtype=np.uint32)


def test_a_block_can_wait_for_a_later_one():
    values = np.zeros(6, np.int32)
    run("chain", (6, 64), values, np.zeros(6, np.uint32))
    assert values.tolist() == [32, 16, 8, 4, 2, 1]


def test_lanes_part_at_a_branch_and_meet_again_after_it():
    out = np.zeros((32, 8), np.uint32)
    run("masks", (1, 32), out)
    for lane, row in enumerate(out.tolist()):
        last_pass = mask_of(lane // 8 * 8 <= LANES) * (lane >= 8)
        sides = [mask_of(lane % 2 == LANES % 2), last_pass, mask_of((LANES < 10) == (lane < 10))]
        after_return = [mask_of(LANES < 24), 1, 23000 + sum(range(24))] if lane < 24 else [0, 0, 0]
        assert row == [2**32 - 1, 2**32 - 1, *sides, *after_return]


def test_shuffles():
    out = np.zeros((4, 32), np.int32)
    run("shuffles", (1, 32), out)
    up, down = np.where(LANES % 8 >= 3, LANES - 3, LANES), np.where(LANES % 8 < 5, LANES + 3, LANES)
    assert np.array_equal(out, [LANES // 16 * 16 + 3, up, down, LANES ^ 5])


def test_cooperative_groups():
    out = np.zeros((64, 4), np.uint32)
    run("groups", (1, 64), out)
    for t, row in enumerate(out.tolist()):
        tile = range(t // 8 * 8, t // 8 * 8 + 8)
        votes = sum(1 << rank for rank, other in enumerate(tile) if other % 3 == 0)
        leader = next(other for other in tile if (other % 3 == 0) == (t % 3 == 0))
        assert row == [t // 8 * 100 + (t % 8 + 2 * (t % 8 < 6)), votes, leader, t % 32 // 4 * (t % 4 == 1)]


def test_atomic_operations():
    i, u = np.int32([0, -99, 99, 0, -1, 0]), np.zeros(3, np.uint32)
    f, h, long, t = np.zeros(1, np.float32), np.zeros(1, np.float16), np.zeros(1, np.int64), np.arange(64)
    run("atomics", (1, 64), i, u, f, h, long)
    assert i.tolist() == [-t.sum(), 13, -50, 31, -32, np.bitwise_xor.reduce(t * t)]
    assert u.tolist() == [64 % 10, -64 % 10, 2**31 + 63]
    assert (f[0], h[0], long[0]) == (32, 64, t.sum() << 33)


def test_threads_may_store_one_value_and_share_a_word():
    x, signs, found = RANDOM.standard_normal(96, np.float32), np.zeros(96, np.uint8), np.zeros(1, np.int32)
    run("any_negative", (1, 96), x, signs, found)
    assert np.array_equal(signs, x < 0)
    assert found[0] == 1


@pytest.mark.parametrize(
    ("configuration", "words"),
    [
        (8, "needs blocks and threads"),
        ((8, 4096), "2048"),
        (((300, 300), 1), "65535"),
        ((1, 32, -1), "bytes"),
    ],
)
def test_a_wrong_configuration(configuration, words):
    with pytest.raises(ArgumentError, match=words):
        module().shuffles[configuration](np.zeros(128, np.int32))


def test_the_time_is_called_uncalibrated():
    x = np.ones(4096, np.float32)
    launch = run("add", (4, 256), x, x, x.copy(), x.size)
    assert "uncalibrated" in str(launch)
    assert launch.report_entry()["calibrated"] is False


def test_a_history_follows_a_value_through_ub():
    x = np.arange(32 * 32, dtype=np.float16).reshape(32, 32)
    history = run("transpose", ((2, 2), (16, 16)), x, np.zeros_like(x), 32, 32).history("y", 3 * 32 + 20)
    assert f"It comes from `x[{20 * 32 + 3}]`" in str(history)


def test_an_overflow_is_traced_to_its_inputs():
    x = np.float32([1, 2, 3e38, 4])
    with acl.capture_findings():
        (finding,) = module().add[1, 32](x, x.copy(), np.zeros_like(x), 4).findings
    assert (finding.kind, finding.facts["index"]) == ("non-finite", 2)


def test_verify_takes_a_function_that_launches_threads():
    def launches(x, y):
        z = np.empty_like(x)
        module().add[2, 64](x, y, z, x.size)
        return z

    assert verify(launches, lambda x, y: x + y, dtypes="float32", max_size=300).passed
    with pytest.raises(ArgumentError, match="Pass a function"):
        verify(module().add, lambda x, y: x + y)


def test_the_manuals_example():
    run_examples(ROOT / "docs/simt.md")


def test_ways_to_name_an_array():
    out = np.zeros(32, np.int32)
    run("forms", (1, 32, 128), out)
    assert np.array_equal(out, (3 - LANES // 8) * 8 + 1 + 200 + 10_000 * (31 - LANES))


def test_a_volatile_load_sees_the_stores_of_its_warp():
    out = np.zeros(32, np.int32)
    run("neighbours", (1, 32), out)
    assert np.array_equal(out, LANES ^ 1)


def test_blocks_may_set_one_flag():
    found = np.zeros(1, np.int32)
    run("any_positive", (3, 32), np.ones(96, np.float32), found)
    assert found[0] == 1


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("clang++"), reason="clang++ is not installed")
def test_clang_builds_all_of_the_950s_headers_too(monkeypatch):
    monkeypatch.setenv("CXX", "clang++")
    headers = "".join(
        f'#include "{one}"\n' for one in ("kernel_operator.h", "c_api/asc_simd.h", "simt_api/asc_simt.h")
    )
    kernel = kernels.compile(
        headers + "__global__ void count(int* x) { asc_atomic_add(x, threadIdx.x); }"
    ).count
    total = np.zeros(1, np.int32)
    assert kernel[2, 64](total).ok and total[0] == 2 * sum(range(64))
