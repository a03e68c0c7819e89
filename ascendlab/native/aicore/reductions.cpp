#include "reduction_steps.h"

namespace ascendlab {

void reduce_groups(const Call& call, AscendC::ReduceType op, Group group, const Lanes& lanes, const Local& to,
                   uint32_t dst_stride, const Strided& from, AscendC::ReduceOrder order) {
    reducing::reduce_groups<float>(call, op, group, lanes, to, dst_stride, from, order);
}

void reduce_all(const Call& call, AscendC::ReduceType op, const Lanes& lanes, const Local& to,
                const Strided& from, const Local& work, bool with_index) {
    reducing::reduce_all<float>(call, op, lanes, to, from, work, with_index);
}

uint64_t reduction_register(const Call& call, Op op, bool index) {
    Core& running = running_core(call);
    require_instruction(call, op);
    running.scalar_waits_for(site_id(call), PIPE_V);
    if (records_flows) {
        const DType type = running.reduction_type;
        begin_flows();
        record_scalar_read(&running.reduction_value, type, bits_in(type) / 8);
        end_flows(site_id(call), Op::GetValue, {});
    }
    if (index) return running.reduction_index;
    if (running.reduction_tag != 0)
        note_undefined_scalar(site_id(call), running.reduction_value, running.reduction_tag);
    return running.reduction_value;
}

}  // namespace ascendlab
