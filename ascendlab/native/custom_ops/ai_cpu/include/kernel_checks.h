// The part of kernel_util.h that is compiled once.
#pragma once

#include "cpu_context.h"
#include "status.h"

namespace aicpu {

constexpr int32_t kDynamicInput = -1, kDynamicOutput = -2;

// Checks that the call has at least these inputs and outputs, and these attributes.
uint32_t NormalCheck(CpuKernelContext& ctx, uint32_t inputs, uint32_t outputs,
                     const std::vector<std::string>& attributes = {});
// Checks for two inputs of one type, and one output.
uint32_t NormalMathCheck(CpuKernelContext& ctx);
std::string DTypeStr(DataType type);
DataType DType(std::string name);
bool BiggerMemCpy(void* target, size_t room, const void* source, size_t bytes);
bool BiggerMemSet(void* target, size_t room, int value, size_t bytes);

}  // namespace aicpu
