// ACLRT_LAUNCH_KERNEL(name)(blocks, stream, arguments...), for a host file that does not see the kernel.
#pragma once

#include <utility>

#include "ascendlab/launch.h"

namespace ascendlab {

// An argument in every form that its parameter might want. A struct is given by its address.
struct LaunchArgument {
    template <typename T>
    LaunchArgument(const T& value) {
        if constexpr (std::is_floating_point_v<T>)
            integer = static_cast<int64_t>(real = value);
        else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>)
            real = integer = static_cast<int64_t>(value);
        else if constexpr (std::is_class_v<T>)
            pointer = &value;
        else
            pointer = value;
    }
    template <typename T>
    T as() const {
        if constexpr (std::is_pointer_v<T>)
            return (T)pointer;
        else if constexpr (std::is_floating_point_v<T>)
            return real;
        else if constexpr (std::is_class_v<T>)
            return *static_cast<const T*>(pointer);
        else
            return static_cast<T>(integer);
    }
    const void* pointer = nullptr;
    int64_t integer = 0;
    double real = 0;
};

template <typename... Args, size_t... I>
void call_indexed(void (*kernel)(Args...), const LaunchArgument* given, std::index_sequence<I...>) {
    kernel(given[I].as<std::decay_t<Args>>()...);
}

template <typename... Args>
bool call_with(void (*kernel)(Args...), const LaunchArgument* given, size_t count) {
    if (count == sizeof...(Args)) call_indexed(kernel, given, std::index_sequence_for<Args...>());
    return count == sizeof...(Args);
}

struct NamedLaunch {
    template <typename... Args>
    uint32_t operator()(uint32_t blocks, void* stream, const Args&... arguments) const {
        const LaunchArgument given[] = {arguments..., 0};
        record(given, sizeof...(Args));
        return submit(site, blocks, 0, stream);
    }
    bool (*record)(const LaunchArgument*, size_t);
    Site site;
};

}  // namespace ascendlab

#define ASCENDLAB_DECLARE_LAUNCH(kernel) \
    extern "C" bool ascendlab_launch_##kernel(const ::ascendlab::LaunchArgument*, size_t)
#define ACLRT_LAUNCH_KERNEL(kernel) \
    ::ascendlab::NamedLaunch { ascendlab_launch_##kernel, ::ascendlab::Site::here() }
