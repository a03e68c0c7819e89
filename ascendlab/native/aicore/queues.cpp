// A queue is two flags for each buffer: one from EnQue to DeQue, and one from FreeTensor to the next
// AllocTensor.
#include "queues.h"

#include <cstring>

#include "cube/relay.h"
#include "request.h"
#include "scheduler.h"

namespace ascendlab {
namespace {

using State = Buffer::State;

Queue& queue_of(const Call& call, QueueId id) {
    Core& running = running_core(call);
    if (id.index < 0) Fault("queue/no-buffer", call).stop();
    if (id.pipe != running.pipe_life || static_cast<size_t>(id.index) >= running.queues.size())
        Fault("queue/pipe-gone", call).stop();
    if (const Queue& queue = running.queues[id.index]; queue.first == kNoRoom) {
        if (memory_of(queue.position) == Hardware::GM)
            Fault("memory/buffer-in-global", queue.made_at).place("user", site_id(call)).report();
        stop_core();
    }
    return running.queues[id.index];
}

Buffer& buffer_of(const Call& call, QueueId id, const Local& tensor) {
    if (tensor.made_at == 0) Fault("tensor/unset", call).number("argument", 0).stop();
    const bool known = tensor.buffer >= 0 && static_cast<size_t>(tensor.buffer) < core->buffers.size();
    if (!known || core->buffers[tensor.buffer].queue != id.index)
        Fault("queue/foreign", call).place("made", tensor.made_at).number("argument", 0).stop();
    return core->buffers[tensor.buffer];
}

Local tensor_of(const Queue& queue, int32_t index, SiteId site) {
    const Buffer& buffer = core->buffers[index];
    return {buffer.address,
            buffer.size,
            buffer.address,
            buffer.address + buffer.size,
            static_cast<int16_t>(index),
            site,
            0,
            queue.position};
}

void name_buffer(Event& event, const Buffer& buffer) {
    event.memories[0] = memory_of(core->queues[buffer.queue].position);
    event.ranges[0] = {buffer.address, buffer.size, 0};
    event.size = buffer.queue;
}

int first_free_id(uint8_t used) { return used == 0xFF ? -1 : __builtin_ctz(~used); }

void signal_buffer(SiteId site, Buffer& buffer, pipe_t setter, pipe_t waiter) {
    if (!core->has_pipe(setter) || !core->has_pipe(waiter)) return;
    uint8_t& used = core->event_ids[setter][waiter];
    const int id = first_free_id(used);
    if (id < 0)
        Fault("queue/no-event-id", site)
            .text("setter", pipe_name(setter))
            .text("waiter", pipe_name(waiter))
            .stop();
    used |= 1 << id;
    buffer.signal = core->signal(site, setter);
    name_buffer(last_event(), buffer);
    buffer.holds_event = true;
    buffer.event_id = id;
    buffer.setter = setter;
    buffer.waiter = waiter;
}

}  // namespace

std::pair<pipe_t, pipe_t> pipes_of(Route route) {
    const Hardware from = memory_of(route.from), to = memory_of(route.to);
    switch (from) {
        case Hardware::GM:
            return {PIPE_MTE2, to == Hardware::UB ? PIPE_V : to == Hardware::L1 ? PIPE_MTE1 : PIPE_M};
        case Hardware::L1:
            return {PIPE_MTE1, to == Hardware::UB ? PIPE_V : to == Hardware::FIXBUF ? PIPE_FIX : PIPE_M};
        case Hardware::L0C: return {PIPE_M, architecture().cube_results_pass_through_ub ? PIPE_V : PIPE_FIX};
        default:
            if (to == Hardware::UB) return {PIPE_MTE2, PIPE_MTE3};
            if (to == Hardware::L1) return {PIPE_MTE3, PIPE_MTE1};
            return {PIPE_V, to == Hardware::GM ? PIPE_MTE3 : PIPE_V};
    }
}

void mark_buffer(SiteId site, const Buffer& buffer) {
    name_buffer(new_event(site, PIPE_S, EventKind::Mark), buffer);
}

void await_buffer(SiteId site, Buffer& buffer) {
    if (!buffer.holds_event) return;
    buffer.holds_event = false;
    release_event_id(buffer.setter, buffer.waiter, buffer.event_id);
    core->wait(site, buffer.waiter, buffer.signal);
    name_buffer(last_event(), buffer);
}

Local alloc_tensor(const Call& call, QueueId id) {
    const Issuing issuing(call, Op::AllocTensor);
    Queue& queue = queue_of(call, id);
    const SiteId site = site_id(call);
    for (int32_t tried = 0; tried < queue.count; ++tried) {
        const int32_t index = queue.first + queue.cursor;
        queue.cursor = queue.cursor + 1 == queue.count ? 0 : queue.cursor + 1;
        Buffer& buffer = core->buffers[index];
        if (buffer.state != State::Free) continue;
        if (buffer.holds_event)
            await_buffer(site, buffer);
        else
            mark_buffer(site, buffer);
        buffer.state = State::Allocated;
        buffer.allocated_at = buffer.changed_at = site;
        mark_unwritten(core->memory(memory_of(queue.position)), buffer.address, buffer.size,
                       undefined_tag(UndefinedOrigin::Unwritten, site));
        return tensor_of(queue, index, site);
    }
    const Buffer& oldest = core->buffers[queue.first + queue.cursor];
    const char* code = oldest.state == State::Dequeued   ? "queue/not-freed"
                       : oldest.state == State::Enqueued ? "queue/not-dequeued"
                                                         : "queue/not-passed-on";
    Fault(code, site)
        .place("held", oldest.changed_at)
        .place("sized", queue.made_at)
        .number("count", queue.count)
        .stop();
}

void free_tensor(const Call& call, QueueId id, const Local& tensor) {
    const Issuing issuing(call, Op::FreeTensor);
    Queue& queue = queue_of(call, id);
    Buffer& buffer = buffer_of(call, id, tensor);
    const SiteId site = site_id(call);
    if (buffer.state == State::Free)
        return Fault("queue/double-free", site)
            .place("freed", buffer.changed_at)
            .number("argument", 0)
            .report();
    if (buffer.state == State::Enqueued)
        Fault("queue/freed-in-queue", site).place("enqueued", buffer.changed_at).number("argument", 0).stop();
    // A buffer that was passed along another route goes back along that one.
    const bool passed =
        buffer.state == State::Dequeued && core->has_pipe(queue.producer) && core->has_pipe(queue.consumer);
    signal_buffer(site, buffer, passed ? buffer.waiter : queue.consumer, queue.producer);
    buffer.state = State::Free;
    buffer.changed_at = site;
}

void enqueue(const Call& call, QueueId id, const Local& tensor, const Route* route) {
    const Issuing issuing(call, Op::EnQue);
    Queue& queue = queue_of(call, id);
    Buffer& buffer = buffer_of(call, id, tensor);
    const SiteId site = site_id(call);
    if (buffer.state == State::Free)
        Fault("tensor/freed", site).place("freed", buffer.changed_at).number("argument", 0).stop();
    if (buffer.state == State::Enqueued)
        Fault("queue/enqueued-twice", site).place("enqueued", buffer.changed_at).number("argument", 0).stop();
    if (queue.depth > 0 && static_cast<int32_t>(queue.waiting.size()) >= queue.depth) {
        Fault("queue/full", site)
            .place("enqueued", core->buffers[queue.waiting.front()].changed_at)
            .number("depth", queue.depth)
            .report();
    }
    const auto [setter, waiter] = route ? pipes_of(*route) : std::pair(queue.producer, queue.consumer);
    signal_buffer(site, buffer, setter, waiter);
    buffer.state = State::Enqueued;
    buffer.changed_at = site;
    queue.waiting.push_back(tensor.buffer);
}

Local dequeue(const Call& call, QueueId id) {
    const Issuing issuing(call, Op::DeQue);
    Queue& queue = queue_of(call, id);
    const SiteId site = site_id(call);
    if (queue.waiting.empty()) {
        SiteId allocated = 0;
        for (int32_t i = queue.first; i < queue.first + queue.count; ++i) {
            if (core->buffers[i].state == State::Allocated) allocated = core->buffers[i].allocated_at;
        }
        Fault("queue/empty", site).place("allocated", allocated).stop();
    }
    const int32_t index = queue.waiting.front();
    queue.waiting.pop_front();
    Buffer& buffer = core->buffers[index];
    await_buffer(site, buffer);
    buffer.state = State::Dequeued;
    buffer.changed_at = site;
    return tensor_of(queue, index, site);
}

Local buffer_tensor(const Call& call, QueueId id, int64_t offset, int64_t bytes) {
    const Queue& queue = queue_of(call, id);
    Local tensor = tensor_of(queue, queue.first, site_id(call));
    if (bytes >= 0 && offset + bytes > tensor.size) {
        Fault("tensor/beyond-buffer", call)
            .place("sized", queue.made_at)
            .number("offset", offset)
            .number("bytes", bytes)
            .number("size", tensor.size)
            .report();
    }
    tensor.address += offset;
    if (bytes >= 0) tensor.size = bytes;
    return tensor;
}

QueueCounts queue_counts(const Call& call, QueueId id) {
    const Queue& queue = queue_of(call, id);
    const auto first = core->buffers.begin() + queue.first;
    const auto idle = std::count_if(first, first + queue.count,
                                    [](const Buffer& buffer) { return buffer.state == State::Free; });
    return {static_cast<int32_t>(queue.waiting.size()), static_cast<int32_t>(idle)};
}

void free_all_events(const Call& call, QueueId id) {
    const Queue& queue = queue_of(call, id);
    for (int32_t i = queue.first; i < queue.first + queue.count; ++i) {
        if (core->buffers[i].state == State::Free) await_buffer(site_id(call), core->buffers[i]);
    }
}

int take_event_id(const Call& call, pipe_t from, pipe_t to, bool reserve) {
    uint8_t& used = running_core(call).event_ids[from % kPipes][to % kPipes];
    const int id = first_free_id(used);
    if (id < 0)
        Fault("queue/no-event-id", call).text("setter", pipe_name(from)).text("waiter", pipe_name(to)).stop();
    if (reserve) used |= 1 << id;
    return id;
}

void release_event_id(pipe_t from, pipe_t to, int id) {
    if (core != nullptr) core->event_ids[from % kPipes][to % kPipes] &= ~(1 << (id & 7));
}

}  // namespace ascendlab
