// Rounding helpers of the vendor's open operator repositories. A divisor of 0 gives the value back.
#pragma once

#include <type_traits>

namespace Ops::Base {

template <typename T, typename = typename std::enable_if<std::is_integral<T>::value>::type>
constexpr T FloorDiv(T value, T divisor) {
    return divisor == 0 ? value : value / divisor;
}

template <typename T, typename = typename std::enable_if<std::is_integral<T>::value>::type>
constexpr T CeilDiv(T value, T divisor) {
    return divisor == 0 ? value : value / divisor + (value % divisor != 0 && (value > 0) == (divisor > 0));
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
