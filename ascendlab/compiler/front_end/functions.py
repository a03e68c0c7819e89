"""Reads the body of each function that the source uses: what it calls, and which rules it breaks."""

import re
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from clang.cindex import Cursor

from ascendlab.compiler.front_end import expressions, narrowing, syntax
from ascendlab.compiler.front_end.facts import Build, Refusal
from ascendlab.compiler.front_end.simt_library import LIBRARY_FUNCTIONS, ONLY_ON_THE_HOST
from ascendlab.compiler.front_end.syntax import Tree, children, kind

_SCALAR_BUILT_INS = {"sqrt", "abs", "min", "max"}
_FREE_OF_CODE = {"printf", "move", "forward", "addressof", "declval"}
_NOT_FOR_THREADS = {
    *(
        "narrow-arithmetic",
        "bfloat16-cast",
        "unsigned-cast",
        "unsigned-conversion",
        "mixed-min",
        "double-literal",
    )
}
"""These are limits of the scalar unit."""
SCALAR_ATOMICS = "__scalar_atomics"
_STARTING = {"asc_vf_call", "VF_CALL"}
_PRINTING = {"printf", "PRINTF"}
_ONLY_ON_A_CORE = {"GetBlockIdx", "GetBlockNum", "GetSubBlockIdx", "GetSubBlockNum"}
_HOST_NAMESPACES = {"ge", "gert", "matmul_tiling", "platform_ascendc"}
_HEAP = {"malloc", "calloc", "realloc", "free", "aligned_alloc", "operator new", "operator delete"}
_LIBRARY_MATHS = re.compile(r"(?:exp(?:2|m1)?|log(?:2|10|1p)?|pow|erfc?|a?(?:sin|cos|tan)h?)[fl]?")
_AT_COMPILE_TIME = {
    "STATIC_ASSERT",
    "CXX_UNARY_EXPR",
    "TYPE_ALIAS_DECL",
    "TYPEDEF_DECL",
    "ENUM_DECL",
    "DECL_REF_EXPR",
}


_LOOPS = {"FOR_STMT", "WHILE_STMT", "DO_STMT", "CXX_FOR_RANGE_STMT"}
_OPERATIONS = {
    *("BINARY_OPERATOR", "COMPOUND_ASSIGNMENT_OPERATOR", "UNARY_OPERATOR", "CONDITIONAL_OPERATOR"),
    *("ARRAY_SUBSCRIPT_EXPR", "IF_STMT", "SWITCH_STMT"),
}
_FLOAT_OPERATIONS = 4
"""What an operator on floats counts as: the next must wait for it, where those on integers overlap."""
_READ_THROUGH_POINTERS = {"GetDataPtr", "GetDesc"}


@dataclass(eq=False)
class Loop:
    node: Cursor
    body: Cursor
    depth: int
    """Within its function, from 1."""
    operations: int = 1
    """In one pass, without those of the loops within it and of the functions that it calls."""


class _Context(NamedTuple):
    runs: bool = True
    """False where the compiler works the value out, as in a template argument."""
    is_live: bool = True
    """False in a branch whose condition is constant and never met."""
    loop: Loop | None = None


class Call(NamedTuple):
    callee: "Function"
    node: Cursor
    is_live: bool
    loop: Loop | None
    starts: bool = False
    """It is made by `asc_vf_call`."""


@dataclass(eq=False)
class Function:
    """A definition, or one instance of a template."""

    node: Cursor
    marks: set[str]
    calls: list[Call] = field(default_factory=list)
    library_names: set[str] = field(default_factory=set)
    """The functions, constants and enumerators of our headers that it refers to."""
    api_calls: list[Cursor] = field(default_factory=list)
    thread_uses: list[tuple[Cursor, Cursor]] = field(default_factory=list)
    """Each use of a function or a variable that only threads have, with its declaration."""
    scalar_atomics: list[Cursor] = field(default_factory=list)
    """Each name that clang took for the atomic operation of threads, where the C API's is meant."""
    subscripts: list[Cursor] = field(default_factory=list)
    """In code that threads run."""
    formats: list[Cursor] = field(default_factory=list)
    """The first argument of each `printf` in device code."""
    arrays: list[Cursor] = field(default_factory=list)
    """The variables in a core's own memories that it declares or uses."""
    array_uses: list[Cursor] = field(default_factory=list)
    loops: list[Loop] = field(default_factory=list)
    operations: int = 0
    """Outside its loops."""
    follows_pointers: bool = False
    narrows: bool = False
    refusals: list[Refusal] = field(default_factory=list)
    refusals_if_used: list[Refusal] = field(default_factory=list)
    """Those of the compiler's last stage, which sees only code that can run."""

    @property
    def is_kernel(self) -> bool:
        return "global" in self.marks

    @property
    def on_device(self) -> bool:
        return bool(self.marks - {"host"})

    @property
    def in_threads(self) -> bool:
        return bool(self.marks & {"simt vf", "simt callee"})

    @property
    def on_host(self) -> bool:
        return "host" in self.marks or not self.marks

    def reached(self, *, live_only: bool = False) -> list["Function"]:
        """Itself, and all that it calls directly or by way of others."""
        found, seen = [self], {self}
        for function in found:
            for call in function.calls:
                if call.callee not in seen and (call.is_live or not live_only):
                    seen.add(call.callee)
                    found.append(call.callee)
        return found


def _is_implicit(function: Cursor) -> bool:
    """The compiler writes such a member for whichever side calls it."""
    if kind(function) == "FUNCTION_DECL":
        return False
    is_inherited = kind(function) == "CONSTRUCTOR" and function.spelling != function.semantic_parent.spelling
    return bool(function.is_default_method()) or is_inherited


def _is_api(function: Cursor) -> bool:
    """Each call that acts on a core takes the caller's line."""
    return function.spelling in _ONLY_ON_A_CORE or function.type.spelling.find("ascendlab::Site") > 0


def _is_host_api(function: Cursor) -> bool:
    return bool(function.spelling.startswith("acl") or _HOST_NAMESPACES & set(syntax.namespaces_of(function)))


def _stands_for_host_code(built_in: str, call: Cursor) -> bool:
    """As `__builtin_expf` does."""
    name = built_in.removeprefix("__builtin_")
    return bool(name in _HEAP or _LIBRARY_MATHS.fullmatch(name)) and not syntax.is_constant(call)


def _threads_have(function: Cursor, as_written: str) -> bool:
    """Whether they have a function of their own by the name of this one of the C library's."""
    return function.spelling in (*LIBRARY_FUNCTIONS, "clock") and not re.match(r"(::)?\s*std\b", as_written)


def _weight(node: Cursor, node_kind: str) -> int:
    computes = node_kind in ("BINARY_OPERATOR", "COMPOUND_ASSIGNMENT_OPERATOR")
    return _FLOAT_OPERATIONS if computes and syntax.number(node.type) == "float" else 1


def _follows_pointer(node: Cursor, inner: list[Cursor]) -> bool:
    """Whether it may load or store through a pointer, or a reference that a tensor gives. In doubt, it does."""
    node_kind = kind(node)
    if node_kind == "CALL_EXPR":
        return node.spelling in ("operator()", *_READ_THROUGH_POINTERS)
    if node_kind == "MEMBER_REF_EXPR":
        if not inner or (member := node.referenced) is None or kind(member) != "FIELD_DECL":
            return False
    elif node_kind not in ("UNARY_OPERATOR", "ARRAY_SUBSCRIPT_EXPR"):
        return False
    operands = map(syntax.unwrapped, inner)
    types = (one.type for one in operands if kind(one) != "CXX_THIS_EXPR")
    return any(
        syntax.is_of_kind(one, "POINTER")
        or (
            syntax.is_of_kind(one, "CONSTANTARRAY", "INCOMPLETEARRAY", "RECORD") and syntax.address_space(one)
        )
        for one in types
    )


def _vector_function(node: Cursor, inner: list[Cursor]) -> Cursor | None:
    """What `asc_vf_call<function>(...)` starts."""
    if kind(node) != "CALL_EXPR" or node.spelling not in _STARTING or not inner:
        return None
    # The name as written may be a template's. The result type of the callee has the instance.
    named = [*syntax.descendants(syntax.unwrapped(inner[0]))][1:]
    named += [*syntax.descendants(node.referenced)][1:] if node.referenced is not None else []
    targets = (one.referenced for one in named)
    return next((one for one in targets if one is not None and kind(one) in syntax.FUNCTIONS), None)


def _destructor(variable: Cursor) -> Cursor | None:
    members = children(variable.type.get_canonical().get_declaration())
    return next((member for member in members if kind(member) == "DESTRUCTOR"), None)


class Functions:
    def __init__(self, tree: Tree, launched_at: Collection[int], build: Build) -> None:
        """`launched_at` has the offset at which the callee of each launch ends."""
        self._tree, self._launched_at, self._build = tree, launched_at, build
        self._known: dict[int, list[Function]] = {}
        self._unread: deque[Function] = deque()
        self.all: list[Function] = []
        self.launches: list[tuple[Cursor, list[Cursor]]] = []
        """The callee of each, and the declarations that it may mean."""

    def get(self, declaration: Cursor) -> Function:
        node = declaration.get_definition() or declaration
        same_hash = self._known.setdefault(node.hash, [])
        if not (function := next((one for one in same_hash if one.node == node), None)):
            function = Function(node, syntax.marks(node))
            if self._build.simt and function.on_device:
                function.marks.add("simt callee")
            same_hash.append(function)
            self.all.append(function)
            self._unread.append(function)
        return function

    def read_all(self) -> None:
        while self._unread:
            self._read(self._unread.popleft())

    def _read(self, function: Function) -> None:
        parts = [one for one in children(function.node) if kind(one) not in ("PARM_DECL", "ANNOTATE_ATTR")]
        # Before the body come the expressions in its types, or a constructor's initialisers.
        pending = [
            (one, _Context(runs=kind(one) == "COMPOUND_STMT" or kind(function.node) == "CONSTRUCTOR"))
            for one in reversed(parts)
        ]
        while pending:
            node, context = pending.pop()
            inner = children(node)
            self._visit(function, node, inner, context)
            pending += reversed(list(self._within(function, node, inner, context)))

    def _within(
        self, function: Function, node: Cursor, inner: list[Cursor], context: _Context
    ) -> Iterator[tuple[Cursor, _Context]]:
        node_kind, constant = kind(node), context._replace(runs=False)
        contexts = [context] * len(inner)
        if node_kind in syntax.CLASSES or (node_kind == "LAMBDA_EXPR" and function.on_device):
            return  # Their functions are read if they are called.
        if node_kind in _AT_COMPILE_TIME:
            contexts = [constant] * len(inner)
        elif node_kind == "VAR_DECL":
            value = None if expressions.is_constexpr(self._tree, node) else syntax.initializer(node)
            contexts = [constant] * (len(inner) - 1) + [constant if value is None else context]
        elif node_kind in syntax.CASTS or node_kind == "CASE_STMT":
            contexts = [constant] * (len(inner) - 1) + [context]
        elif node_kind == "MEMBER_REF_EXPR":
            contexts = [context] + [constant] * len(inner)
        elif node_kind == "IF_STMT" and inner and (value := syntax.constant_value(inner[0])) is not None:
            dead = context._replace(is_live=False)
            contexts = [constant, *((context, dead) if value else (dead, context)), context]
        elif node_kind in _LOOPS and function.on_device and context.runs and inner:
            depth = context.loop.depth + 1 if context.loop else 1
            function.loops.append(loop := Loop(node, inner[0 if node_kind == "DO_STMT" else -1], depth))
            contexts = [context._replace(loop=loop)] * len(inner)
        yield from zip(inner, contexts, strict=False)

    def _visit(self, function: Function, node: Cursor, inner: list[Cursor], context: _Context) -> None:
        node_kind = kind(node)
        if node_kind in ("DECL_REF_EXPR", "OVERLOADED_DECL_REF"):
            self._refer(function, node, context)
        if not context.runs:
            return
        if function.on_device and syntax.is_in_core(node):
            function.arrays.append(node)
        if node_kind in _OPERATIONS and context.is_live:
            (context.loop or function).operations += _weight(node, node_kind)
        if function.on_device and narrowing.narrowed(self._tree, node, inner):
            function.narrows = True
        if function.in_threads and node_kind == "ARRAY_SUBSCRIPT_EXPR":
            function.subscripts.append(node)
        if function.on_device and not function.follows_pointers:
            function.follows_pointers = _follows_pointer(node, inner)
        if function.on_device and (target := self._function_taken(node, inner)) is not None:
            self._call(function, node, [node], target, context)
        elif (started := _vector_function(node, inner)) is not None:
            function.calls.append(Call(self.get(started), node, context.is_live, context.loop, starts=True))
        elif node_kind == "CALL_EXPR" and (callee := node.referenced) is not None:
            if kind(callee) in syntax.FUNCTIONS:
                self._call(function, node, inner, callee, context)
        elif node_kind == "UNEXPOSED_EXPR" and (callee := self._unmatched_callee(node, inner)) is not None:
            self._call(function, node, inner, callee, context)
        elif node_kind == "VAR_DECL" and function.on_device and (destructor := _destructor(node)):
            self._call(function, node, [], destructor, context)
        for code, fields in expressions.broken_rules(self._tree, node, inner) if function.on_device else ():
            if function.in_threads and code in _NOT_FOR_THREADS:
                continue
            refusal = Refusal(code, self._tree.spot(node, self._tree.text(node)), fields)
            if code != "bfloat16-cast":
                function.refusals.append(refusal)
            elif context.is_live:
                function.refusals_if_used.append(refusal)

    def _function_taken(self, node: Cursor, inner: list[Cursor]) -> Cursor | None:
        """The function whose address a variable starts with. A call through it is a call of that function."""
        if kind(node) != "VAR_DECL" or not inner or not syntax.is_of_kind(node.type, "POINTER"):
            return None
        name = syntax.unwrapped(inner[-1], {*syntax.WRAPPERS, *syntax.CASTS, "UNARY_OPERATOR"})
        target = name.referenced if kind(name) == "DECL_REF_EXPR" else None
        return target if target is not None and kind(target) == "FUNCTION_DECL" else None

    def _unmatched_callee(self, node: Cursor, inner: list[Cursor]) -> Cursor | None:
        """To clang, a call from the host that passes a plain pointer for a `GM_ADDR` matches nothing."""
        if not inner or kind(inner[0]) != "DECL_REF_EXPR" or node.extent == inner[0].extent:
            return None
        target, *others = syntax.overloads(inner[0]) or [node]
        return (
            target if kind(target) == "FUNCTION_DECL" and not others and self._tree.is_own(target) else None
        )

    def _refer(self, function: Function, node: Cursor, context: _Context) -> None:
        targets = syntax.overloads(node)
        if self._launched_at and kind(node) == "DECL_REF_EXPR" and self._is_launched(node):
            self.launches.append((node, targets))
        for target in targets:
            if not self._tree.is_own(target):
                function.library_names.add(target.spelling)
                if kind(target) == "VAR_DECL" and self._is_for_threads(target):
                    function.thread_uses.append((node, target))
            elif function.on_device and context.runs and syntax.is_in_core(target):
                function.arrays += [target] * (target not in function.arrays)
                function.array_uses.append(node)
            elif kind(target) == "FUNCTION_DECL" and context.runs:
                self.get(target)  # Its address may be taken, and it be called through that.
            elif function.on_device and context.runs and expressions.is_host_variable(target):
                self._refuse(function, "global-variable", node, target)

    def _is_for_threads(self, target: Cursor) -> bool:
        return self._build.has_vector_functions and "simt callee" in syntax.marks(target)

    def _is_scalar_atomic(self, function: Function, target: Cursor) -> bool:
        return (
            target.spelling.startswith("asc_atomic_")
            and function.on_device
            and not function.in_threads
            and self._is_for_threads(target)
            and self._tree.mentions(f"namespace {SCALAR_ATOMICS}")
        )

    def _is_launched(self, callee: Cursor) -> bool:
        return self._tree.span(callee)[1] in self._launched_at

    def _refuse(self, function: Function, code: str, node: Cursor, target: Cursor) -> None:
        tree, name = self._tree, target.spelling
        if (
            name == "operator()"
            and tree.is_own(target)
            and not target.semantic_parent.spelling.isidentifier()
        ):
            code, name = code.replace("host-function", "host-lambda"), node.spelling
        fields = {"name": name, "caller": function.node.spelling}
        related = tree.spot(target) if tree.is_own(target) else None
        function.refusals.append(Refusal(code, tree.spot(node, name), fields, related))

    def _call(
        self, function: Function, node: Cursor, inner: list[Cursor], target: Cursor, context: _Context
    ) -> None:
        if _is_implicit(target) and not (self._tree.is_standard(target) and not node.type.is_pod()):
            return
        if function.on_device and target.spelling in _PRINTING and not self._tree.is_own(target):
            function.formats += inner[1:2]
        if self._tree.is_own(target):
            callee = self.get(target)
            function.calls.append(Call(callee, node, context.is_live, context.loop))
            code = self._own_call_rule(function, callee, node, inner)
        elif (
            function.in_threads
            and self._tree.is_standard(target)
            and _threads_have(target, self._tree.text(inner[0]) if inner else "")
        ):
            function.thread_uses.append((node, target))
            return
        elif self._tree.is_standard(target) or _is_host_api(target):
            code = self._standard_call_rule(node, inner, target) if function.on_device else ""
            if function.in_threads and (code == "host-maths" or target.spelling in ONLY_ON_THE_HOST):
                code = "maths-in-threads"
        elif self._is_scalar_atomic(function, target):
            function.scalar_atomics += inner[:1]
            return
        elif self._is_for_threads(target):
            function.thread_uses.append((node, target))
            code = "" if function.on_device else "api-from-host"
        else:
            function.library_names.add(target.spelling)
            is_api = _is_api(target) and "ascendlab" not in syntax.namespaces_of(target)[:1]
            function.api_calls += [node] * is_api
            code = "api-from-host" if is_api and not function.on_device else ""
            if target.spelling in ("Print", "ToFile") and target.semantic_parent.spelling == "LocalTensor":
                code = "cpu-debug-only"
        if code:
            self._refuse(function, code, node, target)

    def _own_call_rule(self, function: Function, callee: Function, node: Cursor, inner: list[Cursor]) -> str:
        if inner and self._is_launched(inner[0]):
            return "kernel-from-device" if function.on_device else ""
        if callee.is_kernel:
            return "kernel-from-device" if function.on_device else "kernel-not-launched"
        if not function.on_host and not callee.on_device:
            is_constant = kind(node) == "CALL_EXPR" and syntax.is_constant(node)
            return "constant-host-function" if is_constant else "host-function"
        if not function.on_device and not callee.on_host:
            return "" if syntax.is_constant(node) else "device-from-host"
        return ""

    def _standard_call_rule(self, node: Cursor, inner: list[Cursor], target: Cursor) -> str:
        name = target.spelling
        if name in _FREE_OF_CODE or (name.startswith("__") and not _stands_for_host_code(name, node)):
            return ""
        if name in _SCALAR_BUILT_INS and not re.match(r"(::)?\s*std\b", self._tree.text(inner[0])):
            return ""  # The device has a function of its own by this name.
        if name in ("sqrt", "abs"):
            return "doubtful-maths"  # `std` takes these in from the global namespace, and reports differ.
        if syntax.is_constant(node) and "std" in syntax.namespaces_of(target):
            return "" if kind(target) == "CONVERSION_FUNCTION" else "constant-host-function"
        if name in _HEAP:
            return "heap"
        return "host-maths" if syntax.number(node.type) in ("float", "double") else "standard-library"
