// Calls a kernel with arguments that Python packed, or that its `aclrtlaunch_` function was given.
#pragma once

#include <stddef.h>

#include <type_traits>
#include <utility>

namespace ascendlab {

// Each argument starts at a multiple of 16 bytes.
template <typename... Args>
constexpr size_t slot_offset(size_t index) {
    const size_t sizes[] = {sizeof(Args)..., 0};
    size_t offset = 0;
    for (size_t i = 0; i < index; ++i) offset += (sizes[i] + 15) / 16 * 16;
    return offset;
}

template <typename... Args, size_t... I>
void enter_indexed(void (*kernel)(Args...), [[maybe_unused]] char* packed, std::index_sequence<I...>) {
    kernel(*reinterpret_cast<std::decay_t<Args>*>(packed + slot_offset<std::decay_t<Args>...>(I))...);
}

template <typename... Args>
void enter(void (*kernel)(Args...), char* packed) {
    enter_indexed(kernel, packed, std::index_sequence_for<Args...>());
}

// A struct is given by its address, and a 16-bit float by its bits.
template <typename Parameter, typename Given>
Parameter from_host(const Given& given) {
    if constexpr (std::is_pointer_v<Parameter>)
        return (Parameter)given;
    else if constexpr (std::is_pointer_v<Given>)
        return *static_cast<const Parameter*>(given);
    else
        return reinterpret_cast<const Parameter&>(given);
}

template <typename... Args, typename... Given>
void call_from_host(void (*kernel)(Args...), Given... given) {
    kernel(from_host<std::decay_t<Args>>(given)...);
}

}  // namespace ascendlab
