"""The runtime calls that the vendor's samples use beyond the lessons."""

import ctypes
import json
import threading
from ctypes import c_size_t, c_uint32, c_uint64, c_void_p

import numpy as np
import pytest

from ascendlab import acl
from ascendlab.acl import DeviceArray, Scalar, Tensor
from tests.host.helpers import kinds

X = np.arange(6, dtype=np.float32).reshape(2, 3)


def made(function, *before, after=()):
    handle = c_void_p()
    acl.check(function(*before, handle, *after))
    return handle.value


def description(shape):
    return acl.aclCreateTensorDesc(acl.ACL_FLOAT, len(shape), shape, acl.ACL_FORMAT_ND)


def buffers(*arrays):
    return [acl.aclCreateDataBuffer(array, array.nbytes) for array in arrays]


def test_v2_writes_the_real_shape_into_the_description(found):
    arrays, out = [*map(DeviceArray.from_numpy, (X[:, :1].copy(), X[0]))], DeviceArray(100, np.float32)
    result = description((-1, -1))
    call = ("Add", 2, [description((2, 1)), description((3,))], buffers(*arrays), 1, [result], buffers(out))
    assert acl.aclopCompileAndExecute(*call, None, 0, 0, None, None) == acl.ACL_ERROR_INVALID_PARAM
    acl.check(acl.aclopCompileAndExecuteV2(*call, None, 0, 0, None, None))
    acl.synchronize()
    assert [acl.aclGetTensorDescDim(result, axis) for axis in (0, 1)] == [2, 3]
    assert out.numpy()[:6].tolist() == [0, 1, 2, 3, 4, 5]


def test_a_model_that_the_program_compiles_serves_its_range(backend, found):
    ranged = description((-1,))
    acl.check(acl.aclSetTensorShapeRange(ranged, 1, [1, 3]))
    acl.check(acl.aclopCompile("Mul", 2, [ranged] * 2, 1, [ranged], None, 0, 0, None))
    x, out, longer = DeviceArray.from_numpy(X[1]), DeviceArray(3, np.float32), DeviceArray(4, np.float32)
    acl.run_model("Mul", [x, x], [out])
    acl.synchronize()
    assert out.numpy().tolist() == [9, 16, 25]
    with pytest.raises(acl.AclError, match="no loaded model"):
        acl.run_model("Mul", [longer, longer], [longer])


def test_the_profiler_says_that_it_records_nothing(backend, found):
    config = acl.aclprofCreateConfig([0], 1, 0, None, acl.ACL_PROF_TASK_TIME)
    acl.check(acl.aclprofMark(acl.aclprofCreateStamp()))
    acl.check(acl.aclprofInit("out", 3))
    assert [acl.aclprofStart(config), acl.aclprofStop(config), acl.aclprofFinalize()] == [0, 0, 0]
    assert kinds(found) == [("not-emulated", "warning")]
    assert acl.aclprofStart(config) == acl.ACL_ERROR_PROF_NOT_RUN


def test_a_callback_sees_the_earlier_work_and_wakes_its_thread(backend, found):
    x, seen, statuses, subscribed = Tensor(X), [], [], threading.Event()
    callback = ctypes.CFUNCTYPE(None, c_void_p)(lambda data: seen.append((data, x.numpy().sum())))
    assert acl.aclrtLaunchCallback(callback, 7, 1, None) == acl.ACL_ERROR_RT_STREAM_NO_CB_REG
    found.clear()
    process = backend.c.aclrtProcessReport
    thread = threading.Thread(target=lambda: subscribed.wait() and statuses.extend([process(-1), process(1)]))
    thread.start()
    acl.check(acl.aclrtSubscribeReport(thread.ident, None))
    subscribed.set()
    acl.run_aclnn("aclnnInplaceMuls", x, Scalar(2))
    acl.check(acl.aclrtLaunchCallback(callback, 7, 1, None))
    thread.join()
    assert (seen, statuses, found) == ([(7, 30)], [0, acl.ACL_ERROR_RT_REPORT_TIMEOUT], [])


@pytest.mark.parametrize("joined", [True, False])
def test_a_graph_of_two_streams_runs_only_when_it_is_executed(backend, found, tmp_path, joined):
    x = Tensor(np.float32([1]))
    main, side = made(acl.aclrtCreateStream), made(acl.aclrtCreateStream)

    def after(first, second):
        event = made(acl.aclrtCreateEvent)
        acl.check(acl.aclrtRecordEvent(event, first) or acl.aclrtStreamWaitEvent(second, event))

    acl.check(acl.aclmdlRICaptureBegin(main, 0))
    acl.run_aclnn("aclnnInplaceMuls", x, Scalar(3), stream=main)
    after(main, side)
    acl.run_aclnn("aclnnInplaceSubs", x, Scalar(1), Scalar(1), stream=side)
    if not joined:
        assert acl.aclmdlRICaptureEnd(main, c_void_p()) == acl.ACL_ERROR_RT_STREAM_UNJOINED
        return
    after(side, main)
    graph = made(acl.aclmdlRICaptureEnd, main)
    for expected in (1, 2, 5):
        acl.check(acl.aclrtSynchronizeStream(main))
        assert x.numpy().tolist() == [expected]
        acl.check(acl.aclmdlRIExecuteAsync(graph, main))
    acl.check(acl.aclrtSynchronizeStream(main) or acl.aclmdlRIDebugJsonPrint(graph, tmp_path / "图.json", 0))
    names = [event["name"] for event in json.loads((tmp_path / "图.json").read_bytes())]
    assert names == ["aclnnInplaceMuls", "aclnnInplaceSubs"] and not found


def test_a_notify_orders_two_streams_once(backend, found):
    x = Tensor(X)
    other, notify = made(acl.aclrtCreateStream), made(acl.aclrtCreateNotify, after=[0])
    acl.run_aclnn("aclnnInplaceNeg", x)
    acl.check(acl.aclrtRecordNotify(notify, None) or acl.aclrtWaitAndResetNotify(notify, other, 0))
    acl.run_aclnn("aclnnInplaceMuls", x, Scalar(2), stream=other)
    acl.check(acl.aclrtSynchronizeStream(other))
    assert x.numpy()[1].tolist() == [-6, -8, -10] and not found
    assert acl.aclrtWaitAndResetNotify(notify, other, 0) and kinds(found) == [("not-emulated", "error")]


def test_a_copy_of_rows(backend, found):
    target = DeviceArray.from_numpy(np.zeros((2, 4), np.float32))
    acl.check(acl.aclrtMemcpy2d(target, 16, X, 12, 8, 2, acl.ACL_MEMCPY_HOST_TO_DEVICE))
    assert target.numpy().tolist() == [[0, 1, 0, 0], [3, 4, 0, 0]]
    assert acl.aclrtMemcpy2d(target, 160, X, 12, 8, 2, acl.ACL_MEMCPY_HOST_TO_DEVICE)
    assert kinds(found) == [("out-of-bounds", "error")]


def test_only_the_last_reference_finalises(backend):
    backend.ready()
    assert acl.aclInit(None) == acl.ACL_ERROR_REPEAT_INITIALIZE
    left = c_uint64()
    results = [(acl.aclFinalizeReference(left), left.value) for _ in range(3)]
    assert results == [(0, 1), (0, 0), (acl.ACL_ERROR_REPEAT_FINALIZE, 0)]


@pytest.mark.slow
def test_a_kernel_that_is_compiled_while_the_program_runs(backend, found, tmp_path):
    source = """#include "kernel_operator.h"
        #include "工具/offset.h"
        template <typename T> __global__ __aicore__ void fill(uint32_t factor, __gm__ T* out) {
            *out = factor * SCALE + OFFSET;
        }"""
    program = made(acl.aclrtcCreateProg, after=[source, "fill", 1, ["#define OFFSET 2\n"], ["工具/offset.h"]])
    acl.check(acl.aclrtcAddNameExpr(program, "fill<int32_t>"))
    assert acl.aclrtcCompileProg(program, 0, None) == acl.ACL_ERROR_RTC_COMPILATION
    assert [(one.kind, one.line) for one in found] == [("compile-error", 4)]
    (forced := tmp_path / "scale.h").write_text("#define SCALE (2 * HALF)\n")
    acl.check(acl.aclrtcCompileProg(program, 3, ["--npu-arch=dav-2201", "-DHALF=5", f"-include{forced}"]))
    size, out = c_size_t(), DeviceArray(1, np.int32)
    acl.check(acl.aclrtcGetBinDataSize(program, size))
    acl.check(acl.aclrtcGetBinData(program, data := ctypes.create_string_buffer(size.value)))
    function = made(acl.aclrtBinaryGetFunction, made(acl.aclrtBinaryLoadFromData, data, size, None), "fill")
    values = c_uint32(4), c_void_p(out.address)
    acl.check(acl.aclrtLaunchKernelWithArgsArray(function, 1, None, None, [*map(ctypes.addressof, values)]))
    acl.synchronize()
    assert out.numpy().tolist() == [42]
