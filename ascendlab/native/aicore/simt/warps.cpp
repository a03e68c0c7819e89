// Barriers, fences and the calls that the lanes of a warp make together.
#include "../watchdog.h"
#include "ascendlab/simt/library.h"
#include "thread_block.h"

namespace ascendlab::simt {
namespace {

constexpr uint64_t kLeftovers = 0x5C5C5C5C5C5C5C5C;  // As in unwritten memory.

ThreadBlock& meet(const Call& call, Thread::State state, uint64_t value) {
    ThreadBlock& block = running_block(call);
    const SiteId site = site_id(call);
    watch(site);
    block.thread().offered = value;
    block.wait(state, site);
    return block;
}

bool is_width(int64_t threads) { return threads > 0 && threads <= kWarp && (threads & (threads - 1)) == 0; }

}  // namespace

void barrier(const Call& call) { meet(call, Thread::State::AtBarrier, 0); }

void fence(const Call& call, bool across_blocks) {
    ThreadBlock& block = running_block(call);
    block.races.fence(block.rank, block.thread().clock, across_blocks);
}

uint32_t thread_rank() { return static_cast<ThreadBlock*>(core->threads)->rank; }

uint64_t clock(Site site) {
    const Call call{"clock", site};
    Fault("threads/clock", call).report();
    return running_block(call).operations_so_far();
}

uint32_t ballot(const Call& call, bool predicate) {
    const ThreadBlock& block = meet(call, Thread::State::InWarpCall, predicate);
    uint32_t votes = 0;
    for (uint32_t lane = 0; lane < kWarp; ++lane) votes |= uint32_t(block.offered[lane] & 1) << lane;
    return votes & block.active_lanes;
}

uint64_t from_lane(const Call& call, uint64_t value, uint32_t lane) {
    const ThreadBlock& block = meet(call, Thread::State::InWarpCall, value);
    if ((block.active_lanes >> lane & 1) != 0) return block.offered[lane];
    const uint32_t other = block.rank / kWarp * kWarp + lane;
    Fault(other < block.count ? "threads/inactive-lane" : "threads/absent-lane", call)
        .number("other_thread", other)
        .number("lane", lane)
        .number("threads", block.count)
        .report();
    return kLeftovers;
}

uint64_t shuffle(const Call& call, Shuffle kind, uint64_t value, int64_t parameter, int32_t width) {
    ThreadBlock& block = running_block(call);
    if (!is_width(width)) block.fail(Fault("threads/width", call).number("width", width));
    const int64_t lane = block.rank % kWarp, first = lane / width * width;
    int64_t source = kind == Shuffle::Index  ? first + (parameter & (width - 1))
                     : kind == Shuffle::Up   ? lane - parameter
                     : kind == Shuffle::Down ? lane + parameter
                                             : lane ^ (parameter & (kWarp - 1));
    // Only an exclusive or can reach into an earlier group.
    if (source >= first + width || (source < first && kind != Shuffle::Xor)) source = lane;
    return from_lane(call, value, source);
}

uint64_t reduce(const Call& call, Update kind, DType type, uint64_t value) {
    constexpr TypeSet kAllowed{DType::Int32, DType::UInt32, DType::Half, DType::Float};
    if (!kAllowed.has(type)) {
        const std::string names = kAllowed.names();
        running_block(call).fail(
            Fault("unsupported/type", call).text("type", type_name(type)).text("allowed", names.c_str()));
    }
    ThreadBlock& block = meet(call, Thread::State::InWarpCall, value);
    // The first lane to go on does the work for all, as a tree of pairs.
    const uint32_t first = __builtin_ctz(block.active_lanes);
    uint32_t lanes = block.rank % kWarp == first ? block.active_lanes : 0;
    for (uint32_t step = 1; step < kWarp && lanes != 0; step *= 2) {
        for (uint32_t lane = 0; lane < kWarp; lane += 2 * step) {
            if ((lanes >> (lane + step) & 1) == 0) continue;
            uint64_t& total = block.offered[lane];
            const uint64_t other = block.offered[lane + step];
            total = (lanes >> lane & 1) != 0 ? combine(kind, type, bits_in(type) / 8, total, other) : other;
            lanes |= 1U << lane;
        }
    }
    return block.offered[0];
}

void check_tile_size(const Call& call, uint32_t size) {
    if (!is_width(size)) running_block(call).fail(Fault("threads/width", call).number("width", size));
}

}  // namespace ascendlab::simt
