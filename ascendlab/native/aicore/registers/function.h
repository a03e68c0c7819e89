// The running vector function, and one instruction within it.
#pragma once

#include <array>
#include <cstring>
#include <deque>

#include "../instruction.h"
#include "../raw_access.h"
#include "ascendlab/registers/registers.h"

namespace ascendlab::reg {

constexpr uint32_t kPairBytes = 2 * kRegisterBytes;

// The four queues that reach UB, in the order of MemType. Nothing but a barrier orders one against another.
enum Port : uint8_t { kVectorStore, kVectorLoad, kScalarStore, kScalarLoad, kPorts };

// What an instruction holds for how long, in cycles of one slot. The vector unit has two slots for
// arithmetic, and UB two ports, of which only one writes. An instruction that is issued alone holds both.
struct Slots {
    uint32_t arithmetic = 0, reads = 0, writes = 0;
};

// The part of one buffer that the function has read, or written.
struct Touched {
    uint32_t buffer, begin, end;
    bool is_written;
};

// The end of an unaligned store, which a device keeps in its register until more follows.
struct HeldBack {
    const UnalignedRegister* holder;
    uint32_t end;
    SiteId site;
};

struct Function {
    bool is_running() const { return depth > 0 && core != nullptr && core->index == core_index; }

    int depth = 0;
    uint32_t core_index = 0;
    SiteId site = 0;
    uint64_t outer_operations = 0;

    std::vector<uint64_t> pointers;  // Its arguments and arrays; empty if they are not known.
    std::vector<Touched> touched;
    std::vector<HeldBack> held_back;
    uint32_t accesses = 0;                  // Numbers each load and store of the launch.
    uint32_t first_access = 0;              // Of this call.
    uint32_t before_barrier = 0;            // The last access before a barrier of any kind.
    uint32_t ordered[kPorts][kPorts] = {};  // The last access by one port that another must wait for.
    int64_t squeezed = -1;                  // The bytes that wait for an unaligned store.

    uint64_t instructions = 0, arithmetic = 0, reads = 0, writes = 0, barriers = 0, elements = 0;
    DType type = DType::Other;  // Of its first store.
    std::deque<std::array<uint8_t, kPairBytes>> recorded;
};
inline Function function;

// A load or store by the scalar code of a vector function. False if none is running.
bool auxiliary_access(const Call&, const Local&, uint32_t size, void* value, bool stores);

// Calls `work` with a 0 of the unsigned type that has this many bytes.
template <typename Work>
void with_unit(uint32_t bytes, Work work) {
    switch (bytes) {
        case 1: return work(uint8_t{});
        case 2: return work(uint16_t{});
        case 4: return work(uint32_t{});
        default: return work(uint64_t{});
    }
}

inline bool any_set(const uint8_t* bytes, uint32_t count) {
    uint8_t all = 0;
    for (uint32_t i = 0; i < count; ++i) all |= bytes[i];
    return all != 0;
}

inline uint32_t lanes_in(Vector vector) { return vector.count * kRegisterBytes / vector.lane_bytes; }

// Lanes side by side, as they would lie in memory.
struct Source {
    UndefinedTag tag(uint32_t lane) const { return highest_tag(tags + lane * lane_bytes, lane_bytes); }
    uint32_t bytes() const { return lanes * lane_bytes; }
    bool has_undefined() const { return any_set(tags, bytes()); }
    template <typename T>
    const T* as() const {
        return reinterpret_cast<const T*>(data);
    }
    // Without its sign.
    uint64_t bits(uint32_t lane) const {
        uint64_t value = 0;
        with_unit(lane_bytes, [&](auto unit) { value = as<decltype(unit)>()[lane]; });
        return value;
    }
    Origin origin(uint8_t operand, uint32_t lane = 0) const {
        return {recorded + lane * lane_bytes, type, operand};
    }

    const uint8_t* data;
    const UndefinedTag* tags;
    const uint8_t* recorded;
    DType type;
    uint32_t lane_bytes, lanes;
};

// A mask as this many lanes see it.
struct Selection {
    bool operator[](uint32_t lane) const { return is_whole || mask->on[lane * step]; }
    UndefinedTag tag(uint32_t lane) const { return is_whole ? 0 : mask->tags[lane * step]; }

    const Mask* mask = nullptr;
    uint32_t step = 1;
    bool is_whole = true;  // Every lane is on, and defined.
};

// A register's next value. It has room for a pair.
struct Result {
    explicit Result(Vector dst) : dst(dst), lane_bytes(dst.lane_bytes), lanes(lanes_in(dst)) {
        std::memset(tags, 0, kRegisterBytes);
        if (dst.count > 1) std::memset(tags + kRegisterBytes, 0, kRegisterBytes);
    }
    void clear() { std::memset(data, 0, lanes * lane_bytes); }
    void tag(uint32_t lane, UndefinedTag value) { std::memset(tags + lane * lane_bytes, value, lane_bytes); }
    template <typename T>
    T* as() {
        return reinterpret_cast<T*>(data);
    }

    // Copies `count` units of `unit` bytes. The ith goes to `to(i)`, and comes from `from(i)`.
    template <typename To, typename From>
    void take(const Source& source, uint32_t unit, uint32_t count, To to, From from) {
        with_unit(unit, [&](auto zero) {
            using T = decltype(zero);
            for (uint32_t i = 0; i < count; ++i) {
                as<T>()[to(i)] = source.as<T>()[from(i)];
                reinterpret_cast<T*>(tags)[to(i)] = reinterpret_cast<const T*>(source.tags)[from(i)];
            }
        });
        for (uint32_t i = 0; records_flows && i < count; ++i)
            moved(to(i) * unit, source.recorded + from(i) * unit, unit);
    }
    // Only for a replay's log: where a stretch came from.
    void moved(uint32_t offset, const uint8_t* from, uint32_t bytes) {
        parts.push_back({offset, bytes, from, {}});
    }
    void computed(uint32_t lane, const Origins& origins) {
        parts.push_back({lane * lane_bytes, lane_bytes, nullptr, origins});
    }

    struct Part {
        uint32_t offset, bytes;
        const uint8_t* copy_of;
        Origins origins;
    };
    const Vector dst;
    const uint32_t lane_bytes, lanes;
    alignas(32) uint8_t data[kPairBytes];
    alignas(32) UndefinedTag tags[kPairBytes];
    std::vector<Part> parts;
    Origins lane_by_lane;  // Instead of parts, if each lane comes from the same lane of these.
};

constexpr auto kSame = [](uint32_t i) { return i; };

// One instruction. Unlike class Instruction it makes no event: the function makes one for all of its own.
class RegisterInstruction {
public:
    RegisterInstruction(const Call&, Op, Slots);
    RegisterInstruction(const RegisterInstruction&) = delete;
    ~RegisterInstruction() {
        if (records_flows) end_flows(site, op, {});
    }

    // Reports a type that the instruction's row does not list.
    void require_type(DType type) const { require_type(type, types_of(op)); }
    void require_type(DType, TypeSet allowed) const;

    Source read(Vector);
    Selection select(const Mask*, uint32_t lanes);
    // Gives each lane that is on the tag of the same lane of the sources.
    void propagate_tags(Result&, const Selection&, std::initializer_list<const Source*>,
                        UndefinedTag scalar = 0) const;
    void write(Result&, const Selection& = {}, bool merges = false);
    // Call it once the mask's bits and tags are in place.
    void finish(Mask& mask) const {
        mask.made_at = site, mask.newest_load = newest_load;
        mask.lane_bytes = 0, mask.ends_a_count = false;
    }
    Fault fault(const char* code) const { return Fault(code, site); }

    const SiteId site;
    const Op op;
    uint32_t newest_load = 0;

private:
    void record(const Result&, const Selection&, const uint8_t* kept);

    static constexpr int kMostPairs = 4;
    alignas(32) uint8_t pairs_[kMostPairs][2][kPairBytes];
    int pairs_read_ = 0, results_ = 0;
};

// Integer arithmetic runs at half the rate, and the compiler builds that of 64 bits from several
// instructions.
inline Slots arithmetic_slots(Vector vector, uint32_t of_floats, uint32_t of_integers) {
    return {is_floating(vector.type) ? of_floats : vector.lane_bytes == 8 ? 4 * of_integers : of_integers};
}

}  // namespace ascendlab::reg
