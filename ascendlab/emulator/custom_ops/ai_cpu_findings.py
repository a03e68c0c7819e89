"""Explains the run of an AI CPU kernel, or of its unit tests, at the learner's lines."""

import signal
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ascendlab.emulator.custom_ops.host_calls import Event, TensorInfo
from ascendlab.emulator.custom_ops.host_findings import HostRun, past_the_last
from ascendlab.findings import Finding
from ascendlab.language import listed, tr, translatable
from ascendlab.system.time_limit import TimeLimit

_STATUSES = dict(enumerate(("PARAM_INVALID", "INNER_ERROR", "TIMEOUT", "PROTOBUF_ERROR", "SHARDER_ERROR"), 1))
_FAILS = translatable(
    "expect error 507018 at the next synchronisation, with the reason only in the device's log"
)
_GOES_ON = translatable(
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
        return (
            tr("the output `{name}`", name=self.name)
            if self.is_output
            else tr("the input `{name}`", name=self.name)
        )


@dataclass(frozen=True)
class AiCpuRun(HostRun):
    tensors: Sequence[Passed] = ()
    seconds: int = 0

    @property
    def sentence_start(self) -> str:
        if self.last("test"):
            return super().sentence_start
        if self.operator:
            return tr("The AI CPU kernel of `{operator}`", operator=self.operator.name)
        return tr("The code in op_kernel_aicpu")

    def findings(self) -> list[Finding]:
        found = list(map(self._misread, self.all("misread")))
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
            tr(
                "The attribute `{name}` is of type {kind}, but is read as {read_as}.",
                name=event["name"],
                kind=event["kind"],
                read_as=event["read_as"],
            ),
            self.place(event),
            on_npu=tr("a getter converts nothing: expect 0 or an empty value, and no error"),
            help=tr("read it with `{getter}()`", getter=getter),
        )

    def _failure(self, returned: Event) -> Finding:
        status, logged, missing = returned["status"], self.all("logged"), self.last("missing")
        if status in _STATUSES:
            status = f"{status} (`KERNEL_STATUS_{_STATUSES[status]}`)"
        at = self.place(logged[0]) if logged else self.return_statement()
        notes = [tr("it logged: {text}", text=event["text"]) for event in logged[:3]]
        if missing and not logged:
            notes.append(self._why_missing(missing))
        help = tr("pass inputs that it accepts, or extend it to cover these")
        if not logged:
            help = tr("{help}; `KERNEL_LOG_ERROR` before a `return` says why it refuses", help=help)
        return Finding(
            "kernel-failed",
            "error",
            tr("{subject} returned {status}.", subject=self.sentence_start, status=status),
            at,
            notes=(*notes, *self.call),
            on_npu=tr(_FAILS),
            help=help,
        )

    def outside(
        self, tensor: Passed, element: int, verb: Literal["reaches", "wrote"], event: Event | None = None
    ) -> Finding:
        if tensor.is_output and any(other.count > tensor.count for other in self.tensors):
            help = tr(
                "check the loop's bounds, and that `{tensor}` was given the shape that the kernel expects",
                tensor=tensor.name,
            )
        else:
            help = tr("check the loop's bounds: `NumElements()` counts elements, and `GetDataSize()` bytes")
        message = (
            translatable("{subject} wrote element {element} of {tensor}, which has {count:element}.")
            if verb == "wrote"
            else translatable("{subject} reaches element {element} of {tensor}, which has {count:element}.")
        )
        return Finding(
            "out-of-bounds",
            "error",
            tr(message, subject=self.sentence_start, element=element, tensor=tensor, count=tensor.count),
            self.place(event),
            notes=(
                *self.call,
                *[tr("`{tensor}` is {info}", tensor=tensor.name, info=tensor.info)] * tensor.is_output,
            ),
            on_npu=tr(_GOES_ON),
            help=help,
        )

    def _ending(self, event: Event) -> Finding:
        number = event.get("signal")
        if number in (signal.SIGSEGV, signal.SIGBUS) and self.tensors:
            for tensor, placed in zip(self.tensors, self.all("placed"), strict=False):
                offset, fence = event["address"] - placed["address"], placed["fence"]
                if -fence <= offset < tensor.count * tensor.info.dtype.size + fence:
                    return self.outside(tensor, offset // tensor.info.dtype.size, "reaches", event)
        # The host's explanations hold for any C++; what the device does about them differs.
        finding = replace(super()._ending({**event, "device_input": -1}), on_npu=tr(_FAILS))
        if finding.kind == "timeout":
            return replace(
                finding,
                message=tr(
                    "{subject} was still running after {seconds} s.",
                    subject=self.sentence_start,
                    seconds=self.seconds,
                ),
                on_npu=tr(
                    "if it cannot end, expect error 507017 once the AI CPU's own time limit has passed"
                ),
                help=TimeLimit().advice,
            )
        if number == signal.SIGFPE:
            return replace(
                finding, on_npu=tr("the AI CPU is an Arm core: it takes the quotient as 0 and goes on")
            )
        if event["event"] == "exited":
            return replace(finding, help=tr("return a status other than 0 to refuse a call"))
        return finding

    def _why_missing(self, event: Event) -> str:
        if event["what"] != "attribute":
            return past_the_last(event)
        known = listed((f"`{attribute.name}`" for attribute, _ in self.request.attributes), "")
        return tr(
            "it asked for the attribute `{name}`, and this call has {known}; "
            "attributes are declared in op_graph/*_proto.h or in an OpDef, not in the JSON file",
            name=event["name"],
            known=known or tr("none"),
        )
