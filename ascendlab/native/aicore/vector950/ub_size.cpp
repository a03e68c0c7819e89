#include "../core.h"

namespace ascendlab {

uint32_t usable_ub_bytes(const Call& call) { return running_core(call).memory(Hardware::UB).size; }

}  // namespace ascendlab
