#include "ascendlab/quantization.h"

#include "routine.h"

namespace ascendlab {
namespace {

uint64_t length_of(const Local& tensor) { return tensor.size * 8ULL / bits_in(tensor.type); }

// `count` elements of a tensor, or that many copies of a scalar of `type`.
Values factors(RoutineInstruction& routine, const Term& term, DType type, int argument, uint64_t count) {
    if (!term.tensor) return Values(count, load_scalar<float>(type, term.bits));
    if (type != DType::UInt64) return routine.read_values(*term.tensor, Role::Other, argument, count);
    Local floats = *term.tensor;  // The low half of each is a float.
    floats.type = DType::Float;
    const Values pairs = routine.read_values(floats, Role::Other, argument, 2 * count);
    Values lows(count);
    for (uint64_t i = 0; i < count; ++i) lows[i] = pairs[2 * i];
    return lows;
}

}  // namespace

// Every step is rounded to half, as on a device, where that decides which way a near tie goes.
void quantize(const Call& call, const Local& to, const Local& from, const Local* scratch, const Term& scale,
              const Term& offset, int64_t channels, int64_t count, const AscendC::AscendQuantConfig& fixed) {
    if (skips(call, CoreKind::Vector)) return;
    const bool by_channel = scale.tensor.is_given;
    if (count == kWholeTensor) count = length_of(from);
    if (channels == kWholeTensor) channels = length_of(*scale.tensor);
    if (fixed.calcCount != 0 && fixed.workLocalSize != 0 && (!by_channel || fixed.scaleCount != 0))
        count = fixed.calcCount, channels = by_channel ? fixed.scaleCount : 1;
    RoutineInstruction routine(call, Op::AscendQuant, from.type, count);
    routine.require_type(from.type);
    if (routine.elements == 0) return;
    if (by_channel) {
        routine.require_range("scaleCount", channels, 1, count);
        routine.require_multiple("scaleCount", channels, 32);
        routine.require_multiple("calCount", count, channels);
    }
    routine.use_scratch(scratch, 2, kBlock);
    Values x = routine.read_values(from, Role::First, 1, count);
    const int position = scratch != nullptr ? 3 : 2;
    const Values scales = factors(routine, scale, DType::Float, position, channels);
    const Values offsets = factors(routine, offset, DType::Float, position + 1, channels);
    const auto in_half = [](Tagged value) { return rounded(DType::Half, value); };
    for (int64_t i = 0; i < count; ++i) {
        x[i] =
            in_half(in_half(in_half(x[i]) * in_half(scales[i % channels])) + in_half(offsets[i % channels]));
        x[i].value = std::clamp(std::nearbyint(x[i].value), -128.0, 127.0);
    }
    routine.write_values(to, 0, x);
}

void dequantize(const Call& call, const Local& to, const Local& from, const Term& scale, DType scale_type,
                const Local* scratch, const AscendC::DequantParams* given, int64_t count,
                AscendC::DeQuantMode mode) {
    if (skips(call, CoreKind::Vector)) return;
    if (count == kWholeTensor) count = length_of(from);
    RoutineInstruction routine(call, Op::AscendDequant, from.type,
                               given != nullptr ? uint64_t{given->m} * given->n : count);
    routine.require_type(to.type);
    if (to.type == DType::Half)
        routine.require_type(scale_type, {DType::UInt64});
    else
        routine.require_type(scale_type, {DType::Float, DType::BFloat16});
    if (routine.elements == 0) return;
    uint64_t width = given != nullptr ? given->n : length_of(*scale.tensor);
    const uint64_t used = given != nullptr ? given->calCount : width, block = kBlock * 8 / bits_in(to.type);
    routine.require_range("calCount", used, 1, std::max<uint64_t>(width, 1));
    routine.require_whole_blocks(1, width, from.type);
    if (mode == AscendC::DEQUANT_WITH_SINGLE_ROW && routine.elements == width && used % block == 0 &&
        width % used == 0)
        width = used;
    routine.use_scratch(scratch, 3, 8 * used);
    const Values x = routine.read_values(from, Role::First, 1, routine.elements);
    const Values scales = factors(routine, scale, scale_type, 2, used);
    const uint64_t pitch = round_up(width, block), last = x.size() - 1;
    const Operand dst = routine.result(to, 0, last / width * pitch + std::min(last % width + 1, used));
    for (uint64_t i = 0; i < x.size(); ++i)
        if (i % width < used) routine.put(dst, i / width * pitch + i % width, x[i] * scales[i % width]);
}

void antiquantize(const Call& call, const Local& to, const Local& from, const Term* offset, const Term& scale,
                  const Local* scratch, uint32_t k, AscendC::AntiQuantShapeInfo given, bool transposed) {
    if (skips(call, CoreKind::Vector)) return;
    const uint64_t count = length_of(from);
    RoutineInstruction routine(call, Op::AscendAntiQuant, to.type, count);
    routine.require_type(to.type);
    routine.require_type(from.type, types_of(routine.op, /*special=*/true));
    if (count == 0) return;
    // The source is k by n, or n by k. Each of `groups` stretches of k has its own n scales.
    uint64_t n = 1, groups = 1;
    if (scale.tensor.is_given) {
        routine.require_range("k", k, 1, count);
        if (count % k != 0)
            routine.fault("routine/uneven-rows")
                .number("argument", 1)
                .number("count", count)
                .number("k", k)
                .stop();
        n = count / k;
        groups = transposed ? given.scaleWidth : given.scaleHeight;
        if (groups == 0) groups = std::max(1U, kept_shape(scale.tensor->shape).shape[transposed]);
        routine.require_range(transposed ? "scaleWidth" : "scaleHeight", groups, 1, k);
        routine.require_multiple("k", k, groups);
    }
    const int position = offset != nullptr ? 3 : 2;
    routine.use_scratch(scratch, position + 1, to.type == DType::Half ? 0 : kBlock);
    Values x = routine.read_values(from, Role::First, 1, count);
    const Values scales = factors(routine, scale, to.type, position, n * groups);
    const Values offsets =
        offset != nullptr ? factors(routine, *offset, to.type, 2, n * groups) : Values(n * groups);
    const DType working = to.type == DType::Half ? DType::Half : DType::Float;
    for (uint64_t i = 0; i < count; ++i) {
        const uint64_t group = (transposed ? i % (count / n) : i / n) * groups / (count / n);
        const uint64_t at = transposed ? i / (count / n) * groups + group : group * n + i % n;
        x[i] = rounded(working, x[i] + offsets[at]) * scales[at];
    }
    routine.write_values(to, 0, x);
}

}  // namespace ascendlab
