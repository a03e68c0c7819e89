// The arithmetic of the elementwise instructions.
// Written by `python -m tools.tables`. Do not edit.
// clang-format off
#pragma once

#include "../formula_terms.h"

namespace ascendlab {

template <typename T>
void apply_to_numbers(Op op, Run<T>& run) {
    switch (op) {
        case Op::Add: return run.each([](T a, [[maybe_unused]] T b, T) { return a + b; });
        case Op::Sub: return run.each([](T a, [[maybe_unused]] T b, T) { return a - b; });
        case Op::Mul: return run.each([](T a, [[maybe_unused]] T b, T) { return a * b; });
        case Op::Div: return run.each([](T a, [[maybe_unused]] T b, T) { return quotient(a, b); });
        case Op::Max: return run.each([](T a, [[maybe_unused]] T b, T) { return larger(a, b); });
        case Op::Min: return run.each([](T a, [[maybe_unused]] T b, T) { return smaller(a, b); });
        case Op::AddRelu: return run.each([](T a, [[maybe_unused]] T b, T) { return relu(a + b); });
        case Op::SubRelu: return run.each([](T a, [[maybe_unused]] T b, T) { return relu(a - b); });
        case Op::FusedMulAdd: return run.each([](T a, [[maybe_unused]] T b, T d) { return a * d + b; });
        case Op::MulAddRelu: return run.each([](T a, [[maybe_unused]] T b, T d) { return relu(a * d + b); });
        case Op::MulAddDst: return run.each([](T a, [[maybe_unused]] T b, T d) { return a * b + d; });
        case Op::Adds: return run.each([](T a, [[maybe_unused]] T b, T) { return a + b; });
        case Op::Muls: return run.each([](T a, [[maybe_unused]] T b, T) { return a * b; });
        case Op::Maxs: return run.each([](T a, [[maybe_unused]] T b, T) { return larger(a, b); });
        case Op::Mins: return run.each([](T a, [[maybe_unused]] T b, T) { return smaller(a, b); });
        case Op::LeakyRelu: return run.each([](T a, [[maybe_unused]] T b, T) { return a < 0 ? a * b : a; });
        case Op::Axpy: return run.each([](T a, [[maybe_unused]] T b, T d) { return a * b + d; });
        case Op::Relu: return run.each([](T a, [[maybe_unused]] T b, T) { return relu(a); });
        case Op::Abs: return run.each([](T a, [[maybe_unused]] T b, T) { return std::abs(a); });
        case Op::Exp: return run.each([](T a, [[maybe_unused]] T b, T) { return exponential(a); });
        case Op::Ln: return run.each([](T a, [[maybe_unused]] T b, T) { return std::log(a); });
        case Op::Sqrt: return run.each([](T a, [[maybe_unused]] T b, T) { return std::sqrt(a); });
        case Op::Rsqrt: return run.each([](T a, [[maybe_unused]] T b, T) { return 1.0F / std::sqrt(a); });
        case Op::Reciprocal: return run.each([](T a, [[maybe_unused]] T b, T) { return 1.0F / a; });
        default: std::abort();
    }
}
template <typename T>
void apply_to_bits(Op op, Run<T>& run) {
    switch (op) {
        case Op::And: return run.each([](T a, [[maybe_unused]] T b, T) { return a & b; });
        case Op::Or: return run.each([](T a, [[maybe_unused]] T b, T) { return a | b; });
        case Op::ShiftLeft: return run.each([](T a, [[maybe_unused]] T b, T) { return shifted_left(a, b); });
        case Op::ShiftRight: return run.each([](T a, [[maybe_unused]] T b, T) { return shifted_right(a, b); });
        case Op::ShiftRightRounded: return run.each([](T a, [[maybe_unused]] T b, T) { return shifted_right(a + shifted_left(1, b) / 2, b); });
        case Op::Not: return run.each([](T a, [[maybe_unused]] T b, T) { return ~a; });
        default: std::abort();
    }
}

}  // namespace ascendlab
