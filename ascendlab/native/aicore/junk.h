// Undefined data. Every byte of a core's memory has a tag: 0 if it is defined, else where the junk came from.
// Tags follow the data through instructions, and are reported only when they reach global memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "fault.h"

namespace ascendlab {

using JunkTag = uint8_t;
constexpr JunkTag kUnassigned = 1;   // Memory that no buffer or tensor has claimed.
constexpr JunkTag kComputed = 0x80;  // Set once an instruction has computed with it.

enum class JunkOrigin : uint8_t {
    Unwritten,
    CopyPadding,
    GlobalUnwritten,
    GlobalOverrun,
    Scratch,
    AfterCopy
};

JunkTag junk_tag(JunkOrigin, SiteId);
bool is_unwritten(JunkTag);

// The highest tag among `size` bytes, which is 0 when all are defined.
inline JunkTag worst_junk(const JunkTag* tags, size_t size) {
    JunkTag worst = 0;
    for (size_t i = 0; i < size; ++i) worst = tags[i] > worst ? tags[i] : worst;
    return worst;
}

// The tag of a result that `user` computed from data tagged `tag`.
JunkTag computed_from(JunkTag tag, SiteId user);

// Adds the places where the junk arose and where it was first used.
Fault& with_origin(Fault&&, JunkTag);

// The scalar unit has no tags, so junk is followed through it by value: from a GetValue to the next call
// that is given those very bits. Junk that goes elsewhere is reported at the GetValue.
void note_scalar_junk(SiteId, uint64_t bits, JunkTag);
JunkTag scalar_junk(uint64_t bits);
void settle_scalar_junk();

}  // namespace ascendlab
