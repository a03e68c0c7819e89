// Where each value comes from: recorded only in a replay, for ascendlab/trace/flows.py, which documents it.
#pragma once

#include <cstdint>
#include <vector>

#include "generated/layouts.h"
#include "sites.h"
#include "values.h"

namespace ascendlab {

inline bool records_flows = false;

// The elements that each element of a result comes from. The default is the one in the same lane.
struct Origin {
    Origin(const void* data, DType type, uint8_t operand = 0);
    // Every element comes from the same `elements`.
    Origin& all(uint32_t elements) { return count = elements, lane_pitch = 0, *this; }
    Origin& lanes_apart(uint32_t bytes) { return lane_pitch = bytes, *this; }
    // After each `lanes` elements of the result, the origin starts again `bytes` further on.
    Origin& in_groups(uint32_t lanes, uint32_t bytes) { return group = lanes, group_pitch = bytes, *this; }
    Origin& in_runs(uint32_t elements, uint32_t bytes) { return run = elements, run_pitch = bytes, *this; }

    const void* data;
    DType type;
    uint8_t operand;
    uint32_t count = 1, lane_pitch, group = ~0U, group_pitch = 0, run = ~0U, run_pitch = 0;
};
using Origins = std::vector<Origin>;

// Each is called once the data is in place, and only if `records_flows`.
void record_result(const void* data, DType, uint64_t count, const Origins&, Way = Way::Computed);
void record_copy(const void* to, const void* from, uint64_t bytes, Way);
inline void note_copy(const void* to, const void* from, uint64_t bytes, Way way = Way::Moved) {
    if (records_flows) record_copy(to, from, bytes, way);
}

// The scalar unit reads an element, or hands a value to the running instruction as the call's `argument`.
// Each gives the register that then holds it.
const void* record_scalar_read(const void* from, DType, uint32_t bytes);
Origin record_scalar_use(const void* value, DType, uint32_t bytes, int argument);

// What class Instruction tells. A write that no result covers is put down to all that was read.
void begin_flows();
void record_operand(const void* data, uint64_t bytes, int argument, bool is_result);
void record_access(const void* data, uint64_t bytes, DType, bool writes);
// For a routine in which each row of a result comes from that row of its first source.
void record_rows(uint32_t rows, uint32_t columns, uint32_t pitch);
void end_flows(SiteId, Op, const EventRange& first_source);

void save_flows();

}  // namespace ascendlab
