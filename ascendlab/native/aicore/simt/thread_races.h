// Races between threads. Each byte remembers who touched it and when, so the order of their turns does not
// matter.
//
// Time is counted in ticks, which all blocks share: a block takes a new one whenever its threads synchronise.
#pragma once

#include <optional>

#include "footprint.h"

namespace ascendlab::simt {

// From `Signal` on, an access may be meant to meet another thread's.
enum class AccessKind : uint8_t {
    Read,
    Write,
    Signal,      // The first plain store after a fence.
    FreshRead,   // Volatile, or past the cache.
    FreshWrite,  // Volatile, or an atomic operation such as an addition.
    FreshData,   // Volatile, in UB, and lane beside lane: these are values, and not a flag.
    Contest  // An atomic operation that threads often precede with a look: a maximum, or a compare-and-swap.
};
constexpr bool writes(AccessKind kind) { return kind != AccessKind::Read && kind != AccessKind::FreshRead; }

struct ThreadClock {
    uint32_t met_warp = 0;  // When it last made a call together with other lanes.
    uint32_t acquired = 0;  // When it last looked at what others had published.
    bool has_just_fenced = false, has_just_refreshed = false;
};

struct Touch {
    uint32_t tick;  // 0 for none.
    SiteId site;
    uint16_t thread : 12;
    AccessKind kind : 3;
};

class RaceFinder {
public:
    RaceFinder(uint32_t threads, uint32_t block) : threads_(threads), block_(block) {}
    // `instruction` is the core's number for the start of these threads.
    void begin(uint32_t instruction);
    uint32_t tick();
    void pass_barrier() { barrier_ = tick(); }
    void fence(uint32_t thread, ThreadClock&, bool across_blocks);

    // Whether any thread of the launch had written there.
    bool touch(Stream&, uint8_t* address, uint32_t size, uint32_t thread, ThreadClock&, AccessKind);
    // Judges what had to wait for the running thread's next step.
    void settle() {
        if (doubt_) settle_doubt();
    }

    // A mistake has been reported that leaves memory unwritten.
    bool explains_the_rest = false;

private:
    struct Doubt {
        Fault fault;
        std::optional<Fault> if_unchanged;
        const uint8_t* address;
        std::string before;  // Empty for a look that an atomic operation may follow.
    };
    bool is_ordered(const Touch& earlier, uint32_t thread, const ThreadClock&, bool in_ub) const;
    void judge(const Stream&, uint8_t* address, uint32_t size, const Touch& now, const Touch& earlier,
               bool repeats);
    void settle_doubt();

    const uint32_t threads_, block_;
    uint32_t run_ = 0, now_ = 0, barrier_ = 0;
    std::optional<Doubt> doubt_;
};

// Adds the array or allocation, and the element of it.
Fault about(const char* code, const Stream&, const uint8_t* address, uint32_t size);

}  // namespace ascendlab::simt
