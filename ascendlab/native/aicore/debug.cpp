#include "ascendlab/debug.h"

#include <cinttypes>
#include <cstdlib>

#include "instruction.h"
#include "printed_values.h"

namespace ascendlab {

void print_values(const char* memory, DType type, uint32_t label, const uint8_t* data,
                  const UndefinedTag* tags, uint32_t count, const AscendC::ShapeInfo& shape) {
    std::printf("DumpTensor: desc=%u, data_type=%s, position=%s, dump_size=%u\n", label, type_name(type),
                memory, count);
    const uint32_t size = std::max(1U, bits_in(type) / 8),
                   row = shape.shapeDim > 1 ? shape.shape[shape.shapeDim - 1] : 0;
    std::putchar('[');
    for (uint32_t i = 0; i < count; ++i) {
        if (i > 0) std::fputs(row != 0 && i % row == 0 ? ",\n " : ", ", stdout);
        float real;
        int64_t integer;
        load(type, data + i * size, &real, 1);
        load(type, data + i * size, &integer, 1);
        if (tags[i * size] != 0)
            std::putchar('?');
        else if (is_floating(type))
            std::printf("%g", real);
        else
            std::printf("%" PRId64, integer);
    }
    std::puts("]");
}

void assertion_failed(const Call& call, const char* condition, bool stops) {
    if (core == nullptr) {
        std::fflush(stdout);
        std::fprintf(stderr, "%s:%d: assertion `%s` failed\n", call.site.file, call.site.line, condition);
        std::abort();
    }
    Fault failure(stops ? "assertion/stops" : "assertion/ignored", call);
    if (stops) failure.text("condition", condition).stop();
    failure.text("condition", condition).report();
}

void dump(const Call& call, const Local& tensor, uint32_t label, uint32_t count,
          const AscendC::ShapeInfo& shape) {
    if (tensor.made_at != 0 &&
        running_core(call).kind ==
            (memory_of(tensor.position) == Hardware::UB ? CoreKind::Cube : CoreKind::Vector))
        return;
    // A device drains its pipes to dump, which is why a dump can make a race go away.
    running_core(call).drain(site_id(call));
    Instruction instruction(call, Op::DumpTensor);
    instruction.event.kind = EventKind::Mark;
    const uint64_t bytes = uint64_t{count} * std::max(1U, bits_in(tensor.type) / 8);
    const Operand operand = instruction.operand(tensor, {Role::Other, 0, bytes}, Hardware::MAX, 1);
    print_values(memory_name(operand.memory->kind), tensor.type, label, operand.data(),
                 operand.undefined_tags(), count, shape);
}

void dump(const Call& call, const Global& tensor, uint32_t label, uint32_t count,
          const AscendC::ShapeInfo& shape) {
    running_core(call).drain(site_id(call));
    Instruction instruction(call, Op::DumpTensor);
    instruction.event.kind = EventKind::Mark;
    const uint64_t size = std::max(1U, bits_in(tensor.type) / 8);
    const Region region = instruction.region(tensor, {Role::Other, 0, count * size});
    count = std::min<uint64_t>(count, region.available / size);
    print_values("GM", tensor.type, label, region.data, std::vector<UndefinedTag>(count * size).data(), count,
                 shape);
}

}  // namespace ascendlab
