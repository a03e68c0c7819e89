#include "kernel_operator_list_tensor_intf.h"
#include "scalars.h"

extern "C" __global__ __aicore__ void accumulate(GM_ADDR total, GM_ADDR terms, GM_ADDR total_ref, GM_ADDR workspace,
                                                 GM_ADDR tiling)
{
    AscendC::ListTensorDesc list(terms);
    for (uint32_t term = 0; term < list.GetSize(); ++term) {
        AscendC::TensorDesc<float> desc;
        list.GetDesc(desc, term);
        for (uint32_t i = 0; i < desc.GetShape(0); ++i) {
            At<float>(total_ref).SetValue(i, At<float>(total).GetValue(i) + desc.GetDataObj().GetValue(i));
        }
    }
}
