// What a core remembers for the C API.
#pragma once

#include "../sites.h"
#include "ascendlab/c_api/dimension_registers.h"

namespace ascendlab {

struct CApiState {
    // The vendor's compiler adds no waits to such code, so the scalar unit and V must be ordered by hand.
    bool is_used = false;
    bool is_running = false;
    SiteId mask_left_by = 0;  // The call whose count the mask register still holds.
    uint64_t kept_lanes = 0;
    uint64_t address_registers[8][8] = {};
    c_api::DimensionRegisters dimensions;
};

}  // namespace ascendlab
