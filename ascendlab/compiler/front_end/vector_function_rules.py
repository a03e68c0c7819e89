"""The rules on vector functions and threads: which chips have them, what they take, and who may call whom."""

from collections.abc import Iterable, Iterator, Sequence

from clang.cindex import Cursor

from ascendlab.compiler.front_end import syntax
from ascendlab.compiler.front_end.facts import Build, Refusal, Spot
from ascendlab.compiler.front_end.functions import Call, Function
from ascendlab.compiler.front_end.preparing import Launch
from ascendlab.compiler.front_end.syntax import Tree

VECTOR_MARKS = {"simd vf", "simd callee", "simt vf", "simt callee", "callee"}
_STARTED = {"simd vf": ("__ubuf__",), "simt vf": ("__gm__", "__ubuf__")}
"""With the memories that their pointers may point into."""
_VALUES_WITH_THREADS = 4
_C_CALLS_OF_A_CORE = ("asc_sync", "asc_copy_", "asc_lock", "asc_unlock", "asc_get_block", "asc_init")
_ALSO_ON_REGISTERS = {"printf", "PRINTF", "asc_dump", "asc_dump_reg", "asc_dump_ubuf"}


def _keyword(mark: str) -> str:
    return f"__{mark.replace(' ', '_')}__"


def _side(function: Function) -> str:
    """`simd`, `simt` or `callee`; empty for code of the scalar unit."""
    return max((mark.partition(" ")[0] for mark in function.marks & VECTOR_MARKS), default="")


def _signature(tree: Tree, function: Function) -> Iterator[Refusal]:
    node = function.node
    for mark in function.marks & _STARTED.keys():
        fields = {"name": node.spelling, "keyword": _keyword(mark)}
        # After an unknown word in front of a function, clang takes its result for an `int`.
        if not syntax.is_of_kind(node.result_type, "VOID") and tree.head(node).split()[-1:] != ["void"]:
            yield Refusal("vf-returns", tree.spot(node), fields)
        for parameter in syntax.parameters_of(node):
            type_ = syntax.in_our_words(parameter.type.spelling)
            if syntax.pointee_space(parameter.type) not in (None, *_STARTED[mark]):
                yield Refusal(f"{mark[:4]}-pointer", tree.spot(parameter), fields | {"type": type_})
            elif syntax.is_of_kind(parameter.type, "LVALUEREFERENCE", "RVALUEREFERENCE"):
                yield Refusal("vf-reference", tree.spot(parameter), fields | {"type": type_})


def _call_rule(tree: Tree, caller: Function, call: Call) -> str:
    callee, side = call.callee, _side(caller)
    if not callee.on_device or callee.is_kernel:
        return ""
    if call.starts:
        arguments = list(call.node.get_arguments())
        has_threads = bool(arguments) and arguments[0].type.get_canonical().spelling.endswith("dim3")
        if side or not callee.marks & _STARTED.keys():
            return "vf-from-vf" if side else "not-a-vf"
        return (
            ""
            if has_threads == ("simt vf" in callee.marks)
            else "vf-threads"
            if has_threads
            else "vf-no-threads"
        )
    if "simt vf" in callee.marks:
        return "vf-from-vf" if side else "vf-no-threads"
    if not side:
        return (
            ""
            if "aicore" in callee.marks or not callee.marks & {"simd callee", "simt callee"}
            else "callee-outside"
        )
    # The vendor's own library calls one `__simd_vf__` function from another.
    allowed = {f"{side} callee", f"{side} vf", "callee"}
    return "" if callee.marks & allowed or "constexpr" in tree.head(callee.node).split() else "not-a-callee"


def _arguments(tree: Tree, call: Call) -> Iterator[Refusal]:
    """clang does not see `asc_vf_call` pass them on."""
    parameters = syntax.parameters_of(call.callee.node)
    for argument, parameter in zip(list(call.node.get_arguments())[::-1], parameters[::-1], strict=False):
        given, wanted = syntax.space_pointed_into(argument), syntax.pointee_space(parameter.type)
        if given and wanted and given != wanted:
            fields = {"name": parameter.spelling, "given": given, "wanted": wanted}
            yield Refusal(
                "vf-argument", tree.spot(argument, tree.text(argument)), fields, tree.spot(parameter)
            )


def _needs_a_core(call: Cursor) -> bool:
    """Whether a function on registers cannot make this call of the API. It can use a `LocalTensor`."""
    name, declaration = call.spelling, call.referenced
    return name.startswith(_C_CALLS_OF_A_CORE) or (
        name not in _ALSO_ON_REGISTERS
        and syntax.namespaces_of(declaration) == ["AscendC"]
        and declaration.semantic_parent.spelling != "LocalTensor"
    )


def _calls(tree: Tree, function: Function) -> Iterator[Refusal]:
    side = _side(function)
    for call in function.calls:
        yield from _arguments(tree, call) if call.starts else ()
        if function.on_device and (code := _call_rule(tree, function, call)):
            name = call.callee.node.spelling
            keyword = _keyword("callee" if side == "callee" else f"{side or _side(call.callee)} callee")
            fields = {"name": name, "caller": function.node.spelling, "keyword": keyword}
            yield Refusal(code, tree.spot(call.node, name), fields, tree.spot(call.callee.node))
    if function.in_threads:
        for node in (one for one in function.api_calls if one.spelling != "asc_dcci_single"):  # Both have it.
            yield Refusal("api-from-threads", tree.spot(node), {"name": node.spelling})
    elif side == "simd" and "aicore" not in function.marks:
        for node in filter(_needs_a_core, function.api_calls):
            fields = {"name": node.spelling, "caller": function.node.spelling}
            yield Refusal("api-from-registers", tree.spot(node, node.spelling), fields)


def _launch_rule(values: Sequence[str], build: Build, may_be_simt: bool) -> str:
    if build.simt:
        return "launch-of-cores" if len(values) < 2 or values[1] in ("0", "nullptr", "__null") else ""
    return "" if len(values) < _VALUES_WITH_THREADS else "simt-option" if may_be_simt else "launch-of-threads"


def _is_for_cores(function: Function) -> bool:
    """Whether it could not be built with `--enable-simt`."""
    return bool(function.api_calls) or any(
        mark in VECTOR_MARKS or mark.startswith("cores") for mark in function.marks
    )


def refusals(
    tree: Tree, functions: Sequence[Function], launches: Iterable[Launch], build: Build
) -> Iterator[Refusal]:
    marked = next((one for one in functions if one.marks & VECTOR_MARKS), None)
    if marked and not build.has_vector_functions:
        name = "--enable-simt" if build.simt else _keyword(max(marked.marks & VECTOR_MARKS))
        yield Refusal("only-950", tree.spot(marked.node), {"name": name})
        return
    may_be_simt = build.has_vector_functions and not any(map(_is_for_cores, functions))
    for launch in launches:
        if code := _launch_rule(launch.values, build, may_be_simt):
            yield Refusal(code, Spot(*tree.source.location(launch.callee_end), "<<<"), {"name": "<<<>>>"})
    for function in functions if build.has_vector_functions else ():
        yield from () if build.simt else _signature(tree, function)
        yield from _calls(tree, function)
        if len({mark.split()[1] for mark in function.marks if mark.startswith("most ")}) > 1:
            yield Refusal("two-thread-limits", tree.spot(function.node), {"name": function.node.spelling})
        for node, target in function.thread_uses if not function.in_threads else ():
            if not function.on_device and syntax.kind(target) != "VAR_DECL":
                continue  # A call from the host has its own rule.
            code = "simt-option" if may_be_simt and function.on_device else "only-in-threads"
            yield Refusal(code, tree.spot(node, target.spelling), {"name": target.spelling})
