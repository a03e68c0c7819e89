// The Cast instruction, and which conversions each chip has.
#include "conversion.h"
#include "vector.h"

namespace ascendlab {
namespace {

using AscendC::RoundMode;
using Modes = uint32_t;

constexpr Modes bit(RoundMode mode) { return 1U << static_cast<int>(mode); }
constexpr Modes kNone = bit(RoundMode::CAST_NONE);
constexpr Modes kOdd = bit(RoundMode::CAST_ODD);
constexpr Modes kFive = bit(RoundMode::CAST_RINT) | bit(RoundMode::CAST_FLOOR) | bit(RoundMode::CAST_CEIL) |
                        bit(RoundMode::CAST_ROUND) | bit(RoundMode::CAST_TRUNC);

struct Conversion {
    DType from, to;
    Modes on_a2, on_310b, on_310p;
};

constexpr Conversion kConversions[] = {
    {DType::Float, DType::Half, kFive | kOdd | kNone, kFive | kOdd | kNone, kOdd | kNone},
    {DType::Float, DType::Float, kFive, kFive, 0},
    {DType::Float, DType::BFloat16, kFive, kFive, 0},
    {DType::Float, DType::Int16, kFive, kFive, 0},
    {DType::Float, DType::Int32, kFive, kFive, kFive},
    {DType::Float, DType::Int64, kFive, kFive, 0},
    {DType::Half, DType::Float, kNone, kNone, kNone},
    {DType::Half, DType::Int4, kFive | kNone, 0, kNone},
    {DType::Half, DType::Int8, kFive | kNone, kFive | kNone, (kFive | kNone) & ~bit(RoundMode::CAST_RINT)},
    {DType::Half, DType::UInt8, kFive | kNone, kFive | kNone, (kFive | kNone) & ~bit(RoundMode::CAST_RINT)},
    {DType::Half, DType::Int16, kFive, kFive, bit(RoundMode::CAST_RINT)},
    {DType::Half, DType::Int32, kFive, kFive, kFive},
    {DType::BFloat16, DType::Float, kNone, kNone, 0},
    {DType::BFloat16, DType::Int32, kFive, kFive, 0},
    {DType::Int4, DType::Half, kNone, 0, 0},
    {DType::Int8, DType::Half, kNone, kNone, kNone},
    {DType::UInt8, DType::Half, kNone, kNone, kNone},
    {DType::Int16, DType::Half, kFive | kNone, kFive | kNone, kNone},
    {DType::Int16, DType::Float, kNone, kNone, 0},
    {DType::Int32, DType::Float, kFive | kNone, kFive | kNone, kNone},
    {DType::Int32, DType::Half, kFive | kOdd | kNone, kNone, kFive | kOdd | kNone},
    {DType::Int32, DType::Int16, kNone, kNone, 0},
    {DType::Int32, DType::Int64, kNone, kNone, 0},
    {DType::Int64, DType::Float, kFive, kFive, 0},
    {DType::Int64, DType::Int32, kNone, kNone, 0},
};

constexpr const char* kModeNames[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                      "CAST_ROUND", "CAST_TRUNC", "CAST_ODD",   "CAST_HYBRID"};

Modes modes_of(const Conversion& entry) {
    return request.chip.is_a2() ? entry.on_a2 : request.chip.is_310b() ? entry.on_310b : entry.on_310p;
}

void check_conversion(const Instruction& instruction, RoundMode mode, DType to, DType from) {
    Modes modes = 0;
    TypeSet targets{};
    for (const Conversion& entry : kConversions) {
        if (entry.from != from || modes_of(entry) == 0) continue;
        targets = targets | TypeSet{entry.to};
        if (entry.to == to) modes = modes_of(entry);
    }
    if ((modes & bit(mode)) != 0) return;
    std::string allowed = modes != 0 ? "" : targets.empty() ? translatable("no type") : targets.names();
    for (int each = 0; each < 8; ++each) {
        if ((modes >> each & 1) != 0)
            allowed += (allowed.empty() ? "" : ", ") + std::string(kModeNames[each]);
    }
    const bool only_copies = to == from && mode == RoundMode::CAST_NONE;
    instruction
        .fault(modes == 0    ? "unsupported/cast-types"
               : only_copies ? "unsupported/cast-to-itself"
                             : "unsupported/cast-mode")
        .text("source", type_name(from))
        .text("target", type_name(to))
        .text("mode", kModeNames[static_cast<int>(mode) % 8])
        .text("allowed", allowed.c_str())
        .report();
}

}  // namespace

void set_dequant_scale(float scale) {
    if (core == nullptr) return;
    core->dequant_scale = scale;
    core->has_dequant_scale = true;
}

void cast(const Call& call, RoundMode mode, const Lanes& lanes, const Strided& to, const Strided& from) {
    if (skips(call, CoreKind::Vector)) return;
    const DType to_type = to.tensor.type, from_type = from.tensor.type;
    VectorInstruction instruction(call, lanes, bits_in(to_type) > bits_in(from_type) ? to_type : from_type);
    check_conversion(instruction, mode, to_type, from_type);
    if (instruction.elements == 0) return;
    float scale = 1;
    if (from_type == DType::Int32 && to_type == DType::Half && !request.chip.is_310b()) {
        if (!instruction.core.has_dequant_scale) instruction.fault("vector/no-dequant-scale").report();
        scale = instruction.core.dequant_scale;
        mode = RoundMode::CAST_RINT;
    }
    const VectorOperand dst = instruction.operand(to, Role::Destination, 0);
    const VectorOperand src = instruction.operand(from, Role::First, 1);
    if (dst.address == src.address && dst.bits > src.bits && instruction.repeats > 1)
        instruction.fault("vector/widen-in-place").report();
    instruction.each_run([&](const LaneRun& run) {
        const uint8_t* in = instruction.read(src, run);
        uint8_t* out = instruction.write(dst, run);
        convert(mode, to_type, from_type, out, in, run.count, scale, instruction.core.casts_wrap);
        if (!instruction.core.keeps_infinities) saturate(to_type, out, run.count);
        instruction.spread_junk(run, dst, {&src});
    });
}

}  // namespace ascendlab
