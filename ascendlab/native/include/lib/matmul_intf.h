// The Matmul high-level API.
#pragma once
#pragma GCC system_header  // So that what this includes is not scanned as the learner's code.

#include "ascendlab/matmul.h"
