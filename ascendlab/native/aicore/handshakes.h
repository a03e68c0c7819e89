// Flags that cores pass to each other with SetValue, GetValue and a flush of the data cache.
#pragma once

#include "ascendlab/site.h"

namespace ascendlab {

// Whether a GetValue follows a flush of its line. If so the other cores get a turn, and this core then sees
// all that those who flushed the line had waited for.
bool polls_flag(const Call&, const void* address);

}  // namespace ascendlab
