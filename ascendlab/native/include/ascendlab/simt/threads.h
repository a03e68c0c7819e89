// Threads: how a block of them starts, and what each knows of itself. The prelude includes this.
#pragma once

#include "ascendlab/launch.h"

struct dim3 {
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    unsigned x, y, z;
};

constexpr int32_t warpSize = 32;

#define LAUNCH_BOUND(threads) __launch_bounds__(threads)

namespace ascendlab::simt {

// Runs `body` once for each thread, and returns when all have ended.
void run_threads(dim3 threads, Body, const void* closure);
// The same for a kernel, whose launch gives the threads.
void run_launched_threads(Site, Body, const void* closure);

// The rewrite puts one of these at the top of each function that threads start in.
void limit_threads(const Call&, int most, int = 0);
void limit_registers(const Call&, int most);

// The rewrite calls this in place of `capture` for a kernel of threads. The closure may run in another
// process, where the address of a file's name differs, so `where` gives the kernel's line afresh.
template <typename Where, typename Closure>
void capture(Where where, const KernelInfo& info, std::initializer_list<Parameter> parameters,
             Closure closure) {
    if (inside_kernel()) return closure();
    ascendlab::capture(info, parameters,
                       [where, closure] { run_launched_threads(where(), run_closure<Closure>, &closure); });
}

inline int submit(Site site, dim3 grid, dim3 threads, size_t dynamic_bytes = 0, void* stream = nullptr) {
    const LaunchShape shape{{grid.x, grid.y, grid.z}, {threads.x, threads.y, threads.z}, dynamic_bytes};
    const __int128 blocks = __int128{grid.x} * grid.y * grid.z;
    return ascendlabLaunchKernel(
        describe_recorded(blocks > INT64_MAX ? INT64_MAX : blocks, site, false, shape), stream);
}

// Where a thread is in the program. The rewrite makes one for each pass of a loop, and for each call, on the
// way to a call that a warp makes together. `offset` is its place in the source.
class Step {
public:
    explicit Step(int offset);
    Step(const Step&) = delete;
    ~Step();
};

// The rewrite puts `within` around each `array[i]`, so that an index which reaches the next array is found.
void leaves_array(const Call&, int64_t offset, uint64_t bytes, uint64_t size);
void note_base(const volatile void* base, const volatile void* element);

template <typename Base, typename Element>
[[gnu::always_inline]] constexpr Element&& within(Call call, Base&& base, Element&& element) {
    using Array = std::remove_reference_t<Base>;
    if (__builtin_is_constant_evaluated()) return static_cast<Element&&>(element);
    if constexpr (std::extent_v<Array> > 0) {
        const uint64_t offset = (uint64_t)__builtin_addressof(element) - (uint64_t)&base;
        if (offset >= sizeof base) leaves_array(call, offset, sizeof element, sizeof base);
    } else if constexpr (std::is_pointer_v<std::decay_t<Base>>) {
        note_base(base, __builtin_addressof(element));
    }
    return static_cast<Element&&>(element);
}

// The rewrite puts `aligned` around each short vector that is reached through a pointer.
void refuse_misaligned(const Call&, const volatile void* address, uint32_t size);

template <typename Vector>
[[gnu::always_inline]] inline Vector&& aligned(Call call, Vector&& vector) {
    uint64_t address = (uint64_t)__builtin_addressof(vector);
    asm("" : "+r"(address));  // The compiler would take the answer from the type.
    if (address % alignof(Vector) != 0) refuse_misaligned(call, (void*)address, alignof(Vector));
    return static_cast<Vector&&>(vector);
}

// The rewrite puts this before each call that starts threads, whose list of arguments has no room for a line.
void note_start(const Call&);

}  // namespace ascendlab::simt

template <auto Function, typename... Args>
decltype(void(Function)) asc_vf_call(dim3 threads, Args&&... args) {
    auto closure = [&] { Function(args...); };
    ascendlab::simt::run_threads(threads, ascendlab::run_closure<decltype(closure)>, &closure);
}
