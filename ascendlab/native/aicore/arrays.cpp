#include "ascendlab/arrays.h"

#include <map>

#include "ascendlab/pointers.h"
#include "instruction.h"
#include "raw_access.h"

namespace ascendlab {
namespace {

// An array has the same address on every core, whichever of them meets it first.
std::map<std::tuple<SiteId, int, uint64_t>, uint64_t> addresses;
uint64_t placed_bytes[kMemories];

[[noreturn]] void overflow(const Call& call, const LocalMemory& memory, uint64_t address, uint64_t bytes) {
    Fault("memory/array-overflow", call)
        .text("memory", memory_name(memory.kind))
        .number("address", address)
        .number("bytes", bytes)
        .number("capacity", memory.size)
        .stop();
}

void* open_array(const Call& call, LocalMemory& memory, uint64_t address, uint64_t bytes, DType type) {
    const SiteId site = site_id(call);
    const auto is_it = [&](const Local& one) { return one.made_at == site && one.begin == address; };
    if (std::none_of(core->exposed.begin(), core->exposed.end(), is_it)) {
        Local array = static_tensor(call, position_of(memory.kind), address, bytes);
        // A vector call works in whole blocks, and a thread's index should not.
        if (core->threads != nullptr) array.end = array.begin + bytes;
        array.type = type;
        expose(array);
    }
    if (const auto pointer = reinterpret_cast<uint64_t>(memory.data + address);
        pointers_of_function != nullptr &&
        std::count(pointers_of_function->begin(), pointers_of_function->end(), pointer) == 0)
        pointers_of_function->push_back(pointer);
    return memory.data + address;
}

}  // namespace

void reserve_for_arrays(int kind, uint64_t bytes) {
    LocalMemory& memory = core->memory(static_cast<Hardware>(kind));
    memory.claimed = memory.arrays_end = std::min<uint64_t>(round_up(bytes, kBlock), memory.size);
}

void* place_array(const Call& call, int kind, int key, uint64_t bytes, uint32_t alignment, DType type) {
    LocalMemory& memory = running_core(call).memory(static_cast<Hardware>(kind));
    const auto [found, is_new] =
        addresses.try_emplace({site_id(call), key, bytes}, round_up(placed_bytes[kind], alignment));
    const uint64_t address = found->second;
    if (is_new) placed_bytes[kind] = address + bytes;
    if (address + bytes > memory.size) overflow(call, memory, address, bytes);
    return open_array(call, memory, address, bytes, type);
}

void* dynamic_array(const Call& call, DType type) {
    LocalMemory& ub = running_core(call).memory(Hardware::UB);
    const uint64_t room = ub.size - ub.arrays_end;
    if (request.dynamic_ub_bytes > room && request.dynamic_ub_bytes != kAnyDynamicSize)
        overflow(call, ub, ub.arrays_end, request.dynamic_ub_bytes);
    return open_array(call, ub, ub.arrays_end, std::min(room, request.dynamic_ub_bytes), type);
}

Local local_from(const Call& call, Hardware kind, uint64_t pointer, DType type) {
    const LocalMemory& memory = running_core(call).memory(kind);
    const uint64_t offset = pointer - reinterpret_cast<uint64_t>(memory.data);
    const SiteId site = site_id(call);
    Local tensor;
    if (pointer < 2 * memory.size)
        tensor = whole_memory(memory, pointer, site);
    else if (offset + memory.size < 3 * memory.size)
        tensor = exposed_near(memory, offset, site);
    else if (const Optional<Local> elsewhere = local_at(call, pointer, type))
        tensor = *elsewhere;
    else
        Fault("memory/stray-pointer", site).text("memory", memory_name(kind)).stop();
    tensor.size = tensor.end - std::min(tensor.address, tensor.end);
    tensor.type = type;
    return tensor;
}

}  // namespace ascendlab
