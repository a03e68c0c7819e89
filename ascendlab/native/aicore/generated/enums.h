// Names for the enums of the public headers, and checks that Python numbers them alike.
// Written by `python -m tools.tables`. Do not edit.
// clang-format off
#pragma once

#include "ascendlab/elementwise.h"

namespace ascendlab {

inline constexpr uint8_t kTypeBits[] = {8, 8, 4, 8, 8, 16, 16, 32, 32, 64, 64, 16, 16, 32, 64};
inline constexpr const char* kTypeNames[] = {"", "bool", "int4b_t", "int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t", "half", "bfloat16_t", "float", "double"};
inline constexpr const char* kPipeNames[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "ALL"};
inline constexpr const char* kMemoryNames[] = {"GM", "UB", "L1", "L0A", "L0B", "L0C", "BIAS", "FIXBUF", ""};
inline constexpr const char* kRoundModeNames[] = {"CAST_NONE", "CAST_RINT", "CAST_FLOOR", "CAST_CEIL", "CAST_ROUND", "CAST_TRUNC", "CAST_ODD", "CAST_HYBRID"};

static_assert(static_cast<int>(DType::Other) == 0);
static_assert(static_cast<int>(DType::Bool) == 1);
static_assert(static_cast<int>(DType::Int4) == 2);
static_assert(static_cast<int>(DType::Int8) == 3);
static_assert(static_cast<int>(DType::UInt8) == 4);
static_assert(static_cast<int>(DType::Int16) == 5);
static_assert(static_cast<int>(DType::UInt16) == 6);
static_assert(static_cast<int>(DType::Int32) == 7);
static_assert(static_cast<int>(DType::UInt32) == 8);
static_assert(static_cast<int>(DType::Int64) == 9);
static_assert(static_cast<int>(DType::UInt64) == 10);
static_assert(static_cast<int>(DType::Half) == 11);
static_assert(static_cast<int>(DType::BFloat16) == 12);
static_assert(static_cast<int>(DType::Float) == 13);
static_assert(static_cast<int>(DType::Double) == 14);
static_assert(static_cast<int>(PIPE_S) == 0);
static_assert(static_cast<int>(PIPE_V) == 1);
static_assert(static_cast<int>(PIPE_M) == 2);
static_assert(static_cast<int>(PIPE_MTE1) == 3);
static_assert(static_cast<int>(PIPE_MTE2) == 4);
static_assert(static_cast<int>(PIPE_MTE3) == 5);
static_assert(static_cast<int>(PIPE_FIX) == 6);
static_assert(static_cast<int>(PIPE_ALL) == 7);
static_assert(static_cast<int>(AscendC::Hardware::GM) == 0);
static_assert(static_cast<int>(AscendC::Hardware::UB) == 1);
static_assert(static_cast<int>(AscendC::Hardware::L1) == 2);
static_assert(static_cast<int>(AscendC::Hardware::L0A) == 3);
static_assert(static_cast<int>(AscendC::Hardware::L0B) == 4);
static_assert(static_cast<int>(AscendC::Hardware::L0C) == 5);
static_assert(static_cast<int>(AscendC::Hardware::BIAS) == 6);
static_assert(static_cast<int>(AscendC::Hardware::FIXBUF) == 7);
static_assert(static_cast<int>(AscendC::Hardware::MAX) == 8);
static_assert(static_cast<int>(AscendC::RoundMode::CAST_NONE) == 0);
static_assert(static_cast<int>(AscendC::RoundMode::CAST_RINT) == 1);
static_assert(static_cast<int>(AscendC::RoundMode::CAST_FLOOR) == 2);
static_assert(static_cast<int>(AscendC::RoundMode::CAST_CEIL) == 3);
static_assert(static_cast<int>(AscendC::RoundMode::CAST_ROUND) == 4);
static_assert(static_cast<int>(AscendC::RoundMode::CAST_TRUNC) == 5);
static_assert(static_cast<int>(AscendC::RoundMode::CAST_ODD) == 6);
static_assert(static_cast<int>(AscendC::RoundMode::CAST_HYBRID) == 7);

}  // namespace ascendlab
