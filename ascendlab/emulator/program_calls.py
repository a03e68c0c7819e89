"""Entry points that the shim calls by itself: when a compiled program faults, and when it ends."""

import signal
from ctypes import c_size_t

from ascendlab.emulator.core import Emulator
from ascendlab.emulator.leaks import report_leaks
from ascendlab.emulator.pointers import load_array
from ascendlab.emulator.sites import Site

_NEAR_NULL = 1 << 16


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
            f"the host touches pinned memory that `{user[1].name}` has yet to write",
            site=site,
            related=[(user[1].site, "queued here, and not waited for")],
            help="call `aclrtSynchronizeStream` first",
        )
    return True


def _explain_death(emulator: Emulator, number: int, address: int, site: Site) -> None:
    emulator.findings.note_last_words()
    if number == signal.SIGXCPU:
        message = "the host program was still running at this line when its time ran out"
        emulator.report("timeout", "error", message, site=site, on_npu="the same, since this is host code")
        return
    block = emulator.memory.find(address) if number == signal.SIGSEGV else None
    if block is None:
        through_null = number == signal.SIGSEGV and address < _NEAR_NULL
        cause = "it used a null pointer" if through_null else str(signal.strsignal(number)).lower()
        message = f"the host program died of {signal.Signals(number).name}: {cause}"
        emulator.report("crash", "error", message, site=site, on_npu="the same, since this is host code")
        return
    made = (block.site, f"{block.size} bytes were allocated here")
    offset = address - block.address
    if block.kind == "device":
        emulator.report(
            "host-reads-device",
            "error",
            f"the host touches byte {offset} of device memory directly",
            site=site,
            related=[made],
            notes=["a device pointer is an address in the NPU's memory, and means nothing to the host's CPU"],
            help="copy the data with `aclrtMemcpy`, and work on the copy",
        )
    elif block.freed:
        message = "the host touches memory that was already freed"
        related = [made, (block.freed_at, "freed here")]
        emulator.report(
            "use-after-free", "error", message, site=site, related=related, on_npu="expect a crash"
        )
    else:
        message = f"the host touches byte {offset} of an allocation of {block.size} bytes"
        emulator.report("out-of-bounds", "error", message, site=site, related=[made], on_npu="expect a crash")


def ascendlabProgramEnds(emulator: Emulator) -> None:
    for _, task in emulator.streams.pending():
        if task.blamed:
            break
        if task.reads or task.writes or not task.exact:
            emulator.report(
                "missing-sync",
                "warning",
                f"the program ended without waiting for `{task.name}`",
                site=task.site,
                on_npu="the work may never run, and its errors and output are lost",
                help="call `aclrtSynchronizeStream` before the program ends",
            )
            break
    report_leaks(emulator)
