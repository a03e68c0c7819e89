#include "ascendlab/vector950/copy_modes.h"

#include <cstring>

#include "../instruction.h"

namespace ascendlab {
namespace {

void check_below(const Call& call, const char* field, uint64_t value, int bits) {
    if (value >> bits != 0)
        Fault("routine/range", call)
            .text("name", field)
            .number("value", value)
            .number("low", 0)
            .number("high", (1ULL << bits) - 1)
            .stop();
}

void check_stride(const Call& call, const char* field, uint64_t bytes, bool is_in_ub) {
    check_below(call, field, bytes, is_in_ub ? 21 : 40);
    if (is_in_ub && bytes % kBlock != 0)
        Fault("routine/multiple", call)
            .text("name", field)
            .number("value", bytes)
            .number("unit", kBlock)
            .stop();
}

struct DimensionWalk {
    // Dimension `axis` and those inside it, from these offsets in elements.
    void copy(int axis, uint64_t from, uint64_t to, bool is_padding) const {
        if (axis < 0) return move(from, to, 1, is_padding);
        const CopyDimension& each = dimensions[axis];
        const bool is_one_run = axis == 0 && each.src_stride == 1 && each.dst_stride == 1;
        for (uint64_t i = 0; i < each.left + each.size + each.right; ++i) {
            const uint64_t nearest = std::clamp(i, each.left, each.left + each.size - 1);
            const uint64_t in = from + (nearest - each.left) * each.src_stride,
                           out = to + i * each.dst_stride;
            if (is_one_run && i == each.left) {
                move(in, out, each.size, is_padding);
                i += each.size - 1;
            } else {
                copy(axis - 1, in, out, is_padding || (i != nearest && !pads_with_nearest));
            }
        }
    }

    void move(uint64_t from, uint64_t to, uint64_t count, bool is_padding) const {
        uint8_t* out = instruction.write(dst, to * size, count * size);
        if (!is_padding)
            return instruction.fetch(src, from * size, count * size, out, dst.undefined_tags(to * size));
        for (uint64_t i = 0; i < count; ++i) std::memcpy(out + i * size, &filler, size);
        std::memset(dst.undefined_tags(to * size), 0, count * size);
    }

    Instruction& instruction;
    const Operand& dst;
    const Region& src;
    const CopyDimension* dimensions;
    uint64_t size;
    bool pads_with_nearest;
    uint64_t filler;
};

}  // namespace

void set_copy_loops(const Call& call, bool into_ub, const AscendC::LoopModeParams* given) {
    require_instruction(call, Op::SetLoopModePara);
    CopyLoops& loops = into_ub ? core->loops_in : core->loops_out;
    loops = {};
    if (given == nullptr) return;
    check_below(call, "loop1Size", given->loop1Size, 21);
    check_below(call, "loop2Size", given->loop2Size, 21);
    check_stride(call, "loop1SrcStride", given->loop1SrcStride, !into_ub);
    check_stride(call, "loop2SrcStride", given->loop2SrcStride, !into_ub);
    check_stride(call, "loop1DstStride", given->loop1DstStride, into_ub);
    check_stride(call, "loop2DstStride", given->loop2DstStride, into_ub);
    loops = {{given->loop1Size, given->loop2Size},
             {given->loop1SrcStride, given->loop2SrcStride},
             {given->loop1DstStride, given->loop2DstStride},
             site_id(call)};
}

void copy_dimensions(const Call& call, const Local& to, const Global& from, const CopyDimension* dimensions,
                     int count, bool pads_with_nearest, uint64_t filler) {
    if (skips(call, CoreKind::Vector)) return;
    const uint64_t size = std::max(1U, bits_in(to.type) / 8);
    uint64_t src_extent = 1, dst_extent = 1, elements = 1, padding = 0;
    bool ascends = true, overlaps = false;
    for (const CopyDimension* each = dimensions; each < dimensions + count; ++each) {
        check_below(call, "loopSize", each->size, 20);
        check_below(call, "loopSrcStride", each->src_stride, 40);
        check_below(call, "loopDstStride", each->dst_stride, 20);
        check_below(call, "loopLpSize, loopRpSize", std::max(each->left, each->right), 8);
        if (each->size == 0) return;
        const uint64_t length = each->left + each->size + each->right;
        ascends &= each == dimensions || each->dst_stride >= each[-1].dst_stride;
        overlaps |= length > 1 && each->dst_stride < dst_extent;
        src_extent += (each->size - 1) * each->src_stride;
        dst_extent += (length - 1) * each->dst_stride;
        elements *= each->size;
        padding += each->left + each->right;
    }
    Instruction instruction(call, Op::DataCopyInDims);
    if (ascends && overlaps) instruction.fault("copy/dimensions-overlap").number("argument", 0).stop();
    if (size == 8 && padding != 0 && (pads_with_nearest || filler != 0))
        instruction.fault("copy/long-padding").report();
    const uint64_t run = dimensions->src_stride == 1 ? dimensions->size : 1;
    instruction.describe(to.type, elements / run, run * size);
    const Operand dst = instruction.operand(to, {Role::Destination, 0, dst_extent * size});
    const Region src = instruction.region(from, {Role::First, 1, src_extent * size});
    DimensionWalk{instruction, dst, src, dimensions, size, pads_with_nearest, filler}.copy(count - 1, 0, 0,
                                                                                           false);
}

}  // namespace ascendlab
