"""Answers a kernel's requests for completion and inspection, in a cell of C++."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from ascendlab.compiler import assisting
from ascendlab.compiler.build import options_for
from ascendlab.compiler.front_end.facts import Candidate
from ascendlab.compiler.front_end.keywords import KEYWORDS
from ascendlab.compiler.front_end.process import FrontEndCrash
from ascendlab.compiler.text import mask
from ascendlab.errors import AscendLabError
from ascendlab.jupyter import split_magic
from ascendlab.kernels.kernel import Recipe
from ascendlab.notebook.magics import recipe_of
from ascendlab.reference.describing import describe, describe_all
from ascendlab.reference.entries import entries, last_name, lookup, struct_named
from ascendlab.spec.chips import Chip

_AFTER_AN_OBJECT = re.compile(r"(?:\.|->)\s*(?:template\s+)?$")
_NAME = r"(\w+)\s*(?:<(?:[^<>;=]|<[^<>;=]*>)*>\s*)?"
_CALLEE, _DECLARED = re.compile(rf"\b{_NAME}$"), re.compile(rf"\b{_NAME}(?<!\w)\w+\s*$")
_TEMPLATE = re.compile(r"(\w+)<[\w:, ]*$")
_NO_CALLS = ("if", "for", "while", "switch", "sizeof", "return")
_MOST_LOOKED_BACK = 2000
_TYPES = {
    **dict.fromkeys(("FUNCTION_DECL", "FUNCTION_TEMPLATE", "CXX_METHOD"), "function"),
    **dict.fromkeys(("VAR_DECL", "PARM_DECL", "FIELD_DECL", "TEMPLATE_NON_TYPE_PARAMETER"), "instance"),
    **dict.fromkeys(("CLASS_DECL", "STRUCT_DECL", "CLASS_TEMPLATE", "ENUM_DECL", "TYPEDEF_DECL"), "class"),
    **dict.fromkeys(("TYPE_ALIAS_DECL", "TYPE_ALIAS_TEMPLATE_DECL", "TEMPLATE_TYPE_PARAMETER"), "class"),
    "ENUM_CONSTANT_DECL": "property",
    "NAMESPACE": "module",
    "NOT_IMPLEMENTED": "keyword",
}
_NOT_PUBLIC = ("view", "pool", "id", "overflow", "Register", "ascendlab")


@dataclass(frozen=True)
class _Request:
    recipe: Recipe
    shift: int
    """What to add to a place in the recipe's source, to get that in the cell."""

    def candidates(self, start: int, end: int) -> list[Candidate]:
        """Empty if the cell cannot even be preprocessed."""
        recipe = self.recipe
        with suppress(AscendLabError, FrontEndCrash):
            options = options_for(recipe.emulated_include_dirs(), recipe.defines)
            return assisting.candidates(recipe.source, start, end, recipe.target().chip, options)
        return []


def _is_cpp(exercise: str) -> bool:
    from ascendlab.course.catalogue import find_exercise  # Most cells never need the course.

    with suppress(AscendLabError):
        return find_exercise(exercise.partition("#")[0].strip()).language == "cpp"
    return False


def _request(cell: str, cursor: int) -> _Request | None:
    """None if the cursor is not in C++."""
    magic = split_magic(cell)
    if not magic or "\n" not in cell[: cursor + 1] or (magic.name == "check" and not _is_cpp(magic.options)):
        return None
    try:
        recipe = recipe_of(magic.options * (magic.name == "ascendc"), "")
    except AscendLabError:  # The options are being typed too.
        recipe = recipe_of("", "")
    shift = len(cell) - len(magic.source)
    source = replace(recipe.source, text=magic.source)
    return _Request(replace(recipe, source=source), shift) if cursor > shift else None


@cache
def _macros() -> list[str]:
    """clang reads a source after the preprocessor, and so knows none."""
    return [*KEYWORDS, *(name for name in entries() if name.isupper() or "assert" in name)]


def _is_on_chip(name: str, chip: Chip) -> bool:
    """The C library has `expf` too, but only a chip with threads can call it."""
    return any(entry.is_for(chip) or not entry.chip for entry in entries().get(name, ()))


def _is_offered(candidate: Candidate, written: set[str], is_of_object: bool, chip: Chip) -> bool:
    """`written` is the words of the cell."""
    name, role = candidate.name, _TYPES.get(candidate.kind)
    if candidate.parent.startswith(("AscendC", "ascendlab")) and name in _NOT_PUBLIC:
        return False
    if role == "function" and not candidate.parent and "main" not in written:  # A device has no C library.
        return name in written or _is_on_chip(name, chip) or name in ("min", "max") or name.startswith("asc_")
    is_hidden = (name.startswith(("_", "operator", "ascendlab")) and name not in entries()) or (
        is_of_object and role in ("class", "keyword")
    )
    return bool(role) and not is_hidden and name.isidentifier()


def complete(cell: str, cursor: int) -> dict[str, Any] | None:
    if not (request := _request(cell, cursor)):
        return None
    text, end = request.recipe.source.text, cursor - request.shift
    typed = re.findall(r"\w*$", text[max(0, end - _MOST_LOOKED_BACK) : end])[0]
    start, found = end - len(typed), dict[str, str]()
    is_code = mask(f'{text[:end]}x"')[end] == "x" and not typed[:1].isdigit()
    before = text[:start].rstrip()
    is_of_object = bool(_AFTER_AN_OBJECT.search(before[-40:]))
    is_member = is_of_object or before.endswith("::")
    if is_code and (typed or is_member):
        own = set(re.findall(r"\w+", f"{text[:start]} {text[end:]}"))
        chip = request.recipe.target().chip
        candidates = [
            one for one in request.candidates(start, end) if _is_offered(one, own, is_of_object, chip)
        ]
        # The learner's own names and Ascend C's come before those of the C library.
        for one in sorted(
            candidates, key=lambda one: (not one.parent and one.name not in own, one.name.lower())
        ):
            found.setdefault(one.name, _TYPES[one.kind])
        described = (last_name(name) for name in entries() if not candidates and _is_on_chip(name, chip))
        for name in () if is_member else [*_macros(), *described]:
            if name.lower().startswith(typed.lower()):
                found.setdefault(name, "keyword")
    matches = [name for name in found if name.startswith(typed)] or list(found)
    span = {"start": cursor - len(typed), "end": cursor}
    types = [span | {"text": name, "type": found[name], "signature": ""} for name in matches]
    return {
        "status": "ok",
        "matches": matches,
        "cursor_start": span["start"],
        "cursor_end": cursor,
        "metadata": {"_jupyter_types_experimental": types},
    }


def _words_at(code: str, cursor: int) -> Iterator[tuple[int, int]]:
    """The word at the cursor, and then the name of each call that the cursor is inside."""
    start = cursor - len(re.findall(r"\w*$", code[max(0, cursor - _MOST_LOOKED_BACK) : cursor])[0])
    end = cursor + len(re.findall(r"^\w*", code[cursor:])[0])
    if code[start:end].isidentifier():
        yield start, end
    if template := _TEMPLATE.search(code, max(0, start - 200), start):
        yield template.span(1)
    depth = 0
    for at in range(start - 1, max(-1, start - _MOST_LOOKED_BACK), -1):
        if code[at] == ";":
            return
        depth += (code[at] in ")}") - (code[at] in "({")
        window = (code, max(0, at - 200), at)
        if depth < 0 and (callee := _CALLEE.search(*window)) and callee[1] not in _NO_CALLS:
            if (declared := _DECLARED.search(*window)) and declared[1] in entries():
                yield declared.span(1)
            yield callee.span(1)
        depth = max(depth, 0)


def _about(request: _Request, start: int, end: int) -> tuple[str, bool]:
    """With whether it is Ascend C's, and not the learner's."""
    text, chip = request.recipe.source.text, request.recipe.target().chip
    word = text[start:end]
    declared = [
        one for one in request.candidates(start, end) if one.name == word and one.kind != "NOT_IMPLEMENTED"
    ]
    ours = [one for one in declared if one.parent.startswith(("AscendC", "ascendlab"))]
    scopes = dict.fromkeys(last_name(one.parent) for one in ours) or [""]
    names = [name for scope in scopes for name in lookup(f"{scope}::{word}") if last_name(name) == word]
    if names and (ours or not declared or not names[0][0].isupper()):
        return describe_all(names, chip, text), True
    signatures = list(dict.fromkeys(one.signature for one in declared))
    struct = re.split("[ <]", signatures[0])[0] if signatures else ""
    if struct_named(struct):
        return f"{signatures[0]}\n\n{describe(struct, chip)}", True
    return "\n".join(signatures), False


def inspect(cell: str, cursor: int) -> dict[str, Any] | None:
    if not (request := _request(cell, cursor)):
        return None
    told = []
    with suppress(AscendLabError):  # Without a compiler, there are no forms to show.
        for span in list(_words_at(mask(request.recipe.source.text), cursor - request.shift))[:3]:
            text, is_complete = _about(request, *span)
            told.append(text)
            if is_complete:
                break
    data = {"text/plain": "\n\n".join(filter(None, told))} if any(told) else {}
    return {"status": "ok", "found": bool(data), "data": data, "metadata": {}}
