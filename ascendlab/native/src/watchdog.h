// Turns a crash or an endless loop in a kernel into a fault at the learner's line.
#pragma once

#include <csignal>

#include "sites.h"

namespace ascendlab {

// Runs `work`; false if it crashed or ran out of time.
bool run_guarded(void (*work)());

extern volatile std::sig_atomic_t out_of_time;
void note_late_call(SiteId);

// Every call into the library passes here, which is a safe place to stop.
inline void watch(SiteId site) {
    if (out_of_time) note_late_call(site);
}

}  // namespace ascendlab
