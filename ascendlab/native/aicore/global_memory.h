// Device memory as a kernel sees it: the host's allocations, and nothing between them.
#pragma once

#include <string>
#include <vector>

#include "fault.h"
#include "global_history.h"
#include "outputs.h"
#include "request.h"
#include "scalar_cache.h"

namespace ascendlab {

struct Allocation : AllocationRecord {
    Allocation(const AllocationRecord& record, int index)
        : AllocationRecord(record), index(index), history(index) {}
    uint8_t* data() const { return reinterpret_cast<uint8_t*>(begin); }
    // Lets the kernel at it. Until then its pages are closed, which shows an access that nothing announced.
    void open();
    // Maps the pages of a range in large steps, which costs far less than a fault for each.
    void prefault(uint64_t offset, uint64_t bytes);
    // False when nothing that we can see has put data in the range.
    bool holds_data(uint64_t offset, uint64_t bytes) const;
    // The host's word, or else the kernel's first use.
    DType likely_type() const { return element_type != 0 ? static_cast<DType>(element_type) : first_type; }

    int index;
    GlobalHistory history;
    bool opened = false;
    bool written_unseen = false;  // Or so it must be assumed.
    bool read_by_threads = false, written_by_threads = false;
    Output output;
    SiteId unwritten_read = 0;                    // The first read of bytes that nothing had written.
    std::map<uint64_t, StoredLine> stored_lines;  // By offset.
    DType first_type = DType::Other;              // As what, and where, an instruction first used it.
    SiteId first_use = 0;
    std::vector<bool> mapped;
    std::string slack;  // What followed the allocation, to the end of its page, before any unseen access.
};

void map_global_memory();

// A device cannot follow a host pointer, so each one among the arguments is swapped for an address that
// traps.
void fence_host_pointers(std::string& closure);

// The allocation that `address` belongs to or has strayed from; null outside device memory.
Allocation* allocation_near(uint64_t address);

// Called on a page fault: opens a live allocation to code that announces no access, such as `memcpy`.
bool admit_unseen_access(uint64_t address);

// Explains an address that no live allocation holds.
Fault stray_access(SiteId, uint64_t address);
bool is_usable_host_memory(uint64_t address);

void check_unseen_overruns();
std::string allocations_json();

}  // namespace ascendlab
