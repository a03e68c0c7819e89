// The shape that the host's tiling helpers take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "graph/types.h"

namespace ge {

class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t axis) const { return axis < dims_.size() ? dims_[axis] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }
    int64_t GetShapeSize() const {
        int64_t elements = !dims_.empty();
        for (const int64_t size : dims_) elements = size < 0 || elements < 0 ? -1 : elements * size;
        return elements;
    }

private:
    std::vector<int64_t> dims_;
};

}  // namespace ge
