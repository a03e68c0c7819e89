// Making and combining masks.
#include "function.h"

namespace ascendlab::reg {
namespace {

template <typename IsOn>
Mask by_lanes(const RegisterInstruction& instruction, uint32_t lane_bytes, IsOn is_on) {
    Mask mask;
    with_unit(lane_bytes, [&](auto zero) {
        for (uint32_t lane = 0; lane < kRegisterBytes / sizeof zero; ++lane)
            reinterpret_cast<decltype(zero)*>(mask.on)[lane] = is_on(lane);
    });
    std::memset(mask.tags, 0, kRegisterBytes);
    instruction.finish(mask);
    mask.lane_bytes = lane_bytes;
    return mask;
}

// Bit i of the result is bit `from(i)` of the two sources end to end, or 0 if that is negative.
template <typename From>
Mask rearranged(RegisterInstruction& instruction, const Mask& first, const Mask& second, From from) {
    instruction.select(&first, kRegisterBytes), instruction.select(&second, kRegisterBytes);
    Mask mask;
    for (uint32_t i = 0; i < kRegisterBytes; ++i) {
        const int bit = from(i);
        const Mask& source = bit < static_cast<int>(kRegisterBytes) ? first : second;
        mask.on[i] = bit < 0 ? 0 : source.on[bit % kRegisterBytes];
        mask.tags[i] = bit < 0 ? 0 : source.tags[bit % kRegisterBytes];
    }
    instruction.finish(mask);
    return mask;
}

}  // namespace

Mask pattern_mask(const Call& call, uint32_t lane_bytes, MaskPattern pattern) {
    const RegisterInstruction instruction(call, Op::RegCreateMask, {1});
    const uint32_t lanes = kRegisterBytes / lane_bytes;
    const uint32_t counts[] = {lanes, 1,   2,     3,     4,         8,         16, 32,
                               64,    128, lanes, lanes, lanes / 2, lanes / 4, 0,  0};
    const uint32_t count = counts[static_cast<int>(pattern) & 15];
    return by_lanes(instruction, lane_bytes, [=](uint32_t lane) {
        return pattern == MaskPattern::M3   ? lane % 3 == 0
               : pattern == MaskPattern::M4 ? lane % 4 == 0
                                            : lane < count;
    });
}

Mask counted_mask(const Call& call, uint32_t lane_bytes, uint32_t& count) {
    const RegisterInstruction instruction(call, Op::RegUpdateMask, {1});
    const uint32_t lanes = kRegisterBytes / lane_bytes, taken = std::min(count, lanes);
    count -= taken;
    Mask mask = by_lanes(instruction, lane_bytes, [=](uint32_t lane) { return lane < taken; });
    mask.ends_a_count = taken < lanes;
    return mask;
}

Mask core_mask(const Call& call, uint32_t lane_bytes) {
    const RegisterInstruction instruction(call, Op::RegMaskLogic, {1});
    Mask mask = by_lanes(instruction, 1, [=](uint32_t bit) {
        return core->mask[bit / lane_bytes / 64] >> bit / lane_bytes % 64 & 1;
    });
    mask.lane_bytes = 0;
    return mask;
}

void mask_from_register(const Call& call, Mask& dst, Vector src, uint32_t part) {
    RegisterInstruction instruction(call, Op::RegMaskLogic, {8});
    const Source source = instruction.read(src);
    for (uint32_t i = 0; i < kRegisterBytes; ++i) {
        const uint32_t bit = (part * source.lanes + i / src.lane_bytes) % (8 * kRegisterBytes);
        dst.on[i] = source.data[bit / 8] >> bit % 8 & 1;
        dst.tags[i] = source.tags[bit / 8];
    }
    instruction.finish(dst);
}

void combine_masks(const Call& call, MaskLogic logic, Mask& dst, const Mask& first, const Mask& second,
                   const Mask* mask) {
    RegisterInstruction instruction(call, Op::RegMaskLogic, {1});
    instruction.select(&first, kRegisterBytes), instruction.select(&second, kRegisterBytes);
    const Selection on = instruction.select(mask, kRegisterBytes);
    for (uint32_t i = 0; i < kRegisterBytes; ++i) {
        const uint8_t a = first.on[i], b = second.on[i], a_tag = first.tags[i], b_tag = second.tags[i];
        uint8_t bit = a, tag = std::max(a_tag, b_tag);
        switch (logic) {
            case MaskLogic::Move: break;
            case MaskLogic::Not: bit = a ^ 1; break;
            case MaskLogic::And: bit = a & b, tag = (a | a_tag) == 0 || (b | b_tag) == 0 ? 0 : tag; break;
            case MaskLogic::Or: bit = a | b, tag = (a && !a_tag) || (b && !b_tag) ? 0 : tag; break;
            case MaskLogic::Xor: bit = a ^ b; break;
            case MaskLogic::Select: tag = a_tag; break;
        }
        if (!on[i]) bit = logic == MaskLogic::Select ? b : 0, tag = logic == MaskLogic::Select ? b_tag : 0;
        dst.tags[i] = std::max(tag, on.tag(i));
        dst.on[i] = bit;
    }
    instruction.finish(dst);
}

void interleave_masks(const Call& call, bool undoes, uint32_t lane_bytes, Mask& dst0, Mask& dst1,
                      const Mask& first, const Mask& second) {
    RegisterInstruction instruction(call, Op::RegMaskLogic, {2});
    const uint32_t lanes = kRegisterBytes / lane_bytes;
    const auto part = [&](uint32_t which) {
        return rearranged(instruction, first, second, [=](uint32_t i) {
            const uint32_t lane = i / lane_bytes;
            return (undoes ? 2 * lane + which : lane % 2 * lanes + (which * lanes + lane) / 2) * lane_bytes +
                   i % lane_bytes;
        });
    };
    const Mask low = part(0), high = part(1);
    dst0 = low, dst1 = high;
}

void pack_mask(const Call& call, bool undoes, bool upper_half, Mask& dst, const Mask& src) {
    RegisterInstruction instruction(call, Op::RegMaskLogic, {2});
    constexpr int kHalf = kRegisterBytes / 2;
    dst = rearranged(instruction, src, src, [=](int i) {
        if (undoes) return i % 2 != 0 ? -1 : upper_half * kHalf + i / 2;
        return i / kHalf != upper_half ? -1 : i % kHalf * 2;
    });
}

}  // namespace ascendlab::reg
