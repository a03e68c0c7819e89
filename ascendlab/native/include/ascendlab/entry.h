// Calls a kernel with arguments that Python packed.
#pragma once

#include <stddef.h>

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

}  // namespace ascendlab
