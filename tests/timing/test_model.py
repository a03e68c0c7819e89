"""The timing model, against times worked out by hand and against what must hold for any launch."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ascendlab
from ascendlab import acl
from ascendlab.acl.backend import EmulatedBackend
from ascendlab.errors import ArgumentError
from ascendlab.spec.architectures import A950
from ascendlab.spec.chips import DEFAULT_CHIP, MIB, Speeds
from ascendlab.trace.events import PIPES, Kind
from tests.timing.samples import events_of, launch, stream

ROUND = Speeds(
    launch_ns=1000,
    dispatch_ns=10,
    warm_start_ns=500,
    cold_start_ns=1000,
    read_latency_ns=100,
    l2_read_rate=128,
    hbm_read_rate=64,
    write_latency_ns=50,
    write_rate=256,
    hbm_bandwidth=512,
    l2_bandwidth=1e9,
    queue_call_cycles=0,
    issue_cycles=4,
    operation_cycles=0,
    scalar_load_cycles=20,
    scalar_store_cycles=5,
    scalar_wait_cycles=10,
    line_read_ns=30,
    line_write_ns=60,
)
A_MESSAGE = (50 + 100 + 10) / 1000
"""From core to core: a write, a read, and the scalar unit's return to work."""


def by_hand(done, **changes):
    """Its timeline on a chip whose cycle is a nanosecond."""
    return replace(done, chip=replace(done.chip, speeds=ROUND, clock_mhz=1000, **changes)).timeline()


def lengths(timeline, indices):
    return (1000 * (timeline.end - timeline.start)[indices]).tolist()


def test_one_tile_passes_through_three_pipes_in_turn():
    done = stream(tiles=1)
    timeline, (load, store), (exp,) = by_hand(done), events_of(done, "DataCopy"), events_of(done, "Exp")
    assert lengths(timeline, [load, exp, store]) == pytest.approx([100 + 256, 22 + 128, 50 + 64])
    assert timeline.waited_for[[load, exp, store]].tolist() == [-1, load, exp]
    assert timeline.estimated_us == pytest.approx((1000 + 1000 + 4 + 356 + 150 + 114 + 10) / 1000)


@pytest.mark.parametrize(("buffers", "period"), [(1, 356 + 300), (2, 356)])
def test_a_second_buffer_lets_the_slowest_pipe_set_the_pace(buffers, period):
    done = stream(buffers=buffers, passes=2)
    starts = by_hand(done).start[events_of(done, "DataCopy")[::2]]
    assert 1000 * np.diff(starts) == pytest.approx(period)


def test_double_buffering_gains_little_when_memory_is_the_limit():
    single, double = (stream(blocks=48, tiles=6, tile=8192, buffers=count).timeline() for count in (1, 2))
    assert double.bottleneck.name == "memory"
    assert 1 <= single.estimated_us / double.estimated_us < 1.15


def test_cores_share_the_bandwidth():
    done = stream(blocks=16)
    assert by_hand(done).pipes_us["MTE2"] == pytest.approx(16 * 8 * 16384 / 512 / 1000)


@pytest.mark.parametrize(
    ("x", "y", "z", "stride", "cycles"),
    [
        (0, 0x10100, 0x20000, 1, 86),
        (0, 0x10000, 0x14100, 1, 150),
        (0, 0x10100, 0x10100, 1, 86),
        (0, 0x10100, 0x8020, 1, 135),
        (0, 0, 0x20000, 1, 86),
    ],
)
def test_bank_conflicts_cost_what_the_vendor_measured(x, y, z, stride, cycles):
    done = launch("adds", x, y, z, stride, 1)
    assert lengths(by_hand(done), events_of(done, "Add")) == pytest.approx([cycles], abs=1.01)


@pytest.mark.parametrize(("stride", "least"), [(8, 4), (16, 8)])
def test_a_block_stride_piles_reads_into_few_groups(stride, least):
    done = launch("adds", 0, 0x10100, 0x20000, stride, 1)
    (cycles,) = lengths(by_hand(done), events_of(done, "Add"))
    assert least <= round(cycles - 22) / 64 <= least + 1  # The other source may share a group too.


def as_950(done):
    """The same events, priced by hand for an Ascend 950."""
    return by_hand(done, architecture=A950)


@pytest.mark.parametrize(
    ("y", "stride", "repeat", "lost"),
    [(0x10100, 1, 2, 0), (0x10000, 1, 2, 0), (0, 1, 1, 0), (0x10100, 8, 5, 3), (0x10100, 16, 8.5, 6.5)],
)
def test_the_ascend_950s_banks_mind_strides_and_not_addresses(y, stride, repeat, lost):
    done = launch("adds", 0, y, 0x20000, stride, 1)
    timeline, add = as_950(done), events_of(done, "Add")
    assert lengths(timeline, add) == pytest.approx([30 + 64 * repeat])
    assert 1000 * timeline.conflict_us[add] == pytest.approx([64 * lost])


def test_only_a_vector_call_behind_another_overlaps():
    done = stream(tiles=1, passes=2)
    chip = replace(
        done.chip, architecture=A950, clock_mhz=1000, speeds=replace(ROUND, vector_overlap_share=0.25)
    )
    timeline = replace(done, chip=chip).timeline()
    assert lengths(timeline, events_of(done, "Exp")) == pytest.approx([30 + 256, 0.75 * (30 + 256)])


@pytest.mark.parametrize(
    ("offset", "size", "gap", "paid"),
    [(0, 512, 512, 512), (8, 512, 512, 1024), (0, 64, 448, 256), (0, 64, 0, 64), (0, 512, 256, 768)],
)
def test_short_and_misaligned_bursts_pay_for_more(offset, size, gap, paid):
    done = launch("rows", np.zeros(1 << 15, np.float32), offset, 64, size, gap, 1, 0)
    assert lengths(by_hand(done), events_of(done, "DataCopyPad")) == pytest.approx([100 + paid])


@pytest.mark.parametrize(("barrier", "later"), [(0, 128), (1, 100 + 128)])
def test_queued_copies_hide_their_latency_and_find_their_data_in_l2(barrier, later):
    done = launch("rows", np.zeros(4096, np.float32), 0, 1, 16384, 0, 3, barrier)
    assert lengths(by_hand(done), events_of(done, "DataCopyPad")) == pytest.approx([356, later, later])


def test_data_that_does_not_fit_in_l2_is_read_again():
    done = launch("rows", np.zeros(4096, np.float32), 0, 1, 16384, 0, 3, 0)
    assert (by_hand(done).bytes_from_l2, by_hand(done, l2_bytes=8192).bytes_from_l2) == (32768, 0)


def on_device(length=32768):
    return [acl.DeviceArray.from_numpy(np.zeros(length, np.float32)) for _ in "xz"]


def found_in_l2(arrays, **options):
    timeline = stream(arrays=arrays, **options).timeline()
    return timeline.bytes_from_l2 / timeline.bytes_read


def test_data_is_cold_after_a_host_copy_and_warm_on_a_relaunch(backend):
    x, z = on_device()
    assert [found_in_l2([x, z]), found_in_l2([x, z]), found_in_l2([z, x])] == [0, 1, 1]
    x.copy_from(np.ones(32768, np.float32))
    assert [found_in_l2([x, z]), found_in_l2([x, z], bypass=1)] == [0, 0]


def test_a_bypassing_read_leaves_nothing_in_l2(backend):
    arrays = on_device()
    assert [found_in_l2(arrays, bypass=1), found_in_l2(arrays), found_in_l2(arrays)] == [0, 0, 1]


def test_numpy_arguments_are_always_cold():
    arrays = [np.zeros(32768, np.float32) for _ in "xz"]
    assert [found_in_l2(arrays), found_in_l2(arrays)] == [0, 0]


def test_l2_holds_only_what_fits_and_evicts_the_oldest():
    with ascendlab.use(EmulatedBackend(replace(DEFAULT_CHIP, l2_bytes=MIB // 2))):
        first, second, third, large = on_device(), on_device(), on_device(), on_device(MIB // 8)
        assert [found_in_l2(each) for each in (first, second, first, third, first, second)] == [
            0,
            0,
            1,
            0,
            1,
            0,
        ]
        assert [found_in_l2(large, tiles=32), found_in_l2(large, tiles=32), found_in_l2(second)] == [0, 0, 0]
        assert [found_in_l2(large), found_in_l2(large)] == [0, 1]  # Only the part that is touched counts.


def test_blocks_beyond_the_cores_wait_for_a_free_one():
    done = stream(blocks=5, tiles=32)
    timeline = done.timeline(cores=4)
    assert timeline.core_start[3] < timeline.core_end[0] < timeline.core_start[4]
    assert timeline.bottleneck.name == "imbalance" and "multiple of 4" in timeline.bottleneck.advice
    assert timeline.estimated_us > 1.7 * done.timeline().estimated_us


def test_a_barrier_holds_every_core_for_the_slowest():
    done = launch("meet", blocks=3)
    timeline, last = by_hand(done), events_of(done, "Duplicate", core=1)[-1]
    for core in range(3):
        delay = timeline.start[events_of(done, "Abs", core)] - timeline.end[last]
        assert delay == pytest.approx(A_MESSAGE, abs=0.02)
    assert timeline.waited_for[events_of(done, "SyncAll", core=0)[-1]] == last


def test_vector_cores_wait_for_their_cube_core():
    done = launch("mixed", np.zeros(32768, np.float32), blocks=30)
    timeline = by_hand(done)
    for block in (0, 29):
        (copy,) = events_of(done, "DataCopy", 3 * block)
        (fill,) = events_of(done, "Duplicate", 3 * block + 2)
        assert timeline.start[fill] - timeline.end[copy] == pytest.approx(A_MESSAGE, abs=0.02)
    assert timeline.core_start[3 * 24] > timeline.core_end[2]


def test_the_scalar_unit_waits_for_every_vector_instruction_before_it_touches_ub():
    done = launch("row_by_row", 8)
    starts = by_hand(done).start[events_of(done, "Muls")]
    assert 1000 * np.diff(starts) == pytest.approx(23 + 10 + 20 + 4)


def test_two_loads_of_one_expression_overlap():
    done = launch("in_pairs", 8)
    starts = by_hand(done).start[events_of(done, "SetValue")]
    assert 1000 * np.diff(starts) == pytest.approx(20 + 5 + 5)


@pytest.mark.parametrize(("calls", "held_back"), [(30, 0), (100, 100 - 32 - 1)])
def test_a_full_queue_holds_back_the_next_copy(calls, held_back):
    done = launch("long_then_copy", np.zeros(8, np.float32), calls)
    timeline, first = by_hand(done), events_of(done, "Duplicate")[0]
    delay = 1000 * (timeline.start[events_of(done, "DataCopy")] - timeline.start[first])
    assert delay == pytest.approx(held_back * (22 + 128) + 4 if held_back else calls * 4)


@pytest.mark.parametrize(("apart", "period"), [(16, 8 * 60), (512, 1)])
def test_cores_take_turns_at_a_line_that_they_share(apart, period):
    done = launch("crumbs", np.zeros(1024, np.float32), apart, 4, blocks=8)
    ends = by_hand(done).end[events_of(done, "DataCopyPad")]
    assert 1000 * np.diff(ends) == pytest.approx(max(period, 21))


def test_time_is_given_by_line_and_against_the_roofline():
    done = stream(tiles=8, passes=4)
    timeline = by_hand(done)
    first, second = timeline.lines[:2]
    assert "Exp(" in done.sources[first.file].splitlines()[first.line - 1]
    assert (first.call, first.pipe, first.us) == ("Exp", "V", pytest.approx(32 * 0.150))
    assert (second.call, second.pipe, second.us) == ("DataCopy", "MTE2", pytest.approx(8 * 0.356))
    assert (timeline.roofline.set_by, timeline.roofline.us) == (
        "memory",
        pytest.approx(8 * 16384 / 512 / 1000),
    )
    assert f"Look first at line {first.line} (`Exp`" in timeline.bottleneck.advice
    assert f"takes {timeline.estimated_us / 0.256:.0f} times its roofline" in timeline.bottleneck.advice
    heavy = by_hand(stream(tiles=1, passes=96)).roofline
    assert (heavy.set_by, heavy.us) == ("the vector units", pytest.approx(96 * 128 / 48 / 1000))


def test_each_capped_core_is_extrapolated_by_its_own_losses():
    done = stream(blocks=2, tiles=100, tile=1024, extra=200)
    events = done.trace.events
    kept = [events[events["core"] == core] for core in range(2)]
    lost = tuple(len(one) - 500 for one in kept)
    cut = replace(done.trace, events=np.concatenate([one[:500] for one in kept]), lost_by_core=lost)
    assert replace(done, trace=cut).timeline().core_end == pytest.approx(done.timeline().core_end, rel=0.03)


def test_the_clock_changes_arithmetic_and_not_memory():
    done = stream()
    fast, slow = done.timeline(clock_mhz=2000).pipes_us, done.timeline(clock_mhz=1000).pipes_us
    assert (slow["V"], slow["MTE2"]) == pytest.approx((2 * fast["V"], fast["MTE2"]))
    assert done.timeline() is done.timeline()


@pytest.mark.parametrize(
    "wrong", [{"cores": 0}, {"cores": 2.5}, {"clock_mhz": "fast"}, {"clock_mhz": np.nan}]
)
def test_a_senseless_override_is_refused(wrong):
    with pytest.raises(ArgumentError, match=next(iter(wrong))):
        launch("nothing").timeline(**wrong)


def test_a_capped_trace_is_extrapolated_and_says_so():
    done = stream(blocks=4, tiles=200, tile=1024)
    events = done.trace.events
    kept = np.concatenate([events[events["core"] == core][:500] for core in range(4)])
    timeline = replace(done, trace=replace(done.trace, events=kept)).timeline()
    assert timeline.partial and not done.timeline().partial and "first 2,000 of" in timeline.caveat
    assert timeline.estimated_us == pytest.approx(done.timeline().estimated_us, rel=0.03)
    assert timeline.pipes_us == pytest.approx(done.timeline().pipes_us, rel=0.03)


@pytest.mark.parametrize(
    ("make", "name", "words"),
    [
        (lambda: launch("nothing"), "launch", "too small"),
        (lambda: stream(blocks=1000, tiles=1, tile=64), "launch", "at most 48 blocks"),
        (lambda: stream(blocks=4, extra=40), "imbalance", "evenly"),
        (lambda: stream(tiles=32, buffers=1, passes=4), "waiting", "two buffers"),
        (lambda: stream(tiles=100, tile=384, buffers=1, passes=6), "waiting", "larger tiles first"),
        (lambda: stream(tiles=32, passes=10), "V", "1 of 48 cores"),
        (lambda: stream(tiles=200, tile=512), "MTE2", "2,048 bytes"),
        (
            lambda: launch("adds", 0, 0x10000, 0x20000, 1, 100),
            "V",
            "43% of that is lost to UB bank conflicts",
        ),
        (lambda: launch("row_by_row", 1000), "S", "stops 999 times for the vector unit"),
        (
            lambda: launch("crumbs", np.zeros(1024, np.float32), 16, 50, blocks=20),
            "MTE3",
            "20 cores take turns",
        ),
        (lambda: launch("scalar_loop", np.zeros(4096, np.float32), 4096), "S", "GetValue"),
        (lambda: launch("rows", np.zeros(1 << 16, np.float32), 8, 64, 512, 512, 50, 0), "MTE2", "misaligned"),
    ],
)
def test_the_bottleneck_is_named(make, name, words):
    bottleneck = make().timeline().bottleneck
    assert bottleneck.name == name and words in bottleneck.advice


def test_what_the_model_cannot_know_is_said():
    for soc, calibrated, words in (("Ascend310P3", False, "uncalibrated"), ("Ascend310B4", True, "rough")):
        with ascendlab.use("cpu", soc=soc):
            timeline = stream(blocks=2).timeline()
        assert timeline.calibrated == calibrated and words in timeline.caveat


@settings(max_examples=30)
@given(
    blocks=st.sampled_from([1, 3, 48, 50]),
    tiles=st.integers(1, 6),
    tile=st.sampled_from([8, 200, 4096]),
    buffers=st.integers(1, 3),
    passes=st.integers(1, 3),
    ahead=st.integers(0, 1),
)
def test_what_holds_for_any_launch(blocks, tiles, tile, buffers, passes, ahead):
    done = stream(blocks, tiles, tile, buffers + ahead, passes, ahead=ahead)
    timeline, events = done.timeline(), done.trace.events
    work, waited = events["kind"] == Kind.WORK, timeline.waited_for >= 0
    assert (timeline.end[timeline.waited_for[waited]] <= timeline.end[waited]).all()
    assert timeline.roofline.us < timeline.estimated_us
    assert timeline.end.max() == pytest.approx(timeline.estimated_us)
    assert timeline.estimated_us * 1000 > timeline.bytes_read / done.chip.speeds.hbm_bandwidth
    assert timeline.bytes_read == timeline.bytes_written == blocks * tiles * tile * 4
    for core in (0, blocks - 1):
        lanes = [
            work & (events["core"] == core) & (events["pipe"] == PIPES.index(p))
            for p in ("MTE2", "V", "MTE3")
        ]
        for lane, each in zip(lanes, (1, passes, 1), strict=True):
            assert (timeline.start[lane][1:] >= timeline.end[lane][:-1]).all()
            assert timeline.tile[lane].tolist() == np.repeat(range(tiles), each).tolist()
        loads, sums, stores = lanes
        assert (timeline.end[loads] <= timeline.start[sums][::passes]).all()
        assert (timeline.end[sums][passes - 1 :: passes] <= timeline.start[stores]).all()
