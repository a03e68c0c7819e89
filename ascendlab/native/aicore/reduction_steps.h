// The reductions, for a working type: float, or int64_t for every kind of integer.
#pragma once

#include <cmath>
#include <cstring>

#include "ascendlab/reductions.h"
#include "lane_types.h"

namespace ascendlab::reducing {

using AscendC::ReduceOrder;
using AscendC::ReduceType;

template <typename V>
struct Partial {
    V value = 0;
    uint32_t index = 0;
    UndefinedTag tag = 0;
    bool present = false;  // Whether the mask selected any of its lanes.
};

// A sum of halves stays in half at every step. On A2 it overflows to infinity unless saturation is on.
inline float rounded_sum(DType type, float a, float b) {
    float sum = a + b;
    const bool saturates = architecture().half_sums_always_saturate || !core->keeps_infinities;
    if (type == DType::Half && saturates && std::isfinite(sum)) sum = std::clamp(sum, -65504.0F, 65504.0F);
    round_to(type, &sum, 1);
    return sum;
}

inline float identity(ReduceType op, DType type) {
    const float largest = type == DType::Half ? 65504 : INFINITY;
    return op == ReduceType::SUM ? 0 : op == ReduceType::MAX ? -largest : largest;
}

template <typename V>
Partial<V> combine(ReduceType op, DType type, const Partial<V>& a, const Partial<V>& b) {
    if (!a.present || !b.present) return a.present ? a : b;
    const UndefinedTag tag = std::max(a.tag, b.tag);
    if constexpr (std::is_integral_v<V>) {
        if (op == ReduceType::SUM) return {a.value + b.value, 0, tag, true};
        const int64_t flip =
            type == DType::UInt64 ? INT64_MIN : 0;  // So that they compare as signed numbers.
        const bool wins =
            a.value != b.value && ((b.value ^ flip) > (a.value ^ flip)) == (op == ReduceType::MAX);
        return {wins ? b.value : a.value, wins ? b.index : a.index, tag, true};
    } else if (op == ReduceType::SUM) {
        return {type == DType::Float ? a.value + b.value : rounded_sum(type, a.value, b.value), 0, tag, true};
    }
    const bool second_wins =
        a.value == a.value &&
        (b.value != b.value || (op == ReduceType::MAX ? b.value > a.value : b.value < a.value));
    return {second_wins ? b.value : a.value, second_wins ? b.index : a.index, tag, true};
}

// Neighbours first, then neighbouring results, as the vector unit's tree does. It uses `parts` as scratch.
template <typename V>
Partial<V> tree(ReduceType op, DType type, Partial<V>* parts, size_t count) {
    for (; count > 1; count = (count + 1) / 2) {
        for (size_t i = 0; i < count; i += 2)
            parts[i / 2] = i + 1 < count ? combine(op, type, parts[i], parts[i + 1]) : parts[i];
    }
    return parts[0];
}

template <typename V>
void gather(VectorInstruction& instruction, const VectorOperand& src, uint64_t repeat, uint32_t first_index,
            Partial<V>* lanes) {
    std::fill_n(lanes, instruction.lanes, Partial<V>{});
    instruction.each_run_of(repeat, [&](const LaneRun& run) {
        V values[kRepeatBytes];
        load(src.type, instruction.read(src, run), values, run.count);
        const UndefinedTag* tags = src.tags(run);
        for (uint32_t i = 0; i < run.count; ++i) {
            lanes[run.lane + i] = {values[i], static_cast<uint32_t>(first_index + run.lane + i),
                                   tags[i * src.bits / 8], true};
        }
    });
}

// Adds the selected lanes of a repeat, from `first` up to `end`.
inline void add_origins(Origins& origins, const VectorInstruction& instruction, const VectorOperand& src,
                        uint64_t repeat, uint64_t first, uint64_t end) {
    instruction.each_run_of(repeat, [&](const LaneRun& run) {
        const uint64_t low = std::max(first, run.lane), high = std::min(end, run.lane + run.count);
        if (low < high)
            origins.emplace_back(src.data(src.offset({repeat, low, 0})), src.type).all(high - low);
    });
}

inline bool is_read_later(const VectorInstruction& instruction, const VectorOperand& src, uint64_t repeat,
                          uint64_t byte) {
    bool found = false;
    while (++repeat < instruction.repeats && repeat * src.repeat_stride * kBlock <= byte)
        instruction.each_run_of(
            repeat, [&](const LaneRun& run) { found |= byte - src.offset(run) < src.bytes(run); });
    return found;
}

// Writes a result in the layout that `order` asks for; an index is stored as integer bits.
template <typename V>
void put(Instruction& instruction, const Operand& dst, uint64_t offset, DType type, const Partial<V>& result,
         ReduceOrder order, const Origins& origins) {
    const uint64_t size = bits_in(type) / 8;
    const uint64_t bytes = order == ReduceOrder::ORDER_ONLY_VALUE   ? size
                           : order == ReduceOrder::ORDER_ONLY_INDEX ? 4
                                                                    : 2 * size;
    uint8_t* out = instruction.write(dst, offset, bytes);
    uint64_t value = 0;
    const uint64_t index = result.index;
    store(type, &result.value, reinterpret_cast<uint8_t*>(&value), 1);
    const bool value_first =
        order == ReduceOrder::ORDER_VALUE_INDEX || order == ReduceOrder::ORDER_ONLY_VALUE;
    std::memcpy(out, value_first ? &value : &index, order == ReduceOrder::ORDER_ONLY_INDEX ? 4 : size);
    if (order == ReduceOrder::ORDER_VALUE_INDEX || order == ReduceOrder::ORDER_INDEX_VALUE)
        std::memcpy(out + size, value_first ? &index : &value, size);
    std::memset(dst.undefined_tags(offset), computed_from(result.tag, instruction.site), bytes);
    if (!records_flows) return;
    const DType index_type =
        size == 2 && order != ReduceOrder::ORDER_ONLY_INDEX ? DType::UInt16 : DType::UInt32;
    record_result(out, value_first ? type : index_type, 1, origins);
    if (order == ReduceOrder::ORDER_VALUE_INDEX || order == ReduceOrder::ORDER_INDEX_VALUE)
        record_result(out + size, value_first ? index_type : type, 1, origins);
}

template <typename V>
void keep_in_registers(Instruction& instruction, DType type, const Partial<V>& result,
                       const Origins& origins) {
    Core& core = instruction.core;
    core.reduction_value = 0;
    store(type, &result.value, reinterpret_cast<uint8_t*>(&core.reduction_value), 1);
    core.reduction_index = result.index;
    core.reduction_type = type;
    if (records_flows) record_result(&core.reduction_value, type, 1, origins);
    core.reduction_tag = computed_from(result.tag, instruction.site);
}

inline Op choose(ReduceType type, Op sum, Op max, Op min) {
    return type == ReduceType::SUM ? sum : type == ReduceType::MAX ? max : min;
}

inline Op opcode_of(ReduceType type, Group group) {
    if (group == Group::Pair) return Op::PairSum;
    return group == Group::Block ? choose(type, Op::BlockSum, Op::BlockMax, Op::BlockMin)
                                 : choose(type, Op::RepeatSum, Op::RepeatMax, Op::RepeatMin);
}

template <typename V>
void reduce_groups(const Call& call, ReduceType op, Group group, const Lanes& given, const Local& to,
                   uint32_t dst_stride, const Strided& from, ReduceOrder order) {
    if (skips(call, CoreKind::Vector)) return;
    const DType type = from.tensor.type;
    VectorInstruction instruction(call, opcode_of(op, group), given, type);
    instruction.require_type(type);
    if (instruction.elements == 0) return;
    if (op == ReduceType::SUM || group != Group::Repeat) order = ReduceOrder::ORDER_ONLY_VALUE;

    const uint64_t size = bits_in(type) / 8;
    const uint64_t width = group == Group::Pair    ? 2
                           : group == Group::Block ? kBlock / size
                                                   : instruction.lanes;
    const uint64_t result_bytes = order == ReduceOrder::ORDER_ONLY_VALUE   ? bits_in(to.type) / 8
                                  : order == ReduceOrder::ORDER_ONLY_INDEX ? 4
                                                                           : 2 * size;
    const uint64_t groups = instruction.lanes / width, repeat_bytes = groups * result_bytes;
    const VectorOperand src = instruction.operand(from, Role::First, 1);
    uint64_t last_lane = 0;
    instruction.each_run_of(instruction.repeats - 1,
                            [&](const LaneRun& run) { last_lane = run.lane + run.count; });
    const bool fills = architecture().reduces_empty_groups && !instruction.core.mask_counts;
    if (fills) last_lane = instruction.lanes;
    const uint64_t extent =
        (instruction.repeats - 1) * dst_stride * repeat_bytes + ceil_div(last_lane, width) * result_bytes;
    const Operand dst = instruction.operand(to, {Role::Destination, 0, extent}, Hardware::UB,
                                            std::min<uint64_t>(kBlock, repeat_bytes));
    dst.memory->prepare(std::min<uint64_t>(dst.address + extent + repeat_bytes, dst.memory->size));

    Partial<V> lanes[kRepeatBytes], total;
    bool overwrites_later_repeat = false;
    for (uint64_t repeat = 0; repeat < instruction.repeats; ++repeat) {
        gather(instruction, src, repeat, 0, lanes);
        for (uint64_t each = 0; each < groups; ++each) {
            Partial<V> result = tree(op, type, lanes + each * width, width);
            const uint64_t offset = repeat * dst_stride * repeat_bytes + each * result_bytes;
            if (!result.present && fills) result.value = identity(op, type);
            Origins origins;
            if (records_flows)
                add_origins(origins, instruction, src, repeat, each * width, (each + 1) * width);
            if ((result.present || fills) && dst.address + offset + result_bytes <= dst.memory->size)
                put(instruction, dst, offset, to.type, result, order, origins);
            overwrites_later_repeat |=
                result.present && repeat + 1 < instruction.repeats && src.repeat_stride != 0 &&
                dst.address + offset - src.address < src.extent &&
                is_read_later(instruction, src, repeat, dst.address + offset - src.address);
            result.index += repeat * instruction.lanes;
            total = combine(op, type, total, result);
        }
    }
    if (overwrites_later_repeat)
        instruction.fault("vector/overlap-by-strides").number("argument", 1).report();
    if (group != Group::Repeat) return;
    Origins all;
    for (uint64_t repeat = 0; records_flows && repeat < instruction.repeats; ++repeat)
        add_origins(all, instruction, src, repeat, 0, instruction.lanes);
    keep_in_registers(instruction, type, total, all);
}

template <typename V>
void reduce_all(const Call& call, ReduceType op, const Lanes& given, const Local& to, const Strided& from,
                const Local& work, bool with_index) {
    if (skips(call, CoreKind::Vector)) return;
    const DType type = from.tensor.type;
    const bool in_register = architecture().scalar_unit_stores_reductions;
    const bool has_registers = architecture().runs_vector_functions;
    // Such a chip sums a count in the vector unit's accumulator.
    const bool accumulates = op == ReduceType::SUM && given.form == Lanes::Form::Count && in_register;
    const Op opcode = choose(op, Op::ReduceSum, Op::ReduceMax, Op::ReduceMin);
    {
        VectorInstruction instruction(call, opcode, given, type, INT32_MAX);
        require_lane_type(instruction, given, type);
        if (instruction.elements == 0) return;
        const uint64_t size = bits_in(type) / 8;
        const VectorOperand src = instruction.operand(from, Role::First, 1);
        const Operand dst =
            instruction.operand(to, {Role::Destination, 0, with_index ? 2 * size : size}, Hardware::UB,
                                op == ReduceType::SUM || in_register || has_registers ? size : 2 * size);

        Partial<V> lanes[kRepeatBytes], total;
        std::vector<Partial<V>> results(instruction.repeats);
        // A few counted repeats are added lane by lane in registers, and only then does the tree begin.
        const bool is_counted = given.form == Lanes::Form::Count || instruction.core.mask_counts;
        const bool adds_lanes =
            has_registers && op == ReduceType::SUM && is_counted && instruction.repeats <= 4;
        std::vector<Partial<V>> sums(adds_lanes ? instruction.lanes : 0);
        Origins origins;
        for (uint64_t repeat = 0; repeat < instruction.repeats; ++repeat) {
            if (records_flows) add_origins(origins, instruction, src, repeat, 0, instruction.lanes);
            gather(instruction, src, repeat, repeat * src.repeat_stride * kBlock / size, lanes);
            for (size_t lane = 0; lane < sums.size(); ++lane)
                sums[lane] = combine(op, type, sums[lane], lanes[lane]);
            results[repeat] = tree(op, type, lanes, instruction.lanes);
            if (accumulates) total = combine(op, type, total, results[repeat]);
        }
        if (adds_lanes) results = sums;
        if (!accumulates) total = tree(op, type, results.data(), results.size());
        // Vector registers hold one repeat, an extreme so far, and a sum of 64-bit integers.
        const bool stays_in_registers =
            has_registers && (instruction.repeats == 1 || adds_lanes || op != ReduceType::SUM || size == 8);
        if (!accumulates && !stays_in_registers) {
            // The repeats' results pass through `work`, a maximum or minimum together with its index.
            const uint64_t used = instruction.repeats * size * (op == ReduceType::SUM ? 1 : 2);
            const Operand scratch = instruction.operand(work, {Role::Other, 2, used});
            instruction.write(scratch, 0, used);
            std::memset(scratch.undefined_tags(), undefined_tag(UndefinedOrigin::Scratch, instruction.site),
                        used);
            for (uint64_t repeat = 0; repeat < used / size; ++repeat)
                store(type, &total.value, scratch.data(repeat * size), 1);
        }
        put(instruction, dst, 0, type, total,
            with_index ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE, origins);
        keep_in_registers(instruction, type, total, origins);
    }
    // The scalar unit stores the result, except after a sum of several repeats.
    const bool stays_on_vector = op == ReduceType::SUM && !accumulates && given.repeats > 1;
    const bool fetches_sum =
        has_registers && op == ReduceType::SUM && given.form == Lanes::Form::Count && is_floating(type);
    if ((!in_register || stays_on_vector) && !fetches_sum) return;
    const Issuing issuing(call, opcode);
    core->scalar_waits_for(site_id(call), PIPE_V);
}

}  // namespace ascendlab::reducing
