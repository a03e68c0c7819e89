// The cube unit's copies as the library takes them. Each form of a call, on each chip, becomes one of these.
#pragma once

#include "ascendlab/mmad.h"

namespace ascendlab {

// A copy into NZ. All is in bytes, but for the two counts.
struct NzCopy {
    uint64_t matrices, rows, row_bytes, source_matrix_pitch, source_pitch, group_pitch, row_pitch,
        matrix_pitch;
};
NzCopy checked_nz_copy(const Call&, DType, const NdMatrices&);
void copy_to_nz(const Call&, const Local& dst, const Global& src, const NzCopy&);
inline void refuse_small_c0(const Call& call, bool is_asked) {
    if (is_asked) refuse_cube_form(call, "not-emulated/form", translatable("a copy into NZ with a small C0"));
}
// The source holds each column of the matrix as a row.
void dn_to_nz(const Call&, const Local& dst, const Global& src, const NdMatrices&);
// From a vector core's UB to its cube core's L1, and back.
void send_as_nz(const Call&, const Local& dst, const Local& src, const NdMatrices&);
void send_to_ub(const Call&, const Local& dst, const Local& src, const AscendC::DataCopyParams&,
                int sub_block);

// A load that moves fractals, or transposes squares of one, two or four of them. Steps count fractals.
struct FractalLoad {
    struct Axis {
        int64_t count = 1, source_step = 0, step = 0;
    };
    int64_t start;
    Axis inner, outer = {};
    bool transposes = false;
    int64_t source_part_step = 1, part_step = 1;  // Within a square.
};
// Narrow types stack their fractals to make a square; 32-bit types put two side by side.
constexpr int64_t fractals_in_square(uint32_t bits) { return bits == 32 ? 2 : 16 / bits; }
void load_squares(const Call&, const Local& dst, const Local& src, const FractalLoad&);

// Into the bias table or the Fixpipe buffer, in bytes.
struct TableCopy {
    uint64_t bursts, bytes, source_gap, gap;
};
void load_table(const Call&, const Local& dst, const Local& src, const TableCopy&);

struct FixpipeJob {
    enum Halves : uint8_t { kWhole, kByRows, kByColumns };
    AscendC::CO2Layout layout;
    uint64_t rows, columns;
    uint64_t source_stride;  // In rows.
    uint64_t stride;         // In elements, from one row, column or NZ group to the next.
    QuantMode_t quant;
    uint64_t scale;
    bool relu;
    uint8_t unit_flag;
    bool splits_channels;
    uint64_t matrices = 1, source_matrix_stride = 0, matrix_stride = 0;  // In rows, and in elements.
    uint64_t source_row_step = 1;
    uint8_t halves = kWhole, sub_block = 0;  // Which vector cores' UB it writes.
};
void fixpipe(const Call&, Outlet, const Local& src, const Local* scales, const FixpipeJob&);
// The configuration, and not the tensor, says which memory a Fixpipe writes.
void check_fixpipe_target(const Call&, Outlet, bool to_ub);
// Takes the scales, and the number of matrices with their strides, from the unit's registers.
void fixpipe_by_registers(const Call&, Outlet, const Local& src, FixpipeJob);

}  // namespace ascendlab
