// Instructions that have two results.
#include "../overlap.h"
#include "../routine.h"
#include "ascendlab/vector950/arithmetic.h"
#include "ascendlab/vector950/lane_routines.h"
#include "ascendlab/vector950/reordering.h"

namespace ascendlab {
namespace {

// The trace has room for one result, so the instruction checks only that one by itself.
void check_second_result(const Instruction& instruction, const Operand& first, const Operand& second,
                         uint64_t bytes) {
    for (int slot = 1; slot < 3; ++slot) {
        if (instruction.event.memories[slot] == Hardware::UB)
            check_whole_overlap(instruction, {second.address, uint32_t(bytes), 0},
                                instruction.event.ranges[slot], 1 + slot);
    }
    if (first.address < second.address + bytes && second.address < first.address + bytes)
        instruction.fault("vector/results-overlap").report();
}

}  // namespace

void multiply_wide(const Call& call, const Local& low, const Local& high, const Local& first,
                   const Local& second, uint32_t count) {
    if (skips(call, CoreKind::Vector)) return;
    RoutineInstruction instruction(call, Op::Mull, first.type, count);
    instruction.require_type(first.type);
    if (count == 0) return;
    const Operand a = instruction.source(first, Role::First, 2, count),
                  b = instruction.source(second, Role::Second, 3, count);
    const Operand results[] = {instruction.result(low, 0, count), instruction.result(high, 1, count)};
    const uint64_t size = size_of(a);
    check_second_result(instruction, results[0], results[1], count * size);
    for (uint64_t at = 0; at < count * size; at += size) {
        int64_t left, right;
        load(first.type, a.data(at), &left, 1), load(first.type, b.data(at), &right, 1);
        const int64_t halves[] = {left * right, left * right >> 32};
        const UndefinedTag tag =
            computed_from(std::max(*a.undefined_tags(at), *b.undefined_tags(at)), instruction.site);
        for (int i = 0; i < 2; ++i) {
            store(first.type, &halves[i], results[i].data(at), 1);
            std::memset(results[i].undefined_tags(at), tag, size);
        }
    }
    for (int i = 0; records_flows && i < 2; ++i)
        record_result(results[i].data(), first.type, count,
                      {{a.data(), first.type, 0}, {b.data(), first.type, 1}});
}

void sine_and_cosine(const Call& call, const Local& sines, const Local& cosines, const Local& from,
                     const Local* scratch, uint32_t count) {
    if (skips(call, CoreKind::Vector)) return;
    RoutineInstruction instruction(call, Op::SinCos, from.type, count);
    instruction.require_type(from.type);
    if (count == 0) return;
    if (scratch != nullptr && scratch->size != 0) instruction.operand(*scratch, {Role::Other, 3, 0});
    const Values angles = instruction.read_values(from, Role::First, 2, count);
    const Operand results[] = {instruction.result(sines, 0, count), instruction.result(cosines, 1, count)};
    check_second_result(instruction, results[0], results[1], count * size_of(results[0]));
    for (int i = 0; i < 2; ++i) {
        Values values = angles;
        for (Tagged& each : values) each.value = i == 0 ? std::sin(each.value) : std::cos(each.value);
        instruction.put(results[i], 0, values.data(), count);
        if (records_flows)
            record_result(results[i].data(), from.type, count,
                          {{results[i].memory->data + from.address, from.type}});
    }
}

void interleave(const Call& call, bool separates, const Local& dst0, const Local& dst1, const Local& first,
                const Local* second, int64_t count) {
    if (skips(call, CoreKind::Vector)) return;
    const uint64_t each = std::max<int64_t>(0, second != nullptr ? count : count / 2);
    RoutineInstruction instruction(call, separates ? Op::DeInterleave : Op::Interleave, first.type, each);
    instruction.require_type(first.type);
    instruction.require_multiple(second != nullptr ? "count" : "srcCount", count, 2);
    if (each == 0) return;
    const Operand a = instruction.source(first, Role::First, 2, count);
    const Operand b = second != nullptr ? instruction.source(*second, Role::Second, 3, count) : a;
    const Operand results[] = {instruction.result(dst0, 0, each), instruction.result(dst1, 1, each)};
    const uint64_t size = size_of(a), b_start = second != nullptr ? 0 : each;
    check_second_result(instruction, results[0], results[1], each * size);
    // Both sources, one after the other, are seen as one list, and so are both results.
    for (uint64_t mixed = 0; mixed < 2 * each; ++mixed) {
        const uint64_t apart = mixed % 2 * each + mixed / 2;
        const uint64_t from = separates ? mixed : apart, to = separates ? apart : mixed;
        move(results[to / each], to % each * size, from < each ? a : b,
             (from < each ? from : from - each + b_start) * size, size);
    }
}

}  // namespace ascendlab
