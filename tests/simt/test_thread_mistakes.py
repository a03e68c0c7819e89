"""Each mistake of threads is found at its line, and names the threads."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

from ascendlab import acl, kernels

SOURCE = Path(__file__).with_name("wrong.asc")


@cache
def module():
    return kernels.load(SOURCE, timeout=0.3)


def findings_of(name, blocks=1):
    with acl.capture_findings():
        return module()[name][blocks, 64](np.arange(128, dtype=np.int32), np.zeros(128, np.int32)).findings


@pytest.mark.parametrize(
    ("name", "blocks", "kind", "words"),
    [
        (
            "no_barrier",
            1,
            "race",
            "thread 32 of block 0 writes element 32 of `tile`, which thread 31 of block 0 reads",
        ),
        (
            "plain_sum",
            1,
            "race",
            "thread 1 of block 0 reads element 0 of `y`, which thread 0 of block 0 writes",
        ),
        (
            "across_blocks",
            2,
            "race",
            "thread 3 of block 1 reads element 0 of `x`, which thread 0 of block 0 writes",
        ),
        (
            "no_fence",
            2,
            "race",
            "thread 0 of block 1 reads element 0 of `x`, which thread 0 of block 0 writes",
        ),
        ("fence_of_the_block", 2, "race", "thread 0 of block 1 reads element 0 of `x`"),
        ("both_write", 1, "race", "thread 1 of block 0 and thread 0 of block 0 both write element 0 of `y`"),
        (
            "no_block_index",
            2,
            "core-overlap",
            "thread 1 of block 1 and thread 1 of block 0 write the same value",
        ),
        ("counts_not_cleared", 1, "uninitialized", "updates element 0 of `counts`"),
        (
            "early_return",
            1,
            "deadlock",
            "thread 0 of block 0 waits at `asc_syncthreads`, but thread 50 of block 0",
        ),
        ("two_barriers", 1, "deadlock", "while thread 40 of block 0 waits at another"),
        (
            "no_guard",
            1,
            "out-of-bounds",
            "thread 63 of block 0 writes element 128 of `y`, which has 128 elements",
        ),
        ("far_out", 1, "out-of-bounds", "of `x`, which has 128 elements"),
        ("into_the_next_array", 1, "out-of-bounds", "thread 63 of block 0 reaches element 64 of `first`"),
        ("through_a_pointer", 1, "out-of-bounds", "writes element 64 of `first`"),
        ("own_array", 1, "out-of-bounds", "thread 40 of block 0 reaches element 4 of `recent`"),
        ("no_dynamic_size", 1, "out-of-bounds", "element 0 of `tile`, which has 0 elements"),
        ("lane_has_ended", 1, "uninitialized", "in thread 16 of block 0 asks for the value of thread 20"),
        ("too_many", 1, "thread-count", "started with 64 threads, and was compiled for at most 32"),
        ("no_room_for_the_cache", 1, "ub-overflow", "takes 225280 bytes of UB"),
        ("long_in_ub", 1, "unsupported", "int64_t in UB"),
        ("vector_astride", 1, "misaligned", "takes 16 bytes at once from byte 8 of `x`"),
        ("never_set", 1, "timeout", ""),
    ],
)
def test_a_mistake(name, blocks, kind, words):
    (finding,) = findings_of(name, blocks)
    assert finding.kind == kind
    assert words in finding.message
    assert finding.place.text.endswith("// here")
    assert all(place.text.endswith(("// and", "// here")) for place in finding.related)


@pytest.mark.parametrize(("name", "array"), [("no_second_barrier", "tile"), ("counts_read_early", "counts")])
def test_a_race_in_both_directions_is_one_finding(name, array):
    (finding,) = findings_of(name)
    assert (finding.kind, finding.severity, finding.facts["buffer"]) == ("race", "error", array)
    assert finding.facts["thread"] != finding.facts["other_thread"]


def test_volatile_data_still_needs_a_barrier_between_warps():
    (finding,) = findings_of("volatile_for_a_barrier")
    assert (finding.kind, finding.severity) == ("race", "warning")
    assert {finding.facts["thread"] // 32, finding.facts["other_thread"] // 32} == {0, 1}


def test_a_bound_above_the_chips_limit_is_refused():
    (finding,) = findings_of("too_high_a_bound")
    assert finding.kind == "thread-count" and "4096" in finding.message


def test_a_lost_update_is_not_also_called_repeated_work():
    assert [finding.kind for finding in findings_of("plain_histogram", 2)] == ["race"]


def test_a_thread_goes_on_after_a_load_just_outside():
    y = np.zeros(64, np.int32)
    with acl.capture_findings():
        (finding,) = module().reads_one_more[1, 64](np.arange(128, dtype=np.int32), y).findings
    assert (finding.kind, finding.facts["thread"]) == ("out-of-bounds", 63)
    assert y.all()
