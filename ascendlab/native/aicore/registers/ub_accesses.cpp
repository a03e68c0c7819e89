#include "ub_accesses.h"

#include "ascendlab/pointers.h"

namespace ascendlab::reg {

static bool is_an_argument(const Local& tensor) {
    const auto base = reinterpret_cast<uint64_t>(core->memory(Hardware::UB).data);
    return std::any_of(function.pointers.begin(), function.pointers.end(), [&](uint64_t pointer) {
        return pointer - base - tensor.begin < tensor.end - tensor.begin;
    });
}

// An address alone cannot tell a loop that has run on into the next buffer. The function's arguments can.
Local buffer_at(SiteId site, uint64_t pointer, DType type) {
    Local tensor = local_from(call_at(site), Hardware::UB, pointer, type);
    if (streams.size() <= site) streams.resize(site + 1);
    Stream& stream = streams[site];
    if (stream.number >= function.first_access && stream.tensor.begin != tensor.begin &&
        is_an_argument(stream.tensor) && !is_an_argument(tensor)) {
        stream.tensor.address = tensor.address;
        tensor = stream.tensor;
    }
    stream.number = function.accesses, stream.tensor = tensor;
    return tensor;
}

void memory_barrier(const Call& call, MemType earlier, MemType later) {
    RegisterInstruction instruction(call, Op::RegBarrier, {});
    const auto has = [](MemType type, int port) {
        return type == MemType::VEC_ALL      ? port <= kVectorLoad
               : type == MemType::SCALAR_ALL ? port >= kScalarStore
                                             : port == static_cast<int>(type);
    };
    const auto is_load = [](MemType type) {
        return type == MemType::VEC_LOAD || type == MemType::SCALAR_LOAD;
    };
    const auto is_scalar = [&](MemType type) { return has(type, kScalarStore) || has(type, kScalarLoad); };
    if ((earlier >= MemType::VEC_ALL) != (later >= MemType::VEC_ALL) ||
        (is_load(earlier) && is_load(later)) || (is_scalar(earlier) && is_scalar(later)))
        instruction.fault("register/barrier-pair").report();
    for (int first = 0; first < kPorts; ++first) {
        for (int second = 0; second < kPorts; ++second) {
            if (has(earlier, first) && has(later, second))
                function.ordered[first][second] = function.accesses;
        }
    }
    function.before_barrier = function.accesses;
    ++function.barriers;
}

bool auxiliary_access(const Call& call, const Local& tensor, uint32_t size, void* value, bool stores) {
    if (!function.is_running()) return false;
    RegisterInstruction instruction(call, Op::RegScalarAccess, {0, !stores, stores});
    const auto address =
        reinterpret_cast<uint64_t>(core->memory(Hardware::UB).data) + static_cast<int32_t>(tensor.address);
    std::vector<UndefinedTag> tags(size);
    uint64_t bits = 0;
    // The scalar code's own accesses keep their order, and its stores may depend on any load so far.
    instruction.newest_load = function.accesses;
    Accesses accesses(instruction, stores ? kScalarStore : kScalarLoad, address, tensor.type, 1, &function);
    if (!stores) accesses.load(0, size, static_cast<uint8_t*>(value), tags.data(), true);
    std::memcpy(&bits, value, std::min<uint32_t>(size, sizeof bits));
    if (stores) {
        std::fill(tags.begin(), tags.end(), tag_of_scalar(bits));
        accesses.require_inside(0, size);
        accesses.store(0, size, static_cast<const uint8_t*>(value), tags.data());
        return true;
    }
    if (records_flows) record_scalar_read(accesses.place(), tensor.type, size);
    if (const UndefinedTag tag = highest_tag(tags.data(), size))
        note_undefined_scalar(instruction.site, bits, tag);
    return true;
}

}  // namespace ascendlab::reg
