// The instructions that work on registers lane by lane.
#include <cmath>
#include <functional>

#include "../arithmetic.h"
#include "../conversion.h"
#include "function.h"

namespace ascendlab::reg {
namespace {

// The operands of one instruction, as float or as int64_t. `d` is what the destination held.
template <typename T>
struct Operands {
    Operands(const Source& first, const Source* second, DType scalar_type, uint64_t scalar)
        : count(first.lanes) {
        load(first.type, first.data, a, count);
        if (second != nullptr)
            load(second->type, second->data, b, count);
        else
            std::fill_n(b, count, load_scalar<T>(scalar_type, scalar));
    }
    template <typename Formula>
    void each(Formula formula) {
        for (uint32_t i = 0; i < count; ++i) d[i] = formula(a[i], b[i], d[i]);
    }
    const uint32_t count;
    alignas(32) T a[kRegisterBytes], b[kRegisterBytes], d[kRegisterBytes];
};

#define EACH(formula)  \
    return lanes.each( \
        [=]([[maybe_unused]] T a, [[maybe_unused]] T b, [[maybe_unused]] T d) -> T { return formula; })

void apply(Op op, Operands<float>& lanes) {
    using T = float;
    switch (op) {
        case Op::RegAdd:
        case Op::RegAdds: EACH(a + b);
        case Op::RegSub: EACH(a - b);
        case Op::RegMul:
        case Op::RegMuls: EACH(a * b);
        case Op::RegDiv: EACH(a / b);
        // +0 is the larger zero.
        case Op::RegMax:
        case Op::RegMaxs: EACH(a == 0 && b == 0 ? a + b : larger(a, b));
        case Op::RegMin:
        case Op::RegMins: EACH(a == 0 && b == 0 ? -(-a - b) : smaller(a, b));
        case Op::RegPrelu:
        case Op::RegLeakyRelu: EACH(a > 0 ? a : a * b);
        case Op::RegAbsSub: EACH(std::abs(a - b));
        case Op::RegAxpy:
        case Op::RegMulAddDst: EACH(std::fma(a, b, d));
        case Op::RegMulDstAdd: EACH(std::fma(d, a, b));
        case Op::RegAbs: EACH(std::abs(a));
        case Op::RegNeg: EACH(-a);
        case Op::RegRelu: EACH(larger(a, 0.0F));
        case Op::RegExp: EACH(exponential(a));
        case Op::RegSqrt: EACH(std::sqrt(a));
        case Op::RegLn: EACH(std::log(a));
        case Op::RegLog2: EACH(std::log2(a));
        case Op::RegLog10: EACH(std::log10(a));
        default: std::abort();
    }
}

// Only uint64_t does not fit in the working type.
void apply(Op op, Operands<int64_t>& lanes, bool is_uint64) {
    using T = int64_t;
    const auto is_less = [=](T a, T b) { return is_uint64 ? uint64_t(a) < uint64_t(b) : a < b; };
    switch (op) {
        case Op::RegAdd:
        case Op::RegAdds: EACH(a + b);
        case Op::RegSub: EACH(a - b);
        case Op::RegMul:
        case Op::RegMuls: EACH(a * b);
        case Op::RegDiv: EACH(b == 0 ? -1 : is_uint64 ? T(uint64_t(a) / uint64_t(b)) : b == -1 ? -a : a / b);
        case Op::RegMax:
        case Op::RegMaxs: EACH(is_less(a, b) ? b : a);
        case Op::RegMin:
        case Op::RegMins: EACH(is_less(a, b) ? a : b);
        case Op::RegAbsSub: EACH(a < b ? b - a : a - b);
        case Op::RegAxpy:
        case Op::RegMulAddDst: EACH(a * b + d);
        case Op::RegAbs: EACH(a < 0 ? -a : a);
        case Op::RegNeg: EACH(-a);
        case Op::RegRelu: EACH(a < 0 ? 0 : a);
        case Op::RegNot: EACH(~a);
        case Op::RegAnd: EACH(a & b);
        case Op::RegOr: EACH(a | b);
        case Op::RegXor: EACH(a ^ b);
        case Op::RegShiftLeft:
        case Op::RegShiftLefts: EACH(uint64_t(b) > 63 ? 0 : uint64_t(a) << b);
        case Op::RegShiftRight:
        case Op::RegShiftRights:
            EACH(uint64_t(b) > 63 ? -T(is_less(a, 0)) : is_uint64 ? T(uint64_t(a) >> b) : a >> b);
        default: std::abort();
    }
}

bool is_one_of(Op op, std::initializer_list<Op> ops) {
    return std::find(ops.begin(), ops.end(), op) != ops.end();
}
bool is_iterative(Op op) {
    return is_one_of(op, {Op::RegExp, Op::RegSqrt, Op::RegLn, Op::RegLog2, Op::RegLog10, Op::RegDiv});
}
bool is_unary(Op op) { return op >= Op::RegAbs && op <= Op::RegNot; }

Slots slots_of(Op op, Vector dst, LaneMode mode) {
    // 16 lanes a cycle. The compiler wraps it in some eight more instructions to keep subnormal numbers.
    if (is_iterative(op)) return arithmetic_slots(dst, lanes_in(dst) / 16 + 8 * mode.keeps_subnormals, 16);
    const bool adds = is_one_of(op, {Op::RegAdd, Op::RegAdds, Op::RegSub, Op::RegMul, Op::RegMuls, Op::RegAbs,
                                     Op::RegNeg, Op::RegMulAddDst});
    return arithmetic_slots(dst, 1 + mode.merges, 1 + adds + mode.merges);
}

void flush_subnormals(DType type, float* values, uint32_t count) {
    const float least = type == DType::Half ? 0x1p-14F : 0x1p-126F;
    for (uint32_t i = 0; i < count; ++i)
        values[i] = std::abs(values[i]) < least ? std::copysign(0.0F, values[i]) : values[i];
}

Origin scalar_origin(const uint64_t& scalar, DType type, int argument) {
    return record_scalar_use(&scalar, type, std::max(1U, bits_in(type) / 8), argument).lanes_apart(0);
}

template <typename T, typename Compared = T>
void compare_as(AscendC::CMPMODE mode, Operands<T>&& lanes, uint8_t* truths) {
    using AscendC::CMPMODE;
    const auto each = [&](auto holds) {
        for (uint32_t i = 0; i < lanes.count; ++i)
            truths[i] = holds(Compared(lanes.a[i]), Compared(lanes.b[i]));
    };
    switch (mode) {
        case CMPMODE::LT: return each(std::less{});
        case CMPMODE::GT: return each(std::greater{});
        case CMPMODE::EQ: return each(std::equal_to{});
        case CMPMODE::LE: return each(std::less_equal{});
        case CMPMODE::GE: return each(std::greater_equal{});
        case CMPMODE::NE: return each(std::not_equal_to{});
    }
}

// `dst` may be the mask that selects.
void write_mask(const RegisterInstruction& instruction, Mask& dst, const uint8_t* truths, const Selection& on,
                const Result& tagged) {
    Mask mask;
    std::memset(mask.on, 0, kRegisterBytes), std::memset(mask.tags, 0, kRegisterBytes);
    for (uint32_t lane = 0; lane < tagged.lanes; ++lane) {
        mask.on[lane * on.step] = on[lane] & truths[lane];
        mask.tags[lane * on.step] = std::max(tagged.tags[lane * tagged.lane_bytes], on.tag(lane));
    }
    instruction.finish(mask);
    dst = mask;
}

}  // namespace

void compute_register(const Call& call, Op op, Vector dst, Vector first, const Vector* second,
                      uint64_t scalar, const Mask& mask, LaneMode mode) {
    RegisterInstruction instruction(call, op, slots_of(op, dst, mode));
    const DType type = dst.type;
    instruction.require_type(type);
    if (mode.merges && !is_one_of(op, {Op::RegAdd, Op::RegMax, Op::RegMin}))
        instruction.fault("register/no-merging").report();
    const bool reads_destination = is_one_of(op, {Op::RegAxpy, Op::RegMulAddDst, Op::RegMulDstAdd});
    const bool takes_scalar = second == nullptr && !is_unary(op);
    const DType scalar_type = op == Op::RegShiftLefts || op == Op::RegShiftRights ? DType::Int16 : type;
    const Source a = instruction.read(first), b = second ? instruction.read(*second) : a,
                 d = reads_destination ? instruction.read(dst) : a;
    const Selection on = instruction.select(&mask, a.lanes);
    Result result(dst);
    if (is_floating(type) && op != Op::RegNot) {
        Operands<float> lanes(a, second ? &b : nullptr, type, scalar);
        if (reads_destination) load(type, d.data, lanes.d, a.lanes);
        const bool flushes = is_iterative(op) && !mode.keeps_subnormals;
        if (flushes) flush_subnormals(type, lanes.a, a.lanes), flush_subnormals(type, lanes.b, a.lanes);
        apply(op, lanes);
        if (flushes) flush_subnormals(type, lanes.d, a.lanes);
        store(type, lanes.d, result.data, a.lanes);
        if (type == DType::Half && !core->keeps_infinities) saturate(type, result.data, a.lanes);
    } else {
        Operands<int64_t> lanes(a, second ? &b : nullptr, scalar_type, scalar);
        if (reads_destination) load(type, d.data, lanes.d, a.lanes);
        apply(op, lanes, type == DType::UInt64);
        store(type, lanes.d, result.data, a.lanes);
    }
    instruction.propagate_tags(result, on, {&a, second ? &b : nullptr, reads_destination ? &d : nullptr},
                               takes_scalar ? tag_of_scalar(scalar) : 0);
    if (records_flows) {
        result.lane_by_lane = {a.origin(0)};
        if (!is_unary(op))
            result.lane_by_lane.push_back(second ? b.origin(1) : scalar_origin(scalar, scalar_type, 2));
        if (reads_destination) result.lane_by_lane.push_back(d.origin(2));
    }
    instruction.write(result, on, mode.merges);
}

void multiply_long(const Call& call, Vector low, Vector high, Vector first, Vector second, const Mask& mask) {
    RegisterInstruction instruction(call, Op::RegMull, {2});
    instruction.require_type(low.type);
    const Source a = instruction.read(first), b = instruction.read(second);
    const Selection on = instruction.select(&mask, a.lanes);
    const Operands<int64_t> lanes(a, &b, a.type, 0);
    Result halves[] = {Result(low), Result(high)};
    for (int half = 0; half < 2; ++half) {
        for (uint32_t i = 0; i < a.lanes; ++i)
            halves[half].as<uint32_t>()[i] = lanes.a[i] * lanes.b[i] >> 32 * half;
        instruction.propagate_tags(halves[half], on, {&a, &b});
        if (records_flows) halves[half].lane_by_lane = {a.origin(0), b.origin(1)};
    }
    for (Result& half : halves) instruction.write(half, on);
}

// A subtraction adds the complement, so its carry is 1 where it did not borrow.
void add_with_carry(const Call& call, bool subtracts, Mask& carry, Vector dst, Vector first, Vector second,
                    const Mask* carry_in, const Mask& mask) {
    RegisterInstruction instruction(call, Op::RegAddWithCarry, {2});
    instruction.require_type(dst.type);
    const Source a = instruction.read(first), b = instruction.read(second);
    const Selection on = instruction.select(&mask, a.lanes), carried = instruction.select(carry_in, a.lanes);
    Result result(dst);
    instruction.propagate_tags(result, on, {&a, &b});
    uint8_t carries[kRegisterBytes];
    for (uint32_t i = 0; i < a.lanes; ++i) {
        const uint32_t addend = subtracts ? ~b.as<uint32_t>()[i] : b.as<uint32_t>()[i];
        const uint64_t sum = a.bits(i) + addend + (carry_in != nullptr ? carried[i] : subtracts);
        result.as<uint32_t>()[i] = sum, carries[i] = sum >> 32;
        if (carried.tag(i) != 0) result.tag(i, carried.tag(i));
    }
    if (records_flows) result.lane_by_lane = {a.origin(0), b.origin(1)};
    instruction.write(result, on);
    write_mask(instruction, carry, carries, on, result);
}

void compare_lanes(const Call& call, AscendC::CMPMODE mode, Mask& dst, Vector first, const Vector* second,
                   uint64_t scalar, const Mask& mask) {
    RegisterInstruction instruction(call, Op::RegCompare, arithmetic_slots(first, 1, 1));
    instruction.require_type(first.type);
    const Source a = instruction.read(first), b = second ? instruction.read(*second) : a;
    const Source* other = second ? &b : nullptr;
    const Selection on = instruction.select(&mask, a.lanes);
    uint8_t truths[kRegisterBytes];
    if (is_floating(a.type))
        compare_as<float>(mode, {a, other, a.type, scalar}, truths);
    else if (a.type == DType::UInt64)
        compare_as<int64_t, uint64_t>(mode, {a, other, a.type, scalar}, truths);
    else
        compare_as<int64_t>(mode, {a, other, a.type, scalar}, truths);
    Result tagged(first);
    instruction.propagate_tags(tagged, on, {&a, other}, second ? 0 : tag_of_scalar(scalar));
    write_mask(instruction, dst, truths, on, tagged);
}

void select_lanes(const Call& call, Vector dst, Vector where_on, Vector where_off, const Mask& mask) {
    RegisterInstruction instruction(call, Op::RegSelect, {dst.count});
    const Source a = instruction.read(where_on), b = instruction.read(where_off);
    const Selection on = instruction.select(&mask, a.lanes);
    Result result(dst);
    with_unit(dst.lane_bytes, [&](auto zero) {
        using T = decltype(zero);
        for (uint32_t lane = 0; lane < a.lanes; ++lane) {
            const Source& chosen = on[lane] ? a : b;
            result.as<T>()[lane] = chosen.as<T>()[lane];
            reinterpret_cast<T*>(result.tags)[lane] = reinterpret_cast<const T*>(chosen.tags)[lane];
            if (on.tag(lane) != 0) result.tag(lane, on.tag(lane));
            if (records_flows) result.moved(lane * sizeof(T), chosen.recorded + lane * sizeof(T), sizeof(T));
        }
    });
    instruction.write(result);
}

void move_lanes(const Call& call, Vector dst, Vector src, const Mask* mask) {
    RegisterInstruction instruction(call, Op::RegMove, {dst.count});
    Result result(dst);
    result.take(instruction.read(src), dst.lane_bytes, result.lanes, kSame, kSame);
    instruction.write(result, instruction.select(mask, result.lanes), true);
}

void fill_lanes(const Call& call, Vector dst, uint64_t scalar, const Mask* mask, bool merges) {
    RegisterInstruction instruction(call, Op::RegDuplicate, {dst.count});
    Result result(dst);
    with_unit(dst.lane_bytes,
              [&](auto zero) { std::fill_n(result.as<decltype(zero)>(), result.lanes, scalar); });
    std::memset(result.tags, tag_of_scalar(scalar), dst.count * kRegisterBytes);
    if (records_flows) {
        const auto* value = static_cast<const uint8_t*>(scalar_origin(scalar, dst.type, 1).data);
        for (uint32_t lane = 0; lane < result.lanes; ++lane)
            result.moved(lane * dst.lane_bytes, value, dst.lane_bytes);
    }
    instruction.write(result, instruction.select(mask, result.lanes), merges);
}

void spread_lane(const Call& call, Vector dst, Vector src, bool takes_last, const Mask& mask, bool merges) {
    RegisterInstruction instruction(call, Op::RegDuplicate, {dst.count});
    Result result(dst);
    const uint32_t lane = takes_last ? result.lanes - 1 : 0;
    result.take(instruction.read(src), dst.lane_bytes, result.lanes, kSame, [=](uint32_t) { return lane; });
    instruction.write(result, instruction.select(&mask, result.lanes), merges);
}

void number_lanes(const Call& call, Vector dst, uint64_t least, bool descends) {
    RegisterInstruction instruction(call, Op::RegArange, arithmetic_slots(dst, 1, 2));
    instruction.require_type(dst.type);
    Result result(dst);
    const auto count_from = [&](auto first) {
        decltype(first) values[kRegisterBytes];
        for (uint32_t i = 0; i < result.lanes; ++i) values[i] = first + (descends ? result.lanes - 1 - i : i);
        store(dst.type, values, result.data, result.lanes);
    };
    is_floating(dst.type) ? count_from(load_scalar<float>(dst.type, least))
                          : count_from(load_scalar<int64_t>(dst.type, least));
    std::memset(result.tags, tag_of_scalar(least), dst.count * kRegisterBytes);
    if (records_flows) result.lane_by_lane = {scalar_origin(least, dst.type, 1)};
    instruction.write(result);
}

}  // namespace ascendlab::reg
