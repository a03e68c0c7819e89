"""Turns a compiler's or linker's output into a few findings at the learner's own lines."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from ascendlab.compiler import c_api_names, cuda_names, dialects
from ascendlab.compiler.api_hints import call_advice, instead_of
from ascendlab.compiler.front_end.facts import CompilerError, Spot
from ascendlab.compiler.native import INCLUDE
from ascendlab.compiler.package_headers import header_of_a_package
from ascendlab.compiler.refusals import CHOOSE_950
from ascendlab.compiler.sources import SourceLines, is_learners
from ascendlab.compiler.text import without_comments
from ascendlab.findings import Finding, Place
from ascendlab.findings.error import FindingsError
from ascendlab.language import tr, translatable
from ascendlab.spec import abi
from ascendlab.spec.abi import not_emulated
from ascendlab.spec.chips import Chip

MOST_ERRORS = 3
"""Later errors often follow from the first. Refusals do not, so more of them are shown."""
MOST_REFUSALS = 10
_MOST_DETAILS = 200

_LINE = re.compile(
    r"(?P<file>.+?):(?P<line>\d+):(?:(?P<column>\d+):)? +(?:(?P<level>fatal error|error|warning|note): )?(?P<text>.*)"
)
_UNKNOWN_NAME = re.compile(
    r"'(?:[\w:]+::)?(?P<a>\w+)' (?:in namespace '[\w:]+' )?"
    r"(?:is not a member of|was not declared|does not name a|has not been declared)"
    r"|(?:no (?:member|template|type) named|undeclared identifier|unknown type name|no arguments to) '(?P<b>\w+)'"
)
_NO_MATCH = re.compile(r"no matching function for call to '(?P<name>\w+)'")
_MISSING_HEADER = re.compile(r"(\S+): No such file or directory|'(\S+)' file not found")
_VENDOR_HEADER = re.compile(
    r"(?:acl|aclnn|aclnnop|adv_api|aicpu|ascendc|basic_api|c_api|catlass|driver|exe_graph|graph|hccl|lib|register|runtime"
    r"|op_common|platform|simt_api|tensor_api|tiling|torch_npu|utils?)/|kernel_(?:operator|basic|cube|vec|struct|utils|t)"
)
_HOST_HEADER = re.compile(r"(?:acl|acldvppop|aclnn|aclnnop|hccl|mstx)/")
"""Every public header in these folders exists here, so one that is missing is missing on CANN too."""
_HOST_NAME = re.compile(r"acl[a-zA-Z]{2}|ACL_|Hccl[A-Z]|HCCL_|hi_mpi_|mstx[A-Z]|rt[A-Z]\w+_t$")
_REFUSED_CALL = re.compile(r"not-emulated: (\w+) is part of CANN")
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
        r"expects an lvalue|would lose const|not marked const",
        translatable("this call may change the object, so it needs a named variable that is not `const`"),
    ),
    (
        r"cannot be narrowed",
        translatable(
            "braces allow no conversion that may lose a value: put a `static_cast` to the field's type there"
        ),
    ),
    (
        r"^no (?:matching constructor|viable overloaded '=')(?s:.*)(?:address space|__gm__)",
        translatable(
            "a struct cannot be copied whole to or from global memory: use its fields through the pointer, "
            "or copy it one `uint32_t` at a time"
        ),
    ),
    (
        r"call to 'asc_(?s:.*)deduced type '__ubuf__",
        translatable(
            "this argument must be in UB: declare an array with `__ubuf__`, and copy the data into it"
        ),
    ),
    (
        r"address space|__(?:gm|ubuf)__[^']*\*",
        translatable(
            "a pointer can change its element type with a cast, "
            "but must keep its address space, as in `(__gm__ float*)x`"
        ),
    ),
    (
        r"convert 'aclrtStream' to 'size_t'",
        translatable("a SIMT launch has four values: `<<<blocks, threads, 0, stream>>>`"),
    ),
    (
        r"use 'template' keyword",
        translatable("inside a template, write `object.template Method<T>(...)`"),
    ),
)
_OF_THREADS = re.compile(
    r"threadIdx|gridDim|warpSize|dim3|laneid|Simt|cooperative_groups|asc_(?:syncthreads|threadfence|shfl|ballot)\w*"
)


class CompileError(FindingsError):
    """The source does not build. `findings` says why."""


@cache
def _vendor_names() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("vendor_names.txt").read_text(encoding="utf-8").split())


@cache
def _ascend950_names() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("ascend950_names.txt").read_text(encoding="utf-8").split())


def why_absent(name: str) -> str:
    """Empty unless it is a name of the vendor's that the emulator lacks."""
    if name in _ascend950_names():
        return tr("Only the Ascend 950 has `{name}`: {advice}.", name=name, advice=instead_of(name))
    is_missing = name in _vendor_names() or c_api_names.is_missing(name)
    return tr("`{name}` is part of CANN, but is not emulated.", name=name) if is_missing else ""


def _errors(output: str) -> Iterator[CompilerError]:
    error, instantiated_at = None, None
    for row in output.splitlines():
        if not (match := _LINE.fullmatch(row)):
            continue
        own = Spot(match["file"], int(match["line"])) if is_learners(match["file"]) else None
        if match["level"] is None:  # g++ names the learner's call before an error inside a template,
            instantiated_at = (
                own if own and not (instantiated_at and "from here" not in row) else instantiated_at
            )
        elif error and not own and "'struct std::enable_if<" in match["text"]:
            instantiated_at = None  # g++ calls it an error when it says why a candidate does not fit.
        elif "error" in match["level"]:
            if error:
                yield error
            error, instantiated_at = CompilerError(match["text"], own or instantiated_at, not own), None
        elif error:  # and clang after it.
            error.spot = error.spot or own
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


def _no_such_header(path: str, place: Place | None) -> Finding:
    close = difflib.get_close_matches(path, [*abi.HEADERS, *not_emulated.headers()], n=1, cutoff=0.9)
    return Finding(
        "compile-error",
        "error",
        tr("there is no header `{name}`, in CANN or on the include path", name=path),
        place,
        notes=(tr("a custom operator's header comes with its package, which must be installed"),)
        * path.startswith(("aclnnop/", "aclnn_")),
        help=tr("did you mean `{suggestion}`?", suggestion=close[0])
        if close
        else tr("check the name, and which version of CANN the code is from"),
    )


def _host_suggestion(name: str) -> str:
    """The host function or constant that `name` is a slip for. Only functions are all known."""
    names = [*abi.FUNCTIONS, *not_emulated.functions(), *abi.CONSTANTS]
    by_letters = {one.lower(): one for one in names}
    if name.lower() in by_letters:
        return by_letters[name.lower()]
    if name.startswith("aclnn"):  # A custom operator's name may be close to any built-in one's.
        return ""
    return "".join(difflib.get_close_matches(name, abi.FUNCTIONS, n=1, cutoff=0.95))


def _located(error: CompilerError, name: str, lines: SourceLines) -> tuple[str, Place | None]:
    """The message, in the wording that both compilers share, and its place."""
    if not error.spot:
        return dialects.common_wording(error.text, ""), None
    file, line = error.spot[:2]
    text = lines.place(file, line).text
    if dialects.lacks_semicolon_before(error.text, text):
        return dialects.MISSING_SEMICOLON, lines.place(
            file, dialects.open_line(lines.lines(file)[: line - 1])
        )
    if dialects.lacks_semicolon_after(error.text, text):
        return dialects.MISSING_SEMICOLON, lines.place(file, line)
    message = dialects.common_wording(error.text, text)
    words = re.findall(r"\w+", " ".join(re.findall(r"'([^'(<]+)", message)))
    quoted = (word for word in reversed(words) if re.search(rf"\b{word}\b", text))
    token = "" if message == dialects.MISSING_SEMICOLON else name or next(quoted, "")
    if stray := re.match(r"stray '(.)'", message):
        token = stray[1]
    return message, lines.place(file, line, token)


def _may_be_canns(name: str, place: Place | None) -> bool:
    """A type or a constant. Learners name their own things so too, as in `aclRet` and `ACL_CHECK(...)`."""
    is_called = bool(place and re.search(rf"\b{name}\s*\(", place.text))
    is_own = re.match(r"acl[A-Z]", name) or is_called and name.startswith(("ACL_", "HCCL_"))
    return bool(_HOST_NAME.match(name)) and not is_own


def _missing_api(error: CompilerError, name: str, place: Place | None, chip: Chip | None) -> Finding | None:
    """The finding, if the error is about a header or a name that would be the vendor's."""
    if header := _MISSING_HEADER.match(error.text):
        if installed := header_of_a_package(path := header[1] or header[2], place):
            return installed
        if _HOST_HEADER.match(path) or path.startswith("aclnn_"):
            return _no_such_header(path, place)
        if _VENDOR_HEADER.match(path):
            return _not_emulated(path, place)
    if _REFUSED_CALL.search(error.text) or name in not_emulated.functions():
        return _not_emulated(name, place)
    close_name = _host_suggestion(name) if _HOST_NAME.match(name) else ""
    if chip and name not in _vendor_names():
        close_name = close_name or c_api_names.closest(name, chip)
    if close_name and not _is_declared(name):
        return Finding(
            "compile-error",
            "error",
            tr("CANN has no `{name}`", name=name),
            place,
            help=tr("did you mean `{suggestion}`?", suggestion=close_name),
        )
    if chip and (of_c_api := c_api_names.about_unknown(name, place, chip)):
        return of_c_api
    # Many kernels for cores have a plain number called `blockIdx` or `blockDim`.
    is_index = name in ("blockIdx", "blockDim") and place and re.search(rf"\b{name}\.[xyz]\b", place.text)
    if (is_index or _OF_THREADS.fullmatch(name)) and chip and not chip.architecture.runs_vector_functions:
        message = tr("`{name}` belongs to SIMT threads, which only the Ascend 950 has", name=name)
        return Finding(
            "unsupported", "error", message, place, on_npu=tr("it does not compile"), help=tr(CHOOSE_950)
        )
    if name in _ascend950_names() and chip and chip.architecture.runs_vector_functions:
        return None if _is_declared(name) else _not_emulated(name, place)
    if name in _ascend950_names():
        return Finding(
            "unsupported",
            "error",
            tr("`{name}` exists only on the Ascend 950", name=name),
            place,
            on_npu=tr("it does not compile for an Atlas A2, a 310B or a 310P"),
            help=instead_of(name),
        )
    if (
        name
        and (
            name in _vendor_names()
            or c_api_names.is_missing(name)
            or _may_be_canns(name, place)
            or re.match(r"OP_LOG|asc_|vconv_|[A-Z]\w+Impl$", name)
        )
        and not _is_declared(name)
    ):
        return _not_emulated(name, place)
    if name and re.search(r"(?:member of|namespace) 'AscendC'", error.text):
        close = (
            [_suggestion(name)]
            if _suggestion(name)
            else difflib.get_close_matches(name, _vendor_names(), n=1, cutoff=0.8)
        )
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


def _suggestion(name: str) -> str:
    """The Ascend C name that `name` is a slip for."""
    names = {
        one.lower(): one for one in sorted(_vendor_names() & _declared_names(), reverse=True) if one != name
    }
    close = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.85 if len(name) > 4 else 1)
    return names[close[0]] if close else ""


def _hint(error: CompilerError, message: str, name: str) -> str:
    whole = "\n".join([message, error.text, *error.details])
    hint = next((tr(hint) for pattern, hint in _HINTS if re.search(pattern, whole)), "")
    if name and not hint and _is_declared(name) and name in _vendor_names():
        hint = tr(
            '`{name}` needs its header, such as "kernel_operator.h", and its namespace, such as `AscendC::`',
            name=name,
        )
    if error.in_header and not error.spot:
        hint = tr(
            "this is inside a header: look for a macro with a short name, such as N or T, defined before it"
        )
    return hint


def _unknown_name(error: CompilerError) -> str:
    if refused := _REFUSED_CALL.search(error.text):
        return refused[1]
    unknown = _UNKNOWN_NAME.search(error.text)
    return (unknown["a"] or unknown["b"]) if unknown else ""


def _first_causes(errors: Sequence[CompilerError], lines: SourceLines, chip: Chip | None) -> list[Finding]:
    """A line that does not compile declares nothing, so its names are unknown further on too."""
    findings, lost = [], set[str]()
    for error in errors:
        finding = _finding(error, lines, chip)
        if finding.kind != "compile-error" or _unknown_name(error) not in lost:
            findings.append(finding)
        lost.update(re.findall(r"\w+", finding.place.text if finding.place else ""))
        if finding.message.startswith("stray"):  # The compiler has lost its place in the text.
            break
    return findings


def _finding(error: CompilerError, lines: SourceLines, chip: Chip | None) -> Finding:
    name = _unknown_name(error)
    message, place = _located(error, name, lines)
    if missing := _missing_api(error, name, place, chip):
        return missing
    suggested = (one.strip() for one in error.details if re.search(r"suggested.*'|did you forget", one))
    notes, help = list(islice(suggested, 1)), _hint(error, message, name)
    if call := _NO_MATCH.match(message):
        if chip and (of_c_api := c_api_names.about_form(call["name"], error, place, chip)):
            return of_c_api
        advice = call_advice(call["name"], error)
        notes, help = advice.notes, advice.help or help
        place = place and replace(
            place, token=advice.token if advice.token and advice.token in place.text else place.token
        )
        # `exp(y, x, n)` finds the C library's function.
        name = (
            call["name"] * any("Tensor" in one.type for one in error.arguments or ()) * call["name"].islower()
        )
    if chip and chip.architecture.runs_vector_functions and (for_cuda := cuda_names.advice_for(name)):
        message, notes, help = message.partition("; did you mean")[0], [], for_cuda
    elif name and name not in _vendor_names() and (suggestion := _suggestion(name)):
        message, help = (
            message.partition("; did you mean")[0],
            tr("did you mean `{suggestion}`?", suggestion=suggestion),
        )
    return Finding(
        "compile-error",
        "error",
        _readable(message),
        place,
        notes=tuple(map(_readable, filter(None, notes))),
        help=help,
    )


@cache
def _declared_names() -> frozenset[str]:
    texts = (without_comments(header.read_text(encoding="utf-8")) for header in INCLUDE.rglob("*.h"))
    return frozenset(re.findall(r"\w+", " ".join(texts)))


def _is_declared(name: str) -> bool:
    tables = (abi.FUNCTIONS, abi.CONSTANTS, abi.STRUCTS, abi.RECORDS, abi.ENUMS, abi.TYPEDEFS)
    return name in _declared_names() or any(name in table for table in tables)


def _link_findings(output: str) -> Iterator[Finding]:
    for name in dict.fromkeys(_UNDEFINED.findall(output)):
        if (function := name.removesuffix("(...)")) in not_emulated.functions():
            yield _not_emulated(function, None)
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


def explained(
    errors: Sequence[CompilerError],
    lines: SourceLines,
    refusals: Sequence[Finding] = (),
    chip: Chip | None = None,
) -> list[Finding]:
    """The first few findings, one to a line. On one line, a refusal says more than the error that it leads to."""
    findings = _first_causes(errors, lines, chip)
    # A missing API sets off many other errors, which say nothing about the learner's code.
    if missing := {
        finding.message: finding for finding in reversed(findings) if finding.kind == "not-emulated"
    }:
        return list(reversed(missing.values()))[:MOST_ERRORS]
    first_on_line: dict[tuple[str | None, int | None], Finding] = {}
    for finding in findings:
        first_on_line.setdefault((finding.file, finding.line), finding)
    chosen = dict(islice(first_on_line.items(), MOST_ERRORS))
    chosen |= {(one.file, one.line): one for one in refusals[:MOST_REFUSALS]}
    return list(chosen.values())


def compile_error(output: bytes, lines: SourceLines, chip: Chip | None = None) -> CompileError:
    """What a failed run of the machine's compiler or linker means."""
    text = output.decode(errors="replace")
    findings = (
        explained(list(islice(_errors(text), 50)), lines, chip=chip)
        or list(_link_findings(text))[:MOST_ERRORS]
    )
    fallback = Finding("compile-error", "error", tr("the build failed"), notes=tuple(text.splitlines()[:12]))
    return CompileError(findings or [fallback])
