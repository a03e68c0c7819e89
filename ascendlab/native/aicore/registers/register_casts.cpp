// The instructions whose result has another type than their source, or is rounded.
#include <cmath>

#include "../arithmetic.h"
#include "../conversion.h"
#include "function.h"

namespace ascendlab::reg {
namespace {

using AscendC::RoundMode;

TypeSet targets_of(DType source) {
    using D = DType;
    switch (source) {
        case D::Int8: return {D::Int16, D::Int32, D::Half};
        case D::UInt8: return {D::UInt16, D::UInt32, D::Half};
        case D::Int16: return {D::UInt8, D::Int32, D::UInt32, D::Half, D::Float};
        case D::UInt16: return {D::UInt8, D::UInt32};
        case D::Int32: return {D::UInt8, D::Int16, D::UInt16, D::Int64, D::Float};
        case D::UInt32: return {D::UInt8, D::Int16, D::UInt16};
        case D::Int64: return {D::Int32, D::Float};
        case D::Half: return {D::Int8, D::UInt8, D::Int16, D::Int32, D::BFloat16, D::Float};
        case D::BFloat16: return {D::Int32, D::Half, D::Float};
        default: return {D::Int16, D::Int32, D::Int64, D::Half, D::BFloat16};
    }
}

void require_rounding(const RegisterInstruction& instruction, RoundMode mode, DType to, DType from) {
    const RoundMode last =
        to == DType::Half && from == DType::Float ? RoundMode::CAST_ODD : RoundMode::CAST_TRUNC;
    if (mode < RoundMode::CAST_RINT || mode > last)
        instruction.fault("register/rounding")
            .text("source", type_name(from))
            .text("target", type_name(to))
            .stop();
}

// The lanes of a source and of a result that belong together. The mask goes by the source's.
class Pairing {
public:
    Pairing(RegisterInstruction& instruction, Vector dst, Vector src, const Mask& mask, int place)
        : count(std::min(lanes_in(dst), lanes_in(src))),
          instruction_(instruction),
          on_(instruction.select(&mask, lanes_in(src))),
          source_step_(lanes_in(src) / count),
          result_step_(lanes_in(dst) / count),
          source_place_(source_step_ > 1 ? place : 0),
          result_place_(result_step_ > 1 ? place : 0) {
        const int places = source_step_ * result_step_;
        if (places > 1 && (place < 0 || place >= places))
            instruction.fault("register/layout")
                .text("source", type_name(src.type))
                .text("target", type_name(dst.type))
                .number("places", places)
                .stop();
    }

    // The source's lanes that take part, side by side.
    const uint8_t* chosen(const Source& source, uint8_t* room) const {
        if (source_step_ == 1) return source.data;
        with_unit(source.lane_bytes, [&](auto zero) {
            for (uint32_t i = 0; i < count; ++i)
                reinterpret_cast<decltype(zero)*>(room)[i] = source.as<decltype(zero)>()[from(i)];
        });
        return room;
    }

    void write(Vector dst, const uint8_t* values, const Source& first, const Source* second,
               bool merges) const {
        Result result(dst);
        if (merges)
            result.take(instruction_.read(dst), dst.lane_bytes, result.lanes, kSame, kSame);
        else
            result.clear();
        with_unit(dst.lane_bytes, [&](auto zero) {
            for (uint32_t i = 0; i < count; ++i) {
                if (on_[from(i)])
                    result.as<decltype(zero)>()[to(i)] = reinterpret_cast<const decltype(zero)*>(values)[i];
            }
        });
        const bool has_tags = merges || first.has_undefined() || (second && second->has_undefined()) ||
                              any_set(on_.mask->tags, kRegisterBytes);
        for (uint32_t i = 0; (has_tags || records_flows) && i < count; ++i) {
            if (!on_[from(i)] && on_.tag(from(i)) == 0) continue;
            const UndefinedTag tag = std::max(
                {first.tag(from(i)), second ? second->tag(from(i)) : UndefinedTag{}, on_.tag(from(i))});
            result.tag(to(i), computed_from(tag, instruction_.site));
            if (!records_flows) continue;
            result.computed(to(i), {first.origin(0, from(i))});
            if (second != nullptr) result.parts.back().origins.push_back(second->origin(1, from(i)));
        }
        instruction_.write(result);
    }

    const uint32_t count;

private:
    uint32_t from(uint32_t i) const { return i * source_step_ + source_place_; }
    uint32_t to(uint32_t i) const { return i * result_step_ + result_place_; }

    RegisterInstruction& instruction_;
    const Selection on_;
    const uint32_t source_step_, result_step_, source_place_, result_place_;
};

// Without saturation a float loses its high bits, but an infinity still gives the limit.
void wrap_to_integers(RoundMode mode, DType to, DType from, uint8_t* results, const uint8_t* values,
                      uint32_t count) {
    uint8_t whole[kPairBytes];
    float reals[kRegisterBytes];
    convert(mode, from, from, whole, values, count);
    load(from, whole, reals, count);
    for (uint32_t i = 0; i < count; ++i) {
        if (!std::isfinite(reals[i])) continue;
        const auto magnitude = static_cast<uint64_t>(std::fmod(std::abs(reals[i]), 0x1p64));
        const int64_t value = reals[i] < 0 ? -magnitude : magnitude;
        store(to, &value, results + i * bits_in(to) / 8, 1);
    }
}

}  // namespace

void cast_lanes(const Call& call, Vector dst, Vector src, const Mask& mask, CastMode mode) {
    const DType to = dst.type, from = src.type;
    RegisterInstruction instruction(call, Op::RegCast, {is_floating(to) && is_floating(from) ? 1U : 2U});
    instruction.require_type(from);
    if (to == DType::Other || to == DType::Int4) instruction.require_type(to);
    if (!targets_of(from).has(to)) {
        const std::string names = targets_of(from).names();
        instruction.fault("unsupported/cast-types")
            .text("source", type_name(from))
            .text("target", type_name(to))
            .text("allowed", names.c_str())
            .stop();
    }
    const bool rounds = is_floating(to) ? dst.lane_bytes <= src.lane_bytes : is_floating(from);
    if (rounds) require_rounding(instruction, mode.rounding, to, from);
    const RoundMode rounding = rounds ? mode.rounding : RoundMode::CAST_NONE;
    const bool by_core = is_floating(to) ? !core->keeps_infinities : !core->casts_wrap;
    const bool is_global = (core->control_changes >> 60 & 1) == 0;
    const bool saturates = is_global || mode.saturates < 0 ? by_core : mode.saturates != 0;

    const Source source = instruction.read(src);
    const Pairing pairing(instruction, dst, src, mask, mode.place);
    alignas(32) uint8_t room[kPairBytes], results[kPairBytes];
    const uint8_t* values = pairing.chosen(source, room);
    const bool narrows_integers = !is_floating(from) && dst.lane_bytes < src.lane_bytes;
    convert(rounding, to, from, results, values, pairing.count, 1, narrows_integers && !saturates);
    if (saturates) saturate(to, results, pairing.count);
    if (!saturates && is_floating(from) && !is_floating(to))
        wrap_to_integers(rounding, to, from, results, values, pairing.count);
    pairing.write(dst, results, source, nullptr, mode.merges);
}

void round_lanes(const Call& call, Vector dst, Vector src, const Mask& mask, RoundMode mode) {
    RegisterInstruction instruction(call, Op::RegTruncate, {2});
    instruction.require_type(src.type);
    require_rounding(instruction, mode, dst.type, src.type);
    const Source source = instruction.read(src);
    alignas(32) uint8_t results[kRegisterBytes];
    convert(mode, dst.type, src.type, results, source.data, source.lanes);
    Pairing(instruction, dst, src, mask, 0).write(dst, results, source, nullptr, false);
}

void exp_of_difference(const Call& call, Vector dst, Vector first, Vector second, const Mask& mask,
                       int place) {
    RegisterInstruction instruction(call, Op::RegExpSub, {4});
    instruction.require_type(first.type);
    instruction.require_type(dst.type, {DType::Float});
    const Source a = instruction.read(first), b = instruction.read(second);
    const Pairing pairing(instruction, dst, first, mask, place);
    alignas(32) uint8_t room[kRegisterBytes];
    alignas(32) float left[kRegisterBytes / 4], right[kRegisterBytes / 4];
    load(a.type, pairing.chosen(a, room), left, pairing.count);
    load(b.type, pairing.chosen(b, room), right, pairing.count);
    for (uint32_t i = 0; i < std::size(left); ++i) left[i] = exponential(left[i] - right[i]);
    pairing.write(dst, reinterpret_cast<const uint8_t*>(left), a, &b, false);
}

void multiply_and_cast(const Call& call, Vector dst, Vector src, float scalar, const Mask& mask, int place) {
    RegisterInstruction instruction(call, Op::RegMulsCast, {1});
    instruction.require_type(src.type);
    instruction.require_type(dst.type, {DType::Half});
    const Source source = instruction.read(src);
    alignas(32) float products[kRegisterBytes / 4];
    alignas(32) uint8_t results[kRegisterBytes];
    for (uint32_t i = 0; i < source.lanes; ++i) products[i] = source.as<float>()[i] * scalar;
    convert(RoundMode::CAST_ROUND, dst.type, src.type, results, reinterpret_cast<const uint8_t*>(products),
            source.lanes);
    if (!core->keeps_infinities) saturate(dst.type, results, source.lanes);
    Pairing(instruction, dst, src, mask, place).write(dst, results, source, nullptr, false);
}

}  // namespace ascendlab::reg
