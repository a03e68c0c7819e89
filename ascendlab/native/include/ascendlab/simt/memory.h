// A thread's own ways to memory: atomic operations, accesses with a hint for the cache, and address spaces.
#pragma once

#include "ascendlab/debug.h"
#include "ascendlab/simt/together.h"

namespace ascendlab::simt {

// What a pointer points at, without its address space. An argument of this type is converted, not deduced.
template <typename T>
T by_value(T);
template <typename Pointer>
using Pointee = decltype(by_value(*static_cast<Pointer>(nullptr)));

template <typename T>
constexpr DType kLaneType = std::is_same_v<T, half2>          ? DType::Half
                            : std::is_same_v<T, bfloat16x2_t> ? DType::BFloat16
                                                              : dtype_of<T>();

template <typename T>
T updated(const Call& call, Update kind, const volatile void* address, T value, T expected) {
    return from_bits<T>(
        update(call, kind, kLaneType<T>, sizeof(T), address, bits_of(value), bits_of(expected)));
}

}  // namespace ascendlab::simt

#define ASCENDLAB_ATOMIC(Name, Kind)                                                                      \
    template <typename T>                                                                                 \
    __simt_callee__ ascendlab::simt::Pointee<T*> Name(T* address, ascendlab::simt::Pointee<T*> val,       \
                                                      ASCENDLAB_SITE) {                                   \
        return ascendlab::simt::updated({#Name, site}, ascendlab::simt::Update::Kind, address, val, val); \
    }
#define ASCENDLAB_COMPARE_AND_SWAP(Name)                                                                     \
    template <typename T>                                                                                    \
    __simt_callee__ ascendlab::simt::Pointee<T*> Name(T* address, ascendlab::simt::Pointee<T*> compare,      \
                                                      ascendlab::simt::Pointee<T*> val, ASCENDLAB_SITE) {    \
        return ascendlab::simt::updated({#Name, site}, ascendlab::simt::Update::Cas, address, val, compare); \
    }

ASCENDLAB_ATOMIC(asc_atomic_add, Add)
ASCENDLAB_ATOMIC(asc_atomic_sub, Sub)
ASCENDLAB_ATOMIC(asc_atomic_max, Max)
ASCENDLAB_ATOMIC(asc_atomic_min, Min)
ASCENDLAB_ATOMIC(asc_atomic_and, And)
ASCENDLAB_ATOMIC(asc_atomic_or, Or)
ASCENDLAB_ATOMIC(asc_atomic_xor, Xor)
ASCENDLAB_ATOMIC(asc_atomic_inc, Inc)
ASCENDLAB_ATOMIC(asc_atomic_dec, Dec)
ASCENDLAB_ATOMIC(asc_atomic_exch, Exch)
ASCENDLAB_COMPARE_AND_SWAP(asc_atomic_cas)

template <typename T>
__simt_callee__ ascendlab::simt::Pointee<T*> asc_ldcg(T* address, ASCENDLAB_SITE) {
    alignas(T) char bytes[sizeof(T)];
    ascendlab::simt::load_afresh({"asc_ldcg", site}, address, bytes, sizeof bytes);
    return *reinterpret_cast<ascendlab::simt::Pointee<T*>*>(bytes);
}
// These are inlined, so that the access has the learner's line.
template <typename T>
ASCENDLAB_INLINE __simt_callee__ ascendlab::simt::Pointee<T*> asc_ldca(T* address) {
    return *address;
}
template <typename T>
ASCENDLAB_INLINE __simt_callee__ void asc_stcg(T* address, ascendlab::simt::Pointee<T*> val) {
    *address = val;
}
template <typename T>
ASCENDLAB_INLINE __simt_callee__ void asc_stwt(T* address, ascendlab::simt::Pointee<T*> val) {
    *address = val;
}

__simt_callee__ inline void asc_dcci_single([[maybe_unused]] __gm__ void* dst, ASCENDLAB_SITE) {
    ascendlab::simt::refresh({"asc_dcci_single", site});
}
__simt_callee__ inline void asc_dcci_entire([[maybe_unused]] __gm__ void* dst, ASCENDLAB_SITE) {
    ascendlab::simt::refresh({"asc_dcci_entire", site});
}
__simt_callee__ inline void asc_nop() {}
__simt_callee__ inline void __trap(ASCENDLAB_SITE) {
    ascendlab::assertion_failed({"__trap", site}, "false", true);
}

#define ASCENDLAB_SPACE(Is, name, Kind)                                            \
    __simt_callee__ inline unsigned Is(const void* ptr) {                          \
        return ascendlab::simt::space_of(ptr) == ascendlab::simt::Space::Kind;     \
    }                                                                              \
    __simt_callee__ inline size_t __cvta_generic_to_##name(const void* ptr) {      \
        return ascendlab::simt::bits_in_space(ascendlab::simt::Space::Kind, ptr);  \
    }                                                                              \
    __simt_callee__ inline void* __cvta_##name##_to_generic(size_t rawbits) {      \
        return ascendlab::simt::address_in(ascendlab::simt::Space::Kind, rawbits); \
    }
ASCENDLAB_SPACE(__isGlobal, global, Global)
ASCENDLAB_SPACE(__isUbuf, ubuf, Shared)
ASCENDLAB_SPACE(__isLocal, local, Local)
