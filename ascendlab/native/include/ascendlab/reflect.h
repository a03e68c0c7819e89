// Describes a kernel's parameters, and calls it with arguments that Python packed.
#pragma once

#include <stddef.h>

#include <utility>

#include "ascendlab/numbers.h"

namespace ascendlab {

// Prints one row of a signature: depth 0 is a parameter, and a struct's fields follow it one deeper.
void describe_value(int depth, const char* name, DType, bool pointer, size_t offset, size_t size,
                    size_t count);

struct Depth {
    int value;
};

// The build adds an overload for each struct in the source; these are found through `Depth`.
inline void describe_fields(Depth, const volatile void*) {}

template <typename T>
constexpr DType scalar_dtype() {
    if constexpr (std::is_enum_v<T>)
        return dtype_of<std::underlying_type_t<T>>();
    else if constexpr (std::is_void_v<T>)
        return DType::Other;
    else
        return dtype_of<T>();
}

template <typename T>
void describe(int depth, const char* name, size_t offset) {
    using Element = std::remove_all_extents_t<T>;
    using Target = std::remove_cv_t<std::remove_pointer_t<Element>>;
    if constexpr (std::is_class_v<Target> || std::is_arithmetic_v<Target> || std::is_enum_v<Target>) {
        // A pointer to a struct is described by that struct, so that Python can fill one.
        describe_value(depth, name, scalar_dtype<Target>(), std::is_pointer_v<Element>, offset,
                       sizeof(Target), std::is_array_v<T> ? sizeof(T) / sizeof(Element) : 0);
        if (depth == 0 || !std::is_pointer_v<Element>) {
            describe_fields(Depth{depth + 1}, static_cast<Target*>(nullptr));
        }
    } else {
        describe_value(depth, name, DType::Other, std::is_pointer_v<Element>, offset, 1, 0);
    }
}

// Each argument starts at a multiple of 16 bytes.
template <typename... Args>
constexpr size_t slot_offset(size_t index) {
    const size_t sizes[] = {sizeof(Args)..., 0};
    size_t offset = 0;
    for (size_t i = 0; i < index; ++i) offset += (sizes[i] + 15) / 16 * 16;
    return offset;
}

template <typename... Args, size_t... I>
void enter_indexed(void (*kernel)(Args...), char* packed, std::index_sequence<I...>) {
    if (packed == nullptr) {
        (describe<std::decay_t<Args>>(0, "", slot_offset<std::decay_t<Args>...>(I)), ...);
    } else {
        kernel(*reinterpret_cast<std::decay_t<Args>*>(packed + slot_offset<std::decay_t<Args>...>(I))...);
    }
}

// With no arguments to pass, prints the signature instead.
template <typename... Args>
void enter(void (*kernel)(Args...), char* packed) {
    enter_indexed(kernel, packed, std::index_sequence_for<Args...>());
}

}  // namespace ascendlab
