#include "ascendlab/fused_casts.h"

#include <cmath>

#include "arithmetic.h"
#include "conversion.h"
#include "overlap.h"

namespace ascendlab {
namespace {

using AscendC::RoundMode;

TypeSet sources_for(Op op, DType result) {
    if (architecture().runs_vector_functions && (result == DType::Float || result == DType::Int32))
        return {DType::Int64};
    if (result == DType::Half) return op == Op::Mul ? TypeSet{} : TypeSet{DType::Float, DType::Int32};
    if (result == DType::Int8 && op != Op::Mul) return {DType::Half, DType::Int16};
    return result == DType::Int8 || (result == DType::UInt8 && op == Op::Mul) ? TypeSet{DType::Half}
                                                                              : TypeSet{};
}

constexpr uint64_t kFirstControl = 1ULL << 60 | 8;
constexpr DType kAtomicTypes[] = {DType::Other, DType::Float, DType::Half,    DType::Int16,
                                  DType::Int32, DType::Int8,  DType::BFloat16};

constexpr uint64_t bits_from(int first, int last) { return ~0ULL >> (63 - last) >> first << first; }

void check_control_bits(const Call& call, int first, int last, bool writes) {
    require_instruction(call, Op::ControlRegister);
    const auto is_one_of = [&](std::initializer_list<int> bits) {
        return first == last && std::find(bits.begin(), bits.end(), first) != bits.end();
    };
    if (is_one_of({48, 59})) return;
    if (!architecture().runs_vector_functions)
        Fault("not-emulated/form", call)
            .text("form", translatable("bits of the control register other than 48 and 59"))
            .stop();
    const bool can_be_set = (first >= 6 && last <= 10) || is_one_of({45, 50, 53, 60});
    if (first < 0 || first > last || last > 63 || (writes && !can_be_set))
        Fault("unsupported/control-bits", call).number("first", first).number("last", last).stop();
}

// Other calls change some of its bits too, so those are kept apart.
uint64_t control_register() {
    uint64_t bits = (core->control_changes ^ kFirstControl) & ~(bits_from(6, 8) | 1ULL << 48 | 1ULL << 59);
    if (core->atomic != Atomic::None) {
        const uint64_t type =
            std::find(kAtomicTypes, std::end(kAtomicTypes), core->atomic_type) - kAtomicTypes;
        bits = (bits & ~bits_from(9, 10)) | type << 6 | (static_cast<uint64_t>(core->atomic) - 1) << 9;
    }
    return bits | uint64_t{core->keeps_infinities} << 48 | uint64_t{core->casts_wrap} << 59;
}

}  // namespace

void compute_and_cast(const Call& call, Op op, const Lanes& lanes, const Local& to, const Local& first,
                      const Local& second, const AscendC::BinaryRepeatParams& p) {
    if (skips(call, CoreKind::Vector)) return;
    const Op fused = op == Op::Mul                ? Op::MulCast
                     : op == Op::SubRelu          ? Op::SubReluCast
                     : first.type == DType::Int32 ? Op::AddDeqRelu
                                                  : Op::AddReluCast;
    VectorInstruction instruction(call, fused, lanes, first.type);
    if (!sources_for(op, to.type).has(first.type))
        instruction.fault("unsupported/fused-types")
            .text("source", type_name(first.type))
            .text("target", type_name(to.type))
            .stop();
    require_instruction(call, fused);
    if (instruction.elements == 0) return;
    const bool scales = first.type == DType::Int32;
    if (scales && !instruction.core.has_dequant_scale) instruction.fault("vector/no-dequant-scale").report();
    const VectorOperand dst = instruction.operand({to, p.dstBlkStride, p.dstRepStride}, Role::Destination, 0);
    const VectorOperand a = instruction.operand({first, p.src0BlkStride, p.src0RepStride}, Role::First, 1);
    const VectorOperand b = instruction.operand({second, p.src1BlkStride, p.src1RepStride}, Role::Second, 2);
    for (const VectorOperand* source : {&a, &b}) check_lane_overlap(instruction, dst, *source);
    const DType wide = is_floating(first.type) ? DType::Float : DType::Int64;
    instruction.each_run_by_repeat([&](const LaneRun& run) {
        uint8_t exact[4 * kRepeatBytes];
        compute(op, wide, a.type, exact, instruction.read(a, run), instruction.read(b, run), 0, run.count);
        convert(RoundMode::CAST_RINT, dst.type, wide, instruction.write(dst, run), exact, run.count,
                scales ? instruction.core.dequant_scale : 1);
        instruction.propagate_tags(run, dst, {&a, &b});
    });
}

void set_quantiser(const Call& call, int lane, float scale, int16_t offset) {
    // The hardware keeps ten bits of the scale's fraction.
    const float kept = __builtin_bit_cast(float, __builtin_bit_cast(uint32_t, scale) & 0xFFFFE000U);
    require_instruction(call, Op::SetDeqScale);
    core->quantisers[lane] = {kept, offset};
    core->has_dequant_scale = true;
}

void quantise(const Call& call, const Lanes& lanes, const Strided& to, const Strided& from, bool high_half) {
    if (skips(call, CoreKind::Vector)) return;
    const DType type = to.tensor.type;
    if (from.tensor.type != DType::Int16 || bits_in(type) != 8)
        Fault("unsupported/fused-types", call)
            .text("source", type_name(from.tensor.type))
            .text("target", type_name(type))
            .stop();
    VectorInstruction instruction(call, Op::CastDequant, lanes, DType::Int16);
    require_instruction(call, Op::CastDequant);
    if (instruction.elements == 0) return;
    if (!instruction.core.has_dequant_scale) instruction.fault("vector/no-dequant-scale").report();
    // Each block of the source gives a block of the result, so the result is walked as 16-bit lanes too.
    Strided blocks = to;
    blocks.tensor.type = DType::Int16;
    const VectorOperand dst = instruction.operand(blocks, Role::Destination, 0);
    const VectorOperand src = instruction.operand(from, Role::First, 1);
    check_lane_overlap(instruction, dst, src);
    instruction.each_run_by_repeat([&](const LaneRun& run) {
        int64_t values[kRepeatBytes];
        load(src.type, instruction.read(src, run), values, run.count);
        for (uint64_t i = 0; i < run.count; ++i) {
            const uint64_t lane = (run.lane + i) % 16,
                           at = (dst.offset(run) + 2 * i) / kBlock * kBlock + 16 * high_half + lane;
            const auto [scale, offset] = instruction.core.quantisers[lane];
            const float result = std::clamp(std::nearbyint(values[i] * scale), -256.0F, 255.0F) + offset;
            convert(RoundMode::CAST_RINT, type, DType::Float, instruction.write(dst, at, 1),
                    reinterpret_cast<const uint8_t*>(&result), 1);
            *dst.undefined_tags(at) = computed_from(src.tags(run)[2 * i], instruction.site);
        }
    });
}

void set_control_bits(const Call& call, int first, int last, uint64_t value) {
    check_control_bits(call, first, last, /*writes=*/true);
    const uint64_t mask = bits_from(first, last),
                   bits = (control_register() & ~mask) | (value << first & mask);
    core->keeps_infinities = bits >> 48 & 1;
    core->casts_wrap = bits >> 59 & 1;
    core->control_changes = bits ^ kFirstControl;
    if (first > 10) return;
    const uint64_t type = bits >> 6 & 7, combination = bits >> 9 & 3;
    if (type == 7 || combination == 3) Fault("vector/atomic-bits", call).stop();
    core->atomic = type == 0 ? Atomic::None : static_cast<Atomic>(combination + 1);
    if (type != 0) core->atomic_type = kAtomicTypes[type];
    core->atomic_set_at = site_id(call);
}

uint64_t control_bits(const Call& call, int first, int last) {
    check_control_bits(call, first, last, /*writes=*/false);
    return (control_register() & bits_from(first, last)) >> first;
}

}  // namespace ascendlab
