#include "core.h"

#include <cstdio>
#include <cstdlib>

#include "ascendlab/cores.h"
#include "flags.h"
#include "raw_access.h"
#include "request.h"
#include "watchdog.h"

int64_t block_idx = 0;
int64_t block_num = 1;
int32_t g_coreType = AscendC::MIX;

namespace ascendlab {

Core* core = nullptr;
LoopProgress loop_progress;

Core& running_core(const Call& call) {
    if (has_pending_store) finish_pending_store();
    if (core != nullptr) return *core;
    std::fflush(stdout);
    std::fprintf(stderr,
                 "%s:%d: %s is device code, but the host called it. Call it from a __global__ function.\n",
                 call.site.file, call.site.line, call.name);
    std::abort();
}

Core::Core() : recent_sites_(1) {
    for (int kind = 0; kind < kMemories; ++kind) memories_[kind].open(static_cast<Hardware>(kind));
}

void Core::begin_block(uint32_t new_index, uint32_t new_block, uint32_t new_sub_block, CoreKind new_kind) {
    settle_l0c();
    static_cast<BlockState&>(*this) = {};
    index = new_index;
    block = new_block;
    sub_block = new_sub_block;
    kind = new_kind;
    published = instructions;
    for (LocalMemory& each : memories_) each.wipe();
    for (Clock& clock : clocks) {
        std::fill(clock.own.at, clock.own.at + kPipes, instructions);
        clock.remote = nullptr;
    }
}

bool Core::has_pipe(pipe_t wanted) const {
    if (kind == CoreKind::Vector) return wanted != PIPE_M && wanted != PIPE_MTE1 && wanted != PIPE_FIX;
    return kind == CoreKind::Both || wanted != PIPE_V;
}

uint32_t Core::issue(SiteId site, pipe_t on) {
    watch(site);
    ++instructions;
    if (recent_sites_.size() < kRemembered)
        recent_sites_.push_back(site);
    else
        recent_sites_[instructions % kRemembered] = site;
    clocks[PIPE_S].own.at[PIPE_S] = instructions;
    clocks[on].join(clocks[PIPE_S]);
    return last_issued_[on] = instructions;
}

SiteId Core::site_of(uint32_t instruction) const {
    return instructions - instruction < kRemembered ? recent_sites_[instruction % kRemembered] : 0;
}

Signal Core::signal(SiteId site, pipe_t on, uint8_t event_flags, uint32_t token) {
    watch(site);
    Signal result{clocks[on], token != 0 ? token : new_token()};
    result.clock.join(clocks[PIPE_S]);
    result.clock.own.at[on] = instructions;
    if (on == PIPE_S) result.clock.own.at[kScalarStores] = instructions;
    Event& event = new_event(site, on, EventKind::Signal);
    event.count = result.token;
    event.flags = event_flags;
    return result;
}

void Core::wait(SiteId site, pipe_t on, const Signal& awaited, uint8_t event_flags) {
    clocks[on].join(awaited.clock);
    Event& event = new_event(site, on, EventKind::Wait);
    event.count = awaited.token;
    event.flags = event_flags;
    if (on == PIPE_S && !early_waits.empty() && this == core) check_early_waits(false);
}

Signal Core::publish(SiteId site, pipe_t on, uint32_t token) {
    issue(site, PIPE_S);
    published = instructions;
    Signal result = signal(site, on, 0, token);
    const Remote mine = std::make_shared<RemoteTimes>(RemoteTimes{{index, result.clock.own}});
    result.clock = {{}, merged(result.clock.remote, mine)};
    return result;
}

void Core::receive(SiteId site, pipe_t on, const Signal& awaited) {
    if (const PipeTimes* mine = awaited.clock.of_core(index)) clocks[on].own.join(*mine);
    wait(site, on, awaited);
}

void Core::drain(SiteId site) {
    Signal all{{}, new_token()};
    for (int each = PIPE_V; each < kPipes; ++each) {
        if (last_issued_[each] > clocks[PIPE_S].own.at[each]) {
            all.clock.join(signal(site, static_cast<pipe_t>(each), 0, all.token).clock);
        }
    }
    all.clock.own.at[kScalarStores] = instructions;
    wait(site, PIPE_S, all);
}

void reset_core_state() {
    if (core == nullptr) return;
    core->atomic = Atomic::None;
    core->mask[0] = core->mask[1] = ~0ULL;
    core->mask_counts = false;
    if (!architecture().runs_vector_functions) return;
    core->control_changes = 0;  // All of CTRL but bit 48, which is `keeps_infinities`.
    core->casts_wrap = false;
    core->dequant_scale = 1;
    core->loops_in = core->loops_out = {};
}

uint64_t tiling_key() { return request.tiling_key; }

}  // namespace ascendlab

namespace AscendC {

using ascendlab::core;
using ascendlab::request;

int64_t GetSubBlockIdx() { return core ? core->sub_block : 0; }
int64_t GetSubBlockNum() {
    return core && core->kind == ascendlab::CoreKind::Vector ? request.vectors_per_block : 1;
}
int64_t GetTaskRatio() { return GetSubBlockNum(); }
int64_t GetBlockIdx() { return block_idx * GetTaskRatio() + GetSubBlockIdx(); }
int64_t GetBlockNum() { return block_num; }
int64_t GetSystemCycle(ascendlab::Site site) {
    if (core == nullptr) return 0;
    ascendlab::Fault("not-emulated/clock", {"GetSystemCycle", site}).report();
    return core->events;
}

GM_ADDR GetSysWorkSpacePtr() {
    // Kernels give up when this is null, though nothing here needs the system's part of a workspace.
    static uint8_t stand_in;
    return request.system_workspace ? reinterpret_cast<GM_ADDR>(request.system_workspace) : &stand_in;
}

GM_ADDR GetUserWorkspace(GM_ADDR workspace) {
    return (request.system_workspace ? GetSysWorkSpacePtr() : workspace) +
           ascendlab::architecture().system_workspace_bytes;
}

void SetSysWorkspace(GM_ADDR workspace) {
    if (request.system_workspace == 0) request.system_workspace = reinterpret_cast<uint64_t>(workspace);
}

}  // namespace AscendC

GM_ADDR ascendlab::take_system_workspace(GM_ADDR workspace) {
    AscendC::SetSysWorkspace(workspace);
    return AscendC::GetUserWorkspace(workspace);
}
