// What the cube unit's instructions share: the shape of a fractal, and the unit's registers.
#pragma once

#include "../instruction.h"
#include "../request.h"
#include "ascendlab/cube_jobs.h"

namespace ascendlab {

// An input fractal is 16 rows of 32 bytes. A result fractal is 16 rows of 16 four-byte sums.
constexpr uint32_t kSide = 16;
constexpr uint32_t kFractal = kSide * kBlock;
constexpr uint32_t kResultRow = kSide * 4;
constexpr uint32_t kResultFractal = kSide * kResultRow;

// The elements in one row of an input fractal.
constexpr uint32_t row_lanes(DType type) { return kBlock * 8 / bits_in(type); }

struct Image {
    uint16_t height = 0, width = 0;
    uint8_t pads[4] = {};
};

// With unitFlag, each fractal of L0C passes between Mmad and Fixpipe by a flag of its own.
struct UnitFlag {
    bool full = false;
    SiteId changed_at = 0;
    Signal signal;
};

// Where in L1 a fractal of L0A came from.
struct LoadedFractal {
    int64_t address = 0;
    SiteId site = 0;
    bool transposed = false;
};

struct CubeRegisters {
    uint32_t owner = ~0U;
    bool hf32 = false, hf32_ties_away = false;
    Image images[2];
    uint64_t image_padding = 0;
    uint32_t image_boundary = 0;
    // For each byte of L0B, two bits that say which element of A it meets in a sparse product.
    std::vector<uint8_t> sparse_indices;
    std::vector<UndefinedTag> sparse_tags;
    AscendC::LoadDataRepeatParam image_repeat, strided_repeat;
    uint16_t image_stride = 0;
    // Kept only where L0A is Nz, to recognise a kernel that fills it as Zz.
    std::vector<LoadedFractal> left_fractals;
    std::map<uint32_t, uint32_t> nz_matrices;   // In L1, from start to end.
    uint64_t nz_copy = 0, source_row_step = 0;  // Only the C API sets these.
    uint64_t scale = 0;
    Local scales;
    uint16_t matrices = 0, source_matrix_stride = 0;
    uint32_t matrix_stride = 0;
    std::vector<UnitFlag> unit_flags;
    std::map<std::pair<Hardware, uint32_t>, Local> stretched;  // By memory and start; see l0_operand.
};

// Those of the running core. They start afresh with each block.
CubeRegisters& cube_registers(const Call&);

// The same, with the sparse indices made ready.
CubeRegisters& sparse_registers(const Call&);

// `runs` stretches of L0C, a pitch apart.
struct ResultSpan {
    uint32_t address, bytes, runs = 1, pitch = 0;
};
// Before and after an instruction on M or FIX whose unitFlag is `mode`.
void await_unit_flags(const Call&, pipe_t, uint8_t mode, const ResultSpan&);
void flip_unit_flags(const Call&, pipe_t, uint8_t mode, const ResultSpan&);

// An operand in L0A, L0B or L0C. A tensor placed by hand may reach past its declared end, with a warning, if
// no other tensor lies there: kernels often leave the padding of the last fractals out of its size.
Operand l0_operand(Instruction&, const Local&, const Use&, Hardware, uint32_t alignment);

// Reports a parameter outside its range, and says whether it was inside.
bool check_range(const Call&, const char* field, int64_t value, int64_t least, int64_t most);
void check_overflow(const Call&, const Overflow&);

// Pitches are in bytes. `to` gets `columns` rows.
void transpose(uint32_t bits, const uint8_t* from, size_t from_pitch, uint8_t* to, size_t to_pitch,
               size_t rows, size_t columns);

// Stops at a path or a call that other chips have. `code` gives the way round.
void require_on_chip(const Call&, Op, const char* code);

// Also reports int4b_t where the cube unit has lost it.
void require_cube_type(Instruction&, DType);

// `op` is the load's form.
void load_fractals(const Call&, Op, const Local& dst, const Local& src, const FractalLoad&);

}  // namespace ascendlab
