// The C API's flags, barriers and mutexes, and its atomic modes.
#pragma once

#include "ascendlab/c_api/calls.h"
#include "ascendlab/intrinsics.h"
#include "ascendlab/mutex.h"

namespace ascendlab::c_api {

// Both other pipes of a vector core wait for this one, and so does its own later work.
inline void others_wait_for(const Call& call, pipe_t pipe, pipe_t other_copies, int id) {
    for (int turn = 0; turn < 4; ++turn)
        (turn < 2 ? ascendlab::set_flag : ascendlab::wait_flag)(call, pipe, turn % 2 ? PIPE_V : other_copies,
                                                                id);
    barrier(call, pipe);
}

}  // namespace ascendlab::c_api

inline void asc_init(ASCENDLAB_SITE) { ascendlab::c_api::initialise({"asc_init", site}); }

inline void asc_sync_notify(pipe_t pipe, pipe_t tpipe, int32_t id, ASCENDLAB_SITE) {
    ascendlab::set_flag({"asc_sync_notify", site}, pipe, tpipe, id);
}
inline void asc_sync_wait(pipe_t pipe, pipe_t tpipe, int32_t id, ASCENDLAB_SITE) {
    ascendlab::wait_flag({"asc_sync_wait", site}, pipe, tpipe, id);
}
inline void asc_sync_pipe(pipe_t pipe, ASCENDLAB_SITE) { ascendlab::barrier({"asc_sync_pipe", site}, pipe); }
inline void asc_sync(ASCENDLAB_SITE) { ascendlab::barrier({"asc_sync", site}, PIPE_ALL); }
inline void asc_sync_vec(ASCENDLAB_SITE) { ascendlab::barrier({"asc_sync_vec", site}, PIPE_ALL); }
inline void asc_sync_mte2(int id, ASCENDLAB_SITE) {
    ascendlab::c_api::others_wait_for({"asc_sync_mte2", site}, PIPE_MTE2, PIPE_MTE3, id);
}
inline void asc_sync_mte3(int id, ASCENDLAB_SITE) {
    ascendlab::c_api::others_wait_for({"asc_sync_mte3", site}, PIPE_MTE3, PIPE_MTE2, id);
}
inline void asc_sync_data_barrier(mem_dsb_t, ASCENDLAB_SITE) {
    ascendlab::barrier({"asc_sync_data_barrier", site}, PIPE_ALL);
}

// The modes are those of `CrossCoreSetFlag`.
#define ASCENDLAB_C_CROSS_CORE(group, mode)                                                   \
    inline void asc_sync_##group##_arrive(pipe_t pipe, int64_t flag_id, ASCENDLAB_SITE) {     \
        ascendlab::cross_core_set({"asc_sync_" #group "_arrive", site}, mode, pipe, flag_id); \
    }                                                                                         \
    inline void asc_sync_##group##_wait(pipe_t pipe, int64_t flag_id, ASCENDLAB_SITE) {       \
        ascendlab::cross_core_wait({"asc_sync_" #group "_wait", site}, flag_id, mode, pipe);  \
    }
ASCENDLAB_C_CROSS_CORE(inter, 0)
ASCENDLAB_C_CROSS_CORE(subblock, 1)
ASCENDLAB_C_CROSS_CORE(block, 2)

#if ASCENDLAB_RUNS_VECTOR_FUNCTIONS
ASCENDLAB_C_CROSS_CORE(intra, 4)

enum ascMutexExecuteMode { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };

inline void asc_lock(pipe_t pipe, int64_t mutex_id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK,
                     ASCENDLAB_SITE) {
    ascendlab::lock_mutex({"asc_lock", site}, pipe, mutex_id, mode == ASC_LOCK_BLOCK);
}
inline void asc_unlock(pipe_t pipe, int64_t mutex_id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK,
                       ASCENDLAB_SITE) {
    ascendlab::unlock_mutex({"asc_unlock", site}, pipe, mutex_id, mode == ASC_LOCK_BLOCK);
}
#endif

#define ASCENDLAB_C_ATOMIC_MODE(name, mode, T)                                                   \
    inline void name(ASCENDLAB_SITE) {                                                           \
        ascendlab::set_atomic({#name, site}, ascendlab::Atomic::mode, ascendlab::dtype_of<T>()); \
    }
#define ASCENDLAB_C_ATOMIC_MODES(name, mode)                 \
    ASCENDLAB_C_ATOMIC_MODE(name##_float, mode, float)       \
    ASCENDLAB_C_ATOMIC_MODE(name##_float16, mode, half)      \
    ASCENDLAB_C_ATOMIC_MODE(name##_bfloat, mode, bfloat16_t) \
    ASCENDLAB_C_ATOMIC_MODE(name##_int, mode, int32_t)       \
    ASCENDLAB_C_ATOMIC_MODE(name##_int16, mode, int16_t)     \
    ASCENDLAB_C_ATOMIC_MODE(name##_int8, mode, int8_t)
ASCENDLAB_C_ATOMIC_MODES(asc_set_atomic_add, Add)
ASCENDLAB_C_ATOMIC_MODES(asc_set_atomic_max, Max)
ASCENDLAB_C_ATOMIC_MODES(asc_set_atomic_min, Min)
ASCENDLAB_C_ATOMIC_MODE(asc_set_atomic_none, None, void)
