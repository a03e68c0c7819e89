#include "trace.h"

#include <sys/mman.h>

#include <new>

#include "core.h"
#include "request.h"

namespace ascendlab {
namespace {

Event* events = nullptr;
Event scratch;
Event* last = &scratch;
uint64_t kept = 0, share = 0;
std::vector<uint64_t> lost;
uint32_t tokens = 0;

// A long trace asks for its pages many at a time, which is quicker than a fault for each.
constexpr uint64_t kEventsAtOnce = 2048;
constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, which older headers lack. Older kernels ignore it.
uint64_t prepared = kEventsAtOnce;

[[gnu::noinline]] void prepare_more() {
    madvise(events + prepared, std::min(kEventsAtOnce, request.trace_events - kept) * sizeof(Event),
            kPopulateWrite);
    prepared += kEventsAtOnce;
}

Event* lose_one() {
    if (lost.size() <= core->index) lost.resize(core->index + 1);
    ++lost[core->index];
    return &scratch;
}

}  // namespace

void open_trace(uint64_t cores) {
    void* mapping = mmap(nullptr, request.trace_events * sizeof(Event), PROT_READ | PROT_WRITE, MAP_SHARED,
                         request.trace_fd, 0);
    if (mapping == MAP_FAILED) return;
    events = static_cast<Event*>(mapping);
    share = request.trace_events / cores;
}

void trace_scalar_code() {
    for (uint64_t left = std::exchange(loop_progress.operations, 0); left > 0;) {
        Event& event = new_event(site_id({"C++", loop_progress.latest}), PIPE_S, EventKind::Work);
        event.opcode = Op::ScalarCode;
        left -= event.count = std::min<uint64_t>(left, UINT32_MAX);
    }
}

Event& new_event(SiteId site, int pipe, EventKind kind) {
    if (loop_progress.operations > UINT8_MAX) trace_scalar_code();
    if (kept == prepared) prepare_more();
    Event& event = *new (core->events++ < share ? &events[kept++] : lose_one()) Event;
    event.core = core->index;
    event.site = site;
    event.pipe = pipe;
    event.kind = kind;
    event.opcode = core->issuing;
    event.operations = std::exchange(loop_progress.operations, 0);
    return *(last = &event);
}

Event& last_event() { return *last; }
uint32_t new_token() { return ++tokens; }
uint64_t events_kept() { return kept; }
const std::vector<uint64_t>& events_lost() { return lost; }

}  // namespace ascendlab
