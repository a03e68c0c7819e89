// ===== op_kernel_aicpu/peak_aicpu.cpp =====
#include "cpu_kernel.h"
#include "utils/kernel_util.h"

namespace aicpu {
const char* const kPeak = "Peak";

template <typename T>
void Scan(CpuKernelContext& ctx)
{
    const T* x = static_cast<const T*>(ctx.Input(0)->GetData());
    T* y = static_cast<T*>(ctx.Output(0)->GetData());
    const int64_t length = ctx.Input(0)->NumElements();
    for (int64_t i = 0; i < length; ++i) {
        const T best = i > 0 ? y[i - 1] : T(-1000);
        y[i] = best > x[i] ? best : x[i];
    }
}

class PeakCpuKernel : public CpuKernel {
public:
    uint32_t Compute(CpuKernelContext& ctx) override
    {
        if (ctx.Input(0)->GetDataType() == DT_INT32) Scan<int32_t>(ctx); else Scan<float>(ctx);
        return KERNEL_STATUS_OK;
    }
};

REGISTER_CPU_KERNEL(kPeak, PeakCpuKernel);
}
