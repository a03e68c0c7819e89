// High-level maths and activations: library routines that a device runs as several vector instructions.
#pragma once

#include "ascendlab/elementwise.h"

namespace ascendlab {

// An operand of a routine: a tensor, or a scalar of the result's type.
struct Term {
    Term() = default;
    template <typename T>
    Term(const AscendC::LocalTensor<T>& tensor) : tensor{tensor.view(), true} {}
    template <typename T>
    explicit Term(const T& scalar) : bits(bits_of(scalar)) {}
    Optional<Local> tensor;
    uint64_t bits = 0;
};

using SharedBuffer = const AscendC::LocalTensor<uint8_t>&;
constexpr int64_t kWholeTensor = INT64_MAX;

// With no `scratch` the routine takes its space from the UB that the kernel left free.
void maths(const Call&, Routine, const Local& dst, const Term& first, const Term& second,
           const Local* scratch, int64_t count, float beta = 1);

}  // namespace ascendlab

// `whole` is ASCENDLAB_OPTIONAL_COUNT where the vendor has a form without a count, and is empty elsewhere.
#define ASCENDLAB_OPTIONAL_COUNT = ascendlab::kWholeTensor
#define ASCENDLAB_UNSHARED_ROUTINE(Name, whole, ...)                                                       \
    template <typename T, __VA_ARGS__>                                                                     \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t count whole, ASCENDLAB_SITE) { \
        maths({#Name, site}, ascendlab::Routine::Name, dst.view(), src, {}, nullptr, count);               \
    }
#define ASCENDLAB_ROUTINE(Name, Shared, whole, ...)                                                          \
    ASCENDLAB_UNSHARED_ROUTINE(Name, whole, __VA_ARGS__)                                                     \
    template <typename T, __VA_ARGS__>                                                                       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Shared shared, int64_t count whole,      \
              ASCENDLAB_SITE) {                                                                              \
        maths({#Name, site}, ascendlab::Routine::Name, dst.view(), src, {}, shared.view().pointer(), count); \
    }
#define ASCENDLAB_ROUTINE_OF_TWO(Name, First, Second, whole)                                         \
    template <typename T, bool isReuseSource = false>                                                \
    void Name(const LocalTensor<T>& dst, const First& src0, const Second& src1, int64_t count whole, \
              ASCENDLAB_SITE) {                                                                      \
        maths({#Name, site}, ascendlab::Routine::Name, dst.view(), ascendlab::Term(src0),            \
              ascendlab::Term(src1), nullptr, count);                                                \
    }                                                                                                \
    template <typename T, bool isReuseSource = false>                                                \
    void Name(const LocalTensor<T>& dst, const First& src0, const Second& src1,                      \
              ascendlab::SharedBuffer shared, int64_t count whole, ASCENDLAB_SITE) {                 \
        maths({#Name, site}, ascendlab::Routine::Name, dst.view(), ascendlab::Term(src0),            \
              ascendlab::Term(src1), shared.view().pointer(), count);                                \
    }
#define ASCENDLAB_CLAMP(Name)                                                                                \
    template <typename T, bool isReuseSource = false>                                                        \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, T limit, uint32_t count,                 \
              ASCENDLAB_SITE) {                                                                              \
        maths({#Name, site}, ascendlab::Routine::Name, dst.view(), src, ascendlab::Term(limit), nullptr,     \
              count);                                                                                        \
    }                                                                                                        \
    template <typename T, bool isReuseSource = false>                                                        \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascendlab::SharedBuffer shared, T limit, \
              uint32_t count, ASCENDLAB_SITE) {                                                              \
        maths({#Name, site}, ascendlab::Routine::Name, dst.view(), src, ascendlab::Term(limit),              \
              shared.view().pointer(), count);                                                               \
    }
#define ASCENDLAB_FUNCTION(Name) \
    ASCENDLAB_ROUTINE(Name, ascendlab::SharedBuffer, ASCENDLAB_OPTIONAL_COUNT, bool isReuseSource = false)
#define ASCENDLAB_COUNTED_FUNCTION(Name) \
    ASCENDLAB_ROUTINE(Name, ascendlab::SharedBuffer, , bool isReuseSource = false)
#define ASCENDLAB_GELU(Name)                                                       \
    ASCENDLAB_ROUTINE(Name, ascendlab::SharedBuffer, , bool highPrecision = false, \
                      bool highPerformance = false)

namespace AscendC {

ASCENDLAB_FUNCTION(Tanh)
ASCENDLAB_FUNCTION(Sinh)
ASCENDLAB_FUNCTION(Cosh)
ASCENDLAB_FUNCTION(Asinh)
ASCENDLAB_FUNCTION(Acosh)
ASCENDLAB_FUNCTION(Atanh)
ASCENDLAB_FUNCTION(Sin)
ASCENDLAB_FUNCTION(Cos)
ASCENDLAB_FUNCTION(Tan)
ASCENDLAB_FUNCTION(Asin)
ASCENDLAB_FUNCTION(Acos)
ASCENDLAB_FUNCTION(Atan)
ASCENDLAB_FUNCTION(Erf)
ASCENDLAB_FUNCTION(Erfc)
ASCENDLAB_COUNTED_FUNCTION(Lgamma)
ASCENDLAB_ROUTINE(Digamma, LocalTensor<uint8_t>&, , bool isReuseSource = false)
ASCENDLAB_UNSHARED_ROUTINE(Log, ASCENDLAB_OPTIONAL_COUNT, bool isReuseSource = false)
ASCENDLAB_FUNCTION(Log2)
ASCENDLAB_UNSHARED_ROUTINE(Log10, ASCENDLAB_OPTIONAL_COUNT, bool isReuseSource = false)
ASCENDLAB_COUNTED_FUNCTION(Floor)
ASCENDLAB_COUNTED_FUNCTION(Ceil)
ASCENDLAB_COUNTED_FUNCTION(Round)
ASCENDLAB_FUNCTION(Trunc)
ASCENDLAB_FUNCTION(Frac)
ASCENDLAB_FUNCTION(Sign)
ASCENDLAB_FUNCTION(Sigmoid)
ASCENDLAB_UNSHARED_ROUTINE(Silu, , bool isReuseSource = false)
ASCENDLAB_GELU(Gelu)
ASCENDLAB_GELU(FasterGelu)
ASCENDLAB_GELU(FasterGeluV2)
ASCENDLAB_ROUTINE(Exp, ascendlab::SharedBuffer, , uint8_t taylorExpandLevel, bool isReuseSource = false)
ASCENDLAB_CLAMP(ClampMax)
ASCENDLAB_CLAMP(ClampMin)

ASCENDLAB_ROUTINE_OF_TWO(Power, LocalTensor<T>, LocalTensor<T>, ASCENDLAB_OPTIONAL_COUNT)
ASCENDLAB_ROUTINE_OF_TWO(Power, LocalTensor<T>, T, ASCENDLAB_OPTIONAL_COUNT)
ASCENDLAB_ROUTINE_OF_TWO(Power, T, LocalTensor<T>, ASCENDLAB_OPTIONAL_COUNT)
ASCENDLAB_ROUTINE_OF_TWO(Fmod, LocalTensor<T>, LocalTensor<T>, ASCENDLAB_OPTIONAL_COUNT)
ASCENDLAB_ROUTINE_OF_TWO(Xor, LocalTensor<T>, LocalTensor<T>, ASCENDLAB_OPTIONAL_COUNT)
ASCENDLAB_ROUTINE_OF_TWO(GeGLU, LocalTensor<T>, LocalTensor<T>, ASCENDLAB_OPTIONAL_COUNT)
ASCENDLAB_ROUTINE_OF_TWO(ReGlu, LocalTensor<T>, LocalTensor<T>, )

template <typename T, bool isReuseSource = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, T beta, ASCENDLAB_SITE) {
    maths({"Swish", site}, ascendlab::Routine::Swish, dst.view(), src, {}, nullptr, count, beta);
}
template <typename T, bool isReuseSource = false>
void SwiGLU(LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, float beta,
            int64_t count, ASCENDLAB_SITE) {
    maths({"SwiGLU", site}, ascendlab::Routine::SwiGLU, dst.view(), src0, src1, nullptr, count, beta);
}
template <typename T, bool isReuseSource = false>
void SwiGLU(LocalTensor<T>& dst, LocalTensor<T>& src0, LocalTensor<T>& src1, float beta, ASCENDLAB_SITE) {
    SwiGLU(dst, src0, src1, beta, ascendlab::kWholeTensor, site);
}
template <typename T, bool isReuseSource = false>
void SwiGLU(LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, float beta,
            ascendlab::SharedBuffer shared, int64_t count = ascendlab::kWholeTensor, ASCENDLAB_SITE) {
    maths({"SwiGLU", site}, ascendlab::Routine::SwiGLU, dst.view(), src0, src1, shared.view().pointer(),
          count, beta);
}

// The instruction already rounds only once, which is all that this form adds.
template <typename T, typename U, bool isReuseSource = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, U scalar, ascendlab::SharedBuffer,
          uint32_t count, ASCENDLAB_SITE) {
    Axpy(dst, src, scalar, count, site);
}

}  // namespace AscendC
