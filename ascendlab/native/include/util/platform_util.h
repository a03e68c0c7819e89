// The chip's figures by way of a context, as the vendor's open operator repositories ask for them.
#pragma once

#include "tiling/platform/platform_ascendc.h"

namespace Ops::Base {

template <typename Context>
uint32_t GetAivCoreNum(Context* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
}

template <typename Context>
uint32_t GetAicCoreNum(Context* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAic();
}

template <typename Context>
uint32_t GetUbSize(Context* context) {
    uint64_t bytes = 0;
    platform_ascendc::PlatformAscendC(context->GetPlatformInfo())
        .GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
    return static_cast<uint32_t>(bytes);
}

template <typename Context>
constexpr uint32_t GetUbBlockSize(Context*) {
    return 32;
}

}  // namespace Ops::Base
