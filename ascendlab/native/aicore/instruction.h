// One instruction on one pipe. Every access to memory goes through it, which checks and traces the access.
#pragma once

#include "core.h"
#include "flows.h"
#include "global_memory.h"
#include "values.h"

namespace ascendlab {

// An operand's slot in the trace. Operands beyond the third are checked, but not traced.
enum class Role : uint8_t { Destination, First, Second, Other };

// How much of a tensor an instruction spans, and which argument of the learner's call the tensor was.
struct Use {
    Role role;
    int argument;  // From 0; -1 for the object of a method.
    uint64_t extent;
    uint32_t pitch = 0;      // For the trace: from one burst, or one block, to the next.
    uint64_t block_len = 0;  // Of a copy that counts 32-byte blocks, which is often given bytes or elements.
};

// A checked stretch of a core's own memory.
struct Operand {
    uint8_t* data(uint64_t offset = 0) const { return memory->data + address + offset; }
    UndefinedTag* undefined_tags(uint64_t offset = 0) const {
        return memory->undefined_tags + address + offset;
    }
    LocalMemory* memory;
    uint32_t address;
    int argument;
    const Local* tensor;
};

// A checked stretch of global memory. What lies beyond its allocation reads as undefined and is never
// written.
struct Region {
    uint8_t* data;
    Allocation* allocation;  // Null for host memory, which only the CPU debug mode reaches.
    uint64_t available;
    int argument;
    DType type = DType::Other;
};

class Instruction {
public:
    Instruction(const Call&, Op);
    Instruction(const Instruction&) = delete;
    ~Instruction();

    // Checks that the tensor is live, in `memory` (MAX for any), aligned and long enough.
    Operand operand(const Local&, const Use&, Hardware memory = Hardware::UB, uint32_t alignment = kBlock);
    Region region(const Global&, const Use&);

    // Check for races on part of an operand, and record the access. The caller moves the data and its tags.
    const uint8_t* read(const Operand& operand, uint64_t offset, uint64_t bytes) {
        access(operand, offset, bytes, false, nullptr);
        return operand.data(offset);
    }
    uint8_t* write(const Operand& operand, uint64_t offset, uint64_t bytes,
                   const uint8_t* incoming = nullptr) {
        access(operand, offset, bytes, true, incoming);
        return operand.data(offset);
    }

    // Move data from and to global memory, with its undefined tags. A store obeys the core's atomic mode.
    void fetch(const Region&, uint64_t offset, uint64_t bytes, uint8_t* to, UndefinedTag* tags);
    void store(const Region&, uint64_t offset, uint64_t bytes, const uint8_t* from, const UndefinedTag* tags);
    // For the scalar unit, which goes through its cache. `stored` is null for a load.
    void look_in_cache(const Region&, uint64_t bytes, const uint8_t* stored);

    // Reports a type that this chip's instruction lacks. The emulator computes it all the same.
    void require_type(DType type) { require_type(type, types_of(op)); }
    void require_type(DType, TypeSet allowed);

    // Reports a value outside its documented limit.
    void require(const Limit&, int64_t value) const;

    // For the trace: bursts and bytes in each, or repeats and elements in all.
    void describe(DType type, uint64_t count, uint64_t size) {
        event.type = type;
        event.count = count;
        event.size = size;
    }
    Fault fault(const char* code) const { return Fault(code, site); }

    Core& core;
    const SiteId site;
    const Op op;
    const pipe_t pipe;
    const uint32_t number;
    Event event;
    bool interleaves = false;  // Its operands are strided, so that their extents say nothing of overlap.
    bool is_traced = true;     // A vector function makes one event for all of its instructions.

private:
    struct UndefinedStores {
        uint64_t bytes = 0;
        uint64_t all_bytes = 0;
        uint64_t first_offset = 0;
        UndefinedTag tag = 0;
        const Allocation* allocation = nullptr;
    };

    void trace(const Use&, Hardware, uint64_t address);
    void access(const Operand&, uint64_t offset, uint64_t bytes, bool writes, const uint8_t* incoming);
    void report_race(const Operand&, uint32_t earlier, int other_pipe, bool writes, bool wrote);
    void count_undefined(const Region&, uint64_t offset, uint64_t bytes, const UndefinedTag*);
    void report_undefined() const;
    Access global_access(bool atomic) const;

    const Issuing issuing_;
    UndefinedStores undefined_stores_;
    int arguments_[3] = {};  // Of the traced operands.
};

// The arguments and arrays of the vector function that is running, if they are known.
inline std::vector<uint64_t>* pointers_of_function;

// While a vector function runs, this takes its scalar accesses to UB. False if that function has been
// stopped.
inline bool (*access_within_function)(const Call&, const Local&, uint32_t size, void* value, bool stores);

// In a mixed kernel both kinds of core run the same code, and each passes over the other's instructions.
bool skips(const Call&, CoreKind needed);

// For a call that only sets or reads a register: reports a chip that lacks it.
void require_instruction(const Call&, Op);

// Reports a field whose value is what the kernel last cut down to this many bits, from a larger one.
void check_not_wrapped(const Call&, const char* field, uint64_t value, int bits);

// Reports a call that would find too little UB left for the scratch space that it takes by itself.
void require_spare_ub(const Instruction&, uint64_t bytes);

}  // namespace ascendlab
