"""Explains the events of a run of unit tests, at the learner's lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ascendlab.emulator.custom_ops.host_calls import Event
from ascendlab.emulator.custom_ops.host_findings import HostRun
from ascendlab.emulator.custom_ops.source_text import place
from ascendlab.findings import Finding
from ascendlab.language import tr, translatable

# By the `about` of an Objection, in native/custom_ops/unit_tests: the reason, and the help.
_REASONS = {
    "comparison": (translatable("`{text}` is false: the values are {found} and {expected}"), ""),
    "failure": (translatable("it reached this line"), ""),
    "checker": (translatable("the checker found an error while it ran"), ""),
    "status": (translatable("the operator's function returned {found}, and {expected} is expected"), ""),
    "key": (translatable("the tiling key is {found}, and {expected} is expected"), ""),
    "workspaces": (translatable("the workspace sizes are {found}, and {expected} is expected"), ""),
    "data": (
        translatable('the tiling data is "{found}", and "{expected}" is expected'),
        translatable("the data is read as int64_t numbers, whatever its fields are, with a space after each"),
    ),
    "shape": (translatable("output {text} has the shape {found}, and {expected} is expected"), ""),
    "outputs": (translatable("it expects {expected} shapes, and describes {found} outputs"), ""),
    "instances": (
        translatable("its instance counts add up to {expected}, and it describes {found} tensors"),
        "",
    ),
    "no_tiling": (
        translatable("no tiling function is registered for `{text}`"),
        translatable("use the name that `IMPL_OP_OPTILING` has in op_host"),
    ),
    "no_inference": (
        translatable("no shape inference function is registered for `{text}`"),
        translatable("use the name that `IMPL_OP_INFERSHAPE` has in op_host"),
    ),
    "nested_list": (translatable("the attribute `{text}` is a list of lists, which is not emulated"), ""),
}
_FILE_FAULTS = {
    "read": translatable("`ReadFile` cannot read {path}, so the buffer is not filled."),
    "size": translatable("`ReadFile` refuses {path}, which has {found:byte}: it takes from 1 to {room}."),
    "write": translatable("`WriteFile` cannot write {path}."),
}


@dataclass
class Results:
    """The names of the tests by their outcome, and all that there is to say."""

    passed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def add(self, run: HostRun, findings: Sequence[Finding]) -> None:
        """`findings` are those of the program itself, such as the checker's or a crash."""
        outcomes = {event["name"]: event["outcome"] for event in run.all("result")}
        if not run.last("done") and (test := run.last("test")):
            outcomes[test["name"]] = "failed"
        for name, outcome in outcomes.items():
            getattr(self, outcome).append(name)
        self.findings += [*findings, *_explained(run, outcomes)]


def _failure(test: str, event: Event, before: HostRun) -> Finding:
    reason, help = _REASONS[event["about"]]
    words = tr(reason, text=event["text"], found=event["found"], expected=event["expected"])
    returned = before.return_statement() if event["about"] == "status" else None
    return Finding(
        "test-failed",
        "error",
        tr("The test `{test}` fails, because {reason}.", test=test, reason=words),
        place(Path(event["file"]), event["line"]),
        (replace(returned, label=tr("it returned here")),) if returned else (),
        notes=tuple(event["remarks"]),
        help=help and tr(help),
    )


def _explained(run: HostRun, outcomes: dict[str, str]) -> Iterator[Finding]:
    test = ""
    for index, event in enumerate(run.events):
        if event["event"] == "test":
            test = event["name"]
        elif event["event"] == "expectation":
            yield _failure(test, event, replace(run, events=run.events[:index]))
        elif event["event"] == "file_refused":
            message = tr(
                _FILE_FAULTS[event["about"]], path=event["path"], found=event["found"], room=event["room"]
            )
            yield Finding("test-failed", "warning", message, place(Path(event["file"]), event["line"]))
        elif event["event"] == "command_failed" and outcomes.get(test) != "failed":
            yield Finding(
                "test-failed",
                "warning",
                tr(
                    "The command `{command}` failed, and `{test}` does not notice.",
                    command=event["command"],
                    test=test,
                ),
                run.place(event, "system"),
                on_npu=tr("the same: the vendor's build passes such a test, even with a wrong result"),
                help=tr("read the command's output above, and write `ASSERT_EQ(system(...), 0)`"),
            )
