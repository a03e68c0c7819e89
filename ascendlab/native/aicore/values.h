// Element types at run time: their sizes and names, and moving runs of them to and from a working type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "ascendlab/numbers.h"

namespace ascendlab {

// Instructions work through their lanes in runs of at most this many, which stay in the host's cache.
constexpr size_t kChunk = 512;

constexpr uint32_t bits_in(DType type) {
    constexpr uint8_t kSizes[] = {8, 8, 4, 8, 8, 16, 16, 32, 32, 64, 64, 16, 16, 32, 64};
    return kSizes[static_cast<int>(type)];
}
constexpr bool is_floating(DType type) { return type >= DType::Half; }
const char* type_name(DType);

class TypeSet {
public:
    constexpr TypeSet(std::initializer_list<DType> types) {
        for (DType type : types) bits_ |= 1U << static_cast<int>(type);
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
constexpr TypeSet kArithmetic = kFloats | TypeSet{DType::Int16, DType::Int32};
constexpr TypeSet kIntegers16{DType::Int16, DType::UInt16};
constexpr TypeSet kIntegers16And32 = kIntegers16 | TypeSet{DType::Int32, DType::UInt32};
constexpr TypeSet kAny16And32 = kFloats | kIntegers16And32 | TypeSet{DType::BFloat16};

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
