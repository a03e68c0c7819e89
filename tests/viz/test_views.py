"""What each view says about launches whose answers can be worked out by hand."""

import base64
import io
import json
import re
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ascendlab import acl, kernels, ops, viz
from ascendlab.errors import ArgumentError
from ascendlab.trace import Launch
from ascendlab.viz import spans, window
from ascendlab.viz.sketch import Sketch
from ascendlab.viz.theme import DARK, LIGHT
from tests.kernels.harness import compiled, run
from tests.viz import samples

KEYS = ("ArrowRight", "ArrowDown", "w", "f", "+", "End", "ArrowUp", "ArrowLeft", "Home", "-")
OF_A_LAUNCH = (viz.pipeline, viz.stepper, viz.access_map, viz.tiling)


@pytest.fixture(scope="module")
def launch():
    return samples.add()[0]


@pytest.fixture(scope="module")
def unusual(tmp_path_factory):
    launches = samples.unusual()
    file = tmp_path_factory.mktemp("saved") / "我的 launch"
    launches["overruns"].save(file)
    a = np.ones((40, 40), np.float16)
    with ops.launches() as ran:
        ops.addmm(a, a, a, via="kernel")
    return launches | {"saved": Launch.load(file), "cube": next(r for r in ran if "matmul" in r.kernel)}


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 9)), max_size=8))
def test_spans_agree_with_counting(pieces):
    starts = np.array([start for start, _ in pieces], int)
    ends = starts + np.array([length for _, length in pieces], int)
    depth = np.array([((starts <= at) & (at < ends)).sum() for at in range(50)])
    assert np.array_equal(spans.merged(starts, ends), spans.runs(depth >= 1))
    assert np.array_equal(spans.covered(starts, ends, 2), spans.runs(depth >= 2))
    assert np.array_equal(spans.gaps(starts, ends, 0, 50), spans.runs(depth == 0))


def test_access_map_marks_gaps_overlaps_and_wrong_results():
    launch, z, expected = samples.add(2048, 4, stride=384)
    z[7] += 1
    view = viz.access_map(launch, got=z, expected=expected)
    assert "384 never written: [1664:2048]." in view.summary
    assert "384 written by several cores: [384:512], [768:896], [1152:1280]." in view.summary
    assert "385 wrong: [7:8], [1664:2048]." in view.summary
    assert view.state["element"] == 7
    detail = view.set(element=400)._detail()
    assert "core 0" in detail and "core 1" in detail and "DataCopy(zGm[at], c, tile);" in detail


def test_access_map_follows_strides_and_overruns(unusual):
    assert "128 never written: [48:64], [112:128]" in viz.access_map(unusual["columns"]).summary
    assert "24 outside the buffer: [1000:1024]" in viz.access_map(unusual["saved"]).summary
    assert "62 never written: [1:16], [17:64]" in viz.access_map(unusual["raw"]).summary


def test_a_capped_trace_claims_no_gap():
    launch = run(samples.SOURCE, "scalars", np.ones(4096, np.float32), 200, blocks=1)
    assert "4,032 never written" in viz.access_map(launch).summary
    object.__setattr__(launch.trace, "total_events", 5000)
    summary = viz.access_map(launch).summary
    assert "never written" not in summary and "kept 200 of 5,000 events" in summary


def test_stepper_follows_a_buffer_round_its_cycle(launch):
    view = viz.stepper(launch, core=1)
    states = [re.search("  inX: .*", view.set(step=step).summary)[0] for step in (3, 4, 6, 8, 10, 15)]
    tile = "x[512:640]"
    firsts = ["free", "allocated", f"allocated, {tile}", f"in queue, {tile}", f"taken out, {tile}", "free"]
    assert states == [f"  inX: {first} | free" for first in firsts]
    assert "of 67" in view.summary  # 3 InitBuffer calls, and 16 calls for each of 4 tiles.
    assert "搬入 &lt;b&gt;x&lt;/b&gt; &amp; $y$" in view.set(step=6)._detail()


def test_stepper_names_static_tensors(unusual):
    assert "Abs works on 64 elements from in to out." in viz.stepper(unusual["static"], step=4).summary


def test_pipeline_says_what_a_bar_waited_for():
    one, two = (samples.add(1 << 15, 1, tile=8192, buffers=buffers)[0] for buffers in (1, 2))
    view = viz.pipeline({"one": one, "two": two}, run="one", bar=5)
    assert "Tile 1 on MTE2: DataCopy moves 16,384 bytes from x[8192:16384]" in view.summary
    assert "free buffer of inX (AllocTensor, line 17), which Add of tile 0" in view.summary
    assert re.findall("Advice for <code>(.*?)<", viz.pipeline({"one": one, "two": two})._detail()) == [
        "one",
        "two",
    ]
    assert "Tile 0 on V: Add" in view.set(**view._key("w")).summary
    assert "waited for its own pipe" in view.set(run="two", bar=5).summary


def test_pipeline_follows_a_wait_from_a_vector_core_to_the_cube_core(unusual):
    view = viz.pipeline(unusual["mixed"], core=4, bar=2)
    assert "cube core 1, MTE2: 1 instruction" in view.summary
    assert "from x[256:384]" in view.summary and "on cube core 1." in view.summary
    assert "moves 1,024 bytes from x[0:512] to L1" in view.set(**view._key("w")).summary


def test_tiling_of_the_plan_and_of_the_launch_agree():
    x = np.ones(40_001, np.float32)
    with ops.launches() as ran:
        ops.add(x, x.copy(), via="kernel")
    tile = ops.tiling.vector_tiling(len(x), x.dtype).tile_length
    planned = viz.tiling(
        length=len(x), dtype=np.float32, cores=48, tile=tile, share_bytes=512
    ).summary.splitlines()
    observed = viz.tiling(ran[0]).summary.splitlines()
    assert planned[1] == observed[1] == "  cores 0–43: 512 + 384 = 896"
    assert planned[2] == observed[2] and planned[-1] == observed[-1]


def test_tilings_explain_tails_and_overflows(unusual):
    assert "104 elements = 208 bytes = 6 blocks + 16 bytes" in viz.tiling().summary
    assert re.findall(r"= (\d+)\n", viz.tiling(length=1025).summary) == ["272", "272", "272", "209"]
    assert "240,000 of 196,608 bytes: 43,392 too many" in viz.tiling(tile=20000).summary
    assert "120,000 of 196,608 bytes (61%)" in viz.tiling(tile=20000, buffers=1).summary
    assert "too many to draw" in viz.tiling(length=1 << 30, tile=16).summary
    assert "the next buffer does not fit" in viz.tiling(unusual["overflows"]).summary
    matmul = viz.matmul_tiling(300, 64, 520, base_m=256, base_n=256, cores=4, split="turns").summary
    assert "6 tiles of up to 256 × 256 on 4 cores, 1 or 2 each" in matmul
    assert "L0C: 262,144 of 131,072 bytes: 131,072 too many" in matmul


def test_host_view_pairs_work_with_calls_on_each_route(backend):
    x = np.ones(64, np.float16)
    summary = viz.host(
        {via: lambda via=via: ops.add(x, x, via=via) for via in ("kernel", "aclnn", "om")}
    ).summary
    for call, task in (("<<<1>>>", "add_kernel"), ("aclnnAdd", "aclnnAdd"), ("aclopExecuteV2", "Add")):
        assert f"{call}: queues {task} on stream 1 and returns at once\n" in summary
        assert f"aclrtSynchronizeStream: waits for {task}\n" in summary


def test_host_view_counts_the_calls_that_it_lists(backend):
    def run():
        acl.aclDataTypeSize(0)
        acl.aclrtSynchronizeDevice()

    assert "2 calls (1 listed), 0 tasks" in viz.host(run).summary
    assert "2 calls, 0 tasks" in viz.host(run, show="all").summary


def test_host_view_shows_a_missing_wait(found):
    stream, x = acl.Stream(), acl.Tensor(np.ones(8, np.float32))
    z = acl.Tensor(np.ones(8, np.float32))
    view = viz.host(lambda: (acl.run_aclnn("aclnnTanh", x, z, stream=stream), z.numpy()))
    assert "nothing waits for it" in view.summary and "aclrtMemcpy [missing-sync]" in view.summary


CONSTANTS = """
// constexpr int A = 9;
#define MACRO 1  // 宏
constexpr int A = (1 +
    2), B = A * 10;
extern "C" __global__ __aicore__ void show(uint32_t n) { printf("%d %d %d %d %d", A, B, MACRO, __LINE__, n); }
"""


def test_explore_slides_constants_and_parameters():
    printed = []

    def start(kernel, n):
        assert n < 3, "too large"
        printed.append((launch := kernel[1](n)).output)
        return launch

    view = viz.explore(start, kernel=compiled(CONSTANTS).show, A=[3, 5], MACRO=[1, 7], n=range(4))
    view.set(A=5, MACRO=7, n=2)
    assert printed == ["3 30 1 8 0", "5 50 7 8 2"]
    assert "A=3, MACRO=1, n=0: about" in view.summary and "A=5, MACRO=7, n=2: about" in view.summary
    assert "It fails with AssertionError: too large" in view.set(n=3).summary
    assert view.figure().get_figheight() > 0


def test_constants_of_a_file_change_in_a_copy(tmp_path):
    (tmp_path / "two.h").write_text("constexpr int TWO = 2;")
    text = '\ufeff#include "kernel_operator.h"\r\n#include "two.h"\r\nconst int N = 1;\r\n'
    file = tmp_path / "核 函数.asc"
    file.write_bytes(f'{text}__global__ __aicore__ void k() {{ AscendC::printf("%d", N * TWO); }}'.encode())
    kernel = kernels.load(file).k
    assert (kernel.with_constants(N=21)[1]().output, kernel[1]().output) == ("42", "2")
    with pytest.raises(ArgumentError, match="no constant `TWO`"):
        kernel.with_constants(TWO=3)


@pytest.mark.parametrize("draw", OF_A_LAUNCH)
def test_any_launch_is_drawn_and_takes_keys_and_clicks(unusual, draw):
    for name, launch in unusual.items():
        view = draw(launch)
        assert launch.finished or "stopped" in view.summary, name
        for key in KEYS:
            view.set(**view._key(key))._detail()
        sketch = view._sketch(DARK)
        for x, y in ((130, 45), (400, 80), (794, 70), (836, 70)):
            view.set(**sketch.changes_at(x, y))
        assert draw(launch, **json.loads(json.dumps(view.state))).summary == view.summary, name
        assert len(Image.open(io.BytesIO(sketch.png(0.5))).getcolors(1 << 20)) > 8, name


def test_a_displayed_view_leaves_a_small_figure_and_drives_its_controls(launch):
    view = viz.pipeline({"前 앞": launch})
    data, _ = view._repr_mimebundle_()
    assert data["text/plain"] == view.summary
    assert 2_000 < len(base64.b64decode(data["image/png"])) < 50_000
    frame, before = view._frame, view._frame.canvas.png
    frame.controls["core"].chooser.index = 2
    assert view.state["core"] == 2 and frame.canvas.png != before
    assert view.set(zoom=4) and frame.controls["zoom"].box.value == "4×"
    assert "[1] in the picture is 앞." in frame.canvas.detail


def test_text_can_be_read_in_both_themes():
    def luminance(colour):
        channels = np.frombuffer(bytes.fromhex(colour[1:]), np.uint8) / 255
        return ((channels + 0.055) / 1.055) ** 2.4 @ (0.2126, 0.7152, 0.0722) + 0.05

    for theme in (LIGHT, DARK):
        for ink in (theme.ink, theme.muted, theme.bad, theme.doubtful):
            low, high = sorted((luminance(ink), luminance(theme.paper)))
            assert high / low >= 4.5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda launch: viz.pipeline(None), "draws a launch, and was given a NoneType"),
        (lambda launch: viz.pipeline({}), "From 1 to 4 launches"),
        (lambda launch: viz.stepper(launch, core=4), "from 0 to 3"),
        (lambda launch: viz.access_map(launch, buffer="w"), "It can be 'x', 'y', 'z'"),
        (lambda launch: viz.access_map(launch, got=np.ones(2048)), "both `got` and `expected`"),
        (
            lambda launch: viz.access_map(launch, got=np.ones(5), expected=np.ones(5)),
            "no buffer of that length",
        ),
        (lambda launch: viz.tiling(1000), "by name"),
        (lambda launch: viz.tiling(dtype=np.int8), "It can be 'float16', 'float32'"),
        (lambda launch: viz.tiling(launch, tile=64), "no setting `tile`"),
        (lambda launch: viz.matmul_tiling(base_m=20), "multiples of 16"),
        (lambda launch: viz.host(launch), "takes a function"),
        (lambda launch: viz.explore(lambda tile: launch, tile=128), "needs a list"),
        (lambda launch: viz.explore(lambda tile: launch, size=[1]), "cannot take them"),
        (lambda launch: viz.explore(lambda tile: None, tile=[1]), "must return a launch"),
    ],
)
def test_bad_arguments_are_named(launch, call, message):
    with pytest.raises(ArgumentError, match=message):
        call(launch)


def test_a_refused_change_leaves_the_view_as_it_was(launch):
    view = viz.stepper(launch, step=9)
    with pytest.raises(ArgumentError):
        view.set(core=2, step=1000)
    assert view.state == {"core": 0, "step": 9}


COPIES = """__global__ __aicore__ void copies(__gm__ half* x, __gm__ half* z, uint32_t tail, uint32_t room) {
    TPipe pipe; TBuf<> buffer; pipe.InitBuffer(buffer, room);
    GlobalTensor<half> xGm, zGm; xGm.SetGlobalBuffer(x); zGm.SetGlobalBuffer(z);
    for (uint32_t i = 0; i < 2; ++i) {
        const uint32_t at = 256 * GetBlockIdx() + 128 * i, count = at == 128 ? tail : 128;
        DataCopy(buffer.Get<half>(), xGm[at], count);
        PipeBarrier<PIPE_ALL>();
        DataCopy(zGm[at], buffer.Get<half>(), count);
        PipeBarrier<PIPE_ALL>();
    }
}"""


def copies(tail=128, room=256):
    return compiled(COPIES).copies[2](np.ones(512, np.float16), np.zeros(512, np.float16), tail, room)


def test_the_tiling_of_a_launch_opens_on_the_copy_that_was_truncated(found):
    view = viz.tiling(copies(tail=104))
    assert view.state["selected"] == 1 and "moves only 96 of the 104 elements" in view.summary
    assert "moves only" not in view.set(selected=3).summary


def test_an_overflow_is_drawn_to_scale(found):
    view = viz.tiling(copies(room=196608 + 19648))
    with mock.patch.object(Sketch, "bars", autospec=True) as bars:
        view.figure()
    memory, claim = (call.args[2] - call.args[1] for call in bars.call_args_list[-2:])
    assert claim / memory == pytest.approx(1.1, abs=0.001)


def test_explore_keeps_the_findings_of_a_function_that_fails(found):
    def start(tail):
        if not (launch := copies(tail)).ok:
            raise AssertionError
        return launch

    summary = viz.explore(start, tail=[128, 104]).set(tail=104).summary
    assert "AssertionError: raise AssertionError" in summary and "error[copy-truncated]" in summary
    with pytest.raises(AssertionError):
        viz.explore(start, tail=[104])
    assert [finding.kind for finding in found] == ["copy-truncated"]


def test_the_stepper_and_the_access_map_open_on_the_fault(found, tmp_path):
    copies(tail=104).save(tmp_path / "saved")
    for launch in (copies(tail=104), Launch.load(tmp_path / "saved")):
        view = viz.stepper(launch)
        assert (
            "step 6 of 9: DataCopy, line 8\nerror[copy-truncated]" in view.summary
        )  # The second pass's copy in.
        assert [view.set(**view._key("f")).state["step"] for _ in range(2)] == [8, 6]
        assert "error[" not in view.set(core=1).summary
        detail = viz.access_map(launch)._detail()
        assert "z[224]" in detail and "copy-truncated" in detail and "▶ 10</span>DataCopy(zGm" in detail


def test_the_stepper_names_a_call_that_failed_and_left_no_step(unusual):
    assert "Next, at line 14: error[ub-overflow]" in viz.stepper(unusual["overflows"]).summary


def shown(view):
    view._repr_mimebundle_()
    return view._frame


def test_the_wheel_zooms_about_the_pointer_and_a_drag_follows_it(launch):
    frame = shown(view := viz.pipeline(launch))
    left, _, right, _ = frame.canvas.axis
    frame._answer({"kind": "wheel", "by": 2, "x": left + 0.6 * (right - left)})
    assert window.bounds(view.state, 0, 1) == pytest.approx((0.45, 0.7), abs=1e-3)
    frame._answer({"kind": "drag", "by": (right - left) / 5})
    assert window.bounds(view.state, 0, 1) == pytest.approx((0.4, 0.65), abs=1e-3)
    frame._answer({"kind": "drag", "by": -1e6})
    assert window.bounds(view.state, 0, 1) == (0.75, 1)
    assert viz.pipeline(launch, **view.set(pan=2.5).state).state == view.state


def test_explore_sorts_its_sliders_takes_typed_values_and_keeps_the_zoom(found):
    view = viz.explore(lambda tile: samples.add(1 << 16, 1, tile=tile)[0], tile=[4096, 32768, 1024])
    frame = shown(view)
    assert view.state == {"tile": 4096} and frame.controls["tile"].chooser.value == 1
    frame.controls["view.zoom"].box.value = "4"
    for typed in ("32,768", "２０４８"):  # The first overflows UB.
        frame.controls["tile"].box.value = typed
    assert view.state == {"tile": 2048} and frame.controls["view.zoom"].box.value == "4×"
    frame.controls["tile"].box.value = "<many>"
    assert (
        "cannot be &#x27;&lt;many&gt;" in frame.canvas.refusal and frame.controls["tile"].box.value == "2048"
    )


def test_the_matmul_view_of_a_plan_is_that_of_its_launch():
    planned = viz.matmul_tiling(360, 200, 370, cores=4, base_m=64, base_n=64, base_k=64)
    observed = viz.matmul_tiling(planned._split.launch)
    assert np.array_equal(observed._tiles, planned._tiles) and observed._split.shape == (360, 200, 370)
    assert planned._tiles[[0, 3, 18, 35], 0].tolist() == [0, 2, 1, 3]  # The shares go down, and then across.
    assert f"{360 * 370 * 4 / 1024:.0f} KiB to GM" in observed.summary
    assert (
        "do not fit" in planned.set(base_m=256, base_n=256).summary and "131,072 too many" in planned.summary
    )
    assert "too long to emulate" in viz.matmul_tiling(4096, 4096, 4096).summary
    assert "wrote no product" in viz.matmul_tiling(copies()).summary
