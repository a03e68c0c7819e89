#include "values.h"

#include "ascendlab/site.h"

#include <algorithm>
#include <cstring>

#if defined(__F16C__)
#include <immintrin.h>
#endif

namespace ascendlab {
namespace {

template <typename Stored, typename Working>
void widen(const uint8_t* from, Working* to, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        Stored value;
        std::memcpy(&value, from + i * sizeof value, sizeof value);
        to[i] = static_cast<Working>(value);
    }
}

template <typename Stored, typename Working>
void narrow(const Working* from, uint8_t* to, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        const auto value = static_cast<Stored>(from[i]);
        std::memcpy(to + i * sizeof value, &value, sizeof value);
    }
}

void load_halves(const uint8_t* from, float* to, size_t count) {
#if defined(__aarch64__)
    widen<__fp16>(from, to, count);
#else
    size_t i = 0;
#if defined(__F16C__)
    for (; i + 8 <= count; i += 8) {
        _mm256_storeu_ps(to + i,
                         _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from + 2 * i))));
    }
#endif
    widen<half>(from + 2 * i, to + i, count - i);
#endif
}

void store_halves(const float* from, uint8_t* to, size_t count) {
#if defined(__aarch64__)
    narrow<__fp16>(from, to, count);
#else
    size_t i = 0;
#if defined(__F16C__)
    for (; i + 8 <= count; i += 8) {
        _mm_storeu_si128(reinterpret_cast<__m128i*>(to + 2 * i),
                         _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT));
    }
#endif
    narrow<half>(from + i, to + 2 * i, count - i);
#endif
}

// bfloat16 as the library handles it: without the report that a kernel's own cast earns.
struct Brain {
    Brain() = default;
    explicit Brain(float value) {
        const auto wide = __builtin_bit_cast(uint32_t, value);
        bits = value != value ? 0x7FFF : (wide + 0x7FFF + (wide >> 16 & 1)) >> 16;
    }
    explicit operator float() const { return widen_bfloat16(bits); }
    uint16_t bits;
};

template <typename Working>
void load_integers(DType type, const uint8_t* from, Working* to, size_t count) {
    switch (type) {
        case DType::Int4:
            for (size_t i = 0; i < count; ++i)
                to[i] = static_cast<int8_t>(from[i / 2] << (i % 2 ? 0 : 4)) >> 4;
            return;
        case DType::Int8: return widen<int8_t>(from, to, count);
        case DType::Int16: return widen<int16_t>(from, to, count);
        case DType::Int32: return widen<int32_t>(from, to, count);
        case DType::UInt16:
        case DType::Half:
        case DType::BFloat16: return widen<uint16_t>(from, to, count);
        case DType::UInt32:
        case DType::Float: return widen<uint32_t>(from, to, count);
        case DType::Int64:
        case DType::UInt64:
        case DType::Double: return widen<int64_t>(from, to, count);
        default: return widen<uint8_t>(from, to, count);
    }
}

}  // namespace

const char* type_name(DType type) {
    return type == DType::Other ? translatable("this type") : kTypeNames[static_cast<int>(type)];
}

std::string TypeSet::names() const {
    std::string result;
    for (int type = 0; type <= static_cast<int>(DType::Double); ++type) {
        if (has(static_cast<DType>(type)))
            result += (result.empty() ? "" : ", ") + std::string(type_name(static_cast<DType>(type)));
    }
    return result;
}

void load(DType type, const uint8_t* from, float* to, size_t count) {
    switch (type) {
        case DType::Half: return load_halves(from, to, count);
        case DType::BFloat16: return widen<Brain>(from, to, count);
        case DType::Float: return widen<float>(from, to, count);
        case DType::Double: return widen<double>(from, to, count);
        default: return load_integers(type, from, to, count);
    }
}

void store(DType type, const float* from, uint8_t* to, size_t count) {
    switch (type) {
        case DType::Half: return store_halves(from, to, count);
        case DType::BFloat16: return narrow<Brain>(from, to, count);
        case DType::Double: return narrow<double>(from, to, count);
        default: return narrow<float>(from, to, count);
    }
}

void load(DType type, const uint8_t* from, int64_t* to, size_t count) {
    load_integers(type, from, to, count);
}

void store(DType type, const int64_t* from, uint8_t* to, size_t count) {
    switch (bits_in(type)) {
        case 4:
            for (size_t i = 0; i < count; ++i)
                to[i / 2] = i % 2 ? (to[i / 2] & 15) | (from[i] & 15) << 4 : from[i] & 15;
            return;
        case 8: return narrow<uint8_t>(from, to, count);
        case 16: return narrow<uint16_t>(from, to, count);
        case 32: return narrow<uint32_t>(from, to, count);
        default: return narrow<uint64_t>(from, to, count);
    }
}

void round_to(DType type, float* values, size_t count) {
    if (bits_in(type) >= 32) return;
    uint8_t stored[kChunk * 2];
    for (size_t done = 0; done < count; done += kChunk) {
        const size_t run = std::min(kChunk, count - done);
        store(type, values + done, stored, run);
        load(type, stored, values + done, run);
    }
}

}  // namespace ascendlab
