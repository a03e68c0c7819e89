// Loads and stores between UB and registers, and the barriers that order them.
#include <map>

#include "ascendlab/pointers.h"
#include "function.h"

namespace ascendlab::reg {
namespace {

// A pointer moves, so a replay's log names an element by its place in UB, and not by the call's argument.
constexpr int kNoArgument = -128;

// The last load of a block of UB, or the last store to it.
struct LastAccess {
    uint32_t number = 0;
    uint32_t bytes = 0;  // A bit for each, with those of earlier accesses that no barrier has ordered.
    const void* holder = nullptr;
    SiteId site = 0;
    Port port = kVectorLoad;
};
std::vector<LastAccess> last_accesses[2];  // Loads, and stores.

// Where each call last went, and in which buffer.
struct Stream {
    uint32_t number = 0;
    Local tensor;
    std::pair<uint32_t, uint32_t> spare;  // Past a buffer's end, where it has stored without harm.
};
std::vector<Stream> streams;

std::map<uint32_t, uint64_t> squeezed_by_core;

const char* port_name(Port port) {
    constexpr const char* kNames[] = {"VEC_STORE", "VEC_LOAD", "SCALAR_STORE", "SCALAR_LOAD"};
    return kNames[port];
}

uint32_t bytes_of_block(uint32_t block, uint32_t begin, uint32_t end) {
    const uint32_t low = std::max(begin, block * kBlock), high = std::min(end, (block + 1) * kBlock);
    return ((1ULL << (high - low)) - 1) << (low % kBlock);
}

bool is_an_argument(const Local& tensor) {
    const auto base = reinterpret_cast<uint64_t>(core->memory(Hardware::UB).data);
    return std::any_of(function.pointers.begin(), function.pointers.end(), [&](uint64_t pointer) {
        return pointer - base - tensor.begin < tensor.end - tensor.begin;
    });
}

// An address alone cannot tell a loop that has run on into the next buffer. The function's arguments can.
Local buffer_at(SiteId site, uint64_t pointer, DType type) {
    Local tensor = local_from(call_at(site), Hardware::UB, pointer, type);
    if (streams.size() <= site) streams.resize(site + 1);
    Stream& stream = streams[site];
    if (stream.number >= function.first_access && stream.tensor.begin != tensor.begin &&
        is_an_argument(stream.tensor) && !is_an_argument(tensor)) {
        stream.tensor.address = tensor.address;
        tensor = stream.tensor;
    }
    stream.number = function.accesses, stream.tensor = tensor;
    return tensor;
}

// The accesses of one instruction to one buffer. Offsets count from its address.
class Accesses {
public:
    // Accesses with the same `holder`, which is a register, keep their order.
    Accesses(RegisterInstruction& owner, Port port, uint64_t pointer, DType type, uint32_t alignment,
             const void* holder)
        : owner_(owner),
          instruction_(call_at(owner.site), owner.op),
          port_(port),
          holder_(holder),
          number_(++function.accesses),
          tensor_(buffer_at(owner.site, pointer, type)),
          argument_(records_flows ? kNoArgument
                    : stores()    ? 0
                                  : 1) {
        instruction_.is_traced = false;
        if (memory_of(tensor_.position) != Hardware::UB)
            instruction_.operand(tensor_, {Role::Other, argument_, 0});
        require_aligned(0, alignment);
        if (!stores()) owner.newest_load = number_;
        if (last_accesses[0].empty()) {
            for (auto& side : last_accesses)
                side.resize((memory_size(Hardware::UB) + architecture().ub_bytes_beyond) / kBlock);
        }
    }

    uint32_t address() const { return tensor_.address; }
    const uint8_t* place(uint64_t offset = 0) const { return ub().data + address() + offset; }

    void require_aligned(uint64_t offset, uint32_t alignment) const {
        if ((address() + offset) % alignment == 0) return;
        about("register/misaligned", offset)
            .number("address", address() + offset)
            .number("alignment", alignment)
            .stop();
    }

    // A register is loaded whole, so what lies outside the buffer is no mistake until it is used.
    void load(uint64_t offset, uint32_t bytes, uint8_t* data, UndefinedTag* tags,
              bool must_be_inside = false) {
        const int64_t start = static_cast<int32_t>(address()) + offset;
        const int64_t begin = std::max<int64_t>(start, tensor_.begin),
                      end = std::min<int64_t>(start + bytes, tensor_.end);
        if (end - begin < bytes) {
            if (start < 0 || start >= ub().size + kPairBytes) overrun(offset, bytes).stop();
            if (must_be_inside) overrun(offset, bytes).report();
            const uint32_t present = std::clamp<int64_t>(ub().size - start, 0, bytes);
            ub().prepare(start + present);
            std::memset(data, 0, bytes);
            std::memcpy(data, ub().data + start, present);
            std::memset(tags, must_be_inside ? 0 : undefined_tag(UndefinedOrigin::LoadOverrun, owner_.site),
                        bytes);
            if (end <= begin) return;
        }
        const Operand operand = open(begin, end);
        // Only the first block is sure to be wanted. The rest may be the other half of a double buffer.
        const int64_t wanted_end = std::min<int64_t>(end, round_up(begin + 1, kBlock));
        std::memcpy(data + (begin - start), instruction_.read(operand, 0, wanted_end - begin), end - begin);
        std::memcpy(tags + (begin - start), operand.undefined_tags(), end - begin);
        if (records_flows && wanted_end < end)
            record_access(ub().data + wanted_end, end - wanted_end, tensor_.type, false);
        tag_unfinished_writes(wanted_end, end, tags + (wanted_end - start));
        bool is_reported = false;
        for (uint32_t block = begin / kBlock; block * kBlock < end; ++block) {
            const uint32_t mine = bytes_of_block(block, begin, end);
            const LastAccess& store = last_accesses[true][block];
            if (const uint32_t early = mine & unordered(store)) {
                // The vendor's own samples get by with a barrier of the wrong kind. Without any, only the
                // first lane is sure to be wanted.
                if (store.number <= function.before_barrier) {
                    report_unordered("register/barrier-of-other-kind", store);
                    is_reported = true;
                } else if (block * kBlock + __builtin_ctz(early) == start) {
                    report_unordered("register/load-after-store", store);
                    is_reported = true;
                }
                for (uint32_t bits = early; bits != 0 && !is_reported; bits &= bits - 1)
                    tags[block * kBlock + __builtin_ctz(bits) - start] =
                        undefined_tag(UndefinedOrigin::EarlyLoad, owner_.site);
            }
            last_accesses[false][block] = {number_, mine, holder_, owner_.site, port_};
        }
    }

    // Call it first with the whole reach, so that the finding gives that.
    void require_inside(uint64_t offset, uint64_t bytes) const {
        const int64_t start = static_cast<int32_t>(address()) + offset;
        if (start >= tensor_.begin && start + bytes <= tensor_.end) return;
        if (start < 0 || start + bytes > ub().size) overrun(offset, bytes).stop();
        overrun(offset, bytes, start >= tensor_.begin && is_spare(start + bytes)).report();
    }

    void store(uint64_t offset, uint32_t bytes, const uint8_t* data, const UndefinedTag* tags) {
        if (bytes == 0) return;
        const uint32_t begin = address() + offset, end = begin + bytes;
        const Operand operand = open(begin, end);
        for (uint32_t block = begin / kBlock; block * kBlock < end; ++block) {
            const uint32_t mine = bytes_of_block(block, begin, end);
            // A value that depends on a load comes after it, and after what that load waited for.
            for (const auto& side : last_accesses) {
                const LastAccess& other = side[block];
                if (other.number > owner_.newest_load && (mine & unordered(other)) != 0 &&
                    std::memcmp(operand.data(), data, bytes) != 0)
                    report_unordered("register/store-after-access", other);
            }
            LastAccess& last = last_accesses[true][block];
            const bool is_pending = last.number >= function.first_access &&
                                    last.number > function.ordered[last.port][kVectorLoad];
            last = {number_, mine | (is_pending ? last.bytes : 0), holder_, owner_.site, port_};
        }
        std::memcpy(instruction_.write(operand, 0, bytes), data, bytes);
        std::memcpy(operand.undefined_tags(), tags, bytes);
        if (function.elements == 0) function.type = tensor_.type;
        function.elements += bytes / std::max(1U, bits_in(tensor_.type) / 8);
    }
    void store(uint64_t offset, uint32_t bytes, const Source& source, uint32_t from) {
        store(offset, bytes, source.data + from, source.tags + from);
        note_copy(place(offset), source.recorded + from, bytes);
    }

private:
    static LocalMemory& ub() { return core->memory(Hardware::UB); }
    bool stores() const { return port_ == kVectorStore || port_ == kScalarStore; }

    Fault about(const char* code, uint64_t offset) const {
        return owner_.fault(code)
            .number("offset", static_cast<int32_t>(address() - tensor_.begin) + offset)
            .number("element_bits", std::max(8U, bits_in(tensor_.type)));
    }

    // Whether nothing but this call's own overruns has used UB from the buffer's end as far as `end`.
    bool is_spare(uint32_t end) const {
        auto& [known_begin, known_end] = streams[owner_.site].spare;
        const uint32_t begin = known_begin == tensor_.end ? std::min(known_end, end) : tensor_.end;
        ub().prepare(end);
        const UndefinedTag* tags = ub().undefined_tags;
        if (tensor_.end < ub().claimed || std::count(tags + begin, tags + end, kUnassigned) < end - begin)
            return false;
        if (begin < end) known_begin = tensor_.end, known_end = end;
        return true;
    }

    Fault overrun(uint64_t offset, uint64_t bytes, bool is_harmless = false) const {
        const bool in_buffer =
            tensor_.buffer >= 0 && static_cast<size_t>(tensor_.buffer) < core->buffers.size();
        return about(is_harmless ? "register/store-into-spare"
                     : stores()  ? "register/store-overrun"
                                 : "register/load-overrun",
                     offset)
            .place("sized",
                   in_buffer ? core->queues[core->buffers[tensor_.buffer].queue].made_at : tensor_.made_at)
            .number("bytes", bytes)
            .number("size", tensor_.end - tensor_.begin);
    }

    // The bounds are checked here, in other words than a tensor's.
    Operand open(uint32_t begin, uint32_t end) {
        part_ = tensor_;
        part_.address = begin;
        part_.begin = std::min(part_.begin, begin), part_.end = std::max(part_.end, end);
        const auto is_it = [&](const Touched& one) {
            return one.buffer == tensor_.begin && one.is_written == stores();
        };
        const auto found = std::find_if(function.touched.begin(), function.touched.end(), is_it);
        if (found == function.touched.end())
            function.touched.push_back({tensor_.begin, begin, end, stores()});
        else
            found->begin = std::min(found->begin, begin), found->end = std::max(found->end, end);
        return instruction_.operand(part_, {Role::Other, argument_, end - begin}, Hardware::UB, 1);
    }

    // Makes undefined what another pipe may still be writing.
    void tag_unfinished_writes(uint32_t begin, uint32_t end, UndefinedTag* tags) const {
        const PipeTimes& known = core->clocks[PIPE_V].own;
        for (uint32_t users = ub().users & ~(1U << PIPE_V | 1U << PIPE_S); users != 0; users &= users - 1) {
            const int pipe = __builtin_ctz(users);
            const auto is_unfinished = [&](uint32_t from, uint32_t to) {
                return ub().writes[pipe].later_than(known.at[pipe], from / kBlock, ceil_div(to, kBlock)) != 0;
            };
            if (!is_unfinished(begin, end)) continue;
            for (uint32_t at = begin; at < end; at += kBlock) {
                if (is_unfinished(at, at + 1))
                    std::memset(tags + (at - begin), undefined_tag(UndefinedOrigin::EarlyLoad, owner_.site),
                                std::min(kBlock, end - at));
            }
        }
    }

    uint32_t unordered(const LastAccess& other) const {
        const bool is_ordered = other.number < function.first_access || other.number == number_ ||
                                other.number <= function.ordered[other.port][port_] ||
                                other.holder == holder_;
        return is_ordered ? 0 : other.bytes;
    }

    void report_unordered(const char* code, const LastAccess& other) const {
        owner_.fault(code)
            .place("earlier", other.site)
            .text("first", port_name(other.port))
            .text("second", port_name(port_))
            .report();
    }

    // Once `instruction_` has closed its part of a replay's log, the owner's part starts afresh.
    struct Reopening {
        ~Reopening() {
            if (records_flows) begin_flows();
        }
    } reopening_;
    RegisterInstruction& owner_;
    Instruction instruction_;
    const Port port_;
    const void* const holder_;
    const uint32_t number_;
    const Local tensor_;
    const int argument_;
    Local part_;
};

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

void require_indices(const RegisterInstruction& instruction, Vector indices, uint32_t lane_bytes) {
    instruction.require_type(indices.type, lane_bytes <= 2   ? TypeSet{DType::UInt16}
                                           : lane_bytes == 4 ? TypeSet{DType::UInt32}
                                                             : TypeSet{DType::UInt32, DType::UInt64});
}

bool is_usable_index(const RegisterInstruction& instruction, const Source& indices, uint32_t lane) {
    const UndefinedTag tag = indices.tag(lane);
    if (tag != 0)
        with_origin(instruction.fault("register/undefined-index"), tag).number("lane", lane).report();
    return tag == 0;
}

// Far enough to leave UB, and near enough not to wrap.
uint64_t offset_of(const Source& indices, uint32_t lane, uint32_t unit) {
    return std::min<uint64_t>(indices.bits(lane), UINT32_MAX) * unit;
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

void gather_elements(const Call& call, Vector dst, uint64_t address, uint32_t element_bytes, Vector indices,
                     const Mask& mask) {
    RegisterInstruction instruction(call, Op::RegGather, {0, 4U * dst.count});
    instruction.require_type(dst.type);
    require_indices(instruction, indices, dst.lane_bytes);
    if (element_bytes != dst.lane_bytes && (element_bytes != 1 || dst.lane_bytes != 2))
        instruction.fault("register/widths").stop();
    Result result(dst);
    result.clear();
    const Source index = instruction.read(indices);
    const Selection on = instruction.select(&mask, result.lanes);
    {
        Accesses from(instruction, kVectorLoad, address, element_bytes == 1 ? DType::UInt8 : dst.type,
                      element_bytes, dst.registers);
        for (uint32_t lane = 0; lane < std::min(result.lanes, index.lanes); ++lane) {
            if (!on[lane]) continue;
            result.tag(lane, index.tag(lane));
            if (index.tag(lane) != 0) continue;
            const uint64_t offset = offset_of(index, lane, element_bytes), at = lane * dst.lane_bytes;
            from.load(offset, element_bytes, result.data + at, result.tags + at);
            if (records_flows) result.moved(at, from.place(offset), element_bytes);
        }
    }
    instruction.write(result, on);
}

void gather_whole_blocks(const Call& call, Vector dst, uint64_t address, Vector indices, const Mask& mask) {
    RegisterInstruction instruction(call, Op::RegGatherBlocks, {0, 4});
    require_indices(instruction, indices, 4);
    Result result(dst);
    result.clear();
    const Source index = instruction.read(indices);
    instruction.select(&mask, kRegisterBytes);
    {
        Accesses from(instruction, kVectorLoad, address, dst.type, kBlock, dst.registers);
        for (uint32_t at = 0; at < kRegisterBytes; at += kBlock) {
            if (!any_set(mask.on + at, kBlock) || !is_usable_index(instruction, index, at / kBlock)) continue;
            const uint64_t offset = offset_of(index, at / kBlock, 1);
            from.require_aligned(offset, kBlock);
            from.load(offset, kBlock, result.data + at, result.tags + at);
            if (records_flows) result.moved(at, from.place(offset), kBlock);
        }
    }
    instruction.write(result);
}

void scatter_elements(const Call& call, uint64_t address, Vector src, Vector indices, const Mask& mask) {
    RegisterInstruction instruction(call, Op::RegScatter, {0, 0, 2U * src.count});
    instruction.require_type(src.type);
    require_indices(instruction, indices, src.lane_bytes);
    const Source source = instruction.read(src), index = instruction.read(indices);
    // There are half as many indices as bytes, so only the even bytes go.
    const uint32_t size = src.lane_bytes, pitch = std::max(size, 2U), lanes = source.bytes() / pitch;
    const Selection on = instruction.select(&mask, lanes);
    Accesses to(instruction, kVectorStore, address, src.type, size, src.registers);
    std::pair<uint64_t, uint32_t> targets[kRegisterBytes / 2];
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < std::min(lanes, index.lanes); ++lane) {
        if (!on[lane] || !is_usable_index(instruction, index, lane)) continue;
        const uint64_t offset = offset_of(index, lane, size);
        to.require_inside(offset, size);
        to.store(offset, size, source, lane * pitch);
        targets[count++] = {offset, lane};
    }
    std::sort(targets, targets + count);
    for (uint32_t i = 1; i < count; ++i) {
        const uint32_t first = targets[i - 1].second, second = targets[i].second;
        if (targets[i - 1].first != targets[i].first ||
            std::memcmp(source.data + first * pitch, source.data + second * pitch, size) == 0)
            continue;
        return instruction.fault("register/same-index")
            .number("first", first)
            .number("second", second)
            .number("index", index.bits(first))
            .report();
    }
}

void memory_barrier(const Call& call, MemType earlier, MemType later) {
    RegisterInstruction instruction(call, Op::RegBarrier, {});
    const auto has = [](MemType type, int port) {
        return type == MemType::VEC_ALL      ? port <= kVectorLoad
               : type == MemType::SCALAR_ALL ? port >= kScalarStore
                                             : port == static_cast<int>(type);
    };
    const auto is_load = [](MemType type) {
        return type == MemType::VEC_LOAD || type == MemType::SCALAR_LOAD;
    };
    const auto is_scalar = [&](MemType type) { return has(type, kScalarStore) || has(type, kScalarLoad); };
    if ((earlier >= MemType::VEC_ALL) != (later >= MemType::VEC_ALL) ||
        (is_load(earlier) && is_load(later)) || (is_scalar(earlier) && is_scalar(later)))
        instruction.fault("register/barrier-pair").report();
    for (int first = 0; first < kPorts; ++first) {
        for (int second = 0; second < kPorts; ++second) {
            if (has(earlier, first) && has(later, second))
                function.ordered[first][second] = function.accesses;
        }
    }
    function.before_barrier = function.accesses;
    ++function.barriers;
}

bool auxiliary_access(const Call& call, const Local& tensor, uint32_t size, void* value, bool stores) {
    if (!function.is_running()) return false;
    RegisterInstruction instruction(call, Op::RegScalarAccess, {0, !stores, stores});
    const auto address =
        reinterpret_cast<uint64_t>(core->memory(Hardware::UB).data) + static_cast<int32_t>(tensor.address);
    std::vector<UndefinedTag> tags(size);
    uint64_t bits = 0;
    // The scalar code's own accesses keep their order, and its stores may depend on any load so far.
    instruction.newest_load = function.accesses;
    Accesses accesses(instruction, stores ? kScalarStore : kScalarLoad, address, tensor.type, 1, &function);
    if (!stores) accesses.load(0, size, static_cast<uint8_t*>(value), tags.data(), true);
    std::memcpy(&bits, value, std::min<uint32_t>(size, sizeof bits));
    if (stores) {
        std::fill(tags.begin(), tags.end(), tag_of_scalar(bits));
        accesses.require_inside(0, size);
        accesses.store(0, size, static_cast<const uint8_t*>(value), tags.data());
        return true;
    }
    if (records_flows) record_scalar_read(accesses.place(), tensor.type, size);
    if (const UndefinedTag tag = highest_tag(tags.data(), size))
        note_undefined_scalar(instruction.site, bits, tag);
    return true;
}

}  // namespace ascendlab::reg
