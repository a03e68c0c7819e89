// LocalTensor's Print and ToFile. They only look: no event is traced, and no pipe is waited for.
#include <cinttypes>
#include <cstdio>

#include "instruction.h"

namespace ascendlab {
namespace {

struct Contents {
    const uint8_t* data;
    const UndefinedTag* undefined_tags;
    uint32_t bytes;
};

// Null data on a core that does not have the tensor's memory: in a mixed launch, both kinds run the call.
Contents contents_of(const Call& call, const Local& tensor) {
    Core& running = running_core(call);
    if (tensor.made_at == 0) Fault("tensor/unset", call).number("argument", -1).stop();
    LocalMemory& memory = running.memory(memory_of(tensor.position));
    if (running.kind == (memory.kind == Hardware::UB ? CoreKind::Cube : CoreKind::Vector)) return {};
    const uint32_t first = std::min(tensor.address, memory.size);
    const uint32_t bytes = std::min(tensor.size, memory.size - first);
    memory.prepare(first + bytes);
    return {memory.data + first, memory.undefined_tags + first, bytes};
}

void print_element(DType type, const uint8_t* element, bool is_high_half) {
    float real;
    int64_t integer;
    if (type == DType::Int4) {
        std::printf(" %d", static_cast<int8_t>(*element << (is_high_half ? 0 : 4)) >> 4);
    } else if (is_floating(type)) {
        load(type, element, &real, 1);
        std::printf(" %g", real);
    } else {
        load(type, element, &integer, 1);
        std::printf(type == DType::UInt64 ? " %" PRIu64 : " %" PRId64, integer);
    }
}

}  // namespace

void print_tensor(const Call& call, const Local& tensor, uint32_t count) {
    const Contents contents = contents_of(call, tensor);
    const uint32_t bits = bits_in(tensor.type), row = kBlock * 8 / bits;
    count = std::min(count, contents.bytes * 8 / bits);
    for (uint32_t i = 0; i < count; ++i) {
        if (i % row == 0) std::printf("%04u:", i);
        if (contents.undefined_tags[i * bits / 8] != 0)
            std::fputs(" ?", stdout);
        else
            print_element(tensor.type, contents.data + i * bits / 8, i % 2);
        if ((i + 1) % row == 0 || i + 1 == count) std::putchar('\n');
    }
    std::fflush(stdout);
}

int32_t write_tensor(const Call& call, const Local& tensor, const char* path) {
    const Contents contents = contents_of(call, tensor);
    if (contents.data == nullptr) return 0;
    FILE* file = std::fopen(path, "wb");
    const bool written = file && std::fwrite(contents.data, 1, contents.bytes, file) == contents.bytes;
    if (file && std::fclose(file) == 0 && written) return 0;
    std::perror(path);
    return -1;
}

}  // namespace ascendlab
