// The chip's figures by way of a context, as the vendor's open operator repositories ask for them.
#pragma once

#include "tiling/platform/platform_ascendc.h"
#include "util/shape_util.h"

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

// Whether vector instructions work on registers, as on the Ascend 950.
template <typename Context>
bool IsRegbaseSocVersion(Context* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCurNpuArch() == NpuArch::DAV_3510;
}

}  // namespace Ops::Base
