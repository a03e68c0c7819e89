#include "routine.h"

namespace ascendlab {

Tagged rounded(DType type, Tagged element) {
    float value = element.value;
    round_to(type, &value, 1);
    return {value, element.tag};
}

Tagged get(const Operand& from, uint64_t index) {
    float value;
    load(from.tensor->type, from.data(index * size_of(from)), &value, 1);
    return {value, *from.undefined_tags(index * size_of(from))};
}

RoutineInstruction::~RoutineInstruction() {
    for (const EventRange& operand : event.ranges) {
        if (operand.address < scratch_.address + scratch_.extent &&
            scratch_.address < operand.address + operand.extent && scratch_.extent > 0 && operand.extent > 0)
            fault("routine/scratch-overlap").number("argument", scratch_argument_).report();
    }
}

Operand RoutineInstruction::source(const Local& tensor, Role role, int argument, uint64_t count,
                                   uint32_t alignment) {
    const uint64_t bytes = ceil_div(count * bits_in(tensor.type), 8);
    const Operand checked = operand(tensor, {role, argument, bytes, kBlock}, Hardware::UB, alignment);
    read(checked, 0, bytes);
    return checked;
}

Operand RoutineInstruction::result(const Local& tensor, int argument, uint64_t count, uint32_t alignment) {
    const uint64_t bytes = ceil_div(count * bits_in(tensor.type), 8);
    const Role role = argument == 0 ? Role::Destination : Role::Other;
    const Operand checked = operand(tensor, {role, argument, bytes, kBlock}, Hardware::UB, alignment);
    write(checked, 0, bytes);
    return checked;
}

void RoutineInstruction::put(const Operand& to, uint64_t index, Tagged element) const {
    const uint64_t size = size_of(to);
    if (is_floating(to.tensor->type)) {
        const float real = element.value;
        ascendlab::store(to.tensor->type, &real, to.data(index * size), 1);
    } else {
        const int64_t whole = std::isfinite(element.value) ? element.value : 0;
        ascendlab::store(to.tensor->type, &whole, to.data(index * size), 1);
    }
    std::memset(to.undefined_tags(index * size), computed_from(element.tag, site), size);
}

void RoutineInstruction::put(const Operand& to, uint64_t first, const Tagged* values, uint64_t count) const {
    const uint64_t size = size_of(to);
    for (uint64_t done = 0; done < count; done += kChunk) {
        const uint64_t run = std::min(kChunk, count - done), at = first + done;
        float reals[kChunk];
        UndefinedTag any = 0;
        for (uint64_t i = 0; i < run; ++i) reals[i] = values[done + i].value, any |= values[done + i].tag;
        if (any == 0 && is_floating(to.tensor->type)) {
            ascendlab::store(to.tensor->type, reals, to.data(at * size), run);
            std::memset(to.undefined_tags(at * size), 0, run * size);
        } else {
            for (uint64_t i = 0; i < run; ++i) put(to, at + i, values[done + i]);
        }
    }
}

Values RoutineInstruction::read_values(const Local& tensor, Role role, int argument, uint64_t count) {
    const Operand from = source(tensor, role, argument, count);
    const uint64_t bits = bits_in(tensor.type);
    Values values(count);
    const UndefinedTag* tags = from.undefined_tags();
    for (uint64_t done = 0; done < count; done += kChunk) {
        const uint64_t run = std::min(kChunk, count - done);
        float numbers[kChunk];
        load(tensor.type, from.data(done * bits / 8), numbers, run);
        for (uint64_t i = 0; i < run; ++i) values[done + i].value = numbers[i];
    }
    if (highest_tag(tags, ceil_div(count * bits, 8)) != 0)
        for (uint64_t i = 0; i < count; ++i) values[i].tag = tags[i * bits / 8];
    return values;
}

void RoutineInstruction::write_values(const Local& tensor, int argument, const Values& values,
                                      uint32_t alignment) {
    put(result(tensor, argument, values.size(), alignment), 0, values.data(), values.size());
}

void RoutineInstruction::write_rows(const Local& tensor, int argument, Rows shape, const Values& values) {
    const Operand to = result(tensor, argument, span(shape));
    for (uint64_t at = 0, row = 0; row < shape.rows; ++row, at += shape.pitch)
        put(to, at, &values[at], shape.columns);
}

void RoutineInstruction::use_scratch(const Local* shared, int argument, uint64_t least, const char* code) {
    if (least == 0) return;
    if (shared == nullptr) return require_spare_ub(*this, least);
    mark_undefined(*shared, argument, std::min<uint64_t>(shared->size, kBlock) * 8 / bits_in(shared->type));
    scratch_ = {shared->address, uint32_t(std::min<uint64_t>(least, shared->size)), 0};
    scratch_argument_ = argument;
    if (shared->size < least)
        fault(code)
            .number("argument", argument)
            .number("size", shared->size)
            .number("needed", least)
            .report();
}

void RoutineInstruction::mark_undefined(const Local& tensor, int argument, uint64_t count) {
    const uint64_t bytes = count * bits_in(tensor.type) / 8;
    const Operand overwritten = operand(tensor, {Role::Other, argument, bytes});
    write(overwritten, 0, bytes);
    std::memset(overwritten.undefined_tags(), undefined_tag(UndefinedOrigin::Scratch, site), bytes);
}

void RoutineInstruction::require_whole_blocks(int argument, uint64_t count, DType type) const {
    if (const uint64_t bytes = count * bits_in(type) / 8; bytes % kBlock != 0)
        fault("routine/row-alignment").number("argument", argument).number("bytes", bytes).report();
}

void RoutineInstruction::require_range(const char* name, int64_t value, int64_t low, int64_t high) const {
    if (value < low || value > high)
        fault("routine/range")
            .text("name", name)
            .number("value", value)
            .number("low", low)
            .number("high", high)
            .stop();
}

void RoutineInstruction::require_multiple(const char* name, int64_t value, int64_t unit) const {
    if (value % unit != 0)
        fault("routine/multiple").text("name", name).number("value", value).number("unit", unit).report();
}

void RoutineInstruction::require_tiling(bool is_filled, const char* function) const {
    if (!is_filled) fault("routine/empty-tiling").text("function", function).stop();
}

}  // namespace ascendlab
