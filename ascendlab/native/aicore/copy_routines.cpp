#include "ascendlab/copy_routines.h"

#include <cstring>

#include "instruction.h"

namespace ascendlab {
namespace {

using AscendC::SliceInfo;

// The bursts of a slice, counted along the innermost axis first.
class Slice {
public:
    Slice(const SliceInfo* axes, uint32_t dims, uint16_t shape, uint64_t element) : dims_(dims) {
        uint64_t pitch = element;
        for (uint32_t i = 0; i < dims; ++i) {
            const uint64_t period = (i == 0 ? axes[0].burstLen * kBlock / element : 1) + axes[i].stride;
            const uint64_t length =
                axes[i].endIndex + 1ULL - std::min(axes[i].startIndex, axes[i].endIndex + 1);
            counts_[i] = period == 0 ? 0 : (length + axes[i].stride) / period;
            steps_[i] = period * pitch;
            start_ += axes[i].startIndex * pitch;
            bursts *= counts_[i];
            pitch *= axes[0].shapeValue != 0 ? axes[i].shapeValue : kept_shape(shape).shape[i];
        }
    }
    uint64_t offset(uint64_t burst) const {
        uint64_t result = start_;
        for (uint32_t i = 0; i < dims_; burst /= counts_[i++]) result += burst % counts_[i] * steps_[i];
        return result;
    }
    uint64_t bursts = 1;

private:
    uint32_t dims_;
    uint64_t start_ = 0;
    uint64_t counts_[K_MAX_SHAPE_DIM], steps_[K_MAX_SHAPE_DIM];
};

}  // namespace

void copy_slice(const Call& call, const Local& tensor, const SliceInfo* local_axes, const Global& global,
                const SliceInfo* global_axes, uint32_t dims, bool inwards) {
    if (skips(call, CoreKind::Vector)) return;
    if (dims < 1 || dims > K_MAX_SHAPE_DIM)
        Fault("field/copy", call)
            .text("field", "dimValue")
            .number("given", dims)
            .number("most", K_MAX_SHAPE_DIM)
            .stop();
    const uint64_t element = std::max(1U, bits_in(tensor.type) / 8);
    const Slice here(local_axes, dims, tensor.shape, element),
        there(global_axes, dims, global.shape, element);
    const uint64_t bursts = std::min(here.bursts, there.bursts), size = local_axes[0].burstLen * kBlock;
    if (bursts == 0 || size == 0) return;
    Instruction instruction(call, inwards ? Op::DataCopyIn : Op::DataCopyOut);
    instruction.describe(tensor.type, bursts, size);
    const auto use = [&](const Slice& slice, bool written) {
        return Use{written ? Role::Destination : Role::First, !written, slice.offset(bursts - 1) + size,
                   static_cast<uint32_t>(slice.offset(1) - slice.offset(0))};
    };
    const Operand local = instruction.operand(tensor, use(here, inwards));
    const Region region = instruction.region(global, use(there, !inwards));
    for (uint64_t burst = 0; burst < bursts; ++burst) {
        const uint64_t at = here.offset(burst), far = there.offset(burst);
        if (inwards)
            instruction.fetch(region, far, size, instruction.write(local, at, size),
                              local.undefined_tags(at));
        else
            instruction.store(region, far, size, instruction.read(local, at, size), local.undefined_tags(at));
    }
}

// A device fills the UB that the kernel left free, and copies that out again and again.
void fill_global(const Call& call, const Global& tensor, uint64_t count, uint64_t bits) {
    if (skips(call, CoreKind::Vector) || count == 0) return;
    constexpr uint64_t kPiece = 4096;
    const uint64_t element = std::max(1U, bits_in(tensor.type) / 8), bytes = count * element;
    core->wait(site_id(call), PIPE_MTE3, core->signal(site_id(call), PIPE_V));
    {
        Instruction instruction(call, Op::FillGlobal);
        instruction.describe(tensor.type, 1, bytes);
        require_spare_ub(instruction, kBlock);
        const Region region = instruction.region(tensor, {Role::Destination, 0, bytes});
        uint8_t piece[kPiece];
        const UndefinedTag defined[kPiece] = {};
        for (uint64_t at = 0; at < kPiece; at += element) std::memcpy(piece + at, &bits, element);
        for (uint64_t at = 0; at < std::min(bytes, region.available); at += kPiece)
            instruction.store(region, at, std::min(kPiece, bytes - at), piece, defined);
    }
    // The routine is declared to end on MTE3, so the compiler orders what follows after it.
    core->scalar_waits_for(site_id(call), PIPE_MTE3);
}

Local spare_memory(const Call& call, TPosition position) {
    const LocalMemory& memory = running_core(call).memory(memory_of(position));
    const uint32_t end = memory.size - (memory.kind == Hardware::UB ? architecture().reserved_ub_bytes : 0);
    return static_tensor(call, position, memory.claimed, end - std::min(end, memory.claimed));
}

}  // namespace ascendlab
