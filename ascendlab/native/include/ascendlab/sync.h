// Synchronisation between the pipes of one core, and between cores.
#pragma once

#include "ascendlab/tensors.h"

// clang-format off
#define ASCENDLAB_HARD_EVENTS(X) \
    X(MTE2, MTE1) X(MTE1, MTE2) X(MTE1, M) X(M, MTE1) X(MTE2, V) X(V, MTE2) X(MTE3, V) \
    X(V, MTE3) X(M, V) X(V, M) X(V, V) X(MTE3, MTE1) X(MTE1, MTE3) X(MTE1, V) \
    X(MTE2, M) X(M, MTE2) X(V, MTE1) X(M, FIX) X(FIX, M) X(MTE3, MTE2) X(MTE2, MTE3) \
    X(S, V) X(V, S) X(S, MTE2) X(MTE2, S) X(S, MTE3) X(MTE3, S) X(MTE2, FIX) \
    X(FIX, MTE2) X(FIX, S) X(M, S) X(FIX, MTE3) X(MTE1, FIX) X(FIX, MTE1) X(FIX, FIX)
// clang-format on

namespace AscendC {

// The high half of a value is the pipe that sets the flag, and the low half the pipe that waits.
enum class HardEvent : uint8_t {
#define ASCENDLAB_HARD_EVENT(from, to) from##_##to = PIPE_##from << 4 | PIPE_##to,
    ASCENDLAB_HARD_EVENTS(ASCENDLAB_HARD_EVENT) MAX = 0xFF
};
using TEventID = int8_t;
enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };
enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

}  // namespace AscendC

namespace ascendlab {

constexpr pipe_t setter(AscendC::HardEvent event) {
    return static_cast<pipe_t>(static_cast<int>(event) >> 4);
}
constexpr pipe_t waiter(AscendC::HardEvent event) {
    return static_cast<pipe_t>(static_cast<int>(event) & 15);
}

void set_flag(const Call&, pipe_t from, pipe_t to, int64_t id);
void wait_flag(const Call&, pipe_t from, pipe_t to, int64_t id);
void barrier(const Call&, pipe_t);
void hardware_sync_all(const Call&, bool vectors_only);
void software_sync_all(const Call&, const Global&, const Local&, int32_t cores, bool vectors_only);
void cross_core_set(const Call&, int mode, pipe_t, int64_t id);
void cross_core_wait(const Call&, int64_t id, int mode = 0, pipe_t = PIPE_S);
// Null for the whole cache. The next GetValue from that line is taken to be polling a flag.
void refresh_cache(const Call&, const void* line);

}  // namespace ascendlab

inline void set_flag(pipe_t from, pipe_t to, int32_t id, ASCENDLAB_SITE) {
    ascendlab::set_flag({"set_flag", site}, from, to, id);
}
inline void wait_flag(pipe_t from, pipe_t to, int32_t id, ASCENDLAB_SITE) {
    ascendlab::wait_flag({"wait_flag", site}, from, to, id);
}
inline void pipe_barrier(pipe_t pipe, ASCENDLAB_SITE) { ascendlab::barrier({"pipe_barrier", site}, pipe); }

namespace AscendC {

template <HardEvent Event>
void SetFlag(int32_t id, ASCENDLAB_SITE) {
    ascendlab::set_flag({"SetFlag", site}, ascendlab::setter(Event), ascendlab::waiter(Event), id);
}
template <HardEvent Event>
void WaitFlag(int32_t id, ASCENDLAB_SITE) {
    ascendlab::wait_flag({"WaitFlag", site}, ascendlab::setter(Event), ascendlab::waiter(Event), id);
}
template <pipe_t Pipe>
void PipeBarrier(ASCENDLAB_SITE) {
    ascendlab::barrier({"PipeBarrier", site}, Pipe);
}
template <MemDsbT>
void DataSyncBarrier(ASCENDLAB_SITE) {
    ascendlab::barrier({"DataSyncBarrier", site}, PIPE_ALL);
}

template <pipe_t From, pipe_t To>
struct TQueSync {
    void SetFlag(TEventID id, ASCENDLAB_SITE) {
        ascendlab::set_flag({"TQueSync::SetFlag", site}, From, To, id);
    }
    void WaitFlag(TEventID id, ASCENDLAB_SITE) {
        ascendlab::wait_flag({"TQueSync::WaitFlag", site}, From, To, id);
    }
};

template <bool VectorsOnly = true>
void SyncAll(ASCENDLAB_SITE) {
    ascendlab::hardware_sync_all({"SyncAll", site}, VectorsOnly);
}
template <bool VectorsOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t usedCores = 0,
             ASCENDLAB_SITE) {
    ascendlab::software_sync_all({"SyncAll", site}, gm.view(), ub.view(), usedCores, VectorsOnly);
}
template <uint8_t Mode, pipe_t Pipe>
void CrossCoreSetFlag(uint16_t id, ASCENDLAB_SITE) {
    ascendlab::cross_core_set({"CrossCoreSetFlag", site}, Mode, Pipe, id);
}
template <uint8_t Mode = 0, pipe_t Pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id, ASCENDLAB_SITE) {
    ascendlab::cross_core_wait({"CrossCoreWaitFlag", site}, id, Mode, Pipe);
}

template <typename T, CacheLine Extent, DcciDst = DcciDst::CACHELINE_ALL>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor, ASCENDLAB_SITE) {
    ascendlab::refresh_cache({"DataCacheCleanAndInvalid", site},
                             Extent == CacheLine::SINGLE_CACHE_LINE ? tensor.view().address : nullptr);
}
template <typename T, CacheLine, DcciDst>
void DataCacheCleanAndInvalid(const LocalTensor<T>&) {}

}  // namespace AscendC
