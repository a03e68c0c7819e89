// The families of overloads that a row in the table of instructions can ask for.
#pragma once

#include "ascendlab/lanes.h"
#include "ascendlab/opcodes.h"

namespace ascendlab {

// A scalar whose type the call states, as in `Adds<half, half>`. It must be that of the tensors.
template <typename T, typename U>
using Stated = std::enable_if_t<std::is_same_v<T, U>, U>;

// `second` is null for one source; `scalar` then holds the scalar operand, if the Op has one.
void elementwise(const Call&, Op, const Lanes&, const Strided& dst, const Strided& first,
                 const Strided* second, uint64_t scalar);
// The same with the Ascend 950's arithmetic, which the other chips' kernels need not build.
void elementwise_in_registers(const Call&, Op, const Lanes&, const Strided& dst, const Strided& first,
                              const Strided* second, uint64_t scalar);
#if ASCENDLAB_RUNS_VECTOR_FUNCTIONS
#define ASCENDLAB_ELEMENTWISE elementwise_in_registers
#else
#define ASCENDLAB_ELEMENTWISE elementwise
#endif

inline void binary(const Call& call, Op op, const Lanes& lanes, const Local& dst, const Local& first,
                   const Local& second, const AscendC::BinaryRepeatParams& p) {
    const Strided other{second, p.src1BlkStride, p.src1RepStride};
    ASCENDLAB_ELEMENTWISE(call, op, lanes, {dst, p.dstBlkStride, p.dstRepStride},
                          {first, p.src0BlkStride, p.src0RepStride}, &other, 0);
}

inline void unary(const Call& call, Op op, const Lanes& lanes, const Local& dst, const Local& src,
                  const AscendC::UnaryRepeatParams& p, uint64_t scalar = 0) {
    ASCENDLAB_ELEMENTWISE(call, op, lanes, {dst, p.dstBlkStride, p.dstRepStride},
                          {src, p.srcBlkStride, p.srcRepStride}, nullptr, scalar);
}

}  // namespace ascendlab

// `Source` is T, or U for an instruction whose sources may be narrower than its result.
#define ASCENDLAB_BINARY_FORMS(Name, op, Source, MaskType, ...)                                            \
    template <__VA_ARGS__>                                                                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1, \
              int32_t count, ASCENDLAB_SITE) {                                                             \
        ascendlab::binary({#Name, site}, ascendlab::Op::op, ascendlab::counted(count), dst.view(),         \
                          src0.view(), src1.view(), {});                                                   \
    }                                                                                                      \
    template <__VA_ARGS__, bool isSetMask = true>                                                          \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1, \
              ascendlab::MaskType mask, int64_t repeatTime, const BinaryRepeatParams& params,              \
              ASCENDLAB_SITE) {                                                                            \
        ascendlab::binary({#Name, site}, ascendlab::Op::op,                                                \
                          ascendlab::repeated(mask, repeatTime, isSetMask), dst.view(), src0.view(),       \
                          src1.view(), params);                                                            \
    }
#define ASCENDLAB_SCALAR_WITH_MASK(Name, op, Source, ...)                                                    \
    template <__VA_ARGS__, bool isSetMask = true>                                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src, const Source& scalar,               \
              ascendlab::MutableMask mask, int64_t repeatTime, const UnaryRepeatParams& params,              \
              ASCENDLAB_SITE) {                                                                              \
        ascendlab::unary({#Name, site}, ascendlab::Op::op, ascendlab::repeated(mask, repeatTime, isSetMask), \
                         dst.view(), src.view(), params, ascendlab::bits_of(scalar));                        \
    }

#define ASCENDLAB_BINARY(Name, op) ASCENDLAB_BINARY_FORMS(Name, op, T, MutableMask, typename T)
#define ASCENDLAB_WIDENING_BINARY(Name, op) ASCENDLAB_BINARY_FORMS(Name, op, U, Mask, typename T, typename U)
#define ASCENDLAB_SCALAR(Name, op)                                                                           \
    template <typename T, bool isSetMask = true>                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& scalar, int32_t count,          \
              ASCENDLAB_SITE) {                                                                              \
        ascendlab::unary({#Name, site}, ascendlab::Op::op, ascendlab::counted(count, isSetMask), dst.view(), \
                         src.view(), {}, ascendlab::bits_of(scalar));                                        \
    }                                                                                                        \
    ASCENDLAB_SCALAR_WITH_MASK(Name, op, T, typename T)                                                      \
    template <typename T, typename U, bool isSetMask = true>                                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascendlab::Stated<T, U>& scalar,   \
              int32_t count, ASCENDLAB_SITE) {                                                               \
        Name<T, isSetMask>(dst, src, scalar, count, site);                                                   \
    }                                                                                                        \
    template <typename T, typename U, bool isSetMask = true>                                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascendlab::Stated<T, U>& scalar,   \
              ascendlab::MutableMask mask, int64_t repeatTime, const UnaryRepeatParams& params,              \
              ASCENDLAB_SITE) {                                                                              \
        Name<T, isSetMask>(dst, src, scalar, mask, repeatTime, params, site);                                \
    }
#define ASCENDLAB_WIDENING_SCALAR(Name, op)                                                         \
    template <typename T, typename U>                                                               \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, const U& scalar, int32_t count, \
              ASCENDLAB_SITE) {                                                                     \
        ascendlab::unary({#Name, site}, ascendlab::Op::op, ascendlab::counted(count), dst.view(),   \
                         src.view(), {}, ascendlab::bits_of(scalar));                               \
    }                                                                                               \
    ASCENDLAB_SCALAR_WITH_MASK(Name, op, U, typename T, typename U)
#define ASCENDLAB_UNARY(Name, op)                                                                            \
    template <typename T>                                                                                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, ASCENDLAB_SITE) {         \
        ascendlab::unary({#Name, site}, ascendlab::Op::op, ascendlab::counted(count), dst.view(),            \
                         src.view(), {});                                                                    \
    }                                                                                                        \
    template <typename T, bool isSetMask = true>                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascendlab::MutableMask mask,             \
              int64_t repeatTime, const UnaryRepeatParams& params, ASCENDLAB_SITE) {                         \
        ascendlab::unary({#Name, site}, ascendlab::Op::op, ascendlab::repeated(mask, repeatTime, isSetMask), \
                         dst.view(), src.view(), params);                                                    \
    }
