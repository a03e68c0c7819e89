"""Launching from Python: arguments, isolation, output and the trace."""

import dataclasses
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from ascendlab import acl, kernels, use
from ascendlab.errors import ArgumentError, AscendLabError
from ascendlab.trace.events import PIPES, Kind
from tests.kernels.harness import HEADER, compiled, run

SOURCE = r"""
namespace plan {
struct Inner { int16_t low; float scale = 1.5f; };
typedef struct { uint8_t flag; uint64_t big; } Unnamed;
struct Outer {
    __aicore__ uint32_t Twice() const { return 2 * count; }
    static constexpr int kIgnored = 3;
    uint32_t count, other;
    Inner inner;
    int32_t dims[2][2];
    Unnamed extra;
    bool last;
};
}
struct Plain { uint32_t a; float b; };
extern "C" __global__ __aicore__ void by_value(__gm__ int64_t* out, const plan::Outer t, half h, int8_t small, bool yes) {
    const int64_t values[] = {t.Twice(), t.other, t.inner.low, int(t.inner.scale * 100), t.dims[1][0],
                              t.extra.flag, int64_t(t.extra.big), t.last, int(float(h) * 100), small, yes};
    for (int i = 0; i < 11; ++i) out[i] = values[i];
}
extern "C" __global__ __aicore__ void by_macro(GM_ADDR out, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(Plain);
    GET_TILING_DATA(data, tiling);
    *(__gm__ float*)out = (int32_t)data.a + data.b;
}
__global__ __vector__ void increment(__gm__ int32_t* x, __gm__ int32_t* y, int32_t n) {
    for (int i = 0; i < n; ++i) y[i] = x[i] + 1;
}
template <typename T, int N>
__global__ __vector__ void fill(__gm__ T* out, T value) { for (int i = 0; i < N; ++i) out[i] = value; }
__global__ __aicore__ void takes_enum(__gm__ int32_t* out, RoundMode mode) { *out = static_cast<int32_t>(mode); }
__global__ __aicore__ void greet() { printf("核 %d of %d: %.1f\n", GetBlockIdx(), GetBlockNum(), half(0.5)); }
__global__ __mix__(1, 2) void mixed() { printf("%s%d ", ASCEND_IS_AIC ? "c" : "v", GetBlockIdx()); }
__global__ __aicore__ void null_pointer(GM_ADDR x) {
    printf("before\n");
    *x = 1;  // crash
}
__global__ __aicore__ void spins() {
    while (true) {}  // timeout
}
__global__ __aicore__ void floods() {
    for (;;) printf("%1000d\n", 0);
}
__global__ __aicore__ void copy_through(GM_ADDR x, GM_ADDR z, uint32_t rounds) {
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
    pipe.InitBuffer(queue, 1, 64);
    GlobalTensor<half> xGm, zGm;
    xGm.SetGlobalBuffer((__gm__ half*)x + 32 * GetBlockIdx());
    zGm.SetGlobalBuffer((__gm__ half*)z + 32 * GetBlockIdx());
    for (uint32_t i = 0; i < rounds; ++i) {
        auto tile = queue.AllocTensor<half>();
        DataCopy(tile, xGm, 32);
        queue.EnQue(tile);
        tile = queue.DeQue<half>();
        DataCopy(zGm, tile, 32);
        queue.FreeTensor(tile);
    }
    queue.AllocTensor<half>();
}
__global__ __aicore__ void convert(__gm__ float* x, __gm__ half* h, __gm__ float* back, int32_t n) {
    for (int i = 0; i < n; ++i) back[i] = h[i] = x[i];
}
"""
OUTER = {
    "count": 21,
    "other": 4_000_000_000,
    "inner": {"low": -7, "scale": 0.25},
    "dims": [[1, 2], [3, 4]],
    "extra": {"flag": 200, "big": 1 << 40},
    "last": True,
}


def children():
    """But for the front end, which stays for the next source."""
    return [one for one in psutil.Process().children() if "front_end" not in " ".join(one.cmdline())]


def test_a_bare_kernel_runs_with_no_include():
    assert (
        kernels.compile('extern "C" __global__ __aicore__ void my_first_kernel() {}').my_first_kernel[1]().ok
    )


def test_scalars_and_nested_structs_arrive_as_the_compiler_laid_them_out():
    out = np.zeros(11, np.int64)
    run(SOURCE, "by_value", out, OUTER, 0.5, yes=True, small=-128)
    assert out.tolist() == [42, 4e9, -7, 25, 3, 200, 2**40, 1, 50, -128, 1]


def test_an_enum_takes_its_number():
    out = np.zeros(1, np.int32)
    run(SOURCE, "takes_enum", out, 4)
    assert out[0] == 4


def test_a_dataclass_fills_the_struct_behind_a_tiling_pointer():
    out = np.zeros(1, np.float32)
    plain = dataclasses.make_dataclass("Plain", ["a", "b"])(3, 0.5)
    assert run(SOURCE, "by_macro", out, None, plain).ok
    assert out[0] == 3.5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"out": np.zeros(11, np.float32)}, "`out` points at int64_t, and was given an array of float32"),
        ({"out": [0.0]}, "`out` points at global memory, and was given a list"),
        ({"small": 128}, "holds -128 to 127, not 128"),
        ({"small": 1.0}, "1.0 is not an integer"),
        ({"h": 1e6}, "too large"),
        ({"h": "1"}, "`h` is one half, and was given a str"),
        ({"t": 3}, "`t` is a struct"),
        ({"t": OUTER | {"cuont": 1}}, "`t` has no field cuont"),
        ({"t": OUTER | {"inner": {"low": 1}}}, "`t.inner` needs a value for scale"),
        ({"t": OUTER | {"dims": [0] * 5}}, "`t.dims` has room for 4"),
        ({"t": OUTER | {"count": -1}}, "`t.count` is a uint32_t"),
        ({"typo": 1}, "has no parameter `typo`"),
    ],
)
def test_a_wrong_argument_is_named(change, message):
    good = {"out": np.zeros(11, np.int64), "t": OUTER, "h": 1, "small": 1, "yes": False}
    with pytest.raises(ArgumentError, match=message):
        run(SOURCE, "by_value", **good | change)


@pytest.mark.parametrize("blocks", [0, -1, 65536, 2.0])
def test_a_wrong_number_of_blocks_is_refused(blocks):
    with pytest.raises(ArgumentError, match="from 1 to 65535"):
        compiled(SOURCE).greet[blocks]()


def test_only_a_simt_kernel_takes_threads():
    with pytest.raises(ArgumentError, match="takes only a number of blocks"):
        compiled(SOURCE).greet[8, None]()


def test_strided_aliased_and_read_only_arrays():
    grid = np.arange(12, dtype=np.int32).reshape(3, 4)
    run(SOURCE, "increment", grid[:, 1], grid[:, 1], 3)
    assert grid.tolist() == [[0, 2, 2, 3], [4, 6, 6, 7], [8, 10, 10, 11]]
    frozen, out = np.frombuffer(bytes(12), np.int32), np.zeros(3, np.int32)
    run(SOURCE, "increment", frozen, out, 3)
    assert out.tolist() == [1, 1, 1]
    with pytest.raises(ArgumentError, match="`y`, whose array is read-only"):
        run(SOURCE, "increment", out, frozen, 3)


def test_a_template_is_specialized_before_it_runs():
    fill, out = compiled(SOURCE).fill, np.zeros(4, np.float16)
    with pytest.raises(ArgumentError, match="specialize"):
        fill[1](out, 2)
    fill.specialize(np.float16, 3)[1](out, 2.5)
    assert out.tolist() == [2.5, 2.5, 2.5, 0]


def test_an_enqueued_kernel_has_not_run_until_the_stream_is_awaited(found):
    x, stream = acl.DeviceArray.from_numpy(np.int32([5])), acl.Stream()
    compiled(SOURCE).increment.enqueue(1, stream, x, x, 1)
    assert x.numpy() == 5
    assert [finding.kind for finding in found] == ["missing-sync"]
    stream.synchronize()
    assert x.numpy() == 6


def test_an_input_that_was_never_sent_is_reported():
    launch = run(SOURCE, "copy_through", acl.DeviceArray(32, np.float16), np.zeros(32, np.float16), 1)
    finding, _ = launch.findings  # The other is the leak in its last line.
    assert (finding.kind, finding.message) == (
        "uninitialized",
        "`copy_through` reads `x`, which nothing has written",
    )
    assert finding.related[0].token == "DataCopy"


def test_a_raw_write_just_past_the_end_is_seen():
    launch = run(SOURCE, "increment", np.ones(8, np.int32), np.zeros(5, np.int32), 8)
    assert [(f.kind, f.message) for f in launch.findings] == [
        ("out-of-bounds", "an access through a pointer writes outside `y`")
    ]


def test_printf_reaches_stdout_in_core_order(capsys):
    assert (
        run(SOURCE, "greet", blocks=2).output == "核 0 of 2: 0.5\n核 1 of 2: 0.5\n" == capsys.readouterr().out
    )


def test_a_mixed_kernel_runs_on_one_cube_and_two_vector_cores_a_block():
    assert run(SOURCE, "mixed", blocks=2).output == "c0 v0 v1 c1 v2 v3 "


def test_a_crash_costs_one_launch():
    launch = run(SOURCE, "null_pointer", None)
    (finding,) = launch.findings
    assert finding.place.text.endswith(f"// {finding.kind}") and not launch.finished
    assert launch.output == "before\n"
    assert run(SOURCE, "greet").ok and not children()


def test_what_only_cpu_debug_mode_allows_crashes_only_its_launch(found):
    source = """#ifdef ASCENDC_CPU_DEBUG
    #include <cstdlib>
    __aicore__ int64_t Deeper(volatile int64_t n) { return Deeper(n + 1) + n; }
    __global__ __aicore__ void recursion() { printf("%d", Deeper(0)); }
    __global__ __aicore__ void exits() { exit(3); }
    #endif"""
    module = kernels.compile(HEADER + source, defines={"ASCENDC_CPU_DEBUG": 1})
    assert [(finding.kind, finding.line) for finding in module.recursion[1]().findings] == [("crash", 5)]
    assert [finding.kind for finding in module.exits[1]().findings] == ["crash"]


def test_endless_loops_are_stopped_and_their_output_is_bounded(found, capsys):
    module = kernels.compile(HEADER + SOURCE, timeout=0.2)
    (finding,) = module.spins[8]().findings
    assert finding.place.text.endswith(f"// {finding.kind}")
    flood = module.floods[1]()
    assert flood.findings[0].kind == "timeout" and len(flood.output) < 2 << 20 and "cut off" in flood.output


def test_buffers_are_listed_in_the_order_of_the_parameters(backend):
    marks = compiled(
        "__global__ __aicore__ void marks(GM_ADDR a, GM_ADDR b) { AscendC::GlobalTensor<float> t;"
        " t.SetGlobalBuffer((__gm__ float*)b); t.SetValue(0, 1);"
        " t.SetGlobalBuffer((__gm__ float*)a); t.SetValue(0, 1); }"
    ).marks
    arrays = [acl.DeviceArray(16, np.float32) for _ in range(2)]
    for first, second in (arrays, arrays[::-1]):
        assert [buffer.name for buffer in marks[1](first, second).buffers] == ["a", "b"]


def test_an_interrupt_ends_the_launch_and_its_process(found, request):
    # A shell starts its background jobs with this signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    spins = compiled(SOURCE).spins
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        spins[1]()
    assert not children()
    assert compiled(SOURCE).greet[1]().ok and found == []


def test_a_kernel_dies_with_its_parent(tmp_path):
    (tmp_path / "k.asc").write_text('extern "C" int printf(const char*, ...), fflush(void*), getpid();\n'
        '__global__ void k() { printf("%d\\n", getpid()); fflush(0); for (;;) {} }')  # fmt: skip
    script = "import ascendlab; ascendlab.kernels.load('k.asc', defines={'ASCENDC_CPU_DEBUG': 1}).k[1]()"
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE) as parent:
        status = Path(f"/proc/{int(parent.stdout.readline())}/stat")
        parent.kill()
    for _ in range(100):
        if not status.exists() or status.read_text().split()[2] == "Z":
            return
        time.sleep(0.05)
    pytest.fail("the kernel outlived its parent")


def test_launches_leak_no_descriptors():
    run(SOURCE, "greet")
    before = len(os.listdir("/proc/self/fd"))
    for _ in range(20):
        run(SOURCE, "greet")
    assert len(os.listdir("/proc/self/fd")) <= before


def test_the_trace_holds_each_copy_with_its_core_bytes_and_line():
    x = np.arange(64, dtype=np.float16)
    launch = run(SOURCE, "copy_through", x, np.zeros_like(x), 1, blocks=2)
    start = {buffer.name: buffer.address for buffer in launch.buffers}
    events = launch.trace.events
    copies = [
        (e["core"], PIPES[e["pipe"]], e["size"], e["ranges"][int(PIPES[e["pipe"]] == "MTE2")]["address"])
        for e in events[events["kind"] == Kind.WORK]
    ]
    assert copies == [
        (core, pipe, 64, start[name] + 64 * core)
        for core in (0, 1)
        for pipe, name in (("MTE2", "x"), ("MTE3", "z"))
    ]
    site = launch.trace.sites[events[events["kind"] == Kind.WORK][0]["site"]]
    assert launch.sources[site.file].split("\n")[site.line - 1].strip() == "DataCopy(tile, xGm, 32);"


def test_checks_go_on_past_the_traces_cap():
    x = np.ones(32 * 2000, np.float16)
    launch = run(SOURCE, "copy_through", x, x.copy(), 200, blocks=2000)
    assert launch.trace.partial and len(np.unique(launch.trace.events["core"])) == 2000
    assert [finding.kind for finding in launch.findings] == ["leak"]  # From the kernel's last line.


def test_half_converts_as_numpy_does():
    halves = np.arange(0x7C01, dtype=np.uint16).view(np.float16).astype(np.float32)
    between = (halves[:-1] + halves[1:]) / 2
    x = np.concatenate(
        [
            halves,
            between,
            np.nextafter(between, 0),
            -np.nextafter(between, 9e9),
            [65519.9, 65520, 1e-10, 1e30],
        ],
        dtype=np.float32,
    )
    h, back = np.zeros(x.shape, np.float16), np.zeros_like(x)
    run(SOURCE, "convert", x, h, back, len(x))
    with np.errstate(over="ignore"):
        assert h.tobytes() == x.astype(np.float16).tobytes()
    assert back.tobytes() == h.astype(np.float32).tobytes()


def test_an_array_of_another_backend_is_refused():
    with use("cpu", "Ascend910B3"):
        foreign = acl.DeviceArray(1, np.int32)
    with pytest.raises(ArgumentError, match="lives on .*910B3"):
        run(SOURCE, "increment", foreign, foreign, 1)


def test_without_a_compiler_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(AscendLabError, match="apt install g"):
        kernels.compile("__global__ void k() {}")
