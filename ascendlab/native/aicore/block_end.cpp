#include "block_end.h"

#include "core.h"
#include "flags.h"
#include "raw_access.h"

namespace ascendlab {

constexpr uint64_t kFewOperations = 32;

void check_block_end() {
    if (has_pending_store) finish_pending_store();
    if (loop_progress.operations >= kFewOperations) trace_scalar_code();
    loop_progress.operations = 0;
    check_early_waits(true);
    settle_undefined_scalar();
    for (const auto& [key, pending] : core->flags) {
        if (!pending.empty()) Fault("flag/never-awaited", pending.front().site).report();
    }
    for (const auto& [id, mutex] : core->mutexes) {
        if (mutex.locked_at != 0) Fault("mutex/left-locked", mutex.locked_at).number("id", id).report();
    }
    for (const SiteId site : {core->loops_in.set_at, core->loops_out.set_at}) {
        if (site != 0) Fault("copy/loops-left-on", site).report();
    }
    if (core->atomic != Atomic::None) Fault("atomic/left-on", core->atomic_set_at).report();
    if (core->mask_counts && core->kind != CoreKind::Cube)
        Fault("mask/left-counting", core->mask_counts_since).report();
}

}  // namespace ascendlab
