// Data types and formats as an AI CPU kernel names them.
#pragma once

#include <cstdint>

#include "graph/types.h"

#define AICPU_VISIBILITY

namespace aicpu {

#define ASCENDLAB_ENTRY(name, code) DT_##name = code,
enum DataType { ASCENDLAB_GE_DATA_TYPES(ASCENDLAB_ENTRY) DT_MAX, DT_BFLOAT16 = DT_BF16 };
#undef ASCENDLAB_ENTRY

#define ASCENDLAB_ENTRY(name, code) FORMAT_##name = code,
enum Format { ASCENDLAB_GE_FORMATS(ASCENDLAB_ENTRY) FORMAT_MAX = 0xff };
#undef ASCENDLAB_ENTRY

enum DeviceType { HOST, DEVICE };

inline int GetSizeByDataType(DataType type) {
    const int size = ge::GetSizeByDataType(static_cast<ge::DataType>(type));
    return size > ge::kDataTypeSizeBitOffset ? 1 : size;
}

}  // namespace aicpu
