// Instructions that compute each lane from up to three sources, each of which is a tensor or a scalar.
#pragma once

#include "ascendlab/elementwise.h"

namespace ascendlab {

struct LaneSource {
    Strided lanes;  // Of a scalar, only the type is used.
    bool is_scalar = false;
    uint64_t bits = 0;
};

struct LaneSources {
    int count;
    LaneSource at[3];
};

struct LaneOptions {
    AscendC::RoundMode rounding =
        AscendC::RoundMode::CAST_NONE;  // To the result's type, or to a whole number.
    bool keeps_subnormals = false;
    const Local* scratch = nullptr;
};

void compute_lanes(const Call&, Op, const Lanes&, const Strided& dst, const LaneSources&,
                   const LaneOptions& = {});
// The first element of a tensor that stands for a scalar. The vector unit reads it, and not the scalar unit.
uint64_t load_scalar_operand(const Call&, const Local&, int argument);

template <typename T>
constexpr bool kIsTensor = false;
template <typename T>
constexpr bool kIsTensor<AscendC::LocalTensor<T>> = true;

// Whether a `Source` can be an operand of element type T.
template <typename T, typename Source>
constexpr bool kIsOperand = std::is_same_v<Source, AscendC::LocalTensor<T>> ||
                            (dtype_of<Source>() != DType::Other && dtype_of<Source>() != DType::Int4);

template <typename First, typename Second>
struct ElementOf {};
template <typename T, typename Second>
struct ElementOf<AscendC::LocalTensor<T>, Second> : std::enable_if<kIsOperand<T, Second>, T> {};
template <typename First, typename T>
struct ElementOf<First, AscendC::LocalTensor<T>> : std::enable_if<kIsOperand<T, First>, T> {};
template <typename T, typename U>
struct ElementOf<AscendC::LocalTensor<T>, AscendC::LocalTensor<U>> : std::enable_if<std::is_same_v<T, U>, T> {
};
// The element type of two operands, of which at least one is a tensor.
template <typename First, typename Second>
using CommonElement = typename ElementOf<First, Second>::type;

template <typename T>
LaneSource scalar_source(uint64_t bits) {
    LaneSource source{{}, true, bits};
    source.lanes.tensor.type = dtype_of<T>();
    return source;
}

template <typename T, typename Source>
LaneSource lane_source(const Source& source) {
    if constexpr (kIsTensor<Source>)
        return {{source.view()}};
    else
        return scalar_source<T>(bits_of(static_cast<T>(source)));
}

// One tensor and one scalar, in either order. Of two tensors, `scalar_index` says which stands for the
// scalar.
struct TensorAndScalar {
    template <typename First, typename Second, typename T = CommonElement<First, Second>>
    TensorAndScalar(const Call& call, const First& first, const Second& second, int scalar_index,
                    int first_argument = 1) {
        const LaneSource both[] = {lane_source<T>(first), lane_source<T>(second)};
        scalar_is_first = both[0].is_scalar || (!both[1].is_scalar && scalar_index == 0);
        const LaneSource& other = both[!scalar_is_first];
        tensor = both[scalar_is_first].lanes.tensor;
        scalar = scalar_source<T>(other.is_scalar ? other.bits
                                                  : load_scalar_operand(call, other.lanes.tensor,
                                                                        first_argument + !scalar_is_first));
    }
    LaneSources in_order(uint32_t block_stride = 1, uint32_t repeat_stride = 8) const {
        const LaneSource lanes{{tensor, block_stride, repeat_stride}};
        return {2, {scalar_is_first ? scalar : lanes, scalar_is_first ? lanes : scalar}};
    }
    Local tensor;
    LaneSource scalar;
    bool scalar_is_first;
};

}  // namespace ascendlab
