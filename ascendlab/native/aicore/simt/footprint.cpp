#include "footprint.h"

#include "../raw_access.h"
#include "../scheduler.h"

namespace ascendlab::simt {
namespace {

constexpr uint64_t kLine = 128;  // What the cache of threads fetches from GM at once.
constexpr size_t kMostPasses = 1 << 14, kMostEvents = 16, kMostApart = 64;

void merge(std::vector<Stream::Range>& ranges) {
    const auto earlier = [](const Stream::Range& one, const Stream::Range& other) {
        return one.begin < other.begin;
    };
    if (!std::is_sorted(ranges.begin(), ranges.end(), earlier))
        std::sort(ranges.begin(), ranges.end(), earlier);
    size_t kept = 0;
    for (const Stream::Range& range : ranges) {
        if (kept > 0 && range.begin <= ranges[kept - 1].end)
            ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
        else
            ranges[kept++] = range;
    }
    ranges.resize(kept);
}

// Where each run of ranges with one size and one pitch ends. Scattered ones are taken together.
std::vector<size_t> regular_runs(const std::vector<Stream::Range>& ranges) {
    std::vector<size_t> ends;
    for (size_t first = 0, end = 1; first < ranges.size(); ends.push_back(first = end++)) {
        const auto follows = [&](size_t i) {
            const uint64_t pitch = ranges[first + 1].begin - ranges[first].begin;
            return ranges[i].begin == ranges[i - 1].begin + pitch &&
                   ranges[i].end == ranges[i - 1].end + pitch;
        };
        while (end < ranges.size() && follows(end)) ++end;
    }
    return ends.size() <= kMostEvents ? ends : std::vector<size_t>{ranges.size()};
}

void trace_ranges(const Stream& stream, const Stream::Range* first, const Stream::Range* end) {
    Instruction instruction(call_at(stream.site), stream.is_atomic ? Op::ThreadAtomic
                                                  : stream.stores  ? Op::ThreadStore
                                                                   : Op::ThreadLoad);
    const uint64_t start = first->begin, count = end - first;
    uint64_t bytes = 0;
    for (const Stream::Range* range = first; range != end; ++range) bytes += range->end - range->begin;
    const Use use{stream.stores ? Role::Destination : Role::First, -2, end[-1].end - start,
                  uint32_t(count > 1 ? (end[-1].begin - start) / (count - 1) : bytes)};
    const DType type = stream.type();
    instruction.describe(type, count, bytes / count);
    instruction.event.ranges[2].address = stream.element_bytes;  // The type may be unknown.
    instruction.interleaves = true;
    if (Allocation* allocation = stream.allocation) {
        instruction.region({stream.origin + start, stream.origin + start, 0, 0, type}, use);
        // Races between threads have been judged already. Where there is nothing else, scattered stores count
        // as one writer's, so that the history can join them.
        const bool is_alone = request.threads_x != 0, joins = is_alone && count > kMostApart;
        const Access access{joins ? 0 : core->index,
                            joins ? 1 : instruction.number,
                            stream.site,
                            PIPE_V,
                            stream.is_atomic && !is_alone,
                            true};
        if (joins && stream.stores) note_blocks_interact();
        for (const Stream::Range* range = first; range != end; ++range) {
            const uint8_t* data = stream.origin + range->begin;
            if (stream.stores) {
                allocation->history.write(access, range->begin, range->end, data, stream.origin);
                note_store(*allocation, range->begin, range->end - range->begin, type, data);
            } else if (!is_alone) {
                allocation->history.read(access, range->begin, range->end);
            }
        }
        return;
    }
    Local tensor = stream.tensor;
    tensor.address = start;
    const Operand operand = instruction.operand(tensor, use, Hardware::UB, 1);
    for (const Stream::Range* range = first; range != end; ++range) {
        if (stream.stores)
            instruction.write(operand, range->begin - start, range->end - range->begin);
        else
            instruction.read(operand, range->begin - start, range->end - range->begin);
    }
}

}  // namespace

DType Stream::type() const {
    const DType likely = allocation != nullptr ? allocation->likely_type() : tensor.type;
    return bits_in(likely) > 8 * element_bytes ? DType::Other : likely;
}

void Stream::close(const Range& range) {
    if (!ranges.empty() && range.begin >= ranges.back().begin && range.begin <= ranges.back().end)
        return void(ranges.back().end = std::max(ranges.back().end, range.end));
    ranges.push_back(range);
    if (ranges.size() > 2 * merged + kMostPasses) merge(ranges), merged = ranges.size();
}

Stream* Footprint::stream_for(SiteId site, const uint8_t* address, uint32_t size, bool stores,
                              bool is_atomic) {
    Stream found{site, stores, is_atomic, size, nullptr, nullptr, nullptr, nullptr, {}};
    LocalMemory& ub = core->memory(Hardware::UB);
    if (Allocation* allocation = allocation_near(reinterpret_cast<uint64_t>(address))) {
        found.allocation = allocation;
        found.begin = found.origin = allocation->data();
        found.end = found.begin + (allocation->freed ? 0 : allocation->size);
    } else if (uint64_t(address - ub.data) < 2 * ub.size) {
        found.tensor = exposed_near(ub, address - ub.data, site);
        found.origin = ub.data;
        found.begin = ub.data + found.tensor.begin,
        found.end = found.begin + found.tensor.end - found.tensor.begin;
        ub.prepare(found.tensor.end);
    } else {
        return nullptr;
    }
    for (Stream& known : streams_) {
        if (known.site == site && known.begin == found.begin && known.end == found.end &&
            known.stores == stores)
            return &known;
    }
    if (Allocation* allocation = found.allocation; allocation != nullptr && !allocation->freed) {
        allocation->open();
        // Before the first store, so that a replay has what the allocation held.
        const bool needs_it = is_atomic || allocation->read_by_threads;
        if (stores && !std::exchange(allocation->written_by_threads, true))
            note_store(*allocation, 0, 0, found.type(), needs_it ? nullptr : address);
        allocation->read_by_threads |= !stores;
    }
    return &streams_.emplace_back(std::move(found));
}

Stream& Footprint::stream_at(uintptr_t caller, const uint8_t* address, uint32_t size, bool stores) {
    auto& [known, stream] = recent_[caller % kRecent];
    if (known != caller || !stream->holds(address, size)) {
        const SiteId site = known == caller ? stream->site : pointer_site(caller);
        stream = stream_for(site, address, size, stores, false);
        known = caller;
    }
    return *stream;
}

void Footprint::add(Stream& stream, uint64_t offset, uint32_t size) {
    stream.pass = std::exchange(stream.turn, turn_) == turn_ ? (stream.pass + 1) % kMostPasses : 0;
    if (stream.pass == stream.passes.size()) stream.passes.push_back({{offset, offset}, ~0ULL, 0});
    Stream::Pass& pass = stream.passes[stream.pass];
    // Atomic operations on one line take turns.
    stream.requests += pass.warp != warp_ || pass.line != offset / kLine || stream.is_atomic;
    pass.warp = warp_, pass.line = offset / kLine;
    if (offset < pass.range.begin || offset > pass.range.end)
        stream.close(std::exchange(pass.range, {offset, offset}));
    pass.range.end = std::max(pass.range.end, offset + size);
}

uint64_t Footprint::requests() const {
    uint64_t total = 0;
    for (const Stream& stream : streams_) total += stream.requests;
    return total;
}

void Footprint::trace(bool stores) {
    const bool was_recording = std::exchange(records_flows, false);  // Each thread has recorded its own.
    for (Stream& stream : streams_) {
        if (stream.stores != stores) continue;
        for (const Stream::Pass& pass : stream.passes) stream.close(pass.range);
        merge(stream.ranges);
        size_t first = 0;
        for (const size_t end : regular_runs(stream.ranges))
            trace_ranges(stream, &stream.ranges[std::exchange(first, end)], stream.ranges.data() + end);
    }
    records_flows = was_recording;
}

}  // namespace ascendlab::simt
