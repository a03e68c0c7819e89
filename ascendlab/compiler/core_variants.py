"""A source that asks the preprocessor which kind of core it is for, as with `#ifdef __DAV_C220_VEC__`.

The vendor's compiler builds it once for each kind. Here both readings become one source: it has the declarations of
both, and a function whose body differs chooses between the two when it runs.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from ascendlab.compiler.preprocessed import Part, Preprocessed
from ascendlab.compiler.sources import SourceLines, is_learners
from ascendlab.compiler.text import closing
from ascendlab.compiler.units import Unit

FOR_VECTOR = ("-D__DAV_C220_VEC__", "-D__DAV_VEC__")
FOR_CUBE = ("-D__DAV_C220_CUBE__", "-D__DAV_CUBE__")
CORE_MACRO = re.compile(r"__DAV_(?:C220_)?(?:VEC|CUBE)__")
_MARK = re.compile(r"[;({\[]")
_NAMESPACE = re.compile(r"\bnamespace\b|\bextern\s*0+$")
_CLASS = re.compile(r"\b(?:class|struct|union)\b[^()]*(?<!=)$")
_ATTRIBUTE = re.compile(r"__attribute__\s*\(\(.*?\)\)")
_NEXT_INITIALISER = re.compile(r"\s*[,{]")
_NOT_BLANK = re.compile(r"\S")


@dataclass(frozen=True)
class _Declaration:
    key: Hashable
    """The same for its counterpart in the other reading."""
    head: Sequence[Part]
    body: Sequence[Part] = ()
    """A function's, with its braces."""
    members: Sequence["_Declaration"] = ()
    tail: Sequence[Part] = ()


def asks_for_its_core(unit: Unit) -> bool:
    lines = SourceLines([unit.source])
    return any(CORE_MACRO.search("\n".join(lines.lines(file))) for file in unit.files if is_learners(file))


def _words(parts: Sequence[Part]) -> tuple[str, ...]:
    return tuple(word for part in parts for word in part.text.split())


def _declaration(source: Preprocessed, start: int, end: int) -> tuple[_Declaration, int]:
    """The one that begins at `start`, and where it ends."""
    code, at = source.own_code, start
    while mark := _MARK.search(code, at, end):
        opening, at = mark.start(), mark.end()
        if mark[0] == ";":
            break
        at = closing(code, opening) + 1 or end
        if mark[0] != "{":
            continue
        text = _ATTRIBUTE.sub("", code[start:opening]).rstrip()
        if _NAMESPACE.search(text) or (_CLASS.search(text) and not re.search(r"\benum\b", text)):
            stop = at if _NAMESPACE.search(text) else code.find(";", at, end) + 1 or at
            head, tail = source.cut(start, opening + 1), source.cut(at - 1, stop)
            members = list(_declarations(source, opening + 1, at - 1))
            return _Declaration(_words([*head, *tail]), head, (), members, tail), stop
        if ")" in text and not _NEXT_INITIALISER.match(code, at):
            head = source.cut(start, opening)
            return _Declaration(_words(head), head, source.cut(opening, at)), at
    whole = source.cut(start, at := at if mark else end)
    return _Declaration(_words(whole), whole), at


def _declarations(source: Preprocessed, start: int, end: int) -> Iterator[_Declaration]:
    """Those that stand directly in this span. Each piece of a library's header counts as one."""
    while start < end:
        first = found.start() if (found := _NOT_BLANK.search(source.own_code, start, end)) else end
        yield from (_Declaration(part, [part]) for part in source.cut(start, first))
        if first == end:
            return
        declaration, start = _declaration(source, first, end)
        yield declaration


def _numbered(declarations: Sequence[_Declaration]) -> dict[Hashable, _Declaration]:
    """A namespace may be opened again, and a declaration repeated."""
    seen, result = Counter[Hashable](), dict[Hashable, _Declaration]()
    for one in declarations:
        seen[one.key] += 1
        result[one.key, seen[one.key]] = one
    return result


def _parts(vector: _Declaration, cube: _Declaration) -> Iterator[Part]:
    yield from vector.head
    if _words(vector.body) == _words(cube.body):
        yield from vector.body
    else:
        texts = ("{ if (::g_coreType == ::ascendlab::kCubeCore)\n", "else\n", "}\n")
        choice, otherwise, end = (vector.head[-1]._replace(text=text) for text in texts)
        yield from (choice, *cube.body, otherwise, *vector.body, end)
    yield from _united(vector.members, cube.members)
    yield from vector.tail


def _united(for_vector: Sequence[_Declaration], for_cube: Sequence[_Declaration]) -> Iterator[Part]:
    """What only the cube core has comes straight after the last declaration before it that both have."""
    vector, cube = _numbered(for_vector), _numbered(for_cube)
    places, place = {key: index for index, key in enumerate(vector, 1)}, 0
    added: dict[int, list[_Declaration]] = {}
    for key, one in cube.items():
        if key in vector:
            place = max(place, places[key])
        else:
            added.setdefault(place, []).append(one)
    pairs = [(one, one) for one in added.get(0, ())]
    for key, one in vector.items():
        pairs += [(one, cube.get(key, one)), *((more, more) for more in added.get(places[key], ()))]
    for pair in pairs:
        yield from _parts(*pair)


def for_both_cores(vector: Unit, cube: Unit) -> Unit:
    sources = [Preprocessed([*unit.headers.parts, *unit.body.parts]) for unit in (vector, cube)]
    if sources[0].text == sources[1].text:
        return vector
    parts = _united(*(list(_declarations(source, 0, len(source.text))) for source in sources))
    headers, body = Preprocessed(parts).split_headers()
    swallowed = (*vector.swallowed, *(one for one in cube.swallowed if one not in vector.swallowed))
    files = vector.files | cube.files
    return replace(vector, headers=headers, body=body, files=files, swallowed=swallowed, is_united=True)
