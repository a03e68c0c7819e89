// Tensors that no queue hands out, and what a tensor carries besides its data.
#include <cstring>

#include "instruction.h"
#include "raw_access.h"

namespace ascendlab {
namespace {

std::deque<AscendC::ShapeInfo> shapes(1);

}  // namespace

Local static_tensor(const Call& call, TPosition position, uint64_t address, uint64_t bytes) {
    const SiteId site = site_id(call);
    LocalMemory& memory = running_core(call).memory(memory_of(position));
    // On a device GetPhyAddr gives such an address. Here it gives a pointer, which was cut to 32 bits.
    if (const uint32_t offset = address - reinterpret_cast<uint64_t>(memory.data);
        address >= memory.size && offset < memory.size)
        address = offset;
    if (bytes == kRestOfMemory)
        bytes = address < memory.size ? (memory.size - address) / kBlock * kBlock : kBlock;
    const uint64_t end = address + round_up(bytes, kBlock);
    if (memory.reach_reserved(end))
        Fault("memory/reserved-ub", site)
            .number("end", end)
            .number("usable", memory_size(memory.kind))
            .report();
    if (end > memory.size) {
        Fault("memory/static-overflow", site)
            .text("memory", memory_name(memory.kind))
            .number("address", address)
            .number("bytes", bytes)
            .number("capacity", memory.size)
            .stop();
    }
    memory.prepare(end);
    // Several tensors may name the same bytes, so only those that nobody has claimed take this one's tag.
    const UndefinedTag tag = undefined_tag(UndefinedOrigin::Unwritten, site);
    UndefinedTag* tags = memory.undefined_tags;
    for (uint64_t at = address; at < end; ++at) tags[at] = tags[at] == kUnassigned ? tag : tags[at];
    const auto begin = static_cast<uint32_t>(address);
    return {begin, static_cast<uint32_t>(bytes), begin, static_cast<uint32_t>(end), -1, site, 0, position};
}

uint32_t first_free_address(Hardware memory) { return core != nullptr ? core->memory(memory).arrays_end : 0; }

uint64_t host_address(const Call& call, const Local& tensor) {
    if (tensor.made_at == 0) Fault("tensor/unset", call).number("argument", -1).stop();
    LocalMemory& memory = running_core(call).memory(memory_of(tensor.position));
    expose(tensor);
    // CPU debug mode allows `memcpy` and its like, whose writes cannot be seen.
    if (request.allows_host_memory && tensor.address < tensor.end)
        std::memset(memory.undefined_tags + tensor.address, 0, tensor.end - tensor.address);
    return reinterpret_cast<uint64_t>(memory.data + tensor.address);
}

Optional<Local> local_at(const Call& call, uint64_t address, DType type) {
    for (int kind = 1; kind < kMemories; ++kind) {
        const LocalMemory& memory = running_core(call).memory(static_cast<Hardware>(kind));
        if (const uint64_t offset = address - reinterpret_cast<uint64_t>(memory.data); offset < memory.size) {
            const uint32_t begin = offset;
            return {{begin, memory.size - begin, begin, memory.size, -1, site_id(call), 0,
                     position_of(memory.kind), type},
                    true};
        }
    }
    return {};
}

uint16_t keep_shape(const AscendC::ShapeInfo& shape) {
    const auto same = [&](const AscendC::ShapeInfo& kept) {
        return kept.shapeDim == shape.shapeDim && kept.originalShapeDim == shape.originalShapeDim &&
               kept.dataFormat == shape.dataFormat &&
               std::equal(shape.shape, std::end(shape.shape), kept.shape) &&
               std::equal(shape.originalShape, std::end(shape.originalShape), kept.originalShape);
    };
    const size_t index = std::find_if(shapes.begin(), shapes.end(), same) - shapes.begin();
    if (index == shapes.size()) shapes.push_back(shape);
    return index;
}

const AscendC::ShapeInfo& kept_shape(uint16_t index) { return shapes[index]; }

AscendC::TTagType& user_tag(const Local& tensor) {
    static AscendC::TTagType of_static_tensors;
    const bool in_buffer =
        core != nullptr && tensor.buffer >= 0 && static_cast<size_t>(tensor.buffer) < core->buffers.size();
    return in_buffer ? core->buffers[tensor.buffer].user_tag : of_static_tensors;
}

}  // namespace ascendlab
