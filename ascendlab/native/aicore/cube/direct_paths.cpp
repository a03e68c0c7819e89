// The copies that only the Ascend 950 has: column-major into NZ, and between its cube and vector cores.
#include <cstring>

#include "relay.h"
#include "unit.h"

namespace ascendlab {
namespace {

Use nz_use(const NzCopy& copy) {
    const uint64_t extent = (copy.matrices - 1) * copy.matrix_pitch +
                            (ceil_div(copy.row_bytes, kBlock) - 1) * copy.group_pitch +
                            (copy.rows - 1) * copy.row_pitch + kBlock;
    return {Role::Destination, 0, extent, static_cast<uint32_t>(copy.group_pitch)};
}

}  // namespace

void dn_to_nz(const Call& call, const Local& to, const Global& from, const NdMatrices& given) {
    if (skips(call, CoreKind::Cube) || given.count == 0 || given.rows == 0 || given.columns == 0) return;
    const NzCopy copy = checked_nz_copy(call, to.type, given);
    const uint64_t element = ceil_div(bits_in(to.type), 8), lanes = kBlock / element,
                   line = copy.rows * element;
    Instruction instruction(call, Op::DnToNz);
    instruction.describe(to.type, copy.matrices * given.columns, line);
    instruction.event.flags |= kReformats;
    const Operand dst = instruction.operand(to, nz_use(copy), Hardware::L1);
    const Region src = instruction.region(from, {Role::First, 1,
                                                 (copy.matrices - 1) * copy.source_matrix_pitch +
                                                     (given.columns - 1) * copy.source_pitch + line,
                                                 static_cast<uint32_t>(copy.source_pitch)});
    std::vector<uint8_t> lines(lanes * line), tags(lines.size());
    for (uint64_t matrix = 0; matrix < copy.matrices; ++matrix) {
        for (uint64_t first = 0; first < given.columns; first += lanes) {
            const uint64_t filled = std::min(lanes, given.columns - first);
            for (uint64_t i = 0; i < filled; ++i)
                instruction.fetch(src, matrix * copy.source_matrix_pitch + (first + i) * copy.source_pitch,
                                  line, &lines[i * line], &tags[i * line]);
            for (uint64_t row = 0; row < copy.rows; ++row) {
                const uint64_t at =
                    matrix * copy.matrix_pitch + first / lanes * copy.group_pitch + row * copy.row_pitch;
                std::memset(instruction.write(dst, at, kBlock), 0, kBlock);
                std::memset(dst.undefined_tags(at), 0, kBlock);
                for (uint64_t i = 0; i < filled; ++i) {
                    std::memcpy(dst.data(at + i * element), &lines[i * line + row * element], element);
                    std::memcpy(dst.undefined_tags(at + i * element), &tags[i * line + row * element],
                                element);
                }
                if (records_flows)
                    record_result(dst.data(at), to.type, filled,
                                  {Origin(&lines[row * element], to.type).lanes_apart(line)}, Way::Moved);
            }
        }
    }
}

// The vector unit puts the blocks in order, and MTE3 then sends them.
void send_as_nz(const Call& call, const Local& to, const Local& from, const NdMatrices& given) {
    if (is_relayed(call, to)) return nd_to_nz(call, to, from, given);
    if (skips(call, CoreKind::Vector) || given.count == 0 || given.rows == 0 || given.columns == 0) return;
    check_overflow(call, given.overflow);
    if (!check_range(call, "ndNum", given.count, 1, 1)) return;
    const NzCopy copy = checked_nz_copy(call, to.type, given);
    if (copy.row_bytes % kBlock != 0 || copy.source_pitch % kBlock != 0) {
        const bool is_width = copy.row_bytes % kBlock != 0;
        Fault("cube/part-group", call)
            .text("field", is_width ? "dValue" : "srcDValue")
            .number("given", is_width ? given.columns : given.source_stride)
            .number("unit", row_lanes(to.type))
            .stop();
    }
    const Use use = nz_use(copy);
    const uint64_t total = copy.rows * copy.row_bytes;
    Operand src;
    {
        Instruction ordering(call, Op::DataCopyInUb);
        ordering.describe(from.type, ceil_div(total, kRepeatBytes), given.rows * given.columns);
        require_spare_ub(ordering, use.extent);
        src = ordering.operand(
            from, {Role::First, 1, (copy.rows - 1) * copy.source_pitch + copy.row_bytes, kBlock});
        for (uint64_t row = 0; row < copy.rows; ++row)
            ordering.read(src, row * copy.source_pitch, copy.row_bytes);
    }
    core->wait(site_id(call), PIPE_MTE3, core->signal(site_id(call), PIPE_V));
    Instruction instruction(call, Op::DataCopyToL1);
    instruction.describe(to.type, 1, total);
    Delivery delivery(instruction, instruction.operand(to, use, Hardware::L1), use.extent, 0);
    for (uint64_t row = 0; row < copy.rows; ++row) {
        for (uint64_t group = 0, in = row * copy.source_pitch; group < copy.row_bytes / kBlock;
             ++group, in += kBlock)
            delivery.write(group * copy.group_pitch + row * copy.row_pitch, src.data(in),
                           src.undefined_tags(in), kBlock);
    }
}

void send_to_ub(const Call& call, const Local& to, const Local& from, const AscendC::DataCopyParams& params,
                int sub_block) {
    if (skips(call, CoreKind::Cube)) return;
    check_overflow(call, params.overflow);
    if (params.blockCount == 0 || params.blockLen == 0) return;
    const uint32_t size = params.blockLen * kBlock, in_pitch = size + params.srcStride * kBlock,
                   pitch = size + params.dstStride * kBlock;
    const uint64_t last = params.blockCount - 1, extent = last * pitch + size;
    Instruction instruction(call, Op::DataCopyL1ToUB);
    instruction.describe(to.type, params.blockCount, size);
    Delivery delivery(instruction, instruction.operand(to, {Role::Destination, 0, extent, pitch}), extent,
                      sub_block);
    const Operand src =
        instruction.operand(from, {Role::First, 1, last * in_pitch + size, in_pitch}, Hardware::L1);
    for (uint64_t burst = 0; burst <= last; ++burst)
        delivery.write(burst * pitch, instruction.read(src, burst * in_pitch, size),
                       src.undefined_tags(burst * in_pitch), size);
}

}  // namespace ascendlab
