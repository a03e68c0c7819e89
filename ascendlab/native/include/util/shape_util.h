// The shape helpers of the vendor's open operator repositories. A size of -1 is unknown, and so is the rank
// of {-2}.
#pragma once

#include "log/log.h"
#include "register/op_impl_registry.h"

namespace Ops::Base {

inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{-2}; }
inline void SetUnknownRank(gert::Shape& shape) { shape = {-2}; }

inline bool IsUnknownShape(const gert::Shape& shape) {
    return std::count(&shape[0], &shape[0] + shape.GetDimNum(), -1) > 0;
}

inline void SetUnknownShape(int64_t rank, gert::Shape& shape) {
    if (rank >= 0) shape.SetScalar();
    for (int64_t axis = 0; axis < rank; ++axis) shape.AppendDim(-1);
}

template <typename Rank, typename Axis>
bool CheckAxisBounds(Rank rank, Axis axis) {
    const auto count = static_cast<int64_t>(rank), index = static_cast<int64_t>(axis);
    return index == 0 || (-count <= index && index < count);
}

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
    static const gert::Shape one = {1};
    return shape.IsScalar() ? one : shape;
}

inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
    std::vector<int64_t> sizes;  // The last axis comes first.
    for (const gert::Shape* shape : shapes) {
        if (IsUnknownRank(*shape)) return SetUnknownRank(*result), true;
    }
    for (const gert::Shape* shape : shapes) {
        const size_t rank = shape->GetDimNum();
        sizes.resize(std::max(sizes.size(), rank), 1);
        for (size_t back = 0; back < rank; ++back) {
            const int64_t size = shape->GetDim(rank - 1 - back);
            if (size == 1 || size == sizes[back]) continue;
            if (sizes[back] == 1 || sizes[back] == -1) {
                sizes[back] = size;
            } else if (size != -1) {
                OP_LOGE("", "The sizes %" PRId64 " and %" PRId64 " do not broadcast.", sizes[back], size);
                return false;
            }
        }
    }
    result->SetScalar();
    for (; !sizes.empty(); sizes.pop_back()) result->AppendDim(sizes.back());
    return !shapes.empty();
}

inline bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* result) {
    return BroadcastShape({first, second}, result);
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
    std::vector<const gert::Shape*> shapes;
    for (size_t i = 0; i < inputs; ++i) {
        shapes.push_back(context->GetInputShape(i));
        OP_CHECK_NULL_WITH_CONTEXT(context, shapes.back());
    }
    gert::Shape* output = context->GetOutputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, output);
    return BroadcastShape(shapes, output) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
    return InferShape4Broadcast(context, 2);
}

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
    return InferShape4Broadcast(context, 1);
}

}  // namespace Ops::Base
