// Loads and stores between UB and registers or masks.
#include <map>

#include "ascendlab/pointers.h"
#include "ub_accesses.h"

namespace ascendlab::reg {
namespace {

std::map<uint32_t, uint64_t> squeezed_by_core;

// Bytes of UB on their way to a register.
struct Loaded {
    Loaded(Accesses&& from, uint32_t bytes)
        : source{data, tags, from.place(), DType::Other, 1, bytes}, address(from.address()) {
        from.load(0, bytes, data, tags);
    }
    alignas(32) uint8_t data[kPairBytes];
    alignas(32) UndefinedTag tags[kPairBytes];
    const Source source;
    const uint32_t address;
};

// Gives the address in UB.
uint32_t load_whole(RegisterInstruction& instruction, Vector dst, uint64_t pointer, uint32_t alignment) {
    Result result(dst);
    uint32_t address;
    {
        Accesses from(instruction, kVectorLoad, pointer, dst.type, alignment, dst.registers);
        from.load(0, dst.count * kRegisterBytes, result.data, result.tags);
        if (records_flows) result.moved(0, from.place(), dst.count * kRegisterBytes);
        address = from.address();
    }
    instruction.write(result);
    return address;
}

uint32_t bytes_read_by(LoadForm form) {
    switch (form.kind) {
        case LoadForm::Broadcast: return form.unit;
        case LoadForm::Twice:
        case LoadForm::Widened: return kRegisterBytes / 2;
        case LoadForm::WidenedFour: return kRegisterBytes / 4;
        case LoadForm::Block: return kBlock;
        case LoadForm::UnitToBlock: return kRegisterBytes / kBlock * form.unit;
        default: return kPairBytes;
    }
}

// Stores the low `kept` bytes of each unit that is on. Unit i goes to `offset + i * kept`.
void store_selected(Accesses& to, const Source& source, const Selection& on, uint32_t first, uint32_t end,
                    uint32_t unit, uint32_t kept, int64_t offset = 0) {
    const auto is_stored = [&](uint32_t i) { return on[i] || on.tag(i) != 0; };
    while (end > first && !is_stored(end - 1)) --end;
    while (first < end && !is_stored(first)) ++first;
    if (first == end) return;
    to.require_inside(offset + first * kept, (end - first) * kept);
    if (on.is_whole && unit == kept)
        return to.store(offset + first * kept, (end - first) * kept, source, first * unit);
    alignas(32) uint8_t data[kPairBytes], tags[kPairBytes];
    with_unit(kept, [&](auto zero) {
        using T = decltype(zero);
        for (uint32_t i = first, step = unit / kept; i < end; ++i) {
            reinterpret_cast<T*>(data)[i] = source.as<T>()[i * step];
            reinterpret_cast<T*>(tags)[i] = reinterpret_cast<const T*>(source.tags)[i * step];
            if (on.tag(i) != 0) std::memset(tags + i * kept, on.tag(i), kept);
        }
    });
    for (uint32_t run_end; first < end; first = run_end + 1) {
        for (run_end = first; run_end < end && is_stored(run_end);) ++run_end;
        to.store(offset + first * kept, (run_end - first) * kept, data + first * kept, tags + first * kept);
        for (uint32_t i = first; records_flows && i < run_end; ++i)
            record_copy(to.place(offset + i * kept), source.recorded + i * unit, kept, Way::Moved);
    }
}

// Arithmetic often takes a mask of another width on purpose, around a cast. A plain store seldom does.
void check_mask_width(const RegisterInstruction& instruction, const Mask& mask, uint32_t unit) {
    if (mask.lane_bytes == 0 || mask.lane_bytes == unit) return;
    if (mask.lane_bytes > unit ? !mask.on[mask.lane_bytes] : !mask.ends_a_count) return;
    instruction.fault(mask.lane_bytes > unit ? "register/mask-too-wide" : "register/mask-too-narrow")
        .place("made", mask.made_at)
        .number("mask_bits", 8 * mask.lane_bytes)
        .number("lane_bits", 8 * unit)
        .report();
}

// Checks that a store goes on where the last one through this register ended, and notes what it holds back.
void continue_stores(const RegisterInstruction& instruction, const UnalignedRegister* holder, uint32_t begin,
                     uint32_t end) {
    std::vector<HeldBack>& all = function.held_back;
    const auto held =
        std::find_if(all.begin(), all.end(), [&](const HeldBack& one) { return one.holder == holder; });
    const bool was_held = held != all.end();
    if (was_held) {
        if (held->end != begin) {
            instruction.fault("register/stores-apart")
                .place("earlier", held->site)
                .number("expected", held->end)
                .number("address", begin)
                .number("bytes", held->end % kBlock)
                .report();
        }
        all.erase(held);
    }
    if (end % kBlock != 0 && (was_held || end > begin)) all.push_back({holder, end, instruction.site});
}

void store_bits(Accesses& to, const Mask& mask, uint32_t step) {
    uint8_t data[kBlock] = {}, tags[kBlock] = {};
    for (uint32_t bit = 0; bit < kRegisterBytes / step; ++bit) {
        data[bit / 8] |= mask.on[bit * step] << bit % 8;
        tags[bit / 8] = std::max(tags[bit / 8], mask.tags[bit * step]);
    }
    to.require_inside(0, kBlock / step);
    to.store(0, kBlock / step, data, tags);
}

}  // namespace

void load_register(const Call& call, LoadForm form, Vector dst, uint64_t address, Register* second) {
    const uint32_t bytes = form.kind == LoadForm::Whole ? dst.count * kRegisterBytes : bytes_read_by(form);
    RegisterInstruction instruction(call, Op::RegLoad, {0, bytes > kRegisterBytes ? 2U : 1U});
    if (form.kind == LoadForm::Whole) return static_cast<void>(load_whole(instruction, dst, address, kBlock));
    if (dst.count > 1) instruction.fault("register/pair-form").stop();
    const Loaded loaded({instruction, kVectorLoad, address, dst.type, std::min(bytes, kBlock), dst.registers},
                        bytes);
    const uint32_t unit = form.unit, units = kRegisterBytes / unit, per_block = kBlock / unit;
    Result result(dst);
    const auto fill = [&](auto from) { result.take(loaded.source, unit, units, kSame, from); };
    const auto widen = [&](uint32_t times) {
        result.clear();
        result.take(loaded.source, unit, units / times, [=](uint32_t i) { return i * times; }, kSame);
    };
    switch (form.kind) {
        case LoadForm::Broadcast: fill([](uint32_t) { return 0; }); break;
        case LoadForm::Twice: fill([](uint32_t i) { return i / 2; }); break;
        case LoadForm::Widened: widen(2); break;
        case LoadForm::WidenedFour: widen(4); break;
        case LoadForm::Block: fill([=](uint32_t i) { return i & (per_block - 1); }); break;
        case LoadForm::UnitToBlock: fill([=](uint32_t i) { return i * unit / kBlock; }); break;
        default: fill([](uint32_t i) { return 2 * i; });
    }
    instruction.write(result);
    if (second == nullptr) return;
    Result odd({second, dst.type, dst.lane_bytes, 1});
    odd.take(loaded.source, unit, units, kSame, [](uint32_t i) { return 2 * i + 1; });
    instruction.write(odd);
}

void store_register(const Call& call, StoreForm form, uint64_t address, Vector src, const Mask& mask,
                    const Register* second) {
    RegisterInstruction instruction(call, Op::RegStore, {0, 0, second != nullptr ? 2U : src.count});
    if (src.count > 1 && form.kind != StoreForm::Whole) instruction.fault("register/pair-form").stop();
    const Source source = instruction.read(src);
    const uint32_t unit = form.unit == 0 || src.count > 1 ? src.lane_bytes : form.unit,
                   units = source.bytes() / unit;
    Accesses to(instruction, kVectorStore, address, src.type, form.kind == StoreForm::First ? unit : kBlock,
                src.registers);
    if (form.kind == StoreForm::First) return store_selected(to, source, {}, 0, 1, unit, unit);
    if (form.kind == StoreForm::Interleaved) {
        const Source odd = instruction.read({const_cast<Register*>(second), src.type, src.lane_bytes, 1});
        Result both({nullptr, src.type, src.lane_bytes, 2});
        both.take(source, unit, units, [](uint32_t i) { return 2 * i; }, kSame);
        both.take(odd, unit, units, [](uint32_t i) { return 2 * i + 1; }, kSame);
        to.require_inside(0, kPairBytes);
        to.store(0, kPairBytes, both.data, both.tags);
        for (const Result::Part& part : both.parts)
            record_copy(to.place(part.offset), part.copy_of, unit, Way::Moved);
        return;
    }
    const Selection on = instruction.select(&mask, units);
    if (form.kind == StoreForm::Whole) check_mask_width(instruction, mask, on.step);
    const uint32_t kept = form.kind == StoreForm::LowHalves     ? unit / 2
                          : form.kind == StoreForm::LowQuarters ? unit / 4
                                                                : unit;
    store_selected(to, source, on, 0, units, unit, kept);
}

// A block is loaded whole if any of its lanes is on.
void load_blocks(const Call& call, Vector dst, uint64_t address, uint32_t stride, const Mask& mask) {
    RegisterInstruction instruction(call, Op::RegLoad, {0, 4});
    instruction.select(&mask, kRegisterBytes);
    Result result(dst);
    result.clear();
    {
        Accesses from(instruction, kVectorLoad, address, dst.type, kBlock, dst.registers);
        for (uint32_t at = 0; at < kRegisterBytes; at += kBlock) {
            if (!any_set(mask.on + at, kBlock)) continue;
            from.load(uint64_t{at} * stride, kBlock, result.data + at, result.tags + at);
            if (records_flows) result.moved(at, from.place(uint64_t{at} * stride), kBlock);
        }
    }
    instruction.write(result);
}

void store_blocks(const Call& call, uint64_t address, Vector src, uint32_t stride, const Mask& mask) {
    RegisterInstruction instruction(call, Op::RegStore, {0, 0, 2});
    const Source source = instruction.read(src);
    const Selection on = instruction.select(&mask, source.lanes);
    Accesses to(instruction, kVectorStore, address, src.type, kBlock, src.registers);
    const uint32_t size = src.lane_bytes;
    for (uint32_t at = 0; at < kRegisterBytes; at += kBlock)
        store_selected(to, source, on, at / size, (at + kBlock) / size, size, size,
                       int64_t{at} * stride - at);
}

void prepare_unaligned_load(const Call& call, UnalignedRegister& holder, uint64_t address) {
    RegisterInstruction instruction(call, Op::RegLoadUnaligned, {0, 1});
    holder.blocks[0] = holder.blocks[1] =
        local_from(call, Hardware::UB, address, DType::Other).address / kBlock;
}

void load_unaligned(const Call& call, Vector dst, UnalignedRegister* holder, uint64_t address,
                    uint64_t step) {
    RegisterInstruction instruction(call, Op::RegLoadUnaligned,
                                    {0, dst.count + (holder == nullptr ? 1U : 0U)});
    const int32_t begin = load_whole(instruction, dst, address, dst.lane_bytes), block = begin / kBlock;
    if (holder == nullptr) return;
    if (begin % kBlock != 0 && holder->blocks[0] != block && holder->blocks[1] != block)
        instruction.fault("register/not-prepared")
            .number("address", begin)
            .number("bytes", kBlock - begin % kBlock)
            .report();
    holder->blocks[0] = (begin + step) / kBlock;
    holder->blocks[1] = block + dst.count * kRegisterBytes / kBlock;
}

void store_unaligned(const Call& call, uint64_t address, Vector src, UnalignedRegister* holder,
                     uint64_t bytes) {
    RegisterInstruction instruction(call, Op::RegStoreUnaligned,
                                    {0, 0, src.count + (holder == nullptr ? 1U : 0U)});
    const Source source = instruction.read(src);
    if (bytes > source.bytes())
        instruction.fault("register/count")
            .number("count", bytes / src.lane_bytes)
            .number("lanes", source.lanes)
            .stop();
    Accesses to(instruction, kVectorStore, address, src.type, src.lane_bytes, src.registers);
    store_selected(to, source, {}, 0, bytes, 1, 1);
    if (holder != nullptr) continue_stores(instruction, holder, to.address(), to.address() + bytes);
}

void store_squeezed(const Call& call, uint64_t address, Vector src, UnalignedRegister& holder,
                    bool advances) {
    uint64_t& offset = squeezed_by_core[running_core(call).index];
    const int64_t bytes = std::exchange(function.squeezed, -1);
    if (bytes < 0 && function.is_running()) Fault("register/squeeze-unpaired", call).stop();
    store_unaligned(call, address + offset, src, &holder, bytes);
    if (advances) offset += bytes;
}

void finish_unaligned_stores(const Call& call, UnalignedRegister& holder, uint64_t end) {
    RegisterInstruction instruction(call, Op::RegStoreUnaligned, {0, 0, 1});
    for (const HeldBack& held : function.held_back) {
        if (held.holder != &holder) continue;
        return continue_stores(
            instruction, &holder,
            end == 0 ? held.end : local_from(call, Hardware::UB, end, DType::Other).address, 0);
    }
}

uint64_t squeezed_bytes(const Call& call) { return squeezed_by_core[running_core(call).index]; }
void clear_squeezed_bytes(const Call& call) { squeezed_by_core.erase(running_core(call).index); }

void load_mask(const Call& call, MaskForm form, Mask& dst, uint64_t address) {
    RegisterInstruction instruction(call, Op::RegLoad, {0, 1});
    const uint32_t bytes = form == MaskForm::Twice        ? kBlock / 2
                           : form == MaskForm::EveryOther ? 2 * kBlock
                                                          : kBlock;
    const Loaded loaded({instruction, kVectorLoad, address, DType::UInt8, std::min(bytes, kBlock), &dst},
                        bytes);
    for (uint32_t i = 0; i < kRegisterBytes; ++i) {
        const uint32_t bit = i * bytes / kBlock;
        dst.on[i] = loaded.data[bit / 8] >> bit % 8 & 1;
        dst.tags[i] = loaded.tags[bit / 8];
    }
    instruction.finish(dst);
}

void store_mask(const Call& call, MaskForm form, uint64_t address, const Mask& src) {
    RegisterInstruction instruction(call, Op::RegStore, {0, 0, 1});
    instruction.select(&src, kRegisterBytes);
    const uint32_t step = form == MaskForm::Whole ? 1 : 2;
    Accesses to(instruction, kVectorStore, address, DType::UInt8, kBlock / step, &src);
    store_bits(to, src, step);
}

void store_mask_unaligned(const Call& call, uint64_t address, const Mask& src, uint32_t lane_bytes,
                          UnalignedRegister& holder) {
    RegisterInstruction instruction(call, Op::RegStoreUnaligned, {0, 0, 1});
    instruction.select(&src, kRegisterBytes);
    Accesses to(instruction, kVectorStore, address, DType::UInt8, kBlock / lane_bytes, &src);
    store_bits(to, src, lane_bytes);
    continue_stores(instruction, &holder, to.address(), to.address() + kBlock / lane_bytes);
}

}  // namespace ascendlab::reg
