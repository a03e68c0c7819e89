// Flags and barriers between the pipes of one core.
#include "ascendlab/sync.h"
#include "core.h"
#include "request.h"

namespace ascendlab {
namespace {

// Null when this core lacks one of the pipes, and so passes over the call.
std::deque<PendingFlag>* flag_of(const Call& call, pipe_t from, pipe_t to, int64_t id) {
    Core& running = running_core(call);
    if (id < 0 || id > 7 || from >= PIPE_ALL || to >= PIPE_ALL)
        Fault("flag/id-range", call).number("id", id).stop();
    if (!running.has_pipe(from) || !running.has_pipe(to)) return nullptr;
    return &running.flags[(from * kPipes + to) * 8 + id];
}

Fault about_flag(const char* code, const Call& call, pipe_t from, pipe_t to, int64_t id) {
    return Fault(code, call).text("setter", pipe_name(from)).text("waiter", pipe_name(to)).number("id", id);
}

}  // namespace

void set_flag(const Call& call, pipe_t from, pipe_t to, int64_t id) {
    const Issuing issuing(call, Op::SetFlag);
    auto* pending = flag_of(call, from, to, id);
    if (pending == nullptr) return;
    const SiteId site = site_id(call);
    if (!pending->empty())
        about_flag("flag/set-twice", call, from, to, id).place("earlier", pending->back().site).report();
    // A second set is undefined on a device. Counting a few lets the kernel go on, so that later faults show
    // too.
    if (pending->size() == 16) pending->pop_front();
    pending->push_back({core->signal(site, from), site});
}

void wait_flag(const Call& call, pipe_t from, pipe_t to, int64_t id) {
    const Issuing issuing(call, Op::WaitFlag);
    auto* pending = flag_of(call, from, to, id);
    if (pending == nullptr) return;
    if (pending->empty()) about_flag("flag/never-set", call, from, to, id).stop();
    core->wait(site_id(call), to, pending->front().signal);
    pending->pop_front();
}

void barrier(const Call& call, pipe_t pipe) {
    const Issuing issuing(call, Op::PipeBarrier);
    Core& running = running_core(call);
    const SiteId site = site_id(call);
    if (pipe == PIPE_S) return Fault("unsupported/scalar-barrier", site).report();
    if (pipe == PIPE_ALL) return running.drain(site);
    if (running.has_pipe(pipe)) running.wait(site, pipe, running.signal(site, pipe));
}

}  // namespace ascendlab
