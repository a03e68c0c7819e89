// Data types and formats as host code names them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "graph/c_types.h"
#include "graph/ge_error_codes.h"

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;

#define ASCENDLAB_ENTRY(name, code) DT_##name = code,
enum DataType { ASCENDLAB_GE_DATA_TYPES(ASCENDLAB_ENTRY) DT_MAX };
#undef ASCENDLAB_ENTRY

#define ASCENDLAB_ENTRY(name, code) FORMAT_##name = code,
enum Format { ASCENDLAB_GE_FORMATS(ASCENDLAB_ENTRY) FORMAT_MAX = 0xff };
#undef ASCENDLAB_ENTRY

constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
constexpr int32_t kDataTypeSizeBitOffset = 1000;

// Bytes; for a type smaller than a byte, kDataTypeSizeBitOffset plus its bits; -1 if it has no size.
inline int GetSizeByDataType(DataType type) {
    switch (type) {
        case DT_BOOL:
        case DT_INT8:
        case DT_UINT8: return 1;
        case DT_FLOAT16:
        case DT_BF16:
        case DT_INT16:
        case DT_UINT16: return 2;
        case DT_FLOAT:
        case DT_INT32:
        case DT_UINT32:
        case DT_COMPLEX32: return 4;
        case DT_DOUBLE:
        case DT_INT64:
        case DT_UINT64:
        case DT_COMPLEX64: return 8;
        case DT_COMPLEX128: return 16;
        case DT_INT4: return kDataTypeSizeBitOffset + 4;
        case DT_UINT1: return kDataTypeSizeBitOffset + 1;
        default: return -1;
    }
}

inline int64_t GetSizeInBytes(int64_t elements, DataType type) {
    const int size = GetSizeByDataType(type);
    if (elements < 0 || size < 0) return -1;
    return size < kDataTypeSizeBitOffset ? elements * size
                                         : (elements * (size - kDataTypeSizeBitOffset) + 7) / 8;
}

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }

}  // namespace ge
