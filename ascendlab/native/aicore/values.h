// Element types at run time: their sizes and names, and moving runs of them to and from a working type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "generated/enums.h"

namespace ascendlab {

// Instructions work through their lanes in runs of at most this many, which stay in the host's cache.
constexpr size_t kChunk = 512;

constexpr uint32_t bits_in(DType type) { return kTypeBits[static_cast<int>(type)]; }
constexpr bool is_floating(DType type) { return type >= DType::Half; }
const char* type_name(DType);

class TypeSet {
public:
    constexpr TypeSet(std::initializer_list<DType> types) {
        for (DType type : types) bits_ |= 1U << static_cast<int>(type);
    }
    static constexpr TypeSet from_bits(uint32_t bits) {
        TypeSet set{};
        set.bits_ = bits;
        return set;
    }
    constexpr TypeSet operator|(TypeSet other) const {
        other.bits_ |= bits_;
        return other;
    }
    constexpr bool has(DType type) const { return (bits_ >> static_cast<int>(type) & 1) != 0; }
    constexpr bool empty() const { return bits_ == 0; }
    std::string names() const;

private:
    uint32_t bits_ = 0;
};

constexpr TypeSet kFloats{DType::Half, DType::Float};

// Stores round to nearest, ties to even; integer stores wrap.
void load(DType, const uint8_t* from, float* to, size_t count);
void store(DType, const float* from, uint8_t* to, size_t count);
void load(DType, const uint8_t* from, int64_t* to, size_t count);
void store(DType, const int64_t* from, uint8_t* to, size_t count);

template <typename Working>
Working load_scalar(DType type, uint64_t bits) {
    Working value;
    load(type, reinterpret_cast<const uint8_t*>(&bits), &value, 1);
    return value;
}

// Rounds values to the precision of `type`, as storing and loading them would.
void round_to(DType type, float* values, size_t count);

}  // namespace ascendlab
