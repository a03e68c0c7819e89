#include "local_memory.h"

#include <cstdlib>
#include <cstring>

#include "tables.h"

namespace ascendlab {
namespace {

// What unwritten memory holds: 279 as half, 2.5e17 as float. It is finite, so that multiplying it by 0 works
// as it usually does on a device, and large, so that it shows in any result that it reaches.
constexpr uint8_t kLeftovers = 0x5C;

}  // namespace

Hardware memory_of(TPosition position) {
    switch (position) {
        case TPosition::GM: return Hardware::GM;
        case TPosition::A1:
        case TPosition::B1:
        case TPosition::SHM:
        case TPosition::TSCM: return Hardware::L1;
        case TPosition::A2: return Hardware::L0A;
        case TPosition::B2: return Hardware::L0B;
        case TPosition::CO1: return Hardware::L0C;
        case TPosition::C1: return architecture().cube_results_pass_through_ub ? Hardware::UB : Hardware::L1;
        case TPosition::C2:
            return architecture().cube_results_pass_through_ub ? Hardware::L0C : Hardware::BIAS;
        case TPosition::CO2: return architecture().cube_results_pass_through_ub ? Hardware::UB : Hardware::GM;
        case TPosition::C2PIPE2GM: return Hardware::FIXBUF;
        default: return Hardware::UB;
    }
}

TPosition position_of(Hardware memory) {
    using P = TPosition;
    constexpr P kPositions[] = {P::GM, P::VECCALC, P::A1, P::A2, P::B2, P::CO1, P::C2, P::C2PIPE2GM};
    return kPositions[static_cast<int>(memory)];
}

const char* memory_name(Hardware memory) {
    switch (memory) {
        case Hardware::BIAS: return translatable("the bias table");
        case Hardware::FIXBUF: return translatable("the Fixpipe buffer");
        case Hardware::MAX: return translatable("no memory");
        default: return kMemoryNames[static_cast<int>(memory)];
    }
}

uint32_t memory_size(Hardware memory) {
    const ChipFigures& chip = request.chip;
    const uint64_t bias = std::max(1024U, architecture().bias_table_bytes);
    const uint64_t sizes[] = {0,
                              chip.ub_bytes,
                              chip.l1_bytes,
                              chip.l0a_bytes,
                              chip.l0b_bytes,
                              chip.l0c_bytes,
                              bias,
                              architecture().fixpipe_buffer_bytes,
                              0};
    return sizes[static_cast<int>(memory)];
}

void LocalMemory::open(Hardware memory) {
    kind = memory;
    size = memory_size(memory);
    const uint32_t whole = size + (memory == Hardware::UB ? architecture().ub_bytes_beyond : 0);
    data = static_cast<uint8_t*>(std::aligned_alloc(1024, 2 * whole + 1024));
    undefined_tags = data + whole;
}

void LocalMemory::wipe() {
    arrays_end = claimed = prepared_ = 0;
    size = memory_size(kind);
}

bool LocalMemory::reach_reserved(uint64_t end) {
    const uint32_t usable = memory_size(kind), whole = usable + architecture().ub_bytes_beyond;
    if (kind != Hardware::UB || end <= usable || end > whole) return false;
    return size = whole, true;
}

void LocalMemory::extend(uint32_t end) {
    end = std::min<uint32_t>(round_up(end, 1024), size);
    std::memset(data + prepared_, kLeftovers, end - prepared_);
    std::memset(undefined_tags + prepared_, kUnassigned, end - prepared_);
    prepared_ = end;
}

}  // namespace ascendlab
