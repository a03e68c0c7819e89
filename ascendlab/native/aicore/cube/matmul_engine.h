// The cube core's side of the Matmul API: it turns one tile of C into the basic instructions.
#pragma once

#include "ascendlab/matmul_job.h"
#include "unit.h"

namespace ascendlab {

struct Tile {
    int64_t row, column, rows, columns;
    int64_t k_begin, k_end;
};

// Where a tile goes. `pitch` is in elements for ND, and in rows for NZ.
struct TileTarget {
    Global tensor;
    int64_t pitch;
    Atomic atomic;
};

struct MatmulSource {
    Global tensor;
    Local in_l1;  // Instead of `tensor`, if the kernel has put the matrix there itself.
    bool transposed = false;
    std::vector<uint8_t> staged;  // Its data, if it came from UB.
};

// Traces the time that the vendor's library takes on the scalar unit.
void spend_stages(const Call&, const MatmulKind&, uint32_t stages);

// Stops at the first rule that the tiling breaks.
void check_tiling(const Call&, const cube::TCubeTiling&, const MatmulKind&, const cube::Operands&);

class MatmulEngine {
public:
    // The running core is the cube core, in all of these.
    void open(const Call&, uint32_t l1_bytes);
    // `own` is the kernel's own place in L0C for the tile, or null.
    void multiply(const Call&, const Tile&, bool accumulate, const Local* own);
    void copy_out(const Call&, const Tile&, const TileTarget&);
    // The worst tag among the tile's sums.
    UndefinedTag result_tag(const Tile&) const;
    void forget_inputs();

    MatmulKind kind;
    cube::TCubeTiling tiling;
    MatmulSettings settings;
    MatmulSource sources[5];

private:
    // Stretches of L1 that each hold a piece of A or B, reused in turn.
    struct Cache {
        uint32_t address, slot_bytes;
        int64_t depth;  // Along K, in elements.
        std::vector<std::pair<int64_t, int64_t>> held;
        size_t next = 0;
    };
    // A piece in L1, and whether K runs down its rows.
    struct Piece {
        Local tensor;
        int64_t height, k_offset;
        bool k_down;
        uint32_t indices = 0;  // For a sparse B: how many bytes after its values they lie.
    };

    cube::Operands operands() const;
    Piece fetch(const Call&, MatmulInput, int64_t first, int64_t count, int64_t k);
    void fetch_ahead(const Call&, MatmulInput, int64_t first, int64_t count, int64_t k, int64_t k_end);
    void copy_in(const Call&, MatmulInput, const Piece&, int64_t first, int64_t count, int64_t k,
                 int64_t depth);
    void call_writer(const Tile&, const TileTarget&, const FixpipeJob&, const Local& scales);
    void load(const Call&, const Local& dst, const Piece&, int64_t count, int64_t depth);
    Local fetch_row(const Call&, MatmulInput, const Tile&);
    void take_l0c();

    Cache caches_[2];
    uint32_t rows_address_ = 0, l1_end_ = 0;
    Local result_;
    std::vector<uint8_t> parked_;
};

}  // namespace ascendlab
