"""Explains the events of a host program's run, at the learner's lines."""

import re
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascendlab.compiler.addresses import source_lines
from ascendlab.emulator.custom_ops import host_calls
from ascendlab.emulator.custom_ops.definition import Operator
from ascendlab.emulator.custom_ops.host_calls import Event, Request
from ascendlab.emulator.custom_ops.source_text import code_of, place
from ascendlab.findings import Finding, Place
from ascendlab.language import clauses, tr, translatable

_CALLBACKS = {
    "tiling": translatable("The tiling function of `{operator}`"),
    "parse": translatable("The TilingParse function of `{operator}`"),
    "shape": translatable("The shape inference function of `{operator}`"),
    "dtype": translatable("The dtype inference function of `{operator}`"),
}
_COUNTED = {
    "input": translatable("input"),
    "output": translatable("output"),
    "attribute": translatable("attribute"),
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
    def sentence_start(self) -> str:
        """The code that was running, as the subject of a sentence."""
        if test := self.last("test"):
            return tr("The test `{test}`", test=test["name"])
        started = self.last("started")
        if started and self.operator:
            return tr(_CALLBACKS[started["callback"]], operator=self.operator.name)
        return tr("The code in op_host")

    @property
    def call(self) -> tuple[str, ...]:
        """A note that says what the callback was given."""
        if not self.operator:
            return ()
        tensors = (
            f"`{parameter.name}` {', '.join(map(str, passed)) or tr('absent')}"
            for parameter, passed in zip(self.operator.inputs, self.request.inputs, strict=True)
        )
        attributes = (f"`{attribute.name}` = {value!r}" for attribute, value in self.request.attributes)
        arguments = clauses([*tensors, *attributes])
        return (
            tr("it was called with {arguments}", arguments=arguments)
            if arguments
            else tr("it was called with no inputs"),
        )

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
            tr(
                "Attribute {index}, `{attribute}`, is declared {kind} but is read as {read_as}.",
                index=event["index"],
                attribute=attribute.name,
                kind=attribute.kind,
                read_as=read_as,
            ),
            self.place(event),
            notes=(
                tr("attributes are counted from 0 in the order of the OpDef, and a getter converts nothing"),
            ),
            help=tr(
                "read `{attribute}` with `{getter}({index})`, or correct the index",
                attribute=attribute.name,
                getter=_GETTERS[attribute.kind],
                index=event["index"],
            ),
        )

    def _failure(self, returned: Event) -> Finding:
        status = "`GRAPH_FAILED`" if returned["status"] == 0xFFFFFFFF else str(returned["status"])
        return Finding(
            "tiling-failed" if returned["callback"] in ("tiling", "parse") else "inference-failed",
            "error",
            tr(
                "{subject} returned {status}, so nothing was launched.",
                subject=self.sentence_start,
                status=status,
            ),
            self.return_statement(),
            notes=self.call,
            help=tr("pass inputs that it accepts, or extend it to cover these"),
        )

    def _ending(self, event: Event) -> Finding:
        number = event.get("signal")
        on_npu = tr("host code runs inside the calling program, so expect that program to crash")
        crash = Finding("crash", "error", "", self.place(event), notes=self.call, on_npu=on_npu)
        subject = self.sentence_start

        def saying(message: str, help: str = "") -> Finding:
            return replace(crash, message=message, help=help)

        if event["event"] == "killed" or number == signal.SIGALRM:
            message = tr(
                "{subject} was still running after {seconds} s.", subject=subject, seconds=host_calls.SECONDS
            )
            on_npu = tr("host code runs inside the calling program, so expect that program to hang")
            return replace(saying(message, tr("check that this loop can end")), kind="timeout", on_npu=on_npu)
        if event["event"] == "exited":
            if (status := event["status"]) >= 0:
                message = tr(
                    "{subject} ended its process with exit status {status}.", subject=subject, status=status
                )
            else:
                message = tr(
                    "{subject} ended its process with signal {number}.", subject=subject, number=-status
                )
            return saying(message, tr("return `ge::GRAPH_FAILED` to refuse a call"))
        if event["event"] == "exception":
            # Only a std::exception has words of its own.
            what = tr("an exception") if event["what"] == "an exception" else event["what"]
            message = tr(
                "{subject} threw an exception that nothing caught: {what}.", subject=subject, what=what
            )
            return saying(message)
        if number == signal.SIGFPE:
            message = tr("{subject} divided an integer by zero.", subject=subject)
            on_npu = tr(
                "an x86 host crashes; an Arm host, such as an Orange Pi, takes the quotient as 0 and goes on"
            )
            return replace(saying(message, tr("handle the case where it is 0")), on_npu=on_npu)
        if number == signal.SIGABRT:
            return saying(tr("{subject} aborted, as a failed `assert` does.", subject=subject))
        if number in (signal.SIGILL, signal.SIGTRAP):
            return saying(tr("{subject} reached the end of a function without a `return`.", subject=subject))
        return self._bad_access(event, crash)

    def _bad_access(self, event: Event, crash: Finding) -> Finding:
        subject = self.sentence_start
        if event["device_input"] >= 0 and self.operator:
            name = self._passed_inputs()[event["device_input"]]
            message = tr(
                "{subject} reads the values of `{name}`, which are in device memory.",
                subject=subject,
                name=name,
            )
            advice = tr("declare `{name}` with `.ValueDepend(REQUIRED)`, or read it in the kernel", name=name)
            return replace(crash, message=message, help=advice, kind="host-reads-device")
        if event["address"] >= _NEAR_NULL:
            message = tr("{subject} touched memory that is not its own.", subject=subject)
            return replace(crash, message=message, help=tr("check the indices and pointers on this line"))
        null = replace(crash, message=tr("{subject} used a null pointer.", subject=subject))
        if not (missing := self.last("missing")):
            return null
        origin = self.place(missing, label=tr("this gave nullptr"))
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
                tr("`{name}` holds {count} tensors", name=name, count=count)
                if count
                else tr("`{name}` was not passed; test for nullptr first", name=name)
            )
        reason = past_the_last(event)
        if what == "input" and not all(self.request.inputs):
            return tr(
                "{reason}; an absent optional input is not counted, "
                "so use the `GetOptionalInput...` functions",
                reason=reason,
            )
        return reason


def past_the_last(missing: Event) -> str:
    """Explains a request for an input, an output, an attribute or a workspace that the call does not have."""
    return tr(
        "it asked for {what} {index}, but this call has {count}, counted from 0",
        what=tr(_COUNTED[missing["what"]]) if missing["what"] in _COUNTED else missing["what"],
        index=missing["index"],
        count=missing["count"],
    )
