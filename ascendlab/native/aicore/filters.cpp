#include "ascendlab/filters.h"

#include "routine.h"

namespace ascendlab {
namespace {

// A `Rows` for the source of a masked routine, whose rows must be whole blocks.
Rows masked_rows(const RoutineInstruction& routine, AscendC::DropOutShapeInfo info, int argument,
                 DType type) {
    if (info.firstAxis > 1) routine.require_whole_blocks(argument, info.srcLastAxis, type);
    return {info.firstAxis, info.srcLastAxis, info.srcLastAxis};
}

}  // namespace

void top_k(const Call& call, const Tensors& tensors, int32_t k, const TopkTiling& tiling,
           AscendC::TopKInfo info, AscendC::TopKMode mode, bool largest) {
    if (skips(call, CoreKind::Vector)) return;
    enum { kValues, kIndices, kSource, kGivenIndices, kFinished, kScratch };
    const auto& at = tensors.at;
    const DType type = at[kSource]->type;
    const bool is_small = mode == AscendC::TopKMode::TOPK_NSMALL;
    const uint32_t rows = info.outter, inner = info.inner;
    // Each merge of four takes about as many passes as sorting 32.
    const uint32_t merges = inner > 32 ? std::ceil(std::log2(inner / 32.0) / 2) : 0;
    RoutineInstruction routine(call, Op::TopK, type, std::max<int64_t>(0, int64_t{info.outter} * info.inner),
                               1 + merges);
    routine.require_type(type);
    routine.require_range("inner", info.inner, 32, is_small ? 32 : 4096);
    routine.require_multiple("inner", inner, 32);
    routine.require_range("n", info.n, 1, inner);
    routine.require_range("k", k, 1, info.n);
    routine.require_tiling(tiling.tmpLocalSize != 0 || tiling.innerDataSize != 0, "TopKTilingFunc");
    if (tiling.maskVreducev2FourBytes != 0 && tiling.maskVreducev2FourBytes != 2 * k)
        routine.fault("routine/other-tiling")
            .text("name", "k")
            .number("value", k)
            .number("planned", tiling.maskVreducev2FourBytes / 2)
            .report();
    if (routine.elements == 0) return;
    routine.use_scratch(at[kScratch], kScratch,
                        top_k_scratch(inner, rows, at[kGivenIndices] != nullptr, mode, largest));

    const Values x = routine.read_values(*at[kSource], Role::First, kSource, routine.elements);
    const Operand labels =
        at[kGivenIndices] == nullptr
            ? Operand{}
            : routine.source(*at[kGivenIndices], Role::Second, kGivenIndices, is_small ? x.size() : inner);
    const Values finished = at[kFinished] == nullptr
                                ? Values(rows)
                                : routine.read_values(*at[kFinished], Role::Other, kFinished, rows);
    const uint64_t value_pitch = is_small ? k : round_up(k, kBlock * 8 / bits_in(type));
    const uint64_t index_pitch = is_small ? k : round_up(k, 8);
    const Operand values = routine.result(*at[kValues], kValues, (rows - 1) * value_pitch + k);
    const Operand indices = routine.result(*at[kIndices], kIndices, (rows - 1) * index_pitch + k);
    // The padding is sorted with the data, so undefined data in it can win. NaN comes first in either
    // direction.
    std::vector<uint32_t> order(inner);
    for (uint64_t row = 0; row < rows; ++row) {
        const Tagged* line = &x[row * inner];
        const UndefinedTag tag = sum_of(inner, [&](uint64_t i) { return order[i] = i, line[i]; }).tag;
        std::stable_sort(order.begin(), order.end(), [&](uint32_t first, uint32_t second) {
            const double a = line[first].value, b = line[second].value;
            return !std::isnan(b) && (std::isnan(a) || (largest ? a > b : a < b));
        });
        for (int32_t i = 0; i < k; ++i) {
            const uint64_t label = (is_small ? row * inner : 0) + order[i];
            Tagged index(order[i], tag);
            if (labels.tensor != nullptr) {
                int32_t given;
                std::memcpy(&given, labels.data(4 * label), 4);
                index = {double(given), std::max(tag, *labels.undefined_tags(4 * label))};
            }
            routine.put(values, row * value_pitch + i, {line[order[i]].value, tag});
            routine.put(indices, row * index_pitch + i, finished[row].value != 0 ? Tagged(info.n) : index);
        }
    }
}

void drop_out(const Call& call, const Tensors& tensors, float keep, AscendC::DropOutShapeInfo info,
              uint32_t mode) {
    if (skips(call, CoreKind::Vector)) return;
    const DType type = tensors.at[0]->type;
    RoutineInstruction routine(call, Op::DropOut, type, uint64_t{info.firstAxis} * info.srcLastAxis);
    routine.require_type(type);
    if (routine.elements == 0) return;
    const Rows shape = masked_rows(routine, info, 1, type);
    const bool by_bits = mode == 0 ? info.maskLastAxis < info.srcLastAxis : mode > 2;
    // In modes 2 and 3 the mask is as dense as the data. Here its pitch is in bits, or else in bytes.
    const uint64_t per_byte = by_bits ? 8 : 1,
                   pitch = mode == 2 || mode == 3 ? shape.pitch : info.maskLastAxis * per_byte;
    routine.use_scratch(tensors.at[3], 3, by_bits ? 0 : kBlock);
    const Values x = routine.read_values(*tensors.at[1], Role::First, 1, routine.elements);
    const Values mask = routine.read_values(*tensors.at[2], Role::Second, 2,
                                            ceil_div((shape.rows - 1) * pitch + shape.columns, per_byte));
    const Tagged scale = rounded(type, 1 / keep);
    routine.write_values(*tensors.at[0], 0, shape, [&](uint64_t row, uint64_t i) {
        const uint64_t at = row * pitch + i;
        const Tagged flag = mask[at / per_byte], element = x[row * shape.pitch + i];
        if (!by_bits) return rounded(type, element * flag) * scale;
        return (int(flag.value) >> at % 8 & 1) != 0 ? derived(element.value, element, flag) * scale
                                                    : Tagged(0, flag.tag);
    });
}

void select_by_bytes(const Call& call, const Tensors& tensors, uint64_t scalar,
                     AscendC::DropOutShapeInfo info) {
    if (skips(call, CoreKind::Vector)) return;
    const DType type = tensors.at[0]->type;
    RoutineInstruction routine(call, Op::SelectByBytes, type, uint64_t{info.firstAxis} * info.srcLastAxis);
    routine.require_type(type);
    if (routine.elements == 0) return;
    const int position = tensors.at[1] != nullptr ? 1 : 2;
    const Rows shape = masked_rows(routine, info, position, type);
    routine.require_range("srcLastAxis", info.srcLastAxis, 1, info.maskLastAxis);
    routine.use_scratch(tensors.at[4], 4, kBlock);
    const Values x = routine.read_values(*tensors.at[position], Role::First, position, routine.elements);
    const Values mask = routine.read_values(*tensors.at[3], Role::Second, 3,
                                            span({shape.rows, shape.columns, info.maskLastAxis}));
    routine.write_values(*tensors.at[0], 0, shape, [&](uint64_t row, uint64_t i) {
        const Tagged flag = mask[row * info.maskLastAxis + i];
        const Tagged chosen = (flag.value == 0 ? 1 : 2) == position ? x[row * shape.pitch + i]
                                                                    : load_scalar<float>(type, scalar);
        return derived(chosen.value, chosen, flag);
    });
}

}  // namespace ascendlab
