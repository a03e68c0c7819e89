"""A launch from Python on the npu backend, of the kernel as CANN's own compiler builds it."""

import ctypes
import math
import struct
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ascendlab.acl.backend import AclError
from ascendlab.acl.handles import Stream
from ascendlab.acl.npu import NpuBackend
from ascendlab.cann.builds import CMAKE_NEEDS, Options, build_kernels, find_route
from ascendlab.cann.libraries import MissingFunctionError
from ascendlab.cann.toolkit import ToolError
from ascendlab.compiler.build import KernelLibrary
from ascendlab.compiler.front_end.facts import KernelFacts
from ascendlab.findings import Finding, first_error
from ascendlab.kernels.arguments import Arguments
from ascendlab.kernels.configuration import Configuration
from ascendlab.kernels.launchers import launcher_name, source_with_launchers
from ascendlab.language import tr, translatable
from ascendlab.spec import abi
from ascendlab.system.time_limit import TimeLimit
from ascendlab.trace.untraced import UntracedLaunch

_HANGS = {
    value for name, value in abi.CONSTANTS.items() if name.startswith("ACL_ERROR") and "TIMEOUT" in name
}


def load(
    backend: NpuBackend, library: KernelLibrary, options: Options, instances: Mapping[str, str]
) -> ctypes.CDLL:
    """`library` is the emulator's build, of which only the signatures are used."""
    with_cmake = find_route(backend.cann, backend.chip) == "cmake"
    text = source_with_launchers(library, instances, with_cmake=with_cmake)
    options = replace(options, simt=any(kernel.has_threads for kernel in library.kernels.values()))
    try:
        path = build_kernels(backend.cann, backend.chip, text, options, library.path.parent.name)
    except ToolError as error:
        if error.output:
            error.args = (
                tr("The source builds for the emulator, but not with CANN's compiler. {error}", error=error),
            )
        raise
    if with_cmake:
        for name in CMAKE_NEEDS:
            backend.libraries.named(name)
    backend.ready()  # Loading registers the kernels with the runtime, which must have a device by then.
    loaded: ctypes.CDLL = backend.enter(backend.libraries.load, path)
    return loaded


def _failure(kernel: str, error: AclError) -> Finding:
    hung = error.status in _HANGS
    message = (
        translatable("`{kernel}` did not end on the device, with {status}")
        if hung
        else translatable("`{kernel}` was stopped on the device, with {status}")
    )
    return Finding(
        "timeout" if hung else "crash",
        "error",
        tr(message, kernel=kernel, status=abi.describe_status(error.status)),
        notes=(str(error), tr("the device may refuse further work until this Python process is restarted")),
        on_npu=tr("this is what the runtime reported"),
        help=tr('launch it again under `with ascendlab.use("cpu"):`, where the emulator names the line'),
    )


def _last_error(backend: NpuBackend) -> int:
    with suppress(MissingFunctionError):  # Early releases have no way to ask.
        status: int = backend.c.aclrtGetLastError(abi.CONSTANTS["ACL_RT_THREAD_LEVEL"])
        return status
    return 0


def _queue(backend: NpuBackend, kernel: str, launcher: Callable[..., Any], *arguments: object) -> None:
    """`<<<>>>` returns nothing, and a wait for a launch that the runtime refused succeeds."""
    _last_error(backend)
    backend.queue(launcher, *arguments)
    backend.check(_last_error(backend), tr("The runtime refused to launch `{kernel}`", kernel=kernel))


def _wait(backend: NpuBackend, stream: Stream, seconds: float) -> None:
    backend.check(backend.c.aclrtSynchronizeStreamWithTimeout(stream, math.ceil(seconds * 1000)))
    backend.synchronize(stream)


def start(
    backend: NpuBackend,
    library: ctypes.CDLL,
    entry: KernelFacts,
    arguments: Arguments,
    configured: Configuration,
    stream: Stream | None,
    limit: TimeLimit,
) -> UntracedLaunch | None:
    """Queue the kernel on `stream`; without one, run it after the default stream's work and wait for it."""
    prototype = ctypes.CFUNCTYPE(None, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_void_p)
    launcher: Callable[..., Any] = prototype((launcher_name(entry), library))
    blocks, (grid, threads, dynamic_ub_bytes) = configured
    shape = [struct.pack("=7I", *grid, *threads, dynamic_ub_bytes)] if entry.has_threads else []
    values = [ctypes.create_string_buffer(value, len(value)) for value in (*arguments.values, *shape)]
    addresses = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
    seconds, finished = limit.seconds, True
    backend.ready()
    if stream:
        _queue(backend, entry.name, launcher, blocks, stream._as_parameter_, addresses)
        return None
    backend.synchronize()
    with backend.findings.capture(show=True) as found, Stream(backend=backend) as own:
        _queue(backend, entry.name, launcher, blocks, own._as_parameter_, addresses)
        try:
            _wait(backend, own, seconds)
        except AclError as error:
            finished = False
            if error.status in _HANGS:
                own.abandon()
            if not first_error(found):
                backend.findings.report(_failure(entry.name, error))
    if finished:
        arguments.host.copy_back(None)
    return UntracedLaunch.of(
        entry.name, backend.chip, blocks, finished, tuple(found), hardware=backend.hardware
    )
