"""Valid C++ means the same after the rewrite, and the front end's work grows no faster than the source."""

import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascendlab import kernels
from ascendlab.compiler import objects
from ascendlab.compiler.build import job_for
from ascendlab.compiler.front_end import preparing, reading
from ascendlab.compiler.preprocessed import Edit, Offsets, Part, Preprocessed, edited
from ascendlab.compiler.sources import Source
from ascendlab.compiler.text import mask, split_commas
from ascendlab.spec.chips import DEFAULT_CHIP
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
    "unnamed_parameters": "struct S { __aicore__ int f (float) volatile { return 3; } };"
    "*out = S{}.f(1) + [] (uint32_t) __aicore__ constexpr { return 4; }(1);",
    "loop_at_compile_time": "constexpr int n = [] { int s = 0; while (s < 7) { ++s; } return s; }(); *out = n;",
    "empty_loop_before_else": "int i = 0; if (i == 0) while (++i < 7); else i = 1; *out = i;",
    "do_while": "int i = 0; do { ++i; } while (i < 7); *out = i;",
    "variable_called_aicore": "int aicore = 0, a[] = {7};"
    "*out = a [aicore] + [aicore]() __aicore__ { return aicore; }();",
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
#define KERNEL(name, value) __global__ void name(__gm__ int* out) { while (*out != value) ++*out; }
KERNEL(by_macro, 7)
namespace { __global__ void unnamed(__gm__ int* out) { *out = 7; } }
""" + "".join(f"__global__ void {name}(__gm__ int* out) {{\n{body}\n}}\n" for name, body in BODIES.items())


@pytest.mark.parametrize("name", [*BODIES, "outside", "by_macro", "unnamed"])
def test_valid_code_keeps_its_meaning(name):
    out = np.zeros(1, np.int32)
    assert run(SOURCE, name, out).findings == () and out[0] == 7


def test_parameters_keep_their_names_among_defaults_and_attributes():
    out = np.zeros(1, np.int32)
    assert compiled(SOURCE).defaults.parameters == ("out", "a", "b", "个数")
    assert run(SOURCE, "defaults", out, a=3, b=True, 个数=4).ok and out[0] == 7


def launches_rewritten(code):
    source = Preprocessed([Part("learner", "k.asc", 1, "", code, None)])
    return edited(code, [edit for launch in preparing.find_launches(source) for edit in launch.edits])


@pytest.mark.parametrize(
    "code",
    [
        'puts("k<<<1, 0, s>>>(x) __global__");',
        'puts(R"end(" k<<<1>>>(x) )" )end");',
        "friend S& operator<<<T>(S&, const V<V<V<T>>>(&x));",
        "int n = 1'000; char c = '\"'; puts(\"<<<1>>>()\");",
    ],
)
def test_what_only_looks_like_a_launch_is_left(code):
    assert launches_rewritten(code) == code


@given(
    st.lists(st.sampled_from(["k", "(", ")", "{", "}", "<<<", ">>>", ";", "\n", '"', "'", ",", "<", "\\"]))
)
def test_rewriting_launches_keeps_the_line_count_of_any_text(pieces):
    code = " ".join(pieces)
    assert launches_rewritten(code).count("\n") == code.count("\n")


@given(st.lists(st.tuples(st.integers(0, 26), st.integers(0, 3), st.text("#", max_size=4))))
def test_each_kept_character_is_traced_to_its_place(changes):
    text, edits = "abcdefghijklmnopqrstuvwxyz", [Edit(at, at + length, new) for at, length, new in changes]
    offsets = Offsets(edits)
    assert all(
        text[offsets.original(at)] == char for at, char in enumerate(edited(text, edits)) if char != "#"
    )


def test_code_that_is_too_deep_for_clang_is_an_error_and_the_next_source_compiles():
    with pytest.raises(kernels.CompileError):
        kernels.compile(f"__global__ void k(__gm__ int* x) {{ *x = {'!' * 200_000}1; }}")
    assert "k" in kernels.compile("__global__ void k(__gm__ int* x) { *x = !!!1; }")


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


def work_to_read(code):
    """The lines of Python that it runs, which unlike seconds are the same on every run."""
    job, lines = job_for(Source.from_text(code), DEFAULT_CHIP, [], device=True), 0

    def note_line(*_):
        nonlocal lines
        lines += 1
        return note_line

    header = str(objects.headers_for_clang(job.unit))
    sys.settrace(note_line)
    try:
        reading.read(job.unit.body.parts, header, objects.clang_options(job.unit), {}, job.linkage, job.build)
    finally:
        sys.settrace(None)
    return lines


@pytest.mark.parametrize(
    ("head", "repeated", "tail"),
    [
        ("", "struct T# { int a; }; __global__ void k#(T# t) { for (;;) { ++t.a; } }\n", ""),
        (
            "__global__ void k(GM_ADDR); void go(uint8_t* x, void* stream) {",
            "k<<<1, nullptr, stream>>>(x);\n",
            "}",
        ),
        ("__aicore__ int g(); __aicore__ void f() {", "while (g());\n", "}"),
        ("", "template <class T> __global__ void k#(T t) {}\n", ""),
    ],
    ids=["kernels", "launches", "loops", "templates"],
)
def test_ten_times_the_source_is_ten_times_the_work(head, repeated, tail):
    small, large = (
        work_to_read(head + "".join(repeated.replace("#", str(n)) for n in range(count)) + tail)
        for count in (20, 200)
    )
    assert large < 13 * small
