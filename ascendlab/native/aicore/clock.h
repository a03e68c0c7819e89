// Happens-before, as vector clocks over the pipes of a core and over other cores.
//
// A core numbers its instructions in program order. A pipe's clock holds, for each pipe, the highest
// number that is sure to have finished before this pipe's next instruction starts.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "ascendlab/prelude.h"

namespace ascendlab {

constexpr int kPipes = PIPE_ALL;
// In a clock: the scalar unit's stores to UB. Unlike its other work, only a flag or a barrier orders them.
constexpr int kScalarStores = kPipes;

struct PipeTimes {
    void join(const PipeTimes& other) {
        for (int pipe = 0; pipe <= kPipes; ++pipe) at[pipe] = std::max(at[pipe], other.at[pipe]);
    }
    uint32_t at[kPipes + 1] = {};
};

// What is known to have finished on other cores, sorted by core. Shared, and never changed once made.
using RemoteTimes = std::vector<std::pair<uint32_t, PipeTimes>>;
using Remote = std::shared_ptr<const RemoteTimes>;

Remote merged(const Remote&, const Remote&);

struct Clock {
    void join(const Clock& other) {
        own.join(other.own);
        if (other.remote != nullptr && other.remote != remote) remote = merged(remote, other.remote);
    }
    const PipeTimes* of_core(uint32_t index) const;

    PipeTimes own;
    Remote remote;
};

// What a flag carries from the pipe that sets it to the pipe that waits. The token pairs them in the trace.
struct Signal {
    Clock clock;
    uint32_t token = 0;
};

const char* pipe_name(int pipe);

}  // namespace ascendlab
