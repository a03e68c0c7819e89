// Writes the reply, and notices where the learner's code crashes, hangs or returns.
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <exception>

#include "call.h"

namespace ascendlab::op_host {
namespace {

constexpr int kDeepestStack = 48;
constexpr size_t kTrailLength = 6;
constexpr size_t kDeviceSpan = size_t{1} << 20;
constexpr size_t kDeviceInputs = 64;
constexpr rlim_t kMostMemory = rlim_t{2} << 30;
constexpr rlim_t kMostOutput = rlim_t{32} << 20;

int reply = -1;
uintptr_t programStart = 0;
char* deviceMemory = nullptr;

void* shallowestFrame = nullptr;
uintptr_t trail[kTrailLength];
size_t steps = 0;

void WriteAll(const char* text, size_t bytes) {
    if (write(reply, text, bytes) != static_cast<ssize_t>(bytes)) _exit(70);
}

// The stack as offsets into this program. It allocates nothing, because a signal handler uses it.
int PrintStack(char* text) {
    void* frames[kDeepestStack];
    const int depth = backtrace(frames, kDeepestStack);
    int length = 0;
    for (int i = 0; i < depth; ++i) {
        const auto offset = reinterpret_cast<uintptr_t>(frames[i]) - programStart;
        length += std::sprintf(text + length, "%c%zu", i ? ',' : '[', static_cast<size_t>(offset));
    }
    return length + std::sprintf(text + length, depth ? "]" : "[]");
}

void OnSignal(int signal, siginfo_t* info, void*) {
    const auto address = static_cast<size_t>(reinterpret_cast<uintptr_t>(info->si_addr));
    const size_t input = (address - reinterpret_cast<uintptr_t>(deviceMemory)) / kDeviceSpan;
    static char text[256 + 24 * kDeepestStack];
    int length =
        std::sprintf(text, R"({"event":"signal","signal":%d,"address":%zu,"device_input":%d,"stack":)",
                     signal, address, input < kDeviceInputs ? static_cast<int>(input) : -1);
    length += PrintStack(text + length);
    length += std::sprintf(text + length, "}\n");
    WriteAll(text, static_cast<size_t>(length));
    _exit(1);
}

[[noreturn]] void OnTerminate() {
    std::string what = "an exception";
    try {
        if (std::current_exception()) std::rethrow_exception(std::current_exception());
    } catch (const std::exception& error) {
        what = error.what();
    } catch (...) {
    }
    ReplyWithStack("exception", Json().text("what", what));
    _exit(1);
}

}  // namespace

void StartWatching(const char* replyPath, unsigned seconds) {
    reply = open(replyPath, O_WRONLY | O_CREAT | O_APPEND, 0600);
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    dl_iterate_phdr([](dl_phdr_info* first, size_t, void*) { return programStart = first->dlpi_addr, 1; },
                    nullptr);
    if (seconds == 0) return;  // The program holds the emulator, which does its own watching.
    deviceMemory = static_cast<char*>(
        mmap(nullptr, kDeviceSpan * kDeviceInputs, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

    void* frame = nullptr;
    backtrace(&frame, 1);  // The first call loads a library, which a signal handler must not do.
    static char signalStack[1 << 17];
    const stack_t stack{signalStack, 0, sizeof(signalStack)};
    sigaltstack(&stack, nullptr);
    struct sigaction action{};
    action.sa_sigaction = OnSignal;
    action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
    for (const int fatal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGALRM}) {
        sigaction(fatal, &action, nullptr);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    std::set_terminate(OnTerminate);

    // An endless loop may also allocate or print without end.
    const rlimit memory{kMostMemory, kMostMemory}, output{kMostOutput, kMostOutput};
    setrlimit(RLIMIT_DATA, &memory);
    setrlimit(RLIMIT_FSIZE, &output);
    signal(SIGXFSZ, SIG_IGN);
    alarm(seconds);
}

void Reply(const char* event, const Json& members) {
    const std::string line = Json().text("event", event).extend(members).object() + "\n";
    WriteAll(line.data(), line.size());
}

void ReplyWithStack(const char* event, const Json& members) {
    char stack[24 * kDeepestStack];
    PrintStack(stack);
    static std::set<std::string> told;  // A call inside a loop is told once.
    if (told.size() < 1000 && told.insert(members.object() + stack).second)
        Reply(event, Json(members).raw("stack", stack));
}

void* DeviceAddress(size_t input) { return deviceMemory + std::min(input, kDeviceInputs - 1) * kDeviceSpan; }

void ForgetTrail() {
    shallowestFrame = nullptr;
    steps = 0;
}

// The last branches that the callback itself took, newest first. They lead to its `return`.
std::string Trail() {
    std::vector<uintptr_t> offsets;
    for (size_t back = 1; back <= std::min(steps, kTrailLength); ++back) {
        offsets.push_back(trail[(steps - back) % kTrailLength] - programStart);
    }
    return json_integers(offsets);
}

}  // namespace ascendlab::op_host

// The learner's files are compiled with -fsanitize-coverage=trace-pc, which calls this in every block.
extern "C" void __sanitizer_cov_trace_pc() {
    using namespace ascendlab;
    using namespace ascendlab::op_host;
    void* const caller = *static_cast<void**>(__builtin_frame_address(0));
    if (caller < shallowestFrame) return;
    shallowestFrame = caller;
    trail[steps++ % kTrailLength] = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
}
