"""Edits that make plain C++ of a kernel, line for line; see `ascendlab/launch.h`."""

import ctypes
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from clang.cindex import Cursor, Type

from ascendlab.compiler.front_end import syntax
from ascendlab.compiler.front_end.facts import Build, KernelFacts
from ascendlab.compiler.front_end.preparing import site
from ascendlab.compiler.front_end.syntax import Tree, kind
from ascendlab.compiler.preprocessed import Edit, as_bytes

_OWN_NAME = re.compile(r"\b(?:__func__|__FUNCTION__)\b")
_STRUCTS = ("STRUCT_DECL", "CLASS_DECL", "CLASS_TEMPLATE")
_MOST_MEMBERS = 64
_DEEPEST_MEMBER = 8


def _insert(offset: int, code: str) -> Edit:
    return Edit(offset, offset, as_bytes(code))


def after(tree: Tree, kernel: Cursor, code: str) -> Edit:
    """Right after the kernel, `code` sees the same names as it does."""
    return _insert(tree.span(kernel)[1], f" {code} ")


def at_top(tree: Tree, body: Cursor, code: str) -> Edit:
    return _insert(tree.span(body)[0] + 1, code)


def _own_call(tree: Tree, kernel: Cursor) -> str | None:
    """How the kernel calls itself with the same arguments. None if something has no name to pass on."""

    def passed_on(parameters: Iterable[Cursor]) -> list[str]:
        return [one.spelling and one.spelling + "..." * ("..." in tree.text(one)) for one in parameters]

    arguments = passed_on(syntax.parameters_of(kernel))
    of_template = passed_on(syntax.template_parameters_of(kernel))
    name, is_specialisation = kernel.spelling, kernel.get_num_template_arguments() > 0
    if not all([*arguments, *of_template]) or name in arguments or is_specialisation:
        return None
    instance = f"{name}<{', '.join(of_template)}>" if of_template else name
    return f"{instance}({', '.join(arguments)})"


def _pointers_within(type_: Type, depth: int = 0) -> Iterator[str]:
    """The way to each pointer that a struct holds, as in `.in.rows[1]`."""
    type_ = type_.get_canonical()
    if syntax.is_of_kind(type_, "POINTER"):
        if depth and not syntax.is_of_kind(type_.get_pointee(), "FUNCTIONPROTO"):
            yield ""
    elif syntax.is_of_kind(type_, "CONSTANTARRAY"):
        inner = list(islice(_pointers_within(type_.element_type, depth), _MOST_MEMBERS))
        for index in range(type_.element_count if inner else 0):
            yield from (f"[{index}]{way}" for way in inner)
    elif depth < _DEEPEST_MEMBER and kind(struct := type_.get_declaration()) in _STRUCTS:
        for field in syntax.children(struct) if kind(struct) == "CLASS_TEMPLATE" else type_.get_fields():
            if kind(field) == "FIELD_DECL" and field.spelling.isidentifier():
                yield from (f".{field.spelling}{way}" for way in _pointers_within(field.type, depth + 1))


def _recorded_parameters(kernel: Cursor) -> Iterator[str]:
    """Each parameter with its name, and then the pointers inside those that are structs."""
    parameters = [one for one in syntax.parameters_of(kernel) if "..." not in one.type.spelling]
    yield from (f'{{"{one.spelling}", {one.spelling or 0}}}' for one in parameters)
    members = (
        (one.spelling, path) for one in parameters if one.spelling for path in _pointers_within(one.type)
    )
    for name, path in islice(members, _MOST_MEMBERS):
        read = f"[](auto& s) -> decltype(+s{path}) {{ return s{path}; }}"
        yield f'{{"{name}{path}", ::ascendlab::member_of({name}, {read}, 0)}}'


def wrap_body(
    tree: Tree, kernel: Cursor, body: Cursor, cores: tuple[str, str], build: Build
) -> Iterator[Edit]:
    (first, end), name = tree.span(body), kernel.spelling
    defined_at = site(tree.source, tree.offset(kernel.location) or 0)
    info = f'{{"{name}", {defined_at}, {cores[0]}, {cores[1]}, "{build.built_for}"}}'
    parameters = ", ".join(_recorded_parameters(kernel))
    start = f"simt::capture([] {{ return {defined_at}; }}, " if build.simt else "capture("
    capture = f"::ascendlab::{start}{info}, {{{parameters}}}, [=]"
    if build.debuggable and (call := _own_call(tree, kernel)):
        # The body stays in the function that has its name. Code at line 0 has no line, so a debugger takes
        # the host's part for the prologue, and a breakpoint on the name stops only on a core. An `else` or a
        # `return` would spoil that with a jump that has a line.
        source, on_core = tree.source, "::ascendlab::inside_kernel()"
        shown = '__asm__("" : : "m"(::block_idx));'  # A debugger knows only a variable that is used.
        # gdb can take a plain closure's symbol for the kernel's, but not a generic one's.
        hosts_part = as_bytes(
            f"{shown} if (!{on_core}) {capture}(auto...) mutable {{ {call}; }}); if ({on_core})"
        )
        own_line = source.marker(first, source.location(first)[1])
        yield Edit(first, first, "{" + source.marker(first, 0) + hosts_part + own_line)
        yield _insert(end, "}")
        return
    yield _insert(first, f"{{ {capture}() mutable ")
    yield _insert(end, "); }")
    for own in _OWN_NAME.finditer(
        tree.source.own_code, first, end
    ):  # In the closure it would be "operator()".
        yield Edit(*own.span(), as_bytes(f'"{name}"'))


def launch_on_ai_cpu(tree: Tree, callee: Cursor, name: str, build: Build) -> Iterator[Edit]:
    start, end = tree.span(callee)
    yield _insert(start, "::ascendlab::OnAiCpu<")
    yield _insert(end, f'>{{{{"{name}", {site(tree.source, start)}, 0, 1, "{build.built_for}"}}}}')


def enter_workspace(tree: Tree, kernel: Cursor, body: Cursor, position: int) -> Iterator[Edit]:
    """With `HAVE_WORKSPACE`, the system takes the start of the workspace before the kernel sees it."""
    for parameter in syntax.parameters_of(kernel)[::-1][position - 1 : position]:
        if (name := parameter.spelling) and syntax.is_of_kind(parameter.type.get_canonical(), "POINTER"):
            yield _insert(tree.span(body)[0] + 1, f"::ascendlab::enter_workspace({name});")


def apply_marks(tree: Tree, kernel: Cursor, body: Cursor) -> Iterator[Edit]:
    """What `__schedmode__` and `__kfc_workspace__` say is told to the library as each core starts."""
    start = tree.span(body)[0] + 1
    if any(mark.startswith("schedule ") and mark != "schedule 0" for mark in syntax.marks(kernel)):
        yield _insert(start, "::ascendlab::set_batch_mode();")
    for parameter in syntax.parameters_of(kernel):
        if parameter.spelling and "system workspace" in syntax.marks(parameter):
            yield _insert(start, f"::ascendlab::take_system_workspace((uint8_t*){parameter.spelling});")


def enter_vector_functions(tree: Tree, functions: Iterable[tuple[Cursor, bool, set[str]]]) -> Iterator[Edit]:
    """Such a function may be called plainly too, so `asc_vf_call` cannot do this."""
    written = {node.location.offset: node for node, _, marks in functions if "simd vf" in marks}
    for node in written.values():
        if body := syntax.body_of(node):
            call = f'{{"{node.spelling}", {site(tree.source, tree.offset(node.location) or 0)}}}'
            yield at_top(tree, body, f"::ascendlab::VectorFunctionScope ascendlab_scope({call});")


def watch_narrowing(tree: Tree, value: Cursor, bits: int) -> Iterator[Edit]:
    start, end = tree.span(value)
    yield _insert(start, f" ::ascendlab::about_to_narrow({site(tree.source, start)}, {bits}, (")
    yield _insert(end, "))")


def count_passes(tree: Tree, loop: Cursor, body: Cursor, operations: int, depth: int) -> Iterator[Edit]:
    """For the scalar unit's time, and so that a timeout can name the loop."""
    start, _ = tree.span(body)
    count = f"::ascendlab::count_pass({site(tree.source, tree.span(loop)[0])}, {operations}, {depth})"
    if kind(body) == "COMPOUND_STMT":
        yield _insert(start + 1, f"{count};")
    elif (
        "#pragma" not in tree.source.text[tree.span(loop)[0] : start + 7]
    ):  # One must stand next to its loop.
        yield _insert(start, f" if ({count}) {{}} else ")


def trace_printing(tree: Tree, format_: Cursor) -> Iterator[Edit]:
    """`printf` is the C library's, which cannot tell a core's call from the host's."""
    start, end = tree.span(format_)
    yield _insert(start, f"::ascendlab::device_format({site(tree.source, start)}, ")
    yield _insert(end, ")")


@cache
def is_c_function(name: str) -> bool:
    return name.isascii() and hasattr(ctypes.CDLL("libm.so.6"), name)  # This finds libc's too.


def overload_c_function(tree: Tree, kernel: Cursor) -> Iterator[Edit]:
    """A kernel may be called `div` or `tanh`. With C++ linkage it is one more overload of the name."""
    start, _ = tree.span(kernel)
    head = tree.source.own_code[start : tree.offset(kernel.location)]
    if kind(kernel) == "FUNCTION_DECL" and is_c_function(kernel.spelling) and "static" not in head.split():
        yield _insert(start, 'extern "C++" ')


def address_of(kernel: Cursor, facts: KernelFacts, template_arguments: str | None = None) -> str:
    scope = "".join(f"::{name}" for name in facts.namespaces if name)
    address = f"&{scope}::{facts.name}"
    if template_arguments is not None:
        return f"{address}<{template_arguments}>"
    if not is_c_function(facts.name):
        return address
    return f"static_cast<void (*)({', '.join(type_ for type_, _ in facts.parameters)})>({address})"


def built_for_symbol(build: Build) -> str:
    """Of a program's sources, the first that is linked says which chip the program is for."""
    attributes = '__attribute__((weak, visibility("default")))'
    return f'\nextern "C" {attributes} const char ascendlab_built_for[] = "{build.built_for}";\n'


def python_entry(symbol: str, address: str) -> str:
    return f'extern "C" void {symbol}(char* packed) {{ ::ascendlab::enter({address}, packed); }}'
