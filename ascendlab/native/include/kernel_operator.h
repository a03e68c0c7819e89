// Ascend C for ascendlab's emulated AI Core. The headers hold the API's shape; the work is in a library.
#pragma once
// ascendlab scans only what is not a system header, and -I may name this folder.
#pragma GCC system_header

#ifndef ASCENDLAB_ARCH
#error \
    "Ascend C is not plain C++: build this file with `ascendlab run`, or with `bisheng` after `ascendlab env`"
#endif

#ifdef ASCENDC_CPU_DEBUG
#include "ascendlab/cpu_debug_library.h"
#endif

#include "ascendlab/prelude.h"
#include "ascendlab/constants.h"
#include "ascendlab/cores.h"
#include "ascendlab/tensors.h"
#include "ascendlab/sync.h"
#include "ascendlab/queues.h"
#include "ascendlab/own_pools.h"
#include "ascendlab/copies.h"
#include "ascendlab/mmad.h"
#if ASCENDLAB_EXTENDS_CUBE_API
#include "ascendlab/cube950.h"
#endif
#include "ascendlab/elementwise.h"
#include "ascendlab/compare_select.h"
#include "ascendlab/reductions.h"
#include "ascendlab/tensor_operators.h"
#include "ascendlab/fused_casts.h"
#include "ascendlab/rearrange.h"
#include "ascendlab/sorting.h"
#include "ascendlab/copy_routines.h"
#include "ascendlab/handshakes.h"
#include "ascendlab/maths.h"
#include "ascendlab/matrix_routines.h"
#include "ascendlab/reformat.h"
#include "ascendlab/softmax.h"
#include "ascendlab/normalization.h"
#include "ascendlab/quantization.h"
#include "ascendlab/filters.h"
#include "ascendlab/scalar.h"
#include "ascendlab/internals.h"
#include "ascendlab/refused_forms.h"
#if ASCENDLAB_RUNS_VECTOR_FUNCTIONS
#include "ascendlab/vector950/all.h"
#include "ascendlab/registers/calls.h"
#include "ascendlab/simt/cpp_names.h"
#endif
#include "ascendlab/debug.h"
#include "ascendlab/intrinsics.h"
#include "ascendlab/tiling_macros.h"
