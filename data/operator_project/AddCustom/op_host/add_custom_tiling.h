#pragma once

#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(AddCustomTilingData)
TILING_DATA_FIELD_DEF(uint32_t, totalLength);  // elements in all
TILING_DATA_FIELD_DEF(uint32_t, blockLength);  // elements for each core; the last may get fewer
TILING_DATA_FIELD_DEF(uint32_t, tileLength);   // elements in one buffer
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(AddCustom, AddCustomTilingData)
}  // namespace optiling
