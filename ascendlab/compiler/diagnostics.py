"""Turns a compiler's or linker's output into a few findings at the learner's own lines."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ascendlab.compiler import dialects
from ascendlab.compiler.api_hints import call_hint, forms_note, instead_of
from ascendlab.compiler.comments import without_comments
from ascendlab.compiler.native import INCLUDE
from ascendlab.compiler.sources import SourceLines
from ascendlab.errors import AscendLabError
from ascendlab.files import state_dir
from ascendlab.findings import Finding, Place, to_text
from ascendlab.language import tr, translatable
from ascendlab.spec import abi

MOST_FINDINGS = 3
_MOST_DETAILS = 200

_LINE = re.compile(
    r"(?P<file>.+?):(?P<line>\d+):(?:(?P<column>\d+):)? +(?:(?P<level>fatal error|error|warning|note): )?(?P<text>.*)"
)
_UNKNOWN_NAME = re.compile(
    r"'(?:[\w:]+::)?(?P<a>\w+)' (?:in namespace '[\w:]+' )?"
    r"(?:is not a member of|was not declared|does not name a|has not been declared)"
    r"|(?:no (?:member|template|type) named|undeclared identifier|unknown type name|no arguments to) '(?P<b>\w+)'"
)
_MISSING_HEADER = re.compile(r"(\S+): No such file or directory|'(\S+)' file not found")
_VENDOR_HEADER = re.compile(
    r"(?:acl|aclnn|aclnnop|adv_api|aicpu|ascendc|basic_api|c_api|catlass|driver|exe_graph|graph|hccl|lib|register|runtime"
    r"|op_common|platform|simt_api|tensor_api|tiling|torch_npu|utils?)/|kernel_(?:operator|basic|cube|vec|struct|utils|t)"
)
_UNDEFINED = re.compile(r"undefined (?:reference to|symbol:) [`']?([^'\n]+)")
_HINTS = (
    (
        r"deduced conflicting types",
        translatable(
            "the operands must have one element type, and a scalar that type exactly: "
            "write `half(2.0)` for a half tensor, and `2.0f` for a float one"
        ),
    ),
    (
        r"'AscendC' (?:was not declared|is not a namespace)",
        translatable('add `#include "kernel_operator.h"` at the top'),
    ),
    (
        r"^stray '[^\x00-\x7f]'",
        translatable(
            "this line has a character that is not ASCII outside any comment or string, "
            "such as a full-width ；，（ or ）"
        ),
    ),
    (
        r"'(?:AllocTensor|DeQue|Get)'\n(?:.*\n)*.*(?:deduce|infer) template (?:parameter|argument) 'T'|TBufHandle",
        translatable("name the element type, as in `queue.AllocTensor<half>()`"),
    ),
    (
        r"use 'template' keyword",
        translatable("inside a template, write `object.template Method<T>(...)`"),
    ),
)


class CompileError(AscendLabError):
    """The source does not build. `findings` says why."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        super().__init__("\n\n".join(map(to_text, findings)))
        self.findings = tuple(findings)

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


@dataclass
class _Error:
    text: str
    at: re.Match[str] | None
    """The line of output that names the learner's line."""
    in_header: bool
    details: list[str] = field(default_factory=list)


def is_learners(file: str) -> bool:
    """False for the system's headers and ours. The example kernels that ship with ascendlab count as a learner's."""
    ours = (
        str(INCLUDE.parent),
        str(state_dir() / "cann"),
        "/usr/include/",
        "/usr/lib/",
        "<command",
        "<built-in>",
    )
    return not file.startswith(ours) and not re.search(r"/(?:include/c\+\+|sysroot|lib/gcc|lib/clang)/", file)


@cache
def _vendor_names() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("vendor_names.txt").read_text(encoding="utf-8").split())


@cache
def _ascend950_names() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("ascend950_names.txt").read_text(encoding="utf-8").split())


def _errors(output: str) -> Iterator[_Error]:
    error, instantiated_at = None, None
    for row in output.splitlines():
        if not (match := _LINE.fullmatch(row)):
            continue
        own = match if is_learners(match["file"]) else None
        if match["level"] is None:  # g++ names the learner's call before an error inside a template,
            instantiated_at = (
                own if own and not (instantiated_at and "from here" not in row) else instantiated_at
            )
        elif "error" in match["level"]:
            if error:
                yield error
            error, instantiated_at = _Error(match["text"], own or instantiated_at, not own), None
        elif error:  # and clang after it.
            error.at = error.at or own
            error.details += [match["text"]] * (len(error.details) < _MOST_DETAILS)
    if error:
        yield error


def _readable(text: str) -> str:
    text = re.sub(
        r" \{aka '[^']*'\}| \(aka '[^']*'\)|AscendC::(?=\w+<|\w+' has no)|, ascendlab::Site", "", text
    )
    return re.sub(r"'([^']+)'", r"`\1`", text)[:400]


def _not_emulated(name: str, place: Place | None) -> Finding:
    return Finding(
        "not-emulated",
        "error",
        tr("`{name}` is part of CANN, but ascendlab does not emulate it", name=name),
        place,
        help=tr("the pages docs/ascend-c.md and docs/host.md list what is emulated"),
    )


def _located(error: _Error, name: str, lines: SourceLines) -> tuple[str, Place | None]:
    """The message, in the wording that both compilers share, and its place."""
    if not error.at:
        return dialects.common_wording(error.text, ""), None
    file, line = error.at["file"], int(error.at["line"])
    text = lines.place(file, line).text
    if dialects.lacks_semicolon_before(error.text, text):
        before = without_comments("\n".join(lines.lines(file)[: line - 1])).rstrip()
        return dialects.MISSING_SEMICOLON, lines.place(file, before.count("\n") + 1)
    if dialects.lacks_semicolon_after(error.text, text):
        return dialects.MISSING_SEMICOLON, lines.place(file, line)
    message = dialects.common_wording(error.text, text)
    words = re.findall(r"\w+", " ".join(re.findall(r"'([^'(<]+)", message)))
    quoted = (word for word in reversed(words) if re.search(rf"\b{word}\b", text))
    token = "" if message == dialects.MISSING_SEMICOLON else name or next(quoted, "")
    if stray := re.match(r"stray '(.)'", message):
        token = stray[1]
    return message, lines.place(file, line, token)


def _missing_api(error: _Error, name: str, place: Place | None) -> Finding | None:
    """The finding, if the error is about a header or a name that would be the vendor's."""
    if (header := _MISSING_HEADER.match(error.text)) and _VENDOR_HEADER.match(header[1] or header[2]):
        return _not_emulated(header[1] or header[2], place)
    if name in _ascend950_names():
        return Finding(
            "unsupported",
            "error",
            tr("`{name}` exists only on the Ascend 950, which ascendlab does not emulate", name=name),
            place,
            on_npu=tr("it does not compile for an Atlas A2, a 310B or a 310P"),
            help=instead_of(name),
        )
    if (
        name
        and (name in _vendor_names() or re.match(r"acl[a-zA-Z]{2}|ACL_|OP_LOG|[A-Z]\w+Impl$", name))
        and not _is_declared(name)
    ):
        return _not_emulated(name, place)
    if name and re.search(r"(?:member of|namespace) 'AscendC'", error.text):
        close = difflib.get_close_matches(name, _vendor_names(), n=1, cutoff=0.8)
        return Finding(
            "unsupported",
            "error",
            tr("Ascend C has no `{name}`", name=name),
            place,
            on_npu=tr("the vendor's compiler refuses it too, unless it is newer than CANN 9.1"),
            help=tr("did you mean `{suggestion}`?", suggestion=close[0])
            if close
            else tr("check the name, and which version of CANN the code is from"),
        )
    return None


def _hint(error: _Error, message: str, name: str, declarations: str) -> str:
    whole = "\n".join([message, error.text, *error.details])
    hint = call_hint(message, whole, declarations) or next(
        (tr(hint) for pattern, hint in _HINTS if re.search(pattern, whole)), ""
    )
    if name and not hint and _is_declared(name) and name in _vendor_names():
        hint = tr(
            '`{name}` needs its header, such as "kernel_operator.h", and its namespace, such as `AscendC::`',
            name=name,
        )
    if error.in_header and not error.at:
        hint = tr(
            "this is inside a header: look for a macro with a short name, such as N or T, defined before it"
        )
    return hint


def _unknown_name(error: _Error) -> str:
    unknown = _UNKNOWN_NAME.search(error.text)
    return (unknown["a"] or unknown["b"]) if unknown else ""


def _first_causes(errors: Sequence[_Error], lines: SourceLines, declarations: str) -> list[Finding]:
    """A line that does not compile declares nothing, so its names are unknown further on too."""
    findings, lost = [], set[str]()
    for error in errors:
        finding = _finding(error, lines, declarations)
        if finding.kind != "compile-error" or _unknown_name(error) not in lost:
            findings.append(finding)
        lost.update(re.findall(r"\w+", finding.place.text if finding.place else ""))
        if finding.message.startswith("stray"):  # The compiler has lost its place in the text.
            break
    return findings


def _notes(error: _Error, message: str, declarations: str) -> list[str]:
    if conflict := dialects.conflicting_types("\n".join(error.details)):
        return [_readable(conflict)]
    suggested = (
        detail.strip() for detail in error.details if re.search(r"suggested.*'|did you forget", detail)
    )
    notes = [_readable(next(suggested, "")) or forms_note(message, declarations)]
    if types := dialects.argument_types(error.text):
        notes.append(tr("the arguments here are `{types}`", types=_readable(types)))
    return list(filter(None, notes))


def _finding(error: _Error, lines: SourceLines, declarations: str) -> Finding:
    name = _unknown_name(error)
    message, place = _located(error, name, lines)
    return _missing_api(error, name, place) or Finding(
        "compile-error",
        "error",
        _readable(message),
        place,
        notes=tuple(_notes(error, message, declarations)),
        help=_hint(error, message, name, declarations),
    )


@cache
def _declared_names() -> frozenset[str]:
    texts = (re.sub(r"//.*", "", header.read_text(encoding="utf-8")) for header in INCLUDE.rglob("*.h"))
    return frozenset(re.findall(r"\w+", " ".join(texts)))


def _is_declared(name: str) -> bool:
    return name in _declared_names() or name in abi.FUNCTIONS or name in abi.CONSTANTS


def _link_findings(output: str) -> Iterator[Finding]:
    for name in dict.fromkeys(_UNDEFINED.findall(output)):
        if re.match(r"acl[a-zA-Z]{2}", name) and not _is_declared(name):
            yield _not_emulated(name, None)
        elif name == "main":
            yield Finding(
                "compile-error",
                "error",
                tr("the program has no `main`"),
                help=tr("add the file that holds it"),
            )
        else:
            message = tr(
                "`{name}` is declared and used, but no file defines it",
                name=name.removeprefix("ascendlab_launch_"),
            )
            yield Finding(
                "compile-error", "error", message, help=tr("add the file or library that defines it")
            )


def compile_error(output: bytes, lines: SourceLines, declarations: str = "") -> CompileError:
    """What a failed run of the compiler or the linker means. `declarations` is what it was compiling."""
    text = output.decode(errors="replace")
    errors = [error for error, _ in zip(_errors(text), range(50), strict=False)]
    findings = _first_causes(errors, lines, declarations) or list(_link_findings(text))
    # A missing API sets off many other errors, which say nothing about the learner's code.
    missing = {finding.message: finding for finding in reversed(findings) if finding.kind == "not-emulated"}
    one_per_line = {(f.file, f.line) if errors else f.message: f for f in reversed(findings)}
    chosen = sorted((missing or one_per_line).values(), key=findings.index)
    fallback = Finding("compile-error", "error", tr("the build failed"), notes=tuple(text.splitlines()[:12]))
    return CompileError(chosen[:MOST_FINDINGS] or [fallback])
