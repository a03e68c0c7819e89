// Cube and vector cores exchange data through the system's workspace in GM. The Matmul API keeps that data in
// memory of its own, so that a kernel needs no workspace here, and marks such tensors by their origin.
#pragma once

#include <cstdint>

namespace ascendlab {

inline uint8_t staging_origin;

}  // namespace ascendlab
