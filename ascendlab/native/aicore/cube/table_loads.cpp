// The copies into the bias table and the Fixpipe buffer. `DataCopy` makes them, so they are part of the core.
#include "tagged_bytes.h"

namespace ascendlab {

void load_table(const Call& call, const Local& to, const Local& from, const AscendC::DataCopyParams& params) {
    if (skips(call, CoreKind::Cube)) return;
    const uint64_t unit = memory_of(to.position) == Hardware::FIXBUF ? 128 : architecture().bias_table_unit;
    load_table(call, to, from,
               TableCopy{params.blockCount, params.blockLen * unit, uint64_t{params.srcStride} * kBlock,
                         params.dstStride * unit});
}

void load_table(const Call& call, const Local& to, const Local& from, const TableCopy& copy) {
    if (skips(call, CoreKind::Cube) || copy.bursts == 0 || copy.bytes == 0) return;
    const bool scales = memory_of(to.position) == Hardware::FIXBUF, widens = to.type != from.type;
    const uint64_t size = copy.bytes, written = widens ? 2 * size : size, last = copy.bursts - 1;
    const uint64_t in_pitch = size + copy.source_gap, out_pitch = written + copy.gap;
    if (written % kResultRow != 0) Fault("cube/part-bias", call).number("bytes", written).report();
    Instruction instruction(call, scales ? Op::LoadScaleTable : Op::LoadBiasTable);
    instruction.describe(to.type, copy.bursts, size);
    const Operand dst = instruction.operand(
        to, {Role::Destination, 0, last * out_pitch + written, uint32_t(out_pitch)},
        scales ? Hardware::FIXBUF : Hardware::BIAS, scales && !architecture().extends_cube_api ? 128 : 64);
    const Operand src =
        instruction.operand(from, {Role::First, 1, last * in_pitch + size, uint32_t(in_pitch)}, Hardware::L1);
    for (uint64_t burst = 0; burst <= last; ++burst) {
        instruction.read(src, burst * in_pitch, size);
        instruction.write(dst, burst * out_pitch, written);
        const Bytes in = bytes_of(src) + burst * in_pitch, out = bytes_of(dst) + burst * out_pitch;
        if (!widens) {
            move(out, in, size);
            continue;
        }
        load(from.type, in.data, reinterpret_cast<float*>(out.data), size / 2);
        if (records_flows) record_result(out.data, to.type, size / 2, {{in.data, from.type}});
        for (uint64_t byte = 0; byte < written; ++byte) out.tags[byte] = in.tags[byte / 2];
    }
}

}  // namespace ascendlab
