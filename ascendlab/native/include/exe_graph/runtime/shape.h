#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace gert {

class Shape {
public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;

    Shape() = default;
    Shape(const std::initializer_list<int64_t>& dims) {
        for (const int64_t dim : dims) AppendDim(dim);
    }

    bool operator==(const Shape& other) const {
        return rank_ == other.rank_ && std::equal(dims_, dims_ + std::min(rank_, kMaxDimNum), other.dims_);
    }
    bool operator!=(const Shape& other) const { return !(*this == other); }

    int64_t GetShapeSize() const {
        int64_t elements = 1;
        for (size_t axis = 0; axis < rank_; ++axis) {
            if (__builtin_mul_overflow(elements, GetDim(axis), &elements)) return kInvalidDimValue;
        }
        return elements;
    }

    bool IsScalar() const { return rank_ == 0; }
    void SetScalar() { rank_ = 0; }
    size_t GetDimNum() const { return rank_; }
    void SetDimNum(size_t rank) { rank_ = rank; }

    int64_t GetDim(size_t axis) const { return axis < kMaxDimNum ? dims_[axis] : kInvalidDimValue; }
    const int64_t& operator[](size_t axis) const { return dims_[axis]; }
    int64_t& operator[](size_t axis) { return dims_[axis]; }

    void SetDim(size_t axis, int64_t size) {
        if (axis >= kMaxDimNum) return;
        dims_[axis] = size;
        rank_ = std::max(rank_, axis);  // As in CANN, this leaves `axis` itself outside: call SetDimNum.
    }
    Shape& AppendDim(int64_t size) {
        if (rank_ < kMaxDimNum) dims_[rank_++] = size;
        return *this;
    }

private:
    size_t rank_ = 0;
    int64_t dims_[kMaxDimNum] = {};
};

}  // namespace gert
