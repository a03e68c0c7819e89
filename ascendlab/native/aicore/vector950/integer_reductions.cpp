#include "../reduction_steps.h"

namespace ascendlab {

void reduce_integer_groups(const Call& call, AscendC::ReduceType op, Group group, const Lanes& lanes,
                           const Local& to, uint32_t dst_stride, const Strided& from,
                           AscendC::ReduceOrder order) {
    reducing::reduce_groups<int64_t>(call, op, group, lanes, to, dst_stride, from, order);
}

void reduce_all_integers(const Call& call, AscendC::ReduceType op, const Lanes& lanes, const Local& to,
                         const Strided& from, const Local& work, bool with_index) {
    reducing::reduce_all<int64_t>(call, op, lanes, to, from, work, with_index);
}

}  // namespace ascendlab
