// Runs a kernel in a unit test, and compares its result.
#pragma once

#include <random>

#include "gtest/gtest.h"
#include "../kernel_util.h"
#include "../node_def_builder.h"

#define RUN_KERNEL(node, device, status)                                     \
    ::aicpu::CpuKernelContext ctx(::aicpu::device);                          \
    ctx.Init((node).get());                                                  \
    uint32_t ret = ::aicpu::CpuKernelRegister::Instance().RunCpuKernel(ctx); \
    EXPECT_EQ(ret, status);

// Integers must be equal; other numbers within 1e-3 for 16 bits and 1e-4 for more, absolutely or relatively.
template <typename T>
bool CompareResult(const T* found, const T* expected, uint64_t count) {
    for (uint64_t i = 0; i < count; ++i) {
        if (found[i] == expected[i] || (aicpu::IsNanVal(found[i]) && aicpu::IsNanVal(expected[i]))) continue;
        if constexpr (!std::is_integral_v<T>) {
            using std::abs;
            const double size = std::max(1.0, static_cast<double>(abs(expected[i])));
            const double error = static_cast<double>(abs(found[i] - expected[i]));
            if (error / size <= (sizeof(T) == 2 ? 1e-3 : 1e-4)) continue;
        }
        std::cout << "element " << i << " is " << testing::Printed(found[i]) << ", not "
                  << testing::Printed(expected[i]) << std::endl;
        return false;
    }
    return true;
}

template <typename T>
void SetRandomValue(T* values, uint64_t count, float least = 0, float most = 10) {
    static std::mt19937 engine;
    std::uniform_real_distribution<float> uniform(least, most);
    for (uint64_t i = 0; i < count; ++i) values[i] = static_cast<T>(uniform(engine));
}
