"""What the source says of each kernel: its parameters, how they lie in memory, and its kinds of core."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from clang.cindex import Cursor, Type

from ascendlab.compiler.front_end import syntax
from ascendlab.compiler.front_end.facts import KernelFacts, Value
from ascendlab.compiler.front_end.functions import Function
from ascendlab.compiler.front_end.syntax import Tree, children, kind

_SLOT = 16  # Each argument starts at a multiple of this; see `ascendlab/entry.h`.
_TASK_TYPES = {
    "KERNEL_TYPE_AIV_ONLY": (0, 1),
    "KERNEL_TYPE_AIC_ONLY": (1, 0),
    "KERNEL_TYPE_MIX_AIV_1_0": (0, 1),
    "KERNEL_TYPE_MIX_AIC_1_0": (1, 0),
    "KERNEL_TYPE_MIX_AIC_1_1": (1, 1),
    "KERNEL_TYPE_MIX_AIC_1_2": (1, 2),
}
_CUBE_CALLS = ("Mmad", "Fixpipe", "LoadData", "asc_mmad", "asc_copy_gm2l", "asc_copy_l", "asc_fill_l")
_IN_UB = {"VECIN", "VECOUT", "VECCALC", "UB", "__ubuf__"}


def _type_name(type_: Type) -> str:
    if syntax.is_of_kind(type_, "ENUM"):
        type_ = type_.get_declaration().enum_type.get_canonical()
    if syntax.is_of_kind(type_, "BOOL"):
        return "bool"
    number = syntax.number(type_)
    return f"{'u' * (number == 'unsigned')}int{8 * type_.get_size()}_t" if "signed" in number else number


def _value(name: str, type_: Type, offset: int, *, is_parameter: bool = False) -> Value:
    type_, count = type_.get_canonical(), 0
    while syntax.is_of_kind(type_, "CONSTANTARRAY"):
        type_, count = type_.element_type, (count or 1) * type_.element_count
    is_pointer = syntax.is_of_kind(type_, "POINTER")
    if is_pointer or syntax.is_of_kind(type_, "LVALUEREFERENCE"):
        type_ = type_.get_pointee()
    value = Value(name, _type_name(type_), is_pointer, offset, max(type_.get_size(), 1), count)
    if syntax.is_of_kind(type_, "RECORD") and (is_parameter or not is_pointer):
        value.fields = [
            _value(one.spelling, one.type, one.get_field_offsetof() // 8)
            for one in type_.get_fields()
            if one.spelling.isidentifier() and not one.is_bitfield()
        ]
    return value


def _struct_reads(kernel: Cursor) -> Iterator[tuple[str, Type, bool]]:
    """Each parameter that its own body reads as a struct: the name, the struct, and whether by `GET_TILING_DATA`."""
    for node in syntax.descendants(kernel):
        if kind(node) in syntax.CASTS and syntax.is_of_kind(node.type, "POINTER"):
            struct, operand = node.type.get_canonical().get_pointee(), children(node)[-1]
        elif kind(node) == "CALL_EXPR" and node.spelling == "tiling_data" and len(children(node)) > 1:
            struct, operand = node.type, children(node)[1]
        else:
            continue
        operand = syntax.unwrapped(operand)
        if kind(operand) == "DECL_REF_EXPR" and syntax.is_of_kind(struct, "RECORD"):
            yield operand.spelling, struct, kind(node) == "CALL_EXPR"


def layout(kernel: Cursor) -> list[Value]:
    """Of a kernel that is no template, or of an instance. A `GM_ADDR` is described by the struct behind it."""
    structs = {name: struct for name, struct, _ in reversed(list(_struct_reads(kernel)))}
    values, offset = [], 0
    types = kernel.type.get_canonical().argument_types()
    for parameter, type_ in zip(kernel.get_arguments(), types, strict=True):
        value = _value(parameter.spelling, type_, offset, is_parameter=True)
        if value.pointer and value.name in structs and (struct := _value("", structs[value.name], 0)).fields:
            value.size, value.fields = struct.size, struct.fields
        values.append(value)
        offset += -(-(8 if value.pointer else value.size) // _SLOT) * _SLOT
    return values


def _parameter_type(parameter: Cursor) -> str:
    type_ = syntax.in_our_words(parameter.type.spelling)
    return re.sub(r" ?\[\w*\]$", "*", re.sub(r" (?=[*&])", "", type_))


def facts_of(tree: Tree, kernel: Cursor) -> KernelFacts:
    parameters = syntax.parameters_of(kernel)
    names = {one.spelling for one in parameters}
    # Not by the tree, which lacks a statement that has an error.
    words = Counter(re.findall(r"\w+", tree.source.own_code[slice(*tree.span(kernel))]))
    return KernelFacts(
        name=kernel.spelling,
        spot=tree.spot(kernel),
        parameters=[(_parameter_type(one), one.spelling) for one in parameters],
        namespaces=syntax.namespaces_of(kernel),
        is_template=kind(kernel) == "FUNCTION_TEMPLATE",
        template_parameters=[tree.text(one) for one in syntax.template_parameters_of(kernel)],
        used_parameters=sorted(name for name in names if words[name] > 1),
        tiling_parameter=next(
            (name for name, _, by_macro in _struct_reads(kernel) if by_macro and name in names), ""
        ),
    )


def _task_types_by_key(kernel: Cursor) -> dict[int, str]:
    """What `KERNEL_TASK_TYPE` says."""
    stated = {}
    for node in syntax.descendants(kernel):
        if kind(node) == "CALL_EXPR" and node.spelling == "task_type_of_key":
            key, task = children(node)[1:]
            if (value := syntax.constant_value(key)) is not None:
                stated[value % 2**64] = syntax.unwrapped(task).spelling
    return stated


def cores(tree: Tree, kernel: Cursor, functions: Sequence[Function]) -> tuple[str, str]:
    """The cube and the vector cores in one block, in C++. `functions` are those that the kernel runs."""
    code = tree.source.own_code[slice(*tree.span(kernel))]
    by_key = _task_types_by_key(kernel) if "task_type_of_key" in code else {}
    only_for_keys = set(by_key.values()) - set(re.findall(r"kTaskType<\s*(\w+)", code))
    cubes, vectors = map(str, _usual_cores(kernel, functions, only_for_keys))
    for key, task in by_key.items():
        if task in _TASK_TYPES:
            test = f"::ascendlab::tiling_key() == {key}UL"
            cubes = f"{test} ? {_TASK_TYPES[task][0]} : {cubes}"
            vectors = f"{test} ? {_TASK_TYPES[task][1]} : {vectors}"
    return cubes, vectors


def _usual_cores(kernel: Cursor, functions: Sequence[Function], ignored: set[str]) -> tuple[int, int]:
    for mark in syntax.marks(kernel):
        if stated := re.fullmatch(r"cores (\d+) (\d+)", mark):
            return min(int(stated[1]), 1), min(int(stated[2]), 2)
    names = {name for function in functions for name in function.library_names} - ignored
    if task := next((name for name in _TASK_TYPES if name in names), None):
        return _TASK_TYPES[task]
    # With no word from the learner, the vendor's compiler goes by the instructions that are used.
    if "kMatmulOnCubeOnly" in names:
        return 1, 0
    if "kMatmulServesVectors" in names:
        return 1, 2
    if not any(name.startswith(_CUBE_CALLS) for name in names):
        return 0, 1
    # A queue's position is in its type.
    operands = (one for function in functions for call in function.api_calls for one in children(call))
    types = (syntax.in_our_words(one.type.get_canonical().spelling) for one in operands)
    names |= {word for one in types for word in re.findall(r"\w+", one)}
    return (1, 2) if names & _IN_UB else (1, 0)
