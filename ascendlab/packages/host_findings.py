"""Explains the events of a host program's run, at the learner's lines."""

import re
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascendlab.findings import Finding, Place
from ascendlab.packages import host_calls
from ascendlab.packages.definition import Operator
from ascendlab.packages.host_calls import Event, Request
from ascendlab.packages.sources import code_of, place
from ascendlab.toolchain.addresses import source_lines

_CALLBACKS = {
    "tiling": "the tiling function",
    "parse": "the TilingParse function",
    "shape": "the shape inference function",
    "dtype": "the dtype inference function",
}
_GETTERS = {
    "int": "GetInt",
    "float": "GetFloat",
    "bool": "GetBool",
    "string": "GetStr",
    "list_int": "GetListInt",
    "list_float": "GetListFloat",
    "list_bool": "GetAttrPointer<gert::ContinuousVector>",
}
_LARGEST_PROGRAM = 1 << 30
_NEAR_NULL = 1 << 16
_ON_NPU = "host code runs inside the calling program, so expect that program to {}"


@dataclass(frozen=True)
class HostRun:
    program: Path
    root: Path
    """The folder of the learner's sources."""
    events: list[Event]
    operator: Operator | None = None
    request: Request = Request()

    def all(self, name: str) -> list[Event]:
        return [event for event in self.events if event["event"] == name]

    def last(self, name: str) -> Event | None:
        return next(reversed(self.all(name)), None)

    def _lines(self, offsets: Sequence[int]) -> Iterator[tuple[Path, int]]:
        for offset in dict.fromkeys(offsets):
            if offset < _LARGEST_PROGRAM:
                for file, line in source_lines(str(self.program), offset - 1):
                    if Path(file).is_relative_to(self.root):
                        yield Path(file), line

    def place(self, event: Event | None, token: str = "", label: str = "") -> Place | None:
        """The innermost of the learner's lines on an event's stack."""
        stack = event.get("stack", ()) if event else ()
        places = (place(file, line, token, label) for file, line in self._lines(stack))
        # A set_ method's code is on the line that declares its field.
        return next((found for found in places if "TILING_DATA_FIELD_DEF" not in found.text), None)

    def return_statement(self) -> Place | None:
        """The `return` that ended the last callback, found from the last branches that it took."""
        returned = self.last("returned")
        for file, first in self._lines(returned["trail"] if returned else ()):
            for line, text in enumerate(code_of(file).split("\n")[first - 1 :], first):
                if re.search(r"\breturn\b|\b[A-Z_]*(CHECK|ASSERT)[A-Z_]*\s*\(", text):
                    return place(file, line)
                if "}" in text:
                    break
        return None

    @property
    def subject(self) -> str:
        started = self.last("started")
        if started and self.operator:
            return f"{_CALLBACKS[started['callback']]} of `{self.operator.name}`"
        return "the code in op_host"

    @property
    def call(self) -> tuple[str, ...]:
        """A note that says what the callback was given."""
        if not self.operator:
            return ()
        tensors = (
            f"`{parameter.name}` {', '.join(map(str, passed)) or 'absent'}"
            for parameter, passed in zip(self.operator.inputs, self.request.inputs, strict=True)
        )
        attributes = (f"`{attribute.name}` = {value!r}" for attribute, value in self.request.attributes)
        return (f"it was called with {'; '.join([*tensors, *attributes]) or 'no inputs'}",)

    def findings(self) -> list[Finding]:
        found = [self._attribute_kind(event) for event in self.all("attribute_kind")]
        if self.events[-1]["event"] != "done":
            found.append(self._ending(self.events[-1]))
        elif (returned := self.last("returned")) and returned["status"]:
            found.append(self._failure(returned))
        return found

    def _attribute_kind(self, event: Event) -> Finding:
        attribute, read_as = self.request.attributes[event["index"]][0], event["read_as"]
        harmless = {attribute.kind, read_as} == {"int", "bool"}
        return Finding(
            "attribute-misread",
            "warning" if harmless else "error",
            f"Attribute {event['index']}, `{attribute.name}`, is declared {attribute.kind} but is read as {read_as}.",
            self.place(event),
            notes=("attributes are counted from 0 in the order of the OpDef, and a getter converts nothing",),
            help=f"read `{attribute.name}` with `{_GETTERS[attribute.kind]}({event['index']})`, or correct the index",
        )

    def _failure(self, returned: Event) -> Finding:
        status = "`GRAPH_FAILED`" if returned["status"] == 0xFFFFFFFF else str(returned["status"])
        return Finding(
            "tiling-failed" if returned["callback"] in ("tiling", "parse") else "inference-failed",
            "error",
            f"{_sentence(self.subject)} returned {status}, so nothing was launched.",
            self.return_statement(),
            notes=self.call,
            help="pass inputs that it accepts, or extend it to cover these",
        )

    def _ending(self, event: Event) -> Finding:
        number = event.get("signal")
        crash = Finding(
            "crash", "error", "", self.place(event), notes=self.call, on_npu=_ON_NPU.format("crash")
        )

        def saying(what: str, help: str = "") -> Finding:
            return replace(crash, message=f"{_sentence(self.subject)} {what}.", help=help)

        if event["event"] == "killed" or number == signal.SIGALRM:
            timeout = saying(
                f"was still running after {host_calls.SECONDS} s", "check that this loop can end"
            )
            return replace(timeout, kind="timeout", on_npu=_ON_NPU.format("hang"))
        if event["event"] == "exited":
            how = f"exit status {event['status']}" if event["status"] >= 0 else f"signal {-event['status']}"
            return saying(f"ended its process with {how}", "return `ge::GRAPH_FAILED` to refuse a call")
        if event["event"] == "exception":
            return saying(f"threw an exception that nothing caught: {event['what']}")
        if number == signal.SIGFPE:
            on_npu = (
                "an x86 host crashes; an Arm host, such as an Orange Pi, takes the quotient as 0 and goes on"
            )
            return replace(
                saying("divided an integer by zero", "handle the case where it is 0"), on_npu=on_npu
            )
        if number == signal.SIGABRT:
            return saying("aborted, as a failed `assert` does")
        if number in (signal.SIGILL, signal.SIGTRAP):
            return saying("reached the end of a function without a `return`")
        if event["device_input"] >= 0 and self.operator:
            name = self._passed_inputs()[event["device_input"]]
            advice = f"declare `{name}` with `.ValueDepend(REQUIRED)`, or read it in the kernel"
            reading = saying(f"reads the values of `{name}`, which are in device memory", advice)
            return replace(reading, kind="host-reads-device")
        if event["address"] >= _NEAR_NULL:
            return saying("touched memory that is not its own", "check the indices and pointers on this line")
        null = saying("used a null pointer")
        if not (missing := self.last("missing")):
            return null
        origin = self.place(missing, label="this gave nullptr")
        related = (origin,) if origin and null.place and origin.line != null.place.line else ()
        return replace(null, related=related, notes=(self._why_missing(missing), *null.notes))

    def _passed_inputs(self) -> list[str]:
        declared = self.operator.inputs if self.operator else ()
        return [one.name for one, passed in zip(declared, self.request.inputs, strict=True) for _ in passed]

    def _why_missing(self, event: Event) -> str:
        what, index, count = event["what"], event["index"], event["count"]
        if what == "item" and self.operator:
            name = self.operator.inputs[index].name
            return (
                f"`{name}` holds {count} tensors"
                if count
                else f"`{name}` was not passed; test for nullptr first"
            )
        reason = f"it asked for {what} {index}, but this call has {count}, counted from 0"
        if what == "input" and not all(self.request.inputs):
            reason += "; an absent optional input is not counted, so use the `GetOptionalInput...` functions"
        return reason


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]
