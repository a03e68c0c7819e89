// Looks things up in the tables of ascendlab/spec, for the chip of this launch.
#pragma once

#include "generated/tables.h"
#include "request.h"
#include "values.h"

namespace ascendlab {

inline const Architecture& architecture() { return kArchitectures[request.chip.architecture]; }
constexpr const InstructionRow& row_of(Op op) { return kInstructions[static_cast<int>(op)]; }

// `special` asks for the case that the row sets apart, such as `Compare` in mode EQ.
inline TypeSet types_of(Op op, bool special = false) {
    return TypeSet::from_bits(
        (special ? row_of(op).special_types : row_of(op).types)[request.chip.architecture]);
}
inline bool chip_has(Op op) { return !types_of(op).empty(); }

constexpr TypeSet types_on_any_chip(Op op) {
    uint32_t bits = 0;
    for (uint32_t each : row_of(op).types) bits |= each;
    return TypeSet::from_bits(bits);
}

}  // namespace ascendlab
