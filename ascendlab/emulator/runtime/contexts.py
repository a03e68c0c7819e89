"""The one device, its contexts, and which of them each thread is using."""

from dataclasses import dataclass, field
from threading import get_native_id  # threading.local does not survive between calls from a C++ thread.

from ascendlab.emulator.runtime.objects import Objects
from ascendlab.emulator.runtime.recorder import Recorder
from ascendlab.emulator.runtime.refusal import CONTEXT_NULL, Refusal
from ascendlab.emulator.runtime.streams import Stream, Streams
from ascendlab.language import tr
from ascendlab.spec.abi import CONSTANTS

_STREAM_CONTEXT = CONSTANTS["ACL_ERROR_RT_STREAM_CONTEXT"]


@dataclass(eq=False)
class Context:
    handle: int = 0
    streams: dict[int, Stream] = field(default_factory=dict)
    """By handle. The default stream is the one under 0."""


class Contexts:
    def __init__(self, recorder: Recorder, objects: Objects, streams: Streams) -> None:
        self._recorder, self._objects, self._streams = recorder, objects, streams
        self._current: dict[int, Context] = {}
        self.all: list[Context] = []
        self.default: Context | None = None
        self.device_users = 0
        self.sets_device_itself = False

    def create(self) -> Context:
        context = Context()
        context.streams[0] = self._streams.create(context)
        context.handle = self._objects.add("aclrtContext", context, self._recorder.site)
        self.all.append(context)
        return context

    def destroy(self, context: Context) -> None:
        for handle, stream in context.streams.items():
            self._streams.wait(stream)
            if handle:
                self._objects.remove(handle, self._recorder.site)
        self._objects.remove(context.handle, self._recorder.site)
        self.all.remove(context)
        self._current = {thread: other for thread, other in self._current.items() if other is not context}
        if context is self.default:
            self.default = None

    def set_device(self) -> Context:
        self.default = self.default or self.create()
        self.device_users += 1
        self.make_current(self.default)
        return self.default

    def release_device(self) -> None:
        self.device_users = 0
        for context in list(self.all):
            self.destroy(context)

    def make_current(self, context: Context) -> None:
        self._current[get_native_id()] = context

    def peek(self) -> Context | None:
        return self._current.get(get_native_id()) or (self.set_device() if self.sets_device_itself else None)

    def current(self) -> Context:
        if context := self.peek():
            return context
        raise Refusal(
            CONTEXT_NULL,
            tr("this thread has no context"),
            notes=(
                [tr("each thread has its own current context, and a new thread has none")] if self.all else []
            ),
            help=tr("call `aclrtSetDevice` or `aclrtSetCurrentContext` in this thread first"),
        )

    def stream(self, handle: int) -> Stream:
        """The stream that an `aclrtStream` argument means: for null, the current context's default one."""
        context = self.current()
        if stream := context.streams.get(handle):
            return stream
        self._objects.get(handle, "aclrtStream", "stream", _STREAM_CONTEXT)
        raise Refusal(
            _STREAM_CONTEXT,
            tr("`stream` belongs to another context than this thread's current one"),
            help=tr("make the context that created it current with `aclrtSetCurrentContext`"),
        )
