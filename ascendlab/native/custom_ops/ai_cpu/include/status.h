// What Compute returns.
#pragma once

#include <cstdint>

namespace aicpu {

using KernelStatus = uint32_t;
constexpr KernelStatus KERNEL_STATUS_OK = 0;
constexpr KernelStatus KERNEL_STATUS_PARAM_INVALID = 1;
constexpr KernelStatus KERNEL_STATUS_INNER_ERROR = 2;
constexpr KernelStatus KERNEL_STATUS_TIMEOUT = 3;
constexpr KernelStatus KERNEL_STATUS_PROTOBUF_ERROR = 4;
constexpr KernelStatus KERNEL_STATUS_SHARDER_ERROR = 5;

}  // namespace aicpu
