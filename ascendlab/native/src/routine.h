// What the high-level routines share: each counts as one vector instruction that stands for several.
#pragma once

#include <cstring>

#include "vector.h"

namespace ascendlab {

class RoutineInstruction : public VectorInstruction {
public:
    // A device would sweep `passes` times over the `count` elements.
    RoutineInstruction(const Call& call, DType type, uint64_t count, uint32_t passes)
        : VectorInstruction(call, counted(count), type) {
        describe(type, repeats * passes, elements);
    }

    // A checked operand of `count` elements, recorded as read, or as written, from end to end.
    Operand source(const Local& tensor, Role role, int argument, uint64_t count) {
        const uint64_t bytes = ceil_div(count * bits_in(tensor.type), 8);
        const Operand result = operand(tensor, {role, argument, bytes, kBlock});
        read(result, 0, bytes);
        return result;
    }
    Operand result(const Local& tensor, int argument, uint64_t count) {
        const uint64_t bytes = ceil_div(count * bits_in(tensor.type), 8);
        const Operand result =
            operand(tensor, {argument == 0 ? Role::Destination : Role::Other, argument, bytes, kBlock});
        write(result, 0, bytes);
        return result;
    }

    // Call it first, so that a source which shares the scratch space is spoilt as on a device.
    void use_scratch(const Local* shared, int argument, uint32_t least) {
        if (least == 0) return;
        if (shared == nullptr) return require_spare_ub(*this, least);
        const uint64_t used = std::min<uint64_t>(shared->size, kBlock);
        const Operand scratch = operand(*shared, {Role::Other, argument, used});
        if (shared->size < least)
            fault("routine/small-scratch")
                .number("argument", argument)
                .number("size", shared->size)
                .number("needed", least)
                .report();
        write(scratch, 0, used);
        std::memset(scratch.junk(), junk_tag(JunkOrigin::Scratch, site), used);
    }
};

// Moves bytes, with their junk tags, between operands whose access is already recorded.
inline void move(const Operand& dst, uint64_t to, const Operand& src, uint64_t from, uint64_t bytes) {
    std::memmove(dst.data(to), src.data(from), bytes);
    std::memmove(dst.junk(to), src.junk(from), bytes);
}

}  // namespace ascendlab
