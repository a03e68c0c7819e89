"""Entry points that the shim calls by itself: when a compiled program faults, and when it ends."""

import signal
from ctypes import c_size_t

from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.leaks import report_leaks
from ascendlab.emulator.runtime.pointers import load_array
from ascendlab.emulator.runtime.sites import Site
from ascendlab.language import tr, translatable
from ascendlab.system.time_limit import TimeLimit

_NEAR_NULL = 1 << 16
_CAUSES: dict[int, str] = {
    signal.SIGABRT: translatable("aborted"),
    signal.SIGBUS: translatable("bus error"),
    signal.SIGFPE: translatable("floating point exception"),
    signal.SIGILL: translatable("illegal instruction"),
    signal.SIGSEGV: translatable("segmentation fault"),
}


def ascendlabProgramFaulted(emulator: Emulator, number: int, address: int, frames: int, count: int) -> bool:
    """Whether the program can go on."""
    site = Site("", return_addresses=load_array(frames, c_size_t, count, "frames"))
    block = emulator.memory.find(address) if number == signal.SIGSEGV else None
    if not block or not block.guarded or block.freed:
        _explain_death(emulator, number, address, site)
        return False
    emulator.memory.unguard(block)
    if user := emulator.streams.user_of([(address, address + 1)], ()):
        user[1].blamed = True
        emulator.report(
            "missing-sync",
            "error",
            tr("the host touches pinned memory that `{task}` has yet to write", task=user[1].name),
            site=site,
            related=[(user[1].site, tr("queued here, and not waited for"))],
            help=tr("call `aclrtSynchronizeStream` first"),
        )
    return True


def _explain_death(emulator: Emulator, number: int, address: int, site: Site) -> None:
    emulator.findings.note_last_words()
    if number == signal.SIGXCPU:
        if kernel := emulator.running_kernel:
            message = tr(
                "the program's time ran out while `{kernel}` was still being emulated", kernel=kernel.name
            )
            site, on_npu = kernel.site or site, ""
        else:
            message = tr("the host program was still running at this line when its time ran out")
            on_npu = tr("the same, since this is host code")
        emulator.report("timeout", "error", message, site=site, on_npu=on_npu, help=TimeLimit().advice)
        return
    block = emulator.memory.find(address) if number == signal.SIGSEGV else None
    if block is None:
        through_null = number == signal.SIGSEGV and address < _NEAR_NULL
        cause = tr("it used a null pointer") if through_null else tr(_CAUSES[number])
        message = tr(
            "the host program died of {signal}: {cause}", signal=signal.Signals(number).name, cause=cause
        )
        emulator.report("crash", "error", message, site=site, on_npu=tr("the same, since this is host code"))
        return
    related, offset = block.history(), address - block.address
    if block.kind == "device":
        emulator.report(
            "host-reads-device",
            "error",
            tr("the host touches byte {offset} of device memory directly", offset=offset),
            site=site,
            related=related,
            notes=[
                tr("a device pointer is an address in the NPU's memory, and means nothing to the host's CPU")
            ],
            help=tr("copy the data with `aclrtMemcpy`, and work on the copy"),
        )
    elif block.freed:
        message = tr("the host touches memory that was already freed")
        emulator.report(
            "use-after-free", "error", message, site=site, related=related, on_npu=tr("expect a crash")
        )
    else:
        message = tr(
            "the host touches byte {offset} of an allocation of {size} bytes", offset=offset, size=block.size
        )
        emulator.report(
            "out-of-bounds", "error", message, site=site, related=related, on_npu=tr("expect a crash")
        )


def ascendlabProgramEnds(emulator: Emulator) -> None:
    for _, task in emulator.streams.pending():
        if task.blamed:
            break
        if task.reads or task.writes or not task.exact:
            emulator.report(
                "missing-sync",
                "warning",
                tr("the program ended without waiting for `{task}`", task=task.name),
                site=task.site,
                on_npu=tr("the work may never run, and its errors and output are lost"),
                help=tr("call `aclrtSynchronizeStream` before the program ends"),
            )
            break
    report_leaks(emulator)
