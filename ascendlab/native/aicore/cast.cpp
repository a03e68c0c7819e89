// The Cast instruction, and which conversions each chip has.
#include <cmath>
#include <cstring>

#include "conversion.h"
#include "lane_types.h"
#include "overlap.h"

namespace ascendlab {
namespace {

using AscendC::RoundMode;

void check_conversion(const Instruction& instruction, RoundMode mode, DType to, DType from) {
    uint32_t modes = 0;
    TypeSet targets{};
    for (const Conversion& entry : kConversions) {
        const uint32_t on_chip = entry.modes[request.chip.architecture];
        if (entry.from != from || on_chip == 0) continue;
        targets = targets | TypeSet{entry.to};
        if (entry.to == to) modes = on_chip;
    }
    const size_t index = static_cast<size_t>(mode);
    const bool is_mode = index < std::size(kRoundModeNames);
    if (is_mode && (modes >> index & 1) != 0) return;
    std::string allowed = modes != 0 ? "" : targets.empty() ? translatable("no type") : targets.names();
    for (size_t each = 0; each < std::size(kRoundModeNames); ++each) {
        if ((modes >> each & 1) != 0)
            allowed += (allowed.empty() ? "" : ", ") + std::string(kRoundModeNames[each]);
    }
    const bool only_copies = to == from && mode == RoundMode::CAST_NONE;
    instruction
        .fault(modes == 0    ? "unsupported/cast-types"
               : only_copies ? "unsupported/cast-to-itself"
                             : "unsupported/cast-mode")
        .text("source", type_name(from))
        .text("target", type_name(to))
        .text("mode", is_mode ? kRoundModeNames[index] : std::to_string(index).c_str())
        .text("allowed", allowed.c_str())
        .report();
}

// For a result that is float or double, from a value that may be more exact.
template <typename To>
To rounded_to(RoundMode mode, long double exact) {
    const To nearest = exact;
    if (nearest == exact || exact != exact) return nearest;
    const To other = std::nextafter(nearest, nearest < exact ? To(INFINITY) : -To(INFINITY));
    const bool nearest_is_smaller = std::abs(nearest) < std::abs(other);
    uint64_t bits = 0;
    std::memcpy(&bits, &nearest, sizeof nearest);
    switch (mode) {
        case RoundMode::CAST_FLOOR: return std::min(nearest, other);
        case RoundMode::CAST_CEIL: return std::max(nearest, other);
        case RoundMode::CAST_TRUNC: return nearest_is_smaller ? nearest : other;
        case RoundMode::CAST_ROUND:
            return nearest_is_smaller && exact - nearest == other - exact ? other : nearest;
        case RoundMode::CAST_ODD: return bits % 2 != 0 ? nearest : other;
        default: return nearest;
    }
}

// `convert` works in float, which cannot hold a double.
void convert_with_double(RoundMode mode, DType to_type, DType from_type, uint8_t* to, const uint8_t* from) {
    int64_t whole;
    double real;
    std::memcpy(&whole, from, 8), std::memcpy(&real, from, 8);
    if (from_type != DType::Double) {
        real = rounded_to<double>(mode, whole);
        std::memcpy(to, &real, bits_in(to_type) / 8);
    } else if (is_floating(to_type)) {
        // Rounding to odd first keeps what a second rounding needs to know.
        const float narrow = rounded_to<float>(to_type == DType::Float ? mode : RoundMode::CAST_ODD, real);
        if (to_type == DType::Float) return static_cast<void>(std::memcpy(to, &narrow, 4));
        convert(mode, to_type, DType::Float, to, reinterpret_cast<const uint8_t*>(&narrow), 1);
    } else {
        whole = real != real ? 0 : real >= 0x1p63 ? INT64_MAX : real < -0x1p63 ? INT64_MIN : int64_t(real);
        convert(mode, to_type, DType::Int64, to, reinterpret_cast<const uint8_t*>(&whole), 1);
    }
}

}  // namespace

void set_dequant_scale(const Call& call, float scale) {
    require_instruction(call, Op::SetDeqScale);
    core->dequant_scale = scale;
    core->has_dequant_scale = true;
}

void cast(const Call& call, RoundMode mode, const Lanes& lanes, const Strided& to, const Strided& from) {
    if (skips(call, CoreKind::Vector)) return;
    const DType to_type = to.tensor.type, from_type = from.tensor.type;
    VectorInstruction instruction(call, Op::Cast, lanes,
                                  bits_in(to_type) > bits_in(from_type) ? to_type : from_type);
    check_conversion(instruction, mode, to_type, from_type);
    if (instruction.elements == 0) return;
    float scale = 1;
    if (from_type == DType::Int32 && to_type == DType::Half && architecture().cast_to_half_dequantises) {
        // The Ascend 950's TPipe and InitSocState set the scale to 1.
        if (!instruction.core.has_dequant_scale && !architecture().runs_vector_functions)
            instruction.fault("vector/no-dequant-scale").report();
        scale = instruction.core.dequant_scale;
        mode = RoundMode::CAST_RINT;
    }
    const VectorOperand dst = instruction.operand(to, Role::Destination, 0);
    const VectorOperand src = instruction.operand(from, Role::First, 1);
    check_lane_overlap(instruction, dst, src);
    const bool with_double =
        bits_in(from_type) == 64 && (from_type == DType::Double || to_type == DType::Double);
    if (with_double && lanes.form != Lanes::Form::Count) report_needs_count(instruction, DType::Double);
    // With bit 60 of CTRL cleared each instruction has its own mode, and that of Cast saturates.
    const bool obeys_ctrl = (instruction.core.control_changes >> 60 & 1) == 0;
    instruction.each_run([&](const LaneRun& run) {
        const uint8_t* in = instruction.read(src, run);
        uint8_t* out = instruction.write(dst, run);
        for (uint64_t i = 0; with_double && i < run.count; ++i)
            convert_with_double(mode, to_type, from_type, out + i * dst.bits / 8, in + 8 * i);
        if (!with_double)
            convert(mode, to_type, from_type, out, in, run.count, scale,
                    obeys_ctrl && instruction.core.casts_wrap);
        if (!obeys_ctrl || !instruction.core.keeps_infinities) saturate(to_type, out, run.count);
        instruction.propagate_tags(run, dst, {&src});
    });
}

}  // namespace ascendlab
