// The log and check macros. ASCEND_GLOBAL_LOG_LEVEL chooses what is shown: 0 for all, 3 (the default) for
// errors.
#pragma once

#include <cstdint>

namespace ascendlab::ai_cpu {
void Log(int level, const char* format, ...);
}

#define KERNEL_LOG_DEBUG(...) ::ascendlab::ai_cpu::Log(0, __VA_ARGS__)
#define KERNEL_LOG_INFO(...) ::ascendlab::ai_cpu::Log(1, __VA_ARGS__)
#define KERNEL_LOG_EVENT(...) ::ascendlab::ai_cpu::Log(1, __VA_ARGS__)
#define KERNEL_LOG_WARN(...) ::ascendlab::ai_cpu::Log(2, __VA_ARGS__)
#define KERNEL_LOG_ERROR(...) ::ascendlab::ai_cpu::Log(3, __VA_ARGS__)

// These are blocks, not do-while statements, because kernels are written with and without the semicolon.
// clang-format off
#define KERNEL_CHECK_FALSE_EXEC(condition, ...) if (!(condition)) { __VA_ARGS__; }
#define KERNEL_CHECK_FALSE(condition, status, ...) if (!(condition)) { KERNEL_LOG_ERROR(__VA_ARGS__); return status; }
#define KERNEL_CHECK_FALSE_VOID(condition, ...) KERNEL_CHECK_FALSE(condition, , __VA_ARGS__)
#define KERNEL_CHECK_NULLPTR(pointer, status, ...) KERNEL_CHECK_FALSE((pointer) != nullptr, status, __VA_ARGS__)
#define KERNEL_CHECK_NULLPTR_VOID(pointer, ...) KERNEL_CHECK_NULLPTR(pointer, , __VA_ARGS__)
#define KERNEL_CHECK_RET(failed, status) if (failed) { return status; }
#define KERNEL_CHECK_ERROR(call) if (const uint32_t ascendlabStatus = (call)) { return ascendlabStatus; }
#define KERNEL_HANDLE_ERROR(call, ...) { const uint32_t ret = (call); KERNEL_CHECK_FALSE(ret == 0, ret, __VA_ARGS__) }
#define KERNEL_CHECK_ASSIGN_64S_MULTI(a, b, product, status) \
    KERNEL_CHECK_FALSE(!__builtin_mul_overflow(a, b, &(product)), status, "%s * %s overflows.", #a, #b)
// clang-format on
