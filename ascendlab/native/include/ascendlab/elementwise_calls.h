// The elementwise calls.
// Written by `python -m tools.tables`. Do not edit.
// clang-format off
#pragma once

#include "ascendlab/elementwise_forms.h"

namespace AscendC {

ASCENDLAB_BINARY(Add, Add)
ASCENDLAB_BINARY(Sub, Sub)
ASCENDLAB_BINARY(Mul, Mul)
ASCENDLAB_BINARY(Div, Div)
ASCENDLAB_BINARY(Max, Max)
ASCENDLAB_BINARY(Min, Min)
ASCENDLAB_BINARY(And, And)
ASCENDLAB_BINARY(Or, Or)
ASCENDLAB_BINARY(AddRelu, AddRelu)
ASCENDLAB_BINARY(SubRelu, SubRelu)
ASCENDLAB_BINARY(FusedMulAdd, FusedMulAdd)
ASCENDLAB_BINARY(MulAddRelu, MulAddRelu)
ASCENDLAB_BINARY(FusedMulAddRelu, MulAddRelu)
ASCENDLAB_WIDENING_BINARY(MulAddDst, MulAddDst)
ASCENDLAB_SCALAR(Adds, Adds)
ASCENDLAB_SCALAR(Muls, Muls)
ASCENDLAB_SCALAR(Maxs, Maxs)
ASCENDLAB_SCALAR(Mins, Mins)
ASCENDLAB_SCALAR(LeakyRelu, LeakyRelu)
ASCENDLAB_WIDENING_SCALAR(Axpy, Axpy)
ASCENDLAB_SCALAR(ShiftLeft, ShiftLeft)
ASCENDLAB_SCALAR(ShiftRight, ShiftRight)
ASCENDLAB_UNARY(Relu, Relu)
ASCENDLAB_UNARY(Abs, Abs)
ASCENDLAB_UNARY(Exp, Exp)
ASCENDLAB_UNARY(Ln, Ln)
ASCENDLAB_UNARY(Sqrt, Sqrt)
ASCENDLAB_UNARY(Rsqrt, Rsqrt)
ASCENDLAB_UNARY(Reciprocal, Reciprocal)
ASCENDLAB_UNARY(Not, Not)

}  // namespace AscendC
