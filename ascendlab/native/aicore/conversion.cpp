#include "conversion.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "ascendlab/scalar.h"
#include "values.h"

namespace ascendlab {
namespace {

using AscendC::RoundMode;

// Wide enough to hold every int64 exactly, on x86-64 and on aarch64.
using Exact = long double;

template <typename T>
T round_to_integer(RoundMode mode, T value) {
    switch (mode) {
        case RoundMode::CAST_FLOOR: return std::floor(value);
        case RoundMode::CAST_CEIL: return std::ceil(value);
        case RoundMode::CAST_ROUND: return std::round(value);
        case RoundMode::CAST_TRUNC: return std::trunc(value);
        case RoundMode::CAST_ODD: return value == std::trunc(value) ? value : 2 * std::floor(value / 2) + 1;
        default: return std::nearbyint(value);
    }
}

// Rounds to a value that `type` holds exactly. Past its range IEEE 754 decides between its largest and
// infinity.
template <typename T>
float round_to_format(RoundMode mode, DType type, T value) {
    if (!std::isfinite(value) || value == 0) return value;
    const int fraction_bits = type == DType::Half ? 10 : type == DType::BFloat16 ? 7 : 23;
    const int highest = type == DType::Half ? 15 : 127;
    const int quantum = std::max(std::ilogb(value), 1 - highest) - fraction_bits;
    const T rounded = std::ldexp(round_to_integer(mode, std::ldexp(value, -quantum)), quantum);
    const T largest = std::ldexp(2 - std::ldexp(T{1}, -fraction_bits), highest);
    if (std::abs(rounded) <= largest) return std::copysign(rounded, value);
    const bool stays_finite = mode == RoundMode::CAST_TRUNC || mode == RoundMode::CAST_ODD ||
                              mode == (value > 0 ? RoundMode::CAST_FLOOR : RoundMode::CAST_CEIL);
    return std::copysign(stays_finite ? largest : INFINITY, value);
}

std::pair<int64_t, int64_t> range_of(DType type) {
    const bool is_unsigned = TypeSet{DType::Bool, DType::UInt8, DType::UInt16, DType::UInt32}.has(type);
    const int64_t most = std::numeric_limits<int64_t>::max() >> (64 - bits_in(type) - is_unsigned);
    return {is_unsigned ? 0 : -most - 1, most};
}

void convert_chunk(RoundMode mode, DType to_type, DType from_type, uint8_t* to, const uint8_t* from,
                   size_t count, float scale, bool wraps) {
    float floats[kChunk];
    int64_t integers[kChunk];
    const bool nearest = mode == RoundMode::CAST_NONE || mode == RoundMode::CAST_RINT;
    if (is_floating(from_type))
        load(from_type, from, floats, count);
    else
        load(from_type, from, integers, count);

    if (!is_floating(to_type)) {
        const auto [least, most] = range_of(to_type);
        for (size_t i = 0; i < count; ++i) {
            if (is_floating(from_type)) {
                const double whole = round_to_integer<double>(mode, floats[i] * scale);
                integers[i] = whole != whole    ? 0
                              : whole >= 0x1p63 ? most
                              : whole < -0x1p63 ? least
                                                : static_cast<int64_t>(whole);
            }
            if (!wraps) integers[i] = std::clamp(integers[i], least, most);
        }
        return store(to_type, integers, to, count);
    }
    if (!is_floating(from_type)) {
        const bool one_rounding = scale == 1 && (bits_in(from_type) <= 16 || to_type == DType::Float);
        for (size_t i = 0; i < count; ++i) {
            floats[i] = nearest && one_rounding
                            ? integers[i]
                            : round_to_format(mode, to_type, static_cast<Exact>(integers[i]) * scale);
        }
    } else if (to_type == from_type) {
        for (size_t i = 0; i < count; ++i) floats[i] = round_to_integer(mode, floats[i]);
    } else if (!nearest || scale != 1) {
        for (size_t i = 0; i < count; ++i)
            floats[i] = round_to_format<double>(mode, to_type, static_cast<double>(floats[i]) * scale);
    }
    store(to_type, floats, to, count);
}

}  // namespace

void convert(RoundMode mode, DType to_type, DType from_type, uint8_t* to, const uint8_t* from, size_t count,
             float scale, bool wraps) {
    // A repeat at a time when widening in place, so that the data is overwritten just as a device overwrites
    // it.
    const size_t step = to == from ? 2048 / std::max(bits_in(to_type), bits_in(from_type)) : kChunk;
    for (size_t done = 0; done < count; done += step) {
        convert_chunk(mode, to_type, from_type, to + done * bits_in(to_type) / 8,
                      from + done * bits_in(from_type) / 8, std::min(step, count - done), scale, wraps);
    }
}

void saturate(DType type, uint8_t* values, size_t count) {
    if (type != DType::Half && type != DType::BFloat16) return;
    const uint16_t infinity = type == DType::Half ? 0x7C00 : 0x7F80;
    for (uint8_t* at = values; at < values + 2 * count; at += 2) {
        uint16_t bits;
        std::memcpy(&bits, at, 2);
        if ((bits & 0x7FFF) >= infinity) bits = (bits & 0x7FFF) == infinity ? bits - 1 : 0;
        std::memcpy(at, &bits, 2);
    }
}

uint64_t cast_scalar(RoundMode mode, DType to, DType from, uint64_t bits) {
    uint64_t result = 0;
    convert(mode, to, from, reinterpret_cast<uint8_t*>(&result), reinterpret_cast<const uint8_t*>(&bits), 1);
    return result;
}

}  // namespace ascendlab
