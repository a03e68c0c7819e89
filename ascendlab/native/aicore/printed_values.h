// How a dump prints.
#pragma once

#include "undefined.h"
#include "values.h"
#include "ascendlab/tensors.h"

namespace ascendlab {

// Unwritten elements print as `?`: a device would show whatever the memory held before.
void print_values(const char* memory, DType, uint32_t label, const uint8_t* data, const UndefinedTag*,
                  uint32_t count, const AscendC::ShapeInfo&);

}  // namespace ascendlab
