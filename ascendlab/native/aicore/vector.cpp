#include "vector.h"

#include <cstring>

namespace ascendlab {
namespace {

uint64_t low_bits(int64_t count) { return count <= 0 ? 0 : count >= 64 ? ~0ULL : (1ULL << count) - 1; }

}  // namespace

void set_mask_registers(uint64_t high, uint64_t low) {
    if (core == nullptr) return;
    core->mask[0] = low;
    core->mask[1] = high;
}

void set_mask_length(int64_t lanes, bool counter) {
    if (counter)
        set_mask_registers(0, lanes);
    else
        set_mask_registers(low_bits(lanes - 64), low_bits(lanes));
}

void set_mask_counts(const Call& call, bool counts) {
    running_core(call).mask_counts = counts;
    core->mask_counts_since = site_id(call);
}

void check_mask_length(const Call& call, int64_t length, DType type) {
    const int64_t lanes = std::min(128U, kRepeatBytes * 8 / bits_in(type));
    if (!running_core(call).mask_counts && (length < 0 || length > lanes))
        Fault("vector/mask-range", call)
            .number("mask", length)
            .number("lanes", lanes)
            .number("is_inferred", length > 0)
            .report();
}

void VectorInstruction::load_mask(const Lanes& given) {
    const Mask& mask = given.mask;
    if (mask.bits != nullptr) return set_mask_registers(lanes > 64 ? mask.bits[1] : 0, mask.bits[0]);
    if (!core.mask_counts && mask.low > lanes)
        fault("vector/mask-range").number("mask", mask.low).number("lanes", lanes).report();
    set_mask_length(mask.low, core.mask_counts);
}

VectorInstruction::VectorInstruction(const Call& call, Op op, const Lanes& given, DType widest,
                                     int64_t most_repeats)
    : Instruction(call, op),
      lanes(kRepeatBytes * 8 / bits_in(widest)),
      counted_(given.form == Lanes::Form::Count),
      granule_(lanes) {
    if (counted_ && !architecture().counts_reset_mask) {
        elements = static_cast<uint32_t>(given.mask.low);
    } else if (counted_ && given.sets_mask) {
        elements = static_cast<uint32_t>(given.mask.low);
        set_mask_registers(~0ULL, ~0ULL);
        core.mask_counts = false;
    } else {
        if (given.sets_mask) load_mask(given);
        if (core.mask_counts)
            elements = static_cast<uint32_t>(core.mask[0]);
        else if (counted_)
            elements = static_cast<uint32_t>(given.mask.low);
    }
    if (counted_ || core.mask_counts) {
        repeats = ceil_div(elements, lanes);
    } else {
        repeats = given.repeats;
        if (given.repeats < 0 || given.repeats > most_repeats) {
            repeats = given.repeats & 255;
            fault("field/repeats").number("given", given.repeats).number("kept", repeats).report();
        }
        check_not_wrapped(call, "repeatTime", repeats, 8);
        mask_[0] = core.mask[0] & low_bits(lanes);
        mask_[1] = core.mask[1] & low_bits(static_cast<int64_t>(lanes) - 64);
        const uint64_t chosen = __builtin_popcountll(mask_[0]) + __builtin_popcountll(mask_[1]);
        all_lanes_ = chosen == lanes;
        elements = chosen * repeats;
    }
    describe(widest, repeats, elements);
}

VectorOperand VectorInstruction::operand(const Strided& strided, Role role, int argument) {
    const DType type = strided.tensor.type;
    const uint32_t bits = bits_in(type), natural = lanes * bits / 8 / kBlock;
    VectorOperand result{{}, type, bits, counted_ ? 1 : strided.block, counted_ ? natural : strided.repeat};
    dense_ &= result.block_stride == 1 && (result.repeat_stride == natural || repeats == 1);
    if (result.block_stride != 1) granule_ = std::min<uint64_t>(granule_, kBlock * 8 / bits);

    uint64_t extent = 0;
    if (all_lanes_ && dense_) {
        extent = ceil_div(elements * bits, 8);
    } else {
        // Strides are never negative, so the furthest byte is in the last repeat or, if that is short, the
        // one before.
        for (uint64_t repeat = repeats < 2 ? 0 : repeats - 2; repeat < repeats; ++repeat) {
            each_run_of(repeat, [&](const LaneRun& run) {
                extent = std::max(extent, result.offset(run) + result.bytes(run));
            });
        }
    }
    if (!counted_ && repeats > 1 && strided.repeat != natural)
        check_not_wrapped(call_at(site), "repeatStride", strided.repeat, 8);
    if (role == Role::Destination && !counted_ && elements > repeats * kBlock * 8 / bits)
        require(kResultBlockStride, result.block_stride);
    result.extent = extent;
    static_cast<Operand&>(result) =
        operand(strided.tensor, {role, argument, extent, result.block_stride * kBlock});
    return result;
}

void VectorInstruction::propagate_tags(const LaneRun& run, const VectorOperand& dst,
                                       std::initializer_list<const VectorOperand*> sources,
                                       UndefinedTag scalar) {
    if (records_flows) {
        Origins origins;
        for (const VectorOperand* source : sources) {
            if (source == nullptr) continue;
            Origin& from =
                origins.emplace_back(source->data(source->offset(run)), source->type, origins.size());
            if (source->bits < 8) from.lanes_apart(0).in_groups(2, 1);
            if (dst.bits < 8) from.all(2).lanes_apart(source->bits / 4);
        }
        origins.insert(origins.end(), scalars.begin(), scalars.end());
        record_result(dst.data(dst.offset(run)), dst.type, run.count, origins);
    }
    UndefinedTag worst = scalar;
    for (const VectorOperand* source : sources) {
        if (source != nullptr) worst |= highest_tag(source->tags(run), source->bytes(run));
    }
    UndefinedTag* tags = dst.tags(run);
    if (worst == 0) return static_cast<void>(std::memset(tags, 0, dst.bytes(run)));

    // Tags are gathered first, because `dst` may be one of the sources.
    static std::vector<UndefinedTag> gathered;
    gathered.assign(run.count, scalar);
    for (const VectorOperand* source : sources) {
        if (source == nullptr) continue;
        const UndefinedTag* from = source->tags(run);
        const uint32_t bits = source->bits;
        for (uint64_t lane = 0; lane < run.count; ++lane) {
            gathered[lane] =
                std::max({gathered[lane], from[lane * bits / 8], from[((lane + 1) * bits - 1) / 8]});
        }
    }
    for (uint64_t byte = 0, end = dst.bytes(run); byte < end; ++byte) {
        const UndefinedTag tag = gathered[byte * 8 / dst.bits];
        tags[byte] = tag == 0 || (tag & kComputed) != 0 ? tag : computed_from(tag, site);
    }
}

}  // namespace ascendlab
