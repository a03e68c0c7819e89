// Philox 4x32, of Salmon and others, "Parallel random numbers: as easy as 1, 2, 3" (2011).
#include <array>

#include "../routine.h"
#include "ascendlab/vector950/lane_routines.h"

namespace ascendlab {
namespace {

using Words = std::array<uint32_t, 4>;

Words random_words(unsigned __int128 counter, const uint32_t* key, int rounds) {
    Words x = __builtin_bit_cast(Words, counter);
    for (uint32_t round = 0; round < static_cast<uint32_t>(rounds); ++round) {
        const uint64_t first = uint64_t{0xD2511F53} * x[0], second = uint64_t{0xCD9E8D57} * x[2];
        x = {uint32_t(second >> 32) ^ x[1] ^ (key[0] + round * 0x9E3779B9U), uint32_t(second),
             uint32_t(first >> 32) ^ x[3] ^ (key[1] + round * 0xBB67AE85U), uint32_t(first)};
    }
    return x;
}

}  // namespace

void philox(const Call& call, const Local& to, const uint32_t* key, const uint32_t* counter,
            AscendC::PhiloxRandomParams shape, int rounds, bool in_rows) {
    if (skips(call, CoreKind::Vector)) return;
    const uint64_t count = uint64_t{shape.row} * shape.column;
    RoutineInstruction instruction(call, Op::PhiloxRandom, to.type, count);
    instruction.require_type(to.type);
    instruction.require({"Rounds", 7, 10, 1 << 7 | 1 << 10}, rounds);
    if (in_rows) {
        instruction.require_range("stride", shape.stride, shape.column, UINT32_MAX);
        instruction.require_multiple("stride", shape.stride, 4);
        instruction.require_multiple("column", shape.column, 4);
    }
    if (count == 0 || bits_in(to.type) != 32) return;
    const Operand dst = instruction.result(to, 0, count);
    unsigned __int128 first;
    std::memcpy(&first, counter, sizeof first);
    Words words;
    for (uint64_t i = 0; i < count; ++i) {
        const uint64_t column = i % shape.column;  // The counter steps over the gap between rows too.
        if (column % 4 == 0)
            words = random_words(first + i / shape.column * (shape.stride / 4) + column / 4, key, rounds);
        const float fraction = (words[column % 4] & 0x7FFFFF) * 0x1p-23F;
        std::memcpy(dst.data(4 * i),
                    to.type == DType::Float ? static_cast<const void*>(&fraction) : &words[column % 4], 4);
    }
    std::memset(dst.undefined_tags(), 0, 4 * count);
}

}  // namespace ascendlab
