// What Python and C++ both read: see ascendlab/trace/events.py, flows.py and emulator/aicore/request.py.
// Written by `python -m tools.tables`. Do not edit.
// clang-format off
#pragma once

#include <cstddef>
#include "ascendlab/opcodes.h"
#include "ascendlab/tensors.h"

namespace ascendlab {

enum class EventKind : uint8_t {Work = 0, Signal = 1, Wait = 2, Mark = 3};
enum EventFlags : uint8_t {kBypassesL2 = 1, kAtomic = 2, kAutomatic = 4, kHf32 = 8, kReformats = 16, kCached = 32, kUnitFlag = 64};
struct EventRange {
    uint64_t address = {};
    uint32_t extent = {};
    uint32_t pitch = {};
};
static_assert(sizeof(EventRange) == 16);
static_assert(offsetof(EventRange, address) == 0);
static_assert(offsetof(EventRange, extent) == 8);
static_assert(offsetof(EventRange, pitch) == 12);
struct Event {
    uint32_t core = {};
    uint16_t site = {};
    uint8_t pipe = {};
    EventKind kind = {};
    DType type = {};
    uint8_t flags = {};
    AscendC::Hardware memories[3] = {AscendC::Hardware::MAX, AscendC::Hardware::MAX, AscendC::Hardware::MAX};
    uint8_t operations = {};
    Op opcode = {};
    uint32_t count = {};
    uint32_t size = {};
    EventRange ranges[3] = {};
};
static_assert(sizeof(Event) == 72);
static_assert(offsetof(Event, core) == 0);
static_assert(offsetof(Event, site) == 4);
static_assert(offsetof(Event, pipe) == 6);
static_assert(offsetof(Event, kind) == 7);
static_assert(offsetof(Event, type) == 8);
static_assert(offsetof(Event, flags) == 9);
static_assert(offsetof(Event, memories) == 10);
static_assert(offsetof(Event, operations) == 13);
static_assert(offsetof(Event, opcode) == 14);
static_assert(offsetof(Event, count) == 16);
static_assert(offsetof(Event, size) == 20);
static_assert(offsetof(Event, ranges) == 24);

enum class Way : uint8_t {Moved = 0, Reordered = 1, Computed = 2, Summarised = 3, Scalar = 4, ScalarException = 5};
struct FlowWrite {
    int64_t address = {};
    int64_t value = {};
    uint32_t bytes = {};
    uint32_t offset = {};
    uint32_t into = {};
    uint32_t core = {};
    uint32_t event = {};
    uint32_t first_write = {};
    uint32_t first_source = {};
    uint32_t sources = {};
    uint16_t site = {};
    Op opcode = {};
    DType type = {};
    AscendC::Hardware memory = {};
    Way way = {};
    int8_t argument = {};
};
static_assert(sizeof(FlowWrite) == 56);
static_assert(offsetof(FlowWrite, address) == 0);
static_assert(offsetof(FlowWrite, value) == 8);
static_assert(offsetof(FlowWrite, bytes) == 16);
static_assert(offsetof(FlowWrite, offset) == 20);
static_assert(offsetof(FlowWrite, into) == 24);
static_assert(offsetof(FlowWrite, core) == 28);
static_assert(offsetof(FlowWrite, event) == 32);
static_assert(offsetof(FlowWrite, first_write) == 36);
static_assert(offsetof(FlowWrite, first_source) == 40);
static_assert(offsetof(FlowWrite, sources) == 44);
static_assert(offsetof(FlowWrite, site) == 48);
static_assert(offsetof(FlowWrite, opcode) == 50);
static_assert(offsetof(FlowWrite, type) == 52);
static_assert(offsetof(FlowWrite, memory) == 53);
static_assert(offsetof(FlowWrite, way) == 54);
static_assert(offsetof(FlowWrite, argument) == 55);
struct FlowSource {
    int64_t address = {};
    uint32_t count = {};
    uint32_t lane_pitch = {};
    uint32_t group = {};
    uint32_t group_pitch = {};
    uint32_t run = {};
    uint32_t run_pitch = {};
    DType type = {};
    AscendC::Hardware memory = {};
    uint8_t operand = {};
    uint8_t unused[5] = {};
};
static_assert(sizeof(FlowSource) == 40);
static_assert(offsetof(FlowSource, address) == 0);
static_assert(offsetof(FlowSource, count) == 8);
static_assert(offsetof(FlowSource, lane_pitch) == 12);
static_assert(offsetof(FlowSource, group) == 16);
static_assert(offsetof(FlowSource, group_pitch) == 20);
static_assert(offsetof(FlowSource, run) == 24);
static_assert(offsetof(FlowSource, run_pitch) == 28);
static_assert(offsetof(FlowSource, type) == 32);
static_assert(offsetof(FlowSource, memory) == 33);
static_assert(offsetof(FlowSource, operand) == 34);
static_assert(offsetof(FlowSource, unused) == 35);

struct RequestHead {
    uint64_t memory_fd;
    uint64_t memory_base;
    uint64_t memory_size;
    uint64_t result_fd;
    uint64_t trace_fd;
    uint64_t progress_fd;
    uint64_t before_fd;
    uint64_t always_kept_bytes;
    uint64_t flows_fd;
    uint64_t watched;
    uint64_t trace_events;
    uint64_t timeout_ms;
    uint64_t output_renews_time;
    uint64_t blocks;
    uint64_t first_block;
    uint64_t end_block;
    uint64_t grid_x;
    uint64_t grid_y;
    uint64_t grid_z;
    uint64_t threads_x;
    uint64_t threads_y;
    uint64_t threads_z;
    uint64_t dynamic_ub_bytes;
    uint64_t tiling_key;
    uint64_t system_workspace;
    uint64_t allows_host_memory;
    uint64_t is_operator;
    uint64_t cubes_per_block;
    uint64_t vectors_per_block;
    uint64_t body;
};
struct ChipFigures {
    uint64_t architecture;
    uint64_t cube_cores;
    uint64_t vector_cores;
    uint64_t ub_bytes;
    uint64_t l1_bytes;
    uint64_t l0a_bytes;
    uint64_t l0b_bytes;
    uint64_t l0c_bytes;
};
struct AllocationRecord {
    uint64_t begin;
    uint64_t size;
    uint64_t padded;
    uint64_t freed;
    uint64_t written;
    uint64_t on_host;
    uint64_t element_type;
};

}  // namespace ascendlab
