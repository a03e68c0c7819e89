// The calls on tensors and scalars that only the Ascend 950's vector core has.
#pragma once

#include "ascendlab/vector950/algorithms.h"
#include "ascendlab/vector950/arithmetic.h"
#include "ascendlab/vector950/copy_modes.h"
#include "ascendlab/vector950/core.h"
#include "ascendlab/vector950/lane_routines.h"
#include "ascendlab/vector950/numeric_limits.h"
#include "ascendlab/vector950/reordering.h"
#include "ascendlab/vector950/scalar_atomics.h"
#include "ascendlab/vector950/scaling.h"
