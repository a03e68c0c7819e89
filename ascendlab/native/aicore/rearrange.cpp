#include "ascendlab/rearrange.h"

#include "lane_types.h"
#include "overlap.h"
#include "routine.h"

namespace ascendlab {
namespace {

using AscendC::TransposeType;

// Bytes and their tags, held aside because a result may replace its source.
class Aside {
public:
    void append(const Operand& from, uint64_t offset, uint64_t bytes) {
        data_.insert(data_.end(), from.data(offset), from.data(offset + bytes));
        tags_.insert(tags_.end(), from.undefined_tags(offset), from.undefined_tags(offset + bytes));
        for (uint64_t i = 0; records_flows && i < bytes; ++i) origins_.push_back(from.data(offset + i));
    }
    void copy_to(Instruction& instruction, const Operand& to, uint64_t offset, uint64_t first,
                 uint64_t bytes) const {
        std::copy_n(data_.begin() + first, bytes, instruction.write(to, offset, bytes));
        std::copy_n(tags_.begin() + first, bytes, to.undefined_tags(offset));
        for (uint64_t i = 0; records_flows && i < bytes; ++i)
            record_copy(to.data(offset + i), origins_[first + i], 1, Way::Reordered);
    }
    uint64_t size() const { return data_.size(); }

private:
    std::vector<uint8_t> data_;
    std::vector<UndefinedTag> tags_;
    std::vector<const uint8_t*> origins_;
};

uint32_t offset_at(const Operand& offsets, uint64_t index) {
    uint32_t offset;
    std::memcpy(&offset, offsets.data(index * sizeof offset), sizeof offset);
    return offset;
}

// An offset that is itself undefined points nowhere in particular, so its lane is undefined and no more is
// said.
bool reaches(const Instruction& instruction, const Operand& indexed, const Operand& offsets, uint64_t index,
             uint64_t offset, uint64_t size) {
    if (*offsets.undefined_tags(index * 4) != 0) return false;
    const uint64_t room = indexed.tensor->end - std::min(indexed.address, indexed.tensor->end);
    if (offset % size == 0 && offset + size <= room) return true;
    instruction.fault(offset % size != 0 ? "rearrange/offset-alignment" : "rearrange/offset-range")
        .number("argument", indexed.argument)
        .number("index", index)
        .number("offset", offset)
        .number("unit", size)
        .number("room", room)
        .report();
    if (offset % size != 0 || indexed.address + offset + size > indexed.memory->size) return false;
    indexed.memory->prepare(indexed.address + offset + size);
    return true;
}

// Whole repeats of eight blocks, for the instructions that have no mask.
struct BlockWalk {
    BlockWalk(const Strided& dst, uint64_t repeats)
        : blocks(8 * repeats), step(std::max(1U, dst.block)), stride(dst.repeat) {}
    uint64_t offset(uint64_t block) const { return (block / 8 * stride + block % 8 * step) * kBlock; }
    Use use() const { return {Role::Destination, 0, offset(blocks - 1) + kBlock, step * kBlock}; }
    uint64_t blocks;
    uint32_t step, stride;
};

uint64_t checked_repeats(const Call& call, int64_t repeats) {
    check_not_wrapped(call, "repeatTime", repeats, 8);
    if (repeats < 0 || repeats > 255)
        Fault("field/repeats", call).number("given", repeats).number("kept", repeats & 255).report();
    return repeats & 255;
}

}  // namespace

Local tensor_at(const Call& call, uint64_t address, DType type) {
    const LocalMemory& ub = running_core(call).memory(Hardware::UB);
    // A device's addresses fit in 32 bits, so a kernel may have kept no more of this one.
    const uint32_t offset = address - reinterpret_cast<uint64_t>(ub.data);
    if (offset >= ub.size) Fault("rearrange/not-an-address", call).stop();
    return {offset, ub.size - offset, offset, ub.size, -1, site_id(call), 0, TPosition::VECCALC, type};
}

void spread_to_blocks(const Call& call, const Strided& to, const Local& from, int64_t repeats) {
    if (skips(call, CoreKind::Vector)) return;
    const BlockWalk walk(to, checked_repeats(call, repeats));
    const uint64_t size = std::max(1U, bits_in(from.type) / 8);
    RoutineInstruction instruction(call, Op::Brcb, from.type, walk.blocks * kBlock / size);
    instruction.require_type(from.type);
    if (walk.blocks == 0) return;
    instruction.require(kResultBlockStride, to.block);
    Aside values;
    values.append(instruction.source(from, Role::First, 1, walk.blocks), 0, walk.blocks * size);
    const Operand dst = instruction.operand(to.tensor, walk.use());
    for (uint64_t block = 0; block < walk.blocks; ++block) {
        const uint64_t at = walk.offset(block);
        values.copy_to(instruction, dst, at, block * size, size);
        for (uint64_t filled = size; filled < kBlock; filled *= 2) move(dst, at + filled, dst, at, filled);
    }
}

void move_by_offsets(const Call& call, bool scatters, const Lanes& lanes, const Strided& in_order,
                     const Local& by_offset, const Local& offset_tensor, uint32_t base) {
    if (skips(call, CoreKind::Vector)) return;
    VectorInstruction instruction(call, scatters ? Op::Scatter : Op::Gather, lanes, by_offset.type);
    require_lane_type(instruction, lanes, by_offset.type);
    if (instruction.elements == 0) return;
    const auto role = [](bool written) { return written ? Role::Destination : Role::First; };
    const VectorOperand ordered = instruction.operand(in_order, role(!scatters), scatters);
    const Operand indexed = instruction.operand(by_offset, {role(scatters), !scatters, 0});
    uint64_t count = 0;
    instruction.each_run_of(instruction.repeats - 1,
                            [&](const LaneRun& run) { count = instruction.index_of(run) + run.count; });
    const Operand offsets = instruction.operand(offset_tensor, {Role::Second, 2, 4 * count, kBlock});
    instruction.read(offsets, 0, 4 * count);
    const uint64_t size = std::max(1U, ordered.bits / 8);
    uint64_t lowest = ~0ULL;
    uint32_t& extent = instruction.event.ranges[static_cast<int>(role(scatters))].extent;
    instruction.each_run_by_repeat([&](const LaneRun& run) {
        scatters ? instruction.read(ordered, run) : instruction.write(ordered, run);
        for (uint64_t lane = 0; lane < run.count; ++lane) {
            const uint64_t index = instruction.index_of(run) + lane, at = ordered.offset(run) + lane * size;
            const uint32_t offset = base + offset_at(offsets, index);
            if (!reaches(instruction, indexed, offsets, index, offset, size)) {
                if (!scatters)
                    std::memset(ordered.undefined_tags(at), *offsets.undefined_tags(4 * index), size);
                continue;
            }
            extent = std::max<uint32_t>(extent, offset + size);
            lowest = std::min<uint64_t>(lowest, offset);
            scatters ? instruction.write(indexed, offset, size) : instruction.read(indexed, offset, size);
            scatters ? move(indexed, offset, ordered, at, size) : move(ordered, at, indexed, offset, size);
        }
    });
    // A kernel may index from the start of a buffer that holds the other operand too.
    instruction.interleaves = true;
    if (lowest >= extent) return;
    const EventRange reached{indexed.address + lowest, uint32_t(extent - lowest), 0},
        in_order_range{ordered.address, uint32_t(ordered.extent), 0};
    if (!scatters) check_whole_overlap(instruction, in_order_range, instruction.event.ranges[2], 2);
    check_whole_overlap(instruction, scatters ? reached : in_order_range, scatters ? in_order_range : reached,
                        1);
}

void gather_blocks(const Call& call, const Strided& to, const Local& from, const Local& offset_tensor,
                   int64_t repeats) {
    if (skips(call, CoreKind::Vector)) return;
    const BlockWalk walk(to, checked_repeats(call, repeats));
    RoutineInstruction instruction(call, Op::Gatherb, from.type,
                                   walk.blocks * kBlock * 8 / bits_in(from.type));
    instruction.require_type(from.type);
    if (walk.blocks == 0) return;
    const Operand dst = instruction.operand(to.tensor, walk.use());
    const Operand src = instruction.operand(from, {Role::First, 1, 0});
    const Operand offsets = instruction.source(offset_tensor, Role::Second, 2, walk.blocks);
    for (uint64_t block = 0; block < walk.blocks; ++block) {
        const uint64_t offset = offset_at(offsets, block);
        instruction.write(dst, walk.offset(block), kBlock);
        std::memset(dst.undefined_tags(walk.offset(block)), *offsets.undefined_tags(4 * block), kBlock);
        if (!reaches(instruction, src, offsets, block, offset, kBlock)) continue;
        check_whole_overlap(instruction, instruction.event.ranges[0], {src.address + offset, kBlock, 0}, 1);
        instruction.read(src, offset, kBlock);
        move(dst, walk.offset(block), src, offset, kBlock);
    }
}

uint64_t gather_by_mask(const Call& call, const Local& to, const Local& from, const Local* bits, int pattern,
                        bool counts, uint32_t lanes, const AscendC::GatherMaskParams& params) {
    if (skips(call, CoreKind::Vector)) return 0;
    constexpr uint8_t kPatterns[] = {0, 0x55, 0xAA, 0x11, 0x22, 0x44, 0x88, 0xFF};
    if (bits == nullptr &&
        (pattern < 1 || static_cast<uint32_t>(pattern) > architecture().last_gather_pattern))
        Fault("rearrange/pattern", call).number("pattern", pattern).stop();
    const uint64_t size = std::max(1U, bits_in(from.type) / 8);
    const bool in_all = counts && architecture().gather_mask_counts_in_all;
    const uint64_t width = counts && !in_all ? lanes : kRepeatBytes / size;
    const uint64_t total = in_all ? lanes : width * params.repeatTimes;
    RoutineInstruction instruction(call, Op::GatherMask, from.type, total);
    instruction.require_type(from.type);
    if (total == 0) return 0;
    const auto source_offset = [&](uint64_t index) {
        const uint64_t byte = index % width * size;
        return (index / width * params.src0RepeatStride + byte / kBlock * params.src0BlockStride) * kBlock +
               byte % kBlock;
    };
    const auto bit_of = [&](uint64_t index) {
        return index / width * params.src1RepeatStride * kBlock * 8 + index % width;
    };
    const Operand src = instruction.operand(from, {Role::First, 1, 0, params.src0BlockStride * kBlock});
    const Operand mask =
        bits ? instruction.operand(*bits, {Role::Second, 2, bit_of(total - 1) / 8 + 1}) : src;
    if (bits != nullptr) instruction.read(mask, 0, bit_of(total - 1) / 8 + 1);
    // Lanes that the pattern drops may lie beyond the tensor, so only those that it keeps are checked.
    std::vector<uint64_t> kept;
    for (uint64_t index = 0; index < total; ++index) {
        const uint64_t bit = bit_of(index);
        if (((bits ? *mask.data(bit / 8) : kPatterns[pattern]) >> bit % 8 & 1) != 0)
            kept.push_back(source_offset(index));
    }
    if (kept.empty()) return 0;
    instruction.operand(from, {Role::First, 1, *std::max_element(kept.begin(), kept.end()) + size, kBlock});
    Aside values;
    for (const uint64_t offset : kept) {
        instruction.read(src, offset, size);
        values.append(src, offset, size);
    }
    values.copy_to(instruction, instruction.operand(to, {Role::Destination, 0, values.size(), kBlock}), 0, 0,
                   values.size());
    return kept.size();
}

void transpose(const Call& call, const Local& to, const Local& from, const AscendC::TransposeParamsExt& p) {
    if (skips(call, CoreKind::Vector)) return;
    const bool square = p.transposeType == TransposeType::TRANSPOSE_ND2ND_B16;
    const uint64_t pixels = uint64_t{p.hSize} * p.wSize, size = std::max(1U, bits_in(from.type) / 8);
    const uint64_t area = square ? 256 : pixels * p.cSize, count = square ? 256 : area * p.nSize;
    const uint64_t rows = square                                                  ? 16
                          : p.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC ? p.cSize
                                                                                  : pixels;
    RoutineInstruction instruction(call, square ? Op::TransposeSquare : Op::TransposeChannels, from.type,
                                   count);
    instruction.require_type(from.type);
    if (count == 0) return;
    if (!square) {
        instruction.require(kTransposedChannels, p.cSize);
        instruction.require(kTransposedPixels, pixels);
        instruction.require_whole_blocks(1, pixels, from.type);
    }
    const Operand src = instruction.source(from, Role::First, 1, count);
    Aside values;
    for (uint64_t i = 0; i < count; ++i)
        values.append(src, (i / area * area + i % rows * (area / rows) + i % area / rows) * size, size);
    values.copy_to(instruction, instruction.result(to, 0, count), 0, 0, values.size());
}

// Each repeat takes sixteen blocks as the rows of a matrix, and writes its columns one after another.
void transpose_blocks(const Call& call, const Local* to, const Local* from,
                      const AscendC::TransDataTo5HDParams& p) {
    if (skips(call, CoreKind::Vector)) return;
    const uint64_t size = std::max(1U, bits_in(from->type) / 8), repeats = p.repeatTimes;
    const uint64_t bytes =
        size == 1 ? kBlock / 2 : kBlock;  // Of each block; bytes go half a block at a time.
    RoutineInstruction instruction(call, Op::TransDataTo5HD, from->type, repeats * 16 * kBlock / size);
    instruction.require_type(from->type);
    if (repeats == 0) return;
    // A lone repeat already starts one stride in.
    const uint64_t first = repeats == 1, last = first + repeats - 1;
    Operand dst[16], src[16];
    for (int i = 15; i >= 0; --i) {
        dst[i] = instruction.operand(to[i], {Role::Destination, 0, (last * p.dstRepStride + 1) * kBlock});
        src[i] = instruction.operand(from[i], {Role::First, 1, (last * p.srcRepStride + 1) * kBlock});
    }
    for (uint64_t repeat = first; repeat <= last; ++repeat) {
        const uint64_t in = repeat * p.srcRepStride * kBlock + (p.srcHighHalf ? kBlock - bytes : 0);
        const uint64_t out = repeat * p.dstRepStride * kBlock + (p.dstHighHalf ? kBlock - bytes : 0);
        Aside values;
        for (const Operand& row : src) instruction.read(row, in, bytes);
        for (uint64_t column = 0; column < bytes; column += size) {
            for (const Operand& row : src) values.append(row, in + column, size);
        }
        for (int i = 0; i < 16; ++i) values.copy_to(instruction, dst[i], out, i * bytes, bytes);
    }
}

void count_up(const Call& call, const Lanes& lanes, const Strided& to, uint64_t first, uint64_t step) {
    if (skips(call, CoreKind::Vector)) return;
    const DType type = to.tensor.type;
    VectorInstruction instruction(call, Op::CreateVecIndex, lanes, type);
    require_lane_type(instruction, lanes, type);
    if (instruction.elements == 0) return;
    const VectorOperand dst = instruction.operand(to, Role::Destination, 0);
    instruction.each_run_by_repeat([&](const LaneRun& run) {
        const auto fill = [&](auto zero) {
            using T = decltype(zero);
            const T start = load_scalar<T>(type, first), stride = load_scalar<T>(type, step);
            T values[2 * kRepeatBytes];
            for (uint64_t i = 0; i < run.count; ++i)
                values[i] = start + stride * T(instruction.index_of(run) + i);
            store(type, values, instruction.write(dst, run), run.count);
        };
        is_floating(type) ? fill(0.0F) : fill(int64_t{0});
        instruction.propagate_tags(run, dst, {});
    });
}

}  // namespace ascendlab
