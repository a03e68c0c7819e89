// Rounding helpers of the vendor's open operator repositories. A divisor of 0 gives the value back.
#pragma once

#include <type_traits>

namespace Ops::Base {

template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>>
constexpr T FloorDiv(T value, T divisor) {
    return divisor == 0 ? value : value / divisor;
}

template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>>
constexpr T CeilDiv(T value, T divisor) {
    if (divisor == 0) return value;
    return value / divisor + (value % divisor != 0 && (value > 0) == (divisor > 0));
}

template <typename T>
constexpr T FloorAlign(T value, T unit) {
    return FloorDiv(value, unit) * unit;
}

template <typename T>
constexpr T CeilAlign(T value, T unit) {
    return CeilDiv(value, unit) * unit;
}

}  // namespace Ops::Base
