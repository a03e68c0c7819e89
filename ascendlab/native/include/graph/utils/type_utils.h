// Sizes and names of data types and formats.
#pragma once

#include <string>

#include "graph/types.h"

namespace ge {

class TypeUtils {
public:
    static bool GetDataTypeLength(DataType type, uint32_t& bytes) {
        const int size = GetSizeByDataType(type);
        if (size > 0) bytes = static_cast<uint32_t>(size);
        return size > 0;
    }

    static std::string DataTypeToSerialString(DataType type) {
#define ASCENDLAB_ENTRY(name, code) \
    if (type == code) return "DT_" #name;
        ASCENDLAB_GE_DATA_TYPES(ASCENDLAB_ENTRY)
#undef ASCENDLAB_ENTRY
        return "UNDEFINED";
    }

    static std::string FormatToSerialString(Format format) {
#define ASCENDLAB_ENTRY(name, code) \
    if (format == code) return #name;
        ASCENDLAB_GE_FORMATS(ASCENDLAB_ENTRY)
#undef ASCENDLAB_ENTRY
        return "RESERVED";
    }
};

}  // namespace ge
