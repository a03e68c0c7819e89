"""Entry points: allocating, copying and filling memory."""

import ctypes
from collections.abc import Callable
from ctypes import c_size_t, c_void_p

from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.memory import Allocation, Kind
from ascendlab.emulator.runtime.pointers import is_mapped, require, store
from ascendlab.emulator.runtime.refusal import INVALID_PARAM, RT_PARAM_INVALID, Refusal
from ascendlab.emulator.runtime.residency import Residency
from ascendlab.emulator.runtime.streams import Task
from ascendlab.emulator.runtime.unwritten import check_read_back
from ascendlab.language import tr
from ascendlab.spec.abi import CONSTANTS

_RELEASED_BY = {"device": "aclrtFree", "pinned": "aclrtFreeHost", "shared": "GmFree"}
_DIRECTIONS = ("HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST", "DEVICE_TO_DEVICE")
_LAST_KIND = CONSTANTS["ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE"]


def _allocate(emulator: Emulator, result: int, name: str, size: int, kind: Kind, padding: int) -> None:
    require(result, 8, name)
    if not size:
        raise Refusal(
            INVALID_PARAM,
            tr("`size` is 0, and nothing can be allocated with 0 bytes"),
            help=tr("allocate only `if (size > 0)`; a workspace is often empty"),
        )
    emulator.contexts.current()
    block = emulator.memory.allocate(size, kind, emulator.site, padding=padding)
    if emulator.embedded and emulator.chip.shares_host_memory:
        block.fill()  # The program may fill it directly.
    c_void_p.from_address(result).value = block.address
    if emulator.watcher and kind == "device":
        emulator.watcher.allocated(size)


def aclrtMalloc(emulator: Emulator, result: int, size: int, policy: int) -> None:
    _allocate(emulator, result, "devPtr", size, "device", padding=emulator.chip.allocation_padding)


aclrtMallocCached = aclrtMalloc


def aclrtMemFlush(emulator: Emulator, address: int, size: int) -> None:
    """The host has no cache of its own here."""
    _locate(emulator, address, size, "devPtr")


aclrtMemInvalidate = aclrtMemFlush


def aclrtMallocAlign32(emulator: Emulator, result: int, size: int, policy: int) -> None:
    _allocate(emulator, result, "devPtr", size, "device", padding=0)


def aclrtMallocHost(emulator: Emulator, result: int, size: int) -> None:
    _allocate(emulator, result, "hostPtr", size, "pinned", padding=0)


def _freeable(emulator: Emulator, address: int, name: str, kind: Kind) -> Allocation:
    if not address:
        raise Refusal(
            INVALID_PARAM,
            tr("`{name}` is a null pointer, so nothing is freed", name=name),
            severity="warning",
        )
    block = emulator.memory.find(address)
    if block is None:
        raise Refusal(
            RT_PARAM_INVALID, tr("`{name}` does not point at memory that this device allocated", name=name)
        )
    made = (block.site, tr("allocated here"))
    if block.freed:
        related = [made, (block.freed_at, tr("freed here"))]
        raise Refusal(
            RT_PARAM_INVALID,
            tr("`{name}` is freed a second time", name=name),
            kind="use-after-free",
            related=related,
        )
    if address != block.address:
        message = tr(
            "`{name}` points {offset} bytes into an allocation, not at its start",
            name=name,
            offset=address - block.address,
        )
        raise Refusal(RT_PARAM_INVALID, message, related=[made])
    if block.kind != kind and not emulator.chip.shares_host_memory:
        message = tr(
            "`{name}` is memory that only `{function}` can free", name=name, function=_RELEASED_BY[block.kind]
        )
        raise Refusal(RT_PARAM_INVALID, message, related=[made])
    return block


def release(emulator: Emulator, address: int, name: str, kind: Kind) -> None:
    """Free the allocation of this kind that the argument `name` points at."""
    if (held := emulator.memory.find(address)) and held.inherited:
        return
    block = _freeable(emulator, address, name, kind)
    if user := emulator.streams.user_of((), [(address, address + block.size)]):
        stream, task, _ = user
        if not any(other.blamed for other in stream.tasks):  # One missing wait, one finding.
            emulator.report(
                "use-after-free",
                "error",
                tr(
                    "`{name}` is freed while `{task}`, which uses it, is still queued",
                    name=name,
                    task=task.name,
                ),
                related=[(task.site, tr("queued here, and not waited for"))],
                notes=[tr("freeing waits for no stream")],
                on_npu=tr("it usually works, until the memory is given to something else in between"),
                help=tr("call `aclrtSynchronizeStream` before freeing"),
            )
        emulator.streams.run_until(stream, task.number)
    emulator.memory.free(block, emulator.site)


def aclrtFree(emulator: Emulator, address: int) -> None:
    release(emulator, address, "devPtr", "device")


def aclrtFreeHost(emulator: Emulator, address: int) -> None:
    release(emulator, address, "hostPtr", "pinned")


def aclrtGetMemInfo(emulator: Emulator, attribute: int, free: int, total: int) -> None:
    emulator.contexts.current()
    store(free, c_size_t, emulator.memory.capacity - emulator.memory.used, "free")
    store(total, c_size_t, emulator.memory.capacity, "total")


def _locate(emulator: Emulator, address: int, count: int, name: str) -> Allocation | None:
    """The allocation that `count` bytes at `address` lie in; None for ordinary host memory."""
    if not address:
        raise Refusal(INVALID_PARAM, tr("`{name}` is a null pointer", name=name))
    block = emulator.memory.find(address)
    if block is None:
        if address in emulator.memory or not is_mapped(address, count):
            message = tr(
                "`{name}` does not point at {count} bytes of host or device memory", name=name, count=count
            )
            raise Refusal(RT_PARAM_INVALID, message, kind="out-of-bounds")
        return None
    if block.freed:
        message = tr("`{name}` points at memory that was already freed", name=name)
        raise Refusal(RT_PARAM_INVALID, message, kind="use-after-free", related=block.history())
    start = address - block.address
    if start + count > block.size:
        message = tr(
            "`{name}` is used up to byte {end} of an allocation of {size} bytes",
            name=name,
            end=start + count,
            size=block.size,
        )
        hint = tr("sizes count bytes: elements times the size of one")
        if start + count > block.padded_size:
            raise Refusal(RT_PARAM_INVALID, message, kind="out-of-bounds", related=block.history(), help=hint)
        on_npu = tr("nothing shows, because the allocation's padding covers it")
        emulator.report(
            "out-of-bounds", "warning", message, related=block.history(), on_npu=on_npu, help=hint
        )
    return block


def check_host_read(emulator: Emulator, address: int, count: int, name: str) -> None:
    """The host is about to read these bytes itself."""
    block = _locate(emulator, address, count, name)
    if block and block.kind == "device" and not emulator.chip.shares_host_memory:
        raise Refusal(
            INVALID_PARAM,
            tr("the host touches byte {offset} of device memory directly", offset=address - block.address),
            kind="host-reads-device",
            related=block.history(),
            help=tr("copy the data with `aclrtMemcpy`, and work on the copy"),
        )
    emulator.streams.check_host_access([(address, address + count)], ())


def _check_count(count: int, most: int, name: str) -> None:
    if count > most:
        raise Refusal(
            RT_PARAM_INVALID,
            tr(
                "`count` is {count} bytes, which is more than the {most} of `{name}`",
                count=count,
                most=most,
                name=name,
            ),
        )


def _check_copy(
    emulator: Emulator, dst: int, most: int, src: int, count: int, kind: int
) -> tuple[Allocation | None, Allocation | None]:
    if not dst or not src:
        raise Refusal(INVALID_PARAM, tr("`{name}` is a null pointer", name="src" if dst else "dst"))
    if not 0 <= kind <= _LAST_KIND:
        raise Refusal(INVALID_PARAM, tr("`kind` is {kind}, which is no direction of copy", kind=kind))
    emulator.contexts.current()
    _check_count(count, most, "destMax")
    blocks = _locate(emulator, dst, count, "dst"), _locate(emulator, src, count, "src")
    if kind < len(_DIRECTIONS) and not emulator.chip.shares_host_memory:
        to_device, from_device = (bool(block and block.kind == "device") for block in blocks)
        actual = to_device + 2 * from_device
        if actual != kind and not any(block and block.kind == "shared" for block in blocks):
            emulator.report(
                "invalid-argument",
                "warning",
                tr(
                    "`kind` says `ACL_MEMCPY_{given}`, and the pointers say `ACL_MEMCPY_{actual}`",
                    given=_DIRECTIONS[kind],
                    actual=_DIRECTIONS[actual],
                ),
                on_npu=tr("the copy succeeds, in the direction that the pointers give"),
                help=tr("the destination comes first: check the order of `dst` and `src`"),
            )
    return blocks


def _is_on_device(emulator: Emulator, address: int) -> bool:
    block = emulator.memory.find(address)
    return bool(block and block.kind == "device")


def _copy(emulator: Emulator, dst: int, src: int, count: int) -> int:
    emulator.part(Residency).forget(dst)
    ctypes.memmove(emulator.memory.reachable(dst), emulator.memory.reachable(src), count)
    if emulator.watcher and _is_on_device(emulator, src) and not _is_on_device(emulator, dst):
        emulator.watcher.copied_back(emulator.memory.reachable(dst), count)
    return 0


def aclrtMemcpy(emulator: Emulator, dst: int, most: int, src: int, count: int, kind: int) -> None:
    if count:
        target, source = _check_copy(emulator, dst, most, src, count, kind)
        _copy(emulator, dst, src, count)
        if target:
            target.fill(dst, count)
        emulator.streams.check_host_access([(src, src + count)], [(dst, dst + count)])
        check_read_back(emulator, emulator.site, source, target, src, count)


def aclrtMemcpyAsync(
    emulator: Emulator, dst: int, most: int, src: int, count: int, kind: int, handle: int
) -> None:
    if not count:
        return
    target, source = blocks = _check_copy(emulator, dst, most, src, count, kind)
    stream = emulator.contexts.stream(handle)
    if not emulator.chip.shares_host_memory and all(not block or block.kind == "pinned" for block in blocks):
        message = tr("both `dst` and `src` are host memory, which a stream cannot copy between")
        raise Refusal(CONSTANTS["ACL_ERROR_RT_FEATURE_NOT_SUPPORT"], message, help=tr("use `aclrtMemcpy`"))

    site = emulator.site

    def run() -> int:
        if target:
            emulator.memory.unguard(target)
        check_read_back(emulator, site, source, target, src, count)
        return _copy(emulator, dst, src, count)

    emulator.streams.enqueue(
        stream, Task("aclrtMemcpyAsync", run, [(src, src + count)], [(dst, dst + count)])
    )
    if target and source:
        emulator.memory.guard(target, dst, dst + count)
    else:  # With ordinary host memory, the call returns only when the copy is done.
        emulator.streams.wait(stream)


def _copy_rows(copy: Callable[..., None]) -> Callable[..., None]:
    def copy_2d(
        emulator: Emulator,
        dst: int,
        dst_pitch: int,
        src: int,
        src_pitch: int,
        width: int,
        height: int,
        *more: int,
    ) -> None:
        if width > min(dst_pitch, src_pitch):
            raise Refusal(
                INVALID_PARAM, tr("`width` is {width} bytes, which is more than a pitch", width=width)
            )
        if width and height:
            for address, pitch, name in ((dst, dst_pitch, "dst"), (src, src_pitch, "src")):
                _locate(emulator, address, (height - 1) * pitch + width, name)
            for row in range(height):
                copy(emulator, dst + row * dst_pitch, width, src + row * src_pitch, width, *more)

    return copy_2d


aclrtMemcpy2d, aclrtMemcpy2dAsync = _copy_rows(aclrtMemcpy), _copy_rows(aclrtMemcpyAsync)


def _check_fill(emulator: Emulator, address: int, most: int, count: int) -> Allocation | None:
    if address:
        emulator.contexts.current()
        _check_count(count, most, "maxCount")
    return _locate(emulator, address, count, "devPtr")


def _fill(emulator: Emulator, address: int, value: int, count: int) -> int:
    ctypes.memset(emulator.memory.reachable(address), value & 0xFF, count)
    return 0


def aclrtMemset(emulator: Emulator, address: int, most: int, value: int, count: int) -> None:
    if count:
        if block := _check_fill(emulator, address, most, count):
            block.fill(address, count)
        _fill(emulator, address, value, count)
        emulator.streams.check_host_access((), [(address, address + count)])


def aclrtMemsetAsync(
    emulator: Emulator, address: int, most: int, value: int, count: int, handle: int
) -> None:
    if count:
        block = _check_fill(emulator, address, most, count)
        stream = emulator.contexts.stream(handle)
        task = Task(
            "aclrtMemsetAsync",
            lambda: _fill(emulator, address, value, count),
            (),
            [(address, address + count)],
        )
        emulator.streams.enqueue(stream, task)
        if not block:
            emulator.streams.wait(stream)
