// ===== op_kernel_aicpu/tally_aicpu.cpp =====
#include <vector>
#include "cpu_kernel.h"
#include "utils/kernel_util.h"

namespace aicpu {
const char* const kTally = "Tally";

class TallyCpuKernel : public CpuKernel {
public:
    uint32_t Compute(CpuKernelContext& ctx) override
    {
        const int32_t* x = static_cast<const int32_t*>(ctx.Input(0)->GetData());
        int32_t* y = static_cast<int32_t*>(ctx.Output(0)->GetData());
        const int64_t bins = ctx.GetAttr("bins")->GetInt();
        std::vector<uint16_t> seen(bins);
        for (int64_t i = 0; i < ctx.Input(0)->NumElements(); ++i) if (x[i] >= 0 && x[i] < bins) ++seen[x[i]];
        for (int64_t k = 0; k < bins; ++k) y[k] = seen[k];
        return KERNEL_STATUS_OK;
    }
};

REGISTER_CPU_KERNEL(kTally, TallyCpuKernel);
}
