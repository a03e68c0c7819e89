"""NumPy arrays as a launch's arguments: views of one array, and records."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ascendlab.errors import ArgumentError
from tests.kernels.harness import run

SOURCE = """
__global__ __vector__ void two(GM_ADDR a, int i, GM_ADDR b, int j) {
    ((__gm__ int32_t*)a)[i] = 100;
    ((__gm__ int32_t*)b)[j] = 200;
}
__global__ __vector__ void relay(__gm__ int32_t* a, __gm__ int32_t* b) { a[4] = 7; b[1] = b[0]; }
__global__ __vector__ void sum(__gm__ int32_t* a, __gm__ int32_t* b, __gm__ int32_t* z) { *z = a[1] + b[1]; }
__global__ __vector__ void put(__gm__ int32_t* a, __gm__ int32_t* b, int start, int i) {
    GlobalTensor<int32_t> gm;
    gm.SetGlobalBuffer(a + start);
    gm.SetValue(i, 1);
}
"""
VIEWS = [
    lambda x: x,
    lambda x: x.reshape(4, 4),
    lambda x: x[3:],
    lambda x: x[:9],
    lambda x: x[9:],
    lambda x: x[::2],
    lambda x: x[::-1],
    lambda x: x.reshape(4, 4).T,
    lambda x: x.view(np.uint32)[5:12],
]


@settings(max_examples=60)
@given(st.sampled_from(VIEWS), st.integers(0, 6), st.sampled_from(VIEWS), st.integers(0, 6))
def test_both_writes_arrive_as_numpy_would_make_them(first, i, second, j):
    x, expected = np.arange(16, dtype=np.int32), np.arange(16, dtype=np.int32)
    first(expected).flat[i], second(expected).flat[j] = 100, 200
    try:
        assert run(SOURCE, "two", first(x), i, second(x), j).ok
    except ArgumentError as error:
        assert "two values to one element" in str(error) and 100 not in expected
        assert not (first(x).flags.c_contiguous and second(x).flags.c_contiguous)
    else:
        assert x.tolist() == expected.tolist()


def test_a_write_is_seen_through_the_other_view():
    x = np.zeros(8, np.int32)
    run(SOURCE, "relay", x, x[4:])
    assert x.tolist() == [0, 0, 0, 0, 7, 7, 0, 0]


def test_overlapping_views_can_be_read_even_if_read_only():
    x, z = np.arange(4, dtype=np.int32).reshape(2, 2), np.zeros(1, np.int32)
    x.flags.writeable = False
    assert run(SOURCE, "sum", x, x.T, z).ok and z[0] == 1 + 2


@pytest.mark.parametrize("step", [1, 2])
def test_records_are_written(step):
    records = np.zeros(4, [("score", "i4"), ("index", "u4")])
    run(SOURCE, "two", records[::step], 0, records[::step], 3)
    assert records.tolist() == [(100, 0), *[(0, 0)] * (step - 1), (0, 200), *[(0, 0)] * (3 - step)]
    records.flags.writeable = False
    with pytest.raises(ArgumentError, match="`a`, whose array is read-only"):
        run(SOURCE, "two", records, 1, np.zeros(1, np.int32), 0)


def test_big_endian_records_are_converted():
    records = np.array([(1, 2), (3, 4)], [("score", ">i4"), ("index", ">u4")])
    run(SOURCE, "two", records, 0, records, 3)
    assert records.tolist() == [(100, 2), (3, 200)]


@pytest.mark.parametrize(
    ("a", "b", "start", "i", "severities"),
    [
        (slice(0, 4), slice(3, 64), 0, 3, []),
        (slice(0, 4), slice(3, 64), 0, 6, ["warning"]),
        (slice(0, 4), slice(3, 64), 1, 40, ["error"]),
        (slice(8, 64), slice(0, 10), 4, -5, ["error"]),
        (slice(0, 64), slice(4, 8), 4, 30, []),  # `a + 4` equals `b`, and is not held to its size.
    ],
)
def test_a_view_keeps_its_own_bounds(a, b, start, i, severities):
    x = np.zeros(64, np.int32)
    found = run(SOURCE, "put", x[a], x[b], start, i).findings
    assert [(one.kind, one.severity) for one in found] == [("out-of-bounds", one) for one in severities]
    for one in found:
        assert one.notes[0].startswith(f"`a` has {x[a].size} elements")
        assert one.place.label == f"writes element {start + i}"
