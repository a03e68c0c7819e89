"""clang's syntax tree, in the terms that the rules need."""

import ctypes
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from clang import cindex
from clang.cindex import Cursor, Type

from ascendlab.compiler.front_end.facts import Spot
from ascendlab.compiler.front_end.keywords import ADDRESS_SPACES
from ascendlab.compiler.preprocessed import BYTES, Edit, Offsets, Preprocessed, as_text, edited

FUNCTIONS = {"FUNCTION_DECL", "CXX_METHOD", "CONSTRUCTOR", "DESTRUCTOR", "CONVERSION_FUNCTION"}
CLASSES = {"STRUCT_DECL", "CLASS_DECL", "UNION_DECL"}
CLASS_TEMPLATES = {"CLASS_TEMPLATE", "CLASS_TEMPLATE_PARTIAL_SPECIALIZATION"}
CASTS = {"CSTYLE_CAST_EXPR", "CXX_FUNCTIONAL_CAST_EXPR", "CXX_STATIC_CAST_EXPR", "CXX_REINTERPRET_CAST_EXPR"}
WRAPPERS = {"UNEXPOSED_EXPR", "PAREN_EXPR"}
"""An implicit conversion is the first of these."""

Number = Literal["half", "bfloat16_t", "float", "double", "unsigned", "signed", ""]

MAIN = "/ascendlab-source.cpp"
_KINDS: dict[int, str] = {kind.value: kind.name for kind in cindex.CursorKind.get_all_kinds()}
# The Python binding raises an error for each CXTypeKind that it lacks, such as the 16-bit floats.
for _unknown in {*range(200)} - {kind.value for kind in cindex.TypeKind._kinds if kind}:
    cindex.TypeKind(_unknown)
_NUMBERS: dict[int, Number] = {
    **dict.fromkeys(range(3, 13), "unsigned"),
    **dict.fromkeys(range(13, 21), "signed"),
    **{21: "float", 22: "double", 23: "double", 32: "half"},
}
_VISITOR = cindex.callbacks["cursor_visit"]
_KEEP_GOING = 0x200


@cache
def _function(name: str, result: Any, *parameters: Any) -> Any:
    """A function of libclang that its Python binding leaves out."""
    return ctypes.CFUNCTYPE(result, *parameters)((name, cindex.conf.lib))


def kind_name(number: int) -> str:
    return _KINDS.get(number, "")


def completion_parent(text: object) -> str:
    """The class or the namespace that declares a completion's name."""
    function = _function("clang_getCompletionParent", cindex._CXString, cindex.c_object_p, ctypes.c_void_p)
    return str(cindex._CXString.from_result(function(text, None)) or "")


def kind(node: Cursor) -> str:
    return _KINDS.get(node._kind_id, "")


@_VISITOR
def _collect(child: Cursor, _: Cursor, found: list[Cursor]) -> int:
    found.append(child)
    return 1


def children(node: Cursor) -> list[Cursor]:
    """Several times as fast as the binding's own."""
    found: list[Cursor] = []
    cindex.conf.lib.clang_visitChildren(node, _collect, found)
    for child in found:
        child._tu = node._tu
    return found


def descendants(node: Cursor) -> Iterator[Cursor]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(children(node))


def initializer(variable: Cursor) -> Cursor | None:
    found = _function("clang_Cursor_getVarDeclInitializer", Cursor, Cursor)(variable)
    found._tu = variable._tu
    return None if kind(found) in ("", "INVALID_FILE") else found


def is_inline(function: Cursor) -> bool:
    return bool(_function("clang_Cursor_isFunctionInlined", ctypes.c_uint, Cursor)(function))


def constant_value(node: Cursor) -> int | None:
    """None unless the compiler can work the expression out. Of a float, only that much is told."""
    if not (result := _function("clang_Cursor_Evaluate", ctypes.c_void_p, Cursor)(node)):
        return None
    value: int = _function("clang_EvalResult_getAsLongLong", ctypes.c_longlong, ctypes.c_void_p)(result)
    _function("clang_EvalResult_dispose", None, ctypes.c_void_p)(result)
    return value


def is_constant(node: Cursor) -> bool:
    return constant_value(node) is not None


def unwrapped(node: Cursor, wrappers: set[str] = WRAPPERS) -> Cursor:
    """The expression as it was written, before brackets and implicit conversions."""
    while kind(node) in wrappers and (inner := children(node)):
        node = inner[-1]
    return node


def overloads(node: Cursor) -> list[Cursor]:
    """What a name refers to, or may refer to if its call is unresolved."""
    target = node.referenced
    if target is None or kind(target) != "OVERLOADED_DECL_REF":
        return [] if target is None else [target]
    library = cindex.conf.lib
    return [
        library.clang_getOverloadedDecl(target, n) for n in range(library.clang_getNumOverloadedDecls(target))
    ]


def marks(declaration: Cursor) -> set[str]:
    """Which of `keywords` it has."""
    found = {child.spelling for child in children(declaration) if kind(child) == "ANNOTATE_ATTR"}
    if "aicpu" in found:  # None of an AI Core kernel's rules holds for it.
        return {"aicpu"}
    # In front of a function, `__ubuf__` is about its result.
    return found if kind(declaration) == "VAR_DECL" else found - {"shared"}


def body_of(function: Cursor) -> Cursor | None:
    return next((child for child in reversed(children(function)) if kind(child) == "COMPOUND_STMT"), None)


def parameters_of(function: Cursor) -> list[Cursor]:
    return [child for child in children(function) if kind(child) == "PARM_DECL"]


def template_parameters_of(function: Cursor) -> list[Cursor]:
    return [
        one for one in children(function) if kind(one).startswith("TEMPLATE_") and kind(one) != "TEMPLATE_REF"
    ]


def namespaces_of(declaration: Cursor) -> list[str]:
    names = []
    while (declaration := declaration.semantic_parent) is not None:
        if kind(declaration) == "NAMESPACE":
            names.append(declaration.spelling)
    return names[::-1]


def number(type_: Type) -> Number:
    type_ = type_.get_canonical()
    if type_._kind_id == cindex.TypeKind.UNEXPOSED.value and type_.spelling.endswith("__bf16"):
        return "bfloat16_t"
    return _NUMBERS.get(type_._kind_id, "")


def is_of_kind(type_: Type, *names: str) -> bool:
    return any(type_.get_canonical()._kind_id == getattr(cindex.TypeKind, name).value for name in names)


def address_space(type_: Type) -> str:
    """Its keyword; empty for a plain object."""
    return ("", *ADDRESS_SPACES)[
        _function("clang_getAddressSpace", ctypes.c_uint, Type)(type_.get_canonical())
    ]


def is_in_core(node: Cursor) -> bool:
    """Whether it declares a variable in one of a core's own memories."""
    return kind(node) == "VAR_DECL" and space_of(node) in ADDRESS_SPACES[1:-1]


def space_of(variable: Cursor) -> str:
    if space := address_space(variable.type):
        return space
    if not _function("clang_Cursor_hasAttrs", ctypes.c_uint, Cursor)(variable) or "shared" not in marks(
        variable
    ):
        return ""
    element = variable.type.get_canonical()
    while is_of_kind(element, "CONSTANTARRAY", "INCOMPLETEARRAY"):
        element = element.element_type
    return "" if is_of_kind(element, "POINTER", "LVALUEREFERENCE") else "__ubuf__"


def pointee_space(type_: Type) -> str | None:
    """None for what is no pointer."""
    return address_space(type_.get_canonical().get_pointee()) if is_of_kind(type_, "POINTER") else None


def space_pointed_into(expression: Cursor) -> str | None:
    """As `pointee_space`, and an array counts as the pointer that it becomes."""
    is_array = is_of_kind(expression.type, "CONSTANTARRAY", "INCOMPLETEARRAY")
    if is_array and kind(expression) != "STRING_LITERAL":
        return address_space(expression.type)
    return pointee_space(expression.type)


def in_our_words(text: str) -> str:
    """Types as Ascend C spells them."""
    text = re.sub(
        r"__attribute__\(\(address_space\((\d)\)\)\)", lambda one: ADDRESS_SPACES[int(one[1]) - 1], text
    )
    text = re.sub(r"address space '(\d)'", lambda one: f"'{ADDRESS_SPACES[int(one[1]) - 1]}'", text)
    text = re.sub(r"(?:ascendlab::)?Wide<(\w+)>", r"\1", text)
    text = re.sub(r"(?:ascendlab::)?c_api::Scalar<(?:ascendlab::Located<(\w+)>|(\w+))>", r"\1\2", text)
    text = re.sub(r"(?:ascendlab::)?c_api::Vector<(\w+)>", r"vector_\1", text)
    return re.sub(r"\b__bf16\b", "bfloat16_t", re.sub(r"\b_Float16\b", "half", text))


def _is_built_in(node: Cursor) -> bool:
    return kind(node) == "FUNCTION_DECL" and bool(
        node.spelling.startswith(("__builtin_", "__atomic_", "__sync_"))
    )


def parse(name: str, text: str | None, arguments: Sequence[str], options: int = 0) -> cindex.TranslationUnit:
    unsaved = [] if text is None else [(name, text.encode(BYTES))]
    return cindex.Index.create(excludeDecls=True).parse(name, arguments, unsaved, options | _KEEP_GOING)


class Tree:
    """A parsed source. Its offsets are those of `source`, whatever `edits` made of it for clang."""

    def __init__(
        self, source: Preprocessed, edits: list[Edit], arguments: Sequence[str], headers: str
    ) -> None:
        self.source, self._offsets, self._headers = source, Offsets(edits), headers
        self.unit = parse(MAIN, edited(source.text, edits), [*arguments, "-include-pch", f"{headers}.pch"])

    def offset(self, location: cindex.SourceLocation) -> int | None:
        """None in a header that the source does not hold."""
        return self._offsets.original(location.offset) if str(location.file) == MAIN else None

    @cached_property
    def _text_of_headers(self) -> bytes:
        return Path(self._headers).read_bytes()

    def mentions(self, text: str) -> bool:
        """In the source, or in the precompiled headers before it."""
        return text in self.source.text or text.encode() in self._text_of_headers

    def own_offset(self, location: cindex.SourceLocation) -> int | None:
        offset = self.offset(location)
        return offset if offset is not None and self.source.is_own(offset) else None

    def is_own(self, node: Cursor) -> bool:
        """A built-in function counts as declared where it is first used."""
        return self.own_offset(node.location) is not None and not _is_built_in(node)

    def is_standard(self, node: Cursor) -> bool:
        """Whether the C or C++ library declares it."""
        return str(node.location.file) not in (MAIN, self._headers) or _is_built_in(node)

    def span(self, node: Cursor) -> tuple[int, int]:
        extent = node.extent
        return self._offsets.original(extent.start.offset), self._offsets.original(extent.end.offset - 1) + 1

    def text(self, node: Cursor) -> str:
        return " ".join(as_text(self.source.one_line(*self.span(node))).split())

    def head(self, declaration: Cursor) -> str:
        """What stands in front of its name."""
        return self.source.own_code[self.span(declaration)[0] : self.offset(declaration.location)]

    def spot(self, node: Cursor, token: str | None = None) -> Spot:
        offset = self._offsets.original(node.location.offset)
        return Spot(*self.source.location(offset), node.spelling if token is None else token)

    def declarations(self) -> Iterator[tuple[Cursor, bool]]:
        """Each of the learner's declarations outside functions, and whether it is within a template."""
        pending = [(node, False) for node in reversed(children(self.unit.cursor))]
        while pending:
            node, in_template = pending.pop()
            if not self.is_own(node):
                continue
            in_template |= kind(node) in (*CLASS_TEMPLATES, "FUNCTION_TEMPLATE")
            if kind(node) in FUNCTIONS and node.semantic_parent is not None:
                in_template |= kind(node.semantic_parent) in CLASS_TEMPLATES
            yield node, in_template
            if kind(node) in (
                "NAMESPACE",
                "LINKAGE_SPEC",
                "UNEXPOSED_DECL",
                "FRIEND_DECL",
                *CLASSES,
                *CLASS_TEMPLATES,
            ):
                pending += [(child, in_template) for child in reversed(children(node))]
