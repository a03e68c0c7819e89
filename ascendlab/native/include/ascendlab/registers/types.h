// `AscendC::Reg`: its registers and modes, and the calls that make and combine masks.
#pragma once

#include "ascendlab/registers/registers.h"
#include "ascendlab/registers/vector_function.h"
#include "ascendlab/vector950/algorithms.h"

namespace AscendC {

template <auto Function, typename... Args>
decltype(void(Function)) VF_CALL(Args&&... args) {
    asc_vf_call<Function>(args...);
}

enum class LogAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log2Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log10Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };

enum class SpecialPurposeReg { AR };
template <SpecialPurposeReg>
int64_t GetSpr(ASCENDLAB_SITE) {
    return ascendlab::reg::squeezed_bytes({"GetSpr", site});
}
template <SpecialPurposeReg>
void ClearSpr(ASCENDLAB_SITE) {
    ascendlab::reg::clear_squeezed_bytes({"ClearSpr", site});
}

namespace Reg {

using AscendC::ReduceType;
using ascendlab::reg::MaskPattern;
using ascendlab::reg::MemType;
using MaskReg = ascendlab::reg::Mask;
using AddrReg = ascendlab::reg::AddressRegister;
using UnalignReg = ascendlab::reg::UnalignedRegister;
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

struct DefaultType {};
struct RegTrait {
    int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne = {1}, RegTraitNumTwo = {2};

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor : ascendlab::reg::Registers<T, regTrait.REG_NUM> {
    static_assert(regTrait.REG_NUM == 1 || sizeof(T) == 8, "RegTraitNumTwo is for types of 64 bits");
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = regTrait.REG_NUM;
    RegTensor(ASCENDLAB_SITE) : ascendlab::reg::Registers<T, regTrait.REG_NUM>(site) {}
};

enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class HighLowPart { LOWEST, HIGHEST };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class PairReduce { SUM };

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};

#define ASCENDLAB_SPECIFIC_MODE(Name, ...)                   \
    struct Name##SpecificMode {                              \
        MaskMergeMode mrgMode = MaskMergeMode::ZEROING;      \
        __VA_ARGS__ Name##Algo algo = Name##Algo::INTRINSIC; \
    };
ASCENDLAB_SPECIFIC_MODE(Exp)
ASCENDLAB_SPECIFIC_MODE(Ln)
ASCENDLAB_SPECIFIC_MODE(Log)
ASCENDLAB_SPECIFIC_MODE(Log2)
ASCENDLAB_SPECIFIC_MODE(Log10)
ASCENDLAB_SPECIFIC_MODE(Div, bool precisionMode = false;)
ASCENDLAB_SPECIFIC_MODE(Sqrt, bool precisionMode = false;)

}  // namespace Reg

namespace MicroAPI = Reg;

// Traits of the vendor's own library, which kernels borrow.
#define ASCENDLAB_NAMED_TRAIT(name, saturation, rounding)                                   \
    inline constexpr Reg::CastTrait name = {Reg::RegLayout::ZERO, Reg::SatMode::saturation, \
                                            Reg::MaskMergeMode::ZEROING, RoundMode::rounding};
ASCENDLAB_NAMED_TRAIT(layoutZMrgZ, UNKNOWN, UNKNOWN)
ASCENDLAB_NAMED_TRAIT(layoutZMrgZRndR, UNKNOWN, CAST_RINT)
ASCENDLAB_NAMED_TRAIT(layoutZMrgZRndA, UNKNOWN, CAST_ROUND)
ASCENDLAB_NAMED_TRAIT(layoutZMrgZRndC, UNKNOWN, CAST_CEIL)
ASCENDLAB_NAMED_TRAIT(layoutZMrgZRndF, UNKNOWN, CAST_FLOOR)
ASCENDLAB_NAMED_TRAIT(layoutZMrgZRndZ, UNKNOWN, CAST_TRUNC)
ASCENDLAB_NAMED_TRAIT(layoutZSatSMrgZ, SAT, UNKNOWN)
ASCENDLAB_NAMED_TRAIT(layoutZSatSMrgZRndR, SAT, CAST_RINT)
ASCENDLAB_NAMED_TRAIT(LayoutZMrgZRndRSatS, SAT, CAST_RINT)
ASCENDLAB_NAMED_TRAIT(LayoutZMrgZRndRSatNS, NO_SAT, CAST_RINT)
ASCENDLAB_NAMED_TRAIT(layoutZSatSMrgZRndA, SAT, CAST_ROUND)
ASCENDLAB_NAMED_TRAIT(LayoutZMrgZRndASatS, SAT, CAST_ROUND)
ASCENDLAB_NAMED_TRAIT(LayoutZMrgZRndASatNS, NO_SAT, CAST_ROUND)

}  // namespace AscendC

namespace ascendlab::reg {

// As the last template parameter, it keeps a form from matching anything but registers.
template <typename Tensor>
using LanesOf = typename Tensor::ActualT;

// `T` is the type that the call names, or that its pointer has.
template <typename T, typename Tensor>
ASCENDLAB_INLINE Vector view_as(const Tensor& tensor) {
    static_assert(
        std::is_same_v<T, AscendC::Reg::DefaultType> || std::is_same_v<std::remove_cv_t<T>, LanesOf<Tensor>>,
        "the RegTensor holds another type than the call's pointer or template argument has");
    return tensor.view();
}

}  // namespace ascendlab::reg

namespace AscendC::Reg {

template <SpecialPurposeReg spr>
void ClearSpr(ASCENDLAB_SITE) {
    AscendC::ClearSpr<spr>(site);
}

template <typename T, MaskPattern mode = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne>
MaskReg CreateMask(ASCENDLAB_SITE) {
    return ascendlab::reg::pattern_mask({"CreateMask", site}, sizeof(T) / regTrait.REG_NUM, mode);
}
template <typename T, const RegTrait& regTrait = RegTraitNumOne>
MaskReg UpdateMask(uint32_t& scalarValue, ASCENDLAB_SITE) {
    return ascendlab::reg::counted_mask({"UpdateMask", site}, sizeof(T) / regTrait.REG_NUM, scalarValue);
}
template <typename T>
MaskReg MoveMask(ASCENDLAB_SITE) {
    static_assert(sizeof(T) == 2 || sizeof(T) == 4, "MoveMask is for types of 16 and 32 bits");
    return ascendlab::reg::core_mask({"MoveMask", site}, sizeof(T));
}
template <typename T = DefaultType, int16_t offset, typename U>
void MaskGenWithRegTensor(MaskReg& dst, U& srcReg, ASCENDLAB_SITE) {
    constexpr int kBytes = sizeof(typename U::ActualT);
    static_assert((kBytes == 2 || kBytes == 4) && offset >= 0 && offset < 8 * kBytes,
                  "the offset is from 0 to 15 for a type of 16 bits, and from 0 to 31 for one of 32");
    ascendlab::reg::mask_from_register({"MaskGenWithRegTensor", site}, dst,
                                       ascendlab::reg::view_as<T>(srcReg), offset);
}

#define ASCENDLAB_MASK_LOGIC(Name, logic)                                                         \
    inline void Name(MaskReg& dst, MaskReg& src0, MaskReg& src1, MaskReg& mask, ASCENDLAB_SITE) { \
        combine_masks({#Name, site}, ascendlab::reg::MaskLogic::logic, dst, src0, src1, &mask);   \
    }
#define ASCENDLAB_MASK_UNARY(Name, logic)                                                     \
    inline void Name(MaskReg& dst, MaskReg& src, MaskReg& mask, ASCENDLAB_SITE) {             \
        combine_masks({#Name, site}, ascendlab::reg::MaskLogic::logic, dst, src, src, &mask); \
    }
#define ASCENDLAB_MASK_MOVE(Name)                                                              \
    ASCENDLAB_MASK_UNARY(Name, Move)                                                           \
    inline void Name(MaskReg& dst, MaskReg& src, ASCENDLAB_SITE) {                             \
        combine_masks({#Name, site}, ascendlab::reg::MaskLogic::Move, dst, src, src, nullptr); \
    }
#define ASCENDLAB_MASK_INTERLEAVE(Name, undoes)                                             \
    template <typename T>                                                                   \
    void Name(MaskReg& dst0, MaskReg& dst1, MaskReg& src0, MaskReg& src1, ASCENDLAB_SITE) { \
        interleave_masks({#Name, site}, undoes, sizeof(T), dst0, dst1, src0, src1);         \
    }
#define ASCENDLAB_MASK_PACK(Name, undoes)                                         \
    template <HighLowPart part = HighLowPart::LOWEST>                             \
    void Name(MaskReg& dst, MaskReg& src, ASCENDLAB_SITE) {                       \
        pack_mask({#Name, site}, undoes, part == HighLowPart::HIGHEST, dst, src); \
    }
// Each call has an older name too.
ASCENDLAB_MASK_LOGIC(And, And)
ASCENDLAB_MASK_LOGIC(MaskAnd, And)
ASCENDLAB_MASK_LOGIC(Or, Or)
ASCENDLAB_MASK_LOGIC(MaskOr, Or)
ASCENDLAB_MASK_LOGIC(Xor, Xor)
ASCENDLAB_MASK_LOGIC(MaskXor, Xor)
ASCENDLAB_MASK_LOGIC(Select, Select)
ASCENDLAB_MASK_LOGIC(MaskSel, Select)
ASCENDLAB_MASK_UNARY(Not, Not)
ASCENDLAB_MASK_UNARY(MaskNot, Not)
ASCENDLAB_MASK_MOVE(Move)
ASCENDLAB_MASK_MOVE(MaskMov)
ASCENDLAB_MASK_INTERLEAVE(Interleave, false)
ASCENDLAB_MASK_INTERLEAVE(MaskInterleave, false)
ASCENDLAB_MASK_INTERLEAVE(DeInterleave, true)
ASCENDLAB_MASK_INTERLEAVE(MaskDeInterleave, true)
ASCENDLAB_MASK_PACK(Pack, false)
ASCENDLAB_MASK_PACK(MaskPack, false)
ASCENDLAB_MASK_PACK(UnPack, true)
ASCENDLAB_MASK_PACK(MaskUnPack, true)

}  // namespace AscendC::Reg
