// The arithmetic of Mmad.
#pragma once

#include "unit.h"

namespace ascendlab {

// Where the elements of the three matrices lie, counted in elements.
struct Shape {
    Shape() = default;
    Shape(const AscendC::MmadParams& params, DType type)
        : m(params.m),
          n(params.n),
          k(params.k),
          lanes(row_lanes(type)),
          bits(bits_in(type)),
          m1(ceil_div(m, kSide)),
          n1(ceil_div(n, kSide)),
          k1(ceil_div(k, lanes)),
          is_row(reads_one_row(params)),
          band_step(architecture().left_matrix_is_nz ? m1 : 1),
          row_step(architecture().left_matrix_is_nz
                       ? 1
                       : round_up(k1, params.kDirectionAlign && type == DType::Float ? 2 : 1)) {}
    uint64_t a(uint64_t row, uint64_t depth) const {
        if (is_row) return depth;
        return ((row / kSide * row_step + depth / lanes * band_step) * kSide + row % kSide) * lanes +
               depth % lanes;
    }
    uint64_t b(uint64_t depth, uint64_t column) const {
        return (depth / lanes * n1 * kSide + column) * lanes + depth % lanes;
    }
    uint64_t c(uint64_t row, uint64_t group) const { return (group * m1 * kSide + row) * kSide; }
    uint64_t a_bytes() const {
        return is_row ? k1 * kBlock : ((m1 - 1) * row_step + (k1 - 1) * band_step + 1) * kFractal;
    }
    uint64_t b_bytes() const { return k1 * n1 * kFractal; }
    uint64_t c_bytes() const { return m1 * n1 * kResultFractal; }
    // Whole fractals are computed, but a lone row is read as a plain vector.
    uint64_t rows() const { return is_row ? 1 : m1 * kSide; }

    uint64_t m = 0, n = 0, k = 0, lanes = 0, bits = 0, m1 = 0, n1 = 0, k1 = 0;
    bool is_row = false;
    uint64_t band_step = 0, row_step = 0;  // From a fractal of A to the next along K, and along M.
};

// C += A x B. A large product may still be under way on return, until `settle_l0c`.
void add_product(const Shape&, const Operand& c, const Operand& a, const Operand& b, const CubeRegisters&);

}  // namespace ascendlab
