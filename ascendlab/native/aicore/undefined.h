// Undefined data. Every byte of a core's memory has a tag: 0 if it is defined, else where the data came from.
// Tags follow the data through instructions, and are reported only when they reach global memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "fault.h"

namespace ascendlab {

using UndefinedTag = uint8_t;
constexpr UndefinedTag kUnassigned = 1;   // Memory that no buffer or tensor has claimed.
constexpr UndefinedTag kComputed = 0x80;  // Set once an instruction has computed with it.

enum class UndefinedOrigin : uint8_t {
    Unwritten,
    CopyPadding,
    GlobalUnwritten,
    GlobalOverrun,
    Scratch,
    AfterCopy,
    UnsetRegister,
    LoadOverrun,
    EarlyLoad
};

UndefinedTag undefined_tag(UndefinedOrigin, SiteId);
bool is_unwritten(UndefinedTag);

// The highest tag among `size` bytes, which is 0 when all are defined.
inline UndefinedTag highest_tag(const UndefinedTag* tags, size_t size) {
    UndefinedTag worst = 0;
    for (size_t i = 0; i < size; ++i) worst = tags[i] > worst ? tags[i] : worst;
    return worst;
}

// The tag of a result that `user` computed from data tagged `tag`.
UndefinedTag computed_from(UndefinedTag tag, SiteId user);

// Adds the places where the undefined data arose and where it was first used.
Fault& with_origin(Fault&&, UndefinedTag);

// The scalar unit has no tags, so undefined data is followed through it by value: from a GetValue to the next
// call that is given those very bits. Undefined data that goes elsewhere is reported at the GetValue.
void note_undefined_scalar(SiteId, uint64_t bits, UndefinedTag);
UndefinedTag tag_of_scalar(uint64_t bits);
void settle_undefined_scalar();

}  // namespace ascendlab
