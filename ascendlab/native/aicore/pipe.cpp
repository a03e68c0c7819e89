// TPipe: its life, and how it divides a core's memories among queues, TBufs and pools.
#include <algorithm>
#include <cstring>

#include "cube/relay.h"
#include "instruction.h"
#include "queues.h"
#include "scheduler.h"

namespace ascendlab {
namespace {

constexpr size_t kMostBuffers = 64;

// Which pool made each queue of each core. Pools may share memory, so a queue's address does not tell.
struct Owner {
    const Pool* pool;
    bool was_reset;
};
std::map<const Core*, std::vector<Owner>> owners;

void report_leftovers(const Core& core) {
    for (const Buffer& buffer : core.buffers) {
        if (core.queues[buffer.queue].depth < 0 || buffer.state == Buffer::State::Free) continue;
        const bool enqueued = buffer.state == Buffer::State::Enqueued;
        Fault(enqueued ? "queue/never-dequeued" : "queue/never-freed",
              enqueued ? buffer.changed_at : buffer.allocated_at)
            .report();
    }
}

void forget_buffers(Core& core) {
    report_leftovers(core);
    core.queues.clear();
    core.buffers.clear();
    ++core.pipe_life;
    core.tscm_bytes = 0;
    std::memset(core.event_ids, 0, sizeof core.event_ids);
    for (int kind = 0; kind < kMemories; ++kind) {
        LocalMemory& memory = core.memory(static_cast<Hardware>(kind));
        memory.claimed = memory.arrays_end;
    }
}

// Reports it if the pool, or the core's whole memory, has no room.
bool has_room(const Call& call, LocalMemory& memory, uint64_t count, uint64_t bytes, const Pool* pool) {
    const uint64_t next = pool ? pool->next : memory.claimed;
    const uint64_t start = pool ? pool->begin : 0,
                   end =
                       pool ? pool->end : memory.size - (memory.kind == Hardware::L1 ? core->tscm_bytes : 0);
    if (next + count * bytes <= end) return true;
    if (pool == nullptr && memory.reach_reserved(next + count * bytes)) {
        Fault("memory/buffer-in-reserved-ub", call)
            .number("end", next + count * bytes)
            .number("usable", end)
            .report();
        return true;
    }
    if (memory.kind == Hardware::GM) {
        Fault("memory/buffer-in-global", call).number("is_inferred", pool == nullptr).report();
        return false;
    }
    Fault overflow(pool ? "memory/pool-overflow" : "memory/overflow", call);
    if (!pool) overflow.text("memory", memory_name(memory.kind));
    overflow.number("count", count)
        .number("bytes", bytes)
        .number("used", next - start)
        .number("capacity", end - start);
    // The largest earlier claim is the likeliest one to shrink.
    const Queue* largest = nullptr;
    const auto total = [](const Queue& queue) { return queue.count * core->buffers[queue.first].size; };
    for (const Queue& queue : core->queues) {
        if (queue.count > 0 && memory_of(queue.position) == memory.kind &&
            (!largest || total(queue) > total(*largest)))
            largest = &queue;
    }
    overflow.place("largest", largest ? largest->made_at : 0)
        .number("largest_bytes", largest ? total(*largest) : 0)
        .report();
    return false;
}

uint32_t claim(const Call& call, LocalMemory& memory, uint64_t count, uint64_t bytes, Pool* pool) {
    if (!has_room(call, memory, count, bytes, pool)) stop_core();
    uint32_t& next = pool ? pool->next : memory.claimed;
    const uint32_t address = next;
    next += count * bytes;
    memory.prepare(next);
    return address;
}

// TSCM grows down from the top of L1, and each vector core of the block has its own part.
uint32_t claim_tscm(const Call& call, LocalMemory& l1, uint64_t count, uint64_t bytes) {
    const uint64_t parts = core->kind == CoreKind::Vector ? request.vectors_per_block : 1;
    l1.claimed = claim(call, l1, parts * count, bytes, nullptr);  // Only to see that there is room.
    core->tscm_bytes += parts * count * bytes;
    l1.prepare(l1.size);
    return l1.size - core->tscm_bytes + core->sub_block % parts * count * bytes;
}

}  // namespace

void open_pipe(const Call& call, void* pipe) {
    Core& running = running_core(call);
    if (running.pipe == pipe) return;
    // A kernel may declare several operator objects, each with a TPipe, and use only one of them.
    if (running.pipe != nullptr && !running.queues.empty())
        Fault("pipe/second", call).place("first", running.pipe_made_at).report();
    running.pipe = pipe;
    running.pipe_made_at = site_id(call);
}

void close_pipe(const Call& call, void* pipe, bool barrier) {
    if (core == nullptr || running_core(call).pipe != pipe) return;
    core->pipe = nullptr;
    if (barrier) core->drain(site_id(call));
    forget_buffers(*core);
}

void reset_pipe(const Call& call) {
    running_core(call).drain(site_id(call));
    forget_buffers(*core);
}

void* open_pipe_address() { return core ? core->pipe : nullptr; }

QueueId init_buffer(const Call& call, Route route, int32_t depth, int64_t count, int64_t bytes, Pool* pool) {
    const Issuing issuing(call, Op::InitBuffer);
    Core& running = running_core(call);
    const SiteId site = site_id(call);
    const TPosition position =
        memory_of(route.to) == Hardware::GM || route.to == TPosition::CO2 ? route.from : route.to;
    LocalMemory& memory = running.memory(memory_of(position));
    if (count <= 0 || count > 255) Fault("pipe/buffer-count", site).number("count", count).stop();
    if (pool == nullptr && running.buffers.size() + count > kMostBuffers)
        Fault("pipe/too-many-buffers", site).number("most", kMostBuffers).report();
    if (running.buffers.size() + count > INT16_MAX)
        Fault("pipe/too-many-buffers", site).number("most", kMostBuffers).stop();
    const uint64_t size = round_up(static_cast<uint32_t>(bytes), kBlock);
    const auto [producer, consumer] = pipes_of(route);
    const auto index = static_cast<int32_t>(running.queues.size());
    owners[&running].resize(index);
    owners[&running].push_back({pool, false});
    // A device does not check. The buffer, and each one after it, does harm only when it is used.
    const auto is_beyond = [&](const Queue& queue) {
        return queue.first == kNoRoom && memory_of(queue.position) == memory.kind;
    };
    if (pool == nullptr && position != TPosition::TSCM &&
        (std::any_of(running.queues.begin(), running.queues.end(), is_beyond) ||
         !has_room(call, memory, count, size, pool))) {
        running.queues.push_back({position, producer, consumer, depth, kNoRoom, 0, site});
        return {index, running.pipe_life};
    }
    const uint32_t address = position == TPosition::TSCM && pool == nullptr
                                 ? claim_tscm(call, memory, count, size)
                                 : claim(call, memory, count, size, pool);
    mark_unwritten(memory, address, pool ? 0 : count * size, undefined_tag(UndefinedOrigin::Unwritten, site));

    running.queues.push_back({position, producer, consumer, depth,
                              static_cast<int32_t>(running.buffers.size()), static_cast<int32_t>(count),
                              site});
    for (int64_t i = 0; i < count; ++i) {
        Buffer& buffer = running.buffers.emplace_back();
        buffer.address = address + i * size;
        buffer.size = size;
        buffer.queue = index;
        buffer.state = depth < 0 ? Buffer::State::Allocated : Buffer::State::Free;
        mark_buffer(site, buffer);
    }
    return {index, running.pipe_life};
}

void place_buffer(const Call& call, QueueId& id, Route route, int32_t depth, int64_t count, Pool& pool,
                  uint32_t index, uint32_t address, uint32_t bytes) {
    const uint32_t next = std::exchange(pool.next, address);
    if (index == 0) {
        id = init_buffer(call, route, depth, count, bytes, &pool);
    } else {
        if (id.index < 0 || id.pipe != running_core(call).pipe_life ||
            static_cast<size_t>(id.index) >= core->queues.size() || index >= count)
            Fault("queue/no-buffer", call).stop();
        const Queue& queue = core->queues[id.index];
        Buffer& buffer = core->buffers[queue.first + index];
        buffer.size = round_up(bytes, kBlock);
        buffer.address = claim(call, core->memory(memory_of(queue.position)), 1, buffer.size, &pool);
    }
    pool.next = next;
}

Pool init_pool(const Call& call, TPosition position, int64_t bytes, Pool* parent, const Pool* shared) {
    const auto size = static_cast<uint32_t>(round_up(static_cast<uint32_t>(bytes), kBlock));
    Pool borrowed = shared ? Pool{shared->begin, shared->end, shared->begin} : Pool{};
    const uint32_t begin =
        claim(call, running_core(call).memory(memory_of(position)), 1, size, shared ? &borrowed : parent);
    return {begin, begin + size, begin};
}

void reset_pool(const Call& call, TPosition position, Pool& pool) {
    Core& running = running_core(call);
    running.drain(site_id(call));
    for (Buffer& buffer : running.buffers) {
        if (memory_of(running.queues[buffer.queue].position) == memory_of(position) &&
            buffer.address >= pool.begin && buffer.address < pool.end) {
            await_buffer(site_id(call), buffer);
        }
    }
    pool.next = pool.begin;
    // A kernel may set a pool up again in every round of a loop, so its queues must not pile up.
    std::vector<Owner>& made_by = owners[&running];
    for (Owner& owner : made_by) owner.was_reset |= owner.pool == &pool;
    while (!running.queues.empty() && made_by[running.queues.size() - 1].was_reset) {
        running.buffers.resize(running.queues.back().first);
        running.queues.pop_back();
    }
}

}  // namespace ascendlab
