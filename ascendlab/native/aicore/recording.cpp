#include "recording.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core.h"
#include "launcher.h"
#include "values.h"

// Each source with a kernel defines it: the chip's name, a space, and npu, cpu or sim.
extern "C" [[gnu::weak]] const char ascendlab_built_for[];

namespace ascendlab {
namespace {

int debug_cubes = 0, debug_vectors = 0;
uint64_t debug_key = 0;

void complain_if_unsubmitted(const Recording& last) {
    if (!last.submitted) last.runtime(last.json().number("unlaunched", 1).object().c_str());
}

// A program is run on the board that it was built for, unless the learner has chosen another. CPU debug
// mode and the simulator have no board: their chip is part of the program, though msprof can name the
// simulator's. A Python host has its own chip.
[[gnu::constructor]] void choose_chip() {
    if (ascendlab_built_for == nullptr || dlsym(RTLD_DEFAULT, "Py_IsInitialized")) return;
    const char *mode = std::strchr(ascendlab_built_for, ' '), *chosen = std::getenv("ASCENDLAB_SOC");
    const bool may_choose =
        !std::strcmp(mode, " npu") || (!std::strcmp(mode, " sim") && std::getenv("ASCENDLAB_WATCH"));
    if (chosen == nullptr || *chosen == 0 || !may_choose)
        setenv("ASCENDLAB_SOC", std::string(ascendlab_built_for, mode).c_str(), 1);
}

struct Holder {
    ~Holder() { complain_if_unsubmitted(last); }
    Recording last;
};

}  // namespace

Recording& recording() {
    thread_local Holder holder;
    return holder.last;
}

Json Recording::json() const {
    Json all;
    for (const Parameter& parameter : parameters)
        all.item(Json().text("name", parameter.name).number("pointer", parameter.pointer).object());
    return Json()
        .text("name", name)
        .text("file", site.file)
        .number("line", site.line)
        .raw("parameters", all.list());
}

bool inside_kernel() { return core != nullptr; }

const void* if_mapped(const volatile void* pointer) {
    char* address = static_cast<char*>(const_cast<void*>(pointer));
    const bool is_mapped =
        msync(address - reinterpret_cast<uintptr_t>(address) % getpagesize(), 1, MS_ASYNC) == 0;
    return is_mapped ? address : nullptr;
}

void record_kernel(const KernelInfo& info, std::initializer_list<Parameter> parameters, Body body,
                   const void* closure, size_t size, Runtime runtime) {
    complain_if_unsubmitted(recording());
    recording() = {info.name,
                   info.site,
                   info.cubes_per_block,
                   info.vectors_per_block,
                   info.built_for,
                   parameters,
                   body,
                   {static_cast<const char*>(closure), size},
                   false,
                   runtime};
}

void set_debug_launch_cores(int cubes_per_block, int vectors_per_block) {
    debug_cubes = cubes_per_block;
    debug_vectors = vectors_per_block;
}

void set_debug_launch_key(uint64_t key) { debug_key = key; }

const char* describe_recorded(int64_t blocks, Site site, bool cpu_debug, const LaunchShape& shape) {
    thread_local std::string description;
    Recording& last = recording();
    if (last.submitted) return nullptr;
    last.submitted = true;

    // A kernel in a shared library can run in a fresh process; one in the program itself needs a fork.
    Dl_info info;
    link_map* module = nullptr;
    dladdr1(reinterpret_cast<void*>(last.body), &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
    const bool in_library = module->l_name[0] != 0;
    const bool overridden = cpu_debug && debug_cubes + debug_vectors > 0;
    description =
        last.json()
            .text("launch_file", site.file)
            .number("launch_line", site.line)
            .text("built_for", last.built_for)
            .number("blocks", blocks)
            .raw("grid", json_integers(shape.grid))
            .raw("threads", json_integers(shape.threads))
            .number("dynamic_ub_bytes", shape.dynamic_ub_bytes)
            .number("cpu_debug", cpu_debug)
            .number("tiling_key", cpu_debug ? debug_key : 0)
            .number("cubes_per_block", overridden ? debug_cubes : last.cubes_per_block)
            .number("vectors_per_block", overridden ? debug_vectors : last.vectors_per_block)
            .text("library", module->l_name)
            .number("body", reinterpret_cast<uintptr_t>(last.body) - (in_library ? module->l_addr : 0))
            .number("fork", reinterpret_cast<uintptr_t>(ascendlab_fork_launch))
            .number("launch_here", reinterpret_cast<uintptr_t>(ascendlab_launch_here))
            .text("closure", hex_digits(last.closure.data(), last.closure.size()))
            .object();
    return description.c_str();
}

}  // namespace ascendlab
