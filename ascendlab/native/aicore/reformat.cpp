#include "ascendlab/reformat.h"

#include "routine.h"

namespace ascendlab {
namespace {

using AscendC::DataFormat;
using AscendC::TransposeType;

constexpr uint64_t kSide = 16;

// Where an element lies in an NZ matrix of `rows` rows.
constexpr uint64_t in_nz(uint64_t row, uint64_t column, uint64_t rows) {
    return (column / kSide * rows + row) * kSide + column % kSide;
}

}  // namespace

void change_format(const Call& call, const Local& to, const Local& from, AscendC::TransDataConfig config,
                   const int64_t (&shape)[5], const Local* scratch) {
    if (skips(call, CoreKind::Vector)) return;
    const uint64_t batch = shape[0], channels = shape[1], depth = shape[2], area = shape[3] * shape[4];
    const bool splits = config.srcFormat == DataFormat::NCDHW,
               is_fractal = (splits ? config.dstFormat : config.srcFormat) == DataFormat::FRACTAL_Z_3D;
    const uint64_t pitch = round_up(area, kSide), groups = ceil_div(channels, kSide),
                   images = round_up(batch, is_fractal ? kSide : 1);
    const uint64_t plain_count = batch * channels * depth * pitch,
                   split_count = images * groups * kSide * depth * area;
    RoutineInstruction instruction(call, Op::TransData, to.type, split_count);
    instruction.require_type(to.type);
    for (int axis = 0; axis < 5; ++axis)
        instruction.require_range("shape", shape[axis], 1, memory_size(Hardware::UB));
    instruction.use_scratch(scratch, 2, format_scratch(config, shape));
    const Operand src = instruction.source(from, Role::First, 1, splits ? plain_count : split_count);
    const Operand dst = instruction.result(to, 0, splits ? split_count : plain_count);
    const uint64_t size = size_of(dst);
    // The channels and images that fill up a group are zeros. A padded row ends in values that mean nothing.
    std::memset(dst.data(), 0, (splits ? split_count : plain_count) * size);
    std::memset(dst.undefined_tags(), splits ? 0 : undefined_tag(UndefinedOrigin::Scratch, instruction.site),
                (splits ? split_count : plain_count) * size);
    for (uint64_t row = 0; row < batch * channels * depth; ++row) {
        const uint64_t n = row / depth / channels, c = row / depth % channels, d = row % depth;
        for (uint64_t pixel = 0; pixel < area; ++pixel) {
            const uint64_t block = is_fractal ? ((d * groups + c / kSide) * area + pixel) * images + n
                                              : ((n * depth + d) * groups + c / kSide) * area + pixel;
            const uint64_t plain = (row * pitch + pixel) * size, split = (block * kSide + c % kSide) * size;
            move(dst, splits ? split : plain, src, splits ? plain : split, size);
        }
    }
}

void transpose_axes(const Call& call, const Local& to, const Local& from, TransposeType type,
                    const ConfusionTransposeTiling& tiling, const Local* scratch) {
    if (skips(call, CoreKind::Vector)) return;
    const bool is_plain = type == TransposeType::TRANSPOSE_ND2ND_ONLY,
               swaps = type <= TransposeType::TRANSPOSE_NZ2NZ_0213;
    // A plain matrix counts as one head of one batch.
    const uint64_t batches = is_plain ? 1 : tiling.param1, heads = is_plain ? 1 : tiling.param2;
    const uint64_t rows = is_plain ? tiling.param1 : round_up(tiling.param4, kSide),
                   width = is_plain ? tiling.param2 : tiling.param3;
    const uint64_t head_pitch = round_up(width, is_plain ? 1 : kSide),
                   joined_pitch = round_up(heads * width, kSide);
    const uint64_t apart_count = batches * heads * rows * head_pitch,
                   joined_count = batches * rows * joined_pitch;
    RoutineInstruction instruction(call, Op::TransposeAxes, to.type, apart_count);
    instruction.require_type(to.type);
    instruction.require_range("transposeType", static_cast<int>(type), 1,
                              static_cast<int>(TransposeType::TRANSPOSE_ND2ND_ONLY));
    instruction.require_tiling(apart_count != 0, "GetTransposeTilingInfo");
    if (is_plain)
        instruction.require_multiple("H", rows, kSide), instruction.require_multiple("W", width, kSide);
    instruction.use_scratch(scratch, 2, transpose_scratch(static_cast<int>(type), bits_in(to.type) / 8));
    const bool cuts = type == TransposeType::TRANSPOSE_NZ2NZ_012_WITH_N ||
                      type == TransposeType::TRANSPOSE_NZ2ND_012_WITH_N;
    const bool joins = !is_plain && !swaps && !cuts;
    const Operand src = instruction.source(from, Role::First, 1, cuts ? joined_count : apart_count);
    const Operand dst = instruction.result(to, 0, joins ? joined_count : apart_count);
    const auto places = [&](uint64_t b, uint64_t n, uint64_t s, uint64_t d) -> std::pair<uint64_t, uint64_t> {
        const uint64_t head = (b * heads + n) * rows * head_pitch, batch = b * rows * joined_pitch,
                       line = (b * rows + s) * heads * head_pitch;
        const uint64_t apart = head + in_nz(s, d, rows), joined = batch + in_nz(s, n * width + d, rows);
        switch (type) {
            case TransposeType::TRANSPOSE_NZ2ND_0213: return {line + n * head_pitch + d, apart};
            case TransposeType::TRANSPOSE_NZ2NZ_0213: return {line + in_nz(n, d, heads), apart};
            case TransposeType::TRANSPOSE_NZ2NZ_012_WITH_N: return {apart, joined};
            case TransposeType::TRANSPOSE_NZ2ND_012_WITH_N: return {head + s * head_pitch + d, joined};
            case TransposeType::TRANSPOSE_NZ2ND_012_WITHOUT_N:
                return {batch + s * joined_pitch + n * width + d, apart};
            case TransposeType::TRANSPOSE_NZ2NZ_012_WITHOUT_N: return {joined, apart};
            default: return {d * rows + s, s * width + d};
        }
    };
    const uint64_t size = size_of(dst);
    for (uint64_t line = 0; line < batches * heads * rows; ++line) {
        for (uint64_t d = 0; d < (swaps ? head_pitch : width); ++d) {
            const auto [out, in] = places(line / rows / heads, line / rows % heads, line % rows, d);
            move(dst, out * size, src, in * size, size);
        }
    }
}

}  // namespace ascendlab
