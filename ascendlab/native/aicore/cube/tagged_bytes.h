// What the cube unit's copies move.
#pragma once

#include <cstring>

#include "unit.h"

namespace ascendlab {

// Bytes and their undefined tags, which always move together.
struct Bytes {
    Bytes operator+(uint64_t offset) const { return {data + offset, tags + offset}; }
    uint8_t* data;
    UndefinedTag* tags;
};

inline Bytes bytes_of(const Operand& operand) { return {operand.data(), operand.undefined_tags()}; }

inline void move(Bytes to, Bytes from, size_t size) {
    std::memcpy(to.data, from.data, size);
    std::memcpy(to.tags, from.tags, size);
    note_copy(to.data, from.data, size);
}

}  // namespace ascendlab
