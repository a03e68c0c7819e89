#include "relay.h"

#include <cstring>

#include "../scheduler.h"
#include "ascendlab/fractal_loads.h"
#include "staging.h"

namespace ascendlab {

bool is_relayed(const Call& call, const Local& dst) {
    return dst.position == TPosition::TSCM && running_core(call).kind == CoreKind::Vector &&
           request.cubes_per_block > 0;
}

Relay::Relay(const Call& call) : sender_(core), site_(site_id(call)) {
    const Signal message = sender_->publish(site_, PIPE_MTE3);
    switch_to(block_cores()[0]);
    core->receive(site_, PIPE_S, message);
    for (pipe_t user : {PIPE_MTE1, PIPE_MTE2}) core->wait(site_, PIPE_MTE2, core->signal(site_, user));
}

Relay::~Relay() {
    core->wait(site_, PIPE_MTE1, core->signal(site_, PIPE_MTE2));
    switch_to(sender_);
}

Global stage(const Call& call, const Local& tensor, int argument, uint64_t bytes,
             std::vector<uint8_t>& space) {
    // As on a device, a tensor that is too short is read on into whatever follows it.
    space.assign(std::max<uint64_t>(bytes, memory_size(Hardware::UB)), 0);
    const Global staged{space.data(), &staging_origin, 0, 0, tensor.type};
    Instruction instruction(call, Op::DataCopyOut);
    instruction.describe(tensor.type, 1, bytes);
    const Operand src = instruction.operand(tensor, {Role::First, argument, bytes, uint32_t(bytes)});
    std::memcpy(instruction.region(staged, {Role::Destination, 0, bytes, uint32_t(bytes)}).data,
                instruction.read(src, 0, bytes), bytes);
    note_copy(space.data(), src.data(), bytes);
    return staged;
}

Delivery::Delivery(Instruction& instruction, const Operand& dst, uint64_t extent, uint32_t sub_block)
    : instruction_(instruction), dst_(dst), pipe_(instruction.pipe) {
    const bool to_cube = core->kind == CoreKind::Vector;
    if (!architecture().cores_share_paths || dst.memory->kind != (to_cube ? Hardware::L1 : Hardware::UB))
        return;
    if (request.cubes_per_block == 0 || sub_block >= request.vectors_per_block) {
        instruction.fault("cube/no-neighbour").text("memory", memory_name(dst.memory->kind)).report();
        return;
    }
    owner_ = block_cores()[to_cube ? 0 : 1 + sub_block];
    dst_.memory = &owner_->memory(dst.memory->kind);
    dst_.memory->prepare(dst.address + extent);
    if (records_flows) record_operand(dst_.data(), extent, dst.argument, true);
    if (to_cube && core->sub_block == 1) pipe_ = PIPE_V;
    number_ = owner_->issue(instruction.site, PIPE_S);
    PipeTimes times;
    times.at[pipe_] = number_;
    core->clocks[instruction.pipe].join(
        {{}, std::make_shared<RemoteTimes>(RemoteTimes{{owner_->index, times}})});
}

void Delivery::write(uint64_t offset, const uint8_t* data, const UndefinedTag* tags, uint64_t bytes) {
    owner_ ? check_and_stamp(offset, data, bytes) : void(instruction_.write(dst_, offset, bytes));
    std::memmove(dst_.data(offset), data, bytes);
    std::memmove(dst_.undefined_tags(offset), tags, bytes);
    note_copy(dst_.data(offset), data, bytes);
}

void Delivery::check_and_stamp(uint64_t offset, const uint8_t* data, uint64_t bytes) {
    LocalMemory& memory = *dst_.memory;
    if (records_flows) record_access(dst_.data(offset), bytes, dst_.tensor->type, true);
    const uint32_t first = (dst_.address + offset) / kBlock,
                   end = ceil_div(dst_.address + offset + bytes, kBlock);
    // The clock of a pipe that nobody uses still stands where the block began.
    PipeTimes known = owner_->clocks[owner_->kind == CoreKind::Cube ? PIPE_V : PIPE_M].own;
    known.join(*core->clocks[instruction_.pipe].of_core(owner_->index));
    for (int other = PIPE_V; other < kPipes; ++other) {
        // Both vector cores often send the same bytes, in either order.
        if (other == pipe_ ||
            (is_neighbours_pipe(*owner_, other) && std::memcmp(data, dst_.data(offset), bytes) == 0))
            continue;
        const uint32_t write = memory.writes[other].later_than(known.at[other], first, end),
                       read = memory.reads[other].later_than(known.at[other], first, end);
        if (write == 0 && read == 0) continue;
        instruction_.fault("race/writes-neighbour")
            .place("earlier", owner_->site_of(std::max(write, read)))
            .number("argument", dst_.argument)
            .text("memory", memory_name(memory.kind))
            .text("pipe", pipe_name(instruction_.pipe))
            .text("other_action", write >= read ? "writes" : "reads")
            .report();
        break;
    }
    memory.users |= 1U << pipe_;
    memory.writes[pipe_].stamp(first, end, number_);
}

void mark_unwritten(LocalMemory& memory, uint32_t address, uint32_t bytes, UndefinedTag tag) {
    bool is_shared = false;
    for (int pipe = PIPE_V; architecture().cores_share_paths && pipe < kPipes; ++pipe)
        is_shared |= (memory.users >> pipe & 1) != 0 && is_neighbours_pipe(*core, pipe);
    if (!is_shared) return void(std::memset(memory.undefined_tags + address, tag, bytes));
    for (uint32_t at = address, block = at / kBlock; at < address + bytes; at += kBlock, ++block) {
        uint32_t latest[2] = {};  // By the core itself, and by a neighbour.
        for (int pipe = PIPE_V; pipe < kPipes; ++pipe) {
            uint32_t& kept = latest[is_neighbours_pipe(*core, pipe)];
            kept = std::max({kept, memory.writes[pipe].later_than(0, block, block + 1),
                             memory.reads[pipe].later_than(0, block, block + 1)});
        }
        if (latest[1] <= latest[0])
            std::memset(memory.undefined_tags + at, tag, std::min(kBlock, address + bytes - at));
    }
}

}  // namespace ascendlab
