// The base class of AI CPU kernels, and their registration.
#pragma once

#include <functional>

#include "cpu_context.h"

namespace aicpu {

class CpuKernel {
public:
    virtual ~CpuKernel() = default;
    virtual uint32_t Compute(CpuKernelContext& ctx) = 0;
};

using KERNEL_CREATOR_FUN = std::function<std::shared_ptr<CpuKernel>()>;
bool RegistCpuKernel(const std::string& type, const KERNEL_CREATOR_FUN& create);

template <typename T, typename... Arguments>
std::shared_ptr<T> MakeShared(Arguments&&... arguments) {
    return std::make_shared<T>(std::forward<Arguments>(arguments)...);
}

}  // namespace aicpu

// As with CANN, `type` becomes part of a name, so it must be a variable and not a string literal.
#define REGISTER_CPU_KERNEL(type, Class)                               \
    [[maybe_unused]] static const bool ascendlab_##type##_registered = \
        ::aicpu::RegistCpuKernel(type, [] { return std::shared_ptr<::aicpu::CpuKernel>(new Class()); })
#define REGISTER_CPU_KERNELV2(type, Class) REGISTER_CPU_KERNEL(type, Class)
