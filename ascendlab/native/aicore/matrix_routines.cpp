#include "ascendlab/matrix_routines.h"

#include "arithmetic.h"
#include "routine.h"

namespace ascendlab {
namespace {

Op opcode_of(Fold fold) {
    switch (fold) {
        case Fold::Sum: return Op::FoldSum;
        case Fold::Mean: return Op::FoldMean;
        case Fold::Max: return Op::FoldMax;
        case Fold::Min: return Op::FoldMin;
        case Fold::Prod: return Op::FoldProd;
        case Fold::Any: return Op::FoldAny;
        default: return Op::FoldAll;
    }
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
        total = derived(combine(op, total.value, next.value), total, next);
    }
    if (op == Fold::Mean) total.value /= count;
    return total;
}

// Wide integers do not survive a passage through float.
void fold_integers(const Instruction& instruction, Fold op, const Operand& dst, uint64_t at,
                   const Operand& src, uint64_t first, uint64_t step, uint64_t count) {
    const DType type = src.tensor->type;
    const uint64_t size = size_of(src);
    const int64_t flip = type == DType::UInt64 ? INT64_MIN : 0;  // So that they compare as signed numbers.
    int64_t total = 0, next;
    UndefinedTag tag = 0;
    for (uint64_t i = 0, byte = first * size; i < count; ++i, byte += step * size) {
        load(type, src.data(byte), &next, 1);
        tag = std::max(tag, *src.undefined_tags(byte));
        if (op == Fold::Sum)
            total += next;
        else if (i == 0 || ((next ^ flip) > (total ^ flip)) == (op == Fold::Max))
            total = next;
    }
    store(type, &total, dst.data(at * size), 1);
    std::memset(dst.undefined_tags(at * size), computed_from(tag, instruction.site), size);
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
    RoutineInstruction instruction(call, Op::Broadcast, to.type, rows * columns, spreads_columns ? 2 : 1);
    instruction.require_type(to.type);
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
    if (down && !one_value && !same) instruction.require_whole_blocks(1, columns, to.type);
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
          const Local* scratch, bool to_any_element) {
    if (skips(call, CoreKind::Vector)) return;
    RoutineInstruction instruction(call, opcode_of(op), to.type, uint64_t{shape.rows} * shape.columns);
    if (along_rows) instruction.describe_rows(shape.rows);
    instruction.require_type(to.type);
    if (instruction.elements == 0) return;
    if (shape.rows > 1) instruction.require_whole_blocks(1, shape.pitch, to.type);
    // What these need depends on the shape, and is often nothing; a kernel may even pass its source.
    if (scratch != nullptr && scratch->size != 0) instruction.operand(*scratch, {Role::Other, 2, 0});
    const Operand src = instruction.source(from, Role::First, 1, span(shape));
    const uint64_t results = along_rows ? shape.rows : shape.columns;
    // The vendor's `Sum` ends each row with a reduction of a repeat, whose result needs no whole block.
    const Operand dst = instruction.result(to, 0, results, to_any_element ? bits_in(to.type) / 8 : kBlock);
    const uint64_t step = along_rows ? 1 : shape.pitch, length = along_rows ? shape.columns : shape.rows;
    for (uint64_t i = 0; i < results; ++i) {
        const uint64_t first = along_rows ? i * shape.pitch : i;
        if (is_floating(from.type) || bits_in(from.type) < 32)
            instruction.put(dst, i, fold_line(op, src, first, step, length));
        else
            fold_integers(instruction, op, dst, i, src, first, step, length);
    }
    if (!records_flows) return;
    const uint32_t size = size_of(src), pitch = shape.pitch * size;
    Origin line(src.data(), from.type);
    along_rows ? line.all(shape.columns).lanes_apart(pitch)
               : line.all(shape.rows).lanes_apart(size).in_runs(1, pitch);
    record_result(dst.data(), to.type, results, {line});
}

void cumulative_sum(const Call& call, const Local& to, const Local& last_row, const Local& from,
                    AscendC::CumSumInfo shape, AscendC::CumSumConfig config, const Local* scratch) {
    if (skips(call, CoreKind::Vector)) return;
    const uint64_t rows = shape.outter, columns = shape.inner;
    RoutineInstruction instruction(call, Op::CumSum, to.type, rows * columns, config.isLastAxis ? 4 : 1);
    instruction.require_type(to.type);
    if (instruction.elements == 0) return;
    instruction.require_whole_blocks(2, columns, to.type);
    instruction.use_scratch(scratch, 3, config.isLastAxis ? kBlock : 0);
    const Operand src = instruction.source(from, Role::First, 2, rows * columns);
    const Operand dst = instruction.result(to, 0, rows * columns);
    const uint64_t step = config.isLastAxis ? 1 : columns, length = config.isLastAxis ? columns : rows;
    for (uint64_t line = 0; line < rows * columns / length; ++line) {
        Tagged total;
        for (uint64_t i = 0, at = config.isLastAxis ? line * columns : line; i < length; ++i, at += step) {
            const Tagged next = get(src, at);
            total = rounded(DType::Float, total + next);
            instruction.put(dst, at, total);
            if (!records_flows) continue;
            Origins terms{{src.data(at * size_of(src)), from.type, 1}};
            if (i > 0) terms.insert(terms.begin(), {dst.data((at - step) * size_of(dst)), to.type, 0});
            record_result(dst.data(at * size_of(dst)), to.type, 1, terms);
        }
    }
    const uint64_t width = columns * size_of(dst);
    if (config.outputLastRow)
        move(instruction.result(last_row, 1, columns), 0, dst, (rows - 1) * width, width);
}

void pad_rows(const Call& call, const Local& to, const Local& from, Rows shape, uint32_t pitch, uint32_t left,
              uint32_t right, uint64_t filler) {
    if (skips(call, CoreKind::Vector)) return;
    RoutineInstruction instruction(call, Op::PadRows, to.type, uint64_t{shape.rows} * pitch);
    instruction.require_type(to.type);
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
            std::memset(dst.undefined_tags(at), 0, size);
        }
    }
}

}  // namespace ascendlab
