// What Python asks of one launch. ascendlab/emulator/aicore/request.py writes it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "generated/layouts.h"

namespace ascendlab {

struct Request : RequestHead {
    ChipFigures chip;
    std::string library, symbol, arguments;
    std::vector<uint64_t> pointers;    // The value of each parameter that is a pointer, else 0.
    std::vector<uint64_t> view_bytes;  // The size of each that shares its allocation with another, else 0.
    std::vector<AllocationRecord> allocations;
};

constexpr uint64_t kAnyDynamicSize = ~0ULL;  // As `dynamic_ub_bytes`.

extern Request request;

void read_request(int fd);

}  // namespace ascendlab
