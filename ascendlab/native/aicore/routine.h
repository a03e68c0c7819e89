// What the high-level routines share: each counts as one vector instruction that stands for several.
#pragma once

#include <cmath>
#include <cstring>
#include <vector>

#include "ascendlab/matrix_routines.h"
#include "arithmetic.h"
#include "vector.h"

namespace ascendlab {

// An element with its undefined tag, which arithmetic passes on.
struct Tagged {
    Tagged(double value = 0, UndefinedTag tag = 0) : value(value), tag(tag) {}
    double value;
    UndefinedTag tag;
};
using Values = std::vector<Tagged>;

inline Tagged derived(double value, Tagged a, Tagged b) { return {value, std::max(a.tag, b.tag)}; }
inline Tagged operator+(Tagged a, Tagged b) { return derived(a.value + b.value, a, b); }
inline Tagged operator-(Tagged a, Tagged b) { return derived(a.value - b.value, a, b); }
inline Tagged operator*(Tagged a, Tagged b) { return derived(a.value * b.value, a, b); }
inline Tagged operator/(Tagged a, Tagged b) { return derived(a.value / b.value, a, b); }
inline Tagged exp_of(Tagged a) { return {exponential(a.value), a.tag}; }
Tagged rounded(DType, Tagged);

// The sum of `term(i)` for each i below `count`.
template <typename Term>
Tagged sum_of(uint64_t count, Term term) {
    Tagged total;
    for (uint64_t i = 0; i < count; ++i) total = total + term(i);
    return total;
}

inline uint64_t size_of(const Operand& operand) { return std::max(1U, bits_in(operand.tensor->type) / 8); }
inline uint64_t span(const Rows& shape) { return (shape.rows - 1ULL) * shape.pitch + shape.columns; }
Tagged get(const Operand&, uint64_t index);

class RoutineInstruction : public VectorInstruction {
public:
    // A device would sweep over the `count` elements in `rounds` times the passes that the table gives.
    RoutineInstruction(const Call& call, Op op, DType type, uint64_t count, uint32_t rounds = 1)
        : VectorInstruction(call, op, counted(count), type) {
        const uint32_t passes = type == DType::Half ? row_of(op).half_passes : row_of(op).passes;
        describe(type, repeats * passes * rounds, elements);
    }
    ~RoutineInstruction();
    void describe_rows(uint32_t rows) { event.ranges[2].pitch = rows; }

    // A checked operand of `count` elements, recorded as read, or as written, from end to end.
    Operand source(const Local&, Role, int argument, uint64_t count, uint32_t alignment = kBlock);
    Operand result(const Local&, int argument, uint64_t count, uint32_t alignment = kBlock);
    void put(const Operand&, uint64_t index, Tagged) const;
    void put(const Operand&, uint64_t first, const Tagged* values, uint64_t count) const;

    // The same with the elements. A routine that reads all before it writes any can work in place.
    Values read_values(const Local&, Role, int argument, uint64_t count);
    void write_values(const Local&, int argument, const Values&, uint32_t alignment = kBlock);
    // From elements that are laid out as the shape is.
    void write_rows(const Local&, int argument, Rows shape, const Values&);
    // `element(row, column)` gives each of a shape's elements; the padding is left alone.
    template <typename Element>
    void write_values(const Local& tensor, int argument, Rows shape, Element element) {
        const Operand to = result(tensor, argument, span(shape));
        Values line(shape.columns);
        for (uint64_t row = 0; row < shape.rows; ++row) {
            for (uint64_t i = 0; i < shape.columns; ++i) line[i] = element(row, i);
            put(to, row * shape.pitch, line.data(), line.size());
        }
    }

    // Call it first, so that a source which shares the scratch space is overwritten as on a device.
    void use_scratch(const Local* shared, int argument, uint64_t least,
                     const char* code = "routine/small-scratch");
    // For a source that the caller has allowed the routine to use as scratch space.
    void mark_undefined(const Local&, int argument, uint64_t count);

    void require_whole_blocks(int argument, uint64_t elements, DType) const;
    void require_range(const char* name, int64_t value, int64_t low, int64_t high) const;
    void require_multiple(const char* name, int64_t value, int64_t unit) const;
    // `function` is the host's function that should have filled the tiling.
    void require_tiling(bool is_filled, const char* function) const;

private:
    EventRange scratch_;  // The part that a device is sure to use.
    int scratch_argument_ = 0;
};

// Moves bytes, with their undefined tags, between operands whose access is already recorded.
inline void move(const Operand& dst, uint64_t to, const Operand& src, uint64_t from, uint64_t bytes) {
    std::memmove(dst.data(to), src.data(from), bytes);
    std::memmove(dst.undefined_tags(to), src.undefined_tags(from), bytes);
    note_copy(dst.data(to), src.data(from), bytes);
}

}  // namespace ascendlab
