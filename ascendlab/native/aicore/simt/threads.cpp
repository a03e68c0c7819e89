// Starts a block's threads, and decides whose turn it is.
#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <cstring>

#include "../scheduler.h"
#include "../watchdog.h"
#include "ascendlab/cores.h"
#include "ascendlab/simt/threads.h"
#include "thread_block.h"

dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace ascendlab::simt {

// A stack. A thread has one only until it ends, so threads that never wait all use the same.
struct Fiber {
    jmp_buf context;
};

namespace {

constexpr size_t kStackBytes = 256 << 10, kGuardBytes = 64 << 10;
constexpr size_t kMostGuarded = 8192;  // Each guard is a mapping, of which a process may have only so many.
constexpr uint32_t kRoundsOfWaiting = 64, kIdleReads = 8;
constexpr uint64_t kWarpsAtOnce = 4, kMeetingOperations = 4;
// Threads take the end of UB as a cache for GM: what the launch has not reserved, within these limits.
constexpr uint32_t kLeastCacheBytes = 32 << 10, kMostCacheBytes = 128 << 10;

std::vector<Fiber*> idle_fibers;
size_t fibers_made = 0;
jmp_buf* scheduler;
Fiber* newest;
SiteId next_start = 0;

ThreadBlock& block() { return *static_cast<ThreadBlock*>(core->threads); }

// Unlike swapcontext, this makes no system call.
[[gnu::noinline]] void switch_context(jmp_buf& from, jmp_buf& to) {
    if (_setjmp(from) == 0) _longjmp(to, 1);
}

dim3 coordinates(uint32_t index, const uint32_t shape[3]) {
    if (index < shape[0]) return {index, 0, 0};
    return {index % shape[0], index / shape[0] % shape[1], index / shape[0] / shape[1]};
}

}  // namespace

void run_fiber() {
#if defined(__x86_64__)
    __asm__ volatile(".cfi_undefined rip");  // A backtrace ends here.
#elif defined(__aarch64__)
    __asm__ volatile(".cfi_undefined x30");
#endif
    for (switch_context(newest->context, *scheduler);; block().wait(Thread::State::Ended))
        block().body_(block().closure_);
}

static Fiber* take_fiber() {
    if (!idle_fibers.empty()) {
        Fiber* fiber = idle_fibers.back();
        return idle_fibers.pop_back(), fiber;
    }
    auto* stack = static_cast<char*>(mmap(nullptr, kStackBytes + kGuardBytes, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    if (++fibers_made < kMostGuarded) mprotect(stack, kGuardBytes, PROT_NONE);
    ucontext_t start;
    getcontext(&start);
    // Stacks that all began at the end of a page would share a few lines of the host's cache.
    start.uc_stack = {stack + kGuardBytes, 0, kStackBytes - fibers_made % 32 * 64};
    start.uc_link = nullptr;
    makecontext(&start, run_fiber, 0);
    newest = new Fiber;
    if (_setjmp(*scheduler) == 0) setcontext(&start);
    return newest;
}

void Path::enter(int offset) {
    if (depth_++ >= kDeepestStep) return;
    uint64_t& step = steps_[depth_ - 1];
    const uint64_t first = uint64_t(offset) << 32;
    // What comes earlier in the source than the last step, as a loop's condition does, is a further pass of
    // it.
    step = first > step ? first : step + 1;
    steps_[depth_] = 0;
}

int Path::compare(const Path& other) const {
    for (int i = 0; i < std::min({depth_, other.depth_, kDeepestStep}); ++i) {
        if (steps_[i] != other.steps_[i]) return steps_[i] < other.steps_[i] ? -1 : 1;
    }
    return depth_ - other.depth_;
}

ThreadBlock::ThreadBlock(SiteId site, const uint32_t shape[3], const uint32_t grid[3], uint32_t index,
                         Body body, const void* closure)
    : site(site),
      count(shape[0] * shape[1] * shape[2]),
      races(count, index),
      shape_{shape[0], shape[1], shape[2]},
      grid_{grid[0], grid[1], grid[2]},
      index_(index),
      body_(body),
      closure_(closure),
      threads_(new Thread[count]) {
    for (uint32_t i = 0; i < count; ++i) {
        Thread& each = threads_[i];
        each.state = Thread::State::Ready;
        each.waits_at = each.idle_reads = each.operations = 0;
        each.fiber = nullptr;
        each.clock = {};
        each.path.begin();
    }
}

std::string ThreadBlock::thread_json() const {
    return Json()
        .number("thread", rank)
        .number("block", index_)
        .raw("shape", json_integers(shape_))
        .raw("grid", json_integers(grid_))
        .object();
}

void ThreadBlock::show_indices() const {
    blockDim = {shape_[0], shape_[1], shape_[2]};
    gridDim = {grid_[0], grid_[1], grid_[2]};
    blockIdx = coordinates(index_, grid_);
}

void ThreadBlock::resume(uint32_t next) {
    jmp_buf here;
    scheduler = &here;
    Thread& running = threads_[rank = next];
    threadIdx = coordinates(rank, shape_);
    if (running.fiber == nullptr) running.fiber = take_fiber();
    footprint.begin_turn(rank / kWarp);
    switch_context(here, running.fiber->context);
    races.settle();
    if (records_flows) flows_.settle(rank);
    running.operations += std::exchange(loop_progress.operations, 0);
    if (running.state == Thread::State::Ended) idle_fibers.push_back(running.fiber);
}

void ThreadBlock::wait(Thread::State state, SiteId at) {
    Thread& running = thread();
    running.state = state;
    if (at != 0) running.waits_at = at, running.operations += kMeetingOperations;
    switch_context(running.fiber->context, *scheduler);
}

void ThreadBlock::note_idle_read() {
    if (++thread().idle_reads > kIdleReads) wait(Thread::State::Paused);
}

void ThreadBlock::fail(const Fault& fault) {
    fault.report();
    races.explains_the_rest = true;
    wait(Thread::State::Failed);
    __builtin_unreachable();
}

bool ThreadBlock::release_warp_call(uint32_t first, uint32_t end) {
    const Thread* earliest = nullptr;
    uint32_t acquired = 0;
    for (uint32_t i = first; i < end; ++i) {
        const Thread& lane = threads_[i];
        if (lane.state != Thread::State::InWarpCall) continue;
        int order = earliest != nullptr ? lane.path.compare(earliest->path) : -1;
        if (order == 0) order = lane.waits_at - earliest->waits_at;
        if (order < 0) earliest = &lane, active_lanes = acquired = 0;
        if (order > 0) continue;
        active_lanes |= 1U << (i - first);
        offered[i - first] = lane.offered;
        acquired = std::max(acquired, lane.clock.acquired);
    }
    if (earliest == nullptr) return false;
    if (records_flows) flows_.share(first, active_lanes);
    const uint32_t now = races.tick();
    for (uint32_t lanes = active_lanes; lanes != 0; lanes &= lanes - 1) {
        Thread& lane = threads_[first + __builtin_ctz(lanes)];
        lane.state = Thread::State::Ready;
        lane.clock.met_warp = now, lane.clock.acquired = acquired;
    }
    return true;
}

// Until each lane has ended or is at a barrier. False if some seem to be waiting for another warp instead.
bool ThreadBlock::run_warp(uint32_t first) {
    const uint32_t end = std::min(first + kWarp, count);
    for (uint32_t rounds = 0; rounds < kRoundsOfWaiting;) {
        bool any_paused = false;
        uint64_t longest = 0;
        for (uint32_t i = first; i < end; ++i) {
            Thread& lane = threads_[i];
            if (lane.state > Thread::State::Paused) continue;
            resume(i);
            any_paused |= lane.state == Thread::State::Paused;
            longest = std::max(longest, std::exchange(lane.operations, 0));
        }
        warp_operations_ += longest;
        if (any_paused && ++rounds > kRoundsOfWaiting / 2) note_poll();
        // Lanes that take turns have each done all that comes before.
        for (uint32_t i = first, now = any_paused ? races.tick() : 0; i < end && any_paused; ++i) {
            if (threads_[i].state == Thread::State::Paused) threads_[i].clock.met_warp = now;
        }
        if (!any_paused && !release_warp_call(first, end)) return true;
    }
    return false;
}

bool ThreadBlock::release_barrier() {
    const Thread *begin = threads_.get(), *end = begin + count;
    const Thread* waiting =
        std::find_if(begin, end, [](const Thread& one) { return one.state == Thread::State::AtBarrier; });
    if (waiting == end) return false;
    const auto misses_it = [&](const Thread& one) {
        return one.state == Thread::State::Ended ||
               (one.state == Thread::State::AtBarrier && one.waits_at != waiting->waits_at);
    };
    if (const Thread* other = std::find_if(begin, end, misses_it); other != end && !has_missed_a_barrier_) {
        has_missed_a_barrier_ = true;
        const bool has_ended = other->state == Thread::State::Ended;
        rank = waiting - begin;
        Fault(has_ended ? "threads/barrier-missed" : "threads/other-barrier", waiting->waits_at)
            .place("other", has_ended ? 0 : other->waits_at)
            .number("other_thread", other - begin)
            .number("missing", std::count_if(begin, end, misses_it))
            .number("threads", count)
            .report();
        races.explains_the_rest = true;
    }
    uint32_t acquired = 0;
    for (uint32_t i = 0; i < count; ++i) acquired = std::max(acquired, threads_[i].clock.acquired);
    for (uint32_t i = 0; i < count; ++i) {
        threads_[i].clock.acquired = acquired;
        if (threads_[i].state == Thread::State::AtBarrier) threads_[i].state = Thread::State::Ready;
    }
    races.pass_barrier();
    return true;
}

void ThreadBlock::run() {
    {
        Instruction start(call_at(site), Op::Threads);
        start.event.kind = EventKind::Mark;
        races.begin(start.number);
    }
    core->threads = this;
    for (bool goes_on = true; goes_on;) {
        show_indices();
        bool any_waiting = false;
        for (uint32_t first = 0; first < count; first += kWarp) any_waiting |= !run_warp(first);
        if (any_waiting) {
            // On a device the scalar unit goes on beside the threads, and may be what they wait for.
            if (loop_progress.is_late && request.threads_x == 0 && polled_in_ub_ != 0)
                Fault("threads/waits-for-its-core", polled_in_ub_).stop();
            watch(site), yield_core();
            races.tick();
        }
        goes_on = any_waiting || release_barrier();
    }
    for (const auto& [reader, fault] : unwritten_) {
        if (!races.explains_the_rest) rank = reader, fault.report();
    }
    core->threads = nullptr;
    footprint.trace(false);
    Instruction(call_at(site), Op::Threads)
        .describe(DType::Other, ceil_div(warp_operations_, kWarpsAtOnce) + footprint.requests(), count);
    footprint.trace(true);
}

ThreadBlock& running_block(const Call& call) {
    if (running_core(call).threads == nullptr) Fault("threads/outside", call).stop();
    return block();
}

static void check_thread_count(const Call& call, double count) {
    if (count < 1 || count > kMostThreads)
        Fault("threads/count", call)
            .number("threads", std::min(count, 1e18))
            .number("most", kMostThreads)
            .stop();
}

static void run_block(SiteId site, const uint32_t shape[3], const uint32_t grid[3], uint32_t index, Body body,
                      const void* closure) {
    check_thread_count(call_at(site), 1.0 * shape[0] * shape[1] * shape[2]);
    ThreadBlock(site, shape, grid, index, body, closure).run();
}

// The launch knows nothing of TPipe's buffers or of tensors at fixed addresses.
static void check_cache_is_free(SiteId site) {
    const LocalMemory& ub = core->memory(Hardware::UB);
    const uint64_t reserved = request.dynamic_ub_bytes == kAnyDynamicSize
                                  ? ub.size - kLeastCacheBytes
                                  : ub.arrays_end + request.dynamic_ub_bytes;
    const uint64_t cache = std::max<uint64_t>(reserved, ub.size - kMostCacheBytes);
    if (cache >= ub.prepared() || std::memchr(ub.undefined_tags + cache, 0, ub.prepared() - cache) == nullptr)
        return;
    // The vendor does not say what an operator gets if its tiling function asks for nothing.
    Fault("threads/data-in-cache", site)
        .number("address", cache)
        .number("bytes", reserved)
        .number("is_inferred", request.is_operator && request.dynamic_ub_bytes == 0)
        .report();
}

void note_start(const Call& call) { next_start = site_id(call); }

void run_threads(dim3 threads, Body body, const void* closure) {
    const SiteId site = next_start;
    if (skips(call_at(site), CoreKind::Vector)) return;
    const uint32_t shape[] = {threads.x, threads.y, threads.z};
    const uint32_t grid[] = {uint32_t(block_num * AscendC::GetTaskRatio()), 1, 1};
    trace_scalar_code();
    run_block(site, shape, grid, AscendC::GetBlockIdx(), body, closure);
    check_cache_is_free(site);
}

void run_launched_threads(Site site, Body body, const void* closure) {
    const uint32_t shape[] = {uint32_t(request.threads_x), uint32_t(request.threads_y),
                              uint32_t(request.threads_z)};
    const uint32_t grid[] = {uint32_t(request.grid_x), uint32_t(request.grid_y), uint32_t(request.grid_z)};
    run_block(site_id({"threads", site}), shape, grid, core->block, body, closure);
}

// A device checks these before any thread runs.
void limit_threads(const Call& call, int most, int) {
    const ThreadBlock& threads = running_block(call);
    if (threads.rank != 0) return;
    check_thread_count(call, most);
    if (threads.count > uint32_t(most))
        Fault("threads/launch-bounds", call).number("threads", threads.count).number("most", most).stop();
    const LocalMemory& ub = core->memory(Hardware::UB);
    const uint64_t dynamic = request.dynamic_ub_bytes == kAnyDynamicSize ? 0 : request.dynamic_ub_bytes;
    if (const uint64_t used = std::max<uint64_t>(ub.claimed, ub.arrays_end + dynamic);
        used > ub.size - kLeastCacheBytes)
        Fault("threads/no-cache", call)
            .number("bytes", used)
            .number("capacity", ub.size - kLeastCacheBytes)
            .stop();
}

void limit_registers(const Call& call, int most) {
    limit_threads(call, most <= 16 ? 2048 : most <= 32 ? 1024 : most <= 64 ? 512 : 256);
}

Step::Step(int offset) {
    if (core != nullptr && core->threads != nullptr) block().thread().path.enter(offset);
}

Step::~Step() {
    if (core != nullptr && core->threads != nullptr) block().thread().path.leave();
}

}  // namespace ascendlab::simt
