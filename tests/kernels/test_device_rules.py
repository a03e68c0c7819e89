"""What the device's compiler refuses is refused here, at its line, however it is spelt; and nothing else is.

The rules are those of the vendor's pages on language limits and built-in keywords, and of its compiler's
reported errors.
"""

import numpy as np
import pytest

from ascendlab import acl, kernels, use
from ascendlab.compiler.build import build_program
from ascendlab.compiler.sources import Source
from ascendlab.spec.chips import DEFAULT_CHIP
from tests.kernels.harness import HEADER

AROUND = """#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <vector>
using Real = float;
using Count = unsigned long;
#define AS(T, v) ((T)(v))
#define DEVICE __aicore__ inline
int host(int n) { return n; }
constexpr int twice(int n) { return 2 * n; }
template <typename T> T host_template(T n) { return n; }
struct Mixed { int Host() { return 1; } __aicore__ int Device() { return 1; } static int Make() { return 1; } };
struct HostBuilt { HostBuilt() {} };
struct HostEnded { ~HostEnded() {} };
struct Plain { float value = 1; uint32_t count; };
int counter;
constexpr uint32_t kCount = 64;
const float kTable[] = {1, 2};
template <typename To, typename From> DEVICE To convert(From v) {
    if constexpr (std::is_same_v<From, uint32_t>) return static_cast<To>(static_cast<int32_t>(v));
    else return static_cast<To>(v);
}
template <int N> DEVICE int sum() { if constexpr (N == 0) return 0; else return N + sum<N - 1>(); }
DEVICE void take(float) {}
DEVICE void read(const float*) {}
"""
START = "__global__ __aicore__ void k(GM_ADDR x, uint32_t n, int32_t i, float f, half h, bfloat16_t b) {\n"

REFUSED = {
    "host(i);": "`host` is a host function",
    "if (false) host(1);": "`host` is a host function",
    "i = twice(i);": "`twice` is a host function",
    "host_template(f);": "`host_template` is a host function",
    "Mixed().Host();": "`Host` is a host function",
    "Mixed::Make();": "`Make` is a host function",
    "HostBuilt built;": "`HostBuilt` is a host function",
    "HostEnded ended;": "`~HostEnded` is a host function",
    "[&] { i = 1; }();": "a lambda",
    "auto g = [](auto v) { return v; }; g(i);": "a lambda",
    "auto p = &host; p(i);": "`host` is a host function",
    "f = __builtin_expf(f);": "host's libraries",
    "counter += 1;": "global variable `counter`",
    "f = expf(f);": "`expf` belongs",
    "f = std::fabs(f);": "`fabs` belongs",
    "i = std::min(i, 3);": "`min` belongs",
    "std::array<int, 2> a; a[i] = 1;": "belongs to the host's libraries",
    "std::vector<int> v;": "`vector` belongs",
    "memcpy(&f, &i, 4);": "`memcpy` belongs",
    "malloc(4);": "`malloc`",
    "int* p = new int[4];": "`new`",
    "throw 1;": "`throw`",
    "auto p = (float*)x;": "drops `__gm__`",
    "auto p = AS(Real*, x + 4);": "drops `__gm__`",
    "auto p = reinterpret_cast<Plain*>(x);": "__gm__",
    "uint8_t* p = x;": "__gm__",
    "read((__gm__ float*)x);": "__gm__",
    "auto p = (__ubuf__ float*)x;": "another memory",
    "auto p = (__gm__ float*)&f;": "another memory",
    "GlobalTensor<float> g; g.SetGlobalBuffer(&f);": "__gm__",
    "Plain copy = *(__gm__ Plain*)x;": "copied whole",
    "double d = f;": "double",
    "f = (double)i / 3;": "double",
    "f = static_cast<long double>(f);": "double",
    "f = *(__gm__ double*)x;": "double",
    "double d = 0; d += f;": "double",
    "f = f * 0.5;": "`0.5f`",
    "f = 1.0 / i;": "`0.5f`",
    "h = h * h;": "`half`",
    "h += h;": "`half`",
    "f = 1.0f / h;": "`half`",
    "if (h > 0) i = 1;": "`half`",
    "h = ((__gm__ half*)x)[0] + h;": "`half`",
    "f = (float)n;": "unsigned",
    "f = float(n);": "unsigned",
    "f = Real(n + 1);": "unsigned",
    "f = AS(Real, n);": "unsigned",
    "n = (uint32_t)f;": "unsigned",
    "f = (decltype(f))(i > 0);": "unsigned",
    "Count c = static_cast<Count>(f);": "unsigned",
    "h = half(n);": "unsigned",
    "f = (float)b;": "bfloat16_t",
    "DataCopyParams p{1, n, 0, 0};": "static_cast",
    "uint16_t a[] = {i};": "static_cast",
    "i = min(i, n);": "make the types agree",
}
ALLOWED = [
    "Mixed().Device();",
    "Plain plain; Plain other = plain; other = plain;",
    "constexpr int c = twice(4); static_assert(twice(1) == 2); int a[twice(2)]; i = c + sizeof(host(1));",
    "constexpr int d = [] { return 3; }(); i = d;",
    "auto g = [&](int v) __aicore__ { i = v; }; g(1);",
    "f = sqrt(f) + 1.0f / sqrt(f); i = min(i, 3) + max(i, 0); n = min(n, 8U);",
    "f = convert<float>(n) + convert<float>(i) + convert<float>(h);",
    "TPipe pipe; TBuf<> buffer; pipe.InitBuffer(buffer, 1, 64); std::int8_t small = 1;",
    "if (likely(i > 0)) f = -INFINITY;",
    "f = (float)kCount + kTable[i] + sum<3>();",
    "f = 0.5; h = 0.5; h = -1; h = (half)(1.0 / 3); h = (half)((float)h * f); f = h;",
    "f = (float)(int32_t)n; n = (uint32_t)(int32_t)f; if (f) i = 1;",
    "auto p = (__gm__ half*)x; p[1] = p[0]; h = p[1]; p = nullptr; p = (__gm__ half*)(uint64_t)x;",
    "i = ((__gm__ Plain*)x)->count; uint32_t* own = (uint32_t*)&f;",
    'const __gm__ char* text = "text"; AscendC::printf("%f %d", h, i); ASSERT(i > 0);',
    "if (sizeof(b) == 4) f = (float)b; f = ToFloat(b);",
    "DataCopyParams q{1, kCount, 0, 0}; DataCopyParams r(1, n, 0, 0); i = std::move(i);",
]


def errors_of(source, **options):
    with pytest.raises(kernels.CompileError) as error:
        kernels.compile(HEADER + source, **options)
    return error.value.findings


def marked_lines(source):
    return [number for number, line in enumerate((HEADER + source).split("\n"), 1) if "// here" in line]


@pytest.mark.parametrize(("line", "words"), REFUSED.items())
def test_a_refused_statement(line, words):
    source = f"{AROUND}{START}{line}  // here\n}}"
    (finding,) = errors_of(source)
    assert [finding.line] == marked_lines(source) and finding.kind in ("compile-error", "unsupported")
    assert finding.help and words in " ".join([finding.message, *finding.notes, finding.help])


def test_what_the_device_allows_has_no_finding(found):
    kernels.compile(HEADER + AROUND + START + "\n".join(f"{{ {line} }}" for line in ALLOWED) + "\n}")
    assert found == []


def test_a_kernel_may_bring_its_own_scalar_maths(found):
    source = """namespace { __aicore__ inline float fabs(float v) { return v < 0 ? -v : v; } }
    __aicore__ inline float floor(float v) { return (float)(int32_t)v; }
    extern "C" __global__ __aicore__ void k(GM_ADDR z) {
        GlobalTensor<float> zGm;
        zGm.SetGlobalBuffer((__gm__ float*)z);
        zGm.SetValue(0, fabs(floor(zGm.GetValue(0))) + sqrt(abs(zGm.GetValue(1))));
    }"""
    z = np.array([-2.5, -0.25], np.float32)
    kernels.compile(HEADER + source)["k"][1](z)
    assert z[0] == 2.5 and found == []  # Its own `floor` rounds towards zero.


PROGRAMS = {
    "template_instance": (
        "template <typename T> __aicore__ inline T square(T v) {\nreturn v * v;  // here\n}\n"
        "__global__ __aicore__ void k(half h, float f) { square(f); square(h); }",
        "`half`",
    ),
    "method_of_a_class_template": (
        "template <typename T> struct K { __aicore__ inline void Run(uint32_t n); };\n"
        "template <typename T> __aicore__ inline void K<T>::Run(uint32_t n) {\nT v = T(n);  // here\n}\n"
        "__global__ __aicore__ void k() { K<float>().Run(1); }",
        "unsigned",
    ),
    "launched_template": (
        "template <typename T> __global__ __aicore__ void k(GM_ADDR x, T v) {\nv = v + v;  // here\n}\n"
        "void go(uint8_t* x) { k<half><<<1, nullptr, nullptr>>>(x, half(1)); }",
        "`half`",
    ),
    "method_that_lacks_its_keyword": (
        "struct K { void Run() { GetBlockIdx(); } };\n__global__ __aicore__ void k() {\nK().Run();  // here\n}",
        "`Run` is a host function",
    ),
    "host_calls_device": (
        "__aicore__ inline int f(int n) { return n; }\nint go(int n) {\nreturn f(n);  // here\n}",
        "`f` is device code",
    ),
    "host_calls_the_api": ("void k(GM_ADDR x) {\nPipeBarrier<PIPE_ALL>();  // here\n}", "runs on an AI Core"),
    "mutual_recursion": (
        "__aicore__ inline int g(int);\n__aicore__ inline int f(int n) { return n ? g(n) : 0; }\n"
        "__aicore__ inline int g(int n) { return f(n - 1); }  // here\n__global__ __aicore__ void k(int n) { f(n); }",
        "recursive",
    ),
    "virtual": ("struct B {\n__aicore__ virtual void F() {}  // here\n};", "virtual"),
    "virtual_base": (
        "struct B {};\nstruct D : virtual B {  // here\n__aicore__ void F() {} };",
        "virtual base",
    ),
    "launch_of_a_host_function": (
        "void k(GM_ADDR x) { GetBlockIdx(); }  // here\nvoid go(uint8_t* x) { k<<<1, nullptr, nullptr>>>(x); }",
        "__global__ __aicore__",
    ),
    "launch_of_a_device_function": (
        "__aicore__ inline void k(int n) {}  // here\nvoid go() { k<<<1, nullptr, nullptr>>>(1); }",
        "not a kernel",
    ),
    "kernel_called_plainly": (
        "__global__ __aicore__ void k(GM_ADDR x) {}\nvoid go(uint8_t* x) {\nk(x);  // here\n}",
        "<<<",
    ),
    "kernel_calls_kernel": (
        "__global__ __aicore__ void k() {}\n__global__ __aicore__ void j() {\nk();  // here\n}",
        "only the host",
    ),
    "undefined": (
        "__aicore__ void g();\n__global__ __aicore__ void k() { g(); }  // here",
        "this source does not define",
    ),
    "class_without_semicolon": (
        'class K {\n}  // here\n\nextern "C" __global__ __aicore__ void k() {}',
        "`;`",
    ),
    "temporary_freed": (
        "__global__ __aicore__ void k() {\nTQue<TPosition::VECIN, 1> q;\nq.FreeTensor(q.DeQue<half>());  // here\n}",
        "named variable",
    ),
    "kernel_returns": ("__global__ __aicore__ int k() { return 1; }  // here", "`void`"),
    "kernel_member": ("struct S {\nstatic __global__ __aicore__ void k() {}  // here\n};", "member"),
    "reference_parameter": ("__global__ __aicore__ void k(int& n) {}  // here", "`int &`"),
    "tensor_parameter": ("__global__ __aicore__ void k(GlobalTensor<float> x) {}  // here", "cannot take"),
    "vector_in_a_parameter": (
        "#include <vector>\nstruct T { std::vector<int> v; };\n__global__ __aicore__ void k(T t) {}  // here",
        "cannot take",
    ),
    "local_pointer_parameter": ("__global__ __aicore__ void k(__ca__ int* p) {}  // here", "global memory"),
    "old_keyword": (
        "int g();\n[aicore] inline int f() {\nreturn g();  // here\n}",
        "`g` is a host function",
    ),
}


@pytest.mark.parametrize(("source", "words"), PROGRAMS.values(), ids=PROGRAMS)
def test_a_refused_program(source, words):
    (finding,) = errors_of(source)
    assert [finding.line] == marked_lines(source) and words in finding.message + finding.help


@pytest.mark.parametrize(
    "line", ["f = n;", "f = f / n;", "take(n);", "n = f;", "n *= f;", "f = std::abs(f);"]
)
def test_where_the_evidence_is_mixed_there_is_a_warning(line, found):
    source = f"{AROUND}{START}{line}  // here\n}}"
    kernels.compile(HEADER + source)
    assert [(one.kind, one.severity, [one.line]) for one in found] == [
        ("unsupported", "warning", marked_lines(source))
    ]


def test_a_template_kernel_is_judged_for_the_type_that_it_is_given():
    add = kernels.compile(
        HEADER + "template <typename T> __global__ __aicore__ void k(__gm__ T* x) { x[0] += x[1]; }"
    ).k
    x = np.float32([1, 2])
    assert add.specialize(np.float32)[1](x).ok and x[0] == 3
    with pytest.raises(kernels.CompileError, match="cannot compute"):
        add.specialize(np.float16)


def test_a_scalar_rule_is_a_warning_where_nothing_is_published():
    with use("cpu", soc="Ascend310B4"), acl.capture_findings() as found:
        module = kernels.compile(
            HEADER + "__global__ __aicore__ void k(__gm__ half* x) { x[0] = x[0] * x[1]; }"
        )
        x = np.float16([2, 3])
        assert module.k[1](x).ok and x[0] == 6
    assert [(one.kind, one.severity, one.line) for one in found] == [("unsupported", "warning", 3)]


@pytest.mark.parametrize("macro", ["ASCENDC_CPU_DEBUG", "__CCE_KT_TEST__"])
def test_cpu_debug_mode_keeps_its_freedom_and_warns_of_the_rest(macro, found):
    source = f"""__global__ __aicore__ void k(GM_ADDR x, uint32_t n) {{
        #ifdef {macro}
        *(float*)x = expf(n);
        #endif
        ((__gm__ float*)x)[1] = float(n);  // here
    }}"""
    x = np.zeros(2, np.float32)
    assert kernels.compile(HEADER + source, defines={macro: 1}).k[1](x, 2).ok
    assert x == pytest.approx([np.exp(2), 2])
    assert [(one.severity, [one.line]) for one in found] == [("warning", marked_lines(source))]


WARNED = {
    "no_effect": "__global__ __aicore__ void k(int n) {\nn + 1;  // here\n}",
    "comparison": "__global__ __aicore__ void k(int n) {\nn == 1;  // here\n}",
    "call_without_brackets": "__global__ __aicore__ void k() {\nGetBlockIdx;  // here\n}",
    "no_return": "int f(int n) {\nif (n) return 1;\n}  // here\n__global__ __aicore__ void k() {}",
    "no_return_on_a_core": "__aicore__ inline int f() {\n}  // here\n__global__ __aicore__ void k() {}",
    "swallowed": "__global__ __aicore__ void k(int n) {\n// here \\\nn = 1;\n// harmless \\\n// comment\n}",
    "not_inline": "__aicore__ void f() { PipeBarrier<PIPE_ALL>(); }  // here\n__aicore__ int g() { return 1; }\n"
    "struct K { __aicore__ void F() { f(); g(); } };\n__global__ __aicore__ void k() { K().F(); }",
}


@pytest.mark.parametrize("source", WARNED.values(), ids=WARNED)
def test_suspicious_code_compiles_with_a_warning_each_time(source):
    for _ in range(2):
        with acl.capture_findings() as found:
            assert "k" in kernels.compile(HEADER + source)
        (warning,) = found
        assert (warning.kind, warning.severity, [warning.line]) == (
            "suspicious-code",
            "warning",
            marked_lines(source),
        )


def test_a_program_has_its_warnings():
    source = Source.from_text(f"{HEADER}{WARNED['no_effect']}\nint main() {{}}", "k.asc")
    program = build_program([source], DEFAULT_CHIP, link_args=["-Wl,--unresolved-symbols=ignore-all"])
    assert [warning.line for warning in program.warnings] == [4]


def test_a_method_may_have_the_name_of_a_cube_call():
    source = """struct K { __aicore__ inline void LoadData(__gm__ int* out) { *out = GetSubBlockNum() + g_coreType; } };
    __global__ __aicore__ void k(__gm__ int* out) { K().LoadData(out); }
    __global__ __vector__ void stated(__gm__ int* out) { K().LoadData(out); }"""
    module, (derived, stated) = kernels.compile(HEADER + source), np.zeros((2, 1), np.int32)
    assert module.k[1](derived).ok and module.stated[1](stated).ok and derived == stated


def test_assert_needs_no_semicolon():
    source = "struct K { __aicore__ inline int F() {\nASSERT(GetBlockNum() > 0)\nint n = 7;\nreturn n; } };\n"
    out = np.zeros(1, np.int32)
    kernels.compile(f"{HEADER}{source}__global__ __aicore__ void k(__gm__ int* out) {{ *out = K().F(); }}").k[
        1
    ](out)
    assert out[0] == 7
