// The compiler's own names for masks and barriers. The vendor's manual leaves the calls out, but its
// operators use them.
#pragma once

#include "ascendlab/registers/registers.h"

using vector_bool = ascendlab::reg::Mask;

// In the order of `MaskPattern`.
enum mask_pattern_t {
    PAT_ALL,
    PAT_VL1,
    PAT_VL2,
    PAT_VL3,
    PAT_VL4,
    PAT_VL8,
    PAT_VL16,
    PAT_VL32,
    PAT_VL64,
    PAT_VL128,
    PAT_M3,
    PAT_M4,
    PAT_H,
    PAT_Q,
    PAT_ALLF = 15
};

// The high half of a value is the earlier kind of access, and the low half the later one.
#define ASCENDLAB_ORDER(earlier, later) \
    int(ascendlab::reg::MemType::earlier) << 4 | int(ascendlab::reg::MemType::later)
enum mem_bar_t {
    VV_ALL = ASCENDLAB_ORDER(VEC_ALL, VEC_ALL),
    VST_VLD = ASCENDLAB_ORDER(VEC_STORE, VEC_LOAD),
    VLD_VST = ASCENDLAB_ORDER(VEC_LOAD, VEC_STORE),
    VST_VST = ASCENDLAB_ORDER(VEC_STORE, VEC_STORE),
    VS_ALL = ASCENDLAB_ORDER(VEC_ALL, SCALAR_ALL),
    VST_LD = ASCENDLAB_ORDER(VEC_STORE, SCALAR_LOAD),
    VLD_ST = ASCENDLAB_ORDER(VEC_LOAD, SCALAR_STORE),
    VST_ST = ASCENDLAB_ORDER(VEC_STORE, SCALAR_STORE),
    SV_ALL = ASCENDLAB_ORDER(SCALAR_ALL, VEC_ALL),
    ST_VLD = ASCENDLAB_ORDER(SCALAR_STORE, VEC_LOAD),
    LD_VST = ASCENDLAB_ORDER(SCALAR_LOAD, VEC_STORE),
    ST_VST = ASCENDLAB_ORDER(SCALAR_STORE, VEC_STORE),
    SS_ALL = ASCENDLAB_ORDER(SCALAR_ALL, SCALAR_ALL),
    ST_LD = ASCENDLAB_ORDER(SCALAR_STORE, SCALAR_LOAD),
    LD_ST = ASCENDLAB_ORDER(SCALAR_LOAD, SCALAR_STORE),
    ST_ST = ASCENDLAB_ORDER(SCALAR_STORE, SCALAR_STORE)
};

enum post_update_t { POST_UPDATE };

inline void mem_bar(mem_bar_t order, ASCENDLAB_SITE) {
    using ascendlab::reg::MemType;
    ascendlab::reg::memory_barrier({"mem_bar", site}, MemType(order >> 4), MemType(order & 15));
}

#define ASCENDLAB_MASKS(width, bytes)                                                    \
    inline vector_bool pset_##width(mask_pattern_t pattern, ASCENDLAB_SITE) {            \
        return ascendlab::reg::pattern_mask({"pset_" #width, site}, bytes,               \
                                            ascendlab::reg::MaskPattern(pattern));       \
    }                                                                                    \
    inline vector_bool plt_##width(uint32_t& remaining, post_update_t, ASCENDLAB_SITE) { \
        return ascendlab::reg::counted_mask({"plt_" #width, site}, bytes, remaining);    \
    }
ASCENDLAB_MASKS(b8, 1)
ASCENDLAB_MASKS(b16, 2)
ASCENDLAB_MASKS(b32, 4)
#undef ASCENDLAB_MASKS
