// Connects a compiled program to the emulator. On the first AscendCL call it starts Python inside the
// process; each generated wrapper then forwards to a callback of the emulator's.
#include <dlfcn.h>
#include <execinfo.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Generated for the interpreter that built this library.
extern const char kLibpython[], kInterpreter[], kFindPackage[], kEnterPython[];

namespace {

constexpr int kFaults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGXCPU};
constexpr int kCannotStart = 70;
constexpr int kMostFrames = 32;
constexpr int kHandlerFrames = 2;
constexpr unsigned kSecondsToExplain = 10;

void* python = RTLD_DEFAULT;
void* (*resolve)(const char* name);
bool insidePython;
pid_t owner;

[[noreturn]] void GiveUp(const char* reason) {
    fprintf(stderr, "ascendlab: cannot start the emulator with %s: %s\n", kInterpreter, reason);
    fflush(nullptr);
    _exit(kCannotStart);
}

template <class Result, class... Arguments>
Result Call(const char* name, Arguments... arguments) {
    void* function = dlsym(python, name);
    if (!function) GiveUp(dlerror());
    return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

// `function` is a Python expression. It is called with the place for `resolve`.
void Connect(const char* function) {
    char* script;
    if (asprintf(&script, "%s(%p)", function, static_cast<void*>(&resolve)) < 0) GiveUp("out of memory");
    int state = Call<int>("PyGILState_Ensure");
    if (!insidePython) Call<int>("PyRun_SimpleString", kFindPackage);
    Call<int>("PyRun_SimpleString", script);
    free(script);
    Call<void>("PyGILState_Release", state);
    if (!resolve) GiveUp("see the error above; `ascendlab doctor` checks the installation");
}

// Whether the program can go on: it touched memory that was guarded only to catch a missing synchronisation.
bool Explain(int number, void* address, void** frames, int count) {
    // The program may have been stopped while it held the heap's lock.
    unsigned programsAlarm = alarm(kSecondsToExplain);
    // The others are return addresses, which lie one past their instruction.
    frames[0] = static_cast<char*>(frames[0]) + 1;
    fflush(stdout);
    auto faulted =
        reinterpret_cast<bool (*)(void*, int, void*, void* const*, int)>(resolve("ascendlabProgramFaulted"));
    bool resumes = faulted(nullptr, number, address, frames, count > 0 ? count : 0);
    alarm(programsAlarm);
    return resumes;
}

void OnFault(int number, siginfo_t* info, void*) {
    if (getpid() == owner && !Call<int>("PyGILState_Check")) {
        void* frames[kMostFrames] = {};
        int count = backtrace(frames, kMostFrames);
        if (Explain(number, info->si_addr, frames + kHandlerFrames, count - kHandlerFrames)) return;
    }
    signal(number, SIG_DFL);
    raise(number);
}

void WatchForFaults() {
    void* frame;
    backtrace(&frame, 1);  // Its first use loads a library, which a handler should not.
    for (int number : kFaults) {
        struct sigaction action = {};
        sigaction(number, nullptr, &action);
        if (action.sa_handler != SIG_DFL) continue;
        action.sa_sigaction = OnFault;
        action.sa_flags = SA_SIGINFO;
        sigaction(number, &action, nullptr);
    }
}

void Start() {
    insidePython = dlsym(RTLD_DEFAULT, "Py_IsInitialized") && Call<int>("Py_IsInitialized");
    if (insidePython) return Connect(kEnterPython);
    python = dlopen(kLibpython, RTLD_NOW | RTLD_GLOBAL);
    if (!python) {
        fprintf(stderr, "%s\n", dlerror());
        GiveUp("Python's shared library does not load; `ascendlab doctor` says how to install it");
    }
    char* locale = strdup(setlocale(LC_CTYPE, nullptr));
    if (void* utf8 = dlsym(python, "Py_UTF8Mode")) *static_cast<int*>(utf8) = 1;
    Call<void>("Py_SetProgramName", Call<wchar_t*>("Py_DecodeLocale", kInterpreter, nullptr));
    Call<void>("Py_InitializeEx", 0);
    Call<void*>("PyEval_SaveThread");
    Connect("__import__('ascendlab.emulator.runtime.embedded', fromlist=['connect']).connect");
    setlocale(LC_CTYPE, locale);
    free(locale);
    owner = getpid();
    WatchForFaults();
}

// Runs after the program's own static destructors, which may still free device memory.
__attribute__((destructor)) void OnExit() {
    if (getpid() != owner) return;
    fflush(stdout);
    reinterpret_cast<void (*)(void*)>(resolve("ascendlabProgramEnds"))(nullptr);
}

}  // namespace

extern "C" void* ascendlabEntry(const char* name, void** cached) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, Start);
    void* entry = __atomic_load_n(cached, __ATOMIC_ACQUIRE);
    // In a notebook, the current backend may have changed since the last call.
    if (!entry || insidePython) entry = resolve(name);
    if (!entry) GiveUp("it does not have a function that this library forwards; run `ascendlab env` again");
    __atomic_store_n(cached, entry, __ATOMIC_RELEASE);
    return entry;
}
