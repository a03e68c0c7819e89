// The copies that cut a matrix into fractals, and the loads that hand those to the cube unit.
#include <cstring>

#include "relay.h"
#include "tagged_bytes.h"

namespace ascendlab {
namespace {

Bytes scratch(uint64_t size) {
    static std::vector<uint8_t> space;
    if (space.size() < 2 * size) space.resize(2 * size);
    return {space.data(), space.data() + size};
}

void fill(Bytes to, size_t size, uint64_t bits, DType type) {
    const uint32_t element = ceil_div(bits_in(type), 8);
    for (size_t byte = 0; byte < size; ++byte) to.data[byte] = bits >> byte % element * 8;
    std::memset(to.tags, 0, size);
    if (records_flows) record_result(to.data, DType::Other, size, {});
}

// Fills one fractal with 16 columns of a row-major matrix, each column becoming a row.
void gather_columns(Bytes fractal, Bytes from, size_t pitch, DType type, UndefinedTag worst) {
    const uint32_t bits = bits_in(type);
    transpose(bits, from.data, pitch, fractal.data, kBlock, row_lanes(type), kSide);
    if (records_flows && bits > 4) {
        record_result(fractal.data, type, kSide * row_lanes(type),
                      {Origin(from.data, type).lanes_apart(pitch).in_groups(row_lanes(type), bits / 8)},
                      Way::Moved);
    }
    if (worst == 0) return static_cast<void>(std::memset(fractal.tags, 0, kFractal));
    if (bits > 4) return transpose(bits, from.tags, pitch, fractal.tags, kBlock, row_lanes(type), kSide);
    for (size_t byte = 0; byte < kFractal; ++byte) {  // Two elements share a byte, and so a tag.
        const UndefinedTag* upper = from.tags + byte % kBlock * 2 * pitch + byte / kBlock / 2;
        fractal.tags[byte] = std::max(upper[0], upper[pitch]);
    }
}

bool in_l0(const Local& tensor) {
    return memory_of(tensor.position) == Hardware::L0A || memory_of(tensor.position) == Hardware::L0B;
}

// The destination of a load: L0A or L0B, or L1 too if `or_l1`.
Operand destination(Instruction& instruction, const Local& to, uint64_t extent, uint64_t pitch, bool or_l1) {
    const Hardware memory = memory_of(to.position);
    if (to.made_at != 0 && !in_l0(to) && !(or_l1 && memory == Hardware::L1)) {
        instruction.fault("tensor/wrong-memory")
            .place("made", to.made_at)
            .number("argument", 0)
            .text("memory", memory_name(memory))
            .text("expected", or_l1 ? translatable("L1, L0A or L0B") : translatable("L0A or L0B"))
            .stop();
    }
    const Use use{Role::Destination, 0, extent, static_cast<uint32_t>(pitch)};
    return in_l0(to) ? l0_operand(instruction, to, use, memory, kFractal)
                     : instruction.operand(to, use, Hardware::L1);
}

// How far a load reaches on each side, for units of `parts` fractals.
std::pair<Use, uint64_t> reach_of(const Call& call, const FractalLoad& load, int64_t parts) {
    int64_t first = load.start, last = first + (parts - 1) * load.source_part_step,
            end = (parts - 1) * load.part_step + 1;
    for (const FractalLoad::Axis& axis : {load.inner, load.outer}) {
        (axis.source_step < 0 ? first : last) += (axis.count - 1) * axis.source_step;
        end += (axis.count - 1) * axis.step;
    }
    if (first < 0) Fault("cube/walks-backwards", call).number("last", first).stop();
    return {{Role::First, 1, uint64_t(last + 1) * kFractal,
             uint32_t(std::abs(load.inner.source_step) * kFractal)},
            uint64_t(end) * kFractal};
}

// Gives the offset of each fractal or square in the source and in the destination, in bytes.
template <typename Visit>
void each_unit(const FractalLoad& load, Visit visit) {
    for (int64_t i = 0; i < load.outer.count; ++i) {
        for (int64_t j = 0; j < load.inner.count; ++j)
            visit((load.start + i * load.outer.source_step + j * load.inner.source_step) * kFractal,
                  (i * load.outer.step + j * load.inner.step) * kFractal);
    }
}

void transpose_square(Instruction& instruction, const Operand& dst, uint64_t out, const Operand& src,
                      uint64_t in, const FractalLoad& load) {
    const DType type = dst.tensor->type;
    const uint64_t lanes = row_lanes(type), parts = fractals_in_square(bits_in(type)),
                   size = parts * kFractal;
    const uint64_t line = lanes < kSide ? 2 * kBlock : kBlock, in_pitch = load.source_part_step * kFractal;
    const bool is_joined = lanes >= kSide && in_pitch == kFractal;
    const Bytes square = is_joined ? bytes_of(src) + in : scratch(size);
    for (uint64_t part = 0; part < parts; ++part, in += in_pitch) {
        instruction.read(src, in, kFractal);
        for (uint64_t row = 0; !is_joined && row < kSide; ++row)
            move(square + part * (lanes < kSide ? kBlock : kFractal) + row * line,
                 bytes_of(src) + in + row * kBlock, kBlock);
    }
    const UndefinedTag worst = highest_tag(square.tags, size);
    for (uint64_t part = 0; part < parts; ++part, out += load.part_step * kFractal) {
        instruction.write(dst, out, kFractal);
        gather_columns(bytes_of(dst) + out, square + part * (lanes < kSide ? lanes * line : line / parts),
                       line, type, worst);
    }
}

// Null unless these are worth keeping. Otherwise there is one for each fractal of the operand.
LoadedFractal* left_fractals(const Call& call, const Operand& dst) {
    if (!architecture().left_matrix_is_nz || dst.memory->kind != Hardware::L0A) return nullptr;
    std::vector<LoadedFractal>& all = cube_registers(call).left_fractals;
    all.resize(dst.memory->size / kFractal);
    return &all[dst.address / kFractal];
}

void fetch_fractals(const Call& call, Op op, const Local& to, const Global& from, const FractalLoad& load) {
    if (in_l0(to)) require_on_chip(call, op = Op::Load2dPastL1, "cube/no-path-past-l1");
    const auto [use, extent] = reach_of(call, load, 1);
    Instruction instruction(call, op);
    instruction.describe(to.type, load.inner.count * load.outer.count, kFractal);
    if (load.transposes) instruction.fault("cube/transpose-from-gm").report();
    const Operand dst = destination(instruction, to, extent, load.inner.step * kFractal, true);
    const Region src = instruction.region(from, use);
    each_unit(load, [&](uint64_t in, uint64_t out) {
        instruction.fetch(src, in, kFractal, instruction.write(dst, out, kFractal), dst.undefined_tags(out));
    });
}

// A stride of 0 was never set. With another, the overlap may be meant to drop a band's padding.
void check_band_stride(const Call& call, int64_t stride, int64_t fractals, int64_t bands) {
    if (bands > 1 && stride < fractals) {
        Fault("cube/bands-overlap", call)
            .number("stride", stride)
            .number("fractals", fractals)
            .number("is_inferred", stride != 0)
            .report();
    }
}

FractalLoad grid_of(const Call& call, DType type, const AscendC::LoadData2DParamsV2& params,
                    bool transposes) {
    if (!chip_has(Op::LoadGrid)) refuse_cube_form(call, "cube/ascend950-form", "LoadData2DParamsV2");
    const int64_t start = int64_t{params.kStartPosition} * std::abs(params.srcStride) + params.mStartPosition;
    if (!transposes) {
        check_band_stride(call, params.dstStride, params.mStep, params.kStep);
        return {start, {params.mStep, 1, 1}, {params.kStep, params.srcStride, params.dstStride}};
    }
    const int64_t parts = fractals_in_square(bits_in(type)), across = bits_in(type) == 32 ? parts : 1,
                  down = parts / across;
    if (params.mStep % down != 0 || params.kStep % across != 0) {
        Fault("cube/part-square", call)
            .text("field", down > 1 ? "mStep" : "kStep")
            .number("given", down > 1 ? params.mStep : params.kStep)
            .number("unit", parts)
            .text("type", type_name(type))
            .stop();
    }
    check_band_stride(call, params.dstStride, params.kStep / across, params.mStep / down * across);
    return {start,
            {params.kStep / across, across * params.srcStride, down},
            {params.mStep / down, down, across * params.dstStride},
            true,
            across > 1 ? params.srcStride : 1,
            across > 1 ? params.dstStride : 1};
}

// The Ascend 950 has only the load of a grid, and the vendor's headers turn the older form into that.
void note_changed_field(const Call& call, const char* field, int64_t meant, int64_t taken) {
    if (meant != taken)
        Fault("cube/changed-field", call)
            .text("field", field)
            .number("meant", meant)
            .number("taken", taken)
            .report();
}

}  // namespace

void copy_to_nz(const Call& call, const Local& to, const Global& from, const NzCopy& copy) {
    const uint64_t groups = ceil_div(copy.row_bytes, kBlock), padded = groups * kBlock;
    const uint64_t column = (copy.rows - 1) * copy.row_pitch + kBlock;
    Instruction instruction(call, Op::NdToNz);
    instruction.describe(to.type, copy.matrices * copy.rows, copy.row_bytes);
    instruction.event.flags |= kReformats;
    const Operand dst = instruction.operand(
        to,
        {Role::Destination, 0,
         (copy.matrices - 1) * copy.matrix_pitch + (groups - 1) * copy.group_pitch + column,
         static_cast<uint32_t>(copy.group_pitch)},
        memory_of(to.position) == Hardware::UB ? Hardware::UB : Hardware::L1);
    const Region src = instruction.region(from, {Role::First, 1,
                                                 (copy.matrices - 1) * copy.source_matrix_pitch +
                                                     (copy.rows - 1) * copy.source_pitch + copy.row_bytes,
                                                 static_cast<uint32_t>(copy.source_pitch)});
    if (architecture().left_matrix_is_nz && copy.matrices == 1 && copy.group_pitch >= column)
        cube_registers(call).nz_matrices[dst.address] = dst.address + groups * copy.group_pitch;
    const Bytes line = scratch(padded);
    fill(line + copy.row_bytes, padded - copy.row_bytes, 0, DType::UInt8);
    const bool dense = copy.row_pitch == kBlock;
    for (uint64_t matrix = 0; matrix < copy.matrices; ++matrix) {
        const uint64_t base = matrix * copy.matrix_pitch;
        for (uint64_t group = 0; dense && group < groups; ++group)
            instruction.write(dst, base + group * copy.group_pitch, column);
        for (uint64_t row = 0; row < copy.rows; ++row) {
            instruction.fetch(src, matrix * copy.source_matrix_pitch + row * copy.source_pitch,
                              copy.row_bytes, line.data, line.tags);
            const Bytes target = bytes_of(dst);
            for (uint64_t group = 0, at = base + row * copy.row_pitch; group < groups;
                 ++group, at += copy.group_pitch) {
                if (!dense) instruction.write(dst, at, kBlock);
                move(target + at, line + group * kBlock, kBlock);
            }
        }
    }
}

NzCopy checked_nz_copy(const Call& call, DType type, const NdMatrices& given) {
    const uint64_t element = ceil_div(bits_in(type), 8), groups = ceil_div(given.columns * element, kBlock);
    check_range(call, "ndNum", given.count, 0, 4095);
    check_range(call, "nValue", given.rows, 0, 16384);
    check_range(call, "srcDValue", given.source_stride, given.rows > 1,
                architecture().extends_cube_api ? (1LL << 40) - 1 : 65535);
    check_range(call, "dstNzNStride", given.row_stride, given.rows > 1, 16384);
    const bool in_range = check_range(call, "dstNzC0Stride", given.group_stride, groups > 1, 16384);
    if (in_range && groups > 1 && given.row_stride == 1 && given.group_stride < given.rows) {
        Fault("cube/groups-overlap", call)
            .number("stride", given.group_stride)
            .number("rows", given.rows)
            .number("padded", round_up(given.rows, kSide))
            .report();
    }
    return {given.count,
            given.rows,
            given.columns * element,
            given.source_matrix_stride * element,
            given.source_stride * element,
            given.group_stride * kBlock,
            given.row_stride * kBlock,
            given.matrix_stride * element};
}

void nd_to_nz(const Call& call, const Local& to, const Global& from, const NdMatrices& given) {
    if (is_relayed(call, to)) {
        const Relay relay(call);
        return nd_to_nz(call, for_cube(to), from, given);
    }
    const bool to_ub = to.made_at != 0 && memory_of(to.position) == Hardware::UB;
    if (skips(call, to_ub ? CoreKind::Vector : CoreKind::Cube)) return;
    check_overflow(call, given.overflow);
    if (given.count != 0 && given.rows != 0 && given.columns != 0)
        copy_to_nz(call, to, from, checked_nz_copy(call, to.type, given));
}

void nd_to_nz(const Call& call, const Local& dst, const Local& src, const NdMatrices& given) {
    if (skips(call, CoreKind::Vector) || given.count == 0 || given.rows == 0 || given.columns == 0) return;
    if (!is_relayed(call, dst))
        refuse_cube_form(call, "not-emulated/form", translatable("an ND-to-NZ copy out of UB"));
    const uint64_t elements = (given.count - 1) * given.source_matrix_stride +
                              (given.rows - 1) * given.source_stride + given.columns;
    std::vector<uint8_t> space;
    nd_to_nz(call, dst, stage(call, src, 1, ceil_div(elements * bits_in(src.type), 8), space), given);
}

void nz_to_nd(const Call& call, const Global& to, const Local& from, const AscendC::Nz2NdParamsFull& params) {
    if (skips(call, CoreKind::Vector) || params.ndNum == 0 || params.nValue == 0 || params.dValue == 0)
        return;
    if (params.dValue % kSide != 0)
        Fault("cube/part-group", call)
            .text("field", "dValue")
            .number("given", params.dValue)
            .number("unit", kSide)
            .report();
    const uint64_t element = ceil_div(bits_in(from.type), 8), piece = kSide * element;
    const uint64_t groups = params.dValue / kSide, rows = params.nValue, last = params.ndNum - 1;
    if (groups == 0) return;
    const uint64_t group_pitch = params.srcNStride * piece,
                   matrix_pitch = params.srcNdMatrixStride * kSide * piece;
    const uint64_t pitch = params.dstDStride * element, out_pitch = params.dstNdMatrixStride * element;
    Instruction instruction(call, Op::NzToNd);
    instruction.require_type(from.type);
    instruction.describe(from.type, params.ndNum * rows * groups, piece);
    instruction.event.flags |= kReformats;
    const Operand src = instruction.operand(
        from,
        {Role::First, 1, last * matrix_pitch + (groups - 1) * group_pitch + rows * piece, uint32_t(piece)});
    const Region dst = instruction.region(
        to, {Role::Destination, 0, last * out_pitch + (rows - 1) * pitch + groups * piece, uint32_t(pitch)});
    const Bytes line = scratch(groups * piece);
    for (uint64_t matrix = 0; matrix <= last; ++matrix) {
        for (uint64_t row = 0; row < rows; ++row) {
            for (uint64_t group = 0; group < groups; ++group) {
                const uint64_t at = matrix * matrix_pitch + group * group_pitch + row * piece;
                instruction.read(src, at, piece);
                move(line + group * piece, bytes_of(src) + at, piece);
            }
            instruction.store(dst, matrix * out_pitch + row * pitch, groups * piece, line.data, line.tags);
        }
    }
}

void load_fractals(const Call& call, Op op, const Local& to, const Local& from, const FractalLoad& load) {
    if (load.inner.count == 0 || load.outer.count == 0) return;
    Instruction instruction(call, op);
    require_cube_type(instruction, to.type);
    if (load.transposes && !types_on_any_chip(op).has(to.type)) return;
    const int64_t parts = load.transposes ? fractals_in_square(bits_in(to.type)) : 1;
    const auto [use, extent] = reach_of(call, load, parts);
    instruction.describe(to.type, load.inner.count * load.outer.count * parts, kFractal);
    if (load.transposes) instruction.event.flags |= kReformats;
    const Operand dst = destination(instruction, to, extent, load.inner.step * kFractal, false);
    const Operand src = instruction.operand(from, use, Hardware::L1);
    LoadedFractal* const loaded = left_fractals(call, dst);
    each_unit(load, [&](uint64_t in, uint64_t out) {
        for (int64_t part = 0; loaded != nullptr && part < parts; ++part)
            loaded[out / kFractal + part * load.part_step] = {
                int64_t(src.address + in), parts == 1 ? instruction.site : SiteId{}, load.transposes};
        if (load.transposes) return transpose_square(instruction, dst, out, src, in, load);
        instruction.read(src, in, kFractal);
        instruction.write(dst, out, kFractal);
        move(bytes_of(dst) + out, bytes_of(src) + in, kFractal);
    });
}

void load_2d(const Call& call, const Local& to, const Local& from, const AscendC::LoadData2DParams& params) {
    if (skips(call, CoreKind::Cube)) return;
    check_overflow(call, params.overflow);
    if (params.repeatTimes == 0) return;
    FractalLoad load{params.startIndex, {params.repeatTimes, params.srcStride, params.dstGap + 1}};
    load.transposes = params.ifTranspose && bits_in(to.type) == 16;
    if (params.ifTranspose && !load.transposes)
        Fault("cube/transpose-type", call).text("type", type_name(to.type)).report();
    if (chip_has(Op::LoadGrid)) {
        const bool for_b = memory_of(to.position) == Hardware::L0B;
        load.start *= load.transposes && for_b ? 0 : params.srcStride;
        if (load.transposes && !for_b && params.repeatTimes > 1) load.inner.step = 1;
        note_changed_field(call, "startIndex", params.startIndex, load.start);
        note_changed_field(call, "dstGap", params.dstGap, load.inner.step - 1);
    }
    load_fractals(call, Op::Load2d, to, from, load);
}

void load_2d(const Call& call, const Local& to, const Global& from, const AscendC::LoadData2DParams& params) {
    if (skips(call, CoreKind::Cube)) return;
    check_overflow(call, params.overflow);
    if (params.repeatTimes == 0) return;
    const int64_t stride = params.srcStride;
    FractalLoad load{params.startIndex,
                     {params.repeatTimes, params.addrMode != 0 ? -stride : stride, params.dstGap + 1},
                     {},
                     params.ifTranspose};
    if (chip_has(Op::LoadGrid) && !in_l0(to)) {
        // There the stride is also the height of the grid.
        load = {params.startIndex * stride,
                {stride, 1, 1},
                {params.repeatTimes, stride, params.dstGap + 1},
                params.ifTranspose};
        note_changed_field(call, "startIndex", params.startIndex, load.start);
        note_changed_field(call, "repeatTimes", params.repeatTimes, params.repeatTimes * stride);
        if (stride == 0) return;
    }
    fetch_fractals(call, Op::Load2dFromGlobal, to, from, load);
}

void load_grid(const Call& call, const Local& to, const Local& from,
               const AscendC::LoadData2DParamsV2& params) {
    if (skips(call, CoreKind::Cube)) return;
    const FractalLoad load = grid_of(call, to.type, params, params.ifTranspose && bits_in(to.type) <= 32);
    check_range(call, "mStep", params.mStep, 0, 255);
    check_range(call, "kStep", params.kStep, 0, 255);
    load_fractals(call, Op::LoadGrid, to, from, load);
}

void load_grid(const Call& call, const Local& to, const Global& from,
               const AscendC::LoadData2DParamsV2& params) {
    if (skips(call, CoreKind::Cube)) return;
    FractalLoad load = grid_of(call, to.type, params, false);
    load.transposes = params.ifTranspose;
    if (params.mStep != 0 && params.kStep != 0) fetch_fractals(call, Op::LoadGridFromGlobal, to, from, load);
}

void load_squares(const Call& call, const Local& to, const Local& from, const FractalLoad& load) {
    if (skips(call, CoreKind::Cube)) return;
    const bool for_a = memory_of(to.position) == Hardware::L0A;
    if (for_a && chip_has(Op::LoadDataWithTranspose))
        require_on_chip(call, Op::LoadSquaresToL0a, "cube/no-squares-to-l0a");
    load_fractals(call, for_a ? Op::LoadSquaresToL0a : Op::LoadDataWithTranspose, to, from, load);
}

void load_squares(const Call& call, const Local& to, const Local& from,
                  const AscendC::LoadData2dTransposeParams& params) {
    if (skips(call, CoreKind::Cube)) return;
    check_overflow(call, params.overflow);
    const int64_t parts = fractals_in_square(bits_in(to.type));
    load_squares(call, to, from,
                 FractalLoad{params.startIndex * parts,
                             {params.repeatTimes, params.srcStride * parts, params.dstGap + 1},
                             {},
                             true,
                             1,
                             params.dstFracGap + 1});
}

void load_sparse(const Call& call, const Local& to, const Local& from, const Local& indices,
                 const AscendC::LoadData2DParams& params) {
    if (skips(call, CoreKind::Cube)) return;
    check_overflow(call, params.overflow);
    if (params.repeatTimes == 0) return;
    require_on_chip(call, Op::LoadDataWithSparse, "cube/no-sparse");
    CubeRegisters& registers = sparse_registers(call);
    const uint64_t start = params.startIndex * kFractal, size = params.repeatTimes * kFractal;
    Instruction instruction(call, Op::LoadDataWithSparse);
    instruction.require_type(to.type);
    instruction.describe(to.type, params.repeatTimes, kFractal);
    const Operand dst =
        l0_operand(instruction, to, {Role::Destination, 0, size, kFractal}, Hardware::L0B, kFractal);
    const Operand src = instruction.operand(from, {Role::First, 1, start + size, kFractal}, Hardware::L1);
    const Operand bits =
        instruction.operand(indices, {Role::Second, 2, (start + size) / 4, kFractal / 4}, Hardware::L1);
    instruction.read(src, start, size);
    instruction.read(bits, start / 4, size / 4);
    instruction.write(dst, 0, size);
    move(bytes_of(dst), bytes_of(src) + start, size);
    move({&registers.sparse_indices[dst.address / 4], &registers.sparse_tags[dst.address / 4]},
         bytes_of(bits) + start / 4, size / 4);
}

// Unrolls an image into a matrix: a row for each position of a window, and a column for each value under it.
// With a window of one pixel, the image is simply an NZ matrix.
void load_3d(const Call& call, const Local& to, const Local& from, const ImageWindow& window,
             bool keeps_stride) {
    if (skips(call, CoreKind::Cube)) return;
    const CubeRegisters& registers = cube_registers(call);
    const bool has_stride = chip_has(Op::LoadDataWithStride);
    if (has_stride && !keeps_stride)
        set_image_stride(call, registers.image_repeat,
                         ceil_div(window.enTranspose ? window.kExtension : window.mExtension, kSide));
    const Image& image = registers.images[window.fMatrixCtrl];
    const AscendC::LoadDataRepeatParam& repeat =
        has_stride ? registers.strided_repeat : registers.image_repeat;
    const int64_t window_w = window.filterW + 256 * window.filterSizeW,
                  window_h = window.filterH + 256 * window.filterSizeH;
    if (!(image.height && image.width && window.channelSize && window.kExtension && window.mExtension &&
          window_w && window_h && repeat.repeatTime))
        return;
    Instruction instruction(call, has_stride && keeps_stride ? Op::LoadDataWithStride : Op::Load3d);
    require_cube_type(instruction, to.type);
    if (!types_on_any_chip(instruction.op).has(to.type)) return;
    const uint64_t lanes = row_lanes(to.type), bits = bits_in(to.type);
    const bool for_b = memory_of(to.position) == Hardware::L0B, transposes = for_b || window.enTranspose;
    if (transposes && bits < 16 && !has_stride)
        instruction.fault("cube/transpose-type").text("type", type_name(to.type)).stop();
    if (window.channelSize % lanes != 0)
        refuse_cube_form(call, "not-emulated/form",
                         translatable("`LoadData` of an image whose channels end inside a block"));
    if (window.kStartPt % lanes != 0)
        instruction.fault("cube/part-group")
            .text("field", "kStartPt")
            .number("given", window.kStartPt)
            .number("unit", lanes)
            .stop();

    const bool along_k = repeat.repeatMode == 1;
    const bool in_bands = for_b || architecture().left_matrix_is_nz;  // All of M or N for one step of K.
    const uint64_t rows_each = round_up(window.mExtension, transposes && in_bands ? lanes : kSide);
    const uint64_t groups_each = ceil_div(window.kExtension, lanes);
    const uint64_t rows = rows_each * (along_k ? 1 : repeat.repeatTime);
    const uint64_t groups = groups_each * (along_k ? repeat.repeatTime : 1);
    const uint64_t pitch = round_up(groups * lanes, transposes ? kSide : 1) * bits / 8, size = rows * pitch;
    instruction.describe(to.type, size / kFractal, kFractal);
    if (transposes) instruction.event.flags |= kReformats;
    // The result is `across` fractals along M or N, by `bands` along K.
    const uint64_t strip = kSide * bits / 8;
    const uint64_t across = transposes ? pitch / strip : rows / kSide,
                   bands = transposes ? rows / lanes : groups;
    const uint64_t band_step = has_stride ? registers.image_stride
                               : in_bands ? across
                                          : 1,
                   step = in_bands ? 1 : bands;
    if (has_stride && !keeps_stride && for_b && !window.enTranspose && bands > 1 && band_step != across)
        instruction.fault("cube/needs-en-transpose")
            .number("stride", band_step)
            .number("fractals", across)
            .report();
    else if (has_stride)
        check_band_stride(call, band_step, across, bands);
    const uint64_t extent = ((bands - 1) * band_step + (across - 1) * step + 1) * kFractal;
    const Operand dst = destination(instruction, to, extent, kFractal, false);
    if (LoadedFractal* loaded = left_fractals(call, dst))
        std::fill_n(loaded, extent / kFractal, LoadedFractal{});

    const auto positions = [](int64_t length, int64_t span, int64_t dilation, int64_t stride) {
        return std::max<int64_t>(1, (length - dilation * (span - 1) - 1) / std::max<int64_t>(stride, 1) + 1);
    };
    const int64_t abreast = positions(image.width + image.pads[0] + image.pads[1], window_w,
                                      window.dilationFilterW, window.strideW);
    std::vector<int64_t> sources(rows * groups, -1);  // The block that each block of the matrix comes from.
    int64_t end = 0;
    // Past a boundary, addresses start again at the bottom of L1.
    const int64_t boundary = registers.image_boundary / kBlock;
    Local reached = from;
    if (boundary) reached.address = reached.begin = 0, reached.end = boundary * kBlock;
    for (uint64_t group = 0; group < groups; ++group) {
        const int64_t k =
            window.kStartPt / lanes + group % groups_each +
            group / groups_each * repeat.repeatStride * architecture().image_repeat_stride_factor;
        const int64_t plane = k / (window_w * window_h);
        if (plane >= static_cast<int64_t>(window.channelSize / lanes)) continue;
        const int64_t left = k % window_w * window.dilationFilterW - image.pads[0],
                      top = k / window_w % window_h * window.dilationFilterH - image.pads[2];
        for (uint64_t row = 0; row < rows; ++row) {
            const int64_t m =
                window.mStartPt + row % rows_each + row / rows_each * repeat.repeatStride * kSide;
            const int64_t x = m % abreast * window.strideW + left, y = m / abreast * window.strideH + top;
            if (row % rows_each >= window.mExtension || x < 0 || x >= image.width || y < 0 ||
                y >= image.height)
                continue;
            const int64_t block = (plane * image.height + y) * image.width + x;
            sources[row * groups + group] = boundary ? (from.address / kBlock + block) % boundary : block;
            end = std::max(end, sources[row * groups + group] + 1);
        }
    }
    const Operand src =
        instruction.operand(reached, {Role::First, 1, uint64_t(end) * kBlock, kFractal}, Hardware::L1);
    // Neighbouring rows mostly come from neighbouring blocks, and are checked together.
    const Bytes matrix = scratch(size);
    for (uint64_t group = 0; group < pitch / kBlock; ++group) {
        const auto source = [&](uint64_t row) {
            return group < groups && row < rows ? sources[row * groups + group] : -1;
        };
        for (uint64_t row = 0, run = 0; row < rows; ++row) {
            const Bytes block = matrix + row * pitch + group * kBlock;
            if (source(row) < 0) {
                fill(block, kBlock, registers.image_padding, to.type);
                continue;
            }
            move(block, bytes_of(src) + source(row) * kBlock, kBlock);
            ++run;
            if (source(row + 1) == source(row) + 1) continue;
            instruction.read(src, (source(row) + 1 - run) * kBlock, run * kBlock);
            run = 0;
        }
    }

    const UndefinedTag worst = transposes ? highest_tag(matrix.tags, size) : 0;
    for (uint64_t band = 0; band < bands; ++band) {
        for (uint64_t i = 0, at = band * band_step * kFractal; i < across; ++i, at += step * kFractal) {
            instruction.write(dst, at, kFractal);
            if (transposes)
                gather_columns(bytes_of(dst) + at, matrix + band * lanes * pitch + i * strip, pitch, to.type,
                               worst);
            for (uint64_t row = 0; !transposes && row < kSide; ++row)
                move(bytes_of(dst) + at + row * kBlock, matrix + (i * kSide + row) * pitch + band * kBlock,
                     kBlock);
        }
    }
}

void fill_matrix(const Call& call, const Local& to, uint32_t repeats, uint32_t blocks, uint32_t gap,
                 uint64_t bits) {
    if (skips(call, CoreKind::Cube)) return;
    const uint64_t unit = in_l0(to) ? kFractal : kBlock;
    const uint64_t size = architecture().fills_single_fractals ? kFractal : blocks * unit;
    const uint64_t pitch = architecture().fills_single_fractals ? size : size + gap * unit;
    if (repeats == 0 || size == 0) return;
    if (in_l0(to)) require_on_chip(call, Op::FillL0, "cube/no-fill-l0");
    Instruction instruction(call, in_l0(to) ? Op::FillL0 : Op::FillL1);
    instruction.require_type(to.type);
    instruction.describe(to.type, repeats, size);
    const Operand dst = destination(instruction, to, (repeats - 1) * pitch + size, pitch, true);
    const Bytes burst = scratch(size);
    fill(burst, size, bits, to.type);
    for (uint64_t repeat = 0; repeat < repeats; ++repeat) {
        instruction.write(dst, repeat * pitch, size, burst.data);
        move(bytes_of(dst) + repeat * pitch, burst, size);
    }
}

}  // namespace ascendlab
