// The calls on tensors and scalars that only the Ascend 950's vector core has.
#pragma once

#include "ascendlab/vector950/core.h"
