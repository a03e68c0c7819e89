// On a chip with separate cores, a vector core reaches L1 only by sending a message to its cube core.
#pragma once

#include "../instruction.h"

namespace ascendlab {

// The same tensor for the cube core, which has none of the vector core's queues.
inline Local for_cube(Local tensor) {
    tensor.buffer = -1;
    return tensor;
}

bool is_relayed(const Call&, const Local& dst);

// While it lives the cube core is running, and is free to write L1.
class Relay {
public:
    explicit Relay(const Call&);
    Relay(const Relay&) = delete;
    ~Relay();

private:
    Core* const sender_;
    const SiteId site_;
};

// Copies the start of a tensor in UB to `space`, which stands for the system's workspace in GM.
Global stage(const Call&, const Local&, int argument, uint64_t bytes, std::vector<uint8_t>& space);

}  // namespace ascendlab
