"""g++ and clang word one slip differently. The common slips get one wording here, whichever of them spoke."""

import itertools
import re
from collections.abc import Sequence

from ascendlab.compiler.text import without_comments

MISSING_SEMICOLON = "expected ';' at the end of this statement"

_AKA = re.compile(r" \{aka '[^']*'\}| \(aka '[^']*'\)")
_CALL = re.compile(
    r"no matching (?:member )?function for call to '(?P<callee>[^'(]+)(?P<arguments>\([^']*\))?"
)
_NOT_ASCII = re.compile(r"stray '\\[23]\d\d'|[^\x00-\x7f]|non-ASCII|<U\+[0-9A-F]{4,}>|\\U000")
_STRAY = re.compile(r'"(?:\\.|[^"\\])*"|([^\x00-\x7f\w])')
_OWNER = r"'(?:class |struct |const )*(?P<owner>[^'<]+)[^']*'"
_NAME = r"'(?P<name>\w+)'"
_UNDECLARED = r"'\g<name>' was not declared in this scope"
_NO_MEMBER = r"'\g<owner>' has no member named '\g<name>'"
_CANNOT_CONVERT = r"cannot convert \g<source> to \g<target>"
_SOURCE, _TARGET = r"(?P<source>'[^']+')", r"(?P<target>'[^']+')"
_REWORDINGS = (
    (rf"(?:use of undeclared identifier|unknown type name|no template named) {_NAME}", _UNDECLARED),
    (rf"{_NAME} (?:does not name a type|has not been declared)", _UNDECLARED),
    (rf"no (?:member|type|template) named {_NAME} in (?:namespace )?{_OWNER}", _NO_MEMBER),
    (rf"{_NAME} is not a member of {_OWNER}", _NO_MEMBER),
    (rf"{_NAME} in namespace {_OWNER} does not name a (?:template )?type", _NO_MEMBER),
    (rf"{_OWNER} has no member named {_NAME}", _NO_MEMBER),
    (rf"conversion from {_SOURCE} to non-scalar type {_TARGET} requested", _CANNOT_CONVERT),
    (rf"no viable conversion from {_SOURCE} to {_TARGET}", _CANNOT_CONVERT),
    (rf"cannot initialize an? [\w ]+ of type {_TARGET} with an [lr]value of type {_SOURCE}", _CANNOT_CONVERT),
    (
        r"no viable constructor or deduction guide.*|class template argument deduction failed:",
        "template arguments are missing",
    ),
    (r"expected ';' (?:at end of declaration|after (?:expression|return statement)).*", MISSING_SEMICOLON),
    (r"expected '\}' at end of input", "expected '}'"),
)


def _without_template_arguments(name: str) -> str:
    while (shorter := re.sub(r"<[^<>]*>", "", name)) != name:
        name = shorter
    return name


def _missing_template_keyword(text: str, code: str) -> str:
    """The method that needs it. g++ has taken its `<` for less-than, and says only that the rest is odd."""
    if said := re.match(rf"(?:use|missing) 'template' keyword .*?{_NAME}", text):
        return said["name"]
    call = re.search(r"(?:\.|->)\s*(\w+)<[\w:, ]+>\s*\(", code)
    return call[1] if call and text.startswith("expected primary-expression before") else ""


def common_wording(text: str, line: str) -> str:
    """`text` is the compiler's error, and `line` the learner's line that it is about."""
    text, code = _AKA.sub("", text), without_comments(line)
    if _NOT_ASCII.search(text) and (stray := "".join(_STRAY.findall(code))):
        return f"stray '{stray[0]}' in the code"
    if method := _missing_template_keyword(text, code):
        return f"use 'template' keyword to call '{method}' here"
    if text == "expected namespace name" and (used := re.search(r"using\s+namespace\s+([\w:]+)", code)):
        return f"'{used[1]}' is not a namespace-name"
    if call := _CALL.match(text):
        name = _without_template_arguments(call["callee"]).rpartition("::")[2]
        return f"no matching function for call to '{name}'"
    for pattern, wording in _REWORDINGS:
        if match := re.match(pattern, text):
            return re.sub(r" (?=[*&]+')", "", match.expand(wording)) + text[match.end() :]
    return text


def lacks_semicolon_before(text: str, line: str) -> bool:
    """Whether the compiler has blamed the start of this line for the end of the one before it."""
    if text.startswith("expected unqualified-id") and line.lstrip().startswith('extern "C"'):
        return True  # `class K {} extern` is valid as far as it goes.
    token = re.match(r"expected (?:',' or ';'|initializer) before '([^']+)'", text)
    return bool(token and line.lstrip().startswith(token[1]))


def open_line(lines: Sequence[str]) -> int:
    """The number of the line that lacks its `;`: the last with code, or else the end of a branch of an `#if`."""
    code = [
        (number, text.strip())
        for number, text in enumerate(without_comments("\n".join(lines)).split("\n"), 1)
    ]
    code = [(number, text) for number, text in code if text]
    ends = (one for one, (_, after) in itertools.pairwise([*code, (0, "#")]) if after.startswith("#"))
    left_open = [
        number for number, text in ends if not text.startswith("#") and not text.endswith((";", "{"))
    ]
    return left_open[-1] if left_open and code[-1][1].startswith("#") else code[-1][0] if code else 1


def lacks_semicolon_after(text: str, line: str) -> bool:
    ends_open = not without_comments(line).rstrip().endswith((";", "{", "}"))
    return ends_open and text.startswith("expected ';' before")
