"""The rules of the device's compiler that concern declarations, or the way that functions call each other."""

from collections.abc import Iterable, Iterator

from clang.cindex import Cursor, Type, conf

from ascendlab.compiler.front_end import syntax
from ascendlab.compiler.front_end.facts import Refusal
from ascendlab.compiler.front_end.functions import Function, Functions
from ascendlab.compiler.front_end.syntax import Tree, children, kind
from ascendlab.compiler.front_end.vector_function_rules import VECTOR_MARKS


def _is_plain_data(tree: Tree, type_: Type) -> bool:
    """Whether copying its bytes copies it. Default values of fields are allowed, as the vendor's tilings have them."""
    type_ = type_.get_canonical()
    if syntax.is_of_kind(type_, "CONSTANTARRAY"):
        return _is_plain_data(tree, type_.element_type)
    if not syntax.is_of_kind(type_, "RECORD"):
        return not syntax.is_of_kind(type_, "LVALUEREFERENCE", "RVALUEREFERENCE")
    declaration = type_.get_declaration()
    if not tree.is_own(declaration):
        is_api_object = declaration.spelling in ("LocalTensor", "GlobalTensor", "TPipe", "TQue", "TBuf")
        return bool(type_.is_pod()) if tree.is_standard(declaration) else not is_api_object
    for member in children(declaration):
        if kind(member) in syntax.FUNCTIONS and not member.is_default_method():
            if member.is_virtual_method() or member.is_copy_constructor() or kind(member) == "DESTRUCTOR":
                return False
        elif kind(member) == "CXX_BASE_SPECIFIER" and not _is_plain_data(tree, member.type):
            return False
    return all(_is_plain_data(tree, one.type) for one in type_.get_fields())


def _kernel_rules(tree: Tree, kernel: Function) -> Iterator[Refusal]:
    node, name = kernel.node, {"name": kernel.node.spelling}
    if not syntax.is_of_kind(node.result_type, "VOID"):
        yield Refusal("kernel-returns", tree.spot(node), name)
    if kind(node) != "FUNCTION_DECL":
        yield Refusal("kernel-is-member", tree.spot(node), name)
    if "host" in kernel.marks:
        yield Refusal("kernel-on-host", tree.spot(node, "__host__"), name)
    for parameter in syntax.parameters_of(node):
        fields = {"name": parameter.spelling, "type": syntax.in_our_words(parameter.type.spelling)}
        if syntax.pointee_space(parameter.type) not in (None, "", "__gm__"):
            yield Refusal("kernel-parameter-space", tree.spot(parameter), fields)
        elif not _is_plain_data(tree, parameter.type):
            yield Refusal("kernel-parameter", tree.spot(parameter), fields)


def _virtual_rules(tree: Tree, declarations: Iterable[Cursor]) -> Iterator[Refusal]:
    for node in declarations:
        if kind(node) in syntax.FUNCTIONS and node.is_virtual_method() and "aicore" in syntax.marks(node):
            yield Refusal("virtual", tree.spot(node, "virtual"), {"name": node.spelling})
        elif kind(node) in (*syntax.CLASSES, *syntax.CLASS_TEMPLATES):
            members = children(node)
            bases = (one for one in members if kind(one) == "CXX_BASE_SPECIFIER")
            for base in filter(conf.lib.clang_isVirtualBase, bases):
                if any("aicore" in syntax.marks(one) for one in members):
                    yield Refusal("virtual-base", tree.spot(base, "virtual"), {"name": node.spelling})


def _recursion(tree: Tree, kernels: Iterable[Function]) -> Iterator[Refusal]:
    finished = set[Function]()
    for kernel in kernels:
        path = {kernel: iter(kernel.calls)}
        while path:
            function = next(reversed(path))
            if (call := next(path[function], None)) is None:
                finished.add(path.popitem()[0])
            elif (
                not call.is_live
                or not call.callee.on_device
                or call.callee in finished
                or syntax.is_constant(call.node)
            ):
                continue
            elif call.callee in path:
                name = call.callee.node.spelling
                yield Refusal("recursion", tree.spot(call.node, name), {"name": name})
            else:
                path[call.callee] = iter(call.callee.calls)


def _launch_rules(tree: Tree, functions: Functions) -> Iterator[Refusal]:
    for callee, targets in functions.launches:
        named = [one for one in targets if kind(one) in ("FUNCTION_DECL", "FUNCTION_TEMPLATE")]
        # A file that holds only a declaration need not repeat the keywords.
        defined = [definition for one in named if (definition := one.get_definition()) is not None]
        if defined and not any("global" in syntax.marks(one) for one in (*named, *defined)):
            name = defined[0].spelling
            if tree.is_own(defined[0]):
                yield Refusal("not-a-kernel", tree.spot(defined[0]), {"name": name}, tree.spot(callee, name))


def _not_inline(tree: Tree, used: Iterable[Function]) -> Iterator[Refusal]:
    for function in used:
        node = function.node
        if function.is_kernel or not function.on_device or not node.is_definition() or syntax.is_inline(node):
            continue
        if function.marks & VECTOR_MARKS:
            continue
        if "always_inline" not in tree.head(node) and any(one.api_calls for one in function.reached()):
            yield Refusal("not-inline", tree.spot(node), {"name": node.spelling})


def refusals(tree: Tree, declarations: Iterable[Cursor], functions: Functions) -> Iterator[Refusal]:
    kernels = [function for function in functions.all if function.is_kernel]
    used = dict.fromkeys(one for kernel in kernels for one in kernel.reached(live_only=True))
    found = [*_launch_rules(tree, functions), *_virtual_rules(tree, declarations), *_recursion(tree, kernels)]
    # A function that lacks its keyword is one mistake, however much device code it holds.
    lacking = {one.spot[:2] for one in found if one.code == "not-a-kernel"}
    for function in functions.all:
        found += _kernel_rules(tree, function) if function.is_kernel else ()
        found += function.refusals_if_used if function in used else ()
        lacking |= {one.related[:2] for one in function.refusals if one.related and "host-" in one.code}
    yield from found
    for function in functions.all:
        if function.on_device:
            yield from function.refusals
        elif function.refusals and (spot := tree.spot(function.node))[:2] not in lacking:
            first = function.refusals[0]
            yield first._replace(related=spot) if first.code == "api-from-host" else first
    yield from _not_inline(tree, used)


def undefined(tree: Tree, functions: Functions) -> Iterator[Refusal]:
    """For a source that is built alone, so that no other file can define a function."""
    kernels = (function for function in functions.all if function.is_kernel)
    for function in dict.fromkeys(one for kernel in kernels for one in kernel.reached(live_only=True)):
        for callee, node, is_live, *_ in function.calls:
            if is_live and callee.on_device and not callee.node.is_definition():
                name = callee.node.spelling
                yield Refusal("undefined", tree.spot(node, name), {"name": name}, tree.spot(callee.node))
