// High-level routines that treat a tensor as rows and columns: broadcasts, reductions and padding.
#pragma once

#include "ascendlab/maths.h"
#include "ascendlab/routine_structs.h"

namespace AscendC {

struct SumParams {
    uint32_t outter = 1;
    uint32_t inner;  // `n`, rounded up to whole blocks.
    uint32_t n;
};
struct MeanParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};

struct PadParams {
    PadParams() {}
    PadParams(uint16_t left, uint16_t right, int32_t value)
        : leftPad(left), rightPad(right), padValue(value) {}
    uint16_t leftPad = 0;
    uint16_t rightPad = 0;
    int32_t padValue = 0;
};
struct UnPadParams {
    UnPadParams() {}
    UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {}
    uint16_t leftPad = 0;
    uint16_t rightPad = 0;
};

struct CumSumInfo {
    uint32_t outter = 0;
    uint32_t inner = 0;
};
enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
    bool isLastAxis = true;
    bool isReuseSource = false;
    bool outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;  // Only a 950 heeds it.
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

// A is an axis that is kept, and R one that is reduced.
namespace Pattern::Reduce {
struct AR : std::true_type {};
struct RA : std::false_type {};
}  // namespace Pattern::Reduce

}  // namespace AscendC

namespace ascendlab {

// Only the first `columns` of each `pitch` elements count.
struct Rows {
    uint32_t rows, columns, pitch;
};
// A routine's tensors, in the order of its arguments. One that the call lacks or ignores is null.
struct Tensors {
    const Local* at[9];
};
enum class Fold : uint8_t { Sum, Mean, Max, Min, Prod, Any, All };

void broadcast(const Call&, const Local& dst, const Local& src, const uint32_t* dst_shape,
               const uint32_t* src_shape, int dims, int axis, const Local* scratch);
void fold(const Call&, Fold, const Local& dst, const Local& src, Rows, bool along_rows, const Local* scratch,
          bool to_any_element = false);
void cumulative_sum(const Call&, const Local& dst, const Local& last_row, const Local& src,
                    AscendC::CumSumInfo, AscendC::CumSumConfig, const Local* scratch);
// Lays the rows out again `pitch` apart, between `left` and `right` elements of `filler`.
void pad_rows(const Call&, const Local& dst, const Local& src, Rows, uint32_t pitch, uint32_t left,
              uint32_t right, uint64_t filler);

template <typename T>
Rows padded_rows(const uint32_t* shape, bool padded) {
    constexpr uint32_t kPerBlock = 32 / sizeof(T);
    return {shape[0], shape[1], padded ? (shape[1] + kPerBlock - 1) / kPerBlock * kPerBlock : shape[1]};
}

}  // namespace ascendlab

// Each routine comes with and without a shared buffer. `Forms` gets that parameter, and how to pass it on.
#define ASCENDLAB_SHARED_PARAMETER() [[maybe_unused]] ascendlab::SharedBuffer shared,
#define ASCENDLAB_NO_PARAMETER()
#define ASCENDLAB_EITHER_SCRATCH(Forms, ...)                                \
    Forms(ASCENDLAB_SHARED_PARAMETER, shared.view().pointer(), __VA_ARGS__) \
        Forms(ASCENDLAB_NO_PARAMETER, nullptr, __VA_ARGS__)
// Some of the vendor's routines take that buffer by a reference that is not const.
#define ASCENDLAB_MUTABLE_PARAMETER() [[maybe_unused]] LocalTensor<uint8_t>&shared,
#define ASCENDLAB_EITHER_MUTABLE_SCRATCH(Forms, ...)                         \
    Forms(ASCENDLAB_MUTABLE_PARAMETER, shared.view().pointer(), __VA_ARGS__) \
        Forms(ASCENDLAB_NO_PARAMETER, nullptr, __VA_ARGS__)

#define ASCENDLAB_BROADCAST(Shared, scratch, Name)                                                  \
    template <typename T, int32_t Dims, int32_t Axis, bool isReuseSource = false>                   \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,       \
              const uint32_t* srcShape, Shared() ASCENDLAB_SITE) {                                  \
        ascendlab::broadcast({#Name, site}, dst.view(), src.view(), dstShape, srcShape, Dims, Axis, \
                             scratch);                                                              \
    }
#define ASCENDLAB_ROW_SUM(Shared, scratch, Name, ...)                                               \
    template <typename T, __VA_ARGS__>                                                              \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Shared() const Name##Params& p, \
              ASCENDLAB_SITE) {                                                                     \
        ascendlab::fold({#Name, site}, ascendlab::Fold::Name, dst.view(), src.view(),               \
                        {p.outter, p.n, p.inner}, true, scratch,                                    \
                        ascendlab::Fold::Name == ascendlab::Fold::Sum);                             \
    }
#define ASCENDLAB_FOLD(Shared, scratch, Name)                                                    \
    template <typename T, typename Axes, bool isReuseSource = false>                             \
    void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                      \
                      Shared() const uint32_t* srcShape, bool srcInnerPad, ASCENDLAB_SITE) {     \
        ascendlab::fold({"Reduce" #Name, site}, ascendlab::Fold::Name, dst.view(), src.view(),   \
                        ascendlab::padded_rows<T>(srcShape, srcInnerPad), Axes::value, scratch); \
    }
#define ASCENDLAB_CUMULATIVE_SUM(Shared, scratch, Name)                                                 \
    template <typename T, const CumSumConfig& Config = defaultCumSumConfig>                             \
    void Name(LocalTensor<T>& dst, LocalTensor<T>& lastRow, const LocalTensor<T>& src,                  \
              Shared() const CumSumInfo& shape, ASCENDLAB_SITE) {                                       \
        ascendlab::cumulative_sum({#Name, site}, dst.view(), lastRow.view(), src.view(), shape, Config, \
                                  scratch);                                                             \
    }
#define ASCENDLAB_PAD(Shared, ...)                                                                           \
    template <typename T>                                                                                    \
    void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, PadParams& p, Shared() PadTiling& t,      \
             ASCENDLAB_SITE) {                                                                               \
        ascendlab::pad_rows({"Pad", site}, dst.view(), src.view(), {t.srcHeight, t.srcOriWidth, t.srcWidth}, \
                            (t.srcWidth * sizeof(T) + 31) / 32 * 32 / sizeof(T), p.leftPad, p.rightPad,      \
                            ascendlab::bits_of(T(p.padValue)));                                              \
    }
#define ASCENDLAB_UNPAD(Shared, ...)                                                                        \
    template <typename T>                                                                                   \
    void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, UnPadParams& p,                        \
               Shared() UnPadTiling& t, ASCENDLAB_SITE) {                                                   \
        const uint32_t kept = t.srcWidth - p.rightPad;                                                      \
        ascendlab::pad_rows({"UnPad", site}, dst.view(), src.view(), {t.srcHeight, kept, t.srcWidth}, kept, \
                            0, 0, 0);                                                                       \
    }

namespace AscendC {

ASCENDLAB_EITHER_MUTABLE_SCRATCH(ASCENDLAB_BROADCAST, Broadcast)
ASCENDLAB_EITHER_MUTABLE_SCRATCH(ASCENDLAB_BROADCAST, BroadCast)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_ROW_SUM, Sum, int32_t reduceDim = -1, bool isReuseSource = false,
                         bool isBasicBlock = false)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_ROW_SUM, Mean, typename Accumulator = T, bool isReuseSource = false,
                         bool isBasicBlock = false, int32_t reduceDim = -1)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_FOLD, Sum)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_FOLD, Mean)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_FOLD, Max)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_FOLD, Min)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_FOLD, Prod)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_FOLD, Any)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_FOLD, All)
ASCENDLAB_EITHER_MUTABLE_SCRATCH(ASCENDLAB_CUMULATIVE_SUM, CumSum)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_PAD, )
ASCENDLAB_EITHER_MUTABLE_SCRATCH(ASCENDLAB_UNPAD, )

}  // namespace AscendC
