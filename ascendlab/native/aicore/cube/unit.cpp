#include "unit.h"

#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace ascendlab {
namespace {

CubeRegisters& registers_of(const Core& owner) {
    static std::map<const Core*, CubeRegisters> all;
    CubeRegisters& registers = all[&owner];
    if (registers.owner != owner.index) (registers = {}).owner = owner.index;
    return registers;
}

template <typename Visit>
void each_unit_flag(const Call& call, const ResultSpan& span, Visit visit) {
    std::vector<UnitFlag>& flags = cube_registers(call).unit_flags;
    flags.resize(memory_size(Hardware::L0C) / kResultFractal);
    for (uint64_t run = 0, at = span.address; run < span.runs; ++run, at += span.pitch) {
        const uint64_t end = std::min<uint64_t>(ceil_div(at + span.bytes, kResultFractal), flags.size());
        for (uint64_t index = at / kResultFractal; index < end; ++index) visit(flags[index]);
    }
}

#if defined(__SSE2__)
// A square of 16 bytes a side. Each round interleaves its upper half with its lower.
template <typename Element>
void transpose_square(const uint8_t* from, size_t from_pitch, uint8_t* to, size_t to_pitch) {
    constexpr size_t kLines = 16 / sizeof(Element), kHalf = kLines / 2;
    __m128i lines[kLines], mixed[kLines];
#pragma GCC unroll 16
    for (size_t i = 0; i < kLines; ++i) std::memcpy(&lines[i], from + i * from_pitch, 16);
#pragma GCC unroll 4
    for (size_t left = kLines; left > 1; left /= 2) {
#pragma GCC unroll 8
        for (size_t i = 0; i < kHalf; ++i) {
            const __m128i a = lines[i], b = lines[i + kHalf];
            mixed[2 * i] = kLines == 16  ? _mm_unpacklo_epi8(a, b)
                           : kLines == 8 ? _mm_unpacklo_epi16(a, b)
                                         : _mm_unpacklo_epi32(a, b);
            mixed[2 * i + 1] = kLines == 16  ? _mm_unpackhi_epi8(a, b)
                               : kLines == 8 ? _mm_unpackhi_epi16(a, b)
                                             : _mm_unpackhi_epi32(a, b);
        }
#pragma GCC unroll 16
        for (size_t i = 0; i < kLines; ++i) lines[i] = mixed[i];
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < kLines; ++i) std::memcpy(to + i * to_pitch, &lines[i], 16);
}
#endif

template <typename Element>
void transpose_as(const uint8_t* from, size_t from_pitch, uint8_t* to, size_t to_pitch, size_t rows,
                  size_t columns) {
#if defined(__SSE2__)
    if (constexpr size_t kSize = sizeof(Element), kLines = 16 / kSize;
        rows % kLines == 0 && columns % kLines == 0) {
        for (size_t row = 0; row < rows; row += kLines)
            for (size_t column = 0; column < columns; column += kLines)
                transpose_square<Element>(from + row * from_pitch + column * kSize, from_pitch,
                                          to + column * to_pitch + row * kSize, to_pitch);
        return;
    }
#endif
    for (size_t column = 0; column < columns; ++column, from += sizeof(Element), to += to_pitch) {
#pragma GCC unroll 8
        for (size_t row = 0; row < rows; ++row)
            std::memcpy(to + row * sizeof(Element), from + row * from_pitch, sizeof(Element));
    }
}

}  // namespace

CubeRegisters& cube_registers(const Call& call) { return registers_of(running_core(call)); }

CubeRegisters& sparse_registers(const Call& call) {
    CubeRegisters& registers = cube_registers(call);
    registers.sparse_indices.resize(memory_size(Hardware::L0B) / 4);
    registers.sparse_tags.resize(memory_size(Hardware::L0B) / 4, kUnassigned);
    return registers;
}

void await_unit_flags(const Call& call, pipe_t pipe, uint8_t mode, const ResultSpan& span) {
    if (mode == 0) return;
    if (mode != 2 && mode != 3) Fault("cube/unit-flag-value", call).number("given", mode).stop();
    uint32_t awaited = 0;
    each_unit_flag(call, span, [&](const UnitFlag& flag) {
        if (flag.full != (pipe == PIPE_FIX)) {
            Fault(flag.full ? "cube/unit-flag-full" : "cube/unit-flag-empty", call)
                .place("changed", flag.changed_at)
                .stop();
        }
        if (flag.signal.token == 0 || flag.signal.token == awaited) return;
        awaited = flag.signal.token;
        core->wait(site_id(call), pipe, flag.signal, kUnitFlag);
    });
}

void flip_unit_flags(const Call& call, pipe_t pipe, uint8_t mode, const ResultSpan& span) {
    if (mode != 3) return;
    const UnitFlag flipped{pipe == PIPE_M, site_id(call), core->signal(site_id(call), pipe)};
    each_unit_flag(call, span, [&](UnitFlag& flag) { flag = flipped; });
}

Operand l0_operand(Instruction& instruction, const Local& tensor, const Use& use, Hardware expected,
                   uint32_t alignment) {
    const Hardware kind = memory_of(tensor.position);
    LocalMemory& memory = instruction.core.memory(kind);
    const uint64_t end = tensor.address + use.extent;
    if (tensor.made_at == 0 || tensor.buffer >= 0 || kind != expected || end <= tensor.end ||
        end > memory.size)
        return instruction.operand(tensor, use, expected, alignment);
    Local& stretched = registers_of(instruction.core).stretched[{kind, tensor.begin}];
    const uint32_t known = std::max(stretched.end, tensor.end);
    memory.prepare(end);
    if (known < end) {
        if (!std::all_of(memory.undefined_tags + known, memory.undefined_tags + end,
                         [](UndefinedTag tag) { return tag == kUnassigned; }))
            return instruction.operand(tensor, use, expected, alignment);
        instruction.fault("cube/past-declared-end")
            .place("made", tensor.made_at)
            .number("argument", use.argument)
            .number("size", tensor.end - tensor.begin)
            .number("bytes", end - tensor.begin)
            .number("element_bits", bits_in(tensor.type))
            .report();
    }
    stretched = tensor;
    stretched.end = std::max<uint64_t>(known, end);
    return instruction.operand(stretched, use, expected, alignment);
}

bool check_range(const Call& call, const char* field, int64_t value, int64_t least, int64_t most) {
    if (value >= least && value <= most) return true;
    Fault("cube/field", call)
        .text("field", field)
        .number("given", value)
        .number("least", least)
        .number("most", most)
        .report();
    return false;
}

void check_overflow(const Call& call, const Overflow& overflow) {
    if (overflow.field != nullptr) check_range(call, overflow.field, overflow.value, 0, overflow.most);
}

void require_on_chip(const Call& call, Op op, const char* code) {
    if (!chip_has(op)) Fault(code, call).stop();
}

void require_cube_type(Instruction& instruction, DType type) {
    if (type == DType::Int4 && !types_of(Op::Mmad).has(type)) instruction.fault("cube/no-int4").stop();
    instruction.require_type(type);
}

void refuse_cube_form(const Call& call, const char* code, const char* form) {
    running_core(call);
    Fault(code, call).text("form", form).stop();
}

void transpose(uint32_t bits, const uint8_t* from, size_t from_pitch, uint8_t* to, size_t to_pitch,
               size_t rows, size_t columns) {
    if (bits == 8) return transpose_as<uint8_t>(from, from_pitch, to, to_pitch, rows, columns);
    if (bits == 16) return transpose_as<uint16_t>(from, from_pitch, to, to_pitch, rows, columns);
    if (bits == 32) return transpose_as<uint32_t>(from, from_pitch, to, to_pitch, rows, columns);
    for (size_t column = 0; column < columns; ++column) {
        const auto nibble = [&](size_t row) {
            return from[row * from_pitch + column / 2] >> column % 2 * 4 & 15;
        };
        for (size_t row = 0; row < rows; row += 2)
            to[column * to_pitch + row / 2] = nibble(row) | nibble(row + 1) << 4;
    }
}

void set_hf32(const Call& call, bool enabled) {
    if (enabled && !chip_has(Op::SetHF32Mode)) Fault("unsupported/instruction", call).report();
    cube_registers(call).hf32 = enabled;
}
void set_hf32_rounding(const Call& call, bool ties_away) { cube_registers(call).hf32_ties_away = ties_away; }

void set_image(const Call& call, uint16_t height, uint16_t width, const uint8_t pads[4], bool right) {
    cube_registers(call).images[right] = {height, width, {pads[0], pads[1], pads[2], pads[3]}};
}
void set_image_padding(const Call& call, uint64_t bits) { cube_registers(call).image_padding = bits; }
void set_image_boundary(const Call& call, uint32_t bytes) {
    if (running_core(call).kind != CoreKind::Vector)
        require_on_chip(call, Op::SetLoadDataBoundary, "cube/no-boundary");
    if (bytes == 0 || check_range(call, "boundaryValue", bytes, 1024, UINT32_MAX))
        cube_registers(call).image_boundary = bytes;
}
void set_image_repeat(const Call& call, const AscendC::LoadDataRepeatParam& repeat) {
    cube_registers(call).image_repeat = repeat;
}
void set_image_stride(const Call& call, const AscendC::LoadDataRepeatParam& repeat, uint16_t fractals) {
    CubeRegisters& registers = cube_registers(call);
    registers.strided_repeat = repeat;
    registers.image_stride = fractals;
}

void set_fixpipe_scale(const Call& call, uint64_t scale) { cube_registers(call).scale = scale; }
void set_fixpipe_scales(const Call& call, const Local* scales, bool clear_unit_flags) {
    CubeRegisters& registers = cube_registers(call);
    if (scales != nullptr) registers.scales = *scales;
    for (UnitFlag& flag : registers.unit_flags) flag.full &= !clear_unit_flags;
}
void set_fixpipe_matrices(const Call& call, uint16_t count, uint16_t source_stride, uint32_t stride) {
    CubeRegisters& registers = cube_registers(call);
    registers.matrices = count;
    registers.source_matrix_stride = source_stride;
    registers.matrix_stride = stride;
}

}  // namespace ascendlab
