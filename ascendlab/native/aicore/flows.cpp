#include "flows.h"

#include <unistd.h>

#include <cfenv>
#include <cstring>

#include "core.h"
#include "global_memory.h"
#include "scheduler.h"

namespace ascendlab {
namespace {

// The log is kept in two parts, and the older is dropped when the newer has grown to this.
constexpr size_t kPartBytes = 96 << 20;
constexpr uint64_t kRegisters = 1ULL << 60, kRegisterBytes = 8;
constexpr int kExceptions = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
constexpr int8_t kNoArgument = -128;

struct Part {
    size_t bytes() const {
        return writes.size() * sizeof(FlowWrite) + sources.size() * sizeof(FlowSource) + values.size();
    }
    std::vector<FlowWrite> writes;
    std::vector<FlowSource> sources;
    std::vector<uint8_t> values;
} older, newer;
bool is_whole = true, wrote_watched = false, has_saved = false;

// Of the running instruction.
struct Stretch {
    const uint8_t* data;
    uint64_t bytes;
    DType type;
    int argument = 0;
    bool is_result = false;
};
std::vector<Stretch> operands, stretches[2];  // Those read, and those written.
struct {
    uint32_t rows, columns, pitch;
} shape;
size_t first_write = 0;

// Each value that enters or leaves the scalar unit gets an address that no memory has.
struct Registers {
    uint64_t next = 0, first_read = 0, reads = 0;
    bool was_used = false, had_exception = false;
};
std::map<uint32_t, Registers> registers;

uint64_t number_of(const void* data) { return reinterpret_cast<uint64_t>(data); }
uint32_t element_bytes(DType type) { return std::max(1U, bits_in(type) / 8); }
const void* register_at(uint64_t index) {
    return reinterpret_cast<const void*>(kRegisters + (uint64_t{core->index} << 36) + index * kRegisterBytes);
}

std::pair<Hardware, uint32_t> locate(uint64_t address) {
    if (address - request.memory_base < request.memory_size) return {Hardware::GM, 0};
    for (Core* owner : block_cores()) {
        for (int kind = 1; kind < kMemories; ++kind) {
            const LocalMemory& memory = owner->memory(static_cast<Hardware>(kind));
            if (address - number_of(memory.data) < memory.size)
                return {memory.kind, address - number_of(memory.data)};
        }
    }
    return {Hardware::MAX, 0};
}

FlowWrite& add(const void* data, const void* value, uint64_t bytes, DType type, const Origins& origins,
               Way way) {
    FlowWrite& write = newer.writes.emplace_back();
    write.address = number_of(data);
    write.bytes = bytes;
    write.type = type;
    write.way = way;
    write.argument = kNoArgument;
    write.value = newer.values.size();
    const auto* begin = static_cast<const uint8_t*>(value);
    newer.values.insert(newer.values.end(), begin, begin + bytes);
    write.first_source = newer.sources.size();
    write.sources = origins.size();
    for (const Origin& from : origins) {
        newer.sources.push_back({static_cast<int64_t>(number_of(from.data)), from.count, from.lane_pitch,
                                 from.group, from.group_pitch, from.run, from.run_pitch, from.type,
                                 locate(number_of(from.data)).first, from.operand});
    }
    return write;
}

void summarise(const Stretch& written, bool has_results, const EventRange& first_source) {
    Origins origins;
    const uint64_t count = written.bytes / element_bytes(written.type);
    for (const Stretch& read : has_results ? std::vector<Stretch>{} : stretches[false]) {
        Origin& from = origins.emplace_back(read.data, read.type, origins.size());
        from.all(read.bytes / element_bytes(read.type));
        const bool is_by_rows = shape.rows > 1 &&
                                locate(number_of(read.data)).second == first_source.address &&
                                from.count >= (shape.rows - 1) * shape.pitch + shape.columns;
        const uint64_t lanes = count > (shape.rows - 1) * shape.pitch  ? shape.pitch
                               : is_by_rows && count % shape.rows == 0 ? count / shape.rows
                                                                       : 0;
        if (is_by_rows && lanes != 0)
            from.all(shape.columns).in_groups(lanes, shape.pitch * element_bytes(read.type));
    }
    add(written.data, written.data, written.bytes, written.type, origins, Way::Summarised);
}

void save(const Part& part, off_t& at) {
    const uint64_t lengths[] = {part.writes.size(), part.sources.size(), round_up(part.values.size(), 8)};
    const auto put = [&](const void* data, size_t bytes) {
        if (pwrite(request.flows_fd, data, bytes, at) != static_cast<ssize_t>(bytes)) _exit(70);
        at += bytes;
    };
    put(lengths, sizeof lengths);
    put(part.writes.data(), lengths[0] * sizeof(FlowWrite));
    put(part.sources.data(), lengths[1] * sizeof(FlowSource));
    put(part.values.data(), part.values.size());
    at += lengths[2] - part.values.size();
}

}  // namespace

Origin::Origin(const void* data, DType type, uint8_t operand)
    : data(data), type(type), operand(operand), lane_pitch(element_bytes(type)) {}

void record_result(const void* data, DType type, uint64_t count, const Origins& origins, Way way) {
    if (count > 0) add(data, data, ceil_div(count * bits_in(type), 8), type, origins, way);
}

void record_copy(const void* to, const void* from, uint64_t bytes, Way way) {
    if (newer.writes.size() > first_write) {
        FlowWrite& last = newer.writes.back();
        const auto* begin = static_cast<const uint8_t*>(to);
        // Two copies make one, unless the second reads what the first wrote.
        if (last.way == way && last.type == DType::Other && last.sources == 1 &&
            number_of(to) - last.address == last.bytes &&
            number_of(from) - newer.sources.back().address == last.bytes &&
            (number_of(from) > number_of(to) || number_of(from) + bytes <= number_of(to) - last.bytes)) {
            last.bytes += bytes;
            return static_cast<void>(newer.values.insert(newer.values.end(), begin, begin + bytes));
        }
    }
    record_result(to, DType::Other, bytes, {{from, DType::Other}}, way);
}

const void* record_scalar_read(const void* from, DType type, uint32_t bytes) {
    Registers& own = registers[core->index];
    if (std::exchange(own.was_used, false)) own.first_read = own.next, own.reads = 0;
    own.reads = ++own.next - own.first_read;
    add(register_at(own.next - 1), from, std::min<uint64_t>(bytes, kRegisterBytes), type, {{from, type}},
        Way::Moved);
    return register_at(own.next - 1);
}

Origin record_scalar_use(const void* value, DType type, uint32_t bytes, int argument) {
    Registers& own = registers[core->index];
    Origins reads;
    if (own.reads > 0)
        reads.emplace_back(register_at(own.first_read), DType::Other)
            .all(own.reads)
            .in_runs(1, kRegisterBytes);
    const void* place = register_at(own.next++);
    own.was_used = true;
    const bool is_real = type == DType::Other || is_floating(type);
    add(place, value, std::min<uint64_t>(bytes, kRegisterBytes), type, reads,
        is_real && own.had_exception ? Way::ScalarException : Way::Scalar)
        .argument = argument;
    return Origin(place, type, 3).all(1);
}

void begin_flows() {
    if (std::fetestexcept(kExceptions)) registers[core->index].had_exception = true;
    newer.writes.resize(first_write);  // A fault may have ended the last instruction half-way.
    operands.clear(), stretches[false].clear(), stretches[true].clear();
    shape = {};
}

void record_operand(const void* data, uint64_t bytes, int argument, bool is_result) {
    operands.push_back({static_cast<const uint8_t*>(data), bytes, DType::Other, argument, is_result});
}

void record_access(const void* data, uint64_t bytes, DType type, bool writes) {
    std::vector<Stretch>& all = stretches[writes];
    if (!all.empty() && all.back().data + all.back().bytes == data && all.back().type == type && writes)
        all.back().bytes += bytes;
    else
        all.push_back({static_cast<const uint8_t*>(data), bytes, type});
}

void record_rows(uint32_t rows, uint32_t columns, uint32_t pitch) { shape = {rows, columns, pitch}; }

void end_flows(SiteId site, Op op, const EventRange& first_source) {
    std::vector<FlowWrite>& writes = newer.writes;
    const size_t results_end = writes.size();
    int64_t unexplained = 0;
    for (const Stretch& written : stretches[true]) unexplained += written.bytes;
    for (size_t i = first_write; i < results_end; ++i) {
        const Hardware memory = locate(writes[i].address).first;
        if (memory != Hardware::MAX && memory != Hardware::GM) unexplained -= writes[i].bytes;
    }
    if (unexplained > 0) {
        for (const Stretch& written : stretches[true])
            summarise(written, results_end > first_write, first_source);
        std::rotate(writes.begin() + first_write, writes.begin() + results_end, writes.end());
    }
    for (size_t i = first_write; i < writes.size(); ++i) {
        FlowWrite& write = writes[i];
        std::tie(write.memory, write.offset) = locate(write.address);
        write.core = core->index;
        write.event = core->events;
        write.first_write = first_write;
        write.site = site;
        write.opcode = op;
        wrote_watched |= request.watched - write.address < write.bytes;
        for (const Stretch& operand : operands) {
            const uint64_t into = write.address - number_of(operand.data);
            if (into >= operand.bytes || (write.argument != kNoArgument && !operand.is_result)) continue;
            write.argument = operand.argument;
            write.into = into;
            if (operand.is_result) break;
        }
    }
    first_write = writes.size();
    if (newer.bytes() > kPartBytes) {
        is_whole &= older.writes.empty();
        if (!is_whole) save_flows();
        older = std::exchange(newer, {});
        first_write = 0;
    }
    std::feclearexcept(kExceptions);
}

// A log that is too long is saved when it has the last write to the watched byte, or else from its start.
void save_flows() {
    if (has_saved && !wrote_watched) return;
    const uint8_t head[8] = {is_whole, uint8_t(request.cubes_per_block + request.vectors_per_block)};
    off_t at = pwrite(request.flows_fd, head, sizeof head, 0);
    newer.writes.resize(first_write);
    save(older, at);
    save(newer, at);
    if (ftruncate(request.flows_fd, at) != 0) _exit(70);
    has_saved = true;
    wrote_watched = false;
}

}  // namespace ascendlab
