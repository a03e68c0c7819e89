// Barriers and flags between cores.
#include <map>
#include <tuple>

#include "ascendlab/sync.h"
#include "handshakes.h"
#include "instruction.h"
#include "scheduler.h"

namespace ascendlab {
namespace {

// Some cores each arrive once a round. The round's signal joins what all of them had finished.
class Rendezvous {
public:
    struct Round {
        Signal signal;
        uint64_t arrived = 0;
        uint64_t waited = 0;
    };

    void arrive(SiteId site, pipe_t pipe) {
        Round& round = rounds_[arrivals_[core->index]++];
        if (round.signal.token == 0) round.signal.token = new_token();
        round.signal.clock.join(core->publish(site, pipe, round.signal.token).clock);
        ++round.arrived;
    }
    bool ready(uint64_t members) { return rounds_[waits_[core->index]].arrived >= members; }
    void leave(SiteId site, uint64_t waiters, pipe_t pipe = PIPE_S) {
        const auto round = rounds_.find(waits_[core->index]++);
        core->receive(site, pipe, round->second.signal);
        if (++round->second.waited == waiters) rounds_.erase(round);
    }

private:
    std::map<uint64_t, Round> rounds_;
    std::map<uint32_t, uint64_t> arrivals_, waits_;
};

enum class Party {
    AllCubes,
    AllVectors,
    BlockVectors,
    CubeToVectors,
    VectorsToCube,
    CubeToOne,
    OneToCube,
    VectorBarrier,
    FullBarrier
};
constexpr int64_t kFlags = 16;
constexpr int kPairMode = 4;

// By party, block (where the party is one block's) and flag id.
std::map<std::tuple<Party, uint32_t, int64_t>, Rendezvous> meetings;

struct Meeting {
    Rendezvous& rendezvous;
    uint64_t members;
    uint64_t waiters;
};

Meeting meeting(Party party, int64_t id) {
    const uint64_t vectors = request.vectors_per_block, blocks = request.blocks;
    const bool of_block = party >= Party::BlockVectors && party <= Party::OneToCube;
    Rendezvous& rendezvous = meetings[{party, of_block ? core->block : 0, id}];
    switch (party) {
        case Party::AllCubes: return {rendezvous, blocks, blocks};
        case Party::BlockVectors: return {rendezvous, vectors, vectors};
        case Party::CubeToVectors: return {rendezvous, 1, vectors};
        case Party::VectorsToCube: return {rendezvous, vectors, 1};
        case Party::CubeToOne:
        case Party::OneToCube: return {rendezvous, 1, 1};
        case Party::FullBarrier:
            return {rendezvous, blocks * (vectors + request.cubes_per_block),
                    blocks * (vectors + request.cubes_per_block)};
        default: return {rendezvous, blocks * vectors, blocks * vectors};
    }
}

// The flags of mode 4 go by the cube core's ids, of which the second 16 are those of vector core 1.
Meeting pair_meeting(int64_t id, bool sets) {
    const bool on_cube = core->kind == CoreKind::Cube;
    return meeting(on_cube == sets ? Party::CubeToOne : Party::OneToCube, id + core->sub_block * kFlags);
}

// The vendor's code passes over a flag on a pipe that only the other kind of core has.
bool is_for_other_core(pipe_t pipe) {
    return architecture().cores_share_paths &&
           (!core->has_pipe(pipe) || (pipe == PIPE_MTE3 && core->kind == CoreKind::Cube));
}

void check_flag(const Call& call, int mode, int64_t id) {
    if (mode == kPairMode && !architecture().cores_share_paths) Fault("flag/no-pair-mode", call).stop();
    if (mode == kPairMode && id >= (core->kind == CoreKind::Cube ? 2 : 1) * kFlags)
        Fault("flag/pair-range", call).number("id", id).stop();
    if (mode != kPairMode && (id >= kFlags || mode > 2))
        Fault("flag/cross-core-range", call).number("id", id).number("mode", mode).stop();
}

void sync_all(const Call& call, bool vectors_only, uint64_t cores) {
    Core& running = running_core(call);
    if (vectors_only && running.kind == CoreKind::Cube) return;
    const SiteId site = site_id(call);
    Meeting all = meeting(vectors_only ? Party::VectorBarrier : Party::FullBarrier, cores);
    if (cores != 0) all.members = all.waiters = cores;
    running.drain(site);
    all.rendezvous.arrive(site, PIPE_S);
    note_meeting();
    const bool too_many = request.blocks > resident_blocks();
    wait_until([&] { return all.rendezvous.ready(all.members); },
               Fault(too_many ? "deadlock/too-many-blocks" : "deadlock/barrier", site)
                   .number("members", all.members)
                   .number("resident", resident_blocks()));
    all.rendezvous.leave(site, all.waiters);
}

}  // namespace

void hardware_sync_all(const Call& call, bool vectors_only) {
    const Issuing issuing(call, Op::HardwareSyncAll);
    if (!chip_has(Op::HardwareSyncAll)) Fault("unsupported/instruction", call).report();
    note_meeting_of_all(site_id(call));
    sync_all(call, vectors_only, 0);
}

void software_sync_all(const Call& call, const Global& gm, const Local& ub, int32_t cores,
                       bool vectors_only) {
    const Issuing issuing(call, Op::SoftwareSyncAll);
    if (!chip_has(Op::SoftwareSyncAll)) Fault("unsupported/instruction", call).report();
    if (running_core(call).kind != CoreKind::Cube) {
        Instruction instruction(call, Op::SoftwareSyncAll);
        instruction.event.kind = EventKind::Mark;
        const uint64_t bytes = (cores > 0 ? cores : request.blocks * request.vectors_per_block) * kBlock;
        instruction.operand(ub, {Role::Other, 1, bytes});
        const Region flags = instruction.region(gm, {Role::Other, 0, bytes});
        check_cleared(call, flags, 0, bytes);
    }
    note_meeting_of_all(site_id(call));
    sync_all(call, vectors_only, cores);
}

void cross_core_set(const Call& call, int mode, pipe_t pipe, int64_t id) {
    const Issuing issuing(call, Op::CrossCoreSetFlag);
    Core& running = running_core(call);
    if (!chip_has(Op::CrossCoreSetFlag)) Fault("unsupported/instruction", call).stop();
    if (is_for_other_core(pipe)) return;
    check_flag(call, mode, id);
    const bool on_cube = running.kind == CoreKind::Cube;
    const Party party = mode == 0   ? (on_cube ? Party::AllCubes : Party::AllVectors)
                        : mode == 1 ? Party::BlockVectors
                        : on_cube   ? Party::CubeToVectors
                                    : Party::VectorsToCube;
    if (mode == 0) note_meeting(), note_meeting_of_all(site_id(call));
    if (pipe == PIPE_ALL) running.drain(site_id(call));
    (mode == kPairMode ? pair_meeting(id, true) : meeting(party, id))
        .rendezvous.arrive(site_id(call), pipe == PIPE_ALL ? PIPE_S : pipe);
}

// Modes 0 to 2 share their ids, so a wait takes the flag from whichever party has one complete. Only where
// cores share paths does a wait heed its mode and its pipe.
void cross_core_wait(const Call& call, int64_t id, int mode, pipe_t pipe) {
    const Issuing issuing(call, Op::CrossCoreWaitFlag);
    const bool on_cube = running_core(call).kind == CoreKind::Cube;
    if (!chip_has(Op::CrossCoreWaitFlag)) Fault("unsupported/instruction", call).stop();
    if (is_for_other_core(pipe)) return;
    if (architecture().cores_share_paths) check_flag(call, mode, id);
    if (!architecture().cores_share_paths) mode = 0, pipe = PIPE_S;
    std::vector<Meeting> shared{meeting(on_cube ? Party::VectorsToCube : Party::CubeToVectors, id),
                                meeting(on_cube ? Party::AllCubes : Party::AllVectors, id)};
    if (!on_cube) shared.push_back(meeting(Party::BlockVectors, id));
    std::vector<Meeting> paired{pair_meeting(id, false)};
    const auto complete = [](std::vector<Meeting>& sources) {
        const auto found = std::find_if(sources.begin(), sources.end(), [](Meeting& source) {
            return source.members > 0 && source.rendezvous.ready(source.members);
        });
        return found == sources.end() ? nullptr : &*found;
    };
    const bool is_paired = mode == kPairMode;
    Fault stuck = Fault(is_paired ? "deadlock/pair-flag" : "deadlock/cross-core", call).number("id", id);
    const Meeting* source = nullptr;
    wait_until(
        [&] {
            if (complete(is_paired ? shared : paired))
                stuck = Fault("deadlock/flag-mode", call).number("id", id);
            return (source = complete(is_paired ? paired : shared)) != nullptr;
        },
        stuck);
    source->rendezvous.leave(site_id(call), source->waiters, pipe == PIPE_ALL ? PIPE_S : pipe);
}

}  // namespace ascendlab
