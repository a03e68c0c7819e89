// Fixpipe: takes sums out of L0C, and on the way converts them, applies ReLU and undoes the fractals.
#include <cstring>
#include <optional>

#include "../scheduler.h"
#include "relay.h"
#include "unit.h"

namespace ascendlab {
namespace {

using AscendC::CO2Layout;
using AscendC::FixpipeParamsV220;

struct Mode {
    const char* name;
    DType from, to;  // Int8 stands for UInt8 too.
    bool scaled, by_column;
};

// In the order of QuantMode_t.
constexpr Mode kModes[] = {{"NoQuant", DType::Other, DType::Other, false, false},
                           {"F322F16", DType::Float, DType::Half, false, false},
                           {"F322BF16", DType::Float, DType::BFloat16, false, false},
                           {"DEQF16", DType::Int32, DType::Half, true, false},
                           {"VDEQF16", DType::Int32, DType::Half, true, true},
                           {"QF322B8_PRE", DType::Float, DType::Int8, true, false},
                           {"VQF322B8_PRE", DType::Float, DType::Int8, true, true},
                           {"REQ8", DType::Int32, DType::Int8, true, false},
                           {"VREQ8", DType::Int32, DType::Int8, true, true},
                           {"QS322BF16_PRE", DType::Int32, DType::BFloat16, true, false},
                           {"VQS322BF16_PRE", DType::Int32, DType::BFloat16, true, true},
                           {"QF322F16_PRE", DType::Float, DType::Half, true, false},
                           {"VQF322F16_PRE", DType::Float, DType::Half, true, true},
                           {"QF322BF16_PRE", DType::Float, DType::BFloat16, true, false},
                           {"VQF322BF16_PRE", DType::Float, DType::BFloat16, true, true},
                           {"QF322F32_PRE", DType::Float, DType::Float, true, false},
                           {"VQF322F32_PRE", DType::Float, DType::Float, true, true}};

bool converts(const Mode& mode, DType from, DType to) {
    if (mode.from == DType::Other) return from == to && (to == DType::Float || to == DType::Int32);
    return mode.from == from && mode.to == (to == DType::UInt8 ? DType::Int8 : to);
}

const Mode& checked_mode(const Call& call, QuantMode_t given, DType from, DType to) {
    const Mode* end = architecture().extends_cube_api ? std::end(kModes) : &kModes[VREQ8 + 1];
    if (given > VQF322F32_PRE && given <= VQF322HIF8_PRE_HYBRID)
        refuse_cube_form(call, "not-emulated/form", translatable("a result in an 8-bit float"));
    const Mode& mode = kModes[static_cast<size_t>(given) < std::size(kModes) ? given : 0];
    if (&mode >= end) refuse_cube_form(call, "cube/ascend950-form", mode.name);
    if (converts(mode, from, to)) return mode;
    const Mode* right = std::find_if(kModes, end, [&](const Mode& each) { return converts(each, from, to); });
    Fault(right == end ? "cube/fixpipe-types" : "cube/quant-mode", call)
        .text("source", type_name(from))
        .text("target", type_name(to))
        .text("given", mode.name)
        .text("right", right == end ? "" : right->name)
        .stop();
}

// A scale packs a float with 10 fraction bits, a shift that bit 36 turns on before the 950, and a 9-bit
// offset.
float rescale(float sum, int32_t integer, bool is_integer, uint64_t scale, DType to) {
    if (is_integer && (scale >> 36 & 1) != 0 && !architecture().extends_cube_api)
        sum = std::clamp(integer >> ((scale >> 32 & 15) + 1), -32768, 32767);
    const float value = sum * __builtin_bit_cast(float, static_cast<uint32_t>(scale) & 0xFFFFE000U);
    if (bits_in(to) > 8) return value;
    const int offset = static_cast<int16_t>((scale >> 37) << 7) >> 7;
    const float rounded = value != value ? 0 : __builtin_rintf(std::clamp(value, -256.0F, 255.0F)) + offset;
    return to == DType::Int8 ? std::clamp(rounded, -128.0F, 127.0F) : std::clamp(rounded, 0.0F, 255.0F);
}

// Converts rows of sums, which it gathers from their fractals.
class RowConverter {
public:
    RowConverter(const Mode& mode, DType from, DType to, bool relu, uint64_t columns)
        : scales(columns),
          data(round_up(columns, kSide) * 4),
          tags(data.size()),
          mode_(mode),
          from_(from),
          to_(to),
          relu_(relu),
          columns_(columns) {}

    void convert(const Operand& src, uint64_t offset, uint64_t group_pitch) {
        gather_and_convert(src, offset, group_pitch);
        if (!records_flows) return;
        record_result(data.data(), to_, columns_,
                      {Origin(src.data(offset), from_).in_groups(kSide, group_pitch)},
                      from_ == to_ && !relu_ && !mode_.scaled ? Way::Moved : Way::Computed);
    }

    std::vector<uint64_t> scales;
    std::vector<uint8_t> data, tags;

private:
    void gather_and_convert(const Operand& src, uint64_t offset, uint64_t group_pitch) {
        for (uint64_t at = 0; at < data.size(); at += kResultRow, offset += group_pitch) {
            std::memcpy(&data[at], src.data(offset), kResultRow);
            std::memcpy(&tags[at], src.undefined_tags(offset), kResultRow);
        }
        auto* floats = reinterpret_cast<float*>(data.data());
        auto* integers = reinterpret_cast<int32_t*>(data.data());
        for (uint64_t i = 0; relu_ && i < columns_; ++i) {
            if (from_ == DType::Float ? floats[i] < 0 : integers[i] < 0) integers[i] = 0;
        }
        if (from_ == to_ && !mode_.scaled) return;
        const bool whole = from_ == DType::Int32;
        for (uint64_t i = 0; mode_.scaled && i < columns_; ++i)
            floats[i] = rescale(whole ? integers[i] : floats[i], integers[i], whole, scales[i], to_);
        // No result is wider than its sum, so the row can shrink in place.
        const uint64_t size = bits_in(to_) / 8;
        if (size == 2) store(to_, floats, data.data(), columns_);
        for (uint64_t i = 0; size == 1 && i < columns_; ++i) data[i] = static_cast<int32_t>(floats[i]);
        if (highest_tag(tags.data(), tags.size()) == 0) return;
        for (uint64_t byte = 0; byte < columns_ * size; ++byte) tags[byte] = tags[byte / size * 4];
    }

    const Mode& mode_;
    DType from_, to_;
    bool relu_;
    uint64_t columns_;
};

DType type_of(Outlet outlet) { return outlet.global ? outlet.global->type : outlet.local->type; }

void require_multiple(const Call& call, const char* field, uint64_t given, uint64_t unit) {
    if (given % unit != 0)
        Fault("cube/part-group", call)
            .text("field", field)
            .number("given", given)
            .number("unit", unit)
            .stop();
}

// NZ output has groups of 16 columns, but of 32 for bytes and of 8 for split floats.
uint64_t group_width(const FixpipeJob& job, DType type) {
    return bits_in(type) == 8 ? 32 : job.splits_channels && type == DType::Float ? 8 : kSide;
}

// What goes to each destination.
FixpipeJob share_of(FixpipeJob job) {
    if (job.halves == FixpipeJob::kByRows) job.rows /= 2;
    if (job.halves == FixpipeJob::kByColumns) job.columns /= 2;
    return job;
}

void check_layout(const Call& call, const FixpipeJob& job, DType type, Hardware target) {
    if (!chip_has(Op::Fixpipe)) Fault("unsupported/instruction", call).stop();
    if (target != Hardware::GM && target != Hardware::L1 &&
        !(target == Hardware::UB && architecture().fixpipe_reaches_ub))
        Fault("cube/fixpipe-path", call).number("argument", 0).text("memory", memory_name(target)).stop();
    const bool is_extended = architecture().extends_cube_api, by_rows = job.layout == CO2Layout::ROW_MAJOR,
               by_columns = job.layout == CO2Layout::COLUMN_MAJOR;
    check_range(call, "nSize", job.columns, 0, 4095);
    if (by_rows && !is_extended) check_range(call, "mSize", job.rows, 0, 8192);
    if (by_columns) check_range(call, "srcNzC0Stride", job.source_row_step, 1, 65535);
    if (is_extended && target != Hardware::GM && job.layout != CO2Layout::NZ)
        require_multiple(call, by_rows ? "nSize" : "mSize", by_rows ? job.columns : job.rows,
                         row_lanes(type));
    if (job.halves != FixpipeJob::kWhole) {
        if (!check_range(call, "dualDstCtl", job.halves, 0, 2)) stop_core();
        if (by_columns || job.quant != NoQuant || job.relu) Fault("cube/halves-convert", call).stop();
        job.halves == FixpipeJob::kByRows ? require_multiple(call, "mSize", job.rows, 2)
                                          : require_multiple(call, "nSize", job.columns, 32);
    }
    if (job.columns > kSide && (job.source_stride < job.rows || job.source_stride % kSide != 0)) {
        Fault("cube/source-stride", call)
            .number("stride", job.source_stride)
            .number("rows", job.rows)
            .number("padded", round_up(job.rows, kSide))
            .report();
    }
    const FixpipeJob share = share_of(job);
    const uint64_t width = group_width(job, type);
    if (by_rows && share.rows > 1 && job.stride < share.columns)
        Fault("cube/rows-overlap", call)
            .number("stride", job.stride)
            .number("columns", share.columns)
            .report();
    if (by_columns && job.columns > 1 && job.stride < job.rows)
        Fault("cube/columns-overlap", call).number("stride", job.stride).number("rows", job.rows).report();
    if (is_extended && job.layout == CO2Layout::NZ && share.columns > width &&
        job.stride < share.rows * width)
        Fault("cube/stride-in-elements", call)
            .number("stride", job.stride)
            .number("group", share.rows * width)
            .report();
}

// A result leaves in pieces: its rows, its columns or its NZ groups. The last group may be narrower.
struct Pieces {
    Pieces(const FixpipeJob& job, DType type)
        : size(bits_in(type) / 8), rows(job.rows), by_rows(job.layout == CO2Layout::ROW_MAJOR) {
        const bool as_nz = job.layout == CO2Layout::NZ;
        width = by_rows ? job.columns : as_nz ? group_width(job, type) : 1;
        columns = as_nz ? round_up(job.columns, std::min<uint64_t>(width, kSide)) : job.columns;
        count = by_rows ? rows : ceil_div(columns, width);
    }
    uint64_t row_bytes(uint64_t piece) const {
        return by_rows ? columns * size : std::min(width, columns - piece * width) * size;
    }
    uint64_t bytes(uint64_t piece) const { return row_bytes(piece) * (by_rows ? 1 : rows); }

    uint64_t size, rows, columns, width, count;
    bool by_rows;
};

void load_scales(Instruction& instruction, const FixpipeJob& job, const Mode& mode, const Local* scales,
                 Hardware scales_in, std::vector<uint64_t>& each) {
    std::fill(each.begin(), each.end(), job.scale);
    if (mode.by_column) {
        if (scales == nullptr || scales->made_at == 0)
            instruction.fault("cube/no-scales").text("given", mode.name).stop();
        const uint64_t bytes = job.columns * sizeof(uint64_t);
        const Operand table = instruction.operand(*scales, {Role::Second, 2, bytes}, scales_in);
        std::memcpy(each.data(), instruction.read(table, 0, bytes), bytes);
    } else if (mode.scaled && static_cast<uint32_t>(job.scale) >> 23 == 0) {
        instruction.fault("cube/zero-scale").text("given", mode.name).number("scale", job.scale).report();
    }
}

void issue(const Call& call, Outlet outlet, const Local& from, const Local* scales, Hardware scales_in,
           const FixpipeJob& job) {
    const DType type = type_of(outlet);
    const Mode& mode = checked_mode(call, job.quant, from.type, type);
    const Pieces pieces(share_of(job), type);
    const uint64_t shares = job.halves == FixpipeJob::kWhole ? 1 : 2, size = pieces.size, rows = pieces.rows;
    const uint64_t pitch = job.stride * size, matrix_pitch = job.matrix_stride * size,
                   last = job.matrices - 1;
    const uint64_t extent = last * matrix_pitch + (pieces.count - 1) * pitch + pieces.bytes(pieces.count - 1);
    const uint64_t groups = ceil_div(pieces.columns, kSide), group_pitch = job.source_stride * kResultRow;
    const uint64_t row_pitch = job.source_row_step * kResultRow, column = (rows - 1) * row_pitch + kResultRow;
    const uint64_t source_matrix_pitch = job.source_matrix_stride * kResultRow;
    const uint64_t share_pitch = job.halves == FixpipeJob::kByRows ? column : groups * group_pitch;

    Instruction instruction(call, Op::Fixpipe);
    instruction.describe(type, shares * job.matrices * pieces.count,
                         (pieces.by_rows ? 1 : rows) * pieces.width * size);
    if (job.layout != CO2Layout::NZ) instruction.event.flags |= kReformats;
    const Operand src = l0_operand(
        instruction, from,
        {Role::First, 1,
         (shares - 1) * share_pitch + last * source_matrix_pitch + (groups - 1) * group_pitch + column,
         uint32_t(group_pitch)},
        Hardware::L0C, kResultRow);
    const Use use{Role::Destination, 0, extent, static_cast<uint32_t>(pitch)};
    const Region region = outlet.global ? instruction.region(*outlet.global, use) : Region{};
    const Operand local = outlet.local ? instruction.operand(*outlet.local, use, Hardware::MAX) : Operand{};
    std::optional<Delivery> delivery;
    const auto put = [&](uint64_t at, const uint8_t* data, const UndefinedTag* tags, uint64_t bytes) {
        delivery ? delivery->write(at, data, tags, bytes) : instruction.store(region, at, bytes, data, tags);
    };

    RowConverter row(mode, from.type, type, job.relu, pieces.columns);
    load_scales(instruction, share_of(job), mode, scales, scales_in, row.scales);
    // A column or a group is written at once, so that what is known about global memory stays small.
    const uint64_t piece_pitch = pieces.by_rows ? 0 : rows * pieces.width * size;
    std::vector<uint8_t> gathered(pieces.count * piece_pitch), gathered_tags(gathered.size());
    for (uint64_t round = 0; round < shares * job.matrices; ++round) {
        const uint64_t share = round / job.matrices, matrix = round % job.matrices;
        const uint64_t start = share * share_pitch + matrix * source_matrix_pitch,
                       target = matrix * matrix_pitch;
        if (outlet.local && matrix == 0)
            delivery.emplace(instruction, local, extent, shares > 1 ? share : job.sub_block);
        for (uint64_t group = 0; group < groups; ++group)
            instruction.read(src, start + group * group_pitch, column);
        for (uint64_t i = 0; i < rows; ++i) {
            row.convert(src, start + i * row_pitch, group_pitch);
            if (pieces.by_rows) put(target + i * pitch, row.data.data(), row.tags.data(), pieces.bytes(i));
            for (uint64_t piece = 0; !pieces.by_rows && piece < pieces.count; ++piece) {
                const uint64_t bytes = pieces.row_bytes(piece), in = piece * pieces.width * size,
                               out = piece * piece_pitch + i * bytes;
                std::memcpy(&gathered[out], &row.data[in], bytes);
                std::memcpy(&gathered_tags[out], &row.tags[in], bytes);
                note_copy(&gathered[out], &row.data[in], bytes);
            }
        }
        for (uint64_t piece = 0, at = 0; !pieces.by_rows && piece < pieces.count; ++piece, at += piece_pitch)
            put(target + piece * pitch, &gathered[at], &gathered_tags[at], pieces.bytes(piece));
    }
}

void run(const Call& call, Outlet outlet, const Local& from, const Local* scales, Hardware scales_in,
         FixpipeJob job) {
    if (job.layout == CO2Layout::NZ) job.matrices = 1;
    if (skips(call, CoreKind::Cube) || job.columns == 0 || job.rows == 0 || job.matrices == 0) return;
    if (outlet.local && outlet.local->made_at == 0) Fault("tensor/unset", call).number("argument", 0).stop();
    const Hardware target = outlet.global ? Hardware::GM : memory_of(outlet.local->position);
    if (target != Hardware::UB) job.halves = FixpipeJob::kWhole;
    check_layout(call, job, type_of(outlet), target);
    const auto each_span = [&](auto visit) {
        for (uint64_t matrix = 0; matrix < job.matrices; ++matrix) {
            visit(call, PIPE_FIX, job.unit_flag,
                  ResultSpan{uint32_t(from.address + matrix * job.source_matrix_stride * kResultRow),
                             uint32_t(job.rows * kResultRow), uint32_t(ceil_div(job.columns, kSide)),
                             uint32_t(job.source_stride * kResultRow)});
        }
    };
    each_span(await_unit_flags);
    issue(call, outlet, from, scales, scales_in, job);
    each_span(flip_unit_flags);
}

// The rows in the unit of a stride between matrices in L0C.
uint64_t matrix_stride_unit() { return architecture().extends_cube_api ? 1 : kSide; }

}  // namespace

void check_fixpipe_target(const Call& call, Outlet outlet, bool to_ub) {
    if (!outlet.local || outlet.local->made_at == 0 || skips(call, CoreKind::Cube)) return;
    const Hardware memory = memory_of(outlet.local->position);
    if (memory == (to_ub ? Hardware::L1 : Hardware::UB)) {
        Fault("cube/is-to-ub", call)
            .number("argument", 0)
            .text("memory", memory_name(memory))
            .text("right", to_ub ? "false" : "true")
            .stop();
    }
}

void fixpipe(const Call& call, Outlet outlet, const Local& from, const Local* scales, const FixpipeJob& job) {
    // The vendor's Fixpipe fetches the scales itself, after waiting for the copy that brought them to L1.
    if (scales != nullptr && running_core(call).has_pipe(PIPE_FIX))
        core->wait(site_id(call), PIPE_FIX, core->signal(site_id(call), PIPE_MTE2, kAutomatic), kAutomatic);
    run(call, outlet, from, scales, Hardware::L1, job);
}

void fixpipe(const Call& call, Outlet outlet, const Local& from, const Local* scales,
             const FixpipeParamsV220& params, CO2Layout layout) {
    if (layout == CO2Layout::COLUMN_MAJOR)
        refuse_cube_form(call,
                         architecture().extends_cube_api ? "cube/columns-need-3510" : "cube/ascend950-form",
                         translatable("column-major output"));
    const uint64_t unit =
        layout == CO2Layout::NZ && !architecture().extends_cube_api ? row_lanes(type_of(outlet)) : 1;
    fixpipe(
        call, outlet, from, scales,
        FixpipeJob{layout, params.mSize, params.nSize, params.srcStride, params.dstStride * unit,
                   params.quantPre, params.deqScalar, params.reluEn, params.unitFlag, params.isChannelSplit,
                   params.ndNum, params.srcNdStride * matrix_stride_unit(), params.dstNdStride});
}

void fixpipe_by_registers(const Call& call, Outlet outlet, const Local& from, FixpipeJob job) {
    if (skips(call, CoreKind::Cube)) return;
    const CubeRegisters& registers = cube_registers(call);
    if (job.layout != CO2Layout::NZ && registers.matrices == 0) Fault("cube/no-matrix-count", call).stop();
    job.scale = registers.scale;
    job.matrices = registers.matrices;
    job.source_matrix_stride = registers.source_matrix_stride * matrix_stride_unit();
    job.matrix_stride = registers.matrix_stride;
    if (job.layout == CO2Layout::COLUMN_MAJOR) job.source_row_step = registers.source_row_step;
    run(call, outlet, from, &registers.scales, Hardware::FIXBUF, job);
}

void fixpipe(const Call& call, Outlet outlet, const Local& from,
             const AscendC::DataCopyCO12DstParams& params) {
    if (skips(call, CoreKind::Cube)) return;
    if (params.clipReluPre != 0 || params.eltWiseOp != 0 || params.reluPre > 1)
        refuse_cube_form(call, "not-emulated/form",
                         translatable("`clipReluPre`, `eltWiseOp` or a leaky `reluPre`"));
    const uint64_t unit = params.nz2ndEn ? 1 : row_lanes(type_of(outlet));
    fixpipe_by_registers(call, outlet, from,
                         {params.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ, params.mSize, params.nSize,
                          params.srcStride, params.dstStride * unit, params.quantPre, 0, params.reluPre != 0,
                          params.unitFlag, params.channelSplit});
}

void copy_enhanced(const Call& call, const Local& to, const Local& from,
                   const AscendC::DataCopyParams& params, const AscendC::DataCopyEnhancedParams& enhanced) {
    if (memory_of(from.position) != Hardware::L0C && to.type == from.type)
        return copy_blocks(call, to, from, params);
    if (!chip_has(Op::DataCopyFromL0c)) Fault("cube/use-fixpipe", call).stop();
    if (enhanced.blockMode != AscendC::BlockMode::BLOCK_MODE_MATRIX ||
        enhanced.deqScale != AscendC::DeqScale::DEQ_NONE)
        refuse_cube_form(call, "not-emulated/form",
                         translatable("a copy out of L0C that scales, or is not in matrix mode"));
    if (params.blockCount == 0 || params.blockLen == 0) return;
    const Mode& mode = checked_mode(call, to.type == from.type ? NoQuant : F322F16, from.type, to.type);
    const uint64_t rows = params.blockLen * kSide, line = kSide * bits_in(to.type) / 8,
                   last = params.blockCount - 1;
    const uint64_t in_pitch = (params.blockLen + params.srcStride) * kResultFractal;
    const uint64_t out_pitch = rows * line + params.dstStride * kBlock;
    Instruction instruction(call, Op::DataCopyFromL0c);
    instruction.describe(from.type, params.blockCount * rows * kResultRow / kRepeatBytes,
                         params.blockCount * rows * kSide);
    const Operand dst =
        instruction.operand(to, {Role::Destination, 0, last * out_pitch + rows * line, kBlock});
    const Operand src = instruction.operand(
        from, {Role::First, 1, last * in_pitch + rows * kResultRow, kBlock}, Hardware::L0C);
    RowConverter row(mode, from.type, to.type, enhanced.isRelu, rows * kSide);
    for (uint64_t burst = 0; burst <= last; ++burst) {
        instruction.read(src, burst * in_pitch, rows * kResultRow);
        row.convert(src, burst * in_pitch, kResultRow);
        std::memcpy(instruction.write(dst, burst * out_pitch, rows * line), row.data.data(), rows * line);
        std::memcpy(dst.undefined_tags(burst * out_pitch), row.tags.data(), rows * line);
        note_copy(dst.data(burst * out_pitch), row.data.data(), rows * line);
    }
}

}  // namespace ascendlab
