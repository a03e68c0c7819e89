#include "ascendlab/vector950/scaling.h"

#include "../conversion.h"
#include "../lane_types.h"
#include "../routine.h"

namespace ascendlab {
namespace {

// Which scale belongs to an element, and how many scales there are.
class ScaleLayout {
public:
    explicit ScaleLayout(const Scaling& how) {
        const bool in_groups = how.by == Scaled::Group;
        rows_each_ = how.by == Scaled::Tensor || how.by == Scaled::Channel ? how.rows
                     : in_groups && how.group_axis == 0                    ? how.group
                                                                           : 1;
        columns_each_ = how.by == Scaled::Tensor || how.by == Scaled::Token ? how.columns
                        : in_groups && how.group_axis == 1                  ? how.group
                                                                            : 1;
        in_row_ = ceil_div(how.columns, columns_each_);
        count = ceil_div(how.rows, rows_each_) * in_row_;
    }
    uint64_t index_of(uint64_t row, uint64_t column) const {
        return row / rows_each_ * in_row_ + column / columns_each_;
    }
    uint64_t count;

private:
    uint64_t rows_each_, columns_each_, in_row_;
};

Values read_factors(RoutineInstruction& routine, const LaneSource& source, int argument, uint64_t count) {
    Local tensor = source.lanes.tensor;
    if (source.is_scalar)
        return Values(count, {load_scalar<float>(tensor.type, source.bits), tag_of_scalar(source.bits)});
    if (tensor.type != DType::UInt64) return routine.read_values(tensor, Role::Other, argument, count);
    tensor.type = DType::Float;  // The low half of each is a float.
    Values halves = routine.read_values(tensor, Role::Other, argument, 2 * count);
    for (uint64_t i = 0; i < count; ++i) halves[i] = halves[2 * i];
    return halves;
}

}  // namespace

void rescale(const Call& call, Op op, const Local& to, const Local& from, const LaneSource& scale,
             const LaneSource& offset, const Local* scratch, const Scaling& how) {
    if (skips(call, CoreKind::Vector)) return;
    const uint64_t count = uint64_t{how.rows} * how.columns;
    RoutineInstruction routine(call, op, DType::Float, count);
    const bool quantizes = op == Op::Quantize;
    const int scale_argument = quantizes && scratch != nullptr ? 3 : 2;
    routine.require_type(quantizes ? from.type : to.type);
    require_operand_type(routine, !quantizes, quantizes ? to.type : from.type,
                         op == Op::Dequantize ? TypeSet{DType::Int32, DType::Float} : TypeSet{DType::Int8});
    if (scale.is_scalar != (how.by == Scaled::Tensor))
        routine.fault(scale.is_scalar ? "routine/scale-needs-tensor" : "routine/scale-needs-scalar")
            .number("argument", scale_argument)
            .stop();
    if (how.by == Scaled::Group) {
        routine.require_range("kDim", how.group_axis, 0, 1);
        routine.require_range("groupSize", how.group, 1, UINT32_MAX);
        routine.require_multiple("groupSize", how.group, 32);
    }
    if (count == 0) return;
    const Local& narrower = bits_in(to.type) < bits_in(from.type) ? to : from;
    routine.require_whole_blocks(&narrower == &from, how.columns, narrower.type);
    if (scratch != nullptr && scratch->size != 0)
        routine.operand(*scratch, {Role::Other, quantizes ? 2 : 4, 0});

    const ScaleLayout layout(how);
    Values x = routine.read_values(from, Role::First, 1, count);
    const Values scales = read_factors(routine, scale, scale_argument, layout.count);
    const bool has_offset = how.has_offset && op != Op::Dequantize;
    const Values offsets =
        has_offset ? read_factors(routine, offset, scale_argument + 1, layout.count) : Values(layout.count);
    const auto in_float = [](Tagged element) {
        return Tagged(static_cast<float>(element.value), element.tag);
    };
    for (uint64_t i = 0; i < count; ++i) {
        const uint64_t at = layout.index_of(i / how.columns, i % how.columns);
        x[i] =
            quantizes ? in_float(x[i] * scales[at]) + offsets[at] : in_float(x[i] + offsets[at]) * scales[at];
        if (!quantizes) continue;
        const float real = x[i].value;
        int8_t whole;
        convert(how.rounding, DType::Int8, DType::Float, reinterpret_cast<uint8_t*>(&whole),
                reinterpret_cast<const uint8_t*>(&real), 1);
        x[i].value = whole;
    }
    routine.write_values(to, 0, x);
}

}  // namespace ascendlab
