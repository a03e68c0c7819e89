#include "block_end.h"

#include "core.h"
#include "scalar_access.h"

namespace ascendlab {

void check_block_end() {
    settle_global_references();
    settle_undefined_scalar();
    for (const auto& [key, pending] : core->flags) {
        if (!pending.empty()) Fault("flag/never-awaited", pending.front().site).report();
    }
    if (core->atomic != Atomic::None) Fault("atomic/left-on", core->atomic_set_at).report();
}

}  // namespace ascendlab
