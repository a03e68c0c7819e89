#include "ascendlab/matrix_routines.h"

#include <cmath>

#include "arithmetic.h"
#include "routine.h"

namespace ascendlab {
namespace {

uint64_t size_of(const Operand& operand) { return std::max(1U, bits_in(operand.tensor->type) / 8); }
uint64_t span(const Rows& shape) { return (shape.rows - 1ULL) * shape.pitch + shape.columns; }

// An element with its junk tag, which arithmetic passes on.
struct Tagged {
    double value = 0;
    JunkTag junk = 0;
    void become(double result, const Tagged& other) { *this = {result, std::max(junk, other.junk)}; }
};

Tagged get(const Operand& from, uint64_t index) {
    float value;
    load(from.tensor->type, from.data(index * size_of(from)), &value, 1);
    return {value, *from.junk(index * size_of(from))};
}

void put(const Instruction& instruction, const Operand& to, uint64_t index, const Tagged& element) {
    const uint64_t size = size_of(to);
    const float real = element.value;
    const int64_t whole = element.value;
    if (is_floating(to.tensor->type))
        store(to.tensor->type, &real, to.data(index * size), 1);
    else
        store(to.tensor->type, &whole, to.data(index * size), 1);
    std::memset(to.junk(index * size), computed_from(element.junk, instruction.site), size);
}

void require_whole_blocks(const Instruction& instruction, int argument, uint64_t elements, DType type) {
    if (const uint64_t bytes = elements * bits_in(type) / 8; bytes % kBlock != 0)
        instruction.fault("routine/row-alignment")
            .number("argument", argument)
            .number("bytes", bytes)
            .report();
}

double combine(Fold op, double a, double b) {
    switch (op) {
        case Fold::Max:
        case Fold::Any: return larger(a, b);
        case Fold::Min:
        case Fold::All: return smaller(a, b);
        case Fold::Prod: return a * b;
        default: return a + b;
    }
}

Tagged fold_line(Fold op, const Operand& src, uint64_t first, uint64_t step, uint64_t count) {
    Tagged total = get(src, first);
    for (uint64_t i = 1; i < count; ++i) {
        const Tagged next = get(src, first + i * step);
        total.become(combine(op, total.value, next.value), next);
    }
    if (op == Fold::Mean) total.value /= count;
    return total;
}

// Without a shape of its own, the call uses the source's ShapeInfo: its last axis makes the rows.
Rows softmax_rows(const Call& call, const AscendC::SoftMaxShapeInfo& given, const Local& src) {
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

}  // namespace

void broadcast(const Call& call, const Local& to, const Local& from, const uint32_t* dst_shape,
               const uint32_t* src_shape, int dims, int axis, const Local* scratch) {
    if (skips(call, CoreKind::Vector)) return;
    if (dims < 1 || dims > 2 || axis < 0 || axis >= dims)
        Fault("routine/broadcast-axes", call).number("dims", dims).number("axis", axis).stop();
    const uint64_t rows = dims == 2 ? dst_shape[0] : 1, columns = dst_shape[dims - 1];
    const uint64_t src_rows = dims == 2 ? src_shape[0] : 1, src_columns = src_shape[dims - 1];
    const bool spreads_columns = src_columns != columns && src_rows != 1;
    RoutineInstruction instruction(call, to.type, rows * columns, spreads_columns ? 2 : 1);
    instruction.require_type(to.type, kAny16And32 | TypeSet{DType::Int8, DType::UInt8, DType::Bool});
    if (instruction.elements == 0) return;
    const bool one_value = src_rows * src_columns == 1, same = src_rows == rows && src_columns == columns;
    const bool down = dims == 2 && axis == 0;
    if (!one_value && !same &&
        !(down ? src_rows == 1 && src_columns == columns : src_columns == 1 && src_rows == rows)) {
        instruction.fault("routine/broadcast-shape")
            .number("src_rows", src_rows)
            .number("src_columns", src_columns)
            .number("rows", rows)
            .number("columns", columns)
            .number("axis", axis)
            .stop();
    }
    if (down && !one_value && !same) require_whole_blocks(instruction, 1, columns, to.type);
    instruction.use_scratch(scratch, 4, spreads_columns ? kBlock : 0);
    const Operand src = instruction.source(from, Role::First, 1, src_rows * src_columns);
    const Operand dst = instruction.result(to, 0, rows * columns);
    const uint64_t size = size_of(dst), width = columns * size;
    // Backwards, so that a source at the start of its own result is read before it is overwritten.
    for (uint64_t row = rows; row-- > 0;) {
        uint64_t filled = src_columns * size;
        move(dst, row * width, src, row % src_rows * filled, filled);
        for (; filled < width; filled *= 2)
            move(dst, row * width + filled, dst, row * width, std::min(filled, width - filled));
    }
}

void fold(const Call& call, Fold op, const Local& to, const Local& from, Rows shape, bool along_rows,
          const Local* scratch) {
    if (skips(call, CoreKind::Vector)) return;
    RoutineInstruction instruction(call, to.type, uint64_t{shape.rows} * shape.columns, 2);
    instruction.require_type(to.type, op >= Fold::Any ? TypeSet{DType::Float, DType::UInt8} : kFloats);
    if (instruction.elements == 0) return;
    if (shape.rows > 1) require_whole_blocks(instruction, 1, shape.pitch, to.type);
    // What these need depends on the shape, and is often nothing; a kernel may even pass its source.
    if (scratch != nullptr && scratch->size != 0) instruction.operand(*scratch, {Role::Other, 2, 0});
    const Operand src = instruction.source(from, Role::First, 1, span(shape));
    const uint64_t results = along_rows ? shape.rows : shape.columns;
    const Operand dst = instruction.result(to, 0, results);
    for (uint64_t i = 0; i < results; ++i) {
        put(instruction, dst, i,
            along_rows ? fold_line(op, src, i * shape.pitch, 1, shape.columns)
                       : fold_line(op, src, i, shape.pitch, shape.rows));
    }
}

void cumulative_sum(const Call& call, const Local& to, const Local& last_row, const Local& from,
                    AscendC::CumSumInfo shape, AscendC::CumSumConfig config, const Local* scratch) {
    if (skips(call, CoreKind::Vector)) return;
    const uint64_t rows = shape.outter, columns = shape.inner;
    RoutineInstruction instruction(call, to.type, rows * columns, config.isLastAxis ? 4 : 1);
    instruction.require_type(to.type, kFloats);
    if (instruction.elements == 0) return;
    require_whole_blocks(instruction, 2, columns, to.type);
    instruction.use_scratch(scratch, 3, config.isLastAxis ? kBlock : 0);
    const Operand src = instruction.source(from, Role::First, 2, rows * columns);
    const Operand dst = instruction.result(to, 0, rows * columns);
    const uint64_t step = config.isLastAxis ? 1 : columns, length = config.isLastAxis ? columns : rows;
    for (uint64_t line = 0; line < rows * columns / length; ++line) {
        Tagged total;
        for (uint64_t i = 0, at = config.isLastAxis ? line * columns : line; i < length; ++i, at += step) {
            const Tagged next = get(src, at);
            total.become(static_cast<float>(total.value + next.value), next);
            put(instruction, dst, at, total);
        }
    }
    const uint64_t width = columns * size_of(dst);
    if (config.outputLastRow)
        move(instruction.result(last_row, 1, columns), 0, dst, (rows - 1) * width, width);
}

void pad_rows(const Call& call, const Local& to, const Local& from, Rows shape, uint32_t pitch, uint32_t left,
              uint32_t right, uint64_t filler) {
    if (skips(call, CoreKind::Vector)) return;
    RoutineInstruction instruction(call, to.type, uint64_t{shape.rows} * pitch, 4);
    instruction.require_type(to.type, kFloats | kIntegers16And32);
    if (instruction.elements == 0) return;
    if (uint64_t{left} + shape.columns + right > pitch)
        instruction.fault("routine/padding")
            .number("width", left + shape.columns + right)
            .number("pitch", pitch)
            .stop();
    const Operand src = instruction.source(from, Role::First, 1, span(shape));
    const Operand dst = instruction.result(to, 0, instruction.elements);
    const uint64_t size = size_of(dst);
    for (uint64_t step = 0; step < shape.rows; ++step) {
        const uint64_t row =
            pitch > shape.pitch ? shape.rows - 1 - step : step;  // So that it works in place.
        move(dst, (row * pitch + left) * size, src, row * shape.pitch * size, shape.columns * size);
        for (uint64_t i = 0; i < left + right; ++i) {
            const uint64_t at = (row * pitch + i + (i < left ? 0 : shape.columns)) * size;
            std::memcpy(dst.data(at), &filler, size);
            std::memset(dst.junk(at), 0, size);
        }
    }
}

void softmax(const Call& call, Softmax kind, const Local& to, const Local* sums, const Local* maxima,
             const Local& from, AscendC::SoftMaxShapeInfo given, bool is_nz, const Local* scratch) {
    if (skips(call, CoreKind::Vector)) return;
    if (is_nz)
        Fault("not-emulated/form", call).text("form", later("a softmax over data in the NZ layout")).stop();
    const Rows shape = softmax_rows(call, given, from);
    RoutineInstruction instruction(call, to.type, uint64_t{shape.rows} * shape.columns,
                                   (kind == Softmax::Simple ? 3 : 7) * (to.type == DType::Half ? 2 : 1));
    instruction.require_type(to.type, kFloats);
    if (instruction.elements == 0) return;
    const int position = sums != nullptr ? 3 : 1;
    if (shape.rows > 1) require_whole_blocks(instruction, position, shape.pitch, to.type);
    instruction.use_scratch(scratch, position + 1, kind == Softmax::Simple ? 0 : kBlock);
    const Operand src = instruction.source(from, Role::First, position, span(shape));
    const Operand dst = instruction.result(to, 0, span(shape));
    const uint64_t per_row = sums != nullptr ? kBlock * 8 / bits_in(sums->type) : 0;
    const auto statistic = [&](const Local* tensor, int argument) {
        if (tensor == nullptr) return Operand{};
        return kind == Softmax::Simple
                   ? instruction.source(*tensor, Role::Other, argument, shape.rows * per_row)
                   : instruction.result(*tensor, argument, shape.rows * per_row);
    };
    const Operand row_sums = statistic(sums, 1), row_maxima = statistic(maxima, 2);
    std::vector<Tagged> powers(shape.columns);
    for (uint64_t row = 0; row < shape.rows; ++row) {
        const uint64_t first = row * shape.pitch;
        const Tagged most = kind == Softmax::Simple ? get(row_maxima, row * per_row)
                                                    : fold_line(Fold::Max, src, first, 1, shape.columns);
        Tagged sum;
        for (uint64_t i = 0; i < shape.columns; ++i) {
            powers[i] = get(src, first + i);
            powers[i].become(std::exp(powers[i].value - most.value), most);
            sum.become(sum.value + powers[i].value, powers[i]);
        }
        if (kind == Softmax::Simple) sum = get(row_sums, row * per_row);
        for (uint64_t i = 0; i < shape.columns; ++i) {
            const double share = powers[i].value / sum.value;
            // The vendor's LogSoftMax takes the logarithm to base 10.
            powers[i].become(kind == Softmax::Log ? std::log10(share) : share, sum);
            put(instruction, dst, first + i, powers[i]);
        }
        for (uint64_t i = 0; kind != Softmax::Simple && i < per_row; ++i) {
            put(instruction, row_sums, row * per_row + i, sum);
            put(instruction, row_maxima, row * per_row + i, most);
        }
    }
}

}  // namespace ascendlab
