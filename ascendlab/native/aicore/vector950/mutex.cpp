#include "ascendlab/mutex.h"

#include "../instruction.h"

namespace ascendlab {
namespace {

constexpr int64_t kMutexes = 32, kKernelsMutexes = 28;  // The system keeps the others.

Fault about_mutex(const char* code, const Call& call, int64_t id) {
    return Fault(code, call).number("id", id);
}

// Null when this core lacks the pipe, and so passes over the call.
MutexState* mutex_of(const Call& call, Op op, pipe_t pipe, int64_t id) {
    require_instruction(call, op);
    if (id < 0 || id >= kMutexes) about_mutex("mutex/id-range", call, id).stop();
    if (pipe >= PIPE_ALL) Fault("mutex/all-pipes", call).stop();
    return core->has_pipe(pipe) ? &core->mutexes[id] : nullptr;
}

}  // namespace

void lock_mutex(const Call& call, pipe_t pipe, int64_t id, bool blocks) {
    const Issuing issuing(call, Op::MutexLock);
    MutexState* mutex = mutex_of(call, Op::MutexLock, pipe, id);
    if (mutex == nullptr) return;
    const SiteId site = site_id(call);
    if (mutex->locked_at != 0) {
        about_mutex("mutex/locked-twice", call, id)
            .place("earlier", mutex->locked_at)
            .text("holder", pipe_name(mutex->holder))
            .stop();
    }
    mutex->locked_at = site;
    mutex->holder = pipe;
    mutex->blocks = blocks;
    if (!blocks) return;
    for (const auto& [earlier, signal] : mutex->unlocks) {
        if (earlier != pipe) core->wait(site, pipe, signal);  // A pipe does not wait for itself.
    }
    mutex->unlocks.clear();
}

void unlock_mutex(const Call& call, pipe_t pipe, int64_t id, bool blocks) {
    const Issuing issuing(call, Op::MutexUnlock);
    MutexState* mutex = mutex_of(call, Op::MutexUnlock, pipe, id);
    if (mutex == nullptr) return;
    if (mutex->locked_at == 0) about_mutex("mutex/not-locked", call, id).stop();
    if (mutex->holder != pipe || mutex->blocks != blocks) {
        about_mutex(mutex->holder != pipe ? "mutex/other-pipe" : "mutex/other-mode", call, id)
            .place("earlier", mutex->locked_at)
            .text("holder", pipe_name(mutex->holder))
            .text("pipe", pipe_name(pipe))
            .stop();
    }
    mutex->locked_at = 0;
    mutex->unlocks[pipe] = core->signal(site_id(call), pipe);
}

void check_mutex_is_own(const Call& call, int64_t id) {
    const Core& running = running_core(call);
    if (id >= kMutexes) return;
    if (id >= kKernelsMutexes) return about_mutex("mutex/reserved-id", call, id).report();
    const auto queue = std::find_if(running.queues.begin(), running.queues.end(),
                                    [](const Queue& one) { return one.depth >= 0; });
    if (queue != running.queues.end() && (running.allocated_mutexes >> id & 1) == 0)
        about_mutex("mutex/not-allocated", call, id).place("queue", queue->made_at).report();
}

uint8_t allocate_mutex(const Call& call) {
    Core& running = running_core(call);
    const int id = __builtin_ctz(~running.allocated_mutexes);
    if (id >= kKernelsMutexes) Fault("mutex/exhausted", call).stop();
    running.allocated_mutexes |= 1U << id;
    return id;
}

void release_mutex(const Call& call, int64_t id) {
    Core& running = running_core(call);
    if (id >= kMutexes || (running.allocated_mutexes >> id & 1) == 0)
        return about_mutex("mutex/released-twice", call, id).report();
    running.allocated_mutexes &= ~(1U << id);
}

}  // namespace ascendlab
