#include "raw_access.h"

#include <cstring>

#include "instruction.h"
#include "scheduler.h"

namespace ascendlab {
namespace {

constexpr char kThroughPointer[] = "pointer";

// An element of a tensor in UB or in GM, and the call that reaches it.
struct Element {
    uint8_t* address = nullptr;
    uint32_t size = 0;
    SiteId site = 0;
    Local local;
    Global global;
};

// What `tensor(i)` has handed out lately. One statement may hold several, as in `z(i) = x(i) + y(i)`.
Element references[8];
size_t references_made = 0;
Element pending;
uintptr_t pending_caller = 0;
constexpr uintptr_t kAdjacentCalls = 32;  // In bytes of code.
std::vector<uint8_t> before_store, loaded;

LocalMemory& ub() { return core->memory(Hardware::UB); }

void load(const Element& element) {
    if (loaded.size() < element.size) loaded.resize(element.size);
    if (element.global.origin != nullptr)
        load_element(call_at(element.site), element.global, 0, element.size, loaded.data());
    else
        load_element(call_at(element.site), element.local, 0, element.size, loaded.data());
}

void store(const Element& element, const void* value) {
    if (element.global.origin != nullptr)
        store_element(call_at(element.site), element.global, 0, element.size, value);
    else
        store_element(call_at(element.site), element.local, 0, element.size, value);
}

// Makes the element's bytes ready for the kernel's own instruction. False if there are no such bytes.
bool open(const Element& element) {
    if (element.global.origin == nullptr) {
        const uint64_t end = uint64_t{element.local.address} + element.size;
        if (element.local.made_at == 0 || memory_of(element.local.position) != Hardware::UB ||
            end > ub().size)
            return false;
        return ub().prepare(end), true;
    }
    const auto address = reinterpret_cast<uint64_t>(element.address);
    Allocation* allocation = allocation_near(reinterpret_cast<uint64_t>(element.global.origin));
    if (allocation == nullptr) return is_usable_host_memory(address);
    if (allocation->freed || address < allocation->begin ||
        address + element.size > allocation->begin + allocation->padded)
        return false;
    return allocation->open(), true;
}

void* refer(const Element& element) {
    static uint8_t nowhere[4096];
    if (open(element)) return (references[references_made++ % std::size(references)] = element).address;
    load(element);  // It reports why not.
    return nowhere;
}

// A pointer's type is not told, so it is taken to be the tensor's if the sizes agree.
DType if_of_size(DType type, uint32_t size) { return bits_in(type) == 8 * size ? type : DType::Other; }

Element element_at(uint8_t* address, uint32_t size, uintptr_t caller) {
    for (size_t age = 1; age <= std::min(references_made, std::size(references)); ++age) {
        const Element& reference = references[(references_made - age) % std::size(references)];
        if (reference.address == address && reference.size == size) return reference;
    }
    Element element{address, size, pointer_site(caller), {}, {}};
    if (const Allocation* allocation = allocation_near(reinterpret_cast<uint64_t>(address))) {
        element.global.address = element.global.origin = address;
        element.global.type = if_of_size(allocation->likely_type(), size);
    } else {
        element.local = exposed_near(ub(), address - ub().data, element.site);
        element.local.type = if_of_size(element.local.type, size);
    }
    return element;
}

[[gnu::noinline]] void check(uint8_t* address, uint32_t size, bool stores, Promise promise,
                             uintptr_t caller) {
    if (core->threads != nullptr) return core->threads->access(address, size, stores, promise, caller);
    // Copying a struct, such as a half, announces its store and then its load, and does both afterwards.
    const bool postpones = has_pending_store && !stores && size == pending.size &&
                           caller - pending_caller < kAdjacentCalls && address != pending.address &&
                           std::equal(before_store.begin(), before_store.end(), pending.address);
    if (has_pending_store && !postpones) finish_pending_store();
    const Element element = element_at(address, size, caller);
    const bool exists = open(element);
    if (postpones) {
        const Element postponed = pending;
        has_pending_store = false;
        load(element);  // Other cores may run meanwhile.
        pending = postponed;
        before_store.assign(pending.address, pending.address + size);
        has_pending_store = exists;
    } else if (!stores) {
        load(element);
    } else if (exists) {
        pending = element;
        pending_caller = caller;
        before_store.assign(address, address + size);
        has_pending_store = true;
    } else {
        store(element, std::vector<uint8_t>(size).data());
    }
    if (!exists) stop_core();
}

[[gnu::always_inline]] inline void announce(void* pointer, uint64_t size, bool stores,
                                            Promise promise = Promise::None) {
    if (core == nullptr || size == 0) return;
    const auto address = reinterpret_cast<uint64_t>(pointer);
    // The tags lie behind a memory's data, and an overrun must not reach them.
    if (address - request.memory_base < request.memory_size ||
        address - reinterpret_cast<uint64_t>(ub().data) < 2 * ub().size)
        check(static_cast<uint8_t*>(pointer), size, stores, promise,
              reinterpret_cast<uintptr_t>(__builtin_return_address(0)) - 1);
}

}  // namespace

SiteId pointer_site(uintptr_t caller) { return site_id(kThroughPointer, &caller, 1); }

void finish_pending_store() {
    has_pending_store = false;
    // The checks compare it with what was there, so that is put back first.
    std::swap_ranges(before_store.begin(), before_store.end(), pending.address);
    store(pending, before_store.data());
}

void expose(const Local& tensor) {
    std::vector<Local>& all = core->exposed;
    const auto is_covered = [&](const Local& other) {
        return other.begin >= tensor.begin && other.end <= tensor.end &&
               memory_of(other.position) == memory_of(tensor.position);
    };
    all.erase(std::remove_if(all.begin(), all.end(), is_covered), all.end());
    all.push_back(tensor);
}

Local whole_memory(const LocalMemory& memory, uint32_t address, SiteId site) {
    return {address, 0, 0, memory.size, -1, site, 0, position_of(memory.kind)};
}

Local exposed_near(const LocalMemory& memory, uint32_t offset, SiteId site) {
    Local nearest = whole_memory(memory, offset, site);
    uint32_t least = ~0U;
    for (const Local& tensor : core->exposed) {
        if (memory_of(tensor.position) != memory.kind) continue;
        const uint32_t distance = offset < tensor.begin ? 8 * (tensor.begin - offset)
                                  : offset < tensor.end ? 0
                                                        : offset - tensor.end + 1;
        if (distance <= least) nearest = tensor, least = distance;
    }
    nearest.address = offset;
    return nearest;
}

void* element_address(const Call& call, Local tensor, uint64_t index, uint32_t size) {
    running_core(call);
    expose(tensor);
    tensor.address += index * size;
    return refer({ub().data + tensor.address, size, site_id(call), tensor, {}});
}

void* element_address(const Call& call, Global tensor, uint64_t index, uint32_t size) {
    running_core(call);
    if (tensor.origin == nullptr) Fault("global/unset", call).number("argument", -1).stop();
    tensor.address += index * size;
    return refer({tensor.address, size, site_id(call), {}, tensor});
}

}  // namespace ascendlab

// What `-fsanitize=thread` makes a compiler call. No sanitizer's library is linked.
extern "C" {

#define ASCENDLAB_ACCESS(name, size, Kind)                                   \
    void __tsan_##name##read##size(void* address) {                          \
        ascendlab::announce(address, size, false, ascendlab::Promise::Kind); \
    }                                                                        \
    void __tsan_##name##write##size(void* address) {                         \
        ascendlab::announce(address, size, true, ascendlab::Promise::Kind);  \
    }
#define ASCENDLAB_ACCESSES(size)      \
    ASCENDLAB_ACCESS(, size, Aligned) \
    ASCENDLAB_ACCESS(unaligned_, size, None) ASCENDLAB_ACCESS(volatile_, size, Volatile)
ASCENDLAB_ACCESSES(1)
ASCENDLAB_ACCESSES(2)
ASCENDLAB_ACCESSES(4)
ASCENDLAB_ACCESSES(8)
ASCENDLAB_ACCESSES(16)
void __tsan_read_range(void* address, size_t size) { ascendlab::announce(address, size, false); }
void __tsan_write_range(void* address, size_t size) { ascendlab::announce(address, size, true); }
void __tsan_vptr_read(void**) {}
void __tsan_vptr_update(void**, void*) {}
void __tsan_init() {}

// The host's code in the same file has its atomic operations replaced too.
#define ASCENDLAB_UPDATE(bits, name, built_in)                                                        \
    uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t* address, uint##bits##_t value, int) { \
        return __atomic_##built_in(address, value, __ATOMIC_SEQ_CST);                                 \
    }
#define ASCENDLAB_EXCHANGE(bits, strength)                                                    \
    bool __tsan_atomic##bits##_compare_exchange_##strength(                                   \
        uint##bits##_t* address, uint##bits##_t* expected, uint##bits##_t value, int, int) {  \
        return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST, \
                                           __ATOMIC_SEQ_CST);                                 \
    }
#define ASCENDLAB_ATOMICS(bits)                                                            \
    uint##bits##_t __tsan_atomic##bits##_load(const uint##bits##_t* address, int) {        \
        return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                 \
    }                                                                                      \
    void __tsan_atomic##bits##_store(uint##bits##_t* address, uint##bits##_t value, int) { \
        __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                \
    }                                                                                      \
    ASCENDLAB_UPDATE(bits, exchange, exchange_n)                                           \
    ASCENDLAB_UPDATE(bits, fetch_add, fetch_add)                                           \
    ASCENDLAB_UPDATE(bits, fetch_sub, fetch_sub)                                           \
    ASCENDLAB_UPDATE(bits, fetch_and, fetch_and)                                           \
    ASCENDLAB_UPDATE(bits, fetch_or, fetch_or)                                             \
    ASCENDLAB_UPDATE(bits, fetch_xor, fetch_xor)                                           \
    ASCENDLAB_UPDATE(bits, fetch_nand, fetch_nand)                                         \
    ASCENDLAB_EXCHANGE(bits, strong)                                                       \
    ASCENDLAB_EXCHANGE(bits, weak)
ASCENDLAB_ATOMICS(8)
ASCENDLAB_ATOMICS(16)
ASCENDLAB_ATOMICS(32)
ASCENDLAB_ATOMICS(64)
void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
}
