#pragma once
#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(DistanceCustomTilingData)
TILING_DATA_FIELD_DEF(uint32_t, axes);             // after merging; axis 0 is the innermost
TILING_DATA_FIELD_DEF_ARR(uint32_t, 8, sizes);
TILING_DATA_FIELD_DEF_ARR(uint32_t, 8, xStrides);  // in elements; 0 where x is broadcast
TILING_DATA_FIELD_DEF_ARR(uint32_t, 8, yStrides);
TILING_DATA_FIELD_DEF(uint32_t, tileLength);
TILING_DATA_FIELD_DEF(uint32_t, tiles);
TILING_DATA_FIELD_DEF(uint32_t, tilesPerCore);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(DistanceCustom, DistanceCustomTilingData)
}  // namespace optiling
