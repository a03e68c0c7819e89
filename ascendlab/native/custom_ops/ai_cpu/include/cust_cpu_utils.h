// The log macros that take the context.
#pragma once

#include "cpu_context.h"
#include "log.h"

#define CUST_KERNEL_LOG_DEBUG(ctx, ...) KERNEL_LOG_DEBUG(__VA_ARGS__)
#define CUST_KERNEL_LOG_INFO(ctx, ...) KERNEL_LOG_INFO(__VA_ARGS__)
#define CUST_KERNEL_LOG_WARNING(ctx, ...) KERNEL_LOG_WARN(__VA_ARGS__)
#define CUST_KERNEL_LOG_ERROR(ctx, ...) KERNEL_LOG_ERROR(__VA_ARGS__)
