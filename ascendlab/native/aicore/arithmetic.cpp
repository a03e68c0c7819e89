#include "arithmetic.h"

#include <cstring>

#include "generated/formulas.h"
#include "tables.h"

namespace ascendlab {
namespace {

void apply(Op op, Run<float>& run) { apply_to_numbers(op, run); }
void apply(Op op, Run<int64_t>& run) {
    row_of(op).on_bits ? apply_to_bits(op, run) : apply_to_numbers(op, run);
}

template <typename T>
void compute_in(Op op, DType dst_type, DType source_type, uint8_t* dst, const uint8_t* first,
                const uint8_t* second, uint64_t scalar, size_t count) {
    Run<T> run;
    const size_t source_size = bits_in(source_type) / 8, dst_size = bits_in(dst_type) / 8;
    if (second == nullptr) std::fill_n(run.b, std::min(kChunk, count), load_scalar<T>(source_type, scalar));
    for (size_t done = 0; done < count; done += kChunk) {
        run.count = std::min(kChunk, count - done);
        load(source_type, first + done * source_size, run.a, run.count);
        if (second != nullptr) load(source_type, second + done * source_size, run.b, run.count);
        if (row_of(op).reads_destination) load(dst_type, dst + done * dst_size, run.result, run.count);
        apply(op, run);
        store(dst_type, run.result, dst + done * dst_size, run.count);
    }
}

}  // namespace

void compute(Op op, DType dst_type, DType source_type, uint8_t* dst, const uint8_t* first,
             const uint8_t* second, uint64_t scalar, size_t count) {
    if (op == Op::Copy) return static_cast<void>(std::memmove(dst, first, count * bits_in(dst_type) / 8));
    // half is computed in float and rounded once, which for +, -, *, / and sqrt is the exact half result.
    if (is_floating(source_type) && !row_of(op).on_bits)
        compute_in<float>(op, dst_type, source_type, dst, first, second, scalar, count);
    else
        compute_in<int64_t>(op, dst_type, source_type, dst, first, second, scalar, count);
}

}  // namespace ascendlab
