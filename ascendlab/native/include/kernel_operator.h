// Ascend C for ascendlab's emulated AI Core. The headers hold the API's shape; the work is in a library.
#pragma once

#include "ascendlab/prelude.h"
#include "ascendlab/constants.h"
#include "ascendlab/cores.h"
#include "ascendlab/tensors.h"
#include "ascendlab/sync.h"
#include "ascendlab/queues.h"
#include "ascendlab/copies.h"
#include "ascendlab/elementwise.h"
#include "ascendlab/compare_select.h"
#include "ascendlab/reductions.h"
#include "ascendlab/tensor_operators.h"
#include "ascendlab/maths.h"
#include "ascendlab/matrix_routines.h"
#include "ascendlab/scalar.h"
#include "ascendlab/debug.h"
#include "ascendlab/tiling_macros.h"
