// The checks and constants that most kernels begin with.
#pragma once

#include <math.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <complex>
#include <sstream>
#include <unsupported/Eigen/CXX11/Tensor>

#include "kernel_checks.h"
#include "log.h"

namespace aicpu {

constexpr uint32_t kResvCpuNum = 2, kThreadNum = 32;
constexpr uint32_t kFirstInputIndex = 0, kSecondInputIndex = 1, kThirdInputIndex = 2, kFourthInputIndex = 3,
                   kFifthInputIndex = 4, kSixthInputIndex = 5, kSeventhInputIndex = 6, kEighthInputIndex = 7;
constexpr uint32_t kFirstOutputIndex = 0, kSecondOutputIndex = 1, kThirdOutputIndex = 2;
constexpr size_t INPUT_NUM0 = 0, INPUT_NUM1 = 1, INPUT_NUM2 = 2, INPUT_NUM3 = 3, INPUT_NUM4 = 4,
                 INPUT_NUM5 = 5, INPUT_NUM6 = 6, INPUT_NUM7 = 7, INPUT_NUM8 = 8, INPUT_NUM9 = 9;
constexpr int kRank1 = 1, kRank2 = 2, kRank3 = 3, kRank4 = 4, kRank5 = 5, kRank6 = 6, kRank7 = 7, kRank8 = 8;
constexpr uint64_t kFormatNCHWIndexN = 0, kFormatNCHWIndexC = 1, kFormatNCHWIndexH = 2, kFormatNCHWIndexW = 3;
constexpr uint64_t kFormatNHWCIndexN = 0, kFormatNHWCIndexH = 1, kFormatNHWCIndexW = 2, kFormatNHWCIndexC = 3;
constexpr uint64_t kFormatCHWIndexC = 0, kFormatCHWIndexH = 1, kFormatCHWIndexW = 2;
constexpr uint64_t kFormatHWCIndexH = 0, kFormatHWCIndexW = 1, kFormatHWCIndexC = 2;
constexpr uint64_t kEigenAlignmentBytes = 16;

inline bool IsScalar(const std::vector<int64_t>& shape) { return shape.empty(); }
inline bool IsVector(const std::vector<int64_t>& shape) { return shape.size() == 1; }
inline bool IsVectorOrHigher(const std::vector<int64_t>& shape) { return !shape.empty(); }
inline bool IsMatrix(const std::vector<int64_t>& shape) { return shape.size() == 2; }
inline bool IsSquareMatrix(const std::vector<int64_t>& shape) {
    return IsMatrix(shape) && shape[0] == shape[1];
}
inline bool IsEmptyTensor(Tensor* tensor) {
    return tensor->GetData() == nullptr || tensor->NumElements() == 0;
}

inline bool AddrAlignedCheck(const void* address, uint64_t alignment = kEigenAlignmentBytes) {
    return reinterpret_cast<uintptr_t>(address) % alignment == 0;
}

inline bool MulWithoutOverflow(int64_t x, int64_t y, int64_t& product) {
    return !__builtin_mul_overflow(x, y, &product);
}

inline bool AddWithoutOverflow(int64_t x, int64_t y, int64_t& sum) {
    return !__builtin_add_overflow(x, y, &sum);
}

// How many pieces of `length` cover `total`.
inline int64_t CeilMultiple(int64_t total, int64_t length) { return total / length + (total % length != 0); }

// True when the product fits.
inline bool CheckInt64MulOverflow(int64_t x, int64_t y) { return MulWithoutOverflow(x, y, x); }

template <typename From, typename To>
To* PtrToPtr(From* pointer) {
    return reinterpret_cast<To*>(pointer);
}

template <typename T>
bool IsNanVal(T value) {
    return value != value;
}

// Real numbers count as equal within a relative tolerance that suits their type.
template <typename T>
bool IsValueEqual(T a, T b) {
    if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, Eigen::half>) {
        const double tolerance = sizeof(T) == 2 ? 1e-3 : sizeof(T) == 4 ? 1e-5 : 1e-9;
        const double x = static_cast<double>(a), y = static_cast<double>(b);
        return std::abs(x - y) <= tolerance * std::max(std::abs(x), std::abs(y));
    } else {
        return a == b;
    }
}

template <typename... Parts>
std::string ConcatString(Parts... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

template <typename T>
std::string FmtToStr(const T& value) {
    return ConcatString('[', value, ']');
}

template <typename T>
std::string VectorToString(const std::vector<T>& values) {
    std::string text;
    for (const T& value : values) text += ConcatString(text.empty() ? "" : ", ", value);
    return text;
}

}  // namespace aicpu
