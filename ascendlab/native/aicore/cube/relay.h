// How the separate cores of a block reach each other's memories: by a message, or by a path of their own.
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

// A write from another core of the block counts as an instruction of the memory's owner, on one of the pipes
// that the owner lacks. Its flags then order it like any other.
inline bool is_neighbours_pipe(const Core& owner, int pipe) {
    return architecture().cores_share_paths &&
           (owner.kind == CoreKind::Cube ? pipe == PIPE_V || pipe == PIPE_MTE3
                                         : pipe == PIPE_FIX || pipe == PIPE_MTE1);
}

// One instruction's writes to a local memory, which may be a neighbour's: a vector core's UB for the cube
// core, and the cube core's L1 for a vector core.
class Delivery {
public:
    Delivery(Instruction&, const Operand& dst, uint64_t extent, uint32_t sub_block);
    void write(uint64_t offset, const uint8_t* data, const UndefinedTag* tags, uint64_t bytes);

private:
    void check_and_stamp(uint64_t offset, const uint8_t* data, uint64_t bytes);

    Instruction& instruction_;
    Operand dst_;
    Core* owner_ = nullptr;  // Null if the memory is the running core's.
    pipe_t pipe_;
    uint32_t number_ = 0;
};

// Tags a buffer that is being handed out, but for what a neighbour has already written and nobody has used.
void mark_unwritten(LocalMemory&, uint32_t address, uint32_t bytes, UndefinedTag);

}  // namespace ascendlab
