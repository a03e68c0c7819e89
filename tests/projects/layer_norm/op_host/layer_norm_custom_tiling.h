#pragma once

#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(LayerNormCustomTilingData)
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF(uint32_t, columns);
TILING_DATA_FIELD_DEF(uint32_t, batch);  // Rows in UB at once.
TILING_DATA_FIELD_DEF(uint32_t, pitch);  // Elements of UB for a row, or for a piece of a long one.
TILING_DATA_FIELD_DEF(uint32_t, scratchBytes);
TILING_DATA_FIELD_DEF(float, epsilon);
TILING_DATA_FIELD_DEF_STRUCT(LayerNormSeparateTiling, whole);
TILING_DATA_FIELD_DEF_STRUCT(LayerNormSeparateTiling, single);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(LayerNormCustom, LayerNormCustomTilingData)
}  // namespace optiling
