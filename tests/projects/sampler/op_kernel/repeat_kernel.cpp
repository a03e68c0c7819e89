#include "scalars.h"
#include "repeat_tiling.h"

template <typename T, int TIMES>
__global__ __aicore__ void repeat(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(RepeatTiling);
    GET_TILING_DATA(t, tiling);
    for (uint32_t i = 0; i < t.count; ++i) At<T>(y).SetValue(i, At<T>(x).GetValue(i) * TIMES);
}
