// The last two template arguments of a Matmul: the kernel's own copies, and which tiles are computed.
#pragma once

#include "ascendlab/tensors.h"

namespace ascendlab {

// Each moves one piece. The last two arguments are what SetUserDefInfo and SetSelfDefineData were given.
using TileWriter = void (*)(const __gm__ void*, const AscendC::LocalTensor<int8_t>&, const void*, uint64_t,
                            uint64_t);
using TileReader = void (*)(const AscendC::LocalTensor<int8_t>&, const __gm__ void*, int, int, int, int,
                            uint64_t, uint64_t);

enum class MatmulTiles { All, Upper, Lower, HalfOfRows, HalfOfColumns, Unknown };

}  // namespace ascendlab

namespace AscendC {

template <ascendlab::TileWriter Out = nullptr, ascendlab::TileReader A = nullptr,
          ascendlab::TileReader B = nullptr>
struct MatmulCallBackFunc {
    static constexpr ascendlab::TileWriter DataCopyOutPtr = Out;
    static constexpr ascendlab::TileReader CopyA1Ptr = A, CopyB1Ptr = B;
};

// What the callback for C is told of its tile.
struct DataCopyOutParams {
    uint8_t quantMode = 0;
    uint16_t cBurstNum = 0, burstLen = 0, srcStride = 0;
    uint32_t dstStride = 0;
    uint16_t oriNSize = 0;
    bool enUnitFlag = false;
    uint64_t quantScalar = 0;
    int curM = 0, curN = 0;
    uint64_t cbufWorkspaceAddr = 0;
};

namespace Impl {

constexpr int32_t QUEUE_DEPTH = 1, DB_FACTOR = 2;

namespace Detail {
#define ASCENDLAB_POLICY_PARAMETERS const auto&, typename, typename, typename, typename, typename
#define ASCENDLAB_POLICY(Name, which)                                \
    template <ASCENDLAB_POLICY_PARAMETERS>                           \
    struct Name {                                                    \
        using Self = Name;                                           \
        static constexpr auto tiles = ascendlab::MatmulTiles::which; \
    };
ASCENDLAB_POLICY(MatmulPolicy, All)
ASCENDLAB_POLICY(NBuffer33MatmulPolicy, All)  // It changes only what stays in L1.
ASCENDLAB_POLICY(TrianUpperMatmulPolicy, Upper)
ASCENDLAB_POLICY(TrianLowerMatmulPolicy, Lower)
#if ASCENDLAB_EXTENDS_CUBE_API
ASCENDLAB_POLICY(SplitMMatmulPolicy, HalfOfRows)
ASCENDLAB_POLICY(SplitNMatmulPolicy, HalfOfColumns)
#endif
}  // namespace Detail

}  // namespace Impl
}  // namespace AscendC

namespace ascendlab {

// A policy that is derived from one of these replaces parts of the vendor's code, which we do not have.
template <typename Policy>
constexpr MatmulTiles kTilesOf =
    std::is_same_v<Policy, typename Policy::Self> ? Policy::tiles : MatmulTiles::Unknown;

}  // namespace ascendlab
