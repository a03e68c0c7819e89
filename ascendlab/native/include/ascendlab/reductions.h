// Sums, maxima and minima: of pairs, of blocks, of repeats and of whole tensors.
#pragma once

#include "ascendlab/lanes.h"
#include "ascendlab/opcodes.h"

namespace AscendC {
enum class ReduceType { NONE = -1, SUM, MAX, MIN };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
}  // namespace AscendC

namespace ascendlab {

enum class Group : uint8_t { Pair, Block, Repeat };

// One result for each group of lanes. `dst_stride` counts the results of whole repeats.
void reduce_groups(const Call&, AscendC::ReduceType, Group, const Lanes&, const Local& dst,
                   uint32_t dst_stride, const Strided& src,
                   AscendC::ReduceOrder = AscendC::ReduceOrder::ORDER_ONLY_VALUE);
void reduce_all(const Call&, AscendC::ReduceType, const Lanes&, const Local& dst, const Strided& src,
                const Local& work, bool with_index);
// The same for integers, which only the Ascend 950 reduces. The other chips' kernels need not build them.
void reduce_integer_groups(const Call&, AscendC::ReduceType, Group, const Lanes&, const Local& dst,
                           uint32_t dst_stride, const Strided& src, AscendC::ReduceOrder);
void reduce_all_integers(const Call&, AscendC::ReduceType, const Lanes&, const Local& dst, const Strided& src,
                         const Local& work, bool with_index);

template <typename T>
void reduce_groups_of(const Call& call, AscendC::ReduceType op, Group group, const Lanes& lanes,
                      const Local& dst, uint32_t dst_stride, const Strided& src,
                      AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_ONLY_VALUE) {
    if constexpr (std::is_integral_v<T>)
        reduce_integer_groups(call, op, group, lanes, dst, dst_stride, src, order);
    else
        reduce_groups(call, op, group, lanes, dst, dst_stride, src, order);
}
template <typename T>
void reduce_all_of(const Call& call, AscendC::ReduceType op, const Lanes& lanes, const Local& dst,
                   const Strided& src, const Local& work, bool with_index) {
    if constexpr (std::is_integral_v<T>)
        reduce_all_integers(call, op, lanes, dst, src, work, with_index);
    else
        reduce_all(call, op, lanes, dst, src, work, with_index);
}

// The registers that the last reduction left: its value, and for a maximum or minimum its index.
uint64_t reduction_register(const Call&, Op, bool index);

template <typename T>
T reduction_register_as(const Call& call, Op op, bool index) {
    const uint64_t bits = reduction_register(call, op, index);
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof value);
    return value;
}

}  // namespace ascendlab

#define ASCENDLAB_REDUCE_ALL(Name, type)                                                                    \
    template <typename T>                                                                                   \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,             \
              int32_t count, bool calIndex = false, ASCENDLAB_SITE) {                                       \
        ascendlab::reduce_all_of<T>({#Name, site}, ReduceType::type, ascendlab::counted(count), dst.view(), \
                                    {src.view()}, work.view(), calIndex);                                   \
    }                                                                                                       \
    template <typename T>                                                                                   \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,             \
              ascendlab::Mask mask, int32_t repeatTime, uint32_t srcRepStride, bool calIndex = false,       \
              ASCENDLAB_SITE) {                                                                             \
        ascendlab::reduce_all_of<T>({#Name, site}, ReduceType::type,                                        \
                                    ascendlab::repeated(mask, repeatTime, true), dst.view(),                \
                                    {src.view(), 1, srcRepStride}, work.view(), calIndex);                  \
    }

// The names before CANN 9.1. For blocks and pairs they take the repeat count before the mask.
#define ASCENDLAB_REDUCE_OLD(Name, type, group)                                                          \
    template <typename T, bool isSetMask = true>                                                         \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime,                  \
              ascendlab::Mask mask, uint32_t dstRepStride, uint32_t srcBlkStride, uint32_t srcRepStride, \
              ASCENDLAB_SITE) {                                                                          \
        ascendlab::reduce_groups_of<T>({#Name, site}, ReduceType::type, ascendlab::Group::group,         \
                                       ascendlab::repeated(mask, repeatTime, isSetMask), dst.view(),     \
                                       dstRepStride, {src.view(), srcBlkStride, srcRepStride});          \
    }
// Only some of these let the caller choose what is stored; `Order` gives that parameter.
#define ASCENDLAB_ORDER_PARAMETER() ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX,
#define ASCENDLAB_NO_ORDER()
#define ASCENDLAB_REDUCE_PARTS(Name, type, group, Order, order, ...)                                   \
    template <__VA_ARGS__, bool isSetMask = true>                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascendlab::Mask mask,              \
              int32_t repeatTime, uint32_t dstRepStride, uint32_t srcBlkStride, uint32_t srcRepStride, \
              Order() ASCENDLAB_SITE) {                                                                \
        ascendlab::reduce_groups_of<T>({#Name, site}, type, ascendlab::Group::group,                   \
                                       ascendlab::repeated(mask, repeatTime, isSetMask), dst.view(),   \
                                       dstRepStride, {src.view(), srcBlkStride, srcRepStride}, order); \
    }
#define ASCENDLAB_REDUCE_ORDERED(Name, type, group, ...) \
    ASCENDLAB_REDUCE_PARTS(Name, type, group, ASCENDLAB_ORDER_PARAMETER, order, __VA_ARGS__)
#define ASCENDLAB_REDUCE_UNORDERED(Name, type, group, ...) \
    ASCENDLAB_REDUCE_PARTS(Name, type, group, ASCENDLAB_NO_ORDER, ReduceOrder::ORDER_VALUE_INDEX, __VA_ARGS__)

namespace AscendC {

ASCENDLAB_REDUCE_ALL(ReduceMax, MAX)
ASCENDLAB_REDUCE_ALL(ReduceMin, MIN)

template <typename T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,
               int32_t count, ASCENDLAB_SITE) {
    ascendlab::reduce_all_of<T>({"ReduceSum", site}, ReduceType::SUM, ascendlab::counted(count, isSetMask),
                                dst.view(), {src.view()}, work.view(), false);
}
template <typename T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,
               ascendlab::Mask mask, int32_t repeatTime, uint32_t srcRepStride, ASCENDLAB_SITE) {
    ascendlab::reduce_all_of<T>({"ReduceSum", site}, ReduceType::SUM,
                                ascendlab::repeated(mask, repeatTime, true), dst.view(),
                                {src.view(), 1, srcRepStride}, work.view(), false);
}

ASCENDLAB_REDUCE_OLD(BlockReduceSum, SUM, Block)
ASCENDLAB_REDUCE_OLD(BlockReduceMax, MAX, Block)
ASCENDLAB_REDUCE_OLD(BlockReduceMin, MIN, Block)
ASCENDLAB_REDUCE_OLD(PairReduceSum, SUM, Pair)
ASCENDLAB_REDUCE_UNORDERED(WholeReduceSum, ReduceType::SUM, Repeat, typename T)
ASCENDLAB_REDUCE_ORDERED(WholeReduceMax, ReduceType::MAX, Repeat, typename T)
ASCENDLAB_REDUCE_ORDERED(WholeReduceMin, ReduceType::MIN, Repeat, typename T)
ASCENDLAB_REDUCE_ORDERED(ReduceRepeat, Type, Repeat, ReduceType Type, typename T, typename U = T)
ASCENDLAB_REDUCE_UNORDERED(ReduceDataBlock, Type, Block, ReduceType Type, typename T, typename U = T)
ASCENDLAB_REDUCE_UNORDERED(ReducePairElem, Type, Pair, ReduceType Type, typename T, typename U = T)

template <typename T, bool isSetMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, int32_t mask,
                     [[maybe_unused]] int32_t dstBlkStride, uint32_t srcBlkStride, uint32_t dstRepStride,
                     uint32_t srcRepStride, ASCENDLAB_SITE) {
    ascendlab::reduce_groups_of<T>({"RepeatReduceSum", site}, ReduceType::SUM, ascendlab::Group::Repeat,
                                   ascendlab::repeated(mask, repeatTime, isSetMask), dst.view(), dstRepStride,
                                   {src.view(), srcBlkStride, srcRepStride});
}

template <typename T>
T GetReduceRepeatSumSpr(ASCENDLAB_SITE) {
    return ascendlab::reduction_register_as<T>({"GetReduceRepeatSumSpr", site}, ascendlab::Op::GetAccVal,
                                               false);
}
// With no type, the register's bits.
template <typename T = int64_t>
T GetAccVal(ASCENDLAB_SITE) {
    return ascendlab::reduction_register_as<T>({"GetAccVal", site}, ascendlab::Op::GetAccVal, false);
}
template <typename T>
void GetReduceRepeatMaxMinSpr(T& value, T& index, ASCENDLAB_SITE) {
    value = ascendlab::reduction_register_as<T>({"GetReduceRepeatMaxMinSpr", site},
                                                ascendlab::Op::GetReduceMaxMinCount, false);
    index = ascendlab::reduction_register_as<T>({"GetReduceRepeatMaxMinSpr", site},
                                                ascendlab::Op::GetReduceMaxMinCount, true);
}
template <typename T>
void GetReduceRepeatMaxMinSpr(T& value, ASCENDLAB_SITE) {
    value = ascendlab::reduction_register_as<T>({"GetReduceRepeatMaxMinSpr", site},
                                                ascendlab::Op::GetReduceMaxMinCount, false);
}
template <typename T>
void GetReduceMaxMinCount(T& value, ASCENDLAB_SITE) {
    value = ascendlab::reduction_register_as<T>({"GetReduceMaxMinCount", site},
                                                ascendlab::Op::GetReduceMaxMinCount, false);
}
template <typename T>
void GetReduceMaxMinCount(T& value, T& index, ASCENDLAB_SITE) {
    GetReduceMaxMinCount(value, site);
    index = ascendlab::reduction_register_as<T>({"GetReduceMaxMinCount", site},
                                                ascendlab::Op::GetReduceMaxMinCount, true);
}

}  // namespace AscendC
