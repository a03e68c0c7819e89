// What a high-level routine gives when its result lies over a source that a device reads again.
#pragma once

#include "ascendlab/maths.h"

namespace ascendlab {

// Whether a device's result for this type suffers from lying over a source.
bool rereads_source(Routine, DType);

// One element, as a device's order of steps leaves it. `x`, `y` or both are the same variable as `result`.
void compute_in_place(Routine, DType, double& result, const double& x, const double& y, double beta);

}  // namespace ascendlab
