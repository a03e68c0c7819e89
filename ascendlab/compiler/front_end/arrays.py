"""Variables in a core's own memories, such as `__ubuf__ float tile[256];`; see `ascendlab/arrays.h`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from clang.cindex import Cursor, StorageClass

from ascendlab.compiler.front_end import syntax
from ascendlab.compiler.front_end.clang_errors import is_error
from ascendlab.compiler.front_end.functions import Function
from ascendlab.compiler.front_end.keywords import ADDRESS_SPACES
from ascendlab.compiler.front_end.preparing import site
from ascendlab.compiler.front_end.syntax import Tree
from ascendlab.compiler.preprocessed import Edit, as_bytes

_BLOCK, _WIDEST_ALIGNMENT = 32, 1024
_AUTOMATIC = "automatic variable qualified with an address space"
_ATTRIBUTES = re.compile(r"\s*__attribute__\s*\(\(.*?\)\)(?=\s*[;,])")
_STORAGE = re.compile(r"\b(?:static|extern)\b")
_ALIGNMENT = re.compile(r"\b(?:aligned|alignas)\s*\(([^()]*(?:\([^()]*\))?)\)")


def _automatic(tree: Tree, simt: bool) -> Iterator[int | None]:
    errors = [one for one in tree.unit.diagnostics if is_error(one)]
    yield from (tree.own_offset(one.location) for one in errors if one.spelling == _AUTOMATIC)
    if simt and errors:  # clang then sees no address space, and objects only when a lambda uses the array.
        for function in (node for node, _ in tree.declarations() if syntax.body_of(node)):
            arrays = (node for node in syntax.descendants(function) if syntax.is_in_core(node))
            yield from (tree.offset(one.location) for one in arrays if one.storage_class == StorageClass.NONE)


def made_static(tree: Tree, *, simt: bool) -> Iterator[Edit]:
    """For clang, which allows an address space only to a static variable."""
    for name in filter(None, _automatic(tree, simt)):
        if not tree.source.own_code[max(name - 200, 0) : name].rstrip().endswith(","):
            yield Edit(name, name, "static ")


def _memory(array: Cursor) -> int:
    return ADDRESS_SPACES.index(syntax.space_of(array))


def _is_dynamic(array: Cursor) -> bool:
    return syntax.is_of_kind(array.type, "INCOMPLETEARRAY")


def _alignment(tree: Tree, array: Cursor) -> str:
    """In C++. The cube unit's memories hold whole fractals."""
    start, end = tree.span(array)
    stated = _ALIGNMENT.search(tree.source.own_code, start, tree.source.own_code.find(";", end))
    usual = {"__ca__": 512, "__cb__": 512, "__cc__": 1024, "__biasbuf__": 64, "__fbuf__": 128}
    return stated[1] if stated else str(usual.get(syntax.space_of(array), _BLOCK))


def _binding(tree: Tree, array: Cursor) -> str:
    name = tree.offset(array.location) or 0
    call = f'{{"{array.spelling}", {site(tree.source, name)}}}'
    if _is_dynamic(array):
        return as_bytes(f" = ::ascendlab::DynamicArray{{{call}}}")
    return as_bytes(
        f" = ::ascendlab::StaticArray{{{call}, {_memory(array)}, {name}, {_alignment(tree, array)}}}"
    )


def _as_reference(tree: Tree, array: Cursor) -> Iterator[Edit]:
    code, name = tree.source.own_code, tree.offset(array.location) or 0
    start, end = tree.span(array)
    after_name = name + len(as_bytes(array.spelling))
    yield from (Edit(*word.span(), "") for word in _STORAGE.finditer(code, start, name))
    yield from (Edit(name, name, "(&"), Edit(after_name, after_name, ")"))
    end = attributes.end() if (attributes := _ATTRIBUTES.match(code, end)) else end
    yield Edit(end, end, _binding(tree, array))


def _edits_of(tree: Tree, function: Function) -> Iterator[Edit]:
    """A core's memories have no fixed address, so a function that uses another's array binds its own name for it."""
    (start, end), body = tree.span(function.node), syntax.body_of(function.node)
    written = {use.spelling: as_bytes(tree.text(use)) for use in function.array_uses}
    for array in function.arrays:
        if start <= (tree.offset(array.location) or 0) < end:
            yield from _as_reference(tree, array)
        elif body:
            top, name = tree.span(body)[0] + 1, as_bytes(array.spelling)
            yield Edit(top, top, f"decltype({written[array.spelling]})& {name}{_binding(tree, array)};")
    for use in (one for one in function.array_uses if "::" in tree.text(one)):
        yield Edit(tree.span(use)[0], tree.offset(use.location) or 0, "")


def edits(tree: Tree, functions: Iterable[Function]) -> list[Edit]:
    """The instances of a template share one text."""
    return list(dict.fromkeys(edit for function in functions for edit in _edits_of(tree, function)))


def _bytes_by_memory(tree: Tree, kernel: Function) -> Counter[int]:
    arrays = {array.hash: array for function in kernel.reached() for array in function.arrays}
    # Two instances of a template share an array of the same size.
    sizes = {(array.location.offset, array.type.get_size()): array for array in arrays.values()}
    total = Counter[int]()
    for (_, size), array in sizes.items():
        alignment = _alignment(tree, array)
        gap = max(int(alignment) if alignment.isdigit() else _WIDEST_ALIGNMENT, _BLOCK) - _BLOCK
        total[_memory(array)] += gap + -(-max(size, 0) // _BLOCK) * _BLOCK
    return total


def reservation(tree: Tree, instances: Iterable[Function]) -> str:
    """The instances of a kernel share one text, so it reserves the most that any of them needs."""
    most = Counter[int]()
    for kernel in instances:
        most |= _bytes_by_memory(tree, kernel)
    return "".join(f"::ascendlab::reserve_for_arrays({memory}, {size});" for memory, size in most.items())
