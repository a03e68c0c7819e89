// Kernels include this for Eigen. Its class EigenTensor is not emulated.
#pragma once

#include "../kernel_util.h"
