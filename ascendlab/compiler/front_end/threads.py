"""Edits for code that threads run; see `ascendlab/simt/threads.h`."""

import re
from collections.abc import Iterator, Sequence

from clang.cindex import Cursor

from ascendlab.compiler.front_end import syntax
from ascendlab.compiler.front_end.facts import Build
from ascendlab.compiler.front_end.functions import SCALAR_ATOMICS, Function
from ascendlab.compiler.front_end.preparing import site
from ascendlab.compiler.front_end.simt_library import (
    narrow_choices,
    short_vectors_in_memory,
    to_device_functions,
)
from ascendlab.compiler.front_end.syntax import Tree, children, kind
from ascendlab.compiler.preprocessed import Edit, as_bytes

_OURS = "::ascendlab::simt::"
_USUAL_MOST_THREADS = 1024
_ALONE = re.compile(
    r"asc_(?:atomic|syncthreads|threadfence|ldcg|dcci)|[Aa]tomic|Thread(?:Barrier|Fence)|__(?:trap|sync|threadfence)"
)
"""Any other call of threads that takes its caller's line may wait for the other lanes of its warp."""

_Wrap = tuple[int, int, str, str]
"""The start and end of an expression, and what goes before and after it."""


def _call(tree: Tree, name: str, offset: int) -> str:
    return as_bytes(f'{{"{name}", {site(tree.source, offset)}}}')


def _limits(tree: Tree, function: Function) -> Iterator[Edit]:
    stated = dict(
        mark.removeprefix("most ").split(" ", 1) for mark in function.marks if mark.startswith("most ")
    )
    what, most = next(iter(sorted(stated.items())), ("threads", _USUAL_MOST_THREADS))
    if body := syntax.body_of(function.node):
        top, call = (
            tree.span(body)[0] + 1,
            _call(tree, function.node.spelling, tree.offset(function.node.location) or 0),
        )
        yield Edit(top, top, f"{_OURS}limit_{what}({call}, {most});")


def _warp_calls(function: Function) -> Iterator[Cursor]:
    for node, target in function.thread_uses:
        if "ascendlab::Site" in target.type.spelling and not _ALONE.match(target.spelling):
            yield node


def _ways_to_warp_calls(functions: Sequence[Function]) -> Iterator[tuple[Function, list[Cursor]]]:
    """Each function that leads to such a call, with its calls that do. One of another source may."""
    leading = {
        one for one in functions if not one.node.is_definition() or any(True for _ in _warp_calls(one))
    }
    while more := {one for one in functions if any(call.callee in leading for call in one.calls)} - leading:
        leading |= more
    for function in (one for one in functions if one in leading):
        own = (call.node for call in function.calls if call.callee in leading)
        plain = (node for node in own if kind(node.referenced or node) in ("FUNCTION_DECL", "CXX_METHOD"))
        yield function, [*_warp_calls(function), *(node for node in plain if kind(node) == "CALL_EXPR")]


def _passes(tree: Tree, function: Function, calls: Sequence[Cursor]) -> Iterator[Edit]:
    starts = [tree.span(call)[0] for call in calls]
    for loop in function.loops:
        start, end = tree.span(loop.body)
        step = f"{_OURS}Step ascendlab_pass({start});"
        if kind(loop.body) == "COMPOUND_STMT" and any(start <= one < end for one in starts):
            yield Edit(start + 1, start + 1, step)
        elif (
            any(start <= one < end for one in starts)
            and "#pragma" not in tree.source.text[tree.span(loop.node)[0] : start + 7]
        ):
            yield Edit(start, start, f" if ({step} false) {{}} else ")


def _indexed(tree: Tree, function: Function) -> Iterator[_Wrap]:
    """Each `name[i]` or `name[i][j]`, unless only its address is wanted."""
    parts = {tree.span(syntax.unwrapped(children(node)[0])) for node in function.subscripts}
    for node in function.subscripts:
        base, (start, end) = node, tree.span(node)
        while kind(base) == "ARRAY_SUBSCRIPT_EXPR" and (
            base is node or syntax.is_of_kind(base.type, "CONSTANTARRAY")
        ):
            base = syntax.unwrapped(children(base)[0])
        is_whole = (start, end) not in parts or not syntax.is_of_kind(node.type, "CONSTANTARRAY")
        takes_address = tree.source.own_code[max(start - 8, 0) : start].rstrip(" (").endswith("&")
        is_array = syntax.is_of_kind(base.type, "CONSTANTARRAY")
        is_named = kind(base) == "DECL_REF_EXPR" and (
            is_array or syntax.is_of_kind(base.type, "POINTER", "INCOMPLETEARRAY")
        )
        if is_named and is_whole and not (is_array and takes_address):
            name = as_bytes(base.spelling if syntax.is_in_core(base.referenced) else tree.text(base))
            yield start, end, f" {_OURS}within({_call(tree, base.spelling, start)}, {name}, ", ")"


def _wraps(tree: Tree, function: Function) -> Iterator[_Wrap]:
    yield from _indexed(tree, function)
    if function.in_threads:
        yield from ((*span, " +(", ")") for span in narrow_choices(tree, function.node))
        for start, end in short_vectors_in_memory(tree, function.node):
            yield start, end, f" {_OURS}aligned({_call(tree, '*', start)}, ", ")"
    for call in function.calls:
        if call.starts and call.callee.in_threads:
            start, end = tree.span(call.node)
            yield start, end, f"({_OURS}note_start({_call(tree, call.node.spelling, start)}), ", ")"


def edits(tree: Tree, functions: Sequence[Function], build: Build) -> list[Edit]:
    """The instances of a template share one text, and so their edits."""
    found, wraps = list[Edit](), {wrap for function in functions for wrap in _wraps(tree, function)}
    threaded = [function for function in functions if function.in_threads]
    for function in threaded:
        if "simt vf" in function.marks or (build.simt and function.is_kernel):
            found += _limits(tree, function)
        for node in (node for node, target in function.thread_uses if target.spelling == "clock"):
            found.append(Edit(*tree.span(children(node)[0]), f"{_OURS}clock"))
    for name in (name for function in functions for name in function.scalar_atomics):
        written = tree.text(name).removeprefix("::").strip()
        found.append(tree.source.replacement(*tree.span(name), f" ::{SCALAR_ATOMICS}::{written}"))
    found += to_device_functions(tree, (function.node for function in threaded))
    for function, calls in _ways_to_warp_calls(threaded):
        found += _passes(tree, function, calls)
        # A call comes after its arguments, so its place is its end.
        wraps |= {(start, end, f"({_OURS}Step({end}), ", ")") for start, end in map(tree.span, calls)}
    outermost_first = sorted(wraps, key=lambda wrap: (wrap[0], -wrap[1], wrap[2]))
    ends = (Edit(end, end, after) for _, end, _, after in outermost_first)
    return [
        *ends,
        *dict.fromkeys(found),
        *(Edit(start, start, before) for start, _, before, _ in outermost_first),
    ]
