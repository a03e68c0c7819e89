#include "launcher.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "debugger.h"
#include "flows.h"
#include "global_memory.h"
#include "recording.h"
#include "scheduler.h"
#include "watchdog.h"

namespace ascendlab {
namespace {

using KernelEntry = void (*)(char* packed);

std::string kernel_json = "null";

[[noreturn]] void give_up(const char* reason) {
    std::fprintf(stderr, "%s\n", reason);
    _exit(70);
}

void* open_library(const char* path) {
    void* library = dlopen(path, RTLD_LAZY);
    return library != nullptr ? library : (give_up(dlerror()), nullptr);
}

KernelEntry find_entry(void* library, const char* symbol) {
    void* entry = dlsym(library, symbol);
    return entry != nullptr ? reinterpret_cast<KernelEntry>(entry) : (give_up(dlerror()), nullptr);
}

// Leaves the kernel's closure in `request.arguments`.
Body load_kernel() {
    if (request.library.empty()) return reinterpret_cast<Body>(request.body);
    void* library = open_library(request.library.c_str());
    if (request.symbol.empty()) {
        link_map* module = nullptr;
        dlinfo(library, RTLD_DI_LINKMAP, &module);
        return reinterpret_cast<Body>(module->l_addr + request.body);
    }
    request.arguments.reserve(64);  // On the heap, and so aligned for any argument.
    find_entry(library, request.symbol.c_str())(request.arguments.data());
    Recording& kernel = recording();
    kernel_json = kernel.json().object();
    request.arguments = kernel.closure;
    kernel.submitted = true;
    if (request.cubes_per_block + request.vectors_per_block == 0) {
        request.cubes_per_block = kernel.cubes_per_block;
        request.vectors_per_block = kernel.vectors_per_block;
    }
    return kernel.body;
}

void run_kernel() {
    const Body body = load_kernel();
    if (!architecture().split_cores) {
        request.cubes_per_block = 0;
        request.vectors_per_block = 1;
    }
    fence_host_pointers(request.arguments);
    open_trace(request.blocks * (request.cubes_per_block + request.vectors_per_block));
    run_blocks(body, request.arguments.data());
    core = nullptr;
    check_unseen_overruns();
}

// Whether the result was written.
bool serve(int request_fd) {
    read_request(request_fd);
    map_global_memory();
    records_flows = request.flows_fd != 0;
    bool finished = false;
    const auto run = [&] { finished = run_guarded(run_kernel); };
    in_debugger ? run_with_open_memory(run) : run();
    if (records_flows) save_flows();
    std::fflush(stdout);
    const std::string result = Json()
                                   .number("finished", finished && !any_core_stopped())
                                   .raw("kernel", kernel_json)
                                   .number("cubes_per_block", request.cubes_per_block)
                                   .number("vectors_per_block", request.vectors_per_block)
                                   .number("meeting", meeting_of_all())
                                   .number("blocks_interact", blocks_interact())
                                   .number("events_kept", events_kept())
                                   .raw("events_lost", json_integers(events_lost()))
                                   .raw("sites", sites_json())
                                   .raw("faults", faults_json())
                                   .raw("allocations", allocations_json())
                                   .object();
    return write(request.result_fd, result.data(), result.size()) == static_cast<ssize_t>(result.size());
}

[[noreturn]] void launch(int request_fd) {
    // The parent handles an interrupt, and this process must not leave a core file.
    const rlimit none{0, 0};
    setrlimit(RLIMIT_CORE, &none);
    for (int number = 1; number < NSIG; ++number) std::signal(number, number == SIGINT ? SIG_IGN : SIG_DFL);
    sigset_t unblocked;
    sigemptyset(&unblocked);
    sigprocmask(SIG_SETMASK, &unblocked, nullptr);
    _exit(serve(request_fd) ? 0 : 70);
}

}  // namespace
}  // namespace ascendlab

int ascendlab_runner_main(int argc, char** argv) {
    if (argc == 2) ascendlab::launch(std::atoi(argv[1]));
    return 2;
}

void ascendlab_launch_here(int request_fd, const char* library) {
    std::fflush(nullptr);
    if (library[0] != 0) ascendlab::open_library(library);  // It may bring more parts of the AI Core.
    ascendlab::run_and_forget([=] { ascendlab::serve(request_fd); });
}

int ascendlab_fork_launch(int request_fd, int output_fd) {
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child != 0) return child;
    dup2(output_fd, STDOUT_FILENO);
    dup2(output_fd, STDERR_FILENO);
    ascendlab::launch(request_fd);
}
