// The instructions in which a lane of the result comes from other lanes.
#include <cmath>

#include "../conversion.h"
#include "../printed_values.h"
#include "function.h"

namespace ascendlab::reg {
namespace {

using AscendC::ReduceType;

// Pair by pair, with each sum rounded to the type.
template <typename T>
void add_groups(DType type, T* values, uint32_t lanes, uint32_t groups) {
    for (; lanes > groups; lanes /= 2) {
        for (uint32_t i = 0; i < lanes / 2; ++i) values[i] = values[2 * i] + values[2 * i + 1];
        if constexpr (std::is_same_v<T, float>) round_to(type, values, lanes / 2);
    }
}

// The first NaN wins, and +0 is larger than -0.
bool is_beyond(float a, float b, bool seeks_largest, DType) {
    if (b != b || a != a) return b == b;
    if (a == b) return std::signbit(a) != std::signbit(b) && std::signbit(a) != seeks_largest;
    return (a > b) == seeks_largest;
}
bool is_beyond(int64_t a, int64_t b, bool seeks_largest, DType type) {
    return a != b && (type == DType::UInt64 ? uint64_t(a) > uint64_t(b) : a > b) == seeks_largest;
}

// What a lane that is off counts as.
template <typename T>
T neutral(ReduceType kind, DType type) {
    if (kind == ReduceType::SUM) return 0;
    if constexpr (std::is_same_v<T, float>) return kind == ReduceType::MAX ? -INFINITY : INFINITY;
    const bool is_signed = TypeSet{DType::Int16, DType::Int32, DType::Int64}.has(type);
    const int64_t most = ~0ULL >> (64 - bits_in(type) + is_signed);
    return kind == ReduceType::MIN ? most : is_signed ? -most - 1 : 0;
}

template <typename T>
void reduce_as(ReduceType kind, const Source& source, const Selection& on, uint32_t groups, Result& result) {
    T values[kRegisterBytes];
    load(source.type, source.data, values, source.lanes);
    for (uint32_t i = 0; !on.is_whole && i < source.lanes; ++i)
        values[i] = on[i] ? values[i] : neutral<T>(kind, source.type);
    if (kind == ReduceType::SUM) add_groups(source.type, values, source.lanes, groups);
    for (uint32_t group = 0, size = source.lanes / groups; kind != ReduceType::SUM && group < groups;
         ++group) {
        uint32_t best = group * size;
        for (uint32_t i = best + 1; i < (group + 1) * size; ++i) {
            if (is_beyond(values[i], values[best], kind == ReduceType::MAX, source.type)) best = i;
        }
        values[group] = values[best];
        // The next lane has the index, as an integer whatever the type.
        if (groups == 1)
            with_unit(result.lane_bytes, [&](auto zero) { result.as<decltype(zero)>()[1] = best; });
    }
    store(result.dst.type, values, result.data, groups);
}

void require_widths(const RegisterInstruction& instruction, bool fit) {
    if (!fit) instruction.fault("register/widths").stop();
}

}  // namespace

void reduce_lanes(const Call& call, ReduceType kind, Group group, Vector dst, Vector src, const Mask& mask) {
    const Op op = group == Group::Repeat  ? Op::RegReduce
                  : group == Group::Block ? Op::RegReduceBlocks
                                          : Op::RegReducePairs;
    RegisterInstruction instruction(call, op, arithmetic_slots(src, 2, 2));
    instruction.require_type(src.type);
    const bool sums = kind == ReduceType::SUM;
    instruction.require_type(dst.type, {sums && src.type == DType::Int16    ? DType::Int32
                                        : sums && src.type == DType::UInt16 ? DType::UInt32
                                                                            : src.type});
    const Source source = instruction.read(src);
    const Selection on = instruction.select(&mask, source.lanes);
    const uint32_t groups = group == Group::Repeat  ? 1
                            : group == Group::Block ? kRegisterBytes / kBlock
                                                    : source.lanes / 2;
    Result result(dst);
    result.clear();
    is_floating(src.type) ? reduce_as<float>(kind, source, on, groups, result)
                          : reduce_as<int64_t>(kind, source, on, groups, result);
    if (sums && !core->keeps_infinities) saturate(dst.type, result.data, groups);

    const bool has_tags = !on.is_whole || source.has_undefined();
    for (uint32_t i = 0, size = source.lanes / groups; (has_tags || records_flows) && i < groups; ++i) {
        UndefinedTag tag = 0;
        Origins origins;
        for (uint32_t lane = i * size; lane < (i + 1) * size; ++lane) {
            tag = std::max({tag, on.tag(lane), on[lane] ? source.tag(lane) : UndefinedTag{}});
            if (!records_flows || !on[lane]) continue;
            if (origins.empty() || !on[lane - 1]) origins.push_back(source.origin(0, lane).all(0));
            ++origins.back().count;
        }
        for (uint32_t lane = i; lane <= i + (groups == 1 && !sums); ++lane) {
            result.tag(lane, computed_from(tag, instruction.site));
            if (records_flows) result.computed(lane, origins);
        }
    }
    instruction.write(result);
}

void interleave_lanes(const Call& call, bool undoes, Vector dst0, Vector dst1, Vector first, Vector second) {
    RegisterInstruction instruction(call, Op::RegInterleave, {2U * first.count});
    if (dst0.registers == dst1.registers) instruction.fault("register/same-results").report();
    const Source sources[] = {instruction.read(first), instruction.read(second)};
    Result results[] = {Result(dst0), Result(dst1)};
    const uint32_t half = sources[0].lanes / 2, size = first.lane_bytes;
    for (uint32_t to = 0; to < 2; ++to) {
        for (uint32_t from = 0; from < 2; ++from) {
            if (undoes)
                results[to].take(
                    sources[from], size, half, [=](uint32_t i) { return from * half + i; },
                    [=](uint32_t i) { return 2 * i + to; });
            else
                results[to].take(
                    sources[from], size, half, [=](uint32_t i) { return 2 * i + from; },
                    [=](uint32_t i) { return to * half + i; });
        }
    }
    for (Result& result : results) instruction.write(result);
}

void pack_lanes(const Call& call, bool upper_half, Vector dst, Vector src) {
    RegisterInstruction instruction(call, Op::RegPack, {2});
    instruction.require_type(src.type);
    instruction.require_type(dst.type, {DType::UInt8, DType::UInt16, DType::UInt32});
    require_widths(instruction, src.lane_bytes == 2 * dst.lane_bytes);
    const Source source = instruction.read(src);
    Result result(dst);
    result.clear();
    const uint32_t first = upper_half ? result.lanes - source.lanes : 0;
    result.take(
        source, dst.lane_bytes, source.lanes, [=](uint32_t i) { return first + i; },
        [](uint32_t i) { return 2 * i; });
    instruction.write(result);
}

void unpack_lanes(const Call& call, bool upper_half, Vector dst, Vector src) {
    RegisterInstruction instruction(call, Op::RegUnpack, {2});
    instruction.require_type(src.type);
    // In DType, the next wider integer of the same sign is two further on.
    instruction.require_type(dst.type, {static_cast<DType>(static_cast<int>(src.type) + 2)});
    const Source source = instruction.read(src);
    Result result(dst);
    const uint32_t first = upper_half ? source.lanes - result.lanes : 0;
    int64_t values[kRegisterBytes];
    load(src.type, source.data + first * src.lane_bytes, values, result.lanes);
    store(dst.type, values, result.data, result.lanes);
    for (uint32_t lane = 0; lane < result.lanes; ++lane) result.tag(lane, source.tag(first + lane));
    if (records_flows) result.lane_by_lane = {source.origin(0, first)};
    instruction.write(result);
}

void squeeze_lanes(const Call& call, Vector dst, Vector src, const Mask& mask, bool for_store) {
    RegisterInstruction instruction(call, Op::RegSqueeze, {10});
    instruction.require_type(src.type);
    const Source source = instruction.read(src);
    const Selection on = instruction.select(&mask, source.lanes);
    uint32_t kept[kRegisterBytes], count = 0, certain = source.lanes;
    UndefinedTag doubt = 0;
    for (uint32_t lane = 0; lane < source.lanes; ++lane) {
        if (doubt == 0 && on.tag(lane) != 0) doubt = on.tag(lane), certain = count;
        if (on[lane]) kept[count++] = lane;
    }
    Result result(dst);
    result.clear();
    result.take(source, src.lane_bytes, count, kSame, [&](uint32_t i) { return kept[i]; });
    for (uint32_t lane = certain; lane < source.lanes; ++lane) result.tag(lane, doubt);
    instruction.write(result);
    if (for_store && std::exchange(function.squeezed, count * src.lane_bytes) >= 0)
        instruction.fault("register/squeeze-unpaired").report();
}

void count_lanes_before(const Call& call, Vector dst, const Mask& mask) {
    RegisterInstruction instruction(call, Op::RegUnsqueeze, {8});
    instruction.require_type(dst.type);
    Result result(dst);
    const Selection on = instruction.select(&mask, result.lanes);
    int64_t counts[kRegisterBytes], count = 0;
    UndefinedTag tag = 0;
    for (uint32_t lane = 0; lane < result.lanes; ++lane) {
        counts[lane] = count, result.tag(lane, tag);
        count += on[lane], tag = std::max(tag, on.tag(lane));
    }
    store(dst.type, counts, result.data, result.lanes);
    instruction.write(result);
}

void permute_lanes(const Call& call, Vector dst, Vector src, Vector indices) {
    RegisterInstruction instruction(call, Op::RegPermute, {8});
    instruction.require_type(indices.type, {DType::UInt8, DType::UInt16, DType::UInt32});
    require_widths(instruction, indices.lane_bytes == src.lane_bytes);
    const Source source = instruction.read(src), index = instruction.read(indices);
    Result result(dst);
    result.take(source, src.lane_bytes, source.lanes, kSame,
                [&](uint32_t i) { return index.bits(i) % source.lanes; });
    for (uint32_t lane = 0; lane < source.lanes; ++lane) {
        if (index.tag(lane) != 0) result.tag(lane, index.tag(lane));
    }
    instruction.write(result);
}

void add_to_histogram(const Call& call, Vector dst, Vector src, const Mask& mask, bool upper_half,
                      bool accumulates) {
    RegisterInstruction instruction(call, Op::RegHistograms, {16});
    instruction.require_type(src.type);
    instruction.require_type(dst.type, {DType::UInt16});
    const Source source = instruction.read(src), old = instruction.read(dst);
    const Selection on = instruction.select(&mask, source.lanes);
    uint16_t bins[256] = {};
    UndefinedTag tag = 0;
    for (uint32_t lane = 0; lane < source.lanes; ++lane) {
        bins[source.data[lane]] += on[lane];
        tag = std::max({tag, on.tag(lane), on[lane] ? source.tags[lane] : UndefinedTag{}});
    }
    for (uint32_t bin = 1; accumulates && bin < std::size(bins); ++bin) bins[bin] += bins[bin - 1];
    Result result(dst);
    for (uint32_t i = 0; i < result.lanes; ++i)
        result.as<uint16_t>()[i] = old.as<uint16_t>()[i] + bins[upper_half * result.lanes + i];
    instruction.propagate_tags(result, {}, {&old}, tag);
    if (records_flows) result.lane_by_lane = {source.origin(0).all(source.lanes), old.origin(1)};
    instruction.write(result);
}

void dump_register(const Call& call, Vector vector, uint32_t label, uint32_t count) {
    RegisterInstruction instruction(call, Op::DumpTensor, {});
    const Source source = instruction.read(vector);
    print_values("REG", vector.type, label, source.data, source.tags, std::min(count, source.lanes), {});
}

}  // namespace ascendlab::reg
