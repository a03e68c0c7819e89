// The scalar unit's loads and stores; their entry points are in ascendlab/tensors.h.
#pragma once

namespace ascendlab {

// `tensor(i)` hands out a reference, so whether it was a store shows only later. This looks, and records it.
void settle_global_references();

}  // namespace ascendlab
