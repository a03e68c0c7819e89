// The tiling structs of the high-level APIs, as a kernel sees them.
#pragma once

#include "ascendlab/cube_tiling.h"
#include "ascendlab/routine_structs.h"

using AscendC::tiling::TCubeTiling;
namespace AscendC {
using tiling::TCubeTiling;
}
