#include "thread_races.h"

#include <array>
#include <cstring>
#include <map>

#include "../watchdog.h"

namespace ascendlab::simt {

// For each element of a memory: its last plain store, and two other accesses since then.
class Shadow {
public:
    static constexpr uint64_t kPage = 1024;
    struct Page {
        Touch* at(int plane, uint64_t cell) { return planes[plane].empty() ? nullptr : &planes[plane][cell]; }
        Touch& made(int plane, uint64_t cell) {
            if (planes[plane].empty()) planes[plane].resize(kPage >> shift);
            return planes[plane][cell];
        }
        void refine(int finer);

        int shift = 4;  // An element is as large as the smallest access to the page.
        std::vector<Touch> planes[3];
    };
    Page& page(uint64_t offset) {
        if (offset / kPage >= pages_.size()) pages_.resize(std::max(offset / kPage + 1, 2 * pages_.size()));
        return pages_[offset / kPage];
    }

private:
    std::vector<Page> pages_;
};

void Shadow::Page::refine(int finer) {
    for (std::vector<Touch>& plane : planes) {
        std::vector<Touch> cells(plane.size() << (shift - finer));
        for (size_t i = 0; i < cells.size(); ++i) cells[i] = plane[i >> (shift - finer)];
        plane = std::move(cells);
    }
    shift = finer;
}

namespace {

constexpr uint32_t kWarp = 32;

// The threads that one core has run, from their start to their end.
struct Run {
    uint32_t block, core, instruction;
    // Accesses before these ticks have a fence behind them: of all threads, and of each for the block and the
    // grid.
    uint32_t all_published = 0;
    std::array<std::vector<uint32_t>, 2> published = {};
};

std::vector<Run> runs;
std::vector<uint32_t> run_of_tick(1);
std::map<const uint8_t*, Shadow> shadows;
std::map<SiteId, const uint8_t*> first_repeated;

bool are_volatile_data(const Touch& one, const Touch& other) {
    const auto [lesser, greater] = std::minmax<AccessKind>({one.kind, other.kind});
    return lesser >= AccessKind::FreshRead && greater == AccessKind::FreshData;
}

bool are_meant_to_meet(const Touch& one, const Touch& other) {
    if (are_volatile_data(one, other)) return one.thread / kWarp == other.thread / kWarp;
    const auto [lesser, greater] = std::minmax<AccessKind>({one.kind, other.kind});
    return lesser >= AccessKind::Signal && greater > AccessKind::Signal;
}

const char* action(const Touch& touch) { return writes(touch.kind) ? "writes" : "reads"; }

}  // namespace

Fault about(const char* code, const Stream& stream, const uint8_t* address, uint32_t size) {
    Fault fault(code, stream.site);
    if (stream.allocation != nullptr)
        fault.number("allocation", stream.allocation->index);
    else
        fault.number("array", stream.tensor.made_at);
    return fault.number("offset", address - stream.begin)
        .number("bytes", size)
        .number("size", stream.end - stream.begin);
}

void RaceFinder::begin(uint32_t instruction) {
    run_ = runs.size();
    runs.push_back({block_, core->index, instruction});
    pass_barrier();
}

uint32_t RaceFinder::tick() {
    run_of_tick.push_back(run_);
    return now_ = run_of_tick.size() - 1;
}

void RaceFinder::fence(uint32_t thread, ThreadClock& clock, bool across_blocks) {
    Run& run = runs[run_];
    tick();
    clock.has_just_fenced = true;
    if (across_blocks) run.all_published = barrier_;
    for (int scope = 0; scope <= across_blocks; ++scope) {
        std::vector<uint32_t>& published = run.published[scope];
        published.resize(round_up(threads_, kWarp));
        for (uint32_t lane = thread / kWarp * kWarp, end = lane + kWarp; lane < end; ++lane)
            published[lane] = std::max(published[lane], lane == thread ? now_ : clock.met_warp);
    }
}

bool RaceFinder::is_ordered(const Touch& earlier, uint32_t thread, const ThreadClock& clock,
                            bool in_ub) const {
    const bool is_of_this_run = run_of_tick[earlier.tick] == run_;
    const Run& run = runs[run_of_tick[earlier.tick]];
    if (is_of_this_run) {
        if (earlier.thread == thread || earlier.tick < barrier_ ||
            (earlier.thread / kWarp == thread / kWarp && earlier.tick < clock.met_warp))
            return true;
    } else if (const PipeTimes* known = core->clocks[PIPE_V].of_core(run.core);
               in_ub || run.core == core->index ||
               (known != nullptr && known->at[PIPE_V] >= run.instruction)) {
        return true;
    }
    // Which word it looked at is not followed: any look after the fence counts.
    const std::vector<uint32_t>& published = run.published[!is_of_this_run];
    return earlier.tick < clock.acquired && !published.empty() &&
           earlier.tick < std::max(published[earlier.thread], run.all_published);
}

// `repeats` says that the same line last stored there, so that this store may well change nothing.
void RaceFinder::judge(const Stream& stream, uint8_t* address, uint32_t size, const Touch& now,
                       const Touch& earlier, bool repeats) {
    const uint32_t other_block = runs[run_of_tick[earlier.tick]].block;
    const auto fault = [&](const char* code) {
        return Fault(about(code, stream, address, size)
                         .place("earlier", earlier.site)
                         .number("other_thread", earlier.thread)
                         .number("other_block", other_block)
                         .text("action", action(now))
                         .text("other_action", action(earlier)));
    };
    const auto [lesser, greater] = std::minmax<AccessKind>({now.kind, earlier.kind});
    const bool is_look = lesser == AccessKind::Read && greater == AccessKind::Contest;
    const char* code = is_look                           ? "threads/race-look"
                       : are_volatile_data(now, earlier) ? "threads/race-volatile"
                       : writes(now.kind) && writes(earlier.kind) && greater <= AccessKind::Signal
                           ? "threads/race-writes"
                       : other_block != block_            ? "threads/race-blocks"
                       : greater >= AccessKind::FreshRead ? "threads/race-atomic"
                                                          : "threads/race";
    if (is_look && now.kind == AccessKind::Read) {
        settle();
        doubt_ = {fault(code), {}, address, ""};
    } else if (repeats) {
        if (doubt_ && doubt_->address == address) return;
        settle();
        doubt_ = {fault(code), {}, address, {reinterpret_cast<char*>(address), size}};
        // A line that stores to one element only is setting a flag.
        const bool is_a_flag = first_repeated.try_emplace(now.site, address).first->second == address;
        if (other_block != block_ && !is_a_flag) doubt_->if_unchanged = fault("threads/same-data");
    } else {
        fault(code).report();
        explains_the_rest |= !is_look;
    }
}

void RaceFinder::settle_doubt() {
    const Doubt& doubt = *doubt_;
    if (doubt.before.empty() || std::memcmp(doubt.address, doubt.before.data(), doubt.before.size()) != 0)
        doubt.fault.report();
    else if (doubt.if_unchanged && !explains_the_rest)
        doubt.if_unchanged->report();
    doubt_.reset();
}

bool RaceFinder::touch(Stream& stream, uint8_t* address, uint32_t size, uint32_t thread, ThreadClock& clock,
                       AccessKind kind) {
    if (doubt_ && writes(kind)) {
        const bool was_only_a_look =
            kind == AccessKind::Contest && doubt_->address == address && doubt_->before.empty();
        was_only_a_look ? doubt_.reset() : settle_doubt();
    }
    if (kind == AccessKind::Write && clock.has_just_fenced) kind = AccessKind::Signal;
    if (kind == AccessKind::Read && std::exchange(clock.has_just_refreshed, false))
        kind = AccessKind::FreshRead;
    if (writes(kind)) clock.has_just_fenced = false;
    if (kind > AccessKind::Signal) clock.acquired = run_of_tick.size();
    if (stream.shadow == nullptr) stream.shadow = &shadows[stream.origin];

    const bool in_ub = stream.allocation == nullptr,
               is_store = kind == AccessKind::Write || kind == AccessKind::Signal;
    const Touch now{now_, stream.site, static_cast<uint16_t>(thread), kind};
    const auto precedes = [&](const Touch& earlier) {
        return earlier.tick == 0 || is_ordered(earlier, thread, clock, in_ub);
    };
    bool was_written = true, is_judged = false;
    for (uint64_t at = address - stream.origin, end = at + size; at < end;) {
        Shadow::Page& page = stream.shadow->page(at);
        if (const int shift = __builtin_ctzll(at | end | 16); shift < page.shift) page.refine(shift);
        const uint64_t cell = at % Shadow::kPage >> page.shift;
        at += 1 << page.shift;

        const Touch* store = page.at(0, cell);
        bool has_writer = false;
        for (int plane = 0; plane < 3; ++plane) {
            const Touch* earlier = page.at(plane, cell);
            if (earlier == nullptr || earlier->tick == 0) continue;
            has_writer |= writes(earlier->kind);
            if (!(writes(kind) || writes(earlier->kind)) || are_meant_to_meet(now, *earlier) ||
                precedes(*earlier) || std::exchange(is_judged, true))
                continue;
            judge(stream, address, size, now, *earlier,
                  is_store && store != nullptr && store->site == now.site);
        }
        was_written &= has_writer;
        if (is_store) {
            if (!has_writer && !in_ub) note_new_output();
            page.made(0, cell) = now;
            for (int plane = 1; plane < 3; ++plane) {
                if (Touch* earlier = page.at(plane, cell)) earlier->tick = 0;
            }
            continue;
        }
        // The first stays until something that follows it can stand for it. The second is the latest.
        Touch& first = page.made(1, cell);
        const bool hides_a_write =
            first.tick != 0 && writes(first.kind) && !writes(kind) && (first.tick >= barrier_ || !in_ub);
        (precedes(first) && !hides_a_write ? first : page.made(2, cell)) = now;
    }
    return was_written;
}

}  // namespace ascendlab::simt
