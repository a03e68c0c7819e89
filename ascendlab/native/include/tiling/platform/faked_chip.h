// A unit test makes up the chip that its tiling function sees.
#pragma once

#include <cstdint>

namespace ascendlab {

struct FakedChip {
    uint32_t cores;
    uint64_t ubBytes;
};

inline const FakedChip*& faked_chip() {
    static const FakedChip* chip = nullptr;
    return chip;
}

}  // namespace ascendlab
