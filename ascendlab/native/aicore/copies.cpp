#include "ascendlab/copies.h"

#include <cstring>

#include "ascendlab/fractal_loads.h"
#include "cube/relay.h"
#include "instruction.h"

namespace ascendlab {
namespace {

using AscendC::DataCopyExtParams;
using AscendC::DataCopyParams;

constexpr int64_t kMostBursts = 4095;
constexpr int64_t kLongestPaddedBurst = 2097151;

// A copy in bytes: `count` bursts of `size`, whose starts are a pitch apart on each side.
struct Bursts {
    bool empty() const { return all() == 0 || size == 0; }
    uint64_t all() const { return count * loops.sizes[0] * loops.sizes[1]; }
    uint64_t from(uint64_t burst) const { return start(burst, src_pitch, loops.src_strides); }
    uint64_t to(uint64_t burst) const { return start(burst, dst_pitch, loops.dst_strides); }
    uint64_t start(uint64_t burst, uint64_t pitch, const uint64_t* strides) const {
        return burst < count ? burst * pitch : start_in_loops(burst, pitch, strides);
    }
    [[gnu::noinline]] uint64_t start_in_loops(uint64_t burst, uint64_t pitch, const uint64_t* strides) const {
        const uint64_t pass = burst / count;
        return burst % count * pitch + pass % loops.sizes[0] * strides[0] +
               pass / loops.sizes[0] * strides[1];
    }
    // In loop mode, a copy between global memory and UB is made many times.
    Bursts looped(const Local& tensor, const CopyLoops& mode) const {
        return mode.set_at != 0 && memory_of(tensor.position) == Hardware::UB
                   ? Bursts{count, size, dst_pitch, src_pitch, counts_blocks, mode}
                   : *this;
    }
    Use destination(uint64_t footprint) const {
        return {Role::Destination, 0, to(all() - 1) + footprint, static_cast<uint32_t>(dst_pitch),
                counts_blocks ? size / kBlock : 0};
    }
    Use source() const {
        return {Role::First, 1, from(all() - 1) + size, static_cast<uint32_t>(src_pitch),
                counts_blocks ? size / kBlock : 0};
    }
    uint64_t count, size, dst_pitch, src_pitch;
    bool counts_blocks = false;  // Its length was given in 32-byte blocks.
    CopyLoops loops = {};
};

void check_field(const Call& call, const char* field, int64_t value, int64_t most,
                 const char* code = "field/copy") {
    if (field != nullptr && (value < 0 || value > most)) {
        Fault(code, call).text("field", field).number("given", value).number("most", most).report();
    }
}

Bursts bursts_of(const Call& call, uint32_t count, uint32_t element_bits, const char* code = "copy/truncated",
                 uint32_t unit = kBlock) {
    const uint64_t asked = uint64_t{count} * element_bits / 8, size = asked / unit * unit;
    if (size != asked) {
        Fault(code, call)
            .number("count", count)
            .number("bytes", asked)
            .number("kept", size * 8 / element_bits)
            .number("kept_bytes", size)
            .number("per_block", unit * 8 / element_bits)
            .report();
    }
    return {1, size, size, size};
}

Bursts bursts_of(const Call& call, const DataCopyParams& params) {
    check_field(call, params.overflow.field, params.overflow.value, params.overflow.most);
    check_field(call, "blockCount", params.blockCount, kMostBursts);
    check_not_wrapped(call, "blockLen", params.blockLen, 16);
    check_not_wrapped(call, "blockCount", params.blockCount, 16);
    if (params.blockCount > 1 && params.srcStride != 0)
        check_not_wrapped(call, "srcStride", params.srcStride, 16);
    if (params.blockCount > 1 && params.dstStride != 0)
        check_not_wrapped(call, "dstStride", params.dstStride, 16);
    const uint64_t size = params.blockLen * kBlock;
    return {params.blockCount, size, size + params.dstStride * kBlock, size + params.srcStride * kBlock,
            true};
}

void check_padded(const Call& call, Op op, const DataCopyExtParams& params, DType type) {
    require_instruction(call, op);
    check_not_wrapped(call, "blockLen", params.blockLen, 16);
    check_not_wrapped(call, "blockCount", params.blockCount, 16);
    check_field(call, params.overflow.field, params.overflow.value, params.overflow.most);
    check_field(call, "blockCount", params.blockCount, kMostBursts);
    check_field(call, "blockLen", params.blockLen, kLongestPaddedBurst);
    const int64_t src_gap = params.srcStride, dst_gap = params.dstStride;
    const int64_t least = op == Op::DataCopyPadIn && dst_gap >= 0 ? -int64_t{params.blockLen} : 0;
    if (src_gap < least || dst_gap < 0) {
        Fault("copy/negative-gap", call)
            .text("field", dst_gap < 0 ? "dstStride" : "srcStride")
            .number("given", dst_gap < 0 ? dst_gap : src_gap)
            .number("least", least)
            .stop();
    }
    const uint32_t element = std::max(1U, bits_in(type) / 8);
    if (params.blockLen % element != 0)
        Fault("copy/part-element", call).number("bytes", params.blockLen).number("element", element).report();
}

// The bias table and the Fixpipe buffer are filled in units of their own. 0 for other memories.
uint32_t table_unit(const Local& tensor) {
    const Hardware memory = memory_of(tensor.position);
    return memory == Hardware::BIAS ? architecture().bias_table_unit : memory == Hardware::FIXBUF ? 128 : 0;
}

bool skips_copy(const Call& call, const Local& tensor) {
    running_core(call);
    return tensor.made_at != 0 && !is_relayed(call, tensor) &&
           skips(call, memory_of(tensor.position) == Hardware::UB ? CoreKind::Vector : CoreKind::Cube);
}

void require_path(const Instruction& instruction, const Operand& operand, bool exists,
                  const char* other_end) {
    if (!exists)
        instruction.fault("copy/no-path")
            .number("argument", operand.argument)
            .text("memory", memory_name(operand.memory->kind))
            .text("other", other_end)
            .stop();
}

bool reaches_gm(const Operand& operand) {
    return operand.memory->kind == Hardware::UB || operand.memory->kind == Hardware::L1;
}

// `blockLen` is often given in elements. Undefined data where that many elements would have gone is put down
// to the copy.
void note_short_copy(const Instruction& instruction, const Operand& dst, uint64_t filled, uint64_t meant) {
    if (filled >= meant || dst.address + meant > std::min(dst.tensor->end, dst.memory->size)) return;
    dst.memory->prepare(dst.address + meant);
    if (const UndefinedTag next = *dst.undefined_tags(filled); is_unwritten(next))
        std::replace(dst.undefined_tags(filled), dst.undefined_tags(meant), next,
                     undefined_tag(UndefinedOrigin::AfterCopy, instruction.site));
}

void copy(const Call& call, const Local& to, const Global& from, const Bursts& once) {
    const Bursts bursts = once.looped(to, core->loops_in);
    if (bursts.empty()) return;
    if (is_relayed(call, to)) {
        const Relay relay(call);
        return copy(call, for_cube(to), from, bursts);
    }
    Instruction instruction(call, Op::DataCopyIn);
    instruction.describe(to.type, bursts.all(), bursts.size);
    const Operand dst = instruction.operand(to, bursts.destination(bursts.size), Hardware::MAX);
    require_path(instruction, dst, reaches_gm(dst), "GM");
    const Region src = instruction.region(from, bursts.source());
    for (uint64_t burst = 0; burst < bursts.all(); ++burst) {
        const uint64_t in = bursts.from(burst), out = bursts.to(burst);
        const uint8_t* incoming = in + bursts.size <= src.available ? src.data + in : nullptr;
        instruction.fetch(src, in, bursts.size, instruction.write(dst, out, bursts.size, incoming),
                          dst.undefined_tags(out));
    }
}

void copy(const Call& call, const Global& to, const Local& from, const Bursts& once,
          Op op = Op::DataCopyOut) {
    const Bursts bursts = once.looped(from, core->loops_out);
    if (bursts.empty()) return;
    if (is_relayed(call, from))
        refuse_cube_form(call, "not-emulated/form", translatable("a vector core's copy out of TSCM"));
    Instruction instruction(call, op);
    instruction.describe(from.type, bursts.all(), bursts.size);
    const Operand src = instruction.operand(from, bursts.source(), Hardware::MAX);
    require_path(instruction, src, reaches_gm(src), "GM");
    if (src.memory->kind == Hardware::L1 && !chip_has(Op::DataCopyL1ToGlobal))
        instruction.fault("cube/no-path-from-l1").stop();
    const Region dst = instruction.region(to, bursts.destination(bursts.size));
    for (uint64_t burst = 0; burst < bursts.all(); ++burst) {
        const uint64_t in = bursts.from(burst);
        instruction.store(dst, bursts.to(burst), bursts.size, instruction.read(src, in, bursts.size),
                          src.undefined_tags(in));
    }
}

void copy(const Call& call, const Local& to, const Local& from, const Bursts& bursts) {
    if (bursts.empty()) return;
    if (is_relayed(call, to)) {
        std::vector<uint8_t> space;
        return copy(call, to, stage(call, from, 1, bursts.source().extent, space), bursts);
    }
    if (is_relayed(call, from))
        refuse_cube_form(call, "not-emulated/form", translatable("a vector core's copy out of TSCM"));
    const Hardware target = memory_of(to.position), source = memory_of(from.position);
    const Op op = source == Hardware::L1   ? Op::DataCopyFromL1
                  : target == Hardware::L1 ? Op::DataCopyToL1
                                           : Op::DataCopyInUb;
    Instruction instruction(call, op);
    // Within UB the vector unit does the copying, so the trace counts repeats and elements.
    const uint64_t total = bursts.count * bursts.size;
    if (op == Op::DataCopyInUb)
        instruction.describe(to.type, ceil_div(total, kRepeatBytes), total * 8 / bits_in(to.type));
    else
        instruction.describe(to.type, bursts.count, bursts.size);
    instruction.interleaves = bursts.count > 1;
    Use out_use = bursts.destination(bursts.size), in_use = bursts.source();
    if (op == Op::DataCopyInUb) out_use.pitch = in_use.pitch = kBlock;
    const Operand dst = instruction.operand(to, out_use, Hardware::MAX);
    const Operand src = instruction.operand(from, in_use, Hardware::MAX);
    const bool exists =
        source == Hardware::UB ? reaches_gm(dst) : source == Hardware::L1 && target == Hardware::UB;
    require_path(instruction, src, exists, memory_name(target));
    Delivery delivery(instruction, dst, out_use.extent, 0);
    for (uint64_t burst = 0, in = 0; burst < bursts.count; ++burst, in += bursts.src_pitch)
        delivery.write(burst * bursts.dst_pitch, instruction.read(src, in, bursts.size),
                       src.undefined_tags(in), bursts.size);
}

void fill(const Operand& dst, uint64_t offset, uint64_t bytes, uint64_t bits, uint64_t element,
          UndefinedTag tag) {
    for (uint64_t byte = 0; byte < bytes; ++byte) *dst.data(offset + byte) = bits >> byte % element * 8;
    std::memset(dst.undefined_tags(offset), tag, bytes);
}

}  // namespace

void copy_count(const Call& call, const Local& dst, const Global& src, uint32_t count,
                uint32_t element_bits) {
    if (!skips_copy(call, dst)) copy(call, dst, src, bursts_of(call, count, element_bits));
}
void copy_count(const Call& call, const Global& dst, const Local& src, uint32_t count,
                uint32_t element_bits) {
    if (!skips_copy(call, src)) copy(call, dst, src, bursts_of(call, count, element_bits));
}
void copy_count(const Call& call, const Local& dst, const Local& src, uint32_t count, uint32_t element_bits) {
    constexpr char kWithin[] = "copy/truncated-within";  // DataCopyPad has no such route.
    if (const uint32_t unit = table_unit(dst)) {
        const uint64_t bytes = bursts_of(call, count, element_bits, kWithin, unit).size;
        return load_table(call, dst, src, DataCopyParams(1, bytes / unit, 0, 0));
    }
    if (!skips_copy(call, src)) copy(call, dst, src, bursts_of(call, count, element_bits, kWithin));
}
void copy_blocks(const Call& call, const Local& dst, const Global& src, const DataCopyParams& params) {
    if (!skips_copy(call, dst)) copy(call, dst, src, bursts_of(call, params));
}
void copy_blocks(const Call& call, const Global& dst, const Local& src, const DataCopyParams& params) {
    if (!skips_copy(call, src)) copy(call, dst, src, bursts_of(call, params));
}
void copy_blocks(const Call& call, const Local& dst, const Local& src, const DataCopyParams& params) {
    if (table_unit(dst) != 0) return load_table(call, dst, src, params);
    if (!skips_copy(call, src)) copy(call, dst, src, bursts_of(call, params));
}

void copy_padded(const Call& call, const Global& dst, const Local& src, const DataCopyExtParams& params,
                 bool compact) {
    if (skips_copy(call, src)) return;
    check_padded(call, Op::DataCopyPadOut, params, src.type);
    const uint64_t size = params.blockLen;
    copy(call, dst, src,
         {params.blockCount, size, size + params.dstStride,
          compact ? size : round_up(size, kBlock) + params.srcStride * kBlock},
         Op::DataCopyPadOut);
}

void copy_padded(const Call& call, const Local& to, const Global& from, const DataCopyExtParams& params,
                 const Padding& padding) {
    if (skips_copy(call, to)) return;
    if (is_relayed(call, to)) {
        const Relay relay(call);
        return copy_padded(call, for_cube(to), from, params, padding);
    }
    check_padded(call, Op::DataCopyPadIn, params, to.type);
    const uint64_t element = std::max(1U, bits_in(to.type) / 8), size = params.blockLen;
    check_field(call, "leftPadding", padding.left, kBlock / element, "field/padding");
    check_field(call, "rightPadding", padding.right, kBlock / element, "field/padding");
    const uint64_t left = padding.compact ? 0 : padding.left * element, packed = params.blockCount * size;
    // Of each burst, or of the last one if they are compact.
    const uint64_t footprint = padding.compact ? round_up(packed, kBlock) - packed + size
                                               : round_up(left + size + padding.right * element, kBlock);
    const uint64_t pitch = padding.compact ? size : footprint + params.dstStride * kBlock;
    const Bursts bursts =
        Bursts{params.blockCount, size, pitch, size + params.srcStride}.looped(to, core->loops_in);
    if (bursts.empty()) return;

    Instruction instruction(call, Op::DataCopyPadIn);
    instruction.describe(to.type, bursts.all(), size);
    const Operand dst = instruction.operand(to, bursts.destination(footprint), Hardware::MAX);
    require_path(instruction, dst, reaches_gm(dst), "GM");
    const Region src = instruction.region(from, bursts.source());
    const Core& core = instruction.core;
    const bool asked = padding.left != 0 || padding.right != 0;
    const bool chosen =
        (asked || architecture().always_pads_with_value) && (padding.is_pad || core.has_pad_value);
    const UndefinedTag tag =
        chosen || footprint == size ? 0 : undefined_tag(UndefinedOrigin::CopyPadding, instruction.site);
    for (uint64_t burst = 0; burst < bursts.all(); ++burst) {
        const uint64_t in = bursts.from(burst), out = bursts.to(burst);
        const bool is_padded = !padding.compact || (burst + 1) % bursts.count == 0;
        instruction.write(dst, out, is_padded ? footprint : size);
        instruction.fetch(src, in, size, dst.data(out + left), dst.undefined_tags(out + left));
        if (!is_padded) continue;
        // Unless a value was chosen, the device repeats the burst's first element.
        uint64_t filler = padding.is_pad ? padding.value : core.pad_value;
        if (!chosen) std::memcpy(&filler, dst.data(out + left), element);
        fill(dst, out, left, filler, element, tag);
        fill(dst, out + left + size, footprint - left - size, filler, element, tag);
    }
    if (bursts.all() == 1 && !asked) note_short_copy(instruction, dst, footprint, size * element);
}

void set_pad_value(const Call& call, uint64_t bits) {
    require_instruction(call, Op::SetPadValue);
    core->pad_value = bits;
    core->has_pad_value = true;
}

void set_atomic_type(const Call& call, DType type) {
    require_instruction(call, Op::SetAtomicType);
    core->atomic_type = type;
}

void set_atomic(const Call& call, Atomic mode, DType type) {
    Instruction instruction(call, mode == Atomic::Add   ? Op::SetAtomicAdd
                                  : mode == Atomic::Max ? Op::SetAtomicMax
                                  : mode == Atomic::Min ? Op::SetAtomicMin
                                                        : Op::SetAtomicNone);
    instruction.event.kind = EventKind::Mark;
    instruction.core.atomic = mode;
    instruction.core.atomic_set_at = instruction.site;
    if (mode == Atomic::None) return;
    instruction.require_type(type);
    instruction.core.atomic_type = type;
}

}  // namespace ascendlab
