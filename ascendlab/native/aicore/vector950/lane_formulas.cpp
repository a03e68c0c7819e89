// The elementwise instructions that only the Ascend 950 has, and the cases in which it computes the others
// differently: subnormal numbers, uint64_t, and integers that saturate.
#include <cstring>

#include "../conversion.h"
#include "../generated/formulas.h"
#include "../lane_types.h"
#include "../overlap.h"
#include "ascendlab/vector950/lane_sources.h"

namespace ascendlab {
namespace {

using AscendC::RoundMode;

bool can_flush(Op op) {
    return op == Op::Exp || op == Op::Ln || op == Op::Sqrt || op == Op::Rsqrt || op == Op::Reciprocal ||
           op == Op::Div;
}

bool saturates_integers(const Core& running) { return (running.control_changes >> 53 & 1) != 0; }

// Whether any was subnormal.
bool flush(DType type, float* values, size_t count) {
    const float smallest = type == DType::Half ? 0x1p-14F : 0x1p-126F;
    int found = 0;
    for (size_t i = 0; i < count; ++i) {
        const bool is_subnormal = std::abs(values[i]) < smallest;
        found |= is_subnormal & (values[i] != 0);
        values[i] = is_subnormal ? std::copysign(0.0F, values[i]) : values[i];
    }
    return found != 0;
}

// For the instructions whose operands need not all have one type.
void check_other_types(Instruction& instruction, DType result, const LaneSources& sources) {
    const DType first = sources.at[0].lanes.tensor.type;
    TypeSet results{result};
    switch (instruction.op) {
        case Op::ExpSub: results = {DType::Float}; break;
        case Op::MulsCast: results = {DType::Half}; break;
        case Op::IsFinite:
        case Op::IsInf:
        case Op::IsNan: results = {DType::Bool, first}; break;
        case Op::LogicalAnd:
        case Op::LogicalOr:
        case Op::LogicalXor:
        case Op::LogicalNot: results = {DType::Bool}; break;
        case Op::Where:
            return require_operand_type(instruction, 3, sources.at[2].lanes.tensor.type, {DType::Bool});
        case Op::ShiftLeftByLanes:
        case Op::ShiftRightByLanes: {
            const uint32_t bits = bits_in(first);
            const DType distance = bits == 8    ? DType::Int8
                                   : bits == 16 ? DType::Int16
                                   : bits == 32 ? DType::Int32
                                                : DType::Int64;
            return require_operand_type(instruction, 2, sources.at[1].lanes.tensor.type, {distance});
        }
        default: break;
    }
    require_operand_type(instruction, 0, result, results);
}

class LaneComputation {
public:
    LaneComputation(VectorInstruction& instruction, const Strided& to, const LaneSources& sources,
                    const LaneOptions& options)
        : instruction_(instruction),
          sources_(sources),
          options_(options),
          dst_(instruction.operand(to, Role::Destination, 0)) {
        for (int i = 0; i < sources.count; ++i) {
            const LaneSource& source = sources.at[i];
            if (source.is_scalar) {
                scalar_tags_[i] = tag_of_scalar(source.bits);
                const DType type = source.lanes.tensor.type;
                if (records_flows)
                    scalars_.push_back(record_scalar_use(&source.bits, type, bits_in(type) / 8, 1 + i));
                continue;
            }
            operands_[i] = instruction.operand(source.lanes, static_cast<Role>(1 + i), 1 + i);
            tensors_[i] = &operands_[i];
            if (row_of(instruction.op).overlap == Overlap::Lanes)
                check_lane_overlap(instruction, dst_, operands_[i]);
        }
    }

    template <typename T>
    void run() {
        const bool reads_destination = row_of(instruction_.op).reads_destination;
        instruction_.each_run([&](const LaneRun& lanes) {
            const uint8_t* data[3] = {};
            for (int i = 0; i < 3; ++i)
                data[i] = tensors_[i] ? instruction_.read(*tensors_[i], lanes) : nullptr;
            uint8_t* out = instruction_.write(dst_, lanes);
            const std::vector<UndefinedTag> chosen =
                instruction_.op == Op::Where ? tags_of_chosen(lanes, data[2]) : std::vector<UndefinedTag>();
            for (uint64_t done = 0; done < lanes.count; done += kChunk) {
                Run<T> chunk;
                chunk.count = std::min<uint64_t>(kChunk, lanes.count - done);
                T* const values[] = {chunk.a, chunk.b, chunk.result};
                for (int i = 0; i < sources_.count; ++i)
                    load_source(i, data[i], done, values[i], chunk.count);
                uint8_t* at = out + done * dst_.bits / 8;
                if (reads_destination) load_as(dst_.type, at, chunk.result, chunk.count);
                compute_chunk(chunk, at);
            }
            const bool records = std::exchange(records_flows, false);  // It would put the scalars last.
            instruction_.propagate_tags(lanes, dst_,
                                        {tensors_[0], tensors_[1], reads_destination ? &dst_ : tensors_[2]},
                                        std::max({scalar_tags_[0], scalar_tags_[1], scalar_tags_[2]}));
            records_flows = records;
            if (records) record_origins(data, out, lanes.count);
            std::copy(chosen.begin(), chosen.end(), dst_.tags(lanes));
        });
    }

private:
    template <typename T>
    static void load_as(DType type, const uint8_t* from, T* to, size_t count) {
        using Loaded = std::conditional_t<std::is_integral_v<T>, int64_t, float>;
        load(type, from, reinterpret_cast<Loaded*>(to), count);
    }

    template <typename T>
    void load_source(int index, const uint8_t* data, uint64_t first, T* to, size_t count) const {
        const LaneSource& source = sources_.at[index];
        const DType type = source.lanes.tensor.type;
        if (data != nullptr) return load_as(type, data + first * bits_in(type) / 8, to, count);
        load_as(type, reinterpret_cast<const uint8_t*>(&source.bits), to, 1);
        std::fill_n(to + 1, count - 1, to[0]);
    }

    void compute_chunk(Run<float>& chunk, uint8_t* out) const {
        const bool flushes = can_flush(instruction_.op) && !options_.keeps_subnormals;
        for (int i = 0; flushes && i < sources_.count; ++i) {
            if (flush(dst_.type, i == 0 ? chunk.a : chunk.b, chunk.count))
                instruction_.fault("vector/flushed").number("argument", 1 + i).report();
        }
        apply_to_numbers_of_950(instruction_.op, chunk);
        if (flushes) flush(dst_.type, chunk.result, chunk.count);
        uint8_t* results = reinterpret_cast<uint8_t*>(chunk.result);
        if (instruction_.op == Op::Truncate)
            convert(options_.rounding, DType::Float, DType::Float, results, results, chunk.count);
        if (instruction_.op == Op::MulsCast || !is_floating(dst_.type))
            convert(options_.rounding, dst_.type, DType::Float, out, results, chunk.count);
        else
            store(dst_.type, chunk.result, out, chunk.count);
        if (!instruction_.core.keeps_infinities) saturate(dst_.type, out, chunk.count);
    }

    template <typename T>
    void compute_chunk(Run<T>& chunk, uint8_t* out) const {
        const bool on_bits = row_of(instruction_.op).on_bits;
        on_bits ? apply_to_bits_of_950(instruction_.op, chunk)
                : apply_to_numbers_of_950(instruction_.op, chunk);
        // The device has no arithmetic of 64 bits, so the vendor's software does that, and always wraps.
        if (on_bits || dst_.bits == 64 || !saturates_integers(instruction_.core))
            return store(dst_.type, reinterpret_cast<const int64_t*>(chunk.result), out, chunk.count);
        for (size_t i = 0; i < chunk.count; ++i) chunk.result[i] = std::min<T>(chunk.result[i], INT64_MAX);
        convert(RoundMode::CAST_NONE, dst_.type, DType::Int64, out,
                reinterpret_cast<const uint8_t*>(chunk.result), chunk.count);
    }

    void record_origins(const uint8_t* const* data, const uint8_t* out, uint64_t count) const {
        Origins origins;
        auto scalar = scalars_.begin();
        for (int i = 0; i < sources_.count; ++i)
            origins.push_back(data[i] != nullptr ? Origin(data[i], operands_[i].type, i) : *scalar++);
        if (row_of(instruction_.op).reads_destination) origins.emplace_back(out, dst_.type, sources_.count);
        record_result(out, dst_.type, count, origins);
    }

    // The source that is not chosen may be undefined: that is how a kernel masks its padding.
    std::vector<UndefinedTag> tags_of_chosen(const LaneRun& lanes, const uint8_t* conditions) const {
        std::vector<UndefinedTag> tags(dst_.bytes(lanes));
        for (uint64_t byte = 0; byte < tags.size(); ++byte) {
            const uint64_t lane = byte * 8 / dst_.bits;
            const int from = conditions[lane] == 0;
            tags[byte] = std::max(tensors_[from] ? tensors_[from]->tags(lanes)[byte] : scalar_tags_[from],
                                  computed_from(tensors_[2]->tags(lanes)[lane], instruction_.site));
        }
        return tags;
    }

    VectorInstruction& instruction_;
    const LaneSources& sources_;
    const LaneOptions& options_;
    const VectorOperand dst_;
    VectorOperand operands_[3];
    const VectorOperand* tensors_[3] = {};  // Null for a scalar.
    UndefinedTag scalar_tags_[3] = {};
    Origins scalars_;
};

}  // namespace

void compute_lanes(const Call& call, Op op, const Lanes& lanes, const Strided& to, const LaneSources& sources,
                   const LaneOptions& options) {
    if (skips(call, CoreKind::Vector)) return;
    const DType type = sources.at[0].lanes.tensor.type, result = to.tensor.type;
    VectorInstruction instruction(call, op, lanes, bits_in(result) > bits_in(type) ? result : type);
    instruction.event.count *= row_of(op).passes;
    require_lane_type(instruction, lanes, type);
    check_other_types(instruction, result, sources);
    if (instruction.elements == 0) return;
    if (options.scratch != nullptr && options.scratch->size != 0)
        instruction.operand(*options.scratch, {Role::Other, 1 + sources.count, 0});
    LaneComputation computation(instruction, to, sources, options);
    // A product of two uint32_t does not fit in int64_t.
    if (is_floating(type) && !row_of(op).on_bits)
        computation.run<float>();
    else if (type == DType::UInt64 || (type == DType::UInt32 && op == Op::Mul))
        computation.run<uint64_t>();
    else
        computation.run<int64_t>();
}

void elementwise_in_registers(const Call& call, Op op, const Lanes& lanes, const Strided& to,
                              const Strided& first, const Strided* second, uint64_t scalar) {
    const DType type = first.tensor.type;
    const bool saturates =
        !is_floating(type) && !row_of(op).on_bits && saturates_integers(running_core(call));
    if (!can_flush(op) && type != DType::UInt64 && !saturates)
        return elementwise(call, op, lanes, to, first, second, scalar);
    const LaneSource other = second != nullptr ? LaneSource{*second} : LaneSource{first, true, scalar};
    compute_lanes(call, op, lanes, to,
                  {second != nullptr || row_of(op).takes_scalar ? 2 : 1, {{first}, other}});
}

uint64_t load_scalar_operand(const Call& call, const Local& tensor, int argument) {
    if (skips(call, CoreKind::Vector)) return 0;
    Instruction instruction(call, Op::LoadScalar);
    const uint32_t size = std::max(1U, bits_in(tensor.type) / 8);
    instruction.describe(tensor.type, 1, 1);
    const Operand element = instruction.operand(tensor, {Role::First, argument, size}, Hardware::UB, size);
    uint64_t bits = 0;
    std::memcpy(&bits, instruction.read(element, 0, size), size);
    if (records_flows) record_scalar_read(element.data(), tensor.type, size);
    if (const UndefinedTag tag = highest_tag(element.undefined_tags(), size))
        note_undefined_scalar(instruction.site, bits, tag);
    return bits;
}

}  // namespace ascendlab
