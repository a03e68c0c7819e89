// The scalar unit's loads and stores; their entry points are in ascendlab/tensors.h.
#include <cstring>

#include "ascendlab/debug.h"
#include "ascendlab/tiling_macros.h"
#include "handshakes.h"
#include "instruction.h"

namespace ascendlab {
namespace {

uint64_t bits_at(const void* address, uint32_t size) {
    uint64_t bits = 0;
    std::memcpy(&bits, address, std::min<uint32_t>(size, sizeof bits));
    return bits;
}

UndefinedTag* spare_tags(uint32_t size) {
    static std::vector<UndefinedTag> tags(64);
    if (tags.size() < size) tags.resize(size);
    return tags.data();
}

Operand element(Instruction& instruction, Local& tensor, uint64_t index, uint32_t size, Role role) {
    instruction.describe(tensor.type, 1, size);
    tensor.address += index * size;
    return instruction.operand(tensor, {role, -1, size}, Hardware::UB, 1);
}

Region element(Instruction& instruction, Global tensor, uint64_t index, uint32_t size, Role role) {
    tensor.address += index * size;
    const Region region = instruction.region(tensor, {role, -1, size});
    instruction.describe(tensor.type, 1, size);
    return region;
}

bool is_within_function(const Call& call, Local tensor, uint64_t index, uint32_t size, void* value,
                        bool stores) {
    tensor.address += index * size;
    return access_within_function != nullptr && access_within_function(call, tensor, size, value, stores);
}

void record_store(const void* to, DType type, uint32_t size, const void* value) {
    const Origin scalar = record_scalar_use(value, type, size, 1);
    record_result(to, DType::Other, size, {Origin(scalar).lanes_apart(size <= 8)}, Way::Moved);
}

}  // namespace

void load_element(const Call& call, Local tensor, uint64_t index, uint32_t size, void* value) {
    if (is_within_function(call, tensor, index, size, value, false)) return;
    Instruction instruction(call, Op::GetValue);
    const Operand operand = element(instruction, tensor, index, size, Role::First);
    std::memcpy(value, instruction.read(operand, 0, size), size);
    if (records_flows) record_scalar_read(operand.data(), tensor.type, size);
    if (const UndefinedTag tag = highest_tag(operand.undefined_tags(), size))
        note_undefined_scalar(instruction.site, bits_at(value, size), tag);
}

void store_element(const Call& call, Local tensor, uint64_t index, uint32_t size, const void* value) {
    if (is_within_function(call, tensor, index, size, const_cast<void*>(value), true)) return;
    Instruction instruction(call, Op::SetValue);
    const Operand operand = element(instruction, tensor, index, size, Role::Destination);
    std::memcpy(instruction.write(operand, 0, size), value, size);
    std::memset(operand.undefined_tags(), tag_of_scalar(bits_at(value, size)), size);
    if (records_flows) record_store(operand.data(), tensor.type, size, value);
}

void load_element(const Call& call, const Global& tensor, uint64_t index, uint32_t size, void* value) {
    const bool polls = polls_flag(call, tensor.address + index * size);
    Instruction instruction(call, Op::GetValue);
    const Region region = element(instruction, tensor, index, size, Role::First);
    if (region.available < size) return static_cast<void>(std::memset(value, 0, size));
    UndefinedTag* tags = spare_tags(size);
    if (polls)
        std::memcpy(value, region.data, size);
    else
        instruction.fetch(region, 0, size, static_cast<uint8_t*>(value), tags);
    instruction.look_in_cache(region, size, nullptr);
    if (records_flows) record_scalar_read(region.data, tensor.type, size);
    if (!polls && tags[0] != 0) note_undefined_scalar(instruction.site, bits_at(value, size), tags[0]);
}

void store_element(const Call& call, const Global& tensor, uint64_t index, uint32_t size, const void* value) {
    running_core(call).cache_is_dirty = true;
    Instruction instruction(call, Op::SetValue);
    const Region region = element(instruction, tensor, index, size, Role::Destination);
    if (region.available < size) return;
    UndefinedTag* tags = spare_tags(size);
    std::memset(tags, tag_of_scalar(bits_at(value, size)), size);
    instruction.look_in_cache(region, size, static_cast<const uint8_t*>(value));
    instruction.store(region, 0, size, static_cast<const uint8_t*>(value), tags);
    if (records_flows) record_store(region.data, tensor.type, size, value);
}

const char* format_to_print(const Call& call, const char* format, bool is_on) {
    if (core == nullptr) return format;  // The host runs a function that both sides may call.
    if (!is_on) return "";
    const Instruction instruction(call, Op::Printf);
    return format;
}

void read_tiling(const Call& call, void* destination, const void* source, size_t size) {
    Instruction instruction(call, Op::ReadTiling);
    instruction.describe(DType::Other, 1, size);
    Global tiling;
    tiling.address = tiling.origin = static_cast<uint8_t*>(const_cast<void*>(source));
    instruction.fetch(instruction.region(tiling, {Role::First, -2, size}), 0, size,
                      static_cast<uint8_t*>(destination), spare_tags(size));
}

}  // namespace ascendlab
