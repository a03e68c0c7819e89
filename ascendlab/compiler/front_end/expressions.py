"""The rules of the device's compiler that one expression can break."""

import re
from collections.abc import Callable, Iterator

from clang.cindex import Cursor

from ascendlab.compiler.front_end import syntax
from ascendlab.compiler.front_end.syntax import Tree, children, is_constant, kind, number, unwrapped

_Broken = Iterator[tuple[str, dict[str, str]]]

_FLOATS = ("half", "bfloat16_t", "float", "double")
_ABSENT = {
    "CXX_THROW_EXPR": "throw",
    "CXX_TRY_STMT": "try",
    "CXX_TYPEID_EXPR": "typeid",
    "CXX_DYNAMIC_CAST_EXPR": "dynamic_cast",
}


def type_name(node: Cursor) -> str:
    return syntax.in_our_words(node.type.spelling)


def is_constexpr(tree: Tree, variable: Cursor) -> bool:
    if not variable.type.get_canonical().is_const_qualified() and not syntax.is_of_kind(
        variable.type, "CONSTANTARRAY"
    ):
        return False
    start, _ = tree.span(variable)
    return "constexpr" in tree.source.own_code[start : tree.offset(variable.location)] or is_constant(
        variable
    )


def is_host_variable(variable: Cursor) -> bool:
    """Whether it is a global that lives in the host's memory and can change."""
    if kind(variable) != "VAR_DECL" or kind(variable.semantic_parent) in (
        *syntax.FUNCTIONS,
        "FUNCTION_TEMPLATE",
    ):
        return False
    type_ = variable.type.get_canonical()
    is_const = type_.is_const_qualified() or type_.spelling.startswith("const ")
    return not (
        is_const or syntax.address_space(type_) or syntax.pointee_space(type_) or syntax.marks(variable)
    )


def _holds_double(node: Cursor) -> bool:
    """Whether a `double` is stored or asked for here. A constant is converted when compiling."""
    node = unwrapped(node)
    if number(node.type) != "double" or is_constant(node):
        return False
    if kind(node) == "CALL_EXPR":
        return node.spelling not in ("sqrt", "abs", "min", "max")
    if kind(node) == "UNARY_OPERATOR":
        return not syntax.number(children(node)[0].type) or _holds_double(children(node)[0])
    return kind(node) not in ("BINARY_OPERATOR", "CONDITIONAL_OPERATOR")  # Their operands are judged.


def _mixes_unsigned(one: str, other: str) -> bool:
    return (one == "unsigned" and other in _FLOATS) or (other == "unsigned" and one in _FLOATS)


def _is_kernel_parameter(node: Cursor) -> bool:
    """A kernel's plain pointer is one to global memory."""
    targets = (one.referenced for one in syntax.descendants(node) if kind(one) == "DECL_REF_EXPR")
    pointers = (one for one in filter(None, targets) if syntax.pointee_space(one.type) == "")
    return any(kind(one) == "PARM_DECL" and "global" in syntax.marks(one.semantic_parent) for one in pointers)


def _pointer_cast(node: Cursor, written: Cursor) -> _Broken:
    to, from_ = syntax.pointee_space(node.type), syntax.space_pointed_into(written)
    if to is not None and from_ is not None and to != from_ and (from_ or not _is_kernel_parameter(written)):
        code = "dropped-address-space" if not to else "wrong-address-space"
        yield code, {"from": type_name(written), "to": type_name(node), "space": from_}


def _conversion(tree: Tree, node: Cursor, inner: list[Cursor]) -> _Broken:
    is_written = kind(node) in syntax.CASTS
    if not inner or (len(inner) > 1 and not is_written):
        return
    operand = unwrapped(inner[-1]) if is_written else inner[-1]
    to, from_ = number(node.type), number(operand.type)
    if is_written and not to:
        yield from _pointer_cast(node, operand)
    if is_written and to == "double" and not is_constant(node):
        yield "double", {}
    if to == from_ or not to or not from_ or syntax.is_of_kind(node.type, "BOOL") or is_constant(operand):
        return
    if _holds_double(operand):
        yield "double", {}
    elif "bfloat16_t" in (to, from_):
        yield "bfloat16-cast", {}
    elif _mixes_unsigned(to, from_):
        code = "unsigned-cast" if is_written else "unsigned-conversion"
        yield code, {"from": type_name(operand), "to": type_name(node)}


def _operator_of(tree: Tree, node: Cursor, inner: list[Cursor]) -> str:
    code, (start, end), (first, last) = tree.source.own_code, tree.span(node), tree.span(inner[0])
    if len(inner) == 2:
        return code[last : tree.span(inner[1])[0]].strip()
    return (code[start:first] + code[last:end]).strip()


def _arithmetic(tree: Tree, node: Cursor, inner: list[Cursor]) -> _Broken:
    operands = [unwrapped(one) for one in inner]
    numbers = [number(one.type) for one in operands]
    if not any(one in _FLOATS for one in numbers) or is_constant(node):
        return
    if _operator_of(tree, node, inner) in ("=", ",", "&", "*" * (len(inner) == 1), "&&", "||", "!"):
        return
    if narrow := next((one for one in numbers if one in ("half", "bfloat16_t")), ""):
        yield "narrow-arithmetic", {"type": narrow}
    elif any(map(_holds_double, operands)):
        yield "double", {}
    elif any(number(one.type) == "double" and is_constant(one) for one in operands):
        yield "double-literal", {}
    elif kind(node) == "COMPOUND_ASSIGNMENT_OPERATOR" and numbers[0] == "unsigned":
        yield "unsigned-conversion", {"from": type_name(operands[0]), "to": type_name(operands[1])}


def _variable(tree: Tree, node: Cursor, inner: list[Cursor]) -> _Broken:
    if syntax.is_in_core(node) and re.search(
        "[={]", tree.source.own_code[tree.offset(node.location) : tree.span(node)[1]].rpartition("]")[2]
    ):
        yield "array-initialiser", {"name": node.spelling, "space": syntax.space_of(node)}
    value = syntax.initializer(node) if number(node.type) == "double" else None
    if value is not None and not is_constant(value):
        yield "double", {}


def _promoted(node: Cursor) -> tuple[str, int]:
    type_ = node.type.get_canonical()
    is_small = type_.get_size() < 4 and number(type_) not in _FLOATS
    if is_small or syntax.is_of_kind(type_, "ENUM"):
        return "signed", 4
    return ("float", 4) if number(type_) == "double" else (number(type_), type_.get_size())


def _call(tree: Tree, node: Cursor, inner: list[Cursor]) -> _Broken:
    if len(inner) != 3 or node.spelling not in ("min", "max"):
        return
    target, (first, second) = node.referenced, (unwrapped(one) for one in inner[1:])
    is_built_in = target is not None and not tree.is_own(target) and not syntax.namespaces_of(target)
    if is_built_in and _promoted(first) != _promoted(second):
        yield "mixed-min", {"name": node.spelling, "first": type_name(first), "second": type_name(second)}


def _allocation(tree: Tree, node: Cursor, inner: list[Cursor]) -> _Broken:
    if not re.match(r"(::)?\s*new\s*\(", tree.text(node)):  # With an address given, it allocates nothing.
        yield "heap", {"name": "new" if kind(node) == "CXX_NEW_EXPR" else "delete"}


def _absent(tree: Tree, node: Cursor, inner: list[Cursor]) -> _Broken:
    yield "absent-feature", {"name": _ABSENT[kind(node)]}


_RULES: dict[str, Callable[[Tree, Cursor, list[Cursor]], _Broken]] = {
    **dict.fromkeys((*syntax.CASTS, "UNEXPOSED_EXPR"), _conversion),
    **dict.fromkeys(("BINARY_OPERATOR", "COMPOUND_ASSIGNMENT_OPERATOR", "UNARY_OPERATOR"), _arithmetic),
    **dict.fromkeys(("CXX_NEW_EXPR", "CXX_DELETE_EXPR"), _allocation),
    **dict.fromkeys(_ABSENT, _absent),
    "VAR_DECL": _variable,
    "CALL_EXPR": _call,
}


def broken_rules(tree: Tree, node: Cursor, inner: list[Cursor]) -> _Broken:
    """The code of each, and the fields of its wording. `inner` is the node's children."""
    rule = _RULES.get(kind(node))
    return rule(tree, node, inner) if rule else iter(())
