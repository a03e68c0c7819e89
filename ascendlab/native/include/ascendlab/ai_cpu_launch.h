// `kernel<<<1, 0, stream>>>(...)` for an AI CPU kernel. The rewrite puts `OnAiCpu<kernel>{...}` for its name.
#pragma once

#include "ascendlab/launch.h"

namespace ascendlab {

void assertion_failed(const Call&, const char* condition, bool stops);

// It is recorded, queued and run like an AI Core kernel, but nothing watches its accesses.
template <auto Kernel>
struct OnAiCpu {
    static constexpr size_t kMostBytes = 32 << 10;

    template <typename... Args>
    void operator()(Args... args) const {
        if constexpr (std::is_invocable_v<decltype(Kernel), Args...>)
            capture(info, {}, [=] { Kernel(args...); });
        else
            with_copy_of(args...);
    }

    // The older form takes the address of a struct and its size.
    void with_copy_of(const void* args, size_t size) const {
        struct {
            alignas(16) char at[kMostBytes];
        } copy{};
        __builtin_memcpy(copy.at, args, size < kMostBytes ? size : kMostBytes);
        capture(info, {}, [=, site = info.site]() mutable {
            if (size > kMostBytes) assertion_failed({"C++", site}, "argsSize <= 32768", true);
            Kernel(copy.at);
        });
    }

    KernelInfo info;
};

}  // namespace ascendlab
