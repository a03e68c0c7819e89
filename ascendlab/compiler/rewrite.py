"""Turns Ascend C's additions to C++ into plain C++, line for line; see `ascendlab/launch.h`."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from ascendlab.compiler.kernel_scan import TYPE_WORDS, KernelDefinition, function_after
from ascendlab.compiler.linkage import overload_c_functions
from ascendlab.compiler.preprocessed import Preprocessed

# Older samples define __aicore__ themselves, as [aicore].
_QUALIFIER = re.compile(
    r"\b__(?:global|aicore|vector|cube)__\b|\b__mix__\s*\([^()]*\)|(?<![\w\])])\[aicore\]"
    r"(?=\s*(?!mutable\b)[A-Za-z_])"
)
_LAUNCH = re.compile(r"(?P<operator>\boperator\s*)?<<<")
_LAUNCH_PART = re.compile(r">>>\s*(?=\()|[({\[;]")
_CHECKED_TYPE = r"(?P<type>float|double|unsigned(?: int)?|size_t|uint(?:32|64)_t)"
_CAST = re.compile(
    rf"\bstatic_cast\s*<\s*{_CHECKED_TYPE}\s*>\s*(?=\()"
    rf"|(?<![\w)\]>])(?<!sizeof )\(\s*{_CHECKED_TYPE.replace('type', 'plain', 1)}\s*\)\s*(?=[^\W\d]|\()"
)
_OPERAND_PART = re.compile(r"\s*(?:(?:\.|->|::)\s*\w+|(?P<bracket>[(\[]))")
_DOUBLE_VARIABLE = re.compile(r"[;{}]\s*(?:const\s+)?double\s+\w+\s*=([^;,{}]+)(?=;)")
_HOST_MATHS = re.compile(
    r"(?:\bstd\s*::\s*)?\b(?P<name>(?:exp(?:2|m1)?|log(?:2|10|1p)?|pow|erfc?|a?(?:sin|cos|tan)h?)f?)\b\s*"
)
_DECLARES_OR_SELECTS = re.compile(r"(?:\w(?<!\breturn)(?<!\belse)|[.>&]|::)\s*\Z")
_LOOP = re.compile(r"\b(?:while|for)\s*\(")
# In a lambda, because clang allows no `asm` in a function that also runs at compile time.
_ANCHOR = '{ if (!__builtin_is_constant_evaluated()) [] { __asm__ volatile("nop"); }(); }'
_OWN_NAME = re.compile(r"\b(?:__func__|__FUNCTION__)\b")
# After `(float)`, these show that it was a list of parameters, or that the operand goes on.
_NO_OPERAND = re.compile(r"sizeof|const|constexpr|volatile|mutable|noexcept|override|final|__attribute__")
_TYPE_START = rf"(?:{'|'.join(sorted(TYPE_WORDS))}|half|const|typename|\w+_t|\w*type|[A-Z]\w*)\b|\w+\s*::"
_MAY_BE_TYPE = re.compile(rf"\(\s*(?:(?={_TYPE_START})[\w\s:<>,]+|[\w\s:<>,]+[*&][*&\s]*|decltype\b.*)\)")


def _rewrite_launches(source: Preprocessed) -> None:
    """`k<<<a, b, c>>>(x)` becomes `k(x), submit(a, b, c)`. What is malformed is left to the compiler."""
    code, done = source.code, 0
    for launch in _LAUNCH.finditer(code, source.start):
        if launch["operator"] or launch.start() < done:
            continue
        part = _LAUNCH_PART.search(code, launch.end())
        while part and part[0] in "({[" and (inner := source.closing(part.start())) >= 0:
            part = _LAUNCH_PART.search(code, inner + 1)
        if not part or not part[0].startswith(">") or (end := source.closing(part.end())) < 0:
            done = part.end() if part and part[0] == ";" else len(code)
            continue
        site = f"::ascendlab::Site::here(__builtin_FILE(), {source.location(launch.start())[1]})"
        configuration = source.one_line(launch.end(), part.start())
        source.replace(launch.start(), part.start() + 3)
        source.insert(end + 1, f", static_cast<void>(::ascendlab::submit({site}, {configuration}))")
        done = end


def _wrap_body(source: Preprocessed, kernel: KernelDefinition) -> None:
    first, last = kernel.body
    site = f"::ascendlab::Site::here(__builtin_FILE(), {source.location(kernel.name_at)[1]})"
    info = f'{{"{kernel.name}", {site}, {kernel.cores[0]}, {kernel.cores[1]}}}'
    parameters = ", ".join(f'{{"{name}", {name or 0}}}' for _, name in kernel.parameters)
    source.insert(first, f"{{ ::ascendlab::capture({info}, {{{parameters}}}, [=]() mutable ")
    source.insert(last + 1, "); }")
    for own in _OWN_NAME.finditer(source.code, first, last):  # In the closure it would be "operator()".
        source.replace(*own.span(), f'"{kernel.name}"')


def _operand_end(source: Preprocessed, start: int) -> int:
    """Where a name or bracket ends, with the members, calls and subscripts after it; -1 if that is unclear."""
    code = source.code
    name = re.compile(r"\w*").match(code, start)
    end = name.end() if name else start
    if _NO_OPERAND.fullmatch(code, start, end):
        return -1
    while part := _OPERAND_PART.match(code, end):
        if (end := source.closing(part.end() - 1) + 1 if part["bracket"] else part.end()) == 0:
            return -1
    # `(float)(int)-x` holds a second cast, and `(float)(n) - x` does not.
    if _MAY_BE_TYPE.fullmatch(code, start, end) and re.compile(r"\s*[-+*&]").match(code, end):
        return -1
    # A following name means that the bracket was another cast; < may open template arguments.
    return -1 if re.compile(r"\s*(?:[\w$<~!{]|\+\+|--)").match(code, end) else end


def _device_bodies(source: Preprocessed) -> Iterator[tuple[int, int]]:
    """The braces of each function that runs on the device, and not in the compiler."""
    code, done = source.code, 0
    for mark in re.finditer(r"__(?:global|aicore)__\b", code):
        if mark.start() >= done and (brackets := function_after(source, mark.end())):
            header = re.split(r"[;{}]", code[max(done, mark.start() - 200) : brackets[0]])[-1]
            if "constexpr" not in header:
                yield brackets[2:]
            done = brackets[3]


def _watch_types(source: Preprocessed, first: int, last: int) -> None:
    """Passes what the device's compiler may refuse through checks that know the real types."""
    code = source.code
    for cast in _CAST.finditer(code, first, last):
        end = source.closing(cast.end()) + 1 if cast["type"] else _operand_end(source, cast.end())
        if end > 0:
            source.insert(cast.end(), f"(::ascendlab::cast_operand<{cast['type'] or cast['plain']}>(")
            source.insert(end, "))")
    for variable in _DOUBLE_VARIABLE.finditer(code, first, last):
        source.insert(variable.start(1), "::ascendlab::cast_operand<double>(")
        source.insert(variable.end(1), ")")


def _host_maths(source: Preprocessed) -> list[re.Match[str]]:
    """The calls of the C library's maths. A name that the source uses in any other way may be its own."""
    code, uses = source.code, list(_HOST_MATHS.finditer(source.code, source.start))
    own = {
        use["name"]
        for use in uses
        if code[use.end() : use.end() + 1] != "("
        or _DECLARES_OR_SELECTS.search(code, max(0, use.start() - 20), use.start())
    }
    return [use for use in uses if use["name"] not in own and source.closing(use.end()) > 0]


def _watch_host_maths(source: Preprocessed, bodies: Sequence[tuple[int, int]]) -> None:
    for call in _host_maths(source):
        body = bisect_left(bodies, (call.start(), 0)) - 1
        if body >= 0 and call.start() < bodies[body][1]:
            source.insert(call.start(), f' ::ascendlab::host_maths("{call["name"]}", ')
            source.insert(source.closing(call.end()) + 1, ")")


def _anchor_loops(source: Preprocessed, first: int, last: int) -> None:
    """An endless loop can be optimised down to a jump with no line of its own, so each gets an instruction."""
    code = source.code
    do = re.compile(r"\bdo\b").search(code, first, last)
    for loop in _LOOP.finditer(code, first, last):
        body = re.compile(r"\s*[{;]").match(code, source.closing(loop.end() - 1) + 1)
        if body and body[0].endswith("{"):
            source.insert(body.end(), _ANCHOR)
        elif body and not (do and do.start() < loop.start()):
            source.replace(body.end() - 1, body.end(), _ANCHOR)


def rewrite(source: Preprocessed, kernels: Sequence[KernelDefinition]) -> None:
    for kernel in kernels:
        _wrap_body(source, kernel)
    _rewrite_launches(source)
    bodies = list(_device_bodies(source))
    for first, last in bodies:
        _watch_types(source, first, last)
        _anchor_loops(source, first, last)
    _watch_host_maths(source, bodies)
    overload_c_functions(source)
    for qualifier in _QUALIFIER.finditer(source.code, source.start):
        source.replace(*qualifier.span(), " " * len(qualifier[0]))
