"""What the compiler refuses of vector functions and threads."""

import pytest

from ascendlab import kernels, use
from ascendlab.compiler.build import compile_objects
from ascendlab.compiler.diagnostics import CompileError
from ascendlab.compiler.sources import Source
from ascendlab.stand_in.commands.bisheng_options import parse

LINES = {
    "__simt_vf__ inline void good(__gm__ int* x) { x[threadIdx.x] = 1; }": "",
    "__simd_vf__ inline void lanes(__ubuf__ int* x) {}": "",
    "__simt_callee__ inline int of_threads() { return laneid(); }": "",
    "__aicore__ inline int of_cores() { return 1; }": "",
    "__aicore__ constexpr int constant(int n) { return n; }": "",
    "__callee__ inline int of_both() { return 1; }": "",
    "__simt_vf__ inline void a(__gm__ int* x) { *x = of_threads() + of_both() + constant(*x); }": "",
    "__simt_vf__ inline int b() { return 1; }": "must return `void`",
    "__simt_vf__ inline void c(int* x) {}": "cannot take a `int *`",
    "__simd_vf__ inline void d(__gm__ int* x) {}": "registers load only from UB",
    "__simd_vf__ inline void e(int& x) {}": "which is a reference",
    "__simt_vf__ inline void f(__gm__ int* x) { *x = of_cores(); }": "only `__simt_callee__` functions",
    "__simd_vf__ inline void g(__ubuf__ int* x) { of_threads(); }": "only `__simd_callee__` functions",
    "__simt_vf__ inline void h(__gm__ int* x) { *x = AscendC::GetBlockIdx(); }": "a thread cannot make it",
    "__simd_vf__ inline void t() { AscendC::PipeBarrier<PIPE_V>(); }": "`PipeBarrier` is a call of a whole core",
    "__simd_vf__ inline void u(AscendC::LocalTensor<half> x) { AscendC::Abs(x, x, 16); }": "vector unit alone",
    "__simd_callee__ inline void v() { asc_sync(); }": "`asc_sync` is a call of a whole core",
    '__simd_vf__ inline void w(AscendC::LocalTensor<int> x) { AscendC::printf("%d", x[8].GetValue(0)); }': "",
    "__simt_vf__ inline void i(__gm__ int* x) { good(x); }": "cannot start the vector function",
    "__simt_vf__ inline void j(__gm__ float* x) { *x = std::exp(*x); }": "host's libraries",
    "__global__ __vector__ void k(__gm__ int* x) { *x = threadIdx.x; }": "only in code that threads run",
    "__global__ __vector__ void l(__gm__ int* x) { asc_syncthreads(); }": "only in code that threads run",
    "__global__ __vector__ void m(__gm__ int* x) { good(x); }": "needs a number of threads",
    "__global__ __vector__ void n(__gm__ int* x) { asc_vf_call<good>(x); }": "needs a number of threads",
    "__global__ __vector__ void o(__gm__ int* x) { asc_vf_call<of_cores>(); }": "it is not one",
    "__global__ __vector__ void p(__gm__ int* x) { *x = of_threads(); }": "only a vector function can call it",
    "__global__ __vector__ void r(__gm__ int* x) { asc_vf_call<lanes>(x); }": "needs a `__ubuf__` one",
    "template <class T> __simd_vf__ inline void any_lanes(__ubuf__ T* x) {}": "",
    "template <class T> __simt_vf__ inline void any_threads(__ubuf__ T* x) {}": "",
    "__aicore__ inline void x(__ubuf__ int* x) { asc_vf_call<any_lanes<int>>(dim3(4), x); }": "has no threads",
    "__aicore__ inline void y(__gm__ int* x) { asc_vf_call<any_threads<int>>(dim3(4), x); }": "a `__ubuf__` one",
    "__global__ __vector__ void array() { __ubuf__ int x[8]; asc_vf_call<good>(dim3(8), x); }": "a `__gm__` one",
    "__global__ __vector__ void fits() { __ubuf__ int x[8]; asc_vf_call<lanes>(x); }": "",
    "__simt_vf__ __launch_bounds__(512) __maxnreg__(64) inline void z() {}": "may have only one",
    "int on_the_host() { return blockDim.x; }": "only in code that threads run",
    "__global__ __vector__ void s(__gm__ float* x, uint32_t n) { *x = float(n); }": "",
    "__global__ __vector__ void q(__gm__ float* x) { *x = expf(*x); }": "host's libraries",
}
HEADERS = [
    f"#include <{one}>" for one in ("cmath", "kernel_operator.h", "simt_api/asc_simt.h", "c_api/asc_simd.h")
]
HELLO = "__global__ void hello(int* x) { x[threadIdx.x] = 1; }"


def errors_of(source):
    with pytest.raises(CompileError) as raised:
        kernels.compile(source)
    return raised.value.findings


def test_each_rule_is_refused_at_its_line(monkeypatch):
    monkeypatch.setattr("ascendlab.compiler.diagnostics.MOST_REFUSALS", len(LINES))
    found = {finding.place.text: finding.message for finding in errors_of("\n".join([*HEADERS, *LINES]))}
    assert found.keys() == {line for line, words in LINES.items() if words}
    assert [line for line, message in found.items() if LINES[line] not in message] == []


@pytest.mark.parametrize(
    "source",
    [HELLO, HELLO.replace("threadIdx", "blockIdx"), "__simd_vf__ inline void lanes(__ubuf__ int* x) {}"],
)
def test_another_chip_has_neither(source):
    with use("cpu", soc="Ascend910B1"):
        finding = errors_of(source)[0]
    assert "only the Ascend 950 has" in finding.message
    assert "Ascend950PR_9599" in finding.help


def test_a_launch_needs_threads_just_if_its_kernel_has_them():
    assert (
        "gives no number of threads"
        in errors_of(f"{HELLO}\nvoid f() {{ hello<<<8, nullptr, 0>>>(0); }}")[0].message
    )
    of_cores = "__global__ __vector__ void k() {}\nvoid f() { k<<<8, 32, 0, nullptr>>>(); }"
    assert "gives a number of threads" in errors_of(of_cores)[0].message


def test_bisheng_needs_its_option():
    def build(*options):
        call = parse(["--npu-arch=dav-3510", *options])
        return compile_objects([Source.from_text(HELLO, "hello.asc")], call.chip, call.compile_options)[0][0]

    with pytest.raises(CompileError, match="add `--enable-simt`"):
        build()
    assert build("--enable-simt").kernels[0].has_threads


def test_a_launch_of_threads_without_its_third_value_is_shown_all_four():
    launch = "void f(aclrtStream stream) { hello<<<8, 32, stream>>>(nullptr); }"
    (finding,) = errors_of(f'#include "acl/acl.h"\n{HELLO}\n{launch}')
    assert "<<<blocks, threads, 0, stream>>>" in finding.help


def test_an_operator_that_registers_lack_is_one_error():
    (finding,) = errors_of(
        '#include "c_api/asc_simd.h"\n__simd_vf__ inline void f() { vector_float a; a + a; }'
    )
    assert finding.line == 2
