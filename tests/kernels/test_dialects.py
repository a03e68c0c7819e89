"""A slip gets the same finding and hint from g++ and from clang."""

import shutil

import pytest

from ascendlab import kernels
from ascendlab.compiler.dialects import open_line
from tests.kernels.harness import HEADER

OBJECTS = "LocalTensor<half> t; LocalTensor<float> f; GlobalTensor<half> g; TQue<TPosition::VECIN, 1> q;"
SEMICOLON = "expected `;` at the end of this statement"
SLIPS = {
    "int a = nothing;": ("`nothing` was not declared in this scope", ""),
    "Thing a;": ("`Thing` was not declared in this scope", ""),
    "using namespace Mine;": ("`Mine` is not a namespace-name", ""),
    "t.size();": ("`LocalTensor` has no member named `size`", ""),
    "Cast(f, t, RoundMode::UP, 8);": ("`RoundMode` has no member named `UP`", ""),
    "int a = 1；": ("stray `；` in the code", "full-width"),
    'printf("好，"); Add(t，t, t, 8);': ("stray `，` in the code", "full-width"),
    "int a = 1  // 一\n\nint b = 2;": (SEMICOLON, ""),
    "Abs(t, t, 8)\nAbs(t, t, 8);": (SEMICOLON, ""),
    "Adds(t, t, 1.0f, 8);": ("no matching function for call to `Adds`", "half(2.0)"),
    "Duplicate(f, 0, 8);": ("no matching function for call to `Duplicate`", "2.0f"),
    "Add(t, t, f, 8);": ("no matching function for call to `Add`", "`Cast` one first"),
    "DataCopy(f, g, 8);": ("no matching function for call to `DataCopy`", "`Cast` one first"),
    "Add(t, t, half(1), 8);": ("no matching function for call to `Add`", "use `Adds`"),
    "int m = Max(1, 2);": ("no matching function for call to `Max`", "use `max`"),
    "q.AllocTensor();": ("no matching function for call to `AllocTensor`", "AllocTensor<half>()"),
    "LocalTensor u;": ("template arguments are missing", ""),
    "LocalTensor<float> u = t;": ("cannot convert `LocalTensor<half>` to `LocalTensor<float>`", ""),
    "g.SetGlobalBuffer(p);": ("cannot convert `__gm__ uint8_t*` to `__gm__ half*`", "with a cast"),
}


@pytest.fixture(params=["g++", pytest.param("clang++", marks=pytest.mark.slow)])
def refused(request, monkeypatch):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    monkeypatch.setenv("CXX", request.param)

    def only_finding(source):
        with pytest.raises(kernels.CompileError) as error:
            kernels.compile(HEADER + source)
        (finding,) = error.value.findings
        return finding

    return only_finding


@pytest.mark.slow
@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_has_one_wording(slip, refused):
    message, hint = SLIPS[slip]
    finding = refused(f"__global__ __aicore__ void k(GM_ADDR p) {{ {OBJECTS}\n{slip}\n}}")
    assert (finding.message, finding.line) == (message, 4)
    assert hint in finding.help and bool(hint) == bool(finding.help)


def test_conflicting_types_are_named_alike(refused):
    finding = refused(f"__global__ __aicore__ void k() {{ {OBJECTS} Adds(t, t, -32, 8); }}")
    assert finding.notes == ("argument 3 has the element type `int`, but argument 1 has `half`",)
    assert finding.place.token == "-32"


def test_a_missing_template_keyword_is_named(refused):
    finding = refused("template <int N> void f(TQue<TPosition::VECIN, N> q) { q.AllocTensor<half>(); }")
    assert finding.message == "use `template` keyword to call `AllocTensor` here"
    assert "object.template" in finding.help


def test_a_missing_semicolon_is_found_in_the_branch_of_an_if():
    lines = [
        "#ifndef DEBUG",
        "void run(int a,",
        "         int b)  // here",
        "#else",
        "void run();",
        "#endif",
        "",
    ]
    assert open_line(lines) == open_line(lines[:3]) == 3
