// The architectures, instructions and conversions of ascendlab/spec.
// Written by `python -m tools.tables`. Do not edit.
// clang-format off
#pragma once

#include "ascendlab/opcodes.h"
#include "ascendlab/tensors.h"

namespace ascendlab {

constexpr int kArchitectureCount = 4;
struct Architecture {
    uint32_t number;
    uint32_t core_version;
    bool split_cores;
    uint32_t system_workspace_bytes;
    uint32_t vector_local_bytes;
    uint32_t reserved_ub_bytes;
    uint32_t bias_table_bytes;
    uint32_t scalar_cache_bytes;
    bool limits_are_doubtful;
    bool bitwise_counts_halves;
    bool compares_whole_repeats;
    bool select_needs_scratch;
    bool cast_to_half_dequantises;
    bool half_sums_always_saturate;
    bool scalar_unit_stores_reductions;
    bool reduces_empty_groups;
    uint32_t last_gather_pattern;
    bool gather_mask_counts_in_all;
    bool sorts_region_proposals;
    bool cube_results_pass_through_ub;
    bool fixpipe_reaches_ub;
    uint32_t fixpipe_buffer_bytes;
    uint32_t bias_table_unit;
    bool left_matrix_is_nz;
    uint32_t hf32_fraction_bits;
    bool extends_cube_api;
    bool cores_share_paths;
    bool mmad_mixes_signs;
    bool mmad_sums_in_half;
    uint32_t image_repeat_stride_factor;
    bool fills_single_fractals;
    bool runs_vector_functions;
};
inline constexpr Architecture kArchitectures[] = {
    {2201, 220, true, 16777216, 188416, 128, 1024, 32768, false, true, true, true, true, false, true, false, 7, false, false, false, false, 2048, 64, false, 11, false, false, false, false, 1, false, false},
    {3002, 300, false, 2097152, 188416, 0, 1024, 16384, true, false, false, false, false, true, false, true, 7, false, false, false, true, 2048, 64, false, 11, false, false, false, false, 2, false, false},
    {2002, 200, false, 2097152, 253952, 8192, 0, 16384, false, false, false, true, true, true, false, false, 6, true, true, true, false, 2048, 64, false, 11, false, false, true, true, 1, true, false},
    {3510, 310, true, 16777216, 253952, 0, 4096, 32768, false, false, false, false, true, false, false, false, 7, false, false, false, true, 4096, 32, true, 10, true, true, false, false, 1, false, true},
};

enum class Overlap : uint8_t {Unchecked, Lanes, InPlace, Undocumented, Discouraged, Apart};
// A set of types has a bit for each DType.
struct InstructionRow {
    pipe_t pipe;
    uint32_t types[kArchitectureCount];
    uint32_t special_types[kArchitectureCount];
    Overlap overlap;
    uint32_t passes;
    uint32_t half_passes;
    bool takes_scalar;
    bool reads_destination;
    bool on_bits;
    bool approximate;
};
inline constexpr InstructionRow kInstructions[] = {
    /* None */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* ScalarCode */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* MatmulControl */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* ThreadLoad */ {PIPE_V, {0x0, 0x0, 0x0, 0x7fff}, {0x0, 0x0, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* ThreadStore */ {PIPE_V, {0x0, 0x0, 0x0, 0x7fff}, {0x0, 0x0, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* ThreadAtomic */ {PIPE_V, {0x0, 0x0, 0x0, 0x7fff}, {0x0, 0x0, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* Add */ {PIPE_V, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* Sub */ {PIPE_V, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* Mul */ {PIPE_V, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* Div */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* Max */ {PIPE_V, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* Min */ {PIPE_V, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* And */ {PIPE_V, {0x60, 0x60, 0x60, 0x60}, {0x1e0, 0x1e0, 0x1e0, 0x1e0}, Overlap::Lanes, 1, 1, false, false, true, false},
    /* Or */ {PIPE_V, {0x60, 0x60, 0x60, 0x60}, {0x1e0, 0x1e0, 0x1e0, 0x1e0}, Overlap::Lanes, 1, 1, false, false, true, false},
    /* AddRelu */ {PIPE_V, {0x2820, 0x2820, 0x2820, 0x2820}, {0x2820, 0x2820, 0x2820, 0x2820}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* SubRelu */ {PIPE_V, {0x2820, 0x2820, 0x2820, 0x2820}, {0x2820, 0x2820, 0x2820, 0x2820}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* FusedMulAdd */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, true, false, false},
    /* MulAddRelu */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, true, false, false},
    /* MulAddDst */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, true, false, false},
    /* Adds */ {PIPE_V, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, Overlap::Lanes, 1, 1, true, false, false, false},
    /* Muls */ {PIPE_V, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, Overlap::Lanes, 1, 1, true, false, false, false},
    /* Maxs */ {PIPE_V, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, Overlap::Lanes, 1, 1, true, false, false, false},
    /* Mins */ {PIPE_V, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, Overlap::Lanes, 1, 1, true, false, false, false},
    /* LeakyRelu */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, true, false, false, false},
    /* Axpy */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, true, true, false, false},
    /* ShiftLeft */ {PIPE_V, {0x1e0, 0x1e0, 0x0, 0x1e0}, {0x1e0, 0x1e0, 0x0, 0x1e0}, Overlap::Lanes, 1, 1, true, false, true, false},
    /* ShiftRight */ {PIPE_V, {0x1e0, 0x1e0, 0x0, 0x1e0}, {0x1e0, 0x1e0, 0x0, 0x1e0}, Overlap::Lanes, 1, 1, true, false, true, false},
    /* ShiftRightRounded */ {PIPE_V, {0x1e0, 0x1e0, 0x0, 0x1e0}, {0x1e0, 0x1e0, 0x0, 0x1e0}, Overlap::Lanes, 1, 1, true, false, true, false},
    /* Relu */ {PIPE_V, {0x2880, 0x2880, 0x2880, 0x2880}, {0x2880, 0x2880, 0x2880, 0x2880}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* Abs */ {PIPE_V, {0x2800, 0x2820, 0x2800, 0x2800}, {0x2800, 0x2820, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* Exp */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* Ln */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* Sqrt */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* Rsqrt */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, false, false, true},
    /* Reciprocal */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, false, false, true},
    /* Not */ {PIPE_V, {0x60, 0x60, 0x60, 0x60}, {0x60, 0x60, 0x60, 0x60}, Overlap::Lanes, 1, 1, false, false, true, false},
    /* Cast */ {PIPE_V, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* CastDequant */ {PIPE_V, {0x7fff, 0x0, 0x7fff, 0x7fff}, {0x7fff, 0x0, 0x7fff, 0x7fff}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* AddReluCast */ {PIPE_V, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* SubReluCast */ {PIPE_V, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* MulCast */ {PIPE_V, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* AddDeqRelu */ {PIPE_V, {0x7fff, 0x0, 0x7fff, 0x7fff}, {0x7fff, 0x0, 0x7fff, 0x7fff}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* SetDeqScale */ {PIPE_S, {0x7fff, 0x0, 0x7fff, 0x7fff}, {0x7fff, 0x0, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* ControlRegister */ {PIPE_S, {0x7fff, 0x0, 0x0, 0x7fff}, {0x7fff, 0x0, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* Compare */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2880, 0x2800, 0x2800, 0x2880}, Overlap::Undocumented, 1, 1, false, false, false, false},
    /* Compares */ {PIPE_V, {0x2800, 0x29e0, 0x2800, 0x2800}, {0x2880, 0x29e0, 0x2800, 0x2880}, Overlap::Undocumented, 1, 1, false, false, false, false},
    /* Select */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* GetCmpMask */ {PIPE_V, {0x7fff, 0x0, 0x7fff, 0x7fff}, {0x7fff, 0x0, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* SetCmpMask */ {PIPE_V, {0x7fff, 0x0, 0x7fff, 0x7fff}, {0x7fff, 0x0, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* ReduceSum */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* ReduceMax */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* ReduceMin */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* RepeatSum */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* RepeatMax */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* RepeatMin */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* BlockSum */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* BlockMax */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* BlockMin */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* PairSum */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* GetAccVal */ {PIPE_S, {0x7fff, 0x0, 0x0, 0x7fff}, {0x7fff, 0x0, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* GetReduceMaxMinCount */ {PIPE_S, {0x7fff, 0x0, 0x7fff, 0x7fff}, {0x7fff, 0x0, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* Duplicate */ {PIPE_V, {0x39e0, 0x39e0, 0x39e0, 0x39e0}, {0x39e0, 0x39e0, 0x39e0, 0x39e0}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* Copy */ {PIPE_V, {0x39e0, 0x39e0, 0x0, 0x39e0}, {0x39e0, 0x39e0, 0x0, 0x39e0}, Overlap::Lanes, 1, 1, false, false, false, false},
    /* Brcb */ {PIPE_V, {0x39e0, 0x2940, 0x39e0, 0x39e0}, {0x39e0, 0x2940, 0x39e0, 0x39e0}, Overlap::Apart, 1, 1, false, false, false, false},
    /* Gather */ {PIPE_V, {0x39e0, 0x39f8, 0x39e0, 0x39e0}, {0x39e0, 0x39f8, 0x39e0, 0x39e0}, Overlap::Apart, 1, 1, false, false, false, false},
    /* Scatter */ {PIPE_V, {0x0, 0x39f8, 0x39e0, 0x0}, {0x0, 0x39f8, 0x39e0, 0x0}, Overlap::Undocumented, 1, 1, false, false, false, false},
    /* Gatherb */ {PIPE_V, {0x39e0, 0x39f8, 0x0, 0x39e0}, {0x39e0, 0x39f8, 0x0, 0x39e0}, Overlap::Apart, 1, 1, false, false, false, false},
    /* GatherMask */ {PIPE_V, {0x39e0, 0x39e0, 0x39e0, 0x39e0}, {0x39e0, 0x39e0, 0x39e0, 0x39e0}, Overlap::Undocumented, 1, 1, false, false, false, false},
    /* TransposeSquare */ {PIPE_V, {0x860, 0x860, 0x860, 0x860}, {0x860, 0x860, 0x860, 0x860}, Overlap::InPlace, 1, 1, false, false, false, false},
    /* TransposeChannels */ {PIPE_V, {0x39f8, 0x0, 0x39f8, 0x39f8}, {0x39f8, 0x0, 0x39f8, 0x39f8}, Overlap::Apart, 3, 3, false, false, false, false},
    /* TransDataTo5HD */ {PIPE_V, {0x39f8, 0x39f8, 0x39f8, 0x39f8}, {0x39f8, 0x39f8, 0x39f8, 0x39f8}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* CreateVecIndex */ {PIPE_V, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, {0x28a0, 0x28a0, 0x28a0, 0x28a0}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* Sort32 */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Undocumented, 1, 1, false, false, false, false},
    /* Sort */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 4, 4, false, false, false, false},
    /* MrgSort */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Apart, 1, 1, false, false, false, false},
    /* Extract */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Undocumented, 4, 4, false, false, false, false},
    /* TopK */ {PIPE_V, {0x2800, 0x0, 0x2800, 0x2800}, {0x2800, 0x0, 0x2800, 0x2800}, Overlap::Discouraged, 3, 3, false, false, false, false},
    /* Sin */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 28, 60, false, false, false, false},
    /* Cos */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 32, 68, false, false, false, false},
    /* Tan */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 34, 72, false, false, false, false},
    /* Asin */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 60, 124, false, false, false, false},
    /* Acos */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 62, 128, false, false, false, false},
    /* Atan */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 80, 164, false, false, false, false},
    /* Sinh */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 6, 16, false, false, false, false},
    /* Cosh */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 6, 16, false, false, false, false},
    /* Tanh */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 7, 18, false, false, false, false},
    /* Asinh */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 18, 40, false, false, false, false},
    /* Acosh */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 5, 14, false, false, false, false},
    /* Atanh */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 6, 16, false, false, false, false},
    /* Erf */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 24, 52, false, false, false, false},
    /* Erfc */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 40, 84, false, false, false, false},
    /* Lgamma */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 120, 244, false, false, false, false},
    /* Digamma */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 120, 244, false, false, false, false},
    /* TaylorExp */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 30, 64, false, false, false, false},
    /* Log */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 1, 6, false, false, false, false},
    /* Log2 */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 2, 8, false, false, false, false},
    /* Log10 */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 2, 8, false, false, false, false},
    /* Floor */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 1, 6, false, false, false, false},
    /* Ceil */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 1, 6, false, false, false, false},
    /* Round */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::InPlace, 1, 6, false, false, false, false},
    /* Trunc */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::InPlace, 1, 6, false, false, false, false},
    /* Frac */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 2, 8, false, false, false, false},
    /* Sign */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 6, 16, false, false, false, false},
    /* ClampMax */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 2, 8, true, false, false, false},
    /* ClampMin */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 2, 8, true, false, false, false},
    /* Power */ {PIPE_V, {0x2880, 0x2880, 0x2880, 0x2880}, {0x2880, 0x2880, 0x2880, 0x2880}, Overlap::Discouraged, 30, 64, false, false, false, false},
    /* Fmod */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 4, 12, false, false, false, false},
    /* Xor */ {PIPE_V, {0x60, 0x60, 0x60, 0x60}, {0x60, 0x60, 0x60, 0x60}, Overlap::Discouraged, 4, 12, false, false, false, false},
    /* Sigmoid */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 5, 5, false, false, false, false},
    /* Silu */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 4, 4, false, false, false, false},
    /* Swish */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 4, 4, false, false, false, false},
    /* Gelu */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::InPlace, 13, 13, false, false, false, false},
    /* FasterGelu */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::InPlace, 4, 4, false, false, false, false},
    /* FasterGeluV2 */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::InPlace, 13, 13, false, false, false, false},
    /* GeGLU */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 9, 22, false, false, false, false},
    /* ReGlu */ {PIPE_V, {0x3800, 0x3800, 0x3800, 0x3800}, {0x3800, 0x3800, 0x3800, 0x3800}, Overlap::Discouraged, 2, 8, false, false, false, false},
    /* SwiGLU */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 5, 14, false, false, false, false},
    /* SoftMax */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::InPlace, 7, 18, false, false, false, false},
    /* SimpleSoftMax */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::InPlace, 3, 10, false, false, false, false},
    /* LogSoftMax */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Undocumented, 7, 18, false, false, false, false},
    /* SoftmaxFlashV2 */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::InPlace, 6, 16, false, false, false, false},
    /* SoftmaxFlashV3 */ {PIPE_V, {0x800, 0x0, 0x0, 0x800}, {0x800, 0x0, 0x0, 0x800}, Overlap::InPlace, 20, 20, false, false, false, false},
    /* SoftmaxGrad */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::InPlace, 5, 14, false, false, false, false},
    /* SoftmaxGradFront */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Undocumented, 3, 10, false, false, false, false},
    /* AdjustSoftMaxRes */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Unchecked, 1, 6, false, false, false, false},
    /* LayerNorm */ {PIPE_V, {0x2800, 0x0, 0x2800, 0x2800}, {0x2800, 0x0, 0x2800, 0x2800}, Overlap::Undocumented, 13, 30, false, false, false, false},
    /* Normalize */ {PIPE_V, {0x2800, 0x0, 0x2800, 0x2800}, {0x2800, 0x0, 0x2800, 0x2800}, Overlap::Discouraged, 6, 16, false, false, false, false},
    /* RmsNorm */ {PIPE_V, {0x2800, 0x0, 0x2800, 0x2800}, {0x2800, 0x0, 0x2800, 0x2800}, Overlap::Undocumented, 5, 14, false, false, false, false},
    /* DeepNorm */ {PIPE_V, {0x2800, 0x0, 0x2800, 0x2800}, {0x2800, 0x0, 0x2800, 0x2800}, Overlap::Undocumented, 13, 30, false, false, false, false},
    /* GroupNorm */ {PIPE_V, {0x2800, 0x0, 0x0, 0x2800}, {0x2800, 0x0, 0x0, 0x2800}, Overlap::Undocumented, 10, 24, false, false, false, false},
    /* BatchNorm */ {PIPE_V, {0x2800, 0x0, 0x2800, 0x2800}, {0x2800, 0x0, 0x2800, 0x2800}, Overlap::InPlace, 10, 24, false, false, false, false},
    /* LayerNormGrad */ {PIPE_V, {0x2800, 0x0, 0x2800, 0x2800}, {0x2800, 0x0, 0x2800, 0x2800}, Overlap::InPlace, 24, 52, false, false, false, false},
    /* LayerNormGradBeta */ {PIPE_V, {0x2800, 0x0, 0x2800, 0x2800}, {0x2800, 0x0, 0x2800, 0x2800}, Overlap::Undocumented, 3, 10, false, false, false, false},
    /* WelfordUpdate */ {PIPE_V, {0x2800, 0x0, 0x2800, 0x2800}, {0x2800, 0x0, 0x2800, 0x2800}, Overlap::Undocumented, 6, 16, false, false, false, false},
    /* WelfordFinalize */ {PIPE_V, {0x2800, 0x0, 0x2800, 0x2800}, {0x2800, 0x0, 0x2800, 0x2800}, Overlap::Undocumented, 10, 24, false, false, false, false},
    /* AscendQuant */ {PIPE_V, {0x2800, 0x0, 0x2800, 0x2800}, {0x2800, 0x0, 0x2800, 0x2800}, Overlap::InPlace, 3, 3, false, false, false, false},
    /* AscendDequant */ {PIPE_V, {0x3800, 0x0, 0x2800, 0x3800}, {0x3800, 0x0, 0x2800, 0x3800}, Overlap::Discouraged, 3, 3, false, false, false, false},
    /* AscendAntiQuant */ {PIPE_V, {0x1800, 0x0, 0x800, 0x1800}, {0xc, 0x0, 0x8, 0xc}, Overlap::Discouraged, 9, 3, false, false, false, false},
    /* Broadcast */ {PIPE_V, {0x39fa, 0x39fa, 0x39fa, 0x39fa}, {0x39fa, 0x39fa, 0x39fa, 0x39fa}, Overlap::Discouraged, 1, 1, false, false, false, false},
    /* FoldSum */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 2, 2, false, false, false, false},
    /* FoldMean */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 2, 2, false, false, false, false},
    /* FoldMax */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 2, 2, false, false, false, false},
    /* FoldMin */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 2, 2, false, false, false, false},
    /* FoldProd */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Discouraged, 2, 2, false, false, false, false},
    /* FoldAny */ {PIPE_V, {0x2010, 0x2010, 0x2010, 0x2010}, {0x2010, 0x2010, 0x2010, 0x2010}, Overlap::Discouraged, 2, 2, false, false, false, false},
    /* FoldAll */ {PIPE_V, {0x2010, 0x2010, 0x2010, 0x2010}, {0x2010, 0x2010, 0x2010, 0x2010}, Overlap::Discouraged, 2, 2, false, false, false, false},
    /* CumSum */ {PIPE_V, {0x2800, 0x2800, 0x2800, 0x2800}, {0x2800, 0x2800, 0x2800, 0x2800}, Overlap::Undocumented, 1, 1, false, false, false, false},
    /* PadRows */ {PIPE_V, {0x29e0, 0x29e0, 0x29e0, 0x29e0}, {0x29e0, 0x29e0, 0x29e0, 0x29e0}, Overlap::Undocumented, 4, 4, false, false, false, false},
    /* TransData */ {PIPE_V, {0x1860, 0x0, 0x0, 0x1860}, {0x1860, 0x0, 0x0, 0x1860}, Overlap::Discouraged, 4, 4, false, false, false, false},
    /* TransposeAxes */ {PIPE_V, {0x29e0, 0x0, 0x29e0, 0x29e0}, {0x29e0, 0x0, 0x29e0, 0x29e0}, Overlap::Undocumented, 2, 2, false, false, false, false},
    /* DropOut */ {PIPE_V, {0x2800, 0x0, 0x2800, 0x2800}, {0x2800, 0x0, 0x2800, 0x2800}, Overlap::InPlace, 3, 3, false, false, false, false},
    /* SelectByBytes */ {PIPE_V, {0x2800, 0x0, 0x2800, 0x2800}, {0x2800, 0x0, 0x2800, 0x2800}, Overlap::InPlace, 3, 3, false, false, false, false},
    /* DataCopyIn */ {PIPE_MTE2, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* DataCopyOut */ {PIPE_MTE3, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* DataCopyInUb */ {PIPE_V, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Undocumented, 1, 1, false, false, false, false},
    /* DataCopyToL1 */ {PIPE_MTE3, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* DataCopyFromL1 */ {PIPE_MTE1, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* DataCopyPadIn */ {PIPE_MTE2, {0x7fff, 0x7fff, 0x0, 0x7fff}, {0x7fff, 0x7fff, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* DataCopyPadOut */ {PIPE_MTE3, {0x7fff, 0x7fff, 0x0, 0x7fff}, {0x7fff, 0x7fff, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* FillGlobal */ {PIPE_MTE3, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* SetPadValue */ {PIPE_S, {0x7fff, 0x0, 0x0, 0x7fff}, {0x7fff, 0x0, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* SetAtomicType */ {PIPE_S, {0x7fff, 0x0, 0x0, 0x7fff}, {0x7fff, 0x0, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* SetAtomicAdd */ {PIPE_S, {0x38a8, 0x28a0, 0x2820, 0x38a8}, {0x38a8, 0x28a0, 0x2820, 0x38a8}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* SetAtomicMax */ {PIPE_S, {0x38a8, 0x0, 0x0, 0x38a8}, {0x38a8, 0x0, 0x0, 0x38a8}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* SetAtomicMin */ {PIPE_S, {0x38a8, 0x0, 0x0, 0x38a8}, {0x38a8, 0x0, 0x0, 0x38a8}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* SetAtomicNone */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* NdToNz */ {PIPE_MTE2, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* DnToNz */ {PIPE_MTE2, {0x0, 0x0, 0x0, 0x7fff}, {0x0, 0x0, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* NzToNd */ {PIPE_MTE3, {0x39e0, 0x0, 0x29e0, 0x39e0}, {0x39e0, 0x0, 0x29e0, 0x39e0}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* Load2d */ {PIPE_MTE1, {0x39fc, 0x39fc, 0x87c, 0x39f8}, {0x39fc, 0x39fc, 0x87c, 0x39f8}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* Load2dFromGlobal */ {PIPE_MTE2, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* Load2dPastL1 */ {PIPE_MTE2, {0x7fff, 0x7fff, 0x7fff, 0x0}, {0x7fff, 0x7fff, 0x7fff, 0x0}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* LoadGrid */ {PIPE_MTE1, {0x0, 0x0, 0x0, 0x39f8}, {0x0, 0x0, 0x0, 0x39f8}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* LoadGridFromGlobal */ {PIPE_MTE2, {0x0, 0x0, 0x0, 0x39f8}, {0x0, 0x0, 0x0, 0x39f8}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* Load3d */ {PIPE_MTE1, {0x39fc, 0x39fc, 0x87c, 0x39f8}, {0x39fc, 0x39fc, 0x87c, 0x39f8}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* LoadDataWithStride */ {PIPE_MTE1, {0x0, 0x0, 0x0, 0x39f8}, {0x0, 0x0, 0x0, 0x39f8}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* SetLoadDataBoundary */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x0}, {0x7fff, 0x7fff, 0x7fff, 0x0}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* LoadDataWithTranspose */ {PIPE_MTE1, {0x39fc, 0x39fc, 0x0, 0x39f8}, {0x39fc, 0x39fc, 0x0, 0x39f8}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* LoadSquaresToL0a */ {PIPE_MTE1, {0x39fc, 0x39fc, 0x0, 0x0}, {0x39fc, 0x39fc, 0x0, 0x0}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* LoadDataWithSparse */ {PIPE_MTE1, {0x8, 0x0, 0x0, 0x0}, {0x8, 0x0, 0x0, 0x0}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* FillL1 */ {PIPE_MTE2, {0x39e0, 0x39e0, 0x860, 0x39e0}, {0x39e0, 0x39e0, 0x860, 0x39e0}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* FillL0 */ {PIPE_MTE1, {0x39e0, 0x39e0, 0x860, 0x0}, {0x39e0, 0x39e0, 0x860, 0x0}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* LoadBiasTable */ {PIPE_MTE1, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* LoadScaleTable */ {PIPE_FIX, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* Mmad */ {PIPE_M, {0x380c, 0x380c, 0x81c, 0x3808}, {0x380c, 0x380c, 0x81c, 0x3808}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* MmadWithSparse */ {PIPE_M, {0x8, 0x0, 0x0, 0x0}, {0x8, 0x0, 0x0, 0x0}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* Fixpipe */ {PIPE_FIX, {0x7fff, 0x7fff, 0x0, 0x7fff}, {0x7fff, 0x7fff, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* DataCopyL1ToGlobal */ {PIPE_MTE3, {0x7fff, 0x7fff, 0x7fff, 0x0}, {0x7fff, 0x7fff, 0x7fff, 0x0}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* DataCopyL1ToUB */ {PIPE_MTE1, {0x0, 0x0, 0x0, 0x7fff}, {0x0, 0x0, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* DataCopyFromL0c */ {PIPE_V, {0x0, 0x0, 0x7fff, 0x0}, {0x0, 0x0, 0x7fff, 0x0}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* SetHF32Mode */ {PIPE_S, {0x7fff, 0x7fff, 0x0, 0x7fff}, {0x7fff, 0x7fff, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* InitBuffer */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* AllocTensor */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* EnQue */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* DeQue */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* FreeTensor */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* GetValue */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* SetValue */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* ReadTiling */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* Printf */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* DumpTensor */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* SetFlag */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* WaitFlag */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* MutexLock */ {PIPE_S, {0x0, 0x0, 0x0, 0x7fff}, {0x0, 0x0, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* MutexUnlock */ {PIPE_S, {0x0, 0x0, 0x0, 0x7fff}, {0x0, 0x0, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* PipeBarrier */ {PIPE_S, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, {0x7fff, 0x7fff, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* HardwareSyncAll */ {PIPE_S, {0x7fff, 0x0, 0x0, 0x7fff}, {0x7fff, 0x0, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* SoftwareSyncAll */ {PIPE_S, {0x7fff, 0x0, 0x7fff, 0x7fff}, {0x7fff, 0x0, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* CrossCoreSetFlag */ {PIPE_S, {0x7fff, 0x0, 0x0, 0x7fff}, {0x7fff, 0x0, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* CrossCoreWaitFlag */ {PIPE_S, {0x7fff, 0x0, 0x0, 0x7fff}, {0x7fff, 0x0, 0x0, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* PassToken */ {PIPE_S, {0x7fff, 0x0, 0x7fff, 0x7fff}, {0x7fff, 0x0, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* TakeTurn */ {PIPE_S, {0x7fff, 0x0, 0x7fff, 0x7fff}, {0x7fff, 0x0, 0x7fff, 0x7fff}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* ReadGmByPassDCache */ {PIPE_S, {0x7f8, 0x0, 0x0, 0x7f8}, {0x7f8, 0x0, 0x0, 0x7f8}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* WriteGmByPassDCache */ {PIPE_S, {0x7f8, 0x0, 0x0, 0x7f8}, {0x7f8, 0x0, 0x0, 0x7f8}, Overlap::Unchecked, 1, 1, false, false, false, false},
    /* VectorFunction */ {PIPE_V, {0x0, 0x0, 0x0, 0x7fff}, {0x0, 0x0, 0x0, 0x7fff}, Overlap::Undocumented, 1, 1, false, false, false, false},
    /* Threads */ {PIPE_V, {0x0, 0x0, 0x0, 0x7fff}, {0x0, 0x0, 0x0, 0x7fff}, Overlap::Undocumented, 1, 1, false, false, false, false},
};

// `values` has a bit for each that is allowed; if it is 0, all from `low` to `high` are.
struct Limit {
    const char* parameter;
    int64_t low, high;
    uint64_t values;
};
inline constexpr Limit kMergedLists = {"validBit", 3, 15, 32904};
inline constexpr Limit kMergedLength = {"elementLengths", 0, 4095, 0};
inline constexpr Limit kSortRepeats = {"repeatTime", 0, 255, 0};
inline constexpr Limit kShiftOf16Bits = {"scalarValue", 0, 16, 0};
inline constexpr Limit kShiftOf32Bits = {"scalarValue", 0, 32, 0};
inline constexpr Limit kTransposedChannels = {"cSize", 0, 4095, 0};
inline constexpr Limit kTransposedPixels = {"hSize * wSize", 0, 4095, 0};
inline constexpr Limit kCopyRepeatSize = {"dstRepeatSize, srcRepeatSize", 0, 4095, 0};
inline constexpr Limit kResultBlockStride = {"dstBlkStride", 1, 65535, 0};

// A set of modes has a bit for each RoundMode.
struct Conversion {
    DType from, to;
    uint32_t modes[kArchitectureCount];
};
inline constexpr Conversion kConversions[] = {
    {DType::Float, DType::Half, {0x7f, 0x7f, 0x41, 0x7f}},
    {DType::Float, DType::Float, {0x3e, 0x3e, 0x0, 0x3e}},
    {DType::Float, DType::BFloat16, {0x3e, 0x3e, 0x0, 0x3e}},
    {DType::Float, DType::Int16, {0x3e, 0x3e, 0x0, 0x3e}},
    {DType::Float, DType::Int32, {0x3e, 0x3e, 0x3e, 0x3e}},
    {DType::Float, DType::Int64, {0x3e, 0x3e, 0x0, 0x3e}},
    {DType::Half, DType::Float, {0x1, 0x1, 0x1, 0x1}},
    {DType::Half, DType::Int4, {0x3f, 0x0, 0x1, 0x3f}},
    {DType::Half, DType::Int8, {0x3f, 0x3f, 0x3d, 0x3f}},
    {DType::Half, DType::UInt8, {0x3f, 0x3f, 0x3d, 0x3f}},
    {DType::Half, DType::Int16, {0x3e, 0x3e, 0x2, 0x3e}},
    {DType::Half, DType::Int32, {0x3e, 0x3e, 0x3e, 0x3e}},
    {DType::BFloat16, DType::Float, {0x1, 0x1, 0x0, 0x1}},
    {DType::BFloat16, DType::Int32, {0x3e, 0x3e, 0x0, 0x3e}},
    {DType::Int4, DType::Half, {0x1, 0x0, 0x0, 0x1}},
    {DType::Int8, DType::Half, {0x1, 0x1, 0x1, 0x1}},
    {DType::UInt8, DType::Half, {0x1, 0x1, 0x1, 0x1}},
    {DType::Int16, DType::Half, {0x3f, 0x3f, 0x1, 0x3f}},
    {DType::Int16, DType::Float, {0x1, 0x1, 0x0, 0x1}},
    {DType::Int32, DType::Float, {0x3f, 0x3f, 0x1, 0x3f}},
    {DType::Int32, DType::Half, {0x7f, 0x1, 0x7f, 0x7f}},
    {DType::Int32, DType::Int16, {0x1, 0x1, 0x0, 0x1}},
    {DType::Int32, DType::Int64, {0x1, 0x1, 0x0, 0x1}},
    {DType::Int64, DType::Float, {0x3e, 0x3e, 0x0, 0x3e}},
    {DType::Int64, DType::Int32, {0x1, 0x1, 0x0, 0x1}},
};

}  // namespace ascendlab
