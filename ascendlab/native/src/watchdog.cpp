#include "watchdog.h"

#include <setjmp.h>
#include <sys/time.h>
#include <unwind.h>

#include <algorithm>

#include "fault.h"
#include "global_memory.h"
#include "request.h"

namespace ascendlab {

volatile std::sig_atomic_t out_of_time = 0;

namespace {

constexpr int kMostFrames = 24;
constexpr int kLateCalls = 512;
constexpr int kGraceMicroseconds = 250000;

sigjmp_buf escape;
uintptr_t frames[kMostFrames];
int frame_count = 0;
int caught = 0;
uintptr_t bad_address = 0;
int late_calls = 0;
SiteId loop_site = 0xFFFF;

_Unwind_Reason_Code keep_frame(_Unwind_Context* context, void*) {
    int exact = 0;
    const uintptr_t address = _Unwind_GetIPInfo(context, &exact);
    frames[frame_count++] = exact ? address : address - 1;
    return frame_count < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void on_signal(int number, siginfo_t* info, void*) {
    const auto address = reinterpret_cast<uintptr_t>(info->si_addr);
    if (number == SIGSEGV && admit_raw_access(address)) return;
    // The first alarm asks the library to stop by itself; a second means that the loop never calls it.
    if (number == SIGALRM && !out_of_time) {
        out_of_time = 1;
        return;
    }
    // On a damaged stack the unwinder faults too, and comes back here with the frames it has.
    if (caught == 0) {
        caught = number;
        bad_address = address;
        _Unwind_Backtrace(keep_frame, nullptr);
    }
    siglongjmp(escape, 1);
}

void set_alarm(uint64_t milliseconds) {
    const itimerval timer{
        {0, kGraceMicroseconds},
        {static_cast<time_t>(milliseconds / 1000), static_cast<suseconds_t>(milliseconds % 1000 * 1000)}};
    setitimer(ITIMER_REAL, &timer, nullptr);
}

void install_handlers() {
    static char stack[1 << 17];
    const stack_t alternate{stack, 0, sizeof stack};
    sigaltstack(&alternate, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    for (int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGALRM})
        sigaction(number, &action, nullptr);
}

void report_escape() {
    const SiteId site = caught != 0 ? site_id("", frames, frame_count) : loop_site;
    if (caught == 0 || caught == SIGALRM)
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

void note_late_call(SiteId site) {
    // The loop's first call, whichever of its calls the alarm happened to interrupt.
    loop_site = std::min(loop_site, site);
    if (++late_calls == kLateCalls) siglongjmp(escape, 1);
}

bool run_guarded(void (*work)()) {
    install_handlers();
    if (sigsetjmp(escape, 1) != 0) {
        set_alarm(0);
        report_escape();
        return false;
    }
    set_alarm(request.timeout_ms);
    work();
    set_alarm(0);
    return true;
}

}  // namespace ascendlab
