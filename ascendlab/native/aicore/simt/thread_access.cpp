// A thread's loads, stores and atomic operations.
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstring>

#include "../watchdog.h"
#include "ascendlab/simt/threads.h"
#include "ascendlab/simt/library.h"
#include "thread_block.h"

namespace ascendlab::simt {
namespace {

constexpr uint64_t kOperationsOfAnAccess = 2;

using T = DType;
constexpr TypeSet kWords{T::Int32, T::UInt32}, kLongs{T::Int64, T::UInt64}, kFloat{T::Float};
constexpr TypeSet kNarrow{T::Half, T::BFloat16};

TypeSet types_for(Update kind, bool is_pair, bool in_ub) {
    const TypeSet integers = in_ub ? kWords : kWords | kLongs;
    switch (kind) {
        case Update::And:
        case Update::Or:
        case Update::Xor: return integers;
        case Update::Inc:
        case Update::Dec: return in_ub ? TypeSet{T::UInt32} : TypeSet{T::UInt32, T::UInt64};
        case Update::Add:
        case Update::Max:
        case Update::Min: return integers | kFloat | kNarrow;
        default: return is_pair ? kNarrow : integers | kFloat;
    }
}

template <typename Number>
Number combined(Update kind, Number old, Number value) {
    if constexpr (std::is_floating_point_v<Number>) {
        if (kind == Update::Max || kind == Update::Min)
            return kind == Update::Max ? std::fmax(old, value) : std::fmin(old, value);
    } else {
        switch (kind) {
            case Update::Max: return std::max(old, value);
            case Update::Min: return std::min(old, value);
            case Update::And: return old & value;
            case Update::Or: return old | value;
            case Update::Xor: return old ^ value;
            case Update::Inc: return old >= value ? 0 : old + 1;
            case Update::Dec: return old == 0 || old > value ? value : old - 1;
            default: break;
        }
    }
    return kind == Update::Add ? old + value : old - value;
}

template <typename Working, typename Number = Working>
uint64_t combine_as(Update kind, DType type, uint32_t lanes, uint64_t old, uint64_t value) {
    Working olds[2], values[2];
    load(type, reinterpret_cast<uint8_t*>(&old), olds, lanes);
    load(type, reinterpret_cast<uint8_t*>(&value), values, lanes);
    for (uint32_t i = 0; i < lanes; ++i) olds[i] = combined<Number>(kind, olds[i], values[i]);
    store(type, olds, reinterpret_cast<uint8_t*>(&old), lanes);
    return old;
}

uint8_t* plain(const volatile void* pointer) { return static_cast<uint8_t*>(const_cast<void*>(pointer)); }

// Whether a load from outside its array or allocation can go ahead, as it does on a device.
bool is_readable(const Stream& stream, const uint8_t* address, uint32_t size) {
    const uint64_t end = reinterpret_cast<uint64_t>(address) + size;
    if (const Allocation* allocation = stream.allocation) {
        // An allocation may end with a page, so the first page of the gap behind it is opened too.
        const uint64_t page = getpagesize(), gap = round_up(allocation->begin + allocation->padded, page);
        return address >= stream.begin && end <= gap + page &&
               mprotect(reinterpret_cast<void*>(gap), page, PROT_READ) == 0;
    }
    LocalMemory& ub = core->memory(Hardware::UB);
    ub.prepare(ub.size);
    return address + size <= ub.data + ub.size;
}

Stream& stream_of(ThreadBlock& block, const Call& call, uint8_t* address, uint32_t size, bool is_atomic) {
    const SiteId site = site_id(call);
    watch(site);
    Stream* stream = block.footprint.stream_for(site, address, size, is_atomic, is_atomic);
    if (stream == nullptr) {
        const bool on_stack = uint64_t(address - static_cast<uint8_t*>(__builtin_frame_address(0))) < 1 << 20;
        block.fail(on_stack ? Fault("threads/own-variable", site)
                            : stray_access(site, reinterpret_cast<uint64_t>(address)));
    }
    return *stream;
}

}  // namespace

uint64_t combine(Update kind, DType type, uint32_t size, uint64_t old, uint64_t value) {
    if (is_floating(type)) return combine_as<float>(kind, type, 8 * size / bits_in(type), old, value);
    if (type == DType::UInt64) return combine_as<int64_t, uint64_t>(kind, type, 1, old, value);
    return combine_as<int64_t>(kind, type, 1, old, value);
}

void ThreadBlock::access(uint8_t* address, uint32_t size, bool stores, Promise promise, uintptr_t caller) {
    const bool is_volatile = promise == Promise::Volatile;
    // The lanes of a warp take a step together. Volatile accesses may rely on that, so they take turns.
    if (is_volatile) wait(Thread::State::Paused);
    AccessKind kind = is_volatile ? (stores ? AccessKind::FreshWrite : AccessKind::FreshRead)
                                  : (stores ? AccessKind::Write : AccessKind::Read);
    Stream& stream = footprint.stream_at(caller, address, size, stores);
    if (is_volatile && stream.allocation == nullptr) {
        if (!stores) polled_in_ub_ = stream.site;
        if (stores && stream.volatile_address != nullptr && stream.volatile_address != address &&
            stream.volatile_thread + 1 == rank && !thread().clock.has_just_fenced)
            kind = AccessKind::FreshData;
        stream.volatile_address = address, stream.volatile_thread = rank;
    }
    if (promise != Promise::None && (reinterpret_cast<uint64_t>(address) & (size - 1)) != 0)
        fail(about("threads/misaligned", stream, address, size));
    check_access(stream, address, size, kind);
}

void ThreadBlock::check_access(Stream& stream, uint8_t* address, uint32_t size, AccessKind kind) {
    const auto overrun = [&](const Stream& of) {
        return Fault(
            about(of.allocation != nullptr ? "threads/overrun" : "threads/overrun-in-ub", of, address, size)
                .text("action", writes(kind) ? "writes" : "reads"));
    };
    // An index may be so far out that it reaches another array. A pointer to the start of one is also a
    // pointer to the end of the one before it.
    if (address == indexed && (base < stream.begin || base > stream.end)) {
        const Stream* meant = footprint.stream_for(stream.site, base, size, false, false);
        if (meant != nullptr && meant->holds(base, 1)) fail(overrun(*meant));
    }
    if (!stream.holds(address, size)) {
        if (stream.allocation != nullptr && stream.allocation->freed)
            fail(stray_access(stream.site, reinterpret_cast<uint64_t>(address)));
        if (writes(kind) || !is_readable(stream, address, size)) fail(overrun(stream));
        races.explains_the_rest = true;
        return overrun(stream).report();
    }
    Thread& running = thread();
    running.operations += kOperationsOfAnAccess;
    if (records_flows)
        flows_.access(rank, stream, address, size, !writes(kind) || stream.is_atomic, writes(kind));
    footprint.add(stream, address - stream.origin, size);
    const bool was_written = races.touch(stream, address, size, rank, running.clock, kind);
    if (stream.allocation == nullptr || !(was_written || stream.allocation->written))
        check_written(stream, address, size, kind);
}

void ThreadBlock::check_written(Stream& stream, uint8_t* address, uint32_t size, AccessKind kind) {
    const uint64_t offset = address - stream.origin;
    const bool reads = !writes(kind) || stream.is_atomic;
    bool is_unwritten = false;
    if (stream.allocation != nullptr) {
        is_unwritten = reads && !stream.read_unwritten && !stream.allocation->holds_data(offset, size);
    } else {
        UndefinedTag* tags = core->memory(Hardware::UB).undefined_tags + offset;
        // A struct's padding is read with it.
        is_unwritten = reads && tags[0] != 0;
        if (writes(kind)) std::memset(tags, 0, size);
    }
    if (!is_unwritten || stream.overwrites || std::exchange(stream.read_unwritten, true)) return;
    const bool is_sure = stream.is_atomic && stream.allocation == nullptr;
    unwritten_.emplace_back(
        rank, about(is_sure ? "threads/unwritten-total" : "threads/unwritten", stream, address, size));
}

void note_base(const volatile void* base, const volatile void* element) {
    if (core == nullptr || core->threads == nullptr) return;
    auto& block = *static_cast<ThreadBlock*>(core->threads);
    block.base = plain(base), block.indexed = plain(element);
}

void leaves_array(const Call& call, int64_t offset, uint64_t bytes, uint64_t size) {
    if (core == nullptr || core->threads == nullptr) return;
    running_block(call).fail(
        Fault("threads/index", call).number("offset", offset).number("bytes", bytes).number("size", size));
}

void refuse_misaligned(const Call& call, const volatile void* pointer, uint32_t size) {
    if (core == nullptr || core->threads == nullptr || space_of(pointer) == Space::Local) return;
    ThreadBlock& block = running_block(call);
    const Stream& stream = stream_of(block, call, plain(pointer), size, false);
    block.fail(about("threads/misaligned", stream, plain(pointer), size));
}

uint64_t update(const Call& call, Update kind, DType type, uint32_t size, const volatile void* pointer,
                uint64_t value, uint64_t expected) {
    ThreadBlock& block = running_block(call);
    uint8_t* address = plain(pointer);
    Stream& stream = stream_of(block, call, address, size, true);
    const TypeSet allowed = types_for(kind, 8 * size > bits_in(type), stream.allocation == nullptr);
    if (!allowed.has(type)) {
        const std::string names = allowed.names();
        block.fail(
            Fault("threads/atomic-type", call)
                .text("type", type_name(type))
                .text("allowed", names.c_str())
                .text("memory", memory_name(stream.allocation != nullptr ? Hardware::GM : Hardware::UB)));
    }
    if (reinterpret_cast<uint64_t>(address) % size != 0)
        block.fail(about("threads/misaligned", stream, address, size));
    const bool contests = kind == Update::Max || kind == Update::Min || kind == Update::Cas;
    stream.overwrites = kind == Update::Exch;
    block.check_access(stream, address, size, contests ? AccessKind::Contest : AccessKind::FreshWrite);

    uint64_t old = 0;
    std::memcpy(&old, address, size);
    const uint64_t result = kind == Update::Exch  ? value
                            : kind == Update::Cas ? (old == expected ? value : old)
                                                  : combine(kind, type, size, old, value);
    std::memcpy(address, &result, size);
    if (result == old) block.note_idle_read();
    return old;
}

void load_afresh(const Call& call, const volatile void* pointer, void* value, uint32_t size) {
    ThreadBlock& block = running_block(call);
    block.check_access(stream_of(block, call, plain(pointer), size, false), plain(pointer), size,
                       AccessKind::FreshRead);
    std::memcpy(value, plain(pointer), size);
    block.note_idle_read();
}

void refresh(const Call& call) {
    ThreadBlock& block = running_block(call);
    block.note_idle_read();
    block.thread().clock.has_just_refreshed = true;
}

Space space_of(const volatile void* pointer) {
    const LocalMemory& ub = core->memory(Hardware::UB);
    return allocation_near(reinterpret_cast<uint64_t>(pointer)) != nullptr ? Space::Global
           : uint64_t(plain(pointer) - ub.data) < ub.size                  ? Space::Shared
                                                                           : Space::Local;
}

static uint64_t origin_of(Space space) {
    return space == Space::Shared ? reinterpret_cast<uint64_t>(core->memory(Hardware::UB).data) : 0;
}
void* address_in(Space space, uint64_t bits) { return reinterpret_cast<void*>(origin_of(space) + bits); }
uint64_t bits_in_space(Space space, const volatile void* pointer) {
    return reinterpret_cast<uint64_t>(pointer) - origin_of(space);
}

}  // namespace ascendlab::simt
