#include <cstring>

#include "conversion.h"
#include "lane_types.h"
#include "overlap.h"
#include "stalled_sums.h"
#include "vector.h"

namespace ascendlab {

void elementwise(const Call& call, Op op, const Lanes& lanes, const Strided& to, const Strided& first,
                 const Strided* second, uint64_t scalar) {
    if (skips(call, CoreKind::Vector)) return;
    const bool is_bitwise_count = (op == Op::And || op == Op::Or) && lanes.form == Lanes::Form::Count;
    // Given 32-bit tensors, these two still count 16-bit lanes, so kernels pass twice the count.
    if (is_bitwise_count && architecture().bitwise_counts_halves &&
        TypeSet{DType::Int32, DType::UInt32}.has(to.tensor.type)) {
        Strided halves[] = {to, first, *second};
        for (Strided& operand : halves) operand.tensor.type = DType::UInt16;
        return elementwise(call, op, lanes, halves[0], halves[1], &halves[2], 0);
    }
    VectorInstruction instruction(call, op, lanes, to.tensor.type);
    const InstructionRow& row = row_of(op);
    require_lane_type(instruction, lanes, first.tensor.type);
    if (instruction.elements == 0) return;
    if (row.approximate) instruction.fault("vector/approximate").report();

    const VectorOperand dst = instruction.operand(to, Role::Destination, 0);
    const VectorOperand a = instruction.operand(first, Role::First, 1);
    const VectorOperand b = second ? instruction.operand(*second, Role::Second, 2) : a;
    check_lane_overlap(instruction, dst, a);
    if (second) check_lane_overlap(instruction, dst, b);
    if (op == Op::ShiftLeft || op == Op::ShiftRight || op == Op::ShiftRightRounded) {
        const Limit by_width{kShiftOf16Bits.parameter, 0, a.bits, 0};
        instruction.require(a.bits == 16   ? kShiftOf16Bits
                            : a.bits == 32 ? kShiftOf32Bits
                                           : by_width,
                            load_scalar<int64_t>(a.type, scalar));
    }
    if (op == Op::Copy) instruction.require(kCopyRepeatSize, std::max(to.repeat, first.repeat));
    const UndefinedTag scalar_tag = second ? 0 : tag_of_scalar(scalar);
    if (row.takes_scalar) instruction.use_scalar(a.type, scalar, 2);
    // Multiplying by 0 is a common way to clear a buffer, and gives a defined result for finite leftovers.
    const bool clears = op == Op::Muls && scalar == 0;
    instruction.each_run([&](const LaneRun& run) {
        const uint8_t* left = instruction.read(a, run);
        const uint8_t* right = second ? instruction.read(b, run) : nullptr;
        uint8_t* out = instruction.write(dst, run);
        compute_watching_sums(instruction.site, op, dst.type, a.type, out, left, right, scalar, run.count);
        if (!instruction.core.keeps_infinities && op != Op::Copy) saturate(dst.type, out, run.count);
        if (op == Op::Copy) {
            std::memmove(dst.tags(run), a.tags(run), dst.bytes(run));
            return note_copy(out, left, dst.bytes(run));
        }
        instruction.propagate_tags(
            run, dst, {&a, second ? &b : nullptr, row.reads_destination ? &dst : nullptr}, scalar_tag);
        if (clears) std::memset(dst.tags(run), scalar_tag, dst.bytes(run));
    });
}

// Unlike the other instructions, Copy in counter mode takes the count afresh in each of its repeats.
void copy_lanes(const Call& call, const Lanes& lanes, Strided dst, Strided src) {
    if (!running_core(call).mask_counts) return elementwise(call, Op::Copy, lanes, dst, src, nullptr, 0);
    for (int64_t repeat = 0; repeat < (lanes.repeats & 255); ++repeat) {
        elementwise(call, Op::Copy, lanes, {dst.tensor, dst.block, 8 * dst.block},
                    {src.tensor, src.block, 8 * src.block}, nullptr, 0);
        dst.tensor.address += dst.repeat * kBlock;
        src.tensor.address += src.repeat * kBlock;
    }
}

void duplicate(const Call& call, const Lanes& lanes, const Strided& to, uint64_t scalar) {
    if (skips(call, CoreKind::Vector)) return;
    VectorInstruction instruction(call, Op::Duplicate, lanes, to.tensor.type);
    require_lane_type(instruction, lanes, to.tensor.type);
    if (instruction.elements == 0) return;
    const VectorOperand dst = instruction.operand(to, Role::Destination, 0);
    const UndefinedTag tag = tag_of_scalar(scalar);
    instruction.use_scalar(dst.type, scalar, 1);
    uint64_t pattern = scalar;
    for (uint32_t filled = dst.bits; filled < 64; filled *= 2) pattern |= pattern << filled;
    instruction.each_run([&](const LaneRun& run) {
        uint8_t* out = instruction.write(dst, run);
        const uint64_t bytes = dst.bytes(run), whole = bytes / 8 * 8;
        for (uint64_t at = 0; at < whole; at += 8) std::memcpy(out + at, &pattern, 8);
        std::memcpy(out + whole, &pattern, bytes - whole);
        std::memset(dst.tags(run), tag, bytes);
        if (records_flows) record_result(out, dst.type, run.count, instruction.scalars, Way::Moved);
    });
}

}  // namespace ascendlab
