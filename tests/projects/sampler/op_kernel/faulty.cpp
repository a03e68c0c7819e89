#include "scalars.h"

extern "C" __global__ __aicore__ void faulty(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(t, tiling);
    if (TILING_KEY_IS(1)) {
        for (uint32_t i = 0; i < t.count; ++i) At<float>(y).SetValue(i, At<float>(x).GetValue(i));  // overrun
    }
}
