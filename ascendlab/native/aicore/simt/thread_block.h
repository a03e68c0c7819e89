// The threads that one core is running. They take turns, each until it ends or must wait for others.
#pragma once

#include <memory>
#include <vector>

#include "../instruction.h"
#include "../raw_access.h"
#include "footprint.h"
#include "thread_flows.h"
#include "thread_races.h"

namespace ascendlab::simt {

constexpr uint32_t kWarp = 32, kMostThreads = 2048;
constexpr int kDeepestStep = 24;

// The loops and calls that a thread is in, outermost first. Lanes that have parted go on in the order of
// their paths, which brings them together again where a device would.
class Path {
public:
    void begin() { depth_ = 0, steps_[0] = 0; }
    void enter(int offset);
    void leave() { --depth_; }
    int compare(const Path&) const;

private:
    int depth_;
    uint64_t steps_[kDeepestStep + 1];  // An offset, and a count of passes. The one after the last has ended.
};

struct Fiber;

struct Thread {
    enum class State : uint8_t { Ready, Paused, InWarpCall, AtBarrier, Ended, Failed };
    State state;
    SiteId waits_at;
    uint32_t idle_reads;  // Since it last changed a word that others may be waiting for.
    uint64_t offered;
    uint64_t operations;
    Fiber* fiber;
    ThreadClock clock;
    Path path;
};

class ThreadBlock final : public PointerWatcher {
public:
    ThreadBlock(SiteId, const uint32_t shape[3], const uint32_t grid[3], uint32_t index, Body,
                const void* closure);
    void run();

    void access(uint8_t* address, uint32_t size, bool stores, Promise promise, uintptr_t caller) override;
    std::string thread_json() const override;

    // For the running thread.
    void check_access(Stream&, uint8_t* address, uint32_t size, AccessKind);
    void wait(Thread::State, SiteId = 0);
    // It has looked at a word that another thread may change. It lets the others run if it seems to be
    // waiting.
    void note_idle_read();
    [[noreturn]] void fail(const Fault&);

    uint64_t operations_so_far() { return warp_operations_ + thread().operations + loop_progress.operations; }
    Thread& thread() { return threads_[rank]; }

    const SiteId site;
    const uint32_t count;
    uint32_t rank = 0;
    // Of the call that the running thread's warp has just made.
    uint32_t active_lanes = 0;
    uint64_t offered[kWarp];
    Footprint footprint;
    RaceFinder races;
    const uint8_t *base = nullptr, *indexed = nullptr;  // Of the latest `base[i]`.

private:
    friend void run_fiber();
    void resume(uint32_t rank);
    bool run_warp(uint32_t first);
    bool release_warp_call(uint32_t first, uint32_t end);
    bool release_barrier();
    void check_written(Stream&, uint8_t* address, uint32_t size, AccessKind);
    void show_indices() const;

    uint32_t shape_[3], grid_[3];
    const uint32_t index_;
    const Body body_;
    const void* const closure_;
    std::unique_ptr<Thread[]> threads_;
    ThreadFlows flows_{records_flows ? count : 0};
    bool has_missed_a_barrier_ = false;  // Then it is out of step at all the later ones.
    SiteId polled_in_ub_ = 0;
    uint64_t warp_operations_ = 0;
    std::vector<std::pair<uint32_t, Fault>> unwritten_;  // With their threads. A race would explain them.
};

// The block of the thread that is running.
ThreadBlock& running_block(const Call&);

}  // namespace ascendlab::simt
