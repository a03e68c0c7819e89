// What the library does for the C API's cube calls, beyond the instructions themselves.
#pragma once

#include "ascendlab/cube_jobs.h"
#include "ascendlab/pointers.h"

namespace ascendlab::c_api {

inline Global untyped(Global tensor) { return tensor.type = DType::Other, tensor; }
inline Local as_type(Local tensor, DType type) { return tensor.type = type, tensor; }

void copy_to_bias_table(const Call&, uint64_t address, const Local& src, bool widens, uint64_t bursts,
                        uint64_t length, uint64_t source_gap, uint64_t gap);
void copy_to_fixpipe_buffer(const Call&, const Local& dst, const Local& src, uint64_t bursts, uint64_t length,
                            uint64_t source_gap, uint64_t gap);
void copy_to_table(const Call&, const Local& dst, const Local& src, uint64_t bytes);
void set_scale_address(const Call&, uint64_t units, bool clear_unit_flags);
void copy_result(const Call&, Outlet, const Local& src, const FixpipeJob&, bool does_more);

// On the Ascend 950, a register holds the number of matrices and their strides in L1.
void set_nz_register(const Call&, uint64_t bits);
NdMatrices nz_matrices(const Call&, DType, uint64_t rows, uint64_t columns, uint64_t pitch,
                       uint64_t matrix_pitch, bool small_c0);
void set_row_step(const Call&, uint64_t rows);
void copy_burst_to_l1(const Call&, const Local& dst, const Global& src, uint64_t bursts, uint64_t blocks,
                      int padding);
void copy_bytes_to_l1(const Call&, const Local& dst, const Global& src, uint32_t bursts, uint32_t bytes,
                      const Padding&, uint64_t source_pitch, uint64_t pitch);

}  // namespace ascendlab::c_api
