"""Valid C++ means the same after the rewrite, and the rewrite's work grows no faster than the source."""

import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascendlab.compiler.kernel_scan import find_kernels
from ascendlab.compiler.preprocessed import Preprocessed, mask, split_commas
from ascendlab.compiler.reflection import Reflection
from ascendlab.compiler.rewrite import rewrite
from tests.kernels.harness import compiled, run

# Each is the body of a kernel, and stores 7.
BODIES = {
    "raw_string": 'const char* s = R"x(a<<<1>>>(b) )" __global__ {)x"; *out = s[1] == \'<\' ? 7 : 0;',
    "raw_line_marker": 'const char* s = R"(\n# 1 "f.h" 1 3\n} __aicore__\n)"; *out = s[17] == \'_\' ? 7 : 0;',
    "digit_separators": "float a = .5'0f; char c = '{'; *out = int(a * 1'4) + (c - '{');",
    "nested_templates": "*out = Seven<Seven<Seven<int>>>()();",
    "cast_of_a_negation": "int i = -7; *out = (float)(int32_t)-i;",
    "cast_of_an_address": "int i; *out = (uint64_t)(void*)&i == (uint64_t)(uintptr_t)&i ? 7 : 0;",
    "cast_of_a_pointee": "int i = 7, *p = &i; *out = (float)(int)*p;",
    "cast_of_a_literal": "*out = (uint32_t)(int){7};",
    "unnamed_parameters": "struct S { int f (float) volatile { return 3; } };"
    "*out = S{}.f(1) + [] (uint32_t) constexpr { return 4; }(1);",
    "loop_at_compile_time": "constexpr int n = [] { int s = 0; while (s < 7) { ++s; } return s; }(); *out = n;",
    "empty_loop_before_else": "int i = 0; if (i == 0) while (++i < 7); else i = 1; *out = i;",
    "do_while": "int i = 0; do { ++i; } while (i < 7); *out = i;",
    "variable_called_aicore": "int aicore = 0, a[] = {7}; *out = a [aicore] + [aicore] { return aicore; }();",
    "own_name": "*out = __func__[0] == 'o' && __func__[1] == 'w' ? 7 : 0;",
    "中文名字": "int n长 = 7; *out = (uint32_t)n长;",
}
SOURCE = """
template <class T> struct Seven { __aicore__ int operator()() { return 7; } };
__global__ void defaults(__gm__ int* out, int a = 1 << 4, [[maybe_unused]] bool b = 1 < 2, int 个数 = 0) {
    *out = a + 个数;
}
namespace ops { __global__ void outside(__gm__ int* out); }
__global__ void ops::outside(__gm__ int* out) { *out = 7; }
__global__ void bracketed(__gm__ float* out, uint32_t n) { *out = (float)(n) * 2; }
""" + "".join(f"__global__ void {name}(__gm__ int* out) {{\n{body}\n}}\n" for name, body in BODIES.items())


@pytest.mark.parametrize("name", [*BODIES, "outside"])
def test_valid_code_keeps_its_meaning(name):
    out = np.zeros(1, np.int32)
    assert run(SOURCE, name, out).findings == () and out[0] == 7


def test_parameters_keep_their_names_among_defaults_and_attributes():
    out = np.zeros(1, np.int32)
    assert compiled(SOURCE).defaults.parameters == ("out", "a", "b", "个数")
    assert run(SOURCE, "defaults", out, a=3, b=True, 个数=4).ok and out[0] == 7


def test_a_variable_in_brackets_is_not_taken_for_a_second_cast():
    (finding,) = run(SOURCE, "bracketed", np.zeros(1, np.float32), 3).findings
    assert finding.kind == "unsupported"


TYPES = st.recursive(
    st.sampled_from(["int", "A::B", "(1 < 2)", "(1 > 2)"]),
    lambda inner: st.lists(inner, min_size=1, max_size=3).map(lambda parts: f"T<{', '.join(parts)}>"),
    max_leaves=6,
)
DEFAULTS = st.sampled_from(
    ["", " = 1 << 4", " = f(a, b < c)", " = {1, 2}", " = p->n", " = 1 <= 2", " = V<1, 2>"]
)


@given(st.lists(st.tuples(TYPES, DEFAULTS), max_size=5))
def test_parameters_are_split_where_they_were_joined(parameters):
    parts = [f"{kind} x{default}" for kind, default in parameters]
    text = ",".join(parts)
    assert [text[a:b] for a, b in split_commas(text, 0, len(text), in_types=True)] == parts


NOT_CODE = [
    '"a\\"{"',
    "'\\''",
    "'\"'",
    'R"(\n{" // )"',
    'u8R"x({)")x"',
    "/* { ' */",
    '// { "\n',
    "1'000",
    ".5'5",
]


@given(st.lists(st.sampled_from([*NOT_CODE, "{", "}", "x / y"])))
def test_masking_hides_literals_and_comments_and_nothing_else(pieces):
    masked = mask(" ".join(pieces))
    assert len(masked) == len(" ".join(pieces))
    assert [c for c in masked if c in "{}x"] == [piece[0] for piece in pieces if piece not in NOT_CODE]


class Counted(str):
    """Text that adds up how much of it the scan copies or counts through."""

    work = 0

    def __getitem__(self, part):
        Counted.work += len(piece := super().__getitem__(part))
        return piece

    def count(self, what, start=0, end=sys.maxsize):
        Counted.work += min(end, len(self)) - start
        return super().count(what, start, end)


def work_to_rewrite(code):
    """Characters copied and lines run, which unlike seconds are the same on every run."""

    def note_line(*_):
        Counted.work += 1
        return note_line

    source = Preprocessed(Counted(f'# 1 "k.asc"\n{code}'))
    source.code, Counted.work = Counted(source.code), 0
    sys.settrace(note_line)
    try:
        kernels = list(find_kernels(source))
        rewrite(source, kernels)
        reflection = Reflection(source)
        for kernel in kernels:
            reflection.add_entry(kernel, "entry", None)
    finally:
        sys.settrace(None)
    return Counted.work


@pytest.mark.parametrize(
    ("head", "repeated", "tail"),
    [
        ("", "struct T# { int a; }; __global__ void k#(T# t) { for (;;) { f((float)t.a); } }\n", ""),
        ("int main() {", "k<<<1, nullptr, stream>>>(x);\n", "}"),
        ("__aicore__ void f() {", "while (g());\n", "}"),
        ("", "__aicore__ void f#() {\n", ""),
    ],
    ids=["kernels", "launches", "loops", "unclosed"],
)
def test_ten_times_the_source_is_ten_times_the_work(head, repeated, tail):
    small, large = (
        work_to_rewrite(head + "".join(repeated.replace("#", str(n)) for n in range(count)) + tail)
        for count in (40, 400)
    )
    assert large < 13 * small
