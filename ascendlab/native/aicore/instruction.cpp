// An instruction's life, and its accesses to the core's own memories.
#include "instruction.h"

#include <cstring>

#include "cube/relay.h"
#include "flags.h"
#include "overlap.h"

namespace ascendlab {

Instruction::Instruction(const Call& call, Op op)
    : core(running_core(call)),
      site(site_id(call)),
      op(op),
      pipe(row_of(op).pipe),
      number(core.issue(site, pipe)),
      issuing_(call, op) {
    if (records_flows) begin_flows();
}

Instruction::~Instruction() {
    if (undefined_stores_.bytes > 0) report_undefined();
    for (int source = 1; source < 3 && row_of(op).overlap > Overlap::Lanes && !interleaves; ++source) {
        if (event.memories[0] == Hardware::UB && event.memories[source] == Hardware::UB)
            check_whole_overlap(*this, event.ranges[0], event.ranges[source], arguments_[source]);
    }
    if (records_flows) end_flows(site, op, event.ranges[1]);
    if (!is_traced) return;
    event.core = core.index;
    event.site = site;
    event.pipe = pipe;
    event.opcode = op;
    Event& traced = new_event(site, pipe, EventKind::Work);
    event.operations = traced.operations;
    traced = event;
}

void Instruction::trace(const Use& use, Hardware memory, uint64_t address) {
    if (use.role == Role::Other) return;
    const int slot = static_cast<int>(use.role);
    event.memories[slot] = memory;
    arguments_[slot] = use.argument;
    event.ranges[slot] = {address, static_cast<uint32_t>(use.extent), use.pitch};
}

Operand Instruction::operand(const Local& tensor, const Use& use, Hardware expected, uint32_t alignment) {
    const auto about = [&](const char* code) { return fault(code).number("argument", use.argument); };
    if (tensor.made_at == 0) about("tensor/unset").stop();
    const Hardware kind = memory_of(tensor.position);
    if (expected != Hardware::MAX && kind != expected) {
        about("tensor/wrong-memory")
            .place("made", tensor.made_at)
            .text("memory", memory_name(kind))
            .text("expected", memory_name(expected))
            .stop();
    }
    if (tensor.buffer >= 0 && static_cast<size_t>(tensor.buffer) < core.buffers.size()) {
        const Buffer& buffer = core.buffers[tensor.buffer];
        if (buffer.state == Buffer::State::Free && buffer.address == tensor.begin) {
            about("tensor/freed").place("freed", buffer.changed_at).report();
        }
    }
    if (kind == Hardware::L0C && pipe != PIPE_M) settle_l0c();
    LocalMemory& memory = core.memory(kind);
    const int64_t offset = static_cast<int32_t>(tensor.address - tensor.begin);
    if (offset < 0 || tensor.address + use.extent > tensor.end) {
        Fault overrun = about("tensor/overrun");
        overrun.number("block_len", use.block_len);
        overrun.place("sized", core.sized_at(tensor))
            .text("action", use.role == Role::Destination ? "writes" : "reads")
            .number("offset", offset)
            .number("bytes", use.extent)
            .number("size", tensor.end - tensor.begin)
            .number("element_bits", bits_in(tensor.type));
        if (tensor.address + use.extent > memory.size) overrun.stop();
        overrun.report();
    }
    if (tensor.address % alignment != 0) {
        about("tensor/misaligned")
            .text("memory", memory_name(kind))
            .number("address", tensor.address)
            .number("offset", offset)
            .number("alignment", alignment)
            .number("element_bits", bits_in(tensor.type))
            .stop();
    }
    memory.prepare(tensor.address + use.extent);
    trace(use, kind, tensor.address);
    if (records_flows)
        record_operand(memory.data + tensor.address, use.extent != 0 ? use.extent : tensor.size, use.argument,
                       use.role == Role::Destination);
    return {&memory, tensor.address, use.argument, &tensor};
}

void Instruction::report_race(const Operand& operand, uint32_t earlier, int other_pipe, bool writes,
                              bool wrote) {
    const Local& tensor = *operand.tensor;
    const bool by_neighbour = is_neighbours_pipe(core, other_pipe);
    const char* code = by_neighbour         ? "race/neighbour-wrote"
                       : other_pipe != pipe ? "race/no-queue"
                       : pipe == PIPE_V     ? "race/vector-calls"
                                            : "race/same-pipe";
    if (is_behind_early_wait(static_cast<pipe_t>(other_pipe), earlier)) {
        fault("not-emulated/form")
            .text("form",
                  translatable("work that a `WaitFlag` holds back until later work on the same memory"))
            .stop();
    }
    Fault race = fault(code);
    if (!by_neighbour && other_pipe != pipe && tensor.buffer >= 0 &&
        static_cast<size_t>(tensor.buffer) < core.buffers.size()) {
        const Queue& queue = core.queues[core.buffers[tensor.buffer].queue];
        const bool its_pipes = (queue.producer == pipe && queue.consumer == other_pipe) ||
                               (queue.consumer == pipe && queue.producer == other_pipe);
        if (queue.depth >= 0) {
            race = fault(its_pipes ? "race/queue-skipped" : "race/wrong-queue");
            race.text("producer", pipe_name(queue.producer)).text("consumer", pipe_name(queue.consumer));
        }
    }
    if (other_pipe == PIPE_S) race = fault("race/scalar-store");
    race.place("earlier", core.site_of(earlier))
        .number("argument", operand.argument)
        .text("pipe", pipe_name(pipe))
        .text("other_pipe", pipe_name(other_pipe))
        .text("action", writes ? "writes" : "reads")
        .text("other_action", wrote ? "writes" : "reads")
        .report();
}

// The compiler orders V against V, and the scalar unit against every pipe, except in the C API. Elsewhere
// a scalar access needs no stamp: whatever comes later in the program is issued after it.
void Instruction::access(const Operand& operand, uint64_t offset, uint64_t bytes, bool writes,
                         const uint8_t* incoming) {
    if (bytes == 0) return;
    if (records_flows) record_access(operand.data(offset), bytes, operand.tensor->type, writes);
    LocalMemory& memory = *operand.memory;
    const uint32_t first = (operand.address + offset) / kBlock,
                   end = ceil_div(operand.address + offset + bytes, kBlock);
    PipeTimes& known = core.clocks[pipe].own;
    const bool passes_itself = pipe == PIPE_MTE2 ? writes
                                                 : pipe == PIPE_V && core.c_api.is_running &&
                                                       !architecture().runs_vector_functions &&
                                                       (!writes || row_of(op).reads_destination);
    for (;;) {
        // The latest rival is the one to wait for: that wait usually covers the earlier ones too.
        uint32_t latest = 0;
        int rival = 0;
        bool wrote = false;
        for (uint32_t users = memory.users; users != 0; users &= users - 1) {
            const int other = __builtin_ctz(users);
            if (other == pipe && !passes_itself) continue;
            if (other == PIPE_S && !core.c_api.is_running) continue;
            const uint32_t write = memory.writes[other].later_than(
                known.at[other == PIPE_S ? kScalarStores : other], first, end);
            const uint32_t read =
                writes && other != pipe ? memory.reads[other].later_than(known.at[other], first, end) : 0;
            if (std::max(write, read) <= latest || write == number) continue;
            // Two copies on MTE2 may land in either order, which matters unless they bring the same bytes.
            if (other == pipe && incoming != nullptr &&
                std::memcmp(incoming, operand.data(offset), bytes) == 0)
                continue;
            latest = std::max(write, read);
            rival = other;
            wrote = write >= read;
        }
        if (latest == 0) break;
        if (pipe == PIPE_S && !is_neighbours_pipe(core, rival) &&
            !(core.c_api.is_used && is_call_of(site, "pointer"))) {
            core.scalar_waits_for(site, static_cast<pipe_t>(rival));
            continue;
        }
        report_race(operand, latest, rival, writes, wrote);
        // From here on, as if the missing flag were there, so that one mistake gives one finding.
        known.join(core.clocks[rival].own);
        uint32_t& awaited = known.at[rival == PIPE_S ? kScalarStores : rival];
        awaited = std::max(awaited, latest);
    }
    if (pipe == PIPE_S && !(writes && core.c_api.is_used && is_call_of(site, "pointer"))) return;
    memory.users |= 1U << pipe;
    (writes ? memory.writes : memory.reads)[pipe].stamp(first, end, number);
}

void Instruction::require_type(DType type, TypeSet allowed) {
    if (allowed.has(type)) return;
    if (allowed.empty()) return fault("unsupported/instruction").report();
    Fault refusal =
        fault(architecture().limits_are_doubtful ? "unsupported/type-doubtful" : "unsupported/type");
    const std::string names = allowed.names();
    refusal.text("type", type_name(type)).text("allowed", names.c_str());
    if (type == DType::Other) refusal.stop();
    refusal.report();
}

void Instruction::require(const Limit& limit, int64_t value) const {
    if (value >= limit.low && value <= limit.high && (limit.values == 0 || (limit.values >> value & 1) != 0))
        return;
    fault(limit.values != 0 ? "routine/values" : "routine/range")
        .text("name", limit.parameter)
        .number("value", value)
        .number("low", limit.low)
        .number("high", limit.high)
        .number("values", limit.values)
        .report();
}

void require_instruction(const Call& call, Op op) {
    running_core(call);
    if (!chip_has(op)) Fault("unsupported/instruction", call).report();
}

void note_wrap(Site site, uint64_t given, int bits) {
    if (core != nullptr) core->wrapped[bits > 8] = {site_id({"C++", site}), given};
}

void check_not_wrapped(const Call& call, const char* field, uint64_t value, int bits) {
    const auto [site, given] = core->wrapped[bits > 8];
    if (site == 0 || given % (1U << bits) != value) return;
    Fault("field/wrapped", site)
        .place("user", site_id(call))
        .text("field", field)
        .number("given", given)
        .number("kept", value)
        .number("bits", bits)
        .report();
}

bool skips(const Call& call, CoreKind needed) {
    const Core& running = running_core(call);
    if (running.kind == CoreKind::Both || running.kind == needed) return false;
    if (request.cubes_per_block == 0 || request.vectors_per_block == 0) {
        Fault("unsupported/core-kind", call)
            .text("needed", needed == CoreKind::Cube ? "cube" : "vector")
            .report();
    }
    return true;
}

void require_spare_ub(const Instruction& instruction, uint64_t bytes) {
    const LocalMemory& ub = instruction.core.memory(Hardware::UB);
    if (ub.size - ub.claimed < bytes)
        instruction.fault("memory/no-scratch")
            .number("needed", bytes)
            .number("spare", ub.size - ub.claimed)
            .report();
}

}  // namespace ascendlab
