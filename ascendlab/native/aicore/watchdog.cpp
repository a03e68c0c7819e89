#include "watchdog.h"

#include <setjmp.h>
#include <sys/time.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>

#include "debugger.h"
#include "fault.h"
#include "global_memory.h"
#include "request.h"

namespace ascendlab {

namespace {

constexpr int kMostFrames = 24;
constexpr int kTickMilliseconds = 20;
constexpr int kWatchingTicks = 4, kGraceTicks = 12;
constexpr int kPollsOfAnIdleTick = 64;

sigjmp_buf escape;
uintptr_t frames[kMostFrames];
int frame_count = 0;
int caught = 0;
uintptr_t bad_address = 0;
SiteId first_late_call = 0xFFFF;
Site outermost_loop = Site::here("", 0);
int outermost_depth = INT_MAX;

// ascendlab/emulator/aicore/process.py reads this.
struct {
    uint64_t milliseconds, blocks_ended;
} progress;
uint64_t before_blocks_ms, polling_ms;
uint64_t* volatile account = &before_blocks_ms;
volatile std::sig_atomic_t polls = 0;
volatile std::sig_atomic_t late_ticks = 0;
volatile std::sig_atomic_t told_to_stop = 0;

// Whether the kernel may go on. When time is out the library stops by itself, unless the loop never calls it.
bool tick() {
    const int saved = errno;
    progress.milliseconds += kTickMilliseconds;
    [[maybe_unused]] const ssize_t written = pwrite(request.progress_fd, &progress, sizeof progress, 0);
    errno = saved;
    // Cores that all wait for a flag take turns, so they share one limit.
    uint64_t& spent = polls >= kPollsOfAnIdleTick ? polling_ms : *account;
    polls = 0;
    if ((spent += kTickMilliseconds) >= request.timeout_ms || told_to_stop) loop_progress.is_late = 1;
    late_ticks = late_ticks + loop_progress.is_late;
    return late_ticks <= kGraceTicks;
}

_Unwind_Reason_Code keep_frame(_Unwind_Context* context, void*) {
    int exact = 0;
    const uintptr_t address = _Unwind_GetIPInfo(context, &exact);
    frames[frame_count++] = exact ? address : address - 1;
    return frame_count < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void on_signal(int number, siginfo_t* info, void*) {
    const auto address = reinterpret_cast<uintptr_t>(info->si_addr);
    if (number == SIGSEGV && admit_unseen_access(address)) return;
    if (number == SIGPROF && tick()) return;
    if (number == SIGUSR1) return void(told_to_stop = 1);  // An interrupt, which wants to know the line.
    // On a damaged stack the unwinder faults too, and comes back here with the frames it has.
    if (caught == 0) {
        caught = number;
        bad_address = address;
        _Unwind_Backtrace(keep_frame, nullptr);
    }
    siglongjmp(escape, 1);
}

// By the processor's time, so that a busy machine does not make a kernel late.
void set_ticks(int milliseconds) {
    const itimerval timer{{0, milliseconds * 1000}, {0, milliseconds * 1000}};
    setitimer(ITIMER_PROF, &timer, nullptr);
}

void install_handlers() {
    static char stack[1 << 17];
    const stack_t alternate{stack, 0, sizeof stack};
    sigaltstack(&alternate, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    for (int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF, SIGUSR1})
        sigaction(number, &action, nullptr);
}

void report_escape() {
    const SiteId site = caught != 0 ? site_id("", frames, frame_count) : first_late_call;
    if (caught == 0 && outermost_loop.line != 0)
        Fault("timeout/loop", Call{"C++", outermost_loop}).report();
    else if (caught == 0 || caught == SIGPROF)
        Fault("timeout", site).report();
    else if (caught == SIGSEGV || caught == SIGBUS)
        stray_access(site, bad_address).report();
    else
        Fault(caught == SIGFPE    ? "crash/division"
              : caught == SIGABRT ? "crash/abort"
                                  : "crash/trap",
              site)
            .report();
}

}  // namespace

void charge_time_to(uint64_t& spent_ms) { account = &spent_ms; }
void note_poll() {
    polls = polls + 1;
    any_core_polled = true;
}
void note_block_end() { ++progress.blocks_ended; }
void note_new_output() {
    if (request.output_renews_time) *account = 0;
}

void note_late_call(SiteId site) {
    // The loop's first call, whichever of its calls the tick happened to interrupt.
    first_late_call = std::min(first_late_call, site);
    if (late_ticks > kWatchingTicks) siglongjmp(escape, 1);
}

// The loops around an endless one begin no new pass, so it is the outermost of those that do.
void note_late_pass(Site loop, int depth) {
    if (depth < outermost_depth) outermost_loop = loop, outermost_depth = depth;
    if (late_ticks > kWatchingTicks) siglongjmp(escape, 1);
}

bool run_guarded(void (*work)()) {
    install_handlers();
    if (sigsetjmp(escape, 1) != 0) {
        set_ticks(0);
        report_escape();
        return false;
    }
    if (!in_debugger) set_ticks(kTickMilliseconds);
    work();
    set_ticks(0);
    return true;
}

}  // namespace ascendlab
