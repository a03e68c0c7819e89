#include "arithmetic.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "values.h"

namespace ascendlab {
namespace {

template <typename T>
struct Run {
    template <typename Formula>
    void each(Formula formula) {
        for (size_t i = 0; i < count; ++i) result[i] = formula(a[i], b[i], result[i]);
    }
    alignas(64) T a[kChunk], b[kChunk], result[kChunk];
    size_t count;
};

// The formulas that read the same for floats and integers. `d` is what the destination held.
template <typename T>
void apply_common(Op op, Run<T>& run) {
    switch (op) {
        case Op::Add: return run.each([](T a, T b, T) { return a + b; });
        case Op::Sub: return run.each([](T a, T b, T) { return a - b; });
        case Op::Mul: return run.each([](T a, T b, T) { return a * b; });
        case Op::Max: return run.each([](T a, T b, T) { return larger(a, b); });
        case Op::Min: return run.each([](T a, T b, T) { return smaller(a, b); });
        case Op::AddRelu: return run.each([](T a, T b, T) { return larger<T>(a + b, 0); });
        case Op::SubRelu: return run.each([](T a, T b, T) { return larger<T>(a - b, 0); });
        case Op::MulAddDst:
        case Op::Axpy: return run.each([](T a, T b, T d) { return a * b + d; });
        case Op::FusedMulAdd: return run.each([](T a, T b, T d) { return a * d + b; });
        case Op::MulAddRelu: return run.each([](T a, T b, T d) { return larger<T>(a * d + b, 0); });
        case Op::LeakyRelu: return run.each([](T a, T b, T) { return a < 0 ? a * b : a; });
        case Op::Relu: return run.each([](T a, T, T) { return larger<T>(a, 0); });
        case Op::Abs: return run.each([](T a, T, T) { return std::abs(a); });
        case Op::Exp: return run.each([](T a, T, T) { return std::exp(a); });
        case Op::Ln: return run.each([](T a, T, T) { return std::log(a); });
        case Op::Sqrt: return run.each([](T a, T, T) { return std::sqrt(a); });
        case Op::Rsqrt: return run.each([](T a, T, T) { return 1.0F / std::sqrt(a); });
        case Op::Reciprocal: return run.each([](T a, T, T) { return 1.0F / a; });
        default: return;
    }
}

void apply(Op op, Run<float>& run) {
    if (op == Op::Div) return run.each([](float a, float b, float) { return a / b; });
    apply_common(op, run);
}

// Lanes are at most 32 bits wide on these chips, so a shift by 62 or more already gives the final answer.
void apply(Op op, Run<int64_t>& run) {
    using T = int64_t;
    const auto distance = [](T b) { return std::min<uint64_t>(b, 62); };
    switch (op) {
        case Op::Div: return run.each([](T a, T b, T) { return b == 0 ? 0 : b == -1 ? -a : a / b; });
        case Op::And: return run.each([](T a, T b, T) { return a & b; });
        case Op::Or: return run.each([](T a, T b, T) { return a | b; });
        case Op::Not: return run.each([](T a, T, T) { return ~a; });
        case Op::ShiftLeft:
            return run.each([&](T a, T b, T) { return static_cast<uint64_t>(a) << distance(b); });
        case Op::ShiftRight: return run.each([&](T a, T b, T) { return a >> distance(b); });
        case Op::ShiftRightRounded:
            return run.each([&](T a, T b, T) { return (a + (T{1} << distance(b) >> 1)) >> distance(b); });
        default: return apply_common(op, run);
    }
}

template <typename T>
void compute_in(Op op, DType dst_type, DType source_type, uint8_t* dst, const uint8_t* first,
                const uint8_t* second, uint64_t scalar, size_t count) {
    Run<T> run;
    const size_t source_size = bits_in(source_type) / 8, dst_size = bits_in(dst_type) / 8;
    if (second == nullptr) std::fill_n(run.b, std::min(kChunk, count), load_scalar<T>(source_type, scalar));
    for (size_t done = 0; done < count; done += kChunk) {
        run.count = std::min(kChunk, count - done);
        load(source_type, first + done * source_size, run.a, run.count);
        if (second != nullptr) load(source_type, second + done * source_size, run.b, run.count);
        if (reads_destination(op)) load(dst_type, dst + done * dst_size, run.result, run.count);
        apply(op, run);
        store(dst_type, run.result, dst + done * dst_size, run.count);
    }
}

}  // namespace

void compute(Op op, DType dst_type, DType source_type, uint8_t* dst, const uint8_t* first,
             const uint8_t* second, uint64_t scalar, size_t count) {
    if (op == Op::Copy) return static_cast<void>(std::memmove(dst, first, count * bits_in(dst_type) / 8));
    const bool on_bits = op == Op::And || op == Op::Or || op == Op::Not || op == Op::ShiftLeft ||
                         op == Op::ShiftRight || op == Op::ShiftRightRounded;
    // half is computed in float and rounded once, which for +, -, *, / and sqrt is the exact half result.
    if (is_floating(source_type) && !on_bits)
        compute_in<float>(op, dst_type, source_type, dst, first, second, scalar, count);
    else
        compute_in<int64_t>(op, dst_type, source_type, dst, first, second, scalar, count);
}

}  // namespace ascendlab
