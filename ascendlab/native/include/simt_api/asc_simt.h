// SIMT for ascendlab's emulated AI Core.
#pragma once
#pragma GCC system_header

#include "ascendlab/debug.h"

// On another chip, the front end says that it has no threads.
#if ASCENDLAB_RUNS_VECTOR_FUNCTIONS
#include "ascendlab/simt/cpp_names.h"
#include "ascendlab/simt/groups.h"
#endif
