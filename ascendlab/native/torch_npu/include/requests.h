// What libtorch_npu.so exports. The device itself is in ascendlab/stand_in/torch_npu/.
#pragma once

#include <cstdint>

namespace ascendlab {

// Calls the function of this name in requests.py, and throws if that fails.
[[gnu::visibility("default")]] int64_t ask_device(const char* request, int64_t first = 0, int64_t second = 0,
                                                  int64_t third = 0);

}  // namespace ascendlab
