// Loads and stores by a register of indices.
#include "ub_accesses.h"

namespace ascendlab::reg {
namespace {

void require_indices(const RegisterInstruction& instruction, Vector indices, uint32_t lane_bytes) {
    instruction.require_type(indices.type, lane_bytes <= 2   ? TypeSet{DType::UInt16}
                                           : lane_bytes == 4 ? TypeSet{DType::UInt32}
                                                             : TypeSet{DType::UInt32, DType::UInt64});
}

bool is_usable_index(const RegisterInstruction& instruction, const Source& indices, uint32_t lane) {
    const UndefinedTag tag = indices.tag(lane);
    if (tag != 0)
        with_origin(instruction.fault("register/undefined-index"), tag).number("lane", lane).report();
    return tag == 0;
}

// Far enough to leave UB, and near enough not to wrap.
uint64_t offset_of(const Source& indices, uint32_t lane, uint32_t unit) {
    return std::min<uint64_t>(indices.bits(lane), UINT32_MAX) * unit;
}

}  // namespace

void gather_elements(const Call& call, Vector dst, uint64_t address, uint32_t element_bytes, Vector indices,
                     const Mask& mask) {
    RegisterInstruction instruction(call, Op::RegGather, {0, 4U * dst.count});
    instruction.require_type(dst.type);
    require_indices(instruction, indices, dst.lane_bytes);
    if (element_bytes != dst.lane_bytes && (element_bytes != 1 || dst.lane_bytes != 2))
        instruction.fault("register/widths").stop();
    Result result(dst);
    result.clear();
    const Source index = instruction.read(indices);
    const Selection on = instruction.select(&mask, result.lanes);
    {
        Accesses from(instruction, kVectorLoad, address, element_bytes == 1 ? DType::UInt8 : dst.type,
                      element_bytes, dst.registers);
        for (uint32_t lane = 0; lane < std::min(result.lanes, index.lanes); ++lane) {
            if (!on[lane]) continue;
            result.tag(lane, index.tag(lane));
            if (index.tag(lane) != 0) continue;
            const uint64_t offset = offset_of(index, lane, element_bytes), at = lane * dst.lane_bytes;
            from.load(offset, element_bytes, result.data + at, result.tags + at);
            if (records_flows) result.moved(at, from.place(offset), element_bytes);
        }
    }
    instruction.write(result, on);
}

void gather_whole_blocks(const Call& call, Vector dst, uint64_t address, Vector indices, const Mask& mask) {
    RegisterInstruction instruction(call, Op::RegGatherBlocks, {0, 4});
    require_indices(instruction, indices, 4);
    Result result(dst);
    result.clear();
    const Source index = instruction.read(indices);
    instruction.select(&mask, kRegisterBytes);
    {
        Accesses from(instruction, kVectorLoad, address, dst.type, kBlock, dst.registers);
        for (uint32_t at = 0; at < kRegisterBytes; at += kBlock) {
            if (!any_set(mask.on + at, kBlock) || !is_usable_index(instruction, index, at / kBlock)) continue;
            const uint64_t offset = offset_of(index, at / kBlock, 1);
            from.require_aligned(offset, kBlock);
            from.load(offset, kBlock, result.data + at, result.tags + at);
            if (records_flows) result.moved(at, from.place(offset), kBlock);
        }
    }
    instruction.write(result);
}

void scatter_elements(const Call& call, uint64_t address, Vector src, Vector indices, const Mask& mask) {
    RegisterInstruction instruction(call, Op::RegScatter, {0, 0, 2U * src.count});
    instruction.require_type(src.type);
    require_indices(instruction, indices, src.lane_bytes);
    const Source source = instruction.read(src), index = instruction.read(indices);
    // There are half as many indices as bytes, so only the even bytes go.
    const uint32_t size = src.lane_bytes, pitch = std::max(size, 2U), lanes = source.bytes() / pitch;
    const Selection on = instruction.select(&mask, lanes);
    Accesses to(instruction, kVectorStore, address, src.type, size, src.registers);
    std::pair<uint64_t, uint32_t> targets[kRegisterBytes / 2];
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < std::min(lanes, index.lanes); ++lane) {
        if (!on[lane] || !is_usable_index(instruction, index, lane)) continue;
        const uint64_t offset = offset_of(index, lane, size);
        to.require_inside(offset, size);
        to.store(offset, size, source, lane * pitch);
        targets[count++] = {offset, lane};
    }
    std::sort(targets, targets + count);
    for (uint32_t i = 1; i < count; ++i) {
        const uint32_t first = targets[i - 1].second, second = targets[i].second;
        if (targets[i - 1].first != targets[i].first ||
            std::memcmp(source.data + first * pitch, source.data + second * pitch, size) == 0)
            continue;
        return instruction.fault("register/same-index")
            .number("first", first)
            .number("second", second)
            .number("index", index.bits(first))
            .report();
    }
}

}  // namespace ascendlab::reg
