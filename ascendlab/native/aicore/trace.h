// The stream of events that timing and views read. ascendlab/trace/events.py documents the fields.
#pragma once

#include <cstdint>

#include "ascendlab/tensors.h"
#include "sites.h"

namespace ascendlab {

enum class EventKind : uint8_t { Work, Signal, Wait, Mark };
enum EventFlags : uint8_t { kBypassesL2 = 1, kAtomic = 2, kAutomatic = 4 };

struct EventRange {
    uint64_t address = 0;
    uint32_t extent = 0;
    uint32_t pitch = 0;
};

struct Event {
    uint32_t core = 0;
    SiteId site = 0;
    uint8_t pipe = 0;
    EventKind kind = EventKind::Work;
    DType type = DType::Other;
    uint8_t flags = 0;
    AscendC::Hardware memories[3] = {AscendC::Hardware::MAX, AscendC::Hardware::MAX, AscendC::Hardware::MAX};
    uint8_t unused[3] = {};
    uint32_t count = 0;
    uint32_t size = 0;
    EventRange ranges[3];  // The destination, then up to two sources.
};
static_assert(sizeof(Event) == 72);

void open_trace(uint64_t cores);

// The next record of the current core, or a scratch one once that core has used its share of the trace.
Event& new_event(SiteId, int pipe, EventKind);
Event& last_event();
uint32_t new_token();
uint64_t events_kept();
uint64_t events_seen();

}  // namespace ascendlab
