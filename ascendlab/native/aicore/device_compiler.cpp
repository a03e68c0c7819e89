// C++ that a host compiler accepts and the device's does not. Host code in the same file may use it.
#include "core.h"
#include "request.h"

namespace ascendlab {
namespace {

// The refusals are reported for Atlas A2 and the 310P; for the 310B nothing is known.
void refuse(const char* code, const char* what, void* return_address) {
    if (core == nullptr) return;
    const auto caller = reinterpret_cast<uintptr_t>(return_address) - 1;
    Fault(architecture().limits_are_doubtful ? "unsupported/doubtful-scalar" : code, site_id("", &caller, 1))
        .text("what", what)
        .report();
}

}  // namespace

void note_half_arithmetic() {
    refuse("unsupported/half", translatable("arithmetic on half"), __builtin_return_address(0));
}
void note_bfloat16_cast() {
    refuse("unsupported/bfloat16-cast", translatable("a cast of bfloat16_t"), __builtin_return_address(0));
}
void note_unsigned_cast() {
    refuse("unsupported/unsigned-cast", translatable("a cast between float and unsigned"),
           __builtin_return_address(0));
}
void note_host_maths(const char* name) {
    refuse("unsupported/host-maths", name, __builtin_return_address(0));
}
void note_double() { refuse("unsupported/double", "double", __builtin_return_address(0)); }

}  // namespace ascendlab
