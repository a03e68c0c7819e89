// Finds, for an element of a broadcast result, the elements of the two operands.
#pragma once

#include <algorithm>

#include "../cpu_context.h"

namespace aicpu {

enum class BcastShapeType { SAME_SHAPE, X_ONE_ELEMENT, Y_ONE_ELEMENT, DIFF_SHAPE };

class Bcast {
public:
    Bcast(const std::vector<int64_t>& x, const std::vector<int64_t>& y) : x_(x), y_(y) {
        const size_t rank = std::max(x.size(), y.size());
        x_.insert(x_.begin(), rank - x.size(), 1);
        y_.insert(y_.begin(), rank - y.size(), 1);
        for (size_t axis = 0; axis < rank; ++axis) {
            valid_ &= x_[axis] == y_[axis] || x_[axis] == 1 || y_[axis] == 1;
            result_.push_back(x_[axis] == 1 ? y_[axis] : x_[axis]);
            xRepeats_.push_back(x_[axis] == 1 ? y_[axis] : 1);
            yRepeats_.push_back(y_[axis] == 1 ? x_[axis] : 1);
        }
    }

    bool IsValid() const { return valid_; }
    const std::vector<int64_t>& ResultShape() const { return result_; }
    const std::vector<int64_t>& XReshape() const { return x_; }
    const std::vector<int64_t>& YReshape() const { return y_; }
    const std::vector<int64_t>& XBcast() const { return xRepeats_; }
    const std::vector<int64_t>& YBcast() const { return yRepeats_; }
    int64_t GetBroadcastXIndex(int64_t index) const { return IndexIn(x_, index); }
    int64_t GetBroadcastYIndex(int64_t index) const { return IndexIn(y_, index); }

private:
    int64_t IndexIn(const std::vector<int64_t>& shape, int64_t index) const {
        int64_t found = 0, stride = 1;
        for (size_t axis = shape.size(); axis-- > 0;) {
            found += index % shape[axis] * stride;
            stride *= shape[axis];
            index /= result_[axis];
        }
        return found;
    }

    std::vector<int64_t> x_, y_, result_, xRepeats_, yRepeats_;
    bool valid_ = true;
};

}  // namespace aicpu
