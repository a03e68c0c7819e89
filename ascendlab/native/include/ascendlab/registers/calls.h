// `AscendC::Reg`: computing in registers. It includes the rest of that namespace.
#pragma once

#include "ascendlab/debug.h"
#include "ascendlab/registers/built_in_names.h"
#include "ascendlab/registers/moves.h"

namespace ascendlab::reg {

// A call's mode is a MaskMergeMode, or points to a struct such as DivSpecificMode.
template <auto mode>
constexpr LaneMode lane_mode() {
    using namespace AscendC;
    if constexpr (std::is_pointer_v<decltype(mode)>) {
        using Algorithm = std::remove_cv_t<decltype(mode->algo)>;
        bool keeps = mode->algo == Algorithm::PRECISION_1ULP_FTZ_FALSE;
        if constexpr (std::is_same_v<Algorithm, DivAlgo> || std::is_same_v<Algorithm, SqrtAlgo>)
            keeps |= mode->algo == Algorithm::PRECISION_0ULP_FTZ_FALSE;
        if constexpr (std::is_same_v<Algorithm, SqrtAlgo>)
            keeps |= mode->precisionMode || mode->algo == SqrtAlgo::FAST_INVERSE;
        return {mode->mrgMode == Reg::MaskMergeMode::MERGING, keeps};
    } else {
        return {mode == Reg::MaskMergeMode::MERGING};
    }
}

template <typename Tensor, typename Scalar>
ASCENDLAB_INLINE uint64_t lane_bits(const Scalar& scalar) {
    return bits_of(static_cast<LanesOf<Tensor>>(scalar));
}

inline constexpr AscendC::Reg::CastTrait kNoCastTrait = {};

}  // namespace ascendlab::reg

#define ASCENDLAB_MERGE_MODE MaskMergeMode mode = MaskMergeMode::ZEROING
#define ASCENDLAB_MERGES (mode == MaskMergeMode::MERGING)
#define ASCENDLAB_ONLY_ZEROING \
    static_assert(mode != MaskMergeMode::MERGING, "this call has only MaskMergeMode::ZEROING")
#define ASCENDLAB_COMPUTE(Name, op, first, second, scalar)                                                   \
    constexpr auto kMode = ascendlab::reg::lane_mode<mode>();                                                \
    compute_register({#Name, site}, ascendlab::Op::Reg##op, ASCENDLAB_VIEW(T, dstReg), first.view(), second, \
                     scalar, mask, kMode)

#define ASCENDLAB_REG_UNARY(Name, op)                                                              \
    template <typename T = DefaultType, auto mode = MaskMergeMode::ZEROING, ASCENDLAB_REGISTER(U)> \
    void Name(U& dstReg, U& srcReg, MaskReg& mask, ASCENDLAB_SITE) {                               \
        ASCENDLAB_COMPUTE(Name, op, srcReg, nullptr, 0);                                           \
    }
#define ASCENDLAB_REG_BINARY(Name, op)                                                             \
    template <typename T = DefaultType, auto mode = MaskMergeMode::ZEROING, ASCENDLAB_REGISTER(U)> \
    void Name(U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask, ASCENDLAB_SITE) {                  \
        const auto second = srcReg1.view();                                                        \
        ASCENDLAB_COMPUTE(Name, op, srcReg0, &second, 0);                                          \
    }
#define ASCENDLAB_REG_SCALAR(Name)                                                                 \
    template <typename T = DefaultType, typename U, ASCENDLAB_MERGE_MODE, ASCENDLAB_REGISTER(S)>   \
    void Name(S& dstReg, S& srcReg, U scalarValue, MaskReg& mask, ASCENDLAB_SITE) {                \
        ASCENDLAB_COMPUTE(Name, Name, srcReg, nullptr, ascendlab::reg::lane_bits<S>(scalarValue)); \
    }
#define ASCENDLAB_REG_SHIFT(Name)                                                                   \
    template <typename T = DefaultType, typename U = DefaultType, ASCENDLAB_MERGE_MODE, typename S, \
              ASCENDLAB_REGISTER(V)>                                                                \
    void Name(S& dstReg, S& srcReg0, V& srcReg1, MaskReg& mask, ASCENDLAB_SITE) {                   \
        using Count = typename V::ActualT;                                                          \
        static_assert(std::is_integral_v<Count> && std::is_signed_v<Count> &&                       \
                          sizeof(Count) == sizeof(typename S::ActualT),                             \
                      "the counts of a shift are signed integers as wide as what they shift");      \
        const auto second = ASCENDLAB_VIEW(U, srcReg1);                                             \
        ASCENDLAB_COMPUTE(Name, Name, srcReg0, &second, 0);                                         \
    }                                                                                               \
    template <typename T = DefaultType, typename U, ASCENDLAB_MERGE_MODE, ASCENDLAB_REGISTER(S)>    \
    void Name##s(S& dstReg, S& srcReg, U scalarValue, MaskReg& mask, ASCENDLAB_SITE) {              \
        static_assert(std::is_same_v<U, int16_t>, "the count of a shift is an int16_t");            \
        ASCENDLAB_COMPUTE(Name##s, Name##s, srcReg, nullptr, ascendlab::bits_of(scalarValue));      \
    }
#define ASCENDLAB_REG_CARRY(Name, WithCarry, subtracts)                                                 \
    template <typename T = DefaultType, ASCENDLAB_REGISTER(U)>                                          \
    void Name(MaskReg& carry, U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask, ASCENDLAB_SITE) {       \
        add_with_carry({#Name, site}, subtracts, carry, ASCENDLAB_VIEW(T, dstReg), srcReg0.view(),      \
                       srcReg1.view(), nullptr, mask);                                                  \
    }                                                                                                   \
    template <typename T = DefaultType, ASCENDLAB_REGISTER(U)>                                          \
    void WithCarry(MaskReg& carry, U& dstReg, U& srcReg0, U& srcReg1, MaskReg& carrySrc, MaskReg& mask, \
                   ASCENDLAB_SITE) {                                                                    \
        add_with_carry({#WithCarry, site}, subtracts, carry, ASCENDLAB_VIEW(T, dstReg), srcReg0.view(), \
                       srcReg1.view(), &carrySrc, mask);                                                \
    }
#define ASCENDLAB_REG_COMPARES(Name)                                                        \
    template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U, typename S, \
              typename = typename U::ActualT>                                               \
    void Name(MaskReg& dst, U& srcReg, S scalarValue, MaskReg& mask, ASCENDLAB_SITE) {      \
        compare_lanes({#Name, site}, mode, dst, ASCENDLAB_VIEW(T, srcReg), nullptr,         \
                      ascendlab::reg::lane_bits<U>(scalarValue), mask);                     \
    }
#define ASCENDLAB_REG_MOVE(Name)                                                                            \
    template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, ASCENDLAB_REGISTER(U)> \
    void Name(U& dstReg, U& srcReg, const MaskReg& mask, ASCENDLAB_SITE) {                                  \
        static_assert(ASCENDLAB_MERGES, "this call has only MaskMergeMode::MERGING");                       \
        move_lanes({#Name, site}, ASCENDLAB_VIEW(T, dstReg), srcReg.view(), &mask);                         \
    }                                                                                                       \
    template <typename T = DefaultType, ASCENDLAB_REGISTER(U)>                                              \
    void Name(U& dstReg, U& srcReg, ASCENDLAB_SITE) {                                                       \
        move_lanes({#Name, site}, ASCENDLAB_VIEW(T, dstReg), srcReg.view(), nullptr);                       \
    }
#define ASCENDLAB_REG_FUSED(ExpSub, MulsCast)                                                         \
    template <typename T = DefaultType, typename U = DefaultType, RegLayout layout = RegLayout::ZERO, \
              ASCENDLAB_MERGE_MODE, typename S, ASCENDLAB_REGISTER(V)>                                \
    void ExpSub(S& dstReg, V& srcReg0, V& srcReg1, MaskReg& mask, ASCENDLAB_SITE) {                   \
        ASCENDLAB_ONLY_ZEROING;                                                                       \
        exp_of_difference({#ExpSub, site}, ASCENDLAB_VIEW(T, dstReg), ASCENDLAB_VIEW(U, srcReg0),     \
                          srcReg1.view(), mask, static_cast<int>(layout));                            \
    }                                                                                                 \
    template <typename T0 = DefaultType, typename T1 = DefaultType, typename T2,                      \
              RegLayout layout = RegLayout::ZERO, typename T3, ASCENDLAB_REGISTER(T4)>                \
    void MulsCast(T3& dstReg, T4& srcReg, T2 scalarValue, MaskReg& mask, ASCENDLAB_SITE) {            \
        multiply_and_cast({#MulsCast, site}, ASCENDLAB_VIEW(T0, dstReg), ASCENDLAB_VIEW(T1, srcReg),  \
                          scalarValue, mask, static_cast<int>(layout));                               \
    }
#define ASCENDLAB_REG_SQUEEZE(Squeeze, Unsqueeze)                                            \
    template <typename T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, \
              ASCENDLAB_REGISTER(U)>                                                         \
    void Squeeze(U& dstReg, U& srcReg, MaskReg& mask, ASCENDLAB_SITE) {                      \
        squeeze_lanes({#Squeeze, site}, ASCENDLAB_VIEW(T, dstReg), srcReg.view(), mask,      \
                      store == GatherMaskMode::STORE_REG);                                   \
    }                                                                                        \
    template <typename T = DefaultType, ASCENDLAB_REGISTER(U)>                               \
    void Unsqueeze(U& dstReg, MaskReg& mask, ASCENDLAB_SITE) {                               \
        count_lanes_before({#Unsqueeze, site}, ASCENDLAB_VIEW(T, dstReg), mask);             \
    }
// The arguments after `group` are the template's first parameters.
#define ASCENDLAB_REG_REDUCE(Name, type, group, ...)                                                         \
    template <__VA_ARGS__, ASCENDLAB_MERGE_MODE, ASCENDLAB_REGISTER(S)>                                      \
    void Name(S& dstReg, const S& srcReg, const MaskReg& mask, ASCENDLAB_SITE) {                             \
        ASCENDLAB_ONLY_ZEROING;                                                                              \
        reduce_lanes({#Name, site}, type, ascendlab::Group::group, ASCENDLAB_VIEW(T, dstReg), srcReg.view(), \
                     mask);                                                                                  \
    }
#define ASCENDLAB_REG_WIDENING_REDUCE(Name, type, group, ...)                                 \
    template <__VA_ARGS__, typename U = DefaultType, ASCENDLAB_MERGE_MODE, typename S,        \
              ASCENDLAB_REGISTER(V)>                                                          \
    void Name(S& dstReg, const V& srcReg, const MaskReg& mask, ASCENDLAB_SITE) {              \
        ASCENDLAB_ONLY_ZEROING;                                                               \
        reduce_lanes({#Name, site}, type, ascendlab::Group::group, ASCENDLAB_VIEW(T, dstReg), \
                     ASCENDLAB_VIEW(U, srcReg), mask);                                        \
    }
#define ASCENDLAB_REG_INTERLEAVE(Name, undoes)                                                              \
    template <typename T = DefaultType, ASCENDLAB_REGISTER(U)>                                              \
    void Name(U& dstReg0, U& dstReg1, U& srcReg0, U& srcReg1, ASCENDLAB_SITE) {                             \
        interleave_lanes({#Name, site}, undoes, ASCENDLAB_VIEW(T, dstReg0), dstReg1.view(), srcReg0.view(), \
                         srcReg1.view());                                                                   \
    }
#define ASCENDLAB_REG_PACK(Name, function)                                                                \
    template <typename T = DefaultType, typename U = DefaultType, HighLowPart part = HighLowPart::LOWEST, \
              typename S, ASCENDLAB_REGISTER(V)>                                                          \
    void Name(S& dstReg, V& srcReg, ASCENDLAB_SITE) {                                                     \
        function({#Name, site}, part == HighLowPart::HIGHEST, ASCENDLAB_VIEW(T, dstReg),                  \
                 ASCENDLAB_VIEW(U, srcReg));                                                              \
    }

namespace AscendC::Reg {

ASCENDLAB_REG_UNARY(Abs, Abs)
ASCENDLAB_REG_UNARY(Neg, Neg)
ASCENDLAB_REG_UNARY(Relu, Relu)
ASCENDLAB_REG_UNARY(Exp, Exp)
ASCENDLAB_REG_UNARY(Sqrt, Sqrt)
ASCENDLAB_REG_UNARY(Ln, Ln)
ASCENDLAB_REG_UNARY(Log, Ln)
ASCENDLAB_REG_UNARY(Log2, Log2)
ASCENDLAB_REG_UNARY(Log10, Log10)
ASCENDLAB_REG_UNARY(Not, Not)
ASCENDLAB_REG_BINARY(Add, Add)
ASCENDLAB_REG_BINARY(Sub, Sub)
ASCENDLAB_REG_BINARY(Mul, Mul)
ASCENDLAB_REG_BINARY(Div, Div)
ASCENDLAB_REG_BINARY(Max, Max)
ASCENDLAB_REG_BINARY(Min, Min)
ASCENDLAB_REG_BINARY(And, And)
ASCENDLAB_REG_BINARY(Or, Or)
ASCENDLAB_REG_BINARY(Xor, Xor)
ASCENDLAB_REG_BINARY(Prelu, Prelu)
ASCENDLAB_REG_BINARY(AbsSub, AbsSub)
ASCENDLAB_REG_BINARY(MulAddDst, MulAddDst)
ASCENDLAB_REG_BINARY(MulDstAdd, MulDstAdd)
ASCENDLAB_REG_SCALAR(Adds)
ASCENDLAB_REG_SCALAR(Muls)
ASCENDLAB_REG_SCALAR(Maxs)
ASCENDLAB_REG_SCALAR(Mins)
ASCENDLAB_REG_SCALAR(LeakyRelu)
ASCENDLAB_REG_SCALAR(Axpy)
ASCENDLAB_REG_SHIFT(ShiftLeft)
ASCENDLAB_REG_SHIFT(ShiftRight)
ASCENDLAB_REG_CARRY(Add, AddC, false)
ASCENDLAB_REG_CARRY(Sub, SubC, true)
ASCENDLAB_REG_COMPARES(Compares)
ASCENDLAB_REG_MOVE(Move)
ASCENDLAB_REG_FUSED(ExpSub, MulsCast)
ASCENDLAB_REG_SQUEEZE(Squeeze, Unsqueeze)
ASCENDLAB_REG_WIDENING_REDUCE(Reduce, type, Repeat, ReduceType type = ReduceType::SUM,
                              typename T = DefaultType)
ASCENDLAB_REG_REDUCE(ReduceDataBlock, type, Block, ReduceType type = ReduceType::SUM,
                     typename T = DefaultType)
ASCENDLAB_REG_WIDENING_REDUCE(ReduceDataBlock, type, Block, ReduceType type = ReduceType::SUM,
                              typename T = DefaultType)
ASCENDLAB_REG_REDUCE(PairReduceElem, ReduceType::SUM, Pair, PairReduce type = PairReduce::SUM,
                     typename T = DefaultType)
ASCENDLAB_REG_INTERLEAVE(Interleave, false)
ASCENDLAB_REG_INTERLEAVE(DeInterleave, true)
ASCENDLAB_REG_PACK(Pack, pack_lanes)
ASCENDLAB_REG_PACK(UnPack, unpack_lanes)

// Older names.
ASCENDLAB_REG_BINARY(FusedAbsSub, AbsSub)
ASCENDLAB_REG_BINARY(Mula, MulAddDst)
ASCENDLAB_REG_BINARY(FusedMulDstAdd, MulDstAdd)
ASCENDLAB_REG_CARRY(AddCarryOut, AddCarryOuts, false)
ASCENDLAB_REG_CARRY(SubCarryOut, SubCarryOuts, true)
ASCENDLAB_REG_COMPARES(CompareScalar)
ASCENDLAB_REG_MOVE(Copy)
ASCENDLAB_REG_FUSED(FusedExpSub, FusedMulsCast)
ASCENDLAB_REG_SQUEEZE(GatherMask, PrefixSum)
ASCENDLAB_REG_WIDENING_REDUCE(ReduceSum, ReduceType::SUM, Repeat, typename T = DefaultType)
ASCENDLAB_REG_REDUCE(ReduceMax, ReduceType::MAX, Repeat, typename T = DefaultType)
ASCENDLAB_REG_REDUCE(ReduceMin, ReduceType::MIN, Repeat, typename T = DefaultType)
ASCENDLAB_REG_REDUCE(ReduceSumWithDataBlock, ReduceType::SUM, Block, typename T = DefaultType)
ASCENDLAB_REG_REDUCE(ReduceMaxWithDataBlock, ReduceType::MAX, Block, typename T = DefaultType)
ASCENDLAB_REG_REDUCE(ReduceMinWithDataBlock, ReduceType::MIN, Block, typename T = DefaultType)
ASCENDLAB_REG_REDUCE(PairReduceSum, ReduceType::SUM, Pair, typename T = DefaultType)

template <typename T = DefaultType, ASCENDLAB_REGISTER(U)>
void Mull(U& dstReg0, U& dstReg1, U& srcReg0, U& srcReg1, MaskReg& mask, ASCENDLAB_SITE) {
    multiply_long({"Mull", site}, ASCENDLAB_VIEW(T, dstReg0), dstReg1.view(), srcReg0.view(), srcReg1.view(),
                  mask);
}

template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, ASCENDLAB_REGISTER(U)>
void Compare(MaskReg& dst, U& srcReg0, U& srcReg1, MaskReg& mask, ASCENDLAB_SITE) {
    const auto second = srcReg1.view();
    compare_lanes({"Compare", site}, mode, dst, ASCENDLAB_VIEW(T, srcReg0), &second, 0, mask);
}
template <typename T = DefaultType, ASCENDLAB_REGISTER(U)>
void Select(U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask, ASCENDLAB_SITE) {
    select_lanes({"Select", site}, ASCENDLAB_VIEW(T, dstReg), srcReg0.view(), srcReg1.view(), mask);
}

template <typename T = DefaultType, typename U, ASCENDLAB_REGISTER(S)>
void Duplicate(S& dstReg, U scalarValue, ASCENDLAB_SITE) {
    fill_lanes({"Duplicate", site}, ASCENDLAB_VIEW(T, dstReg), ascendlab::reg::lane_bits<S>(scalarValue),
               nullptr);
}
template <typename T = DefaultType, ASCENDLAB_MERGE_MODE, typename U, ASCENDLAB_REGISTER(S),
          std::enable_if_t<!std::is_same_v<U, S>, int> = 0>
void Duplicate(S& dstReg, U scalarValue, MaskReg& mask, ASCENDLAB_SITE) {
    fill_lanes({"Duplicate", site}, ASCENDLAB_VIEW(T, dstReg), ascendlab::reg::lane_bits<S>(scalarValue),
               &mask, ASCENDLAB_MERGES);
}
template <typename T = DefaultType, HighLowPart pos = HighLowPart::LOWEST, ASCENDLAB_MERGE_MODE,
          ASCENDLAB_REGISTER(S)>
void Duplicate(S& dstReg, S& srcReg, MaskReg& mask, ASCENDLAB_SITE) {
    spread_lane({"Duplicate", site}, ASCENDLAB_VIEW(T, dstReg), srcReg.view(), pos == HighLowPart::HIGHEST,
                mask, ASCENDLAB_MERGES);
}
template <typename T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, typename U,
          ASCENDLAB_REGISTER(S)>
void Arange(S& dstReg, U scalarValue, ASCENDLAB_SITE) {
    number_lanes({"Arange", site}, ASCENDLAB_VIEW(T, dstReg), ascendlab::reg::lane_bits<S>(scalarValue),
                 order == IndexOrder::DECREASE_ORDER);
}

template <typename T = DefaultType, typename U = DefaultType,
          const CastTrait& trait = ascendlab::reg::kNoCastTrait, typename S, ASCENDLAB_REGISTER(V)>
void Cast(S& dstReg, V& srcReg, MaskReg& mask, ASCENDLAB_SITE) {
    cast_lanes({"Cast", site}, ASCENDLAB_VIEW(T, dstReg), ASCENDLAB_VIEW(U, srcReg), mask,
               {static_cast<int>(trait.layoutMode), static_cast<int>(trait.satMode), trait.roundMode,
                trait.mrgMode == MaskMergeMode::MERGING});
}
template <typename T = DefaultType, RoundMode roundMode = RoundMode::CAST_NONE, ASCENDLAB_MERGE_MODE,
          ASCENDLAB_REGISTER(S)>
void Truncate(S& dstReg, S& srcReg, MaskReg& mask, ASCENDLAB_SITE) {
    ASCENDLAB_ONLY_ZEROING;
    round_lanes({"Truncate", site}, ASCENDLAB_VIEW(T, dstReg), srcReg.view(), mask, roundMode);
}

template <typename T = DefaultType, typename U = DefaultType, typename S, ASCENDLAB_REGISTER(V)>
void Gather(S& dstReg, S& srcReg, V& indexReg, ASCENDLAB_SITE) {
    permute_lanes({"Gather", site}, ASCENDLAB_VIEW(T, dstReg), srcReg.view(), ASCENDLAB_VIEW(U, indexReg));
}
template <typename T = DefaultType, typename U = DefaultType, HistogramsBinType mode, HistogramsType type,
          typename S, ASCENDLAB_REGISTER(V)>
void Histograms(V& dstReg, S& srcReg, MaskReg& mask, ASCENDLAB_SITE) {
    add_to_histogram({"Histograms", site}, ASCENDLAB_VIEW(U, dstReg), ASCENDLAB_VIEW(T, srcReg), mask,
                     mode == HistogramsBinType::BIN1, type == HistogramsType::ACCUMULATE);
}

}  // namespace AscendC::Reg

#define ASCENDLAB_DUMP_REGISTER(name)                                                                  \
    template <typename T, ASCENDLAB_REGISTER(U)>                                                       \
    void name(U& input, uint32_t desc, uint32_t dump_size, ASCENDLAB_SITE) {                           \
        if (ASCENDLAB_PRINTS) dump_register({#name, site}, ASCENDLAB_VIEW(T, input), desc, dump_size); \
    }
ASCENDLAB_DUMP_REGISTER(asc_dump_reg)
ASCENDLAB_DUMP_REGISTER(asc_dump)
