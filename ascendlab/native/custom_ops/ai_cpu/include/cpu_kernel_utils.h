#pragma once

#include <functional>

#include "cpu_context.h"

namespace aicpu {

class CpuKernelUtils {
public:
    // Calls work(start, end) on shards of [0, total). Here they run one at a time, from the last to the
    // first, so that a kernel which relies on their order goes wrong on every run.
    static uint32_t ParallelFor(const CpuKernelContext& ctx, int64_t total, int64_t perUnitSize,
                                const std::function<void(int64_t, int64_t)>& work);
    static uint32_t GetCPUNum(const CpuKernelContext& ctx);

    static std::shared_ptr<NodeDef> CreateNodeDef();
    static std::shared_ptr<Tensor> CreateTensor();
    static std::shared_ptr<TensorShape> CreateTensorShape();
    static std::shared_ptr<AttrValue> CreateAttrValue();
};

}  // namespace aicpu
