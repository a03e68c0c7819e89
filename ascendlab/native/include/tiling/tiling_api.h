// What a host function calls to work out the tiling of a high-level API.
#pragma once

#include "kernel_tiling/kernel_tiling.h"
#include "ascendlab/matmul_tilers.h"
#include "ascendlab/routine_tiling.h"
#include "ascendlab/norm_tiling.h"
#include "ascendlab/vector950/scratch_sizes.h"
