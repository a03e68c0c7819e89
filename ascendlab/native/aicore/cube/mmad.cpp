// Mmad: C (Nz, in L0C) = A (Zz or Nz, in L0A) times B (Zn, in L0B), on top of zero, a bias or C itself.
#include <cstring>

#include "products.h"

namespace ascendlab {
namespace {

using AscendC::MmadParams;

// Below this many result fractals, an Mmad can start before the last one has written its sums.
constexpr uint64_t kSelfOrderingFractals = 10;

// A sum is undefined if anything in its row of A or its column of B is. Lanes beyond k play no part.
void propagate_tags(const Instruction& instruction, const Shape& shape, const Operand& c, const Operand& a,
                    const Operand& b) {
    if ((highest_tag(a.undefined_tags(), shape.a_bytes()) |
         highest_tag(b.undefined_tags(), shape.b_bytes())) == 0)
        return;
    struct Side {
        const Operand& operand;
        uint64_t used;
        std::vector<UndefinedTag> tags;
    } sides[2] = {{a, shape.m, std::vector<UndefinedTag>(shape.rows())},
                  {b, shape.n, std::vector<UndefinedTag>(shape.n1 * kSide)}};
    const auto byte = [&](int side, uint64_t line, uint64_t depth) {
        return (side == 0 ? shape.a(line, depth) : shape.b(depth, line)) * shape.bits / 8;
    };
    const auto all_zero = [&](int side, uint64_t depth) {
        for (uint64_t line = 0; line < sides[side].used; ++line) {
            const uint8_t* value = sides[side].operand.data(byte(side, line, depth));
            if (highest_tag(value, ceil_div(shape.bits, 8)) != 0) return false;
        }
        return true;
    };
    UndefinedTag cancelled = 0;
    for (int side = 0; side < 2; ++side) {
        std::vector<int8_t> meets_zeros(shape.k, -1);  // Worked out when first needed.
        for (uint64_t line = 0; line < sides[side].tags.size(); ++line) {
            UndefinedTag& worst = sides[side].tags[line];
            for (uint64_t band = 0; band < shape.k; band += shape.lanes) {
                const UndefinedTag* tags = sides[side].operand.undefined_tags(byte(side, line, band));
                const uint64_t count = std::min(shape.lanes, shape.k - band);
                const UndefinedTag any = highest_tag(tags, ceil_div(count * shape.bits, 8));
                if (line >= sides[side].used) worst = std::max(worst, any);
                for (uint64_t i = 0; any != 0 && line < sides[side].used && i < count; ++i) {
                    const UndefinedTag tag = tags[i * shape.bits / 8];
                    if (tag == 0) continue;
                    int8_t& harmless = meets_zeros[band + i];
                    if (harmless < 0) harmless = all_zero(1 - side, band + i);
                    // A line that is junk from its start has no padding: it is a spare row or column.
                    UndefinedTag& kept =
                        harmless && *sides[side].operand.undefined_tags(byte(side, line, 0)) == 0 ? cancelled
                                                                                                  : worst;
                    kept = std::max(kept, tag);
                }
            }
            if (line < sides[side].used) worst = computed_from(worst, instruction.site);
        }
    }
    if (cancelled != 0 && is_floating(a.tensor->type))
        with_origin(instruction.fault("cube/undefined-times-zero"), cancelled).number("k", shape.k).report();
    if (shape.is_row && sides[0].tags[0] != 0 && highest_tag(a.undefined_tags(), kBlock) == 0)
        instruction.fault("cube/lone-row")
            .number("argument", 1)
            .number("k", shape.k)
            .number("lanes", shape.lanes)
            .report();
    for (uint64_t group = 0; group < shape.n1; ++group) {
        for (uint64_t row = 0; row < shape.rows(); ++row) {
            UndefinedTag* tags = c.undefined_tags(shape.c(row, group) * 4);
            for (uint64_t i = 0; i < kResultRow; ++i)
                tags[i] = std::max({tags[i], sides[0].tags[row], sides[1].tags[group * kSide + i / 4]});
        }
    }
}

void check_types(Instruction& instruction, const Local& c, const Local& a, const Local& b) {
    const DType sum = is_floating(a.type) ? DType::Float : DType::Int32;
    const bool mixed_bytes =
        architecture().mmad_mixes_signs && a.type == DType::UInt8 && b.type == DType::Int8;
    if (!types_on_any_chip(Op::Mmad).has(a.type) || (a.type != b.type && !mixed_bytes) || c.type != sum) {
        if (architecture().mmad_sums_in_half && a.type == DType::Half && c.type == DType::Half)
            instruction.fault("not-emulated/form")
                .text("form", translatable("an `Mmad` that sums in half"))
                .stop();
        instruction.fault("cube/mmad-types")
            .text("a", type_name(a.type))
            .text("b", type_name(b.type))
            .text("c", type_name(c.type))
            .stop();
    }
    require_cube_type(instruction, a.type);
}

// Finds an A whose fractals came out of an NZ matrix in the order of older chips: along K first.
void check_not_zz(const Instruction& instruction, const Shape& shape, const Operand& a,
                  const CubeRegisters& registers) {
    if (registers.left_fractals.empty() || shape.m1 < 2 || shape.k1 < 2) return;
    const LoadedFractal* loaded = &registers.left_fractals[a.address / kFractal];
    const int64_t start = loaded->address, along_k = loaded[1].address - start,
                  along_m = loaded[shape.k1].address - start;
    const auto is_nz = [](int64_t down, int64_t across, int64_t height) {
        return down == kFractal && across >= height * kFractal;
    };
    if (!(loaded->transposed ? is_nz(along_k, along_m, shape.k1) : is_nz(along_m, along_k, shape.m1))) return;
    for (int64_t i = 0, k1 = shape.k1; i < int64_t(shape.m1) * k1; ++i) {
        if (loaded[i].site == 0 || loaded[i].address != start + i / k1 * along_m + i % k1 * along_k) return;
    }
    // Unless a copy made it NZ, the matrix in L1 may be Zz, and this order the right one.
    const bool is_known =
        std::any_of(registers.nz_matrices.begin(), registers.nz_matrices.end(),
                    [&](const auto& matrix) { return matrix.first <= start && start < matrix.second; });
    instruction.fault("cube/left-is-zz")
        .place("loaded", loaded->site)
        .number("argument", 1)
        .number("down", shape.m1)
        .number("across", shape.k1)
        .number("is_inferred", !is_known)
        .report();
}

void check_barrier(const Instruction& instruction, const Shape& shape, const Operand& c) {
    if (shape.m1 * shape.n1 >= kSelfOrderingFractals) return;
    const uint32_t earlier =
        c.memory->writes[PIPE_M].later_than(instruction.core.clocks[PIPE_M].own.at[PIPE_M],
                                            c.address / kBlock, (c.address + shape.c_bytes()) / kBlock);
    if (earlier == 0) return;
    instruction.fault("cube/needs-barrier")
        .place("earlier", instruction.core.site_of(earlier))
        .number("argument", 0)
        .number("fractals", shape.m1 * shape.n1)
        .report();
}

// Starts every row of C from the bias table. Without a tensor, the bias is at the table's start.
const uint8_t* start_from_bias(Instruction& instruction, const Shape& shape, const Operand& c,
                               const Local* bias) {
    const Local table{
        0, 0, 0, memory_size(Hardware::BIAS), -1, instruction.site, 0, TPosition::C2, c.tensor->type};
    if (architecture().bias_table_bytes == 0)
        instruction.fault("cube/ascend950-form").text("form", translatable("the bias table")).stop();
    if (bias != nullptr && bias->type != c.tensor->type)
        instruction.fault("cube/bias-type")
            .number("argument", 3)
            .text("type", type_name(bias->type))
            .text("c", type_name(c.tensor->type))
            .stop();
    const Operand row =
        instruction.operand(bias ? *bias : table, {Role::Other, 3, shape.n * 4}, Hardware::BIAS, 64);
    instruction.read(row, 0, shape.n * 4);
    for (uint64_t group = 0; group < shape.n1; ++group) {
        for (uint64_t i = 0; i < shape.m1 * kSide; ++i) {
            std::memcpy(c.data(shape.c(i, group) * 4), row.data(group * kResultRow), kResultRow);
            std::memcpy(c.undefined_tags(shape.c(i, group) * 4), row.undefined_tags(group * kResultRow),
                        kResultRow);
        }
    }
    return row.data();
}

// Each sum comes from a row of A, a column of B, and what it started from: nothing, a bias or itself.
void record_products(const Shape& shape, const Operand& c, const Operand& a, const Operand& b,
                     const uint8_t* bias, bool accumulates) {
    const DType sum = c.tensor->type;
    const uint32_t depth = shape.bits < 8 ? shape.k / 2 : shape.k,
                   run = std::min<uint32_t>(shape.lanes, kBlock);
    for (uint64_t group = 0; group < shape.n1; ++group) {
        for (uint64_t row = 0; row < shape.rows(); row += kSide) {
            const uint8_t* sums = c.data(shape.c(row, group) * 4);
            Origins origins{{a.data(shape.a(row, 0) * shape.bits / 8), a.tensor->type, 0},
                            {b.data(shape.b(0, group * kSide) * shape.bits / 8), b.tensor->type, 1}};
            origins[0]
                .all(depth)
                .in_groups(kSide, kBlock)
                .in_runs(run, shape.is_row ? kBlock : shape.band_step * kFractal);
            origins[1].all(depth).lanes_apart(kBlock).in_groups(kSide, 0).in_runs(run, shape.n1 * kFractal);
            if (bias != nullptr) origins.emplace_back(bias + group * kResultRow, sum, 2).in_groups(kSide, 0);
            if (accumulates) origins.emplace_back(sums, sum, 2);
            record_result(sums, sum, kSide * std::min<uint64_t>(kSide, shape.rows()), origins);
        }
    }
}

// The whole B that a sparse one stands for. Of each four places along K, a pair's first value takes one of
// the first three, and its second value one of the last three.
Operand with_zeros(const Call& call, const Shape& shape, const Operand& b) {
    static LocalMemory whole;
    if (whole.data == nullptr) whole.open(Hardware::L1);
    std::memset(whole.data, 0, shape.b_bytes());
    std::memset(whole.undefined_tags, 0, shape.b_bytes());
    const CubeRegisters& registers = sparse_registers(call);
    for (uint64_t column = 0; column < shape.n1 * kSide; ++column) {
        for (uint64_t kept = 0; kept < ceil_div(shape.k, 4) * 2; ++kept) {
            const uint64_t from = shape.b(kept, column), at = b.address + from;
            const uint64_t index = std::min(registers.sparse_indices[at / 4] >> at % 4 * 2 & 3, 2);
            const uint64_t to = shape.b(kept / 2 * 4 + kept % 2 + index, column);
            whole.data[to] += *b.data(from);
            whole.undefined_tags[to] =
                std::max({whole.undefined_tags[to], *b.undefined_tags(from), registers.sparse_tags[at / 4]});
        }
    }
    return {&whole, 0, b.argument, b.tensor};
}

void issue(const Call& call, Op op, const Shape& shape, const Local& result, const Local& left,
           const Local& right, const Local* bias, const MmadParams& params) {
    const CubeRegisters& registers = cube_registers(call);
    const bool is_sparse = op == Op::MmadWithSparse;
    const uint64_t steps = is_sparse ? ceil_div(shape.k1, 2) : shape.k1,
                   b_bytes = steps * shape.n1 * kFractal;
    Instruction instruction(call, op);
    check_types(instruction, result, left, right);
    instruction.describe(left.type, shape.m1 * shape.n1 * steps, shape.m * shape.n * shape.k);
    if (left.type == DType::Float && registers.hf32) instruction.event.flags |= kHf32;
    const Operand c = l0_operand(instruction, result, {Role::Destination, 0, shape.c_bytes(), params.m},
                                 Hardware::L0C, kResultFractal);
    const Operand a =
        l0_operand(instruction, left, {Role::First, 1, shape.a_bytes(), params.k}, Hardware::L0A, kFractal);
    const Operand stored =
        l0_operand(instruction, right, {Role::Second, 2, b_bytes, params.n}, Hardware::L0B, kFractal);
    check_not_zz(instruction, shape, a, registers);

    const bool from_zero = params.cmatrixInitVal && (bias != nullptr || !params.isBias);
    const bool from_bias =
        !from_zero && (bias ? memory_of(bias->position) != Hardware::L0C : params.cmatrixSource);
    if (from_zero && (bias != nullptr || params.cmatrixSource))
        instruction.fault("cube/bias-ignored").report();
    if (!from_zero && !from_bias) check_barrier(instruction, shape, c);
    instruction.read(a, 0, shape.a_bytes());
    instruction.read(stored, 0, b_bytes);
    const Operand b = is_sparse ? with_zeros(call, shape, stored) : stored;
    instruction.write(c, 0, shape.c_bytes());
    if (from_zero || from_bias) settle_l0c();
    const uint8_t* bias_row = from_bias ? start_from_bias(instruction, shape, c, bias) : nullptr;
    if (from_zero) {
        std::memset(c.data(), 0, shape.c_bytes());
        std::memset(c.undefined_tags(), 0, shape.c_bytes());
    }
    add_product(shape, c, a, b, registers);
    propagate_tags(instruction, shape, c, a, b);
    if (records_flows && !is_sparse) record_products(shape, c, a, b, bias_row, !from_zero && !from_bias);
}

void check_and_issue(const Call& call, Op op, const Local& c, const Local& a, const Local& b,
                     const Local* bias, const MmadParams& params) {
    if (skips(call, CoreKind::Cube) || params.m == 0 || params.n == 0 || params.k == 0) return;
    if (op == Op::MmadWithSparse) require_on_chip(call, op, "cube/no-sparse");
    check_range(call, "m", params.m, 0, 4095);
    check_range(call, "n", params.n, 0, 4095);
    check_range(call, "k", params.k, 0, 4095);
    const Shape shape(params, a.type);
    const ResultSpan span{c.address, static_cast<uint32_t>(shape.c_bytes())};
    await_unit_flags(call, PIPE_M, params.unitFlag, span);
    issue(call, op, shape, c, a, b, bias, params);
    flip_unit_flags(call, PIPE_M, params.unitFlag, span);
}

}  // namespace

void mmad(const Call& call, const Local& c, const Local& a, const Local& b, const Local* bias,
          const MmadParams& params) {
    check_and_issue(call, Op::Mmad, c, a, b, bias, params);
}

void sparse_mmad(const Call& call, const Local& c, const Local& a, const Local& b, const MmadParams& params) {
    check_and_issue(call, Op::MmadWithSparse, c, a, b, nullptr, params);
}

}  // namespace ascendlab
