// `z = x + y` and `bits = x < y`: one instruction over whole tensors.
#pragma once

#include "ascendlab/compare_select.h"
#include "ascendlab/elementwise.h"

namespace ascendlab {

template <typename T>
struct TensorExpression {
    void store(const Local& dst) const {
        const Strided other{second};
        if (compares) return compare(call, mode, counted(first.size / sizeof(T)), &dst, {first}, &other, 0);
        const bool in_halves =
            ASCENDLAB_BITWISE_COUNTS_HALVES && sizeof(T) == 4 && (op == Op::And || op == Op::Or);
        ASCENDLAB_ELEMENTWISE(call, op, counted(dst.size / (in_halves ? 2 : sizeof(T))), {dst}, {first},
                              &other, 0);
    }
    Call call;
    Local first;
    Local second;
    bool compares;
    Op op;
    AscendC::CMPMODE mode;
};

template <typename T>
struct RightOperand {
    using Type = Located<AscendC::LocalTensor<T>>;
};

}  // namespace ascendlab

#define ASCENDLAB_TENSOR_OPERATOR(symbol, name, compares, op, mode)                                          \
    template <typename T>                                                                                    \
    ascendlab::TensorExpression<T> operator symbol(const LocalTensor<T>& left,                               \
                                                   const typename ascendlab::RightOperand<T>::Type& right) { \
        return {{name, right.site}, left.view(),       right.value.view(),                                   \
                compares,           ascendlab::Op::op, CMPMODE::mode};                                       \
    }

namespace AscendC {
ASCENDLAB_TENSOR_OPERATOR(+, "Add", false, Add, EQ)
ASCENDLAB_TENSOR_OPERATOR(-, "Sub", false, Sub, EQ)
ASCENDLAB_TENSOR_OPERATOR(*, "Mul", false, Mul, EQ)
ASCENDLAB_TENSOR_OPERATOR(/, "Div", false, Div, EQ)
ASCENDLAB_TENSOR_OPERATOR(&, "And", false, And, EQ)
ASCENDLAB_TENSOR_OPERATOR(|, "Or", false, Or, EQ)
ASCENDLAB_TENSOR_OPERATOR(<, "Compare", true, Copy, LT)
ASCENDLAB_TENSOR_OPERATOR(>, "Compare", true, Copy, GT)
ASCENDLAB_TENSOR_OPERATOR(<=, "Compare", true, Copy, LE)
ASCENDLAB_TENSOR_OPERATOR(>=, "Compare", true, Copy, GE)
ASCENDLAB_TENSOR_OPERATOR(==, "Compare", true, Copy, EQ)
ASCENDLAB_TENSOR_OPERATOR(!=, "Compare", true, Copy, NE)
}  // namespace AscendC
