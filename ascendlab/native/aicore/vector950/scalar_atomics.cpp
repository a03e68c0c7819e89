#include "ascendlab/vector950/scalar_atomics.h"

#include <cstring>
#include <map>

#include "../arithmetic.h"
#include "../instruction.h"
#include "../scheduler.h"
#include "../watchdog.h"

namespace ascendlab {
namespace {

// For each word, what its last update is known to come after. Counters and locks order cores in this way.
std::map<const void*, Clock> last_updates;

uint64_t updated(Op op, DType type, uint64_t before, uint64_t value, uint64_t expected) {
    if (op == Op::AtomicExch) return value;
    if (op == Op::AtomicCas) return before == expected ? value : before;
    if (type == DType::UInt64 && op != Op::AtomicAdd)
        return op == Op::AtomicMax ? std::max(before, value) : std::min(before, value);
    uint8_t* bytes = reinterpret_cast<uint8_t*>(&before);
    compute(op == Op::AtomicAdd   ? Op::Add
            : op == Op::AtomicMax ? Op::Max
                                  : Op::Min,
            type, type, bytes, bytes, nullptr, value, 1);
    return before;
}

}  // namespace

uint64_t update_atomically(const Call& call, Op op, const Global& word, uint64_t value, uint64_t expected) {
    const Issuing issuing(call, op);
    note_blocks_interact();
    const uint64_t size = std::max(1U, bits_in(word.type) / 8);
    Clock& last = last_updates[word.address];
    core->clocks[PIPE_S].join(last);
    uint64_t before = 0, after = 0;
    {
        Instruction instruction(call, op);
        instruction.require_type(word.type);
        const Region region = instruction.region(word, {Role::Destination, 0, size});
        instruction.describe(word.type, 1, size);
        instruction.event.flags |= kAtomic;
        if (region.available < size) return 0;
        // It counts as a read, which races with plain stores but not with other atomic updates.
        UndefinedTag tags[8];
        instruction.fetch(region, 0, size, reinterpret_cast<uint8_t*>(&before), tags);
        if (Allocation* allocation = region.allocation) {
            if (tags[0] != 0 && op != Op::AtomicExch && !allocation->written_unseen)
                instruction.fault("undefined/atomic-word").number("allocation", allocation->index).report();
            allocation->written_unseen = true;
        }
        after = updated(op, word.type, before, value, expected);
        std::memcpy(region.data, &after, size);
    }
    last = core->publish(site_id(call), PIPE_S).clock;
    // A core that changes nothing may be waiting for another, as at a lock.
    if (after == before && op != Op::AtomicMax && op != Op::AtomicMin) note_poll(), yield_core();
    return before;
}

}  // namespace ascendlab
