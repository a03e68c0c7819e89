"""clang's own errors and warnings, and which of them the device's compiler would give too."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from clang.cindex import Cursor, Diagnostic

from ascendlab.compiler.front_end import syntax
from ascendlab.compiler.front_end.facts import Argument, CompilerError, Form, Parameter, Refusal, Spot
from ascendlab.compiler.front_end.keywords import ADDRESS_SPACES
from ascendlab.compiler.front_end.syntax import Tree, children, in_our_words, kind

_MOST_ERRORS = 50
_NO_EFFECT = ("-Wunused-value", "-Wunused-comparison")
_NO_RETURN = "-Wreturn-type"
_NO_PRIOR_TEMPLATE = "use of function template name with no prior declaration"
_NAME = re.compile(r"\w+")
_KEYWORD = "|".join(ADDRESS_SPACES)
_SPACE = re.compile(f"address space|{_KEYWORD}")
_POINTER_SPACE = re.compile(rf"(?:{_KEYWORD})[^']*\*|pointer to (?:generic address space|'__)")
_STRUCT_COPY = re.compile(r"no matching constructor|no viable overloaded '='")
# On a device a string literal is in global memory.
_STRING = re.compile(r"'const char ?\[\d+\]'")

# The vendor's pages let threads convert between the two 16-bit floats, and add 1 to a pair of them with `++`.
# They do not forbid the address of a short vector's member.
_FINE_IN_THREADS = re.compile(
    r"'(?:const )?(half|bfloat16_t)'.*'(?:const )?(?!\1)(?:half|bfloat16_t)'"
    r"|crement .*(?:vector of|ShortVector)|(?:address of|bind to) vector element"
)


class DeviceCode:
    """Which offsets lie in device functions."""

    def __init__(self, tree: Tree, functions: Iterable[Cursor]) -> None:
        self._functions = sorted(((*tree.span(one), one) for one in functions), key=lambda one: one[0])
        self._starts = [start for start, _, _ in self._functions]

    def around(self, offset: int) -> Cursor | None:
        index = bisect_right(self._starts, offset) - 1
        return self._functions[index][2] if index >= 0 and offset <= self._functions[index][1] else None


def _takes_plain_pointers(function: Cursor) -> bool:
    """A kernel's plain pointer is one to global memory, which clang does not know."""
    spaces = (syntax.pointee_space(one.type) for one in syntax.parameters_of(function))
    return "global" in syntax.marks(function) and "" in spaces


def _call_at(tree: Tree, offset: int) -> list[Cursor] | None:
    """The arguments of the call whose callee is at `offset`. clang keeps them, though it matches no function."""
    found, level = (
        None,
        [
            node
            for node, _ in tree.declarations()
            if "FUNCTION" in kind(node) or kind(node) in syntax.FUNCTIONS
        ],
    )
    while around := [node for node in level if (span := tree.span(node))[0] <= offset < span[1]]:
        level = children(node := around[-1])
        if kind(node) in ("CALL_EXPR", "UNEXPOSED_EXPR") and level:
            (start, end), (_, call_end) = tree.span(level[0]), tree.span(node)
            if start <= offset < end < call_end and tree.source.text[call_end - 1] == ")":
                found = level[1:]
    return found


def _form(tree: Tree, note: Diagnostic) -> Form | None:
    function = Cursor.from_location(tree.unit, note.location) if note.location.file else None
    if function is None or kind(function) not in (*syntax.FUNCTIONS, "FUNCTION_TEMPLATE"):
        return None
    parameters = [
        Parameter(
            one.spelling,
            _argument_type(one) or in_our_words(one.type.spelling),
            syntax.initializer(one) is not None,
        )
        for one in syntax.parameters_of(function)
        if "ascendlab::Site" not in one.type.get_canonical().spelling
    ]
    is_ours = not tree.is_own(function) and not tree.is_standard(function)
    return Form(parameters, in_our_words(note.spelling), is_ours)


def _error(tree: Tree, diagnostic: Diagnostic, device: DeviceCode, simt: bool) -> CompilerError | None:
    text, notes = in_our_words(diagnostic.spelling), list(diagnostic.children)
    details = [in_our_words(note.spelling) for note in notes]
    offset = own = tree.own_offset(diagnostic.location)
    if offset is None:
        offset = next((at for note in notes if (at := tree.own_offset(note.location)) is not None), None)
    function = None if own is None else device.around(own)
    binding = own is not None and (function is not None or diagnostic.option == "-Wc++11-narrowing")
    whole = "\n".join([text, *details])
    if _SPACE.search(whole) and "narrow" not in text:
        is_certain = (_POINTER_SPACE.search(whole) or _STRUCT_COPY.match(text)) and not _STRING.search(whole)
        binding = bool(function is not None and is_certain and not _takes_plain_pointers(function))
        if not binding and _SPACE.search(text):
            return None
    in_threads = function is not None and (simt or syntax.marks(function) & {"simt vf", "simt callee"})
    if in_threads and _FINE_IN_THREADS.search(whole) and "conflicting" not in whole:
        return None
    # Our overloads are not the vendor's, one for one.
    binding &= "ambiguous" not in text
    spot = None if offset is None else Spot(*tree.source.location(offset))
    error = CompilerError(text, spot, own is None, details, binding)
    error.needs_device = binding and ("narrow" in text or bool(_SPACE.search(whole)))
    if own is not None and re.match("no matching (?:member )?function", text):
        error.forms = list(filter(None, (_form(tree, note) for note in notes)))
        if (arguments := _call_at(tree, own)) is not None:
            error.arguments = [Argument(tree.text(one), _argument_type(one)) for one in arguments]
    return error


def _argument_type(argument: Cursor) -> str:
    """Empty if it is not known yet, as in a template or for a list in braces."""
    type_ = argument.type.get_canonical().spelling
    is_unknown = type_ == "void" or "dependent type" in type_ or "type-parameter" in type_
    return (
        "" if is_unknown else in_our_words(argument.type.spelling if syntax.number(argument.type) else type_)
    )


def is_error(diagnostic: Diagnostic) -> bool:
    return bool(diagnostic.severity >= Diagnostic.Error)


def errors(tree: Tree, device: DeviceCode, *, simt: bool) -> list[CompilerError]:
    found: list[CompilerError] = []
    for diagnostic in filter(is_error, tree.unit.diagnostics):
        if len(found) < _MOST_ERRORS and (error := _error(tree, diagnostic, device, simt)):
            found.append(error)
    return found


def undeclared_templates(tree: Tree) -> str:
    """clang finds `Cast<T>(tensor)` by its arguments. In C++17, g++ must first know some template of that name."""
    calls = (one for one in tree.unit.diagnostics if one.spelling.startswith(_NO_PRIOR_TEMPLATE))
    places = filter(None, (tree.own_offset(one.location) for one in calls))
    names = {name[0] for at in places if (name := _NAME.match(tree.source.text, at))}
    return "".join(
        f"template <typename> void {name}(struct AscendLabNoArgument);\n" for name in sorted(names)
    )


def warnings(tree: Tree, device: DeviceCode) -> Iterator[Refusal]:
    for diagnostic in tree.unit.diagnostics:
        if diagnostic.option not in (*_NO_EFFECT, _NO_RETURN) or is_error(diagnostic):
            continue
        if (offset := tree.own_offset(diagnostic.location)) is None:
            continue
        if diagnostic.option == _NO_RETURN:
            yield Refusal("no-return", Spot(*tree.source.location(offset), "}"), {})
        # The left side of a comma is how a launch is rewritten, and how macros use up an argument.
        elif device.around(offset) is not None and "comma" not in diagnostic.spelling:
            code = "unused-comparison" if "comparison" in diagnostic.option else "no-effect"
            yield Refusal(code, Spot(*tree.source.location(offset)), {})
