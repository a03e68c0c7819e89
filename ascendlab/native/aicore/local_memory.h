// One of a core's own memories, with the shadow state that the checks need.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "ascendlab/tensors.h"
#include "clock.h"
#include "undefined.h"

namespace ascendlab {

using AscendC::Hardware;
using AscendC::TPosition;

constexpr uint32_t kBlock = 32;
constexpr uint32_t kRepeatBytes = 256;
constexpr int kMemories = static_cast<int>(Hardware::MAX);

constexpr uint64_t ceil_div(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }
constexpr uint64_t round_up(uint64_t value, uint64_t unit) { return ceil_div(value, unit) * unit; }

Hardware memory_of(TPosition);
TPosition position_of(Hardware);  // One of those in it.
const char* memory_name(Hardware);
uint32_t memory_size(Hardware);

// For each 32-byte block, the number of the last instruction of one pipe to read it, or to write it.
class Stamps {
public:
    void stamp(uint32_t first, uint32_t end, uint32_t instruction) {
        if (end > blocks_.size()) blocks_.resize(end);
        std::fill(&blocks_[first], &blocks_[first] + (end - first), instruction);
        newest_ = instruction;
    }
    // The latest instruction in the range if it is later than `known`, else 0.
    uint32_t later_than(uint32_t known, uint32_t first, uint32_t end) const {
        if (newest_ <= known) return 0;
        uint32_t latest = 0;
        for (uint32_t block = first, stop = std::min<uint32_t>(end, blocks_.size()); block < stop; ++block) {
            latest = std::max(latest, blocks_[block]);
        }
        return latest > known ? latest : 0;
    }

private:
    std::vector<uint32_t> blocks_;
    uint32_t newest_ = 0;
};

// Call it before touching L0C's data, unless to add another product.
inline void (*pending_products)() = nullptr;
inline void settle_l0c() {
    if (pending_products != nullptr) std::exchange(pending_products, nullptr)();
}

class LocalMemory {
public:
    void open(Hardware);
    // Forgets the last block's data. Stamps stay: they are older than anything that the next block does.
    void wipe();
    // Makes the bytes below `end` ready. Memory is prepared on demand, as most kernels use little of it.
    void prepare(uint32_t end) {
        if (end > prepared_) extend(end);
    }
    // Grows UB by its reserved end, if that is where `end` lies.
    bool reach_reserved(uint64_t end);
    uint32_t prepared() const { return prepared_; }

    Hardware kind = Hardware::MAX;
    uint32_t size = 0;
    uint32_t arrays_end = 0;  // The kernel's arrays come first.
    uint32_t claimed = 0;     // By those, and then by TPipe.
    uint8_t* data = nullptr;
    UndefinedTag* undefined_tags = nullptr;
    uint32_t users = 0;  // A bit for each pipe that has stamps.
    Stamps reads[kPipes];
    Stamps writes[kPipes];

private:
    void extend(uint32_t end);
    uint32_t prepared_ = 0;
};

}  // namespace ascendlab
