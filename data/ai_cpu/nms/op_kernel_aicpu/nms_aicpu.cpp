// Non-maximum suppression: from the best score down, keep each box that no kept box overlaps too much.
#include <algorithm>
#include <numeric>

#include "cpu_kernel.h"
#include "utils/kernel_util.h"

namespace aicpu {
namespace {

const char* const kNms = "Nms";

struct Box {
    float left, top, right, bottom;
    float Area() const { return std::max(right - left, 0.0f) * std::max(bottom - top, 0.0f); }
};

float IntersectionOverUnion(const Box& a, const Box& b)
{
    const Box both{std::max(a.left, b.left), std::max(a.top, b.top),
                   std::min(a.right, b.right), std::min(a.bottom, b.bottom)};
    return both.Area() > 0 ? both.Area() / (a.Area() + b.Area() - both.Area()) : 0;
}

}  // namespace

class NmsCpuKernel : public CpuKernel {
public:
    uint32_t Compute(CpuKernelContext& ctx) override
    {
        KERNEL_HANDLE_ERROR(NormalCheck(ctx, 2, 2, {"iou_threshold"}), "Nms lacks a tensor or its attribute.");
        const int64_t total = ctx.Input(1)->NumElements();
        KERNEL_CHECK_FALSE(ctx.Input(0)->NumElements() == 4 * total, KERNEL_STATUS_PARAM_INVALID,
                           "boxes needs four numbers for each of the %ld scores.", total);
        const Box* boxes = static_cast<const Box*>(ctx.Input(0)->GetData());
        const float* scores = static_cast<const float*>(ctx.Input(1)->GetData());
        const float threshold = ctx.GetAttr("iou_threshold")->GetFloat();
        int32_t* kept = static_cast<int32_t*>(ctx.Output(0)->GetData());

        std::vector<int32_t> order(total);
        std::iota(order.begin(), order.end(), 0);
        std::stable_sort(order.begin(), order.end(), [&](int32_t a, int32_t b) { return scores[a] > scores[b]; });

        int32_t count = 0;
        for (const int32_t candidate : order) {
            auto hides = [&](int32_t other) { return IntersectionOverUnion(boxes[other], boxes[candidate]) > threshold; };
            if (std::none_of(kept, kept + count, hides)) {
                kept[count++] = candidate;
            }
        }
        std::fill(kept + count, kept + total, -1);
        *static_cast<int32_t*>(ctx.Output(1)->GetData()) = count;
        return KERNEL_STATUS_OK;
    }
};

REGISTER_CPU_KERNEL(kNms, NmsCpuKernel);

}  // namespace aicpu
