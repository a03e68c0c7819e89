// Who has read and written each byte of one allocation during a launch, and the races among them.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "clock.h"
#include "sites.h"

namespace ascendlab {

struct Access {
    bool operator==(const Access& other) const {
        return instruction == other.instruction && core == other.core && site == other.site &&
               pipe == other.pipe;
    }
    uint32_t core = 0;
    uint32_t instruction = 0;  // 0 for no access.
    SiteId site = 0;
    uint8_t pipe = 0;
    bool atomic = false;
    bool by_threads = false;  // Races between those are found thread by thread.
};

class GlobalHistory {
public:
    explicit GlobalHistory(int allocation) : allocation_(allocation) {}

    void read(const Access&, uint64_t begin, uint64_t end);
    // `incoming` is the data about to be stored, and `present` the allocation's start.
    void write(const Access&, uint64_t begin, uint64_t end, const uint8_t* incoming, const uint8_t* present);

    bool any_written() const { return any_written_; }
    // Since it was last written.
    bool was_read(uint64_t offset);
    uint64_t bytes_written(uint64_t begin, uint64_t end) const;
    Access writer_of(uint64_t offset) const;
    // Calls `visit(begin, end, writer, was_read_since)` for what has been written, in order.
    template <typename Visit>
    void each_written(Visit visit) const {
        for (const auto& [begin, span] : spans_) {
            if (span.is_written())
                visit(begin, span.end, span.last_writer(), span.readers.each[0].instruction != 0);
        }
    }

private:
    // Accesses that do not race with each other: the latest, and the latest from another core.
    struct Peers {
        bool operator==(const Peers& other) const {
            return each[0] == other.each[0] && each[1] == other.each[1];
        }
        void add(const Access& access) {
            if (each[0].core != access.core) each[1] = each[0];
            each[0] = access;
        }
        Access each[2];
    };
    struct Span {
        bool is_written() const { return writer.instruction != 0 || atomics.each[0].instruction != 0; }
        const Access& last_writer() const {
            return atomics.each[0].instruction != 0 ? atomics.each[0] : writer;
        }
        uint64_t end;
        Access writer = {};
        Peers readers = {};
        Peers atomics = {};
    };
    // Reads of equal size at equal steps.
    struct Reads {
        Access access;
        uint64_t begin, size, step, count;
    };

    template <typename Visit>
    void each_span(uint64_t begin, uint64_t end, Visit);
    void record_read(const Access&, uint64_t begin, uint64_t end);
    void replay_reads();
    void check_peers(const Access& now, bool writes, const Peers&, bool wrote, uint64_t begin,
                     uint64_t end) const;
    void report_race(const Access& now, bool writes, const Access& earlier, bool wrote, uint64_t begin,
                     uint64_t end) const;

    int allocation_;
    bool any_written_ = false;
    bool logging_ = true;
    std::vector<Reads>
        log_;  // Most allocations are only read, so reads are just listed until the first write.
    std::map<uint64_t, Span> spans_;
};

}  // namespace ascendlab
