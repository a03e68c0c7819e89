// The stream of events that timing and views read. ascendlab/trace/events.py documents the fields.
#pragma once

#include <cstdint>
#include <vector>

#include "generated/layouts.h"
#include "sites.h"

namespace ascendlab {

void open_trace(uint64_t cores);

// The next record of the current core, or a scratch one once that core has used its share of the trace.
Event& new_event(SiteId, int pipe, EventKind);
// Makes an event of the plain C++ since the last one.
void trace_scalar_code();
Event& last_event();
uint32_t new_token();
uint64_t events_kept();
// By core, as far as the last that lost any.
const std::vector<uint64_t>& events_lost();

}  // namespace ascendlab
