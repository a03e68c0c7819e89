// The arithmetic of the elementwise instructions.
// Written by `python -m tools.tables`. Do not edit.
// clang-format off
#pragma once

#include "../formula_terms.h"

namespace ascendlab {

template <typename T>
void apply_to_numbers(Op op, Run<T>& run) {
    switch (op) {
        case Op::Add: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a + b; });
        case Op::Sub: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a - b; });
        case Op::Mul: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a * b; });
        case Op::Div: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return quotient(a, b); });
        case Op::Max: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return larger(a, b); });
        case Op::Min: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return smaller(a, b); });
        case Op::AddRelu: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return relu(a + b); });
        case Op::SubRelu: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return relu(a - b); });
        case Op::FusedMulAdd: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a * d + b; });
        case Op::MulAddRelu: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return relu(a * d + b); });
        case Op::MulAddDst: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a * b + d; });
        case Op::Adds: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a + b; });
        case Op::Muls: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a * b; });
        case Op::Maxs: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return larger(a, b); });
        case Op::Mins: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return smaller(a, b); });
        case Op::LeakyRelu: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a < 0 ? a * b : a; });
        case Op::Axpy: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a * b + d; });
        case Op::Relu: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return relu(a); });
        case Op::Abs: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return absolute(a); });
        case Op::Exp: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return exponential(a); });
        case Op::Ln: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return std::log(a); });
        case Op::Sqrt: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return std::sqrt(a); });
        case Op::Rsqrt: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return 1.0F / std::sqrt(a); });
        case Op::Reciprocal: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return quotient(T(1), a); });
        default: std::abort();
    }
}
template <typename T>
void apply_to_bits(Op op, Run<T>& run) {
    switch (op) {
        case Op::And: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a & b; });
        case Op::Or: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a | b; });
        case Op::ShiftLeft: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return shifted_left(a, b); });
        case Op::ShiftRight: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return shifted_right(a, b); });
        case Op::ShiftRightRounded: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return shifted_right(a + shifted_left(1, b) / 2, b); });
        case Op::Not: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return ~a; });
        default: std::abort();
    }
}
template <typename T>
void apply_to_numbers_of_950(Op op, Run<T>& run) {
    switch (op) {
        case Op::Neg: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return -a; });
        case Op::Subs: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a - b; });
        case Op::Divs: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return quotient(a, b); });
        case Op::Prelu: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a < 0 ? a * b : a; });
        case Op::AbsSub: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return absolute(a - b); });
        case Op::ExpSub: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return exponential(a - b); });
        case Op::MulsCast: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a * b; });
        case Op::Truncate: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a; });
        case Op::Clamp: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return smaller(larger(a, b), d); });
        case Op::Fma: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return fused(a, b, d); });
        case Op::Hypot: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return std::hypot(a, b); });
        case Op::Rint: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return std::nearbyint(a); });
        case Op::IsFinite: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return std::isfinite(a); });
        case Op::IsInf: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return std::isinf(a); });
        case Op::IsNan: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a != a; });
        case Op::LogicalAnd: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a != 0 && b != 0; });
        case Op::LogicalOr: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a != 0 || b != 0; });
        case Op::LogicalXor: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return (a != 0) != (b != 0); });
        case Op::LogicalNot: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a == 0; });
        default: apply_to_numbers(op, run);
    }
}
template <typename T>
void apply_to_bits_of_950(Op op, Run<T>& run) {
    switch (op) {
        case Op::Ands: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a & b; });
        case Op::Ors: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a | b; });
        case Op::ShiftLeftByLanes: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return shifted_left(a, b); });
        case Op::ShiftRightByLanes: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return shifted_right(a, b); });
        case Op::Where: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return d ? a : b; });
        case Op::BitwiseAnd: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a & b; });
        case Op::BitwiseOr: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a | b; });
        case Op::BitwiseXor: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return a ^ b; });
        case Op::BitwiseNot: return run.each([](T a, [[maybe_unused]] T b, [[maybe_unused]] T d) { return ~a; });
        default: apply_to_bits(op, run);
    }
}

}  // namespace ascendlab
