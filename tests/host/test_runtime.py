"""Devices, contexts, memory, streams and events, with CANN's statuses."""

import gc
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_float, c_int, c_int32, c_uint64, c_void_p

import numpy as np
import pytest

import ascendlab
from ascendlab import acl
from ascendlab.acl import DeviceArray
from ascendlab.emulator.runtime.streams import DEPTH, Task
from ascendlab.errors import ArgumentError, AscendLabError
from ascendlab.spec import abi
from tests.host.helpers import kinds

TO_DEVICE, TO_HOST, ON_DEVICE = 1, 2, 3
DATA = np.arange(1, 9, dtype=np.float32)


def created(function, *arguments):
    handle = c_void_p()
    assert function(byref(handle), *arguments) == 0
    return handle.value


def malloc(size):
    acl.current().ready()
    return created(acl.aclrtMalloc, size, 0)


def queued_copy(stream=None):
    source, target = DeviceArray.from_numpy(DATA), DeviceArray(8, np.float32)
    assert acl.aclrtMemcpyAsync(target, 32, source, 32, ON_DEVICE, stream) == 0
    return source, target


def live(backend):
    return [block.size for block in backend.emulator.memory.allocations() if not block.freed]


def test_initialising_and_finalising_twice(found):
    calls = [acl.aclInit(None), acl.aclInit(None), acl.aclFinalize(), acl.aclFinalize(), acl.aclInit(None)]
    assert calls == [0, 100002, 0, 100037, 0]
    assert found == []


def test_the_configuration_file(found, tmp_path):
    config = tmp_path / "配置 acl.json"
    assert acl.aclInit(config) == 100003
    config.write_text("{")
    assert acl.aclInit(config) == 100006
    config.write_text('{"defaultDevice": {"default_device": "0"}}', encoding="utf-8-sig")
    assert acl.aclInit(config) == 0
    assert acl.aclrtMalloc(c_void_p(), 8, 0) == 0


def test_the_device_is_counted_and_contexts_are_per_thread(found):
    assert acl.aclrtMalloc(c_void_p(), 8, 0) == 107002
    assert [acl.aclrtSetDevice(1), acl.aclrtSetDevice(0), acl.aclrtSetDevice(0)] == [107001, 0, 0]
    context = created(acl.aclrtGetCurrentContext)
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(acl.aclrtMalloc, c_void_p(), 8, 0).result() == 107002
        assert "no context" in thread.submit(acl.aclGetRecentErrMsg).result()
        assert thread.submit(acl.aclrtSetCurrentContext, context).result() == 0
        assert thread.submit(acl.aclrtMalloc, c_void_p(), 8, 0).result() == 0
    assert [acl.aclrtDestroyContext(None), acl.aclrtDestroyContext(context)] == [100000, 107002]
    assert [acl.aclrtResetDevice(0), acl.aclrtGetDevice(c_int32())] == [0, 0]
    assert [acl.aclrtResetDevice(0), acl.aclrtGetDevice(c_int32())] == [0, 107002]


def test_a_stream_belongs_to_its_context(found):
    stream = acl.Stream()
    created(acl.aclrtCreateContext, 0)
    assert [acl.aclrtSynchronizeStream(stream), acl.aclrtDestroyStream(stream)] == [107003, 107003]
    assert acl.aclrtDestroyStream(None) == 100000


def test_recent_messages_come_newest_first_and_once(found):
    acl.aclrtSetDevice(5), acl.aclrtFree(None)
    newest, oldest = acl.aclGetRecentErrMsg().splitlines()
    assert "aclrtFree" in newest and "no device 5" in oldest
    assert acl.aclGetRecentErrMsg() is None
    assert [acl.aclrtPeekAtLastError(0), acl.aclrtGetLastError(0), acl.aclrtGetLastError(0)] == [
        100000,
        100000,
        0,
    ]


def test_allocation_statuses(found):
    address = malloc(10)
    assert address % 64 == 0
    assert [acl.aclrtMalloc(c_void_p(), size, 0) for size in (0, 1 << 50, -1)] == [100000, 207001, 207001]
    assert acl.aclrtMalloc(None, 8, 0) == 100000
    assert [acl.aclrtFree(address + 4), acl.aclrtFreeHost(address), acl.aclrtFree(DATA.ctypes.data)] == [
        107000
    ] * 3
    assert [acl.aclrtFree(address), acl.aclrtFree(address)] == [0, 107000]
    assert found[-1].kind == "use-after-free"
    assert [place.label for place in found[-1].related] == ["allocated here", "freed here"]


def test_copy_statuses(found):
    address, host = malloc(32), np.zeros(64, np.float32)
    assert acl.aclrtMemcpy(None, 0, None, 0, 99) == 0
    assert acl.aclrtMemcpy(None, 32, host, 32, TO_DEVICE) == 100000
    assert acl.aclrtMemcpy(address, 32, host, 32, 6) == 100000
    assert acl.aclrtMemcpy(address, 16, host, 32, TO_DEVICE) == 107000
    assert acl.aclrtMemcpy(address, 32, 0x1000, 32, TO_DEVICE) == 107000
    found.clear()
    assert acl.aclrtMemcpy(address, 32, DATA, 32, TO_HOST) == 0
    assert acl.aclrtMemcpy(host, 256, address, 64, TO_HOST) == 0
    assert acl.aclrtMemcpy(host, 256, address, 68, TO_HOST) == 107000
    assert kinds(found) == [
        ("invalid-argument", "warning"),
        ("out-of-bounds", "warning"),
        ("out-of-bounds", "error"),
    ]
    assert host[:8].tolist() == DATA.tolist()


@pytest.mark.parametrize("size", [100, 40 << 20])
def test_reused_memory_is_zero_again(backend, size):
    seen, host = set(), np.ones(size, np.uint8)
    while (address := malloc(size)) not in seen:
        seen.add(address)
        assert acl.aclrtMemset(address, size, 7, size) == acl.aclrtFree(address) == 0
    assert acl.aclrtMemcpy(host, size, address, size, TO_HOST) == 0
    assert not host.any()


def test_a_forgotten_sync_reads_stale_data(found):
    source, target = queued_copy()
    assert source.numpy().tolist() == DATA.tolist() and found == []
    assert not target.numpy().any()
    [finding] = found
    assert (finding.kind, finding.severity, finding.file[-15:]) == (
        "missing-sync",
        "error",
        "test_runtime.py",
    )
    assert "target.numpy()" in finding.place.text and "aclrtMemcpyAsync" in finding.related[0].text
    acl.synchronize()
    assert target.numpy().tolist() == DATA.tolist() and len(found) == 1


def test_a_copy_is_asynchronous_only_with_pinned_memory(backend, found):
    source, host = DeviceArray.from_numpy(DATA), np.zeros(8, np.float32)
    assert acl.aclrtMemcpyAsync(host, 32, source, 32, TO_HOST, None) == 0
    assert host.tolist() == DATA.tolist()
    pinned = created(acl.aclrtMallocHost, 32)
    assert acl.aclrtMemcpyAsync(pinned, 32, source, 32, TO_HOST, None) == 0
    assert list((c_float * 8).from_address(pinned)) == [0] * 8
    acl.synchronize()
    assert list((c_float * 8).from_address(pinned)) == DATA.tolist()
    assert found == []
    assert acl.aclrtMemcpyAsync(pinned, 32, host, 32, 0, None) == 207000


@pytest.mark.parametrize("ordered", [False, True])
def test_only_an_event_orders_two_streams(found, ordered):
    first, second, last = acl.Stream(), acl.Stream(), DeviceArray(8, np.float32)
    source, middle = queued_copy(first)
    if ordered:
        event = created(acl.aclrtCreateEvent)
        assert acl.aclrtRecordEvent(event, first) == acl.aclrtStreamWaitEvent(second, event) == 0
    acl.aclrtMemcpyAsync(last, 32, middle, 32, ON_DEVICE, second)
    second.synchronize()
    assert last.numpy().tolist() == (DATA * ordered).tolist()
    if ordered:
        middle.numpy()
    assert kinds(found) == [("missing-sync", "error")] * (not ordered)


def test_events_can_be_polled_and_timed(found):
    acl.current().ready()
    start, end, status, elapsed = (
        created(acl.aclrtCreateEvent),
        created(acl.aclrtCreateEvent),
        c_int(),
        c_float(-1),
    )
    acl.aclrtRecordEvent(start, None)
    source, target = queued_copy()
    acl.aclrtRecordEvent(end, None)
    assert acl.aclrtEventElapsedTime(elapsed, start, end) == 507006
    found.clear()
    assert [acl.aclrtQueryEventStatus(end, status) or status.value for _ in range(2)] == [0, 1]
    assert acl.aclrtEventElapsedTime(elapsed, start, end) == 0 and elapsed.value > 0
    assert target.numpy().tolist() == DATA.tolist() and found == []


def test_freeing_memory_that_queued_work_uses(found):
    source, target = DeviceArray.from_numpy(DATA), malloc(32)
    acl.aclrtMemcpyAsync(target, 32, source, 32, ON_DEVICE, None)
    assert acl.aclrtFree(target) == 0
    assert kinds(found) == [("use-after-free", "error")]


@pytest.mark.parametrize(("mode", "later_ran"), [(0, [1]), (1, [])])
def test_a_failed_task_is_reported_once_by_the_next_sync(backend, mode, later_ran):
    stream, ran = acl.Stream(), []
    acl.aclrtSetStreamFailureMode(stream, mode)
    for run in (lambda: 507015, lambda: ran.append(1) or 0):
        backend.emulator.streams.enqueue(
            backend.emulator.contexts.stream(stream._as_parameter_), Task("k", run)
        )
    assert [acl.aclrtSynchronizeStream(stream), acl.aclrtSynchronizeStream(stream)] == [507015, 0]
    assert ran == later_ran


def test_a_kernel_is_judged_by_what_it_really_touches(backend, found):
    x, y = DeviceArray.from_numpy(DATA), DeviceArray(8, np.float32)
    spans = [(array.address, array.address + 32) for array in (x, y)]

    def run():
        task.reads, task.writes = spans[:1], spans[1:]
        return 0

    task = Task("kernel", run, spans, spans, exact=False)
    backend.emulator.streams.enqueue(backend.emulator.contexts.stream(0), task)
    x.numpy()
    assert found == []
    y.numpy()
    assert kinds(found) == [("missing-sync", "error")]


def test_an_interrupt_crosses_the_c_call(backend):
    def interrupted():
        raise KeyboardInterrupt

    backend.ready()
    backend.emulator.streams.enqueue(backend.emulator.contexts.stream(0), Task("kernel", interrupted))
    with pytest.raises(KeyboardInterrupt):
        acl.aclrtSynchronizeStream(None)
    assert acl.aclrtSynchronizeStream(None) == 0


def test_a_stream_that_is_never_waited_for_stays_bounded(backend):
    array = DeviceArray(8, np.uint8)
    for value in range(DEPTH + 50):
        acl.aclrtMemsetAsync(array, 8, value, 8, None)
    assert len(list(backend.emulator.streams.pending())) == DEPTH
    acl.synchronize()
    assert array.numpy()[0] == (DEPTH + 49) % 256


def test_handles_free_themselves_but_not_under_queued_work(backend, found):
    source, target = queued_copy()
    del source
    assert live(backend) == [32, 32]
    acl.synchronize()
    assert live(backend) == [32]
    assert target.numpy().tolist() == DATA.tolist()
    target.close()
    assert live(backend) == [] and found == []
    with pytest.raises(ArgumentError, match="closed"):
        target.numpy()


def test_handles_dropped_behind_a_long_queue_are_freed_in_batches(backend, found, monkeypatch):
    searches, search = [], backend.emulator.addresses_in_use
    monkeypatch.setattr(backend.emulator, "addresses_in_use", lambda: searches.append(1) or search())
    for _ in range(400):
        queued_copy()
    assert len(searches) < 150
    acl.synchronize()
    assert live(backend) == [] and found == []


def test_handles_survive_a_cell_that_tears_the_device_down(found):
    array, stream = DeviceArray.from_numpy(DATA), acl.Stream()
    assert acl.aclrtResetDeviceForce(0) == acl.aclFinalize() == 0
    del stream
    gc.collect()
    assert ascendlab.ops.add(array.numpy(), DATA).tolist() == (2 * DATA).tolist()
    assert found == []


def test_a_leak_is_a_note(found):
    malloc(100)
    acl.aclFinalize()
    assert kinds(found) == [("leak", "note")] and "100 bytes" in found[0].message


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: acl.aclrtMemcpy(np.zeros(2), 64, np.zeros(8), 64, 0), "`dst` holds only 16 bytes"),
        (lambda: acl.aclrtMemcpy(np.zeros(8)[::2], 8, np.zeros(8), 8, 0), "row-major"),
        (lambda: acl.aclrtMemcpy(b"constant", 8, np.zeros(8), 8, 0), "not bytes"),
        (lambda: acl.aclrtMalloc(c_int32(), 8, 0), "needs a ctypes.c_void_p"),
        (lambda: acl.aclrtMalloc(8, 0), "takes 3 arguments"),
        (lambda: acl.aclrtSetDevice("0"), "int32_t deviceId"),
        (lambda: acl.aclrtSetDevice(1 << 40), "does not fit"),
        (lambda: acl.aclCreateTensorDesc(0, 3, [1, 2], 2), "`dims` holds only 2 elements"),
        (lambda: acl.aclnnTanhGetWorkspaceSize(DATA, DATA, c_uint64(), c_void_p()), "takes a handle"),
        (lambda: acl.Scalar(300, np.int8), "does not fit"),
        (lambda: acl.Tensor(["a"]), "no element type"),
        (lambda: DeviceArray((2, -1), np.float32), "not a shape"),
        (lambda: np.asarray(DeviceArray(2, np.float32)), "cannot read device memory"),
    ],
)
def test_python_values_that_c_could_not_survive(backend, call, complaint):
    with pytest.raises(ArgumentError, match=complaint):
        call()


@pytest.mark.parametrize("junk", ["null", "unmapped", "huge", "stale", "foreign", "other kind"])
def test_no_argument_crashes_any_call(backend, found, junk):
    with ascendlab.use("cpu", "Ascend310P3"):
        foreign = acl.Scalar(1)
    stale = acl.aclCreateIntArray([1], 1)
    acl.aclDestroyIntArray(stale)
    for name, function in abi.FUNCTIONS.items():
        if function.header == abi.EMULATOR_HEADER:
            continue
        backend.ready()
        pointers = {
            "null": 0,
            "unmapped": 0x1008,
            "huge": 2**64 - 8,
            "stale": stale,
            "foreign": foreign._as_parameter_,
        }
        pointer = pointers.get(junk, None if junk == "null" else acl.aclCreateBoolArray([True], 1))
        number = -1 if junk == "huge" else 1
        arguments = [
            pointer if abi.ctype(c_type) is c_void_p else number for c_type, _ in function.parameters
        ]
        result = getattr(acl, name)(*arguments)
        takes_handle = any(abi.pointee(c_type) in abi.STRUCTS for c_type, _ in function.parameters)
        if (
            takes_handle
            and junk not in ("null", "other kind")
            and function.returns in ("aclError", "aclnnStatus")
        ):
            assert result != 0, name
    assert {finding.kind for finding in found} >= {"invalid-argument"}


def test_the_switch(monkeypatch):
    before = acl.current()
    with ascendlab.use("cpu", soc="ascend310b4") as board:
        mode, array = c_int(), DeviceArray.from_numpy(DATA)
        assert (acl.aclrtGetSocName(), acl.aclrtGetRunMode(mode), mode.value) == (
            "Ascend310B4",
            0,
            acl.ACL_DEVICE,
        )
    assert acl.current() is before
    assert array.numpy().tolist() == DATA.tolist()
    monkeypatch.setenv("ASCENDLAB_SOC", "Ascend310B4")
    with ascendlab.use("CPU") as again:
        assert again is board
    for arguments in (["gpu"], ["cpu", "Ascend910B"]):
        with pytest.raises(AscendLabError):
            ascendlab.use(*arguments)
    assert acl.current() is before


def test_a_missing_function_is_refused_by_name():
    with pytest.raises(AttributeError, match="`aclnnSinh` is not emulated"):
        _ = acl.aclnnSinh
