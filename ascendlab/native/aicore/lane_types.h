// The types of an instruction whose form with a count takes more of them than its forms with a mask.
#pragma once

#include "vector.h"

namespace ascendlab {

inline void report_needs_count(const Instruction& instruction, DType type) {
    instruction.fault("unsupported/type-needs-count").text("type", type_name(type)).report();
}

// For an operand whose type is not the one that the instruction's row lists.
inline void require_operand_type(const Instruction& instruction, int argument, DType type, TypeSet allowed) {
    if (allowed.has(type)) return;
    const std::string names = allowed.names();
    instruction.fault("unsupported/operand-type")
        .number("argument", argument)
        .text("type", type_name(type))
        .text("allowed", names.c_str())
        .stop();
}

inline void require_lane_type(Instruction& instruction, const Lanes& lanes, DType type) {
    const TypeSet with_count = types_of(instruction.op, /*special=*/true);
    if (lanes.form == Lanes::Form::Count) return instruction.require_type(type, with_count);
    if (with_count.has(type) && !types_of(instruction.op).has(type) && !architecture().limits_are_doubtful)
        return report_needs_count(instruction, type);
    instruction.require_type(type);
}

}  // namespace ascendlab
