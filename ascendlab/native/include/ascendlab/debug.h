// Printing and asserting from a kernel.
#pragma once

#include <assert.h>
#include <stdio.h>

#include "ascendlab/tensors.h"

// As in CANN, ASCENDC_DUMP=0 takes printing and `assert` out of device code.
#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
#define ASCENDLAB_PRINTS false
#else
#define ASCENDLAB_PRINTS true
#endif

namespace ascendlab {

// Traces a core's `printf`. Gives the format to print with, which is empty if printing is off.
const char* format_to_print(const Call&, const char* format, bool is_on);

// The rewrite puts this around the format of each `printf` in device code. Each source has its own switch.
[[gnu::always_inline]] static inline const char* device_format(Site site, const char* format) {
    return format_to_print({"printf", site}, format, ASCENDLAB_PRINTS);
}

// `stops` is false for ASSERT, which a device ignores.
void assertion_failed(const Call&, const char* condition, bool stops);
void dump(const Call&, const Local&, uint32_t label, uint32_t count, const AscendC::ShapeInfo&);
void dump(const Call&, const Global&, uint32_t label, uint32_t count, const AscendC::ShapeInfo&);

template <typename T>
constexpr bool kIsNarrowFloat = std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>;

template <typename T>
auto printable(T value) {
    if constexpr (std::is_same_v<T, half>)
        return static_cast<double>(widen_half(value.bits));
    else if constexpr (std::is_same_v<T, bfloat16_t>)
        return static_cast<double>(widen_bfloat16(value.bits));
    else
        return value;
}

}  // namespace ascendlab

// A device's printf takes half for %f, which C's does not.
template <typename... Args, std::enable_if_t<(ascendlab::kIsNarrowFloat<Args> || ...), int> = 0>
int printf(const char* format, Args... args) {
    return ::printf(format, ascendlab::printable(args)...);
}

namespace ascendlab {
inline void print_reason() {}
template <typename... Args>
void print_reason(const char* format, Args... args) {
    ::printf(format, args..., 0);
}
}  // namespace ascendlab

namespace AscendC {

using ::printf;
template <typename... Args>
void PRINTF(const char* format, Args... args) {
    ascendlab::print_reason(format, args...);
}

#define ASCENDLAB_DUMP(Tensor)                                                                            \
    template <typename T>                                                                                 \
    void DumpTensor(const Tensor<T>& tensor, uint32_t label, uint32_t count, const ShapeInfo& shape = {}, \
                    ASCENDLAB_SITE) {                                                                     \
        if (ASCENDLAB_PRINTS) ascendlab::dump({"DumpTensor", site}, tensor.view(), label, count, shape);  \
    }                                                                                                     \
    template <typename T>                                                                                 \
    void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t label, uint32_t offset, uint32_t count,        \
                         ASCENDLAB_SITE) {                                                                \
        if (ASCENDLAB_PRINTS)                                                                             \
            ascendlab::dump({"DumpAccChkPoint", site}, tensor[offset].view(), label, count, {});          \
    }
ASCENDLAB_DUMP(LocalTensor)
ASCENDLAB_DUMP(GlobalTensor)

inline void Trap(ASCENDLAB_SITE) { ascendlab::assertion_failed({"Trap", site}, "false", true); }

}  // namespace AscendC

#define ASCENDLAB_CHECK(name, condition, stops, action) \
    ((condition)                                        \
         ? static_cast<void>(0)                         \
         : (action, ::ascendlab::assertion_failed({name, ::ascendlab::Site::here()}, #condition, stops)))
#ifdef ASCENDLAB_EMPTY_ASSERT
#define ASSERT(...)
#else
#define ASSERT(condition) ASCENDLAB_CHECK("ASSERT", condition, false, static_cast<void>(0))
#endif
#define ASCENDC_ASSERT(condition, ...) ASSERT(condition)
#undef assert
#if ASCENDLAB_PRINTS
#define ascendc_assert(condition, ...) \
    ASCENDLAB_CHECK("ascendc_assert", condition, true, ::ascendlab::print_reason(__VA_ARGS__))
#define assert(condition, ...) \
    ASCENDLAB_CHECK("assert", condition, true, ::ascendlab::print_reason(__VA_ARGS__))
#else
#define ascendc_assert(...)
#define assert(...)
#endif
