#include "ascendlab/softmax.h"

#include "arithmetic.h"
#include "routine.h"

namespace ascendlab {
namespace {

// Without a shape of its own, the call uses the source's ShapeInfo: its last axis makes the rows.
Rows softmax_rows(const Call& call, const SoftmaxForm& form, const Local& src) {
    if (form.is_nz)
        Fault("not-emulated/form", call)
            .text("form", translatable("a softmax over data in the NZ layout"))
            .stop();
    const AscendC::SoftMaxShapeInfo& given = form.shape;
    if (const AscendC::SoftmaxConfig& fixed = form.config; fixed.oriSrcM != 0 && fixed.oriSrcK != 0)
        return {fixed.oriSrcM, fixed.oriSrcK,
                uint32_t(round_up(fixed.oriSrcK, kBlock * 8 / bits_in(src.type)))};
    if (given.srcM != 0 && given.srcK != 0)
        return {given.srcM, given.oriSrcK != 0 ? std::min(given.oriSrcK, given.srcK) : given.srcK,
                given.srcK};
    const AscendC::ShapeInfo& shape = kept_shape(src.shape);
    if (shape.shapeDim == 0 || shape.originalShapeDim == 0) Fault("routine/no-shape", call).stop();
    Rows rows{1, shape.originalShape[shape.originalShapeDim - 1], shape.shape[shape.shapeDim - 1]};
    rows.columns = std::min(rows.columns, rows.pitch);
    for (int axis = 0; axis + 1 < shape.shapeDim; ++axis) rows.rows *= shape.shape[axis];
    return rows;
}

// A routine over rows, with one statistic for each. That fills a block of its tensor, unless they are
// `packed`.
class RowRoutine : public RoutineInstruction {
public:
    RowRoutine(const Call& call, Op op, const SoftmaxForm& form, const Local& src, int argument)
        : RowRoutine(call, op, softmax_rows(call, form, src), src.type) {
        require_type(src.type);
        if (shape.rows > 1) require_whole_blocks(argument, shape.pitch, src.type);
        if (records_flows) record_rows(shape.rows, shape.columns, shape.pitch);
    }

    Values read_statistics(const Local& tensor, int argument) {
        const Operand from = source(tensor, Role::Other, argument, uint64_t{shape.rows} * lanes_of(tensor));
        Values each(shape.rows);
        for (uint64_t row = 0; row < shape.rows; ++row) each[row] = get(from, row * lanes_of(tensor));
        return each;
    }
    void write_statistics(const Local& tensor, int argument, const Values& each) {
        write_values(tensor, argument, {shape.rows, lanes_of(tensor), lanes_of(tensor)},
                     [&](uint64_t row, uint64_t) { return each[row]; });
    }
    Values maxima_of(const Values& x) const {
        Values maxima(shape.rows);
        for (uint64_t row = 0; row < shape.rows; ++row) {
            Tagged most = -INFINITY;
            for (uint64_t i = 0, at = row * shape.pitch; i < shape.columns; ++i, ++at)
                most = derived(larger(most.value, x[at].value), most, x[at]);
            maxima[row] = most;
        }
        return maxima;
    }
    // Replaces each element by its power of e, less its row's maximum, and gives each row's sum.
    Values exponentiate(Values& x, const Values& maxima) const {
        Values sums(shape.rows);
        std::vector<double> powers(shape.columns);
        for (uint64_t row = 0; row < shape.rows; ++row) {
            Tagged *line = &x[row * shape.pitch], most = maxima[row];
            for (uint64_t i = 0; i < powers.size(); ++i) powers[i] = line[i].value - most.value;
            for (double& power : powers) power = exponential(power);
            sums[row] = sum_of(shape.columns,
                               [&](uint64_t i) { return line[i] = derived(powers[i], line[i], most); });
        }
        return sums;
    }

    const Rows shape;
    bool packed = false;

private:
    RowRoutine(const Call& call, Op op, Rows shape, DType type)
        : RoutineInstruction(call, op, type, uint64_t{shape.rows} * shape.columns), shape(shape) {
        describe_rows(shape.rows);
    }
    uint32_t lanes_of(const Local& tensor) const { return packed ? 1 : kBlock * 8 / bits_in(tensor.type); }
};

}  // namespace

void softmax(const Call& call, Softmax kind, const Local& to, const Local* sums_tensor,
             const Local* maxima_tensor, const Local& from, const SoftmaxForm& form, const Local* scratch) {
    if (skips(call, CoreKind::Vector)) return;
    const int position = sums_tensor != nullptr ? 3 : 1;
    const bool is_simple = kind == Softmax::Simple;
    const Op op = is_simple ? Op::SimpleSoftMax : kind == Softmax::Log ? Op::LogSoftMax : Op::SoftMax;
    RowRoutine routine(call, op, form, from, position);
    if (routine.elements == 0) return;
    routine.use_scratch(scratch, position + 1, is_simple ? 0 : kBlock, "routine/small-softmax-scratch");
    Values x = routine.read_values(from, Role::First, position, span(routine.shape));
    const Values maxima = is_simple ? routine.read_statistics(*maxima_tensor, 2) : routine.maxima_of(x);
    Values sums = routine.exponentiate(x, maxima);
    if (is_simple) sums = routine.read_statistics(*sums_tensor, 1);
    for (uint64_t row = 0; row < sums.size(); ++row) {
        const Tagged inverse = 1 / sums[row];
        Tagged* line = &x[row * routine.shape.pitch];
        for (uint64_t i = 0; i < routine.shape.columns; ++i) line[i] = line[i] * inverse;
    }
    if (kind == Softmax::Log)  // The vendor's takes the logarithm to base 10.
        for (Tagged& share : x) share.value = std::log10(share.value);
    routine.write_rows(to, 0, routine.shape, x);
    if (is_simple || sums_tensor == nullptr) return;
    routine.write_statistics(*sums_tensor, 1, sums);
    routine.write_statistics(*maxima_tensor, 2, maxima);
}

void running_softmax(const Call& call, const Tensors& tensors, const SoftmaxForm& form, bool updates) {
    if (skips(call, CoreKind::Vector)) return;
    enum { kResult, kPiece, kSums, kMaxima, kSource, kShrink, kOldSums, kOldMaxima, kScratch };
    const auto& at = tensors.at;
    const int absent = at[kPiece] == nullptr;
    RowRoutine routine(call, Op::SoftmaxFlashV2, form, *at[kSource], kSource - absent);
    if (routine.elements == 0) return;
    routine.packed = form.config.mode == AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC;
    if (!absent && !routine.packed) return routine.fault("routine/piece-maxima").report();
    routine.use_scratch(at[kScratch], kScratch - absent, kBlock, "routine/small-softmax-scratch");
    Values x = routine.read_values(*at[kSource], Role::First, kSource - absent, span(routine.shape));
    const Values piece = routine.maxima_of(x);
    Values maxima = piece, shrink(piece.size()), old_sums(piece.size());
    if (updates) {
        const Values old = routine.read_statistics(*at[kOldMaxima], kOldMaxima - absent);
        old_sums = routine.read_statistics(*at[kOldSums], kOldSums - absent);
        for (size_t row = 0; row < old.size(); ++row) {
            maxima[row] = derived(larger(piece[row].value, old[row].value), piece[row], old[row]);
            shrink[row] = exp_of(old[row] - maxima[row]);
        }
        routine.write_statistics(*at[kShrink], kShrink - absent, shrink);
        if (!absent) routine.write_statistics(*at[kPiece], kPiece, piece);
    }
    Values sums = routine.exponentiate(x, maxima);
    for (size_t row = 0; row < sums.size(); ++row) sums[row] = sums[row] + shrink[row] * old_sums[row];
    routine.write_rows(*at[kResult], kResult, routine.shape, x);
    routine.write_statistics(*at[kSums], kSums - absent, sums);
    routine.write_statistics(*at[kMaxima], kMaxima - absent, maxima);
}

void shifted_softmax(const Call& call, const Tensors& tensors, const Local* scratch,
                     const AscendC::SoftMaxParams& params, bool updates) {
    if (skips(call, CoreKind::Vector)) return;
    enum { kResult, kMeans, kSums, kMaxima, kSource, kShrink, kOldMeans, kOldSums, kOldMaxima, kScratch };
    constexpr uint64_t kPieces = 8, kRepeat = 64;
    const auto& at = tensors.at;
    RowRoutine routine(call, Op::SoftmaxFlashV3, {{params.srcM, params.srcK, params.oriSrcM, params.oriSrcK}},
                       *at[kSource], kSource);
    if (routine.elements == 0) return;
    const Rows shape = routine.shape;
    routine.require_range("splitMeanCnt", params.splitMeanCnt, kPieces, kPieces);
    routine.require_range("oriSrcK", shape.columns, kPieces * kRepeat, UINT32_MAX);
    routine.require_multiple("oriSrcK", shape.columns, kRepeat);
    if (updates) routine.require_range("loopCnt", params.loopCnt, 1, UINT32_MAX);
    routine.use_scratch(scratch, kScratch, kBlock, "routine/small-softmax-scratch");
    Values x = routine.read_values(*at[kSource], Role::First, kSource, span(shape));
    const double gain = params.alpha / (1.0 - params.alpha), piece_length = shape.columns / kPieces;
    Values own_means(shape.rows);
    for (uint64_t row = 0; row < shape.rows; ++row) {
        Tagged* line = &x[row * shape.pitch];
        // The vendor sums the first eight repeats one to a piece, and deals out the blocks of the later ones.
        Tagged totals[kPieces];
        for (uint64_t i = 0; i < shape.columns; ++i) {
            Tagged& total = totals[i < kPieces * kRepeat ? i / kRepeat : i % kRepeat / kPieces];
            total = total + line[i];
        }
        own_means[row] = sum_of(kPieces, [&](uint64_t i) { return totals[i]; }) / shape.columns;
        for (uint64_t i = 0; i < shape.columns; ++i)
            line[i] = line[i] - (own_means[row] - totals[i * kPieces / shape.columns] / piece_length) * gain;
    }
    // `tops` is each row's maximum as this piece sees it, and `maxima` as the running mean does.
    Values means = own_means, tops = routine.maxima_of(x), maxima = tops, shrink(shape.rows),
           old_sums(shape.rows);
    if (updates) {
        const Values old_means = routine.read_statistics(*at[kOldMeans], kOldMeans),
                     old_maxima = routine.read_statistics(*at[kOldMaxima], kOldMaxima);
        old_sums = routine.read_statistics(*at[kOldSums], kOldSums);
        for (uint64_t row = 0; row < shape.rows; ++row) {
            means[row] = (own_means[row] + old_means[row] * (params.loopCnt - 1.0)) / params.loopCnt;
            const Tagged shift = (own_means[row] - means[row]) * gain;
            const Tagged own = tops[row] + shift,
                         old = old_maxima[row] + (old_means[row] - means[row]) * gain;
            maxima[row] = derived(larger(own.value, old.value), own, old);
            tops[row] = maxima[row] - shift;
            shrink[row] = exp_of(old - maxima[row]);
        }
        routine.write_statistics(*at[kShrink], kShrink, shrink);
    }
    Values sums = routine.exponentiate(x, tops);
    for (uint64_t row = 0; row < shape.rows; ++row) sums[row] = sums[row] + shrink[row] * old_sums[row];
    routine.write_values(*at[kResult], kResult, shape,
                         [&](uint64_t row, uint64_t i) { return x[row * shape.pitch + i]; });
    routine.write_statistics(*at[kMeans], kMeans, means);
    routine.write_statistics(*at[kSums], kSums, sums);
    routine.write_statistics(*at[kMaxima], kMaxima, maxima);
}

void softmax_gradient(const Call& call, const Tensors& tensors, const SoftmaxForm& form, bool sums_only) {
    if (skips(call, CoreKind::Vector)) return;
    RowRoutine routine(call, sums_only ? Op::SoftmaxGradFront : Op::SoftmaxGrad, form, *tensors.at[2], 2);
    if (routine.elements == 0) return;
    const Rows shape = routine.shape;
    routine.use_scratch(tensors.at[3], 3, kBlock, "routine/small-softmax-scratch");
    const Values dy = routine.read_values(*tensors.at[1], Role::First, 1, span(shape));
    const Values y = routine.read_values(*tensors.at[2], Role::Second, 2, span(shape));
    Values sums(shape.rows);
    for (uint64_t row = 0, first = 0; row < shape.rows; ++row, first += shape.pitch)
        sums[row] = sum_of(shape.columns, [&](uint64_t i) { return dy[first + i] * y[first + i]; });
    if (sums_only) return routine.write_statistics(*tensors.at[0], 0, sums);
    routine.write_values(*tensors.at[0], 0, shape, [&](uint64_t row, uint64_t i) {
        return (dy[row * shape.pitch + i] - sums[row]) * y[row * shape.pitch + i];
    });
}

bool replace_rows(const Call& call, const Local& rows, const Local& maxima, uint32_t from, uint64_t to,
                  const SoftmaxForm& form, bool packed) {
    if (skips(call, CoreKind::Vector)) return false;
    bool replaced = false;
    {
        RowRoutine routine(call, Op::AdjustSoftMaxRes, form, rows, 0);
        if (routine.elements == 0) return false;
        routine.packed = packed;
        const Values each = routine.read_statistics(maxima, 1);
        const Operand dst = routine.result(rows, 0, uint64_t{routine.shape.rows} * routine.shape.pitch);
        for (uint64_t row = 0; row < each.size(); ++row) {
            if (each[row].value != load_scalar<float>(maxima.type, from)) continue;
            replaced = true;
            for (uint64_t i = 0; i < routine.shape.pitch; ++i)
                routine.put(dst, row * routine.shape.pitch + i, load_scalar<float>(rows.type, to));
        }
    }
    core->scalar_waits_for(site_id(call), PIPE_V);
    return replaced;
}

}  // namespace ascendlab
