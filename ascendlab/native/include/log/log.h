// The log and check macros of operator host code. As at CANN's default log level, only errors are shown.
#pragma once

#include <cinttypes>
#include <cstdarg>
#include <cstdio>

#include "exe_graph/runtime/shape.h"
#include "graph/ge_error_codes.h"
#include "graph/utils/type_utils.h"

namespace Ops::Base {

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }
inline std::string ToString(const gert::Shape& shape) {
    std::string text = "[";
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis)
        text += (axis ? ", " : "") + std::to_string(shape[axis]);
    return text + "]";
}

}  // namespace Ops::Base

namespace ascendlab {

// The format may be missing: the vendor's macros take an operator's name alone.
inline void log_error(const char* format = "", ...) {
    va_list values;
    va_start(values, format);
    std::fputs("[ERROR] ", stderr);
    std::vfprintf(stderr, format, values);
    std::fputc('\n', stderr);
    va_end(values);
}

}  // namespace ascendlab

#define ASCENDLAB_OP_LOG(shown, ...)                    \
    do {                                                \
        if (shown) ::ascendlab::log_error(__VA_ARGS__); \
    } while (false)

#define OP_LOGD(op, ...) ASCENDLAB_OP_LOG(false, __VA_ARGS__)
#define OP_LOGI(op, ...) ASCENDLAB_OP_LOG(false, __VA_ARGS__)
#define OP_LOGW(op, ...) ASCENDLAB_OP_LOG(false, __VA_ARGS__)
#define OP_LOGE(op, ...) ASCENDLAB_OP_LOG(true, __VA_ARGS__)

#define OP_CHECK_IF(condition, log, action) \
    do {                                    \
        if (condition) {                    \
            log;                            \
            action;                         \
        }                                   \
    } while (false)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null.", #pointer), return ge::GRAPH_FAILED)
