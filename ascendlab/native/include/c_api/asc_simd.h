// The C API: calls that take pointers, and leave all ordering of the pipes to the kernel.
#pragma once
#pragma GCC system_header

#ifndef ASCENDLAB_ARCH
#error \
    "Ascend C is not plain C++: build this file with `ascendlab run`, or with `bisheng` after `ascendlab env`"
#endif

#include "ascendlab/debug.h"
#include "ascendlab/prelude.h"

// The C API came with separate cube and vector cores. For an older chip, CANN's header declares nothing.
#if ASCENDLAB_SPLIT_CORES
#include "ascendlab/c_api/copies.h"
#include "ascendlab/c_api/cube.h"
#include "ascendlab/c_api/ordering.h"
#include "ascendlab/c_api/rearranging.h"
#include "ascendlab/c_api/scalar_unit.h"
#if ASCENDLAB_RUNS_VECTOR_FUNCTIONS
#include "ascendlab/c_api/ascend950.h"
#include "ascendlab/c_api/register_compute.h"
#include "ascendlab/c_api/register_conversions.h"
#include "ascendlab/c_api/register_moves.h"
#else
#include "ascendlab/c_api/conversions.h"
#include "ascendlab/c_api/vector_compute.h"
#endif
#endif
