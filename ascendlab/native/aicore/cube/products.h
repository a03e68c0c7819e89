// The arithmetic of Mmad.
#pragma once

#include "unit.h"

namespace ascendlab {

// Where the elements of the three matrices lie, counted in elements.
struct Shape {
    Shape(const AscendC::MmadParams& params, DType type)
        : m(params.m),
          n(params.n),
          k(params.k),
          lanes(row_lanes(type)),
          bits(bits_in(type)),
          m1(ceil_div(m, kSide)),
          n1(ceil_div(n, kSide)),
          k1(ceil_div(k, lanes)),
          a_pitch(params.kDirectionAlign && type == DType::Float ? round_up(k1, 2) : k1) {}
    uint64_t a(uint64_t row, uint64_t depth) const {
        return m == 1
                   ? depth
                   : ((row / kSide * a_pitch + depth / lanes) * kSide + row % kSide) * lanes + depth % lanes;
    }
    uint64_t b(uint64_t depth, uint64_t column) const {
        return (depth / lanes * n1 * kSide + column) * lanes + depth % lanes;
    }
    uint64_t c(uint64_t row, uint64_t group) const { return (group * m1 * kSide + row) * kSide; }
    uint64_t a_bytes() const { return m == 1 ? k1 * kBlock : ((m1 - 1) * a_pitch + k1) * kFractal; }
    uint64_t b_bytes() const { return k1 * n1 * kFractal; }
    uint64_t c_bytes() const { return m1 * n1 * kResultFractal; }
    // Whole fractals are computed, but a lone row is read as a plain vector.
    uint64_t rows() const { return m == 1 ? 1 : m1 * kSide; }

    uint64_t m, n, k, lanes, bits, m1, n1, k1, a_pitch;
};

// C += A x B. A large product may still be under way on return, until `settle_l0c`.
void add_product(const Shape&, const Operand& c, const Operand& a, const Operand& b, const CubeRegisters&);

}  // namespace ascendlab
