#include "ascendlab/compare_select.h"

#include <cstring>

#include "ascendlab/rearrange.h"
#include "lane_types.h"
#include "overlap.h"

namespace ascendlab {
namespace {

using AscendC::CMPMODE;
using AscendC::SELMODE;

constexpr uint64_t kSelectScratch = 8 * 1024;

template <typename T>
void compare_run(CMPMODE mode, DType type, const uint8_t* first, const uint8_t* second, uint64_t scalar,
                 uint8_t* bits, uint64_t bit, size_t count) {
    T a[kRepeatBytes], b[kRepeatBytes];
    const auto load_lanes = [type](const void* from, T* to, size_t lanes) {
        if constexpr (std::is_same_v<T, double> || std::is_unsigned_v<T>)
            std::memcpy(to, from, lanes * sizeof(T));
        else
            load(type, static_cast<const uint8_t*>(from), to, lanes);
    };
    load_lanes(first, a, count);
    second != nullptr ? load_lanes(second, b, count) : load_lanes(&scalar, b, 1);
    if (second == nullptr) std::fill_n(b + 1, count - 1, b[0]);
    for (size_t i = 0; i < count; ++i, ++bit) {
        const bool outcomes[] = {a[i]<b[i], a[i]> b[i], a[i] == b[i], a[i] <= b[i], a[i] >= b[i],
                                 a[i] != b[i]};
        bits[bit / 8] = (bits[bit / 8] & ~(1 << bit % 8)) | outcomes[static_cast<int>(mode)] << bit % 8;
    }
}

}  // namespace

void compare(const Call& call, CMPMODE mode, const Lanes& lanes, const Local* bits, const Strided& first,
             const Strided* second, uint64_t scalar) {
    if (skips(call, CoreKind::Vector)) return;
    const DType type = first.tensor.type;
    const uint64_t per_repeat = kRepeatBytes * 8 / bits_in(type);
    Lanes whole = lanes;
    const bool counted = lanes.form == Lanes::Form::Count;
    // A2 compares whole repeats whatever the mask says, and its count form drops a part of one.
    if (architecture().compares_whole_repeats && bits != nullptr) {
        whole = counted ? ascendlab::counted(lanes.mask.low / per_repeat * per_repeat)
                        : repeated(per_repeat, lanes.repeats, true);
        if (!counted && running_core(call).mask_counts) whole = lanes;
    }
    const uint64_t mask[] = {running_core(call).mask[0], core->mask[1]};
    VectorInstruction instruction(call, second != nullptr ? Op::Compare : Op::Compares, whole, type);
    if (architecture().compares_whole_repeats && bits != nullptr) set_mask_registers(mask[1], mask[0]);
    const TypeSet types = types_of(instruction.op, mode == CMPMODE::EQ);
    instruction.require_type(type, types);
    if (types.has(type) && !counted && bits_in(type) != 16 && bits_in(type) != 32)
        report_needs_count(instruction, type);
    if (bits == nullptr && !chip_has(Op::GetCmpMask))
        instruction.fault("unsupported/compare-register").report();
    if (counted && lanes.mask.low % per_repeat != 0) {
        instruction
            .fault(architecture().compares_whole_repeats ? "vector/compare-count"
                                                         : "vector/compare-count-doubtful")
            .number("count", lanes.mask.low)
            .number("lanes", per_repeat)
            .number("kept", instruction.elements)
            .report();
    }
    if (instruction.elements == 0) return;

    const int shift = bits != nullptr;
    const VectorOperand a = instruction.operand(first, Role::First, shift);
    const VectorOperand b = second ? instruction.operand(*second, Role::Second, 1 + shift) : a;
    instruction.interleaves = !instruction.is_dense();
    const uint64_t bytes = counted ? ceil_div(instruction.elements, 8) : instruction.repeats * per_repeat / 8;
    // The result is built aside, because it may replace a source.
    std::vector<uint8_t> result(bytes);
    std::vector<UndefinedTag> tags(bytes);
    const auto compare_lanes = type == DType::Double   ? compare_run<double>
                               : type == DType::UInt64 ? compare_run<uint64_t>
                               : is_floating(type)     ? compare_run<float>
                                                       : compare_run<int64_t>;
    instruction.each_run_by_repeat([&](const LaneRun& run) {
        const uint8_t* left = instruction.read(a, run);
        const uint8_t* right = second ? instruction.read(b, run) : nullptr;
        const uint64_t bit = instruction.index_of(run);
        compare_lanes(mode, type, left, right, scalar, result.data(), bit, run.count);
        // A byte of the result stands for eight lanes. It counts as undefined when its first lane is.
        for (uint64_t lane = (8 - bit % 8) % 8; lane < run.count; lane += 8) {
            const uint64_t at = lane * a.bits / 8;
            tags[(bit + lane) / 8] =
                computed_from(std::max(a.tags(run)[at], b.tags(run)[at]), instruction.site);
        }
    });
    if (bits == nullptr)
        return static_cast<void>(
            std::memcpy(instruction.core.compare_register, result.data(), per_repeat / 8));
    const Operand dst = instruction.operand(*bits, {Role::Destination, 0, bytes});
    std::memcpy(instruction.write(dst, 0, bytes), result.data(), bytes);
    std::memcpy(dst.undefined_tags(), tags.data(), bytes);
    if (!records_flows) return;
    if (second == nullptr) instruction.use_scalar(type, scalar, 2);
    instruction.each_run_by_repeat([&](const LaneRun& run) {
        Origins origins = instruction.scalars;
        for (const VectorOperand* source : {&b, &a}) {
            if (source == &b && second == nullptr) continue;
            Origin eight(source->data(source->offset(run)), type, source == &b);
            origins.insert(origins.begin(), eight.all(8).lanes_apart(a.bits));
        }
        record_result(dst.data(instruction.index_of(run) / 8), DType::UInt8, ceil_div(run.count, 8), origins);
    });
}

void select(const Call& call, SELMODE mode, const Lanes& lanes, const Strided& to, const Local* bits,
            const Strided& first, const Strided* second, uint64_t scalar, bool scalar_is_first) {
    if (skips(call, CoreKind::Vector)) return;
    VectorInstruction instruction(call, Op::Select, lanes, to.tensor.type);
    require_lane_type(instruction, lanes, to.tensor.type);
    const bool reuses_bits = mode == SELMODE::VSEL_CMPMASK_SPR;
    // The prepared forms need no scratch space: the kernel has put the address of
    // the bits, or the scalar, in the compare register.
    const bool prepared = lanes.form == Lanes::Form::Prepared;
    if (prepared && !chip_has(Op::SetCmpMask)) instruction.fault("unsupported/compare-register").report();
    Local addressed;
    if (prepared && !reuses_bits) {
        std::memcpy(&scalar, instruction.core.compare_register, sizeof scalar);
        if (bits == nullptr) addressed = tensor_at(call, scalar, DType::UInt8);
    }
    const int shift = bits != nullptr;
    if (addressed.made_at != 0) bits = &addressed;
    if (!reuses_bits && !prepared && architecture().select_needs_scratch)
        require_spare_ub(instruction, kSelectScratch);
    if (instruction.elements == 0) return;

    const VectorOperand dst = instruction.operand(to, Role::Destination, 0);
    const VectorOperand a = instruction.operand(first, Role::First, 1 + shift + scalar_is_first);
    const VectorOperand b = second ? instruction.operand(*second, Role::Second, 2 + shift) : a;
    check_lane_overlap(instruction, dst, a);
    if (second) check_lane_overlap(instruction, dst, b);
    uint64_t last_bit = 0;
    instruction.each_run_of(reuses_bits ? 0 : instruction.repeats - 1,
                            [&](const LaneRun& run) { last_bit = instruction.index_of(run) + run.count; });
    const uint64_t bytes = ceil_div(last_bit, 8);
    std::vector<uint8_t> choices(instruction.core.compare_register, instruction.core.compare_register + 32);
    std::vector<UndefinedTag> choice_tags(32);
    const uint8_t* choices_at = nullptr;
    if (second == nullptr) instruction.use_scalar(dst.type, scalar, 3);
    if (bits != nullptr) {
        const Operand mask = instruction.operand(*bits, {Role::Other, 1, bytes});
        choices_at = instruction.read(mask, 0, bytes);
        choices.assign(choices_at, choices_at + bytes);
        choice_tags.assign(mask.undefined_tags(), mask.undefined_tags(bytes));
    }
    const uint64_t size = dst.bits / 8;
    instruction.each_run_by_repeat([&](const LaneRun& run) {
        const uint8_t* left = instruction.read(a, run);
        const uint8_t* right = second ? instruction.read(b, run) : nullptr;
        uint8_t* out = instruction.write(dst, run);
        const UndefinedTag *left_tags = a.tags(run), *right_tags = b.tags(run);
        UndefinedTag* tags = dst.tags(run);
        uint64_t bit = reuses_bits ? run.lane : instruction.index_of(run);
        for (uint64_t at = 0; at < run.count * size; at += size, ++bit) {
            const bool takes_first = (choices[bit / 8] >> bit % 8 & 1) != scalar_is_first;
            const uint8_t* from = takes_first ? left + at
                                  : right     ? right + at
                                              : reinterpret_cast<const uint8_t*>(&scalar);
            // The lane that is not chosen may be undefined: that is how a kernel masks its padding.
            const UndefinedTag tag =
                std::max<UndefinedTag>(takes_first ? left_tags[at]
                                       : right     ? right_tags[at]
                                                   : 0,
                                       computed_from(choice_tags[bit / 8], instruction.site));
            for (uint64_t byte = 0; byte < size; ++byte) {
                out[at + byte] = from[byte];
                tags[at + byte] = tag;
            }
            if (!records_flows) continue;
            Origins origins = takes_first || right ? Origins{{from, dst.type}} : instruction.scalars;
            if (choices_at != nullptr) origins.emplace_back(choices_at + bit / 8, DType::UInt8, 1);
            record_result(out + at, dst.type, 1, origins);
        }
    });
}

void move_compare_register(const Call& call, const Local& tensor, bool to_tensor) {
    if (skips(call, CoreKind::Vector)) return;
    constexpr uint64_t kBytes = 16;
    Instruction instruction(call, to_tensor ? Op::GetCmpMask : Op::SetCmpMask);
    require_instruction(call, instruction.op);
    instruction.describe(tensor.type, 1, kBytes);
    const Operand operand = instruction.operand(
        tensor, {to_tensor ? Role::Destination : Role::First, 0, kBytes}, Hardware::UB, kBytes);
    if (!to_tensor)
        return static_cast<void>(
            std::memcpy(instruction.core.compare_register, instruction.read(operand, 0, kBytes), kBytes));
    std::memcpy(instruction.write(operand, 0, kBytes), instruction.core.compare_register, kBytes);
    std::memset(operand.undefined_tags(), 0, kBytes);
}

}  // namespace ascendlab
