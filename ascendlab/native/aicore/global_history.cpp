#include "global_history.h"

#include <cstring>

#include "core.h"
#include "watchdog.h"

namespace ascendlab {
namespace {

constexpr size_t kLongestLog = 1 << 20;

// Whether `earlier` is sure to have finished before `now`, the running core's access, starts.
bool ordered(const Access& earlier, const Access& now) {
    if (earlier.instruction == 0 || (earlier.by_threads && now.by_threads)) return true;
    const Clock& clock = core->clocks[now.pipe];
    if (earlier.core != now.core) {
        const PipeTimes* times = clock.of_core(earlier.core);
        return times != nullptr && times->at[earlier.pipe] >= earlier.instruction;
    }
    if (earlier.pipe == PIPE_S || earlier.instruction == now.instruction ||
        clock.own.at[earlier.pipe] >= earlier.instruction)
        return true;
    if (now.pipe == PIPE_S) core->scalar_waits_for(now.site, static_cast<pipe_t>(earlier.pipe));
    return now.pipe == PIPE_S;
}

}  // namespace

// Cuts the spans at both ends of the range, fills its gaps, and visits each piece.
template <typename Visit>
void GlobalHistory::each_span(uint64_t begin, uint64_t end, Visit visit) {
    auto next = spans_.empty() || spans_.rbegin()->first < begin ? spans_.end() : spans_.lower_bound(begin);
    if (next != spans_.begin() && std::prev(next)->second.end > begin) {
        Span& straddling = std::prev(next)->second;
        next = spans_.emplace_hint(next, begin, straddling);
        straddling.end = begin;
    }
    for (uint64_t at = begin; at < end;) {
        if (next == spans_.end() || next->first > at) {
            next =
                spans_.emplace_hint(next, at, Span{next == spans_.end() ? end : std::min(end, next->first)});
        } else if (next->second.end > end) {
            spans_.emplace_hint(std::next(next), end, next->second);
            next->second.end = end;
        }
        const auto current = next++;
        Span& span = current->second;
        visit(span, at);
        const uint64_t start = at;
        at = span.end;
        // A scalar loop would otherwise leave a span for each element.
        if (current == spans_.begin()) continue;
        Span& before = std::prev(current)->second;
        if (before.end == start && before.writer == span.writer && before.readers == span.readers &&
            before.atomics == span.atomics) {
            before.end = span.end;
            spans_.erase(current);
        }
    }
}

void GlobalHistory::report_race(const Access& now, bool writes, const Access& earlier, bool wrote,
                                uint64_t begin, uint64_t end) const {
    const bool one_core = earlier.core == now.core;
    // A copy that was rounded up reads a few of its neighbour's bytes, and as a rule discards them.
    const Access& read = writes ? earlier : now;
    const bool fringe = !(writes && wrote) && end - begin < kBlock && read.pipe != PIPE_S &&
                        !is_call_of(read.site, "DataCopyPad");
    const bool overlap = writes && wrote && !earlier.atomic && !now.atomic;
    const char* code = fringe     ? "race/global-fringe"
                       : one_core ? (earlier.pipe == now.pipe ? "race/global-same-pipe" : "race/global-pipes")
                       : overlap  ? "overlap/writes"
                                  : "race/global-cores";
    Fault(code, now.site)
        .place("earlier", earlier.site)
        .number("allocation", allocation_)
        .number("offset", begin)
        .number("bytes", end - begin)
        .number("other_core", earlier.core)
        .text("pipe", pipe_name(now.pipe))
        .text("other_pipe", pipe_name(earlier.pipe))
        .text("action", writes ? "writes" : "reads")
        .text("other_action", wrote ? "writes" : "reads")
        .report();
}

void GlobalHistory::check_peers(const Access& now, bool writes, const Peers& peers, bool wrote,
                                uint64_t begin, uint64_t end) const {
    for (const Access& earlier : peers.each) {
        if (!ordered(earlier, now)) report_race(now, writes, earlier, wrote, begin, end);
    }
}

void GlobalHistory::record_read(const Access& access, uint64_t begin, uint64_t end) {
    each_span(begin, end, [&](Span& span, uint64_t at) {
        if (!ordered(span.writer, access)) report_race(access, false, span.writer, true, at, span.end);
        check_peers(access, false, span.atomics, true, at, span.end);
        span.readers.add(access);
    });
}

void GlobalHistory::replay_reads() {
    for (const Reads& reads : log_) {
        for (uint64_t i = 0, at = reads.begin; i < reads.count; ++i, at += reads.step)
            record_read(reads.access, at, at + reads.size);
    }
    log_ = {};
    logging_ = false;
}

void GlobalHistory::read(const Access& access, uint64_t begin, uint64_t end) {
    if (!logging_) return record_read(access, begin, end);
    if (!log_.empty() && log_.back().access == access && log_.back().size == end - begin) {
        Reads& last = log_.back();
        if (last.count == 1) last.step = begin - last.begin;
        if (begin == last.begin + last.count * last.step) {
            last.count += last.step != 0;
            return;
        }
    }
    log_.push_back({access, begin, end - begin, 0, 1});
    if (log_.size() == kLongestLog) replay_reads();
}

void GlobalHistory::write(const Access& access, uint64_t begin, uint64_t end, const uint8_t* incoming,
                          const uint8_t* present) {
    if (logging_) replay_reads();
    any_written_ = true;
    each_span(begin, end, [&](Span& span, uint64_t at) {
        const Access& writer = span.writer;
        if (!span.is_written()) note_new_output();
        if (!ordered(writer, access)) {
            const bool same_data = !access.atomic && !access.by_threads &&
                                   std::memcmp(incoming + (at - begin), present + at, span.end - at) == 0;
            if (!same_data) {
                report_race(access, true, writer, true, at, span.end);
            } else if (writer.core != access.core) {
                Fault("overlap/same-data", access.site)
                    .place("earlier", writer.site)
                    .number("allocation", allocation_)
                    .number("offset", at)
                    .number("bytes", span.end - at)
                    .number("other_core", writer.core)
                    .report();
            }
        }
        check_peers(access, true, span.readers, false, at, span.end);
        if (access.atomic) return span.atomics.add(access);
        check_peers(access, true, span.atomics, true, at, span.end);
        span = {span.end, access};
    });
}

bool GlobalHistory::was_read(uint64_t offset) {
    if (logging_) replay_reads();
    auto span = spans_.upper_bound(offset);
    return span != spans_.begin() && (--span)->second.end > offset &&
           span->second.readers.each[0].instruction != 0;
}

Access GlobalHistory::writer_of(uint64_t offset) const {
    auto span = spans_.upper_bound(offset);
    return span == spans_.begin() || (--span)->second.end <= offset ? Access{} : span->second.last_writer();
}

uint64_t GlobalHistory::bytes_written(uint64_t begin, uint64_t end) const {
    uint64_t total = 0;
    auto span = spans_.upper_bound(begin);
    if (span != spans_.begin()) --span;
    for (; span != spans_.end() && span->first < end; ++span) {
        if (span->second.is_written() && span->second.end > begin) {
            total += std::min(end, span->second.end) - std::max(begin, span->first);
        }
    }
    return total;
}

}  // namespace ascendlab
