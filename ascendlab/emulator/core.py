"""One emulated device: its state, and what every call into it has in common."""

import ctypes
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from ascendlab import abi
from ascendlab.chips import DEFAULT_CHIP, Chip
from ascendlab.emulator.contexts import Contexts
from ascendlab.emulator.memory import DeviceMemory
from ascendlab.emulator.objects import Objects
from ascendlab.emulator.refusal import INTERNAL_ERROR, INVALID_PARAM, Refusal, Related
from ascendlab.emulator.sites import Site, python_site
from ascendlab.emulator.streams import Stream, Streams, Task
from ascendlab.findings import Finding, Severity
from ascendlab.findings.sink import Sink
from ascendlab.language import tr

LOG_LENGTH = 2000
_MESSAGES_PER_THREAD = 16
_ON_FAILURE = {"aclDataType": -1, "aclFormat": -1, "int64_t": -1, "void": None}


class LogEntry(NamedTuple):
    """A host call, logged when it returns, or a task, logged when the device has done it."""

    side: Literal["host", "device"]
    name: str
    status: int
    stream: int | None
    """The number of the stream that it queued on, waited for or ran on."""
    task: int | None
    """The number of the task that it queued, or that it is."""
    site: Site | None


class Emulator:
    """With `embedded`, it serves a compiled program, from which it hides device memory as a server does."""

    def __init__(
        self, chip: Chip = DEFAULT_CHIP, *, findings: Sink | None = None, embedded: bool = False
    ) -> None:
        self.chip, self.embedded = chip, embedded
        self.findings = findings or Sink()
        self.memory = DeviceMemory(chip.memory_bytes, hidden=embedded and not chip.shares_host_memory)
        self.objects = Objects(first=self.memory.base + self.memory.size + (1 << 30))
        self.streams = Streams(self)
        self.contexts = Contexts(self)
        self.log: deque[LogEntry] = deque(maxlen=LOG_LENGTH)
        self.lock = threading.RLock()
        self.site: Site | None = None
        """The call in progress."""
        self.initialized = self.finalized = False
        self.messages: dict[int, deque[str]] = {}
        self.last_errors: dict[int, int] = {}
        self.escaped: dict[int, BaseException] = {}
        """By thread: an exception that could not cross the C frames, for the binding to raise again."""
        self.planned: dict[int, list[int]] = {}
        """For each live executor, the addresses of its tensors."""
        self._parts: dict[type, Any] = {}
        self._strings: dict[object, ctypes.Array[ctypes.c_char]] = {}
        self._callbacks: dict[tuple[str, bool], Any] = {}
        self._touched: tuple[int | None, int | None] = (None, None)

    def part(self, kind: Callable[["Emulator"], Any]) -> Any:
        """This emulator's one instance of a class, made on first use: state for a module of entry points."""
        assert isinstance(kind, type)
        if kind not in self._parts:
            self._parts[kind] = kind(self)
        return self._parts[kind]

    def add(self, kind: str, value: object) -> int:
        return self.objects.add(kind, value, self.site)

    def remove(self, handle: int) -> None:
        self.objects.remove(handle, self.site)

    def addresses_in_use(self) -> set[int]:
        """The allocations that queued work, or an executor that has yet to run, refers to."""
        with self.lock:
            starts = {start for _, task in self.streams.pending() for start, _ in (*task.reads, *task.writes)}
            starts.update(address for addresses in self.planned.values() for address in addresses)
            return {block.address for block in map(self.memory.find, starts) if block}

    def host_pointer(self, address: int, name: str) -> int:
        """`address`, which the runtime is about to use on the host."""
        block = self.memory.find(address)
        if block and block.kind == "device" and not self.chip.shares_host_memory:
            message = tr("`{name}` points at device memory, and this call uses it on the host", name=name)
            raise Refusal(
                INVALID_PARAM, message, kind="host-reads-device", related=[(block.site, tr("allocated here"))]
            )
        return self.memory.reachable(address)

    def c_string(self, text: str, owner: object) -> int:
        """The address of `text`, valid until `owner` asks for another text."""
        encoded = text.encode(errors="surrogateescape")
        if owner not in self._strings or self._strings[owner].value != encoded:
            self._strings[owner] = ctypes.create_string_buffer(encoded)
        return ctypes.addressof(self._strings[owner])

    def report(
        self,
        kind: str,
        severity: Severity,
        message: str,
        *,
        site: Site | None = None,
        related: Related = (),
        notes: Sequence[str] = (),
        on_npu: str = "",
        help: str = "",
    ) -> None:
        """A finding at `site`, or else at the call in progress."""
        site = site or self.site
        place = site.place() if site else None
        others = (other.place(label, seen_from=site) for other, label in related if other)
        if site and not place and self.embedded:
            notes = [*notes, tr("build with `ascendlab run` or `-g` to see the line")]
        context = (
            tr("in `{function}`", function=site.function) if site and site.function and not place else ""
        )
        self.findings.report(
            Finding(
                kind,
                severity,
                message,
                place,
                tuple(filter(None, others)),
                context,
                tuple(notes),
                on_npu,
                help,
            )
        )

    def remember_error(self, status: int, message: str) -> None:
        """For `aclGetRecentErrMsg` and `aclrtGetLastError`."""
        thread = threading.get_native_id()
        self.messages.setdefault(thread, deque(maxlen=_MESSAGES_PER_THREAD)).appendleft(message)
        self.last_errors[thread] = status

    def queued(self, stream: Stream, task: Task | None = None) -> None:
        """Note, for the log, the stream that the call in progress uses."""
        self._touched = (stream.number, task.number if task else None)

    def ran(self, stream: Stream, task: Task, status: int) -> None:
        self.log.append(LogEntry("device", task.name, status, stream.number, task.number, task.site))
        if status:
            self.remember_error(
                status,
                tr(
                    "`{task}` failed on the device with {status}.",
                    task=task.name,
                    status=abi.describe_status(status),
                ),
            )

    def address_of(self, function: abi.Function, *, for_shim: bool = False) -> int:
        """A C function pointer for `function`. The shim's takes the caller's return address first."""
        key = (function.name, for_shim)
        if key not in self._callbacks:
            parameters = [ctypes.c_void_p] * for_shim + [abi.ctype(p.type) for p in function.parameters]
            # As integers, null pointers arrive as 0 and not as None.
            prototype = ctypes.CFUNCTYPE(
                abi.ctype(function.returns),
                *(ctypes.c_size_t if p is ctypes.c_void_p else p for p in parameters),
            )
            self._callbacks.setdefault(key, prototype(self._guarded(function, for_shim)))
        return ctypes.cast(self._callbacks[key], ctypes.c_void_p).value or 0

    def _guarded(self, function: abi.Function, for_shim: bool) -> Callable[..., Any]:
        from ascendlab.emulator.entries import implementation  # The entry points import this module.

        name, body = function.name, implementation(function.name)
        gives_status = function.returns in ("aclError", "aclnnStatus")
        on_failure = _ON_FAILURE.get(function.returns, 0)

        # Such a pointer into hidden device memory would fault inside the emulator.
        host_pointers = [
            (index + for_shim, parameter.name)
            for index, parameter in enumerate(function.parameters)
            if self.memory.hidden and abi.pointee(parameter.type) not in (None, "void", *abi.STRUCTS)
        ]

        def call(*arguments: Any) -> Any:
            try:
                site = Site(name, return_addresses=arguments[:1]) if self.embedded else python_site(name)
                with self.lock:
                    outer, self.site, self._touched = self.site, site, (None, None)
                    try:
                        for index, parameter in host_pointers:
                            self.host_pointer(arguments[index], parameter)
                        result = body(self, *arguments[for_shim:])
                        if gives_status:
                            result = result or 0
                        status = result if gives_status else 0
                    except Refusal as refusal:
                        self.explain(refusal, gives_status=gives_status)
                        status = refusal.status
                        result = status if gives_status else on_failure
                    finally:
                        self.site = outer
                    self.log.append(LogEntry("host", name, status, *self._touched, site))
                    return result
            except BaseException as error:  # ctypes would swallow it and return garbage.
                self._escape(error)
                return INTERNAL_ERROR if gives_status else on_failure

        return call

    def explain(self, refusal: Refusal, *, gives_status: bool = True) -> None:
        name = self.site.function if self.site else tr("the call")
        outcome = (
            tr("`{function}` returns {status}", function=name, status=abi.describe_status(refusal.status))
            if gives_status
            else tr("`{function}` fails", function=name)
        )
        self.remember_error(
            refusal.status, tr("{outcome}: {reason}.", outcome=outcome, reason=refusal.message)
        )
        if refusal.kind:
            self.report(
                refusal.kind,
                refusal.severity,
                refusal.message,
                related=refusal.related,
                notes=[*refusal.notes, outcome],
                help=refusal.help,
            )

    def _escape(self, error: BaseException) -> None:
        if self.embedded:
            self.report(
                "crash", "error", tr("the emulator could not finish this call: {error!r}", error=error)
            )
        else:
            self.escaped[threading.get_native_id()] = error
