"""What an editor asks of the front end: the names that may stand at a place, and the API's declarations."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from clang import cindex
from clang.cindex import Cursor

from ascendlab.compiler.front_end import preparing, syntax
from ascendlab.compiler.front_end.facts import Candidate, Declaration, Parameter
from ascendlab.compiler.front_end.reading import ARGUMENTS
from ascendlab.compiler.front_end.syntax import kind
from ascendlab.compiler.preprocessed import BYTES, Part, Preprocessed, edited

_CALLABLE = ("FUNCTION_DECL", "FUNCTION_TEMPLATE", "CXX_METHOD")
_CLASSES = (*syntax.CLASSES, "CLASS_TEMPLATE")
_TYPED_TEXT, _RESULT_TYPE, _OPTIONAL = 1, 15, 0
_AVAILABLE = 0
_HOLDS_CONSTANTS = re.compile(r"\[|<.*\b(?:Position|Depth|Index)\b")
"""In such a type, an expression is no default argument."""


def _arguments(header: str, options: Sequence[str]) -> list[str]:
    return ["-xc++", *ARGUMENTS, *options, "-include-pch", f"{header}.pch"]


def _plain(type_: str) -> str:
    """As the vendor's manual would write it."""
    type_ = re.sub(r"ascendlab::Stated<\w+, (\w+)>", r"\1", syntax.in_our_words(type_))
    type_ = re.sub(r"ascendlab::\w*Mask\b", "uint64_t", type_)
    return re.sub(
        r"\b(?:AscendC|ascendlab|std)::", "", re.sub(r"^const (.*?) ?&$|^const (.*)", r"\1\2", type_)
    )


def _chunks(text: object) -> Iterator[tuple[int, str]]:
    library = cindex.conf.lib
    for index in range(library.clang_getNumCompletionChunks(text)):
        if (role := library.clang_getCompletionChunkKind(text, index)) != _OPTIONAL:
            yield role, library.clang_getCompletionChunkText(text, index)


def _candidate(result: cindex.CodeCompletionResult, prefix: str) -> Candidate | None:
    text, seen = result.string.obj, list[tuple[int, str]]()
    for role, words in (chunks := _chunks(text)):
        if role == _TYPED_TEXT:
            if (
                not words.lower().startswith(prefix)
                or cindex.conf.lib.clang_getCompletionAvailability(text) != _AVAILABLE
            ):
                return None
            rest = "".join(more for _, more in chunks)
            result_type = "".join(f"{_plain(one)} " for role, one in seen if role == _RESULT_TYPE)
            signature = f"{result_type}{words}{syntax.in_our_words(rest).replace('AscendC::', '')}"
            return Candidate(
                words, syntax.kind_name(result.cursorKind), syntax.completion_parent(text), signature
            )
        seen.append((role, words))
    return None


def candidates(
    parts: list[Part], header: str, options: Sequence[str], marker: str, prefix: str
) -> list[Candidate]:
    """Those that begin with `prefix`, in either case, and may stand where the word `marker` does."""
    source = Preprocessed(parts)
    edits = [*preparing.old_keywords(source), *source.edits_for_clang]
    edits += (edit for launch in preparing.find_launches(source) for edit in launch.edits)
    text = edited(source.text, edits)
    before, found, after = text.partition(marker)
    if not found:
        return []
    unit = syntax.parse(syntax.MAIN, "", _arguments(header, options))
    line, column = before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1
    results = unit.codeComplete(syntax.MAIN, line, column, [(syntax.MAIN, (before + after).encode(BYTES))])
    return list(
        filter(None, (_candidate(one, prefix.lower()) for one in (results.results if results else ())))
    )


def _parameter(node: Cursor) -> Parameter:
    has_default = any(kind(one).endswith(("_EXPR", "_LITERAL", "_OPERATOR")) for one in syntax.children(node))
    return Parameter(
        node.spelling,
        _plain(node.type.spelling),
        has_default and not _HOLDS_CONSTANTS.search(node.type.spelling),
    )


def _stated(function: Cursor, parameters: Sequence[Parameter]) -> list[str]:
    """The template arguments that a call must give, because its own arguments do not."""
    deduced, names, needed = " ".join(one.type for one in parameters), [], 0
    for node in syntax.template_parameters_of(function):
        is_type = kind(node) == "TEMPLATE_TYPE_PARAMETER"
        names.append(node.spelling if is_type else f"{_plain(node.type.spelling)} {node.spelling}".strip())
        has_default = any(token.spelling == "=" for token in node.get_tokens())
        if not has_default and not (node.spelling and re.search(rf"\b{node.spelling}\b", deduced)):
            needed = len(names)
    return names[:needed]


def _function(node: Cursor) -> Declaration:
    parameters = [_parameter(one) for one in syntax.parameters_of(node) if "Site" not in one.type.spelling]
    result = "" if kind(node) == "CONSTRUCTOR" else _plain(node.result_type.spelling)
    return Declaration(node.spelling.partition("<")[0], result, _stated(node, parameters), parameters)


def _class_of(node: Cursor) -> Cursor | None:
    """What a base or an alias names."""
    targets = (
        one.referenced for one in syntax.descendants(node) if kind(one) in ("TEMPLATE_REF", "TYPE_REF")
    )
    return next((one for one in targets if one is not None and kind(one) in _CLASSES), None)


def _members(node: Cursor) -> Iterator[Declaration]:
    for child in syntax.children(node):
        if child.access_specifier.name in ("PRIVATE", "PROTECTED"):
            continue
        if kind(child) == "CXX_BASE_SPECIFIER" and (base := _class_of(child)) is not None and base != node:
            yield from _members(base)
        elif kind(child) in (*_CALLABLE, "CONSTRUCTOR"):
            yield _function(child)
        elif kind(child) == "FIELD_DECL" and "ascendlab::" not in child.type.spelling:
            yield Declaration(child.spelling, _plain(child.type.spelling), [], None)
        elif kind(child) == "UNION_DECL":
            yield from _members(child)


def _declared(nodes: Iterable[Cursor], scope: str) -> Iterator[tuple[str, Declaration]]:
    for node in nodes:
        name = scope + node.spelling
        if kind(node) == "NAMESPACE":
            if node.spelling not in ("ascendlab", "std"):
                is_unsaid = name == "AscendC" or name.startswith("__")
                yield from _declared(syntax.children(node), "" if is_unsaid else f"{name}::")
        elif kind(node) in _CALLABLE:
            yield name, _function(node)
        elif kind(node) in (*_CLASSES, "TYPE_ALIAS_TEMPLATE_DECL", "TYPE_ALIAS_DECL"):
            holder = node if kind(node) in _CLASSES else _class_of(node)
            yield from (
                (f"{name}::{one.name}", one) for one in (_members(holder) if holder is not None else ())
            )


def declarations(header: str, options: Sequence[str]) -> dict[str, list[Declaration]]:
    """What our headers declare for a learner, by names such as `Add`, `TQue::EnQue` and `asc_add`."""
    unit = cindex.Index.create().parse(syntax.MAIN, _arguments(header, options), [(syntax.MAIN, "")])
    ours = (one for one in syntax.children(unit.cursor) if str(one.location.file) == header)
    found = defaultdict[str, list[Declaration]](list)
    for name, declaration in _declared(ours, ""):
        found[name] += [declaration] * (declaration not in found[name])
    return dict(found)
