// A Layout is a shape and its strides. It turns coordinates into an offset.
#pragma once

#include "ascendlab/tuple.h"

namespace AscendC {

#define ASCENDLAB_TUPLE(Name)                                     \
    template <typename... Types>                                  \
    using Name = Std::tuple<Types...>;                            \
    template <typename... Types>                                  \
    constexpr Name<Types...> Make##Name(const Types&... values) { \
        return {values...};                                       \
    }
ASCENDLAB_TUPLE(Shape)
ASCENDLAB_TUPLE(Stride)
ASCENDLAB_TUPLE(Coord)

}  // namespace AscendC

namespace ascendlab {

template <size_t Axis = 0, typename Sizes>
constexpr auto volume(const Sizes& sizes) {
    if constexpr (!AscendC::Std::is_tuple_v<Sizes>)
        return sizes;
    else if constexpr (Axis == AscendC::Std::tuple_size_v<Sizes>)
        return 1;
    else
        return volume(AscendC::Std::get<Axis>(sizes)) * volume<Axis + 1>(sizes);
}

// A single number for several axes is split among them, with the first varying fastest.
template <size_t Axis = 0, typename At, typename Sizes, typename Steps>
constexpr auto offset_of(const At& at, const Sizes& sizes, const Steps& steps) {
    using namespace AscendC::Std;
    if constexpr (!is_tuple_v<Sizes>) {
        return at * steps;
    } else {
        const auto& size = get<Axis>(sizes);
        const auto& step = get<Axis>(steps);
        constexpr bool is_last = Axis + 1 == tuple_size_v<Sizes>;
        if constexpr (is_tuple_v<At> && is_last)
            return offset_of(get<Axis>(at), size, step);
        else if constexpr (is_tuple_v<At>)
            return offset_of(get<Axis>(at), size, step) + offset_of<Axis + 1>(at, sizes, steps);
        else if constexpr (is_last)
            return offset_of(at, size, step);
        else
            return offset_of(at % volume(size), size, step) +
                   offset_of<Axis + 1>(at / volume(size), sizes, steps);
    }
}

}  // namespace ascendlab

namespace AscendC {

template <typename Sizes, typename Steps>
class Layout {
public:
    constexpr Layout(const Sizes& shape = {}, const Steps& stride = {}) : shape_(shape), stride_(stride) {}
    constexpr const Sizes& GetShape() const { return shape_; }
    constexpr const Steps& GetStride() const { return stride_; }
    template <size_t First, size_t... Others>
    constexpr auto GetShape() const {
        return Std::make_tuple(Std::get<First>(shape_), Std::get<Others>(shape_)...);
    }
    template <size_t First, size_t... Others>
    constexpr auto GetStride() const {
        return Std::make_tuple(Std::get<First>(stride_), Std::get<Others>(stride_)...);
    }
    template <typename At>
    constexpr auto operator()(const At& at) const {
        return ascendlab::offset_of(at, shape_, stride_);
    }

private:
    Sizes shape_;
    Steps stride_;
};

template <typename Sizes, typename Steps>
constexpr Layout<Sizes, Steps> MakeLayout(const Sizes& shape, const Steps& stride) {
    return {shape, stride};
}
template <typename At, typename Sizes, typename Steps>
constexpr auto Crd2Idx(const At& at, const Sizes& shape, const Steps& stride) {
    return ascendlab::offset_of(at, shape, stride);
}
template <typename At, typename Sizes, typename Steps>
constexpr auto Crd2Idx(const At& at, const Layout<Sizes, Steps>& layout) {
    return layout(at);
}

}  // namespace AscendC
