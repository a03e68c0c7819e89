#include "ascendlab/normalization.h"

#include "routine.h"

namespace ascendlab {
namespace {

constexpr char kLayerNormTiler[] = "GetLayerNormNDTilingInfo";

Tagged rstd_of(Tagged variance, float epsilon) {
    return {1 / std::sqrt(variance.value + epsilon), variance.junk};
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
    // The arithmetic is in float, so each pass over halves counts twice, and so do the two casts.
    Norm(const Call& call, const Tensors& tensors, int source, Rows shape, uint32_t passes)
        : RoutineInstruction(call, tensors.at[source]->type, uint64_t{shape.rows} * shape.pitch,
                             tensors.at[source]->type == DType::Half ? 2 * (passes + 2) : passes),
          at(tensors.at),
          shape(shape),
          type(at[source]->type),
          source_(source) {
        require_type(type, kFloats, {}, kFloats);
        require_whole_blocks(source, shape.pitch, type);
    }

    float scalar(uint64_t bits) const { return load_scalar<float>(type, bits); }
    void use_planned_scratch(int argument, uint64_t bytes) {
        use_scratch(at[argument], argument, bytes, "routine/planned-scratch");
    }
    Values take_source(bool spoils = false) {
        Values x = take(*at[source_], Role::First, source_, elements);
        if (spoils && type == DType::Float) spoil(*at[source_], source_, elements);
        return x;
    }
    // `absent` stands in for a tensor that the call's configuration leaves out.
    Values take_other(int argument, uint64_t count, double absent = 0) {
        return at[argument] != nullptr ? take(*at[argument], Role::Other, argument, count)
                                       : Values(count, absent);
    }
    // Reductions put floats where they belong one by one; halves come from a Cast, which needs whole blocks.
    void give_statistics(int argument, const Values& each) {
        give(*at[argument], argument, each, at[argument]->type == DType::Float ? 4 : kBlock);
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
    Values give_normalized(const Values& x, uint32_t count, int gamma_at, int beta_at, float epsilon) {
        const Values gamma = take_other(gamma_at, count, 1), beta = take_other(beta_at, count);
        Values rstds;
        for (const Tagged& variance : variances) rstds.push_back(rstd_of(variance, epsilon));
        give(*at[0], 0, {shape.rows, count, shape.pitch}, [&](uint64_t row, uint64_t i) {
            return (x[row * shape.pitch + i] - means[row]) * rstds[row] * gamma[i] + beta[i];
        });
        return rstds;
    }
    void give_moments() {
        give_statistics(1, means);
        give_statistics(2, variances);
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
                bool spoils_source) {
    if (skips(call, CoreKind::Vector)) return;
    Norm norm(call, tensors, 3, {rows_of(t), t.originalHLength, t.hLength}, 13);
    norm.require_tiling(norm.elements != 0, kLayerNormTiler);
    norm.use_planned_scratch(6, scratch_of(t, spoils_source && norm.type == DType::Float ? 2 : 3));
    const Values x = norm.take_source(spoils_source);
    norm.measure(x, t.hLength, t.lastDimValueBack);
    if (t.originalHLength != 0 && t.originalHLength < t.hLength)
        norm.fault("routine/padded-variance")
            .number("columns", t.originalHLength)
            .number("padding", t.hLength - t.originalHLength)
            .report();
    norm.give_normalized(x, t.hLength, 4, 5, norm.scalar(epsilon));
    norm.give_moments();
}

void layer_norm(const Call& call, const Tensors& tensors, float epsilon, AscendC::LayerNormPara para,
                const LayerNormSeparateTiling& t) {
    if (skips(call, CoreKind::Vector)) return;
    Norm norm(call, tensors, 3, {para.aLength, para.rLength, para.rLengthWithPadding}, 13);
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
    const Values x = norm.take_source();
    norm.measure(x, para.rLength, t.rValueBack);
    norm.give(*tensors.at[2], 2, norm.give_normalized(x, para.rLength, 4, 5, epsilon));
    norm.give(*tensors.at[1], 1, norm.means);
}

void normalize(const Call& call, const Tensors& tensors, float epsilon, AscendC::NormalizePara para) {
    if (skips(call, CoreKind::Vector)) return;
    Norm norm(call, tensors, 4, {para.aLength, para.rLength, para.rLengthWithPadding}, 6);
    if (norm.elements == 0) return;
    norm.require_range("rLength", para.rLength, 1, para.rLengthWithPadding);
    norm.use_scratch(tensors.at[7], 7, 8 * uint64_t{para.rLengthWithPadding});
    const Values x = norm.take_source();
    norm.means = norm.take_other(2, para.aLength);
    norm.variances = norm.take_other(3, para.aLength);
    norm.give(*tensors.at[1], 1, norm.give_normalized(x, para.rLength, 5, 6, epsilon));
}

void rms_norm(const Call& call, const Tensors& tensors, uint64_t epsilon, const RmsNormTiling& t) {
    if (skips(call, CoreKind::Vector)) return;
    const Rows shape{t.loopRound * t.mainBsLength + t.tailBsLength, t.hLength, t.hLength};
    Norm norm(call, tensors, 1, shape, 5);
    norm.require_tiling(norm.elements != 0, "GetRmsNormTilingInfo");
    norm.require_range("originalHLength", t.originalHLength, 1, t.hLength);
    norm.use_planned_scratch(3,
                             4 * (t.mainBsLengthAlign + uint64_t{t.mainBshLength} * 32 / bits_in(norm.type)));
    const Values x = norm.take_source(), gamma = norm.take_other(2, t.hLength);
    Values rstds;
    for (uint64_t row = 0; row < shape.rows; ++row) {
        const Tagged* line = &x[row * shape.pitch];
        const Tagged squares = sum_of(t.originalHLength, [&](uint64_t i) { return line[i] * line[i]; });
        rstds.push_back(rstd_of(squares * t.reciprocalOfHLength, norm.scalar(epsilon)));
    }
    norm.give(*tensors.at[0], 0, shape,
              [&](uint64_t row, uint64_t i) { return x[row * shape.pitch + i] * rstds[row] * gamma[i]; });
}

// The vendor's page calls the third result rstd; its source, and its sample's check, have the variance.
void deep_norm(const Call& call, const Tensors& tensors, uint64_t alpha, uint64_t epsilon,
               const DeepNormTiling& t, bool spoils_source) {
    if (skips(call, CoreKind::Vector)) return;
    Norm norm(call, tensors, 3, {rows_of(t), t.originalHLength, t.hLength}, 13);
    norm.require_tiling(norm.elements != 0, "GetDeepNormTilingInfo");
    norm.require_range("originalHLength", t.originalHLength, 1, t.hLength);
    norm.use_planned_scratch(7, scratch_of(t, spoils_source && norm.type == DType::Float ? 2 : 3));
    Values x = norm.take_source(spoils_source);
    const Values gx = norm.take(*tensors.at[4], Role::Second, 4, x.size());
    for (size_t i = 0; i < x.size(); ++i) x[i] = x[i] * norm.scalar(alpha) + gx[i];
    norm.measure(x, t.originalHLength, t.lastDimValueBack);
    norm.give_normalized(x, t.hLength, 6, 5, norm.scalar(epsilon));
    norm.give_moments();
}

// A row here is one channel. Its padding counts towards the group's mean, so it must hold zeros.
void group_norm(const Call& call, const Tensors& tensors, uint64_t epsilon, const GroupNormTiling& t,
                bool spoils_source) {
    if (skips(call, CoreKind::Vector)) return;
    const Rows shape{rows_of(t) * t.d, t.hw, t.hwAlignSize};
    Norm norm(call, tensors, 3, shape, 10);
    norm.require_type(norm.type, kFloats, {}, {});
    norm.require_tiling(norm.elements != 0 && t.c != 0, "GetGroupNormNDTilingInfo");
    norm.require_range("hw", t.hw, 1, t.hwAlignSize);
    norm.use_planned_scratch(6, scratch_of(t, spoils_source && norm.type == DType::Float ? 2 : 3));
    const Values x = norm.take_source(spoils_source), gamma = norm.take_other(4, t.c),
                 beta = norm.take_other(5, t.c);
    for (uint64_t group = 0, size = uint64_t{t.d} * shape.pitch; group < rows_of(t); ++group) {
        const Tagged* first = &x[group * size];
        const Tagged mean = sum_of(size, [&](uint64_t i) { return first[i]; }) * t.factor;
        const auto square = [&](uint64_t i) {
            return i % shape.pitch < t.hw ? (first[i] - mean) * (first[i] - mean) : 0;
        };
        norm.means.push_back(mean);
        norm.variances.push_back(sum_of(size, square) * t.factor);
    }
    norm.give(*tensors.at[0], 0, shape, [&](uint64_t row, uint64_t i) {
        const Tagged rstd = rstd_of(norm.variances[row / t.d], norm.scalar(epsilon));
        return (x[row * shape.pitch + i] - norm.means[row / t.d]) * rstd * gamma[row % t.c] + beta[row % t.c];
    });
    norm.give_moments();
}

// The moments are of each column, but gamma and beta belong to the rows.
void batch_norm(const Call& call, const Tensors& tensors, uint64_t epsilon, const BatchNormTiling& t) {
    if (skips(call, CoreKind::Vector)) return;
    const Rows shape{t.originalBLength, t.meanVarSize, t.meanVarSize};
    Norm norm(call, tensors, 3, shape, 10);
    norm.require_tiling(norm.elements != 0 && t.loopRound != 0, "GetBatchNormNDTilingInfo");
    norm.use_planned_scratch(6, scratch_of(t, 3));
    const Values x = norm.take_source(), gamma = norm.take_other(4, shape.rows),
                 beta = norm.take_other(5, shape.rows);
    for (uint64_t i = 0; i < shape.columns; ++i) {
        const auto element = [&](uint64_t row) { return x[row * shape.pitch + i]; };
        const Tagged mean = sum_of(shape.rows, element) * t.firstDimValueBack;
        const auto square = [&](uint64_t row) { return (element(row) - mean) * (element(row) - mean); };
        norm.means.push_back(mean);
        norm.variances.push_back(sum_of(shape.rows, square) * t.firstDimValueBack);
    }
    norm.give(*tensors.at[0], 0, shape, [&](uint64_t row, uint64_t i) {
        const Tagged rstd = rstd_of(norm.variances[i], norm.scalar(epsilon));
        return (x[row * shape.pitch + i] - norm.means[i]) * rstd * gamma[row] + beta[row];
    });
    norm.give_moments();
}

void layer_norm_grad(const Call& call, const Tensors& tensors, uint64_t epsilon,
                     const LayerNormGradTiling& t) {
    if (skips(call, CoreKind::Vector)) return;
    const Rows shape{t.bLength * t.sLength, t.hLength, t.hLength};
    Norm norm(call, tensors, 3, shape, 24);
    norm.require_tiling(norm.elements != 0 && t.originalHLength != 0, "GetLayerNormGradNDTilingInfo");
    norm.use_scratch(tensors.at[7], 7, 16 * uint64_t{t.hLength});
    Values x = norm.take_source(), dx = norm.take(*tensors.at[2], Role::Second, 2, x.size());
    const Values variances = norm.take_other(4, shape.rows), means = norm.take_other(5, shape.rows);
    const Values gamma = norm.take_other(6, t.hLength);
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
    norm.give(*tensors.at[0], 0, dx);
    norm.give(*tensors.at[1], 1, x);
}

void layer_norm_grad_beta(const Call& call, const Tensors& tensors, const LayerNormGradBetaTiling& t) {
    if (skips(call, CoreKind::Vector)) return;
    const Rows shape{t.bLength * t.sLength, t.hLength, t.hLength};
    Norm norm(call, tensors, 3, shape, 3);
    norm.require_tiling(norm.elements != 0, "GetLayerNormGradBetaNDTilingInfo");
    norm.use_scratch(tensors.at[4], 4, 4 * uint64_t{t.hLength});
    const Values dy = norm.take_source(), unit = norm.take(*tensors.at[2], Role::Second, 2, dy.size());
    Values gamma(t.hLength), beta(t.hLength);
    for (size_t i = 0; i < dy.size(); ++i) {
        gamma[i % t.hLength] = gamma[i % t.hLength] + dy[i] * unit[i];
        beta[i % t.hLength] = beta[i % t.hLength] + dy[i];
    }
    norm.give(*tensors.at[0], 0, gamma);
    norm.give(*tensors.at[1], 1, beta);
}

void welford_update(const Call& call, const Tensors& tensors, AscendC::WelfordUpdateParam para,
                    bool copies_rest) {
    if (skips(call, CoreKind::Vector)) return;
    Norm norm(call, tensors, 4, {1, para.abComputeLength, para.abLength}, 6);
    norm.require_range("rnLength", para.rnLength, 1, 1);
    norm.require_range("abComputeLength", para.abComputeLength, 1, para.abLength);
    norm.use_scratch(tensors.at[5], 5, kRepeatBytes);
    const Values x = norm.take(*tensors.at[4], Role::First, 4, para.abComputeLength);
    Values means = norm.take_other(2, copies_rest ? para.abLength : x.size()),
           squares = norm.take_other(3, means.size());
    // Each step is rounded, as a device's is: the errors add up over many calls.
    const auto single = [](Tagged value) { return rounded(DType::Float, value); };
    for (size_t i = 0; i < x.size(); ++i) {
        const Tagged step = single(x[i] - means[i]);
        means[i] = single(means[i] + single(step * para.nRec));
        squares[i] = squares[i] + single(step * single(x[i] - means[i]));
    }
    norm.give(*tensors.at[0], 0, means);
    norm.give(*tensors.at[1], 1, squares);
}

void welford_finalize(const Call& call, const Tensors& tensors, AscendC::WelfordFinalizePara para) {
    if (skips(call, CoreKind::Vector)) return;
    Norm norm(call, tensors, 2, {1, para.abLength, para.abLength}, 10);
    if (norm.elements == 0) return;
    const bool has_counts = tensors.at[4] != nullptr,
               has_tail = para.tailCount != 0 && para.tailCountLength != 0;
    norm.use_scratch(tensors.at[5], 4 + has_counts, 4 * kRepeatBytes);
    const Values means = norm.take_source(), squares = norm.take_other(3, para.abLength);
    Values counts = norm.take_other(4, para.abLength, para.rnLength);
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
    norm.give(*tensors.at[0], 0, block);
    block[0] = spread * para.rRec;
    norm.give(*tensors.at[1], 1, block);
}

}  // namespace ascendlab
