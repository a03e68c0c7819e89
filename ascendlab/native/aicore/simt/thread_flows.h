// For a replay: each value that a thread stores is put down to what it had just read, as for the scalar unit.
#pragma once

#include "footprint.h"

namespace ascendlab::simt {

class ThreadFlows {
public:
    explicit ThreadFlows(uint32_t threads) : threads_(threads) {}

    // A store is announced before it is made, so it is recorded at the thread's next step.
    void access(uint32_t thread, const Stream&, const uint8_t* address, uint32_t size, bool reads,
                bool stores);
    void settle(uint32_t thread);
    // The lanes of a warp call may pass their values to each other.
    void share(uint32_t first, uint32_t lanes);

private:
    struct Reads {
        std::vector<const void*> registers;
        bool were_used = false, had_exception = false;
    };
    struct Store {
        const uint8_t* address = nullptr;
        std::string before;
        DType type = DType::Other;
        SiteId site = 0;
        bool has_waited = false;
    };
    std::vector<Reads> threads_;
    Store pending_;
};

}  // namespace ascendlab::simt
