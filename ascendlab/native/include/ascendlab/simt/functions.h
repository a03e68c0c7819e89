// SIMT's function library: all that needs no threads.
#pragma once

#include "ascendlab/simt/conversions.h"
#include "ascendlab/simt/float_functions.h"
#include "ascendlab/simt/integer_functions.h"
#include "ascendlab/simt/named_constants.h"
#include "ascendlab/simt/namespaced_functions.h"
#include "ascendlab/simt/narrow_functions.h"
