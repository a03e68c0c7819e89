// How a kernel gets from the host to the cores.
//
// ascendlab wraps the body of each __global__ function in a closure and hands it to `capture`. Calling the
// function on the host therefore runs nothing: it records the body with its arguments. `k<<<a, b, c>>>(x)`
// becomes `k(x), submit(a, b, c)`, which gives that record to the runtime.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <initializer_list>
#include <type_traits>

#include "ascendlab/site.h"

// The runtime's entry point. It takes the text that `describe_recorded` returns.
extern "C" int ascendlabLaunchKernel(const char* description, void* stream);

namespace ascendlab {

struct KernelInfo {
    const char* name;
    Site site;
    int cubes_per_block;
    int vectors_per_block;
    const char* built_for;
};

struct Parameter {
    template <typename T>
    Parameter(const char* name, const T& value) : name(name) {
        if constexpr (std::is_pointer_v<T>) pointer = reinterpret_cast<uintptr_t>(value);
    }
    const char* name;
    uint64_t pointer = 0;
};

const void* if_mapped(const volatile void*);

// A pointer inside an argument. Null if it is private, missing from this instance of a template, or wild.
template <typename T, typename Read>
auto member_of(const T& value, Read read, int) -> decltype(if_mapped(read(value))) {
    return if_mapped(read(value));
}
template <typename T, typename Read>
const void* member_of(const T&, Read, long) {
    return nullptr;
}

using Body = void (*)(const void* closure);
using Runtime =
    void (*)(const char* description);  // Hears of a kernel that was recorded and never submitted.

bool inside_kernel();
void record_kernel(const KernelInfo&, std::initializer_list<Parameter>, Body, const void* closure,
                   size_t size, Runtime);

// What `<<<>>>` says besides the number of blocks. Only a kernel of threads has the first two.
struct LaunchShape {
    uint32_t grid[3] = {}, threads[3] = {};
    uint64_t dynamic_ub_bytes = ~0ULL;  // Unless it is said, all that is free.
};

// The recorded kernel as the runtime reads it: JSON, valid until this thread records another.
const char* describe_recorded(int64_t blocks, Site, bool cpu_debug, const LaunchShape& = {});

template <typename Closure>
void run_closure(const void* closure) {
    Closure own = *static_cast<const Closure*>(closure);  // Each core may change its copy of the arguments.
    own();
}

template <typename Closure>
void capture(const KernelInfo& info, std::initializer_list<Parameter> parameters, Closure closure) {
    if (inside_kernel()) return closure();
    record_kernel(info, parameters, run_closure<Closure>, &closure, sizeof closure,
                  [](const char* description) { ascendlabLaunchKernel(description, nullptr); });
}

struct LoopProgress {
    uint64_t operations = 0;  // That plain C++ has done since the library last looked.
    Site latest = Site::here("", 0);
    volatile int is_late = 0;  // The time limit has passed.
};
extern LoopProgress loop_progress;
void note_late_pass(Site, int depth);

[[gnu::always_inline]] inline void count_pass_now(Site loop, int operations, int depth) {
    loop_progress.operations += operations;
    loop_progress.latest = loop;
    if (loop_progress.is_late) note_late_pass(loop, depth);
}
// The rewrite puts this in each loop of device code. `depth` is the most loops that can be around it.
[[gnu::always_inline]] constexpr bool count_pass(Site loop, int operations, int depth) {
    if (!__builtin_is_constant_evaluated()) count_pass_now(loop, operations, depth);
    return false;
}

void note_wrap(Site, uint64_t given, int bits);

// The rewrite puts this around an integer that device code converts to uint8_t or uint16_t.
template <typename T>
[[gnu::always_inline]] constexpr T about_to_narrow(Site site, int bits, T value) {
    if constexpr (std::is_integral_v<T>) {
        if (!__builtin_is_constant_evaluated() && value > 0 && uint64_t(value) >> bits != 0)
            note_wrap(site, value, bits);
    }
    return value;
}

// The middle argument is a size of dynamic UB, or in older code a reserved pointer.
template <typename Size = int>
int submit(Site site, int64_t blocks, Size size = 0, void* stream = nullptr) {
    LaunchShape shape{{}, {}, 0};
    if constexpr (std::is_arithmetic_v<Size>) shape.dynamic_ub_bytes = size;
    return ascendlabLaunchKernel(describe_recorded(blocks, site, false, shape), stream);
}

}  // namespace ascendlab
