"""A launch from Python on the emulated device."""

from collections.abc import Sequence

from ascendlab.acl.backend import Backend
from ascendlab.acl.handles import Stream
from ascendlab.compiler.build import KernelLibrary
from ascendlab.compiler.front_end.facts import KernelFacts, Value
from ascendlab.emulator.aicore.request import Code
from ascendlab.emulator.runtime.kernel_launch import KernelRun, queue_kernel
from ascendlab.emulator.runtime.log_entry import LogEntry
from ascendlab.emulator.runtime.sites import python_site
from ascendlab.errors import AscendLabError
from ascendlab.kernels.arguments import Arguments
from ascendlab.kernels.configuration import Configuration
from ascendlab.language import tr
from ascendlab.spec import dtypes
from ascendlab.system.time_limit import TimeLimit
from ascendlab.trace.launch import Launch


def start(
    backend: Backend,
    library: KernelLibrary,
    entry: KernelFacts,
    parameters: Sequence[Value],
    arguments: Arguments,
    configured: Configuration,
    stream: Stream | None,
    limit: TimeLimit,
) -> Launch | None:
    """Queue the kernel on `stream`; without one, run it on the default stream and return its record."""
    emulator = backend.emulator
    if emulator is None:
        raise AscendLabError(
            tr("A kernel cannot be launched by direct call on {backend!r}.", backend=backend)
        )
    pointers = [(p.name, arguments.addresses.get(p.name, 0)) for p in parameters]
    code = Code(
        entry.name,
        str(library.path),
        arguments.packed,
        pointers,
        entry.symbol,
        sources=[library.source],
        view_bytes=[arguments.host.view_bytes(p.name) for p in parameters],
        shape=configured.shape,
    )
    types = {array.address: dtypes.from_numpy(array.dtype) for array in arguments.allocations}
    finished: list[Launch] = []
    backend.ready()
    with emulator.lock:
        target = emulator.contexts.stream(stream._as_parameter_ if stream else 0)
        run = KernelRun(code, configured.blocks, limit, element_types=types, on_finish=finished.append)
        site = python_site(entry.name)
        queue_kernel(emulator, target, run, site)
        call = LogEntry(
            "host", f"{entry.name}<<<{configured}>>>", 0, target.number, emulator.streams.last_task, site
        )
        emulator.add_to_log(call)
        if stream:
            return None
        try:
            status = emulator.streams.synchronize(target)
        except BaseException:  # An interrupted launch must not look like work that is still to come.
            emulator.streams.abandon(target)
            raise
        emulator.add_to_log(call._replace(name="aclrtSynchronizeStream", status=status, task=None))
    arguments.host.copy_back({buffer.address for buffer in finished[0].buffers if buffer.written})
    return finished[0]
