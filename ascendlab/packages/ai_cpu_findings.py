"""Explains the run of an AI CPU kernel, or of its unit tests, at the learner's lines."""

import signal
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ascendlab.findings import Finding
from ascendlab.packages.host_calls import Event, TensorInfo
from ascendlab.packages.host_findings import HostRun

FENCE_BYTES = 1 << 30
"""kFence in native/ai_cpu/serve.cpp."""

_STATUSES = dict(enumerate(("PARAM_INVALID", "INNER_ERROR", "TIMEOUT", "PROTOBUF_ERROR", "SHARDER_ERROR"), 1))
_FAILS = "expect error 507018 at the next synchronisation, with the reason only in the device's log"
_GOES_ON = (
    "there is no fence: expect it to read or damage whatever lies beside the tensor, often with no error"
)


@dataclass(frozen=True)
class Passed:
    """One of the tensors that a kernel was given."""

    name: str
    info: TensorInfo
    count: int
    is_output: bool

    def __str__(self) -> str:
        return f"the {'output' if self.is_output else 'input'} `{self.name}`"


@dataclass(frozen=True)
class KernelRun(HostRun):
    tensors: Sequence[Passed] = ()
    seconds: int = 0

    @property
    def subject(self) -> str:
        if test := self.last("test"):
            return f"the test `{test['name']}`"
        return (
            f"the AI CPU kernel of `{self.operator.name}`" if self.operator else "the code in op_kernel_aicpu"
        )

    @property
    def sentence_start(self) -> str:
        return self.subject[0].upper() + self.subject[1:]

    def findings(self) -> list[Finding]:
        found, test = list(map(self._misread, self.all("misread"))), ""
        for event in self.events:
            test = event["name"] if event["event"] == "test" else test
            if event["event"] == "expectation":
                message = f"The test `{test}` fails, because {event['reason']}."
                found.append(Finding("test-failed", "error", message, self.place(event)))
        if self.events[-1]["event"] != "done":
            found.append(self._ending(self.events[-1]))
        elif (returned := self.last("returned")) and returned["status"]:
            found.append(self._failure(returned))
        return found

    def _misread(self, event: Event) -> Finding:
        getter = "Get" + event["kind"].title().replace("_", "")
        return Finding(
            "attribute-misread",
            "error",
            f"The attribute `{event['name']}` is of type {event['kind']}, but is read as {event['read_as']}.",
            self.place(event),
            on_npu="a getter converts nothing: expect 0 or an empty value, and no error",
            help=f"read it with `{getter}()`",
        )

    def _failure(self, returned: Event) -> Finding:
        status, logged, missing = returned["status"], self.all("logged"), self.last("missing")
        name = f" (`KERNEL_STATUS_{_STATUSES[status]}`)" if status in _STATUSES else ""
        at = self.place(logged[0]) if logged else self.return_statement()
        notes = [f"it logged: {event['text']}" for event in logged[:3]]
        if missing and not logged:
            notes.append(self._why_missing(missing))
        help = "pass inputs that it accepts, or extend it to cover these"
        return Finding(
            "kernel-failed",
            "error",
            f"{self.sentence_start} returned {status}{name}.",
            at,
            notes=(*notes, *self.call),
            on_npu=_FAILS,
            help=help if logged else f"{help}; `KERNEL_LOG_ERROR` before a `return` says why it refuses",
        )

    def outside(self, tensor: Passed, element: int, verb: str, event: Event | None = None) -> Finding:
        if tensor.is_output and any(other.count > tensor.count for other in self.tensors):
            help = f"check the loop's bounds, and that `{tensor.name}` was given the shape that the kernel expects"
        else:
            help = "check the loop's bounds: `NumElements()` counts elements, and `GetDataSize()` bytes"
        return Finding(
            "out-of-bounds",
            "error",
            f"{self.sentence_start} {verb} element {element} of {tensor}, which has {tensor.count} elements.",
            self.place(event),
            notes=(*self.call, f"`{tensor.name}` is {tensor.info}"),
            on_npu=_GOES_ON,
            help=help,
        )

    def _ending(self, event: Event) -> Finding:
        number = event.get("signal")
        if number in (signal.SIGSEGV, signal.SIGBUS) and self.tensors:
            offsets = [event["address"] - placed["address"] for placed in self.all("placed")]
            for tensor, offset in zip(self.tensors, offsets, strict=False):
                if -FENCE_BYTES <= offset < tensor.count * tensor.info.dtype.size + FENCE_BYTES:
                    return self.outside(tensor, offset // tensor.info.dtype.size, "reaches", event)
        # The host's explanations hold for any C++; what the device does about them differs.
        finding = replace(super()._ending({**event, "device_input": -1}), on_npu=_FAILS)
        if finding.kind == "timeout":
            return replace(
                finding,
                message=f"{self.sentence_start} was still running after {self.seconds} s.",
                on_npu="expect error 507017, once the AI CPU's own time limit has passed",
                help="check that this loop can end; ASCENDLAB_TIMEOUT gives a long kernel more seconds",
            )
        if number == signal.SIGFPE:
            return replace(
                finding, on_npu="the AI CPU is an Arm core: it takes the quotient as 0 and goes on"
            )
        if event["event"] == "exited":
            return replace(finding, help="return a status other than 0 to refuse a call")
        return finding

    def _why_missing(self, event: Event) -> str:
        if event["what"] != "attribute":
            return f"it asked for {event['what']} {event['index']}, but this call has {event['count']}, counted from 0"
        known = ", ".join(f"`{attribute.name}`" for attribute, _ in self.request.attributes) or "none"
        return (
            f"it asked for the attribute `{event['name']}`, and this call has {known}; "
            "attributes are declared in op_graph/*_proto.h or in an OpDef, not in the JSON file"
        )
