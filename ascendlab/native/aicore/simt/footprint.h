// What a block's threads have read and written. It goes to the core's checker and trace when they have ended,
// as the accesses of a few instructions.
#pragma once

#include <deque>
#include <vector>

#include "../instruction.h"

namespace ascendlab::simt {

class Shadow;

// The accesses of one place in the source to one array or allocation.
struct Stream {
    struct Range {
        uint64_t begin, end;
    };
    // The same pass of a loop, in one thread after another. As a rule their addresses follow each other.
    struct Pass {
        Range range;
        uint64_t line;
        uint32_t warp;
    };

    bool holds(const uint8_t* address, uint64_t bytes) const {
        return address >= begin && address + bytes <= end;
    }
    DType type() const;
    void close(const Range&);

    SiteId site;
    bool stores, is_atomic;
    uint32_t element_bytes;
    uint8_t *begin, *end;
    uint8_t* origin;         // Of its allocation, or of UB. Offsets count from here.
    Allocation* allocation;  // Null for UB.
    Local tensor;
    Shadow* shadow = nullptr;
    bool read_unwritten = false, overwrites = false;
    uint64_t turn = 0, requests = 0;
    const uint8_t* volatile_address = nullptr;  // Of its last volatile store.
    uint32_t volatile_thread = 0;
    size_t pass = 0, merged = 0;
    std::vector<Pass> passes = {};
    std::vector<Range> ranges = {};
};

class Footprint {
public:
    // The stream of what lies at or nearest to `address`. Null if that is neither in GM nor in UB.
    Stream* stream_for(SiteId, const uint8_t* address, uint32_t size, bool stores, bool is_atomic);
    Stream& stream_at(uintptr_t caller, const uint8_t* address, uint32_t size, bool stores);
    void begin_turn(uint32_t warp) { ++turn_, warp_ = warp; }
    void add(Stream&, uint64_t offset, uint32_t size);

    // How often a warp has asked for a line of memory.
    uint64_t requests() const;
    void trace(bool stores);

private:
    static constexpr size_t kRecent = 256;
    std::deque<Stream> streams_;
    std::pair<uintptr_t, Stream*> recent_[kRecent] = {};
    uint64_t turn_ = 0;
    uint32_t warp_ = 0;
};

}  // namespace ascendlab::simt
