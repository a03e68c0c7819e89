#include "ascendlab/normalization.h"

#include "routine.h"

namespace ascendlab {
namespace {

constexpr char kLayerNormTiler[] = "GetLayerNormNDTilingInfo";

Tagged rstd_of(Tagged variance, float epsilon) {
    return {1 / std::sqrt(variance.value + epsilon), variance.tag};
}

// The rows that a tiling's loops cover, which is all that a device goes by.
template <typename Tiling>
uint32_t rows_of(const Tiling& t) {
    return t.loopRound * t.meanVarRoundSize + t.meanVarTailSize;
}
template <typename Tiling>
uint64_t scratch_of(const Tiling& t, uint64_t buffers) {
    return 4 * (t.firstTmpStartPos + buffers * t.oneTmpSize);
}

class Norm : public RoutineInstruction {
public:
    Norm(const Call& call, Op op, const Tensors& tensors, int source, Rows shape)
        : RoutineInstruction(call, op, tensors.at[source]->type, uint64_t{shape.rows} * shape.pitch),
          at(tensors.at),
          shape(shape),
          type(at[source]->type),
          source_(source) {
        describe_rows(shape.rows);
        require_type(type);
        require_whole_blocks(source, shape.pitch, type);
        if (records_flows &&
            (op == Op::LayerNorm || op == Op::Normalize || op == Op::RmsNorm || op == Op::DeepNorm))
            record_rows(shape.rows, op == Op::Normalize ? shape.columns : shape.pitch, shape.pitch);
    }

    float scalar(uint64_t bits) const { return load_scalar<float>(type, bits); }
    void use_planned_scratch(int argument, uint64_t bytes) {
        use_scratch(at[argument], argument, bytes, "routine/planned-scratch");
    }
    Values read_source(bool overwrites = false) {
        Values x = read_values(*at[source_], Role::First, source_, elements);
        if (overwrites && type == DType::Float) mark_undefined(*at[source_], source_, elements);
        return x;
    }
    // `absent` stands in for a tensor that the call's configuration leaves out.
    Values read_other(int argument, uint64_t count, double absent = 0) {
        return at[argument] != nullptr ? read_values(*at[argument], Role::Other, argument, count)
                                       : Values(count, absent);
    }
    // Reductions put floats where they belong one by one; halves come from a Cast, which needs whole blocks.
    void write_statistics(int argument, const Values& each) {
        write_values(*at[argument], argument, each, at[argument]->type == DType::Float ? 4 : kBlock);
    }

    // Each row's mean and variance, over its first `count` elements and with the weight that the tiling
    // gives.
    void measure(const Values& x, uint32_t count, float weight) {
        for (uint64_t row = 0; row < shape.rows; ++row) {
            const Tagged* line = &x[row * shape.pitch];
            const Tagged mean = sum_of(count, [&](uint64_t i) { return line[i]; }) * weight;
            means.push_back(mean);
            variances.push_back(
                sum_of(count, [&](uint64_t i) { return (line[i] - mean) * (line[i] - mean); }) * weight);
        }
    }
    // Gives the first `count` of each row, normalised by `means` and `variances`, and returns the rstds.
    Values write_normalized(const Values& x, uint32_t count, int gamma_at, int beta_at, float epsilon) {
        const Values gamma = read_other(gamma_at, count, 1), beta = read_other(beta_at, count);
        Values rstds;
        for (const Tagged& variance : variances) rstds.push_back(rstd_of(variance, epsilon));
        write_values(*at[0], 0, {shape.rows, count, shape.pitch}, [&](uint64_t row, uint64_t i) {
            return (x[row * shape.pitch + i] - means[row]) * rstds[row] * gamma[i] + beta[i];
        });
        return rstds;
    }
    void write_moments() {
        write_statistics(1, means);
        write_statistics(2, variances);
    }

    const Local* const* at;
    const Rows shape;
    const DType type;
    Values means, variances;

private:
    const int source_;
};

}  // namespace

void layer_norm(const Call& call, const Tensors& tensors, uint64_t epsilon, const LayerNormTiling& t,
                bool overwrites_source) {
    if (skips(call, CoreKind::Vector)) return;
    Norm norm(call, Op::LayerNorm, tensors, 3, {rows_of(t), t.originalHLength, t.hLength});
    norm.require_tiling(norm.elements != 0, kLayerNormTiler);
    norm.use_planned_scratch(6, scratch_of(t, overwrites_source && norm.type == DType::Float ? 2 : 3));
    const Values x = norm.read_source(overwrites_source);
    norm.measure(x, t.hLength, t.lastDimValueBack);
    if (t.originalHLength != 0 && t.originalHLength < t.hLength)
        norm.fault("routine/padded-variance")
            .number("columns", t.originalHLength)
            .number("padding", t.hLength - t.originalHLength)
            .report();
    norm.write_normalized(x, t.hLength, 4, 5, norm.scalar(epsilon));
    norm.write_moments();
}

void layer_norm(const Call& call, const Tensors& tensors, float epsilon, AscendC::LayerNormPara para,
                const LayerNormSeparateTiling& t) {
    if (skips(call, CoreKind::Vector)) return;
    Norm norm(call, Op::LayerNorm, tensors, 3, {para.aLength, para.rLength, para.rLengthWithPadding});
    norm.require_tiling(rows_of(t) != 0, kLayerNormTiler);
    norm.require_range("aLength", para.aLength, 1, rows_of(t));
    norm.require_range("rLength", para.rLength, 1, para.rLengthWithPadding);
    if (para.rLength != t.rLength)
        norm.fault("routine/other-tiling")
            .text("name", "rLength")
            .number("value", para.rLength)
            .number("planned", t.rLength)
            .report();
    norm.use_planned_scratch(7, scratch_of(t, 2));
    const Values x = norm.read_source();
    norm.measure(x, para.rLength, t.rValueBack);
    norm.write_values(*tensors.at[2], 2, norm.write_normalized(x, para.rLength, 4, 5, epsilon));
    norm.write_values(*tensors.at[1], 1, norm.means);
}

void normalize(const Call& call, const Tensors& tensors, float epsilon, AscendC::NormalizePara para) {
    if (skips(call, CoreKind::Vector)) return;
    Norm norm(call, Op::Normalize, tensors, 4, {para.aLength, para.rLength, para.rLengthWithPadding});
    if (norm.elements == 0) return;
    norm.require_range("rLength", para.rLength, 1, para.rLengthWithPadding);
    norm.use_scratch(tensors.at[7], 7, 8 * uint64_t{para.rLengthWithPadding});
    const Values x = norm.read_source();
    norm.means = norm.read_other(2, para.aLength);
    norm.variances = norm.read_other(3, para.aLength);
    norm.write_values(*tensors.at[1], 1, norm.write_normalized(x, para.rLength, 5, 6, epsilon));
}

void rms_norm(const Call& call, const Tensors& tensors, uint64_t epsilon, const RmsNormTiling& t) {
    if (skips(call, CoreKind::Vector)) return;
    const Rows shape{t.loopRound * t.mainBsLength + t.tailBsLength, t.hLength, t.hLength};
    Norm norm(call, Op::RmsNorm, tensors, 1, shape);
    norm.require_tiling(norm.elements != 0, "GetRmsNormTilingInfo");
    norm.require_range("originalHLength", t.originalHLength, 1, t.hLength);
    norm.use_planned_scratch(3,
                             4 * (t.mainBsLengthAlign + uint64_t{t.mainBshLength} * 32 / bits_in(norm.type)));
    const Values x = norm.read_source(), gamma = norm.read_other(2, t.hLength);
    Values rstds;
    for (uint64_t row = 0; row < shape.rows; ++row) {
        const Tagged* line = &x[row * shape.pitch];
        const Tagged squares = sum_of(t.originalHLength, [&](uint64_t i) { return line[i] * line[i]; });
        rstds.push_back(rstd_of(squares * t.reciprocalOfHLength, norm.scalar(epsilon)));
    }
    norm.write_values(*tensors.at[0], 0, shape, [&](uint64_t row, uint64_t i) {
        return x[row * shape.pitch + i] * rstds[row] * gamma[i];
    });
}

// The vendor's page calls the third result rstd; its source, and its sample's check, have the variance.
void deep_norm(const Call& call, const Tensors& tensors, uint64_t alpha, uint64_t epsilon,
               const DeepNormTiling& t, bool overwrites_source) {
    if (skips(call, CoreKind::Vector)) return;
    Norm norm(call, Op::DeepNorm, tensors, 3, {rows_of(t), t.originalHLength, t.hLength});
    norm.require_tiling(norm.elements != 0, "GetDeepNormTilingInfo");
    norm.require_range("originalHLength", t.originalHLength, 1, t.hLength);
    norm.use_planned_scratch(7, scratch_of(t, overwrites_source && norm.type == DType::Float ? 2 : 3));
    Values x = norm.read_source(overwrites_source);
    const Values gx = norm.read_values(*tensors.at[4], Role::Second, 4, x.size());
    for (size_t i = 0; i < x.size(); ++i) x[i] = x[i] * norm.scalar(alpha) + gx[i];
    norm.measure(x, t.originalHLength, t.lastDimValueBack);
    norm.write_normalized(x, t.hLength, 6, 5, norm.scalar(epsilon));
    norm.write_moments();
}

// A row here is one channel. Its padding counts towards the group's mean, so it must hold zeros.
void group_norm(const Call& call, const Tensors& tensors, uint64_t epsilon, const GroupNormTiling& t,
                bool overwrites_source) {
    if (skips(call, CoreKind::Vector)) return;
    const Rows shape{rows_of(t) * t.d, t.hw, t.hwAlignSize};
    Norm norm(call, Op::GroupNorm, tensors, 3, shape);
    norm.require_tiling(norm.elements != 0 && t.c != 0, "GetGroupNormNDTilingInfo");
    norm.require_range("hw", t.hw, 1, t.hwAlignSize);
    norm.use_planned_scratch(6, scratch_of(t, overwrites_source && norm.type == DType::Float ? 2 : 3));
    const Values x = norm.read_source(overwrites_source), gamma = norm.read_other(4, t.c),
                 beta = norm.read_other(5, t.c);
    for (uint64_t group = 0, size = uint64_t{t.d} * shape.pitch; group < rows_of(t); ++group) {
        const Tagged* first = &x[group * size];
        const Tagged mean = sum_of(size, [&](uint64_t i) { return first[i]; }) * t.factor;
        const auto square = [&](uint64_t i) {
            return i % shape.pitch < t.hw ? (first[i] - mean) * (first[i] - mean) : 0;
        };
        norm.means.push_back(mean);
        norm.variances.push_back(sum_of(size, square) * t.factor);
    }
    norm.write_values(*tensors.at[0], 0, shape, [&](uint64_t row, uint64_t i) {
        const Tagged rstd = rstd_of(norm.variances[row / t.d], norm.scalar(epsilon));
        return (x[row * shape.pitch + i] - norm.means[row / t.d]) * rstd * gamma[row % t.c] + beta[row % t.c];
    });
    norm.write_moments();
}

// The moments are of each column, but gamma and beta belong to the rows.
void batch_norm(const Call& call, const Tensors& tensors, uint64_t epsilon, const BatchNormTiling& t) {
    if (skips(call, CoreKind::Vector)) return;
    const Rows shape{t.originalBLength, t.meanVarSize, t.meanVarSize};
    Norm norm(call, Op::BatchNorm, tensors, 3, shape);
    norm.require_tiling(norm.elements != 0 && t.loopRound != 0, "GetBatchNormNDTilingInfo");
    norm.use_planned_scratch(6, scratch_of(t, 3));
    const Values x = norm.read_source(), gamma = norm.read_other(4, shape.rows),
                 beta = norm.read_other(5, shape.rows);
    for (uint64_t i = 0; i < shape.columns; ++i) {
        const auto element = [&](uint64_t row) { return x[row * shape.pitch + i]; };
        const Tagged mean = sum_of(shape.rows, element) * t.firstDimValueBack;
        const auto square = [&](uint64_t row) { return (element(row) - mean) * (element(row) - mean); };
        norm.means.push_back(mean);
        norm.variances.push_back(sum_of(shape.rows, square) * t.firstDimValueBack);
    }
    norm.write_values(*tensors.at[0], 0, shape, [&](uint64_t row, uint64_t i) {
        const Tagged rstd = rstd_of(norm.variances[i], norm.scalar(epsilon));
        return (x[row * shape.pitch + i] - norm.means[i]) * rstd * gamma[row] + beta[row];
    });
    norm.write_moments();
}

void layer_norm_grad(const Call& call, const Tensors& tensors, uint64_t epsilon,
                     const LayerNormGradTiling& t) {
    if (skips(call, CoreKind::Vector)) return;
    const Rows shape{t.bLength * t.sLength, t.hLength, t.hLength};
    Norm norm(call, Op::LayerNormGrad, tensors, 3, shape);
    norm.require_tiling(norm.elements != 0 && t.originalHLength != 0, "GetLayerNormGradNDTilingInfo");
    norm.use_scratch(tensors.at[7], 7, 16 * uint64_t{t.hLength});
    Values x = norm.read_source(), dx = norm.read_values(*tensors.at[2], Role::Second, 2, x.size());
    const Values variances = norm.read_other(4, shape.rows), means = norm.read_other(5, shape.rows);
    const Values gamma = norm.read_other(6, t.hLength);
    const double weight = 1.0 / t.originalHLength;
    for (uint64_t row = 0; row < shape.rows; ++row) {
        Tagged *unit = &x[row * shape.pitch], *slope = &dx[row * shape.pitch];
        const Tagged rstd = rstd_of(variances[row], norm.scalar(epsilon));
        const Tagged units =
            sum_of(t.hLength, [&](uint64_t i) { return unit[i] = (unit[i] - means[row]) * rstd; });
        const Tagged slopes = sum_of(t.hLength, [&](uint64_t i) { return slope[i] = slope[i] * gamma[i]; });
        const Tagged along = sum_of(t.hLength, [&](uint64_t i) { return slope[i] * unit[i]; }) * weight;
        // `units` is 0 unless the rows are padded.
        const Tagged shift = (slopes - along * units) * weight;
        for (uint64_t i = 0; i < t.hLength; ++i) slope[i] = (slope[i] - along * unit[i] - shift) * rstd;
    }
    norm.write_values(*tensors.at[0], 0, dx);
    norm.write_values(*tensors.at[1], 1, x);
}

void layer_norm_grad_beta(const Call& call, const Tensors& tensors, const LayerNormGradBetaTiling& t) {
    if (skips(call, CoreKind::Vector)) return;
    const Rows shape{t.bLength * t.sLength, t.hLength, t.hLength};
    Norm norm(call, Op::LayerNormGradBeta, tensors, 3, shape);
    norm.require_tiling(norm.elements != 0, "GetLayerNormGradBetaNDTilingInfo");
    norm.use_scratch(tensors.at[4], 4, 4 * uint64_t{t.hLength});
    const Values dy = norm.read_source(), unit = norm.read_values(*tensors.at[2], Role::Second, 2, dy.size());
    Values gamma(t.hLength), beta(t.hLength);
    for (size_t i = 0; i < dy.size(); ++i) {
        gamma[i % t.hLength] = gamma[i % t.hLength] + dy[i] * unit[i];
        beta[i % t.hLength] = beta[i % t.hLength] + dy[i];
    }
    norm.write_values(*tensors.at[0], 0, gamma);
    norm.write_values(*tensors.at[1], 1, beta);
}

void welford_update(const Call& call, const Tensors& tensors, AscendC::WelfordUpdateParam para,
                    bool copies_rest) {
    if (skips(call, CoreKind::Vector)) return;
    Norm norm(call, Op::WelfordUpdate, tensors, 4, {1, para.abComputeLength, para.abLength});
    norm.require_range("rnLength", para.rnLength, 1, 1);
    norm.require_range("abComputeLength", para.abComputeLength, 1, para.abLength);
    norm.use_scratch(tensors.at[5], 5, kRepeatBytes);
    const Values x = norm.read_values(*tensors.at[4], Role::First, 4, para.abComputeLength);
    Values means = norm.read_other(2, copies_rest ? para.abLength : x.size()),
           squares = norm.read_other(3, means.size());
    // Each step is rounded, as a device's is: the errors add up over many calls.
    const auto single = [](Tagged value) { return rounded(DType::Float, value); };
    for (size_t i = 0; i < x.size(); ++i) {
        const Tagged step = single(x[i] - means[i]);
        means[i] = single(means[i] + single(step * para.nRec));
        squares[i] = squares[i] + single(step * single(x[i] - means[i]));
    }
    norm.write_values(*tensors.at[0], 0, means);
    norm.write_values(*tensors.at[1], 1, squares);
}

void welford_finalize(const Call& call, const Tensors& tensors, AscendC::WelfordFinalizePara para,
                      bool corrects) {
    if (skips(call, CoreKind::Vector)) return;
    Norm norm(call, Op::WelfordFinalize, tensors, 2, {1, para.abLength, para.abLength});
    if (norm.elements == 0) return;
    const bool has_counts = tensors.at[4] != nullptr,
               has_tail = para.tailCount != 0 && para.tailCountLength != 0;
    norm.use_scratch(tensors.at[5], 4 + has_counts, 4 * kRepeatBytes);
    const Values means = norm.read_source(), squares = norm.read_other(3, para.abLength);
    Values counts = norm.read_other(4, para.abLength, para.rnLength);
    for (size_t i = 0; !has_counts && has_tail && i < counts.size(); ++i)
        counts[i] = i < para.headCountLength ? para.headCount : para.tailCount;
    const Tagged mean = sum_of(means.size(), [&](uint64_t i) {
        return has_counts || has_tail ? means[i] * counts[i] * para.rRec : means[i] * para.abRec;
    });
    const Tagged spread = sum_of(means.size(), [&](uint64_t i) {
        return squares[i] + counts[i] * (means[i] - mean) * (means[i] - mean);
    });
    Values block(kBlock / sizeof(float));  // The rest of each result's block is cleared.
    block[0] = mean;
    norm.write_values(*tensors.at[0], 0, block);
    block[0] = spread * (corrects ? para.rRecWithCorrection : para.rRec);
    norm.write_values(*tensors.at[1], 1, block);
}

}  // namespace ascendlab
