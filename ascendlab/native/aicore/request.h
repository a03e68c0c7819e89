// What Python asks of one launch. ascendlab/emulator/aicore/request.py writes the fields in this order.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ascendlab {

struct Chip {
    uint64_t arch, cube_cores, vector_cores, ub_bytes, l1_bytes, l0a_bytes, l0b_bytes, l0c_bytes;

    bool is_a2() const { return arch == 2201; }
    bool is_310b() const { return arch == 3002; }
    bool is_310p() const { return arch == 2002; }
};

struct AllocationRecord {
    uint64_t begin, size, padded, freed, written, on_host;
};

struct Request {
    uint64_t memory_fd, memory_base, memory_size, result_fd, trace_fd, progress_fd, trace_events, timeout_ms;
    Chip chip;
    uint64_t blocks, tiling_key, system_workspace, allows_host_memory;
    uint64_t cubes_per_block, vectors_per_block;  // Both 0 to take them from the kernel.
    uint64_t body;  // An address, or an offset into `library`; unused when there is a `symbol`.
    std::string library, symbol, arguments;
    std::vector<uint64_t> pointers;    // The value of each parameter that is a pointer, else 0.
    std::vector<uint64_t> view_bytes;  // The size of each that shares its allocation with another, else 0.
    std::vector<AllocationRecord> allocations;
};

extern Request request;

void read_request(int fd);

}  // namespace ascendlab
