#include "ascendlab/vector950/reordering.h"

#include <numeric>

#include "../routine.h"

namespace ascendlab {
namespace {

constexpr int64_t kMostAxes = 9;

// A number that orders as the value does. A float's bits do, once those of the negative ones are turned over.
int64_t sort_key(DType type, const uint8_t* element) {
    int64_t key;
    load(type, element, &key, 1);
    if (type == DType::UInt64) return key ^ INT64_MIN;
    const int64_t sign = int64_t{1} << (bits_in(type) - 1);
    return is_floating(type) && key >= sign ? sign - key : key;
}

}  // namespace

void sort_values(const Call& call, const Local& to, const Local* to_indices, const Local& from,
                 const Local* from_indices, const Local* scratch, uint32_t count,
                 const AscendC::SortConfig& config) {
    if (skips(call, CoreKind::Vector)) return;
    RoutineInstruction instruction(call, Op::SortValues, from.type, count);
    const bool merges = config.type == AscendC::SortType::MERGE_SORT;
    instruction.require_type(from.type, merges ? kFloats : types_of(instruction.op));
    if (merges) instruction.require_multiple("count", count, 32);
    if (count == 0) return;
    const int source = to_indices != nullptr ? 2 : 1;
    instruction.use_scratch(scratch, source + 1 + (from_indices != nullptr), kBlock);
    const Operand src = instruction.source(from, Role::First, source, count);
    const Operand labels =
        from_indices != nullptr ? instruction.source(*from_indices, Role::Second, 3, count) : src;
    const Operand dst = instruction.result(to, 0, count);
    const Operand indices = to_indices != nullptr ? instruction.result(*to_indices, 1, count) : dst;
    const uint64_t size = size_of(src), index_size = size_of(indices);
    std::vector<int64_t> keys(count);
    for (uint32_t i = 0; i < count; ++i) keys[i] = sort_key(from.type, src.data(i * size));
    std::vector<uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
        return config.isDescend ? keys[a] > keys[b] : keys[a] < keys[b];
    });
    // One undefined value can change the place of every other.
    const UndefinedTag tag = computed_from(highest_tag(src.undefined_tags(), count * size), instruction.site);
    for (uint64_t i = 0; i < count; ++i) {
        move(dst, i * size, src, order[i] * size, size);
        if (from_indices != nullptr)
            move(indices, i * index_size, labels, order[i] * index_size, index_size);
        else if (to_indices != nullptr)
            instruction.put(indices, i, Tagged(order[i], tag));
    }
    if (tag != 0) std::memset(dst.undefined_tags(), tag, count * size);
}

void plan_broadcast(const Call& call, int64_t rank, const uint32_t* dst_shape, const uint32_t* src_shape,
                    bool is_padded, AscendC::BroadcastTiling& tiling) {
    running_core(call);
    if (rank < 1 || rank > kMostAxes)
        Fault("routine/range", call)
            .text("name", "rank")
            .number("value", rank)
            .number("low", 1)
            .number("high", kMostAxes)
            .stop();
    if (is_padded)
        Fault("not-emulated/form", call).text("form", translatable("`Broadcast` with `srcInnerPad`")).stop();
    tiling = {};
    tiling.oriRank = tiling.rank = rank;
    tiling.dstSize = tiling.srcSize = 1;
    for (int64_t axis = rank; axis-- > 0;) {
        const uint32_t from = src_shape[axis], to = dst_shape[axis];
        if (from != to && from != 1)
            Fault("routine/broadcast-axis", call)
                .number("axis", axis)
                .number("given", from)
                .number("wanted", to)
                .stop();
        tiling.oriSrcShape[axis] = from;
        tiling.oriDstShape[axis] = tiling.dstShape[axis] = to;
        tiling.dstStride[axis] = tiling.dstSize;
        tiling.srcStride[axis] = from == to ? tiling.srcSize : 0;
        tiling.dstSize *= to;
        tiling.srcSize *= from;
    }
}

void broadcast_axes(const Call& call, const Local& to, const Local& from,
                    const AscendC::BroadcastTiling& tiling) {
    if (skips(call, CoreKind::Vector)) return;
    RoutineInstruction instruction(call, Op::BroadcastAxes, to.type, tiling.dstSize);
    instruction.require_type(to.type);
    AscendC::BroadcastTiling planned;
    const bool has_rank = tiling.rank >= 1 && tiling.rank <= kMostAxes;
    if (has_rank) plan_broadcast(call, tiling.rank, tiling.oriDstShape, tiling.oriSrcShape, false, planned);
    instruction.require_tiling(has_rank && planned.dstSize == tiling.dstSize, "GetBroadcastTilingInfo");
    if (planned.dstSize == 0) return;
    const Operand src = instruction.source(from, Role::First, 1, planned.srcSize);
    const Operand dst = instruction.result(to, 0, planned.dstSize);
    const uint64_t size = size_of(dst), last = planned.rank - 1;
    const uint64_t run = planned.srcStride[last] != 0 ? planned.dstShape[last] : 1;
    for (uint64_t at = 0; at < planned.dstSize; at += run) {
        uint64_t origin = 0;
        for (uint64_t axis = 0; axis <= last; ++axis)
            origin += at / planned.dstStride[axis] % planned.dstShape[axis] * planned.srcStride[axis];
        move(dst, at * size, src, origin * size, run * size);
    }
}

}  // namespace ascendlab
