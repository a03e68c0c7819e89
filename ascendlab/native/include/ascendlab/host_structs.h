// The routines' tiling structs as the host's classes, and what the functions that fill them share.
#pragma once

#include <algorithm>

#include "ascendlab/routine_structs.h"
#include "graph/tensor.h"
#include "register/tilingdata_base.h"

#define ASCENDLAB_HOST_FIELD(name) TILING_DATA_FIELD_DEF(uint32_t, name)
#define ASCENDLAB_HOST_STRUCT(Name, FIELDS) \
    BEGIN_TILING_DATA_DEF(Name) FIELDS(ASCENDLAB_HOST_FIELD, TILING_DATA_FIELD_DEF) END_TILING_DATA_DEF
namespace optiling {
ASCENDLAB_ROUTINE_STRUCTS(ASCENDLAB_HOST_STRUCT)
}

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC

namespace ascendlab {

// A tiling function's result: the struct of either namespace, `optiling` or `AscendC::tiling`.
template <typename Plain, typename Host>
class TilingResult {
public:
    TilingResult(Plain& plain) : plain_(&plain) {}
    TilingResult(Host& host) : host_(&host) {}
    void set(const Plain& value) const {
        if (plain_ != nullptr) *plain_ = value;
        if (host_ != nullptr) host_->AscendlabLoad(&value);
    }

private:
    Plain* plain_ = nullptr;
    Host* host_ = nullptr;
};

inline uint32_t last_axis(const ge::Shape& shape) {
    return std::max<int64_t>(1, shape.GetDim(shape.GetDimNum() - 1));
}
inline uint32_t row_count(const ge::Shape& shape) { return shape.GetShapeSize() / last_axis(shape); }
constexpr uint32_t whole_blocks(uint32_t elements, uint32_t element) {
    return (elements * element + 31) / 32 * 32 / element;
}

}  // namespace ascendlab

#define ASCENDLAB_RESULT(Name) ::ascendlab::TilingResult<::AscendC::tiling::Name, ::optiling::Name>
