#include "scalars.h"

// y = x * scale + bias, by way of the workspace. `echo` gives back the other attributes.
extern "C" __global__ __aicore__ void affine(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR echo, GM_ADDR workspace,
                                             GM_ADDR tiling)
{
    GET_TILING_DATA(t, tiling);
    static_assert(ORIG_DTYPE_ECHO == DT_INT64 && FORMAT_X == FORMAT_ND);
    auto scaled = At<DTYPE_X>(AscendC::GetUserWorkspace(workspace));
    for (uint32_t i = 0; i < t.count; ++i) {
        const float value = At<DTYPE_X>(x).GetValue(i) * (t.factors.negate ? -t.factors.scale : t.factors.scale);
        scaled.SetValue(i, static_cast<DTYPE_X>(value));
        if (TILING_KEY_IS(1)) {
            At<DTYPE_Y>(y).SetValue(i, scaled.GetValue(i));
        } else if (TILING_KEY_IS(2)) {
            At<DTYPE_Y>(y).SetValue(i, At<DTYPE_X>(workspace).GetValue(i) + At<DTYPE_BIAS_TERM>(bias).GetValue(i));
        }
    }
    for (int i = 0; i < 3; ++i) At<int64_t>(echo).SetValue(i, t.marks[i]);
    At<int64_t>(echo).SetValue(3, t.factors.letter);
}
