#include "scalar_access.h"

#include <cstring>
#include <unordered_map>

#include "ascendlab/debug.h"
#include "ascendlab/tiling_macros.h"
#include "handshakes.h"
#include "instruction.h"

namespace ascendlab {
namespace {

constexpr uint64_t kCacheLine = 64;

struct Reference {
    Access access;
    Allocation* allocation = nullptr;
    uint8_t* address = nullptr;
    uint32_t size = 0;
    uint64_t before = 0;
};

// One statement may hold several references, as in `z(i) = x(i) + y(i)`.
constexpr size_t kOpenReferences = 8;
std::deque<Reference> references;
std::unordered_map<uint64_t, Access> line_writers;

uint64_t bits_at(const void* address, uint32_t size) {
    uint64_t bits = 0;
    std::memcpy(&bits, address, std::min<uint32_t>(size, sizeof bits));
    return bits;
}

// A scalar store goes through the core's cache, which writes its whole line back over other cores' bytes.
void check_cache_line(const Access& access, const Allocation& allocation, const uint8_t* address) {
    Access& earlier = line_writers[reinterpret_cast<uint64_t>(address) / kCacheLine];
    if (earlier.instruction != 0 && earlier.core != access.core) {
        const PipeTimes* times = core->clocks[PIPE_S].of_core(earlier.core);
        if (times == nullptr || times->at[PIPE_S] < earlier.instruction) {
            Fault("overlap/cache-line", access.site)
                .place("earlier", earlier.site)
                .number("allocation", allocation.index)
                .number("offset", address - allocation.data())
                .number("other_core", earlier.core)
                .report();
        }
    }
    earlier = access;
}

void settle(const Reference& reference) {
    if (bits_at(reference.address, reference.size) == reference.before ||
        reference.access.core != core->index)
        return;
    Allocation& allocation = *reference.allocation;
    const uint64_t begin = reference.address - allocation.data();
    check_cache_line(reference.access, allocation, reference.address);
    const auto* old = reinterpret_cast<const uint8_t*>(&reference.before);
    allocation.history.write(reference.access, begin, begin + std::min<uint32_t>(reference.size, 8), old,
                             allocation.data());
}

}  // namespace

void settle_global_references() {
    for (const Reference& reference : references) settle(reference);
    references.clear();
}

void* scalar_access(const Call& call, const Local& tensor, uint64_t index, uint32_t size, ScalarUse use,
                    uint64_t value) {
    Instruction instruction(call, use == ScalarUse::Set ? Op::SetValue : Op::GetValue);
    instruction.describe(tensor.type, 1, size);
    Local element = tensor;
    element.address += index * size;
    const Operand operand = instruction.operand(
        element, {use == ScalarUse::Set ? Role::Destination : Role::First, -1, size}, Hardware::UB, 1);
    if (use == ScalarUse::Get) {
        const uint8_t* data = instruction.read(operand, 0, size);
        if (const UndefinedTag tag = highest_tag(operand.undefined_tags(), size))
            note_undefined_scalar(instruction.site, bits_at(data, size), tag);
    } else {
        instruction.write(operand, 0, size);
        std::memset(operand.undefined_tags(), use == ScalarUse::Set ? tag_of_scalar(value) : 0, size);
    }
    return operand.data();
}

void* scalar_access(const Call& call, const Global& tensor, uint64_t index, uint32_t size, ScalarUse use,
                    uint64_t value) {
    const bool polls = use != ScalarUse::Set && polls_flag(call, tensor.address + index * size);
    running_core(call).cache_is_dirty |= use != ScalarUse::Get;
    Instruction instruction(call, use == ScalarUse::Set ? Op::SetValue : Op::GetValue);
    instruction.describe(tensor.type, 1, size);
    Global element = tensor;
    element.address += index * size;
    const Region region =
        instruction.region(element, {use == ScalarUse::Set ? Role::Destination : Role::First, -1, size});
    static std::vector<uint8_t> spare(4096);  // Stands in for memory that is not there.
    if (spare.size() < 2 * size) spare.resize(2 * size);
    UndefinedTag* tags = spare.data() + size;
    if (region.allocation == nullptr) return region.data;
    if (region.available < size) return std::memset(spare.data(), 0, size);

    const Access access{instruction.core.index, instruction.core.published + 1, instruction.site, PIPE_S};
    if (use == ScalarUse::Set) {
        std::memcpy(spare.data(), &value, std::min<uint32_t>(size, sizeof value));
        std::memset(tags, tag_of_scalar(value), size);
        check_cache_line(access, *region.allocation, region.data);
        instruction.store(region, 0, size, spare.data(), tags);
    } else if (use == ScalarUse::Get) {
        if (polls) return region.data;
        instruction.fetch(region, 0, size, spare.data(), tags);
        if (tags[0] != 0 && references.empty())
            note_undefined_scalar(instruction.site, bits_at(region.data, size), tags[0]);
    } else {
        region.allocation->used_raw = true;
        references.push_back({access, region.allocation, region.data, size, bits_at(region.data, size)});
        if (references.size() > kOpenReferences) {
            settle(references.front());
            references.pop_front();
        }
    }
    return region.data;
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
    std::vector<UndefinedTag> tags(size);
    instruction.fetch(instruction.region(tiling, {Role::First, -2, size}), 0, size,
                      static_cast<uint8_t*>(destination), tags.data());
}

}  // namespace ascendlab
