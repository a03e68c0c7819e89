// How an instruction on registers reaches UB: its bounds, and its order among the function's other accesses.
#pragma once

#include "function.h"

namespace ascendlab::reg {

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
inline std::vector<LastAccess> last_accesses[2];  // Loads, and stores.

// Where each call last went, and in which buffer.
struct Stream {
    uint32_t number = 0;
    Local tensor;
    std::pair<uint32_t, uint32_t> spare;  // Past a buffer's end, where it has stored without harm.
};
inline std::vector<Stream> streams;

inline const char* port_name(Port port) {
    constexpr const char* kNames[] = {"VEC_STORE", "VEC_LOAD", "SCALAR_STORE", "SCALAR_LOAD"};
    return kNames[port];
}

inline uint32_t bytes_of_block(uint32_t block, uint32_t begin, uint32_t end) {
    const uint32_t low = std::max(begin, block * kBlock), high = std::min(end, (block + 1) * kBlock);
    return ((1ULL << (high - low)) - 1) << (low % kBlock);
}

Local buffer_at(SiteId, uint64_t pointer, DType);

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
        return about(is_harmless ? "register/store-into-spare"
                     : stores()  ? "register/store-overrun"
                                 : "register/load-overrun",
                     offset)
            .place("sized", core->sized_at(tensor_))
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

}  // namespace ascendlab::reg
