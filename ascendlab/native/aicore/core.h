// The state of one core while it runs one block of a launch.
#pragma once

#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "ascendlab/copies.h"
#include "ascendlab/queues.h"
#include "c_api/state.h"
#include "clock.h"
#include "local_memory.h"
#include "scalar_cache.h"
#include "tables.h"
#include "trace.h"

namespace ascendlab {

// On Atlas A2 a core has a cube unit or a vector unit; on the other chips it has both.
enum class CoreKind : uint8_t { Both, Cube, Vector };

struct Buffer {
    enum class State : uint8_t { Free, Allocated, Enqueued, Dequeued };
    uint32_t address = 0;
    uint32_t size = 0;
    int32_t queue = 0;
    State state = State::Free;
    bool holds_event = false;  // Whether `signal` has been set and not yet waited for.
    uint8_t event_id = 0;
    pipe_t setter = PIPE_S;
    pipe_t waiter = PIPE_S;
    SiteId allocated_at = 0;
    SiteId changed_at = 0;
    AscendC::TTagType user_tag = 0;
    Signal signal;
};

struct Queue {
    TPosition position;
    pipe_t producer;
    pipe_t consumer;
    int32_t depth;  // -1 for a TBuf.
    int32_t first;  // Its buffers are consecutive.
    int32_t count;
    SiteId made_at;
    int32_t cursor = 0;
    std::deque<int32_t> waiting = {};
};

struct PendingFlag {
    Signal signal;
    SiteId site;
};

// A WaitFlag that the scalar unit has issued ahead of its SetFlag.
struct EarlyWait {
    pipe_t setter, waiter;
    int64_t id;
    SiteId site;
    SiteId blamed;
    uint32_t instruction;
};

struct MutexState {
    SiteId locked_at = 0;  // 0 while it is free.
    pipe_t holder = PIPE_S;
    bool blocks = true;
    std::map<pipe_t, Signal> unlocks;  // Those that the next lock waits for.
};

// Two loops around each copy between global memory and UB, the inner one first. Strides are in bytes.
struct CopyLoops {
    uint32_t sizes[2] = {1, 1};
    uint64_t src_strides[2] = {}, dst_strides[2] = {};
    SiteId set_at = 0;
};

struct UndefinedScalar {
    uint64_t bits = 0;
    SiteId site = 0;
    UndefinedTag tag = 0;
    bool followed = false;
};

// What the compiler knows of an access through a pointer. A volatile one is aligned too.
enum class Promise : uint8_t { None, Aligned, Volatile };

// While threads run on a core, it checks their loads and stores in place of the scalar unit's.
class PointerWatcher {
public:
    virtual void access(uint8_t* address, uint32_t size, bool stores, Promise promise, uintptr_t caller) = 0;
    // Which thread is running, for a fault.
    virtual std::string thread_json() const = 0;
};

// Everything that starts afresh with each block.
struct BlockState {
    uint32_t index = 0;  // In the launch: a block's cube core comes before its vector cores.
    uint32_t block = 0;
    uint32_t sub_block = 0;
    CoreKind kind = CoreKind::Both;
    uint64_t events = 0, events_before_call = 0;
    Op issuing = Op::None;

    void* pipe = nullptr;
    SiteId pipe_made_at = 0;
    uint32_t pipe_life = 1;
    uint32_t tscm_bytes = 0;  // At the top of L1, for all of the block's vector cores together.
    std::vector<Queue> queues;
    std::vector<Buffer> buffers;
    uint8_t event_ids[kPipes][kPipes] = {};  // A bit for each id in use.
    std::map<uint32_t, std::deque<PendingFlag>> flags;
    std::vector<EarlyWait> early_waits;
    // For a flag whose waits have all been early since some call: that call, which is where a SetFlag is
    // missing.
    std::map<const void*, SiteId> early_since;
    std::map<uint8_t, MutexState> mutexes;
    uint32_t allocated_mutexes = 0;  // A bit for each id.

    uint64_t mask[2] = {~0ULL, ~0ULL};
    bool mask_counts = false;
    SiteId mask_counts_since = 0;
    std::pair<SiteId, uint64_t> wrapped[2] = {};  // The last number that did not fit in 8 bits, and in 16.
    uint8_t compare_register[32] = {};
    uint64_t reduction_value = 0;
    uint64_t reduction_index = 0;
    DType reduction_type = DType::Float;
    UndefinedTag reduction_tag = 0;
    float dequant_scale = 1;
    bool has_dequant_scale = false;
    std::pair<float, int16_t> quantisers[16] = {};  // A scale and an offset for each lane of a block.
    bool keeps_infinities = true;
    bool casts_wrap = false;
    uint64_t control_changes = 0;  // The bits of the register CTRL that differ from their first value.
    uint16_t merged_counts[4] = {};
    CApiState c_api;

    Atomic atomic = Atomic::None;
    DType atomic_type = DType::Float;
    SiteId atomic_set_at = 0;
    bool has_pad_value = false;
    uint64_t pad_value = 0;
    CopyLoops loops_in, loops_out;
    UndefinedScalar undefined_scalar;
    std::vector<Local> exposed;  // The tensors whose address the kernel has taken.
    PointerWatcher* threads = nullptr;
    ScalarCache cache;
    bool cache_is_dirty = false;
    bool cache_is_fresh = false;
    const void* refreshed_line = nullptr;
};

class Core : public BlockState {
public:
    Core();
    void begin_block(uint32_t index, uint32_t block, uint32_t sub_block, CoreKind);
    LocalMemory& memory(Hardware kind) { return memories_[static_cast<int>(kind)]; }
    bool has_pipe(pipe_t) const;
    // The line that gave the tensor's buffer its size.
    SiteId sized_at(const Local& tensor) const {
        const bool in_buffer = tensor.buffer >= 0 && static_cast<size_t>(tensor.buffer) < buffers.size();
        return in_buffer ? queues[buffers[tensor.buffer].queue].made_at : tensor.made_at;
    }

    // Numbers an instruction, and orders it after all that the scalar unit has waited for.
    uint32_t issue(SiteId, pipe_t);
    SiteId site_of(uint32_t instruction) const;

    // A flag that fires when `pipe` has finished its earlier work, and the wait for one.
    Signal signal(SiteId, pipe_t, uint8_t flags = 0, uint32_t token = 0);
    void wait(SiteId, pipe_t, const Signal&, uint8_t flags = 0);
    // The same for a flag that another core waits for. Signals that share a token are waited for together.
    Signal publish(SiteId, pipe_t, uint32_t token = 0);
    void receive(SiteId, pipe_t, const Signal&);
    // The wait that the vendor's compiler inserts before a scalar access to data that `pipe` is working on.
    void scalar_waits_for(SiteId site, pipe_t pipe) {
        wait(site, PIPE_S, signal(site, pipe, kAutomatic), kAutomatic);
    }
    void drain(SiteId);

    uint32_t instructions = 0;
    uint32_t published = 0;  // The value of `instructions` at the last publish.
    Clock clocks[kPipes];

private:
    static constexpr uint32_t kRemembered = 1 << 18;
    LocalMemory memories_[kMemories];
    std::vector<SiteId> recent_sites_;
    uint32_t last_issued_[kPipes] = {};
};

// The core that is running, or null on the host.
extern Core* core;

// The same, for a call that makes no sense on the host. Each call begins with it.
Core& running_core(const Call&);

// While it lives, the core's events carry this opcode.
class Issuing {
public:
    Issuing(const Call& call, Op op) : core_(running_core(call)), outer_(std::exchange(core_.issuing, op)) {
        if (outer_ == Op::None) core_.events_before_call = core_.events;
    }
    Issuing(const Issuing&) = delete;
    ~Issuing() { core_.issuing = outer_; }

private:
    Core& core_;
    Op outer_;
};

}  // namespace ascendlab
