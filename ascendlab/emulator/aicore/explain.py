"""Turns the faults that the AI Core reports into findings, in the learner's own names and numbers."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ascendlab.compiler.sources import TILE_HEADERS, SourceLines
from ascendlab.emulator.aicore.calls import PLAIN_CODE, POINTER, SourceCall
from ascendlab.emulator.aicore.phrases import thread_names, translated_fact
from ascendlab.emulator.aicore.request import Request
from ascendlab.emulator.aicore.wording import Wording, all_wordings, c_api
from ascendlab.findings import Finding, Place
from ascendlab.language import clauses, tr
from ascendlab.trace.layout import CoreLayout

MOST_FINDINGS = 20
_NO_CALL = "\0"

# Data that goes missing or lands in the wrong place shows up again further on; the first cause is enough.
_CONSEQUENCES = {
    "uninitialized": {
        "fractal-layout",
        "copy-truncated",
        "out-of-bounds",
        "field-overflow",
        "misaligned",
        "use-after-free",
        "operand-overlap",
        "deadlock",
    },
    "out-of-bounds": {"copy-truncated"},
    "core-overlap": {"copy-truncated"},
    "operand-overlap": {"out-of-bounds"},
    "race": {"out-of-bounds", "use-after-free", "queue-misuse", "copy-truncated"},
    "stale-cache": {"race", "core-overlap", "stale-cache"},
}
# One wrong length goes into the copy of each tensor. The facts that differ between those do not set them apart.
_ONCE_FOR_ALL_TENSORS = {"copy/truncated", "copy/part-element", "global/overrun", "global/padding"}
_ONCE_FOR_ALL_TENSORS |= {"copy/length-unit", "copy/length-unit-in-global"}
_OF_ONE_TENSOR = ("allocation", "argument", "action", "view")


def _named(text: str, otherwise: str) -> str:
    return f"`{text}`" if text else otherwise


def _with_place(finding: Finding, place: Place) -> Finding:
    lines = {(one.file, one.line) for one in (finding.place, *finding.related) if one}
    return (
        finding if (place.file, place.line) in lines else replace(finding, related=(*finding.related, place))
    )


def _is_outdone(finding: Finding, errors: set[tuple[str, str | None, int | None]]) -> bool:
    """By an error at the same line that says more. Cores that update one element also race to read it."""
    kind = "core-overlap" if finding.kind == "race" and finding.severity == "error" else finding.kind
    return (kind, finding.severity) != (finding.kind, "error") and (
        kind,
        finding.file,
        finding.line,
    ) in errors


def _api_name(call: SourceCall) -> str:
    return _NO_CALL if call.api == POINTER else call.api


def parameter_number(request: Request, index: int) -> int:
    """Which of the kernel's parameters is the first to point into an allocation; past the last if none does."""
    region, parameters = request.regions[index], request.code.parameters
    inside = [0 <= pointer - region.address < region.padded_size for _, pointer in parameters]
    return [*inside, True].index(True)


def buffer_name(request: Request, index: int) -> str:
    """An allocation goes by the kernel's name for it, or else by the host's."""
    names = [name for name, _ in request.code.parameters]
    return request.regions[index].name or [*names, ""][parameter_number(request, index)]


@dataclass(frozen=True)
class Explainer:
    request: Request
    lines: SourceLines
    calls: Sequence[SourceCall]
    layout: CoreLayout
    kernel_place: Place | None

    def findings(self, faults: Sequence[dict[str, Any]]) -> tuple[Finding, ...]:
        kept: list[Finding] = []
        seen: set[object] = set()
        slips: dict[object, int] = {}
        stacks: list[int] = []
        for fault in faults:
            finding = self._finding(fault)
            slip = (fault["code"], *(one for one in fault["facts"].items() if one[0] not in _OF_ONE_TENSOR))
            if slip in slips and finding.place:
                # Only the message names the other buffer.
                label = finding.message if "allocation" in fault["facts"] else finding.place.label
                first = _with_place(kept[slips[slip]], replace(finding.place, label=label))
                kept[slips[slip]] = replace(first, moments=first.moments + finding.moments)
                continue
            causes = {earlier.kind for earlier in kept if earlier.severity == "error"}
            keys: set[object] = {(finding.kind, finding.severity, finding.file, finding.line)}
            if finding.kind == "race":  # In a loop, the same two calls also race the other way round.
                keys.add(
                    frozenset(
                        (place.file, place.line) for place in (finding.place, *finding.related) if place
                    )
                )
            if fault["code"] == "tensor/overrun":  # Every call that uses a short buffer overruns it.
                keys.add((fault["places"]["sized"], fault["facts"]["bytes"]))
            if not keys & seen and not causes & _CONSEQUENCES.get(finding.kind, set()):
                if fault["code"] in _ONCE_FOR_ALL_TENSORS:
                    slips[slip] = len(kept)
                kept.append(finding)
                stacks.append(fault.get("stack", 0))
                seen |= keys
        errors = {(one.kind, one.file, one.line) for one in kept if one.severity == "error"}
        kept = [
            self._at_caller(one, stack)
            for one, stack in zip(kept, stacks, strict=True)
            if not _is_outdone(one, errors)
        ]
        ranked = sorted(kept, key=lambda finding: ("error", "warning", "note").index(finding.severity))
        return tuple(ranked[:MOST_FINDINGS])

    def _at_caller(self, finding: Finding, stack: int) -> Finding:
        """The mistake is in how a helper of the tile headers was called, so it is shown at that call."""
        call, inside = self.calls[stack], finding.place
        if not (call.line and inside and os.path.basename(inside.file) in TILE_HEADERS):
            return finding
        return replace(
            finding,
            place=self.lines.place(call.file, call.line, "", inside.label),
            related=(replace(inside, label=tr("through this line of the header")), *finding.related),
        )

    def _fields(self, fault: dict[str, Any], call: SourceCall) -> dict[str, Any]:
        request, queue = self.request, call.argument(-1)
        fields = {name: translated_fact(name, value) for name, value in fault["facts"].items()}
        fields |= {
            "api": _api_name(call),
            "kernel": request.code.name,
            "chip": request.chip.name,
            "blocks": request.blocks,
            "seconds": request.limit.seconds,
            "time_advice": request.limit.advice,
            "queue": _named(queue, tr("the queue used here")),
            "the_queue": tr("the queue `{name}`", name=queue) if queue else tr("the queue used here"),
            "tensor": _named(call.argument(fields.get("argument", -1)), tr("the tensor")),
        }
        fields |= {
            f"{name}_api": tr("an earlier access")
            if self.calls[site].api == call.api == POINTER
            else _named(_api_name(self.calls[site]), tr("an earlier call"))
            for name, site in fault["places"].items()
        }
        if "allocation" in fields:
            fields["buffer"] = _named(
                buffer_name(request, fields["allocation"]),
                tr("an allocation") if "threads" in fault else tr("global memory"),
            )
            fields["buffer_bytes"] = request.regions[fields["allocation"]].size
        if "view" in fields:
            name, pointer = request.code.parameters[fields["view"]]
            fields["offset"] -= pointer - request.regions[fields["allocation"]].address
            fields["buffer"] = _named(name, tr("global memory"))
            fields["buffer_bytes"] = request.code.view_bytes[fields["view"]]
        if threads := fault.get("threads"):
            fields |= thread_names(threads, fields)
        if "array" in fields:
            array = self.calls[fields["array"]]
            fields["buffer"] = (
                f"`{array.api}`"
                if array.api not in ("", POINTER) and not array.arguments and not array.receiver
                else tr("a buffer in UB")
            )
        if "other_core" in fields:
            fields["other_core"] = self.layout.name(fields["other_core"])
        if "parameter" in fields:
            fields["parameter"] = request.code.parameters[fields["parameter"]][0]
        if bits := fields.get("element_bits"):
            sizes = {"offset": "offset", "bytes": "bytes", "size": "size", "buffer_bytes": "buffer"}
            fields |= {
                f"{name}_elements": fields[key] * 8 // bits for key, name in sizes.items() if key in fields
            }
        return fields

    def _facts(self, fault: dict[str, Any]) -> dict[str, int | str]:
        """An index into the request means nothing once the launch is over, so it gives way to a name."""
        facts = dict(fault["facts"])
        if "allocation" in facts:
            facts["buffer"] = buffer_name(self.request, facts.pop("allocation"))
        if "array" in facts:
            facts["buffer"] = self.calls[facts.pop("array")].api
        if threads := fault.get("threads"):
            facts |= {"thread": threads["thread"], "block": threads["block"]}
        if "parameter" in facts:
            facts["parameter"] = self.request.code.parameters[facts["parameter"]][0]
        return facts

    def place(self, site: int, label: str = "") -> Place | None:
        call = self.calls[site]
        token = "" if call.api in (POINTER, PLAIN_CODE) else call.api
        return self.lines.place(call.file, call.line, token, label) if call.line else None

    def _context(self, fault: dict[str, Any]) -> str:
        if fault["core"] < 0:
            return ""
        threads = fault.get("threads")
        parts = [thread_names(threads, {})["thread"] if threads else self.layout.name(fault["core"])]
        if fault["cores"] > 1 and not threads:
            parts.append(tr("the same on {count:more core}", count=fault["cores"] - 1))
        if fault["count"] > (1 if threads else fault["cores"]):
            parts.append(tr("{count} times in all", count=fault["count"]))
        return clauses(parts)

    def _wording(self, fault: dict[str, Any]) -> Wording:
        parties = [self.calls[site] for site in (fault["site"], *fault["places"].values())]
        is_in_c = any(one.is_of_c_api for one in parties)
        # Pointers belong to both, so the rest of the kernel decides.
        if all(one.api == POINTER for one in parties):
            is_in_c = bool(fault.get("uses_c_api"))
        return all_wordings().get(fault["code"] + c_api.SUFFIX * is_in_c, all_wordings()[fault["code"]])

    def _finding(self, fault: dict[str, Any]) -> Finding:
        wording, call = self._wording(fault), self.calls[fault["site"]]
        fields = self._fields(fault, call)
        fields |= wording.derive(fields) if wording.derive else {}

        def say(sentence: str) -> str:
            return tr(sentence, **fields).replace(f"`{_NO_CALL}`", tr("an access through a pointer"))

        label = say(wording.label)
        place = self.place(fault["site"], label) or (
            self.kernel_place and replace(self.kernel_place, label=tr("in this kernel"))
        )
        others = (
            self.place(site, say(wording.related[name]))
            for name, site in fault["places"].items()
            if name in wording.related
        )
        related = tuple(filter(None, others))
        if wording.blames_host and self.request.launched_at:
            place, related = (
                replace(self.request.launched_at, label=tr("passes it")),
                (place,) if place else (),
            )
        if fault["code"] == "undefined/input":
            later = self.request.regions[fault["facts"]["allocation"]].later_writer
            if later and later != self.request.launched_at:
                related += (replace(later, label=tr("this may write it, but is queued later")),)
        notes = tuple(filter(None, [say(wording.note)]))
        message, context = say(wording.message), self._context(fault)
        return Finding(
            wording.kind,
            "warning"
            if wording.severity == "error" and fault["facts"].get("is_inferred")
            else wording.severity,
            message,
            place,
            related,
            context,
            notes,
            say(wording.on_npu),
            say(wording.help),
            self._facts(fault),
            tuple(dict.fromkeys((core, events, call.line) for core, events in fault.get("moments", ()))),
        )
