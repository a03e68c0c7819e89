// Ways for particular cores to wait for each other through global memory.
#pragma once

#include "ascendlab/sync.h"

namespace ascendlab {

// A one-place mailbox, named by its block of `workspace`: a set waits until it is empty, a wait until full.
void pass_token(const Call&, const Global& workspace, int64_t slot, bool sets);
void wait_for_previous_block(const Call&, const Global& workspace);
void notify_next_block(const Call&, const Global& workspace);
void group_arrive(const Call&, const void* workspace);
void group_wait(const Call&, const void* workspace, uint32_t arrivals);

// A word that other cores may be polling. A read sees all that the word's last writer had waited for.
uint64_t read_shared_word(const Call&, const Global&);
void write_shared_word(const Call&, const Global&, uint64_t bits);

template <typename T>
Global global_at(const __gm__ T* address) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(const_cast<T*>(address));
    return tensor.view();
}

}  // namespace ascendlab

namespace AscendC {

#define ASCENDLAB_TOKEN(Name, sets)                                                                 \
    template <bool VectorsOnly = true>                                                              \
    void Name(const GlobalTensor<int32_t>& gm, [[maybe_unused]] const LocalTensor<int32_t>& ub,     \
              int32_t block, int32_t id, ASCENDLAB_SITE) {                                          \
        pass_token({#Name, site}, gm.view(), block_num * (VectorsOnly ? 1 : 2) * id + block, sets); \
    }
ASCENDLAB_TOKEN(IBSet, true)
ASCENDLAB_TOKEN(IBWait, false)

// The emulator keeps the order itself, so the workspace needs no first value.
inline void InitDetermineComputeWorkspace([[maybe_unused]] GlobalTensor<int32_t>& gm,
                                          [[maybe_unused]] LocalTensor<int32_t>& ub, ASCENDLAB_SITE) {
    ascendlab::barrier({"InitDetermineComputeWorkspace", site}, PIPE_ALL);
}
inline void WaitPreBlock(GlobalTensor<int32_t>& gm, [[maybe_unused]] LocalTensor<int32_t>& ub,
                         ASCENDLAB_SITE) {
    wait_for_previous_block({"WaitPreBlock", site}, gm.view());
}
inline void NotifyNextBlock(GlobalTensor<int32_t>& gm, [[maybe_unused]] LocalTensor<int32_t>& ub,
                            ASCENDLAB_SITE) {
    notify_next_block({"NotifyNextBlock", site}, gm.view());
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };
template <PipeMode>
class GroupBarrier {
public:
    GroupBarrier(GM_ADDR workspace, uint32_t arrivals, uint32_t waiters)
        : workspace_(workspace), arrivals_(arrivals), waiters_(waiters) {}
    void Arrive([[maybe_unused]] uint32_t index, ASCENDLAB_SITE) {
        ascendlab::group_arrive({"Arrive", site}, workspace_);
    }
    void Wait([[maybe_unused]] uint32_t index, ASCENDLAB_SITE) {
        ascendlab::group_wait({"Wait", site}, workspace_, arrivals_);
    }
    uint64_t GetWorkspaceLen() { return (arrivals_ > waiters_ ? arrivals_ : waiters_) * 512ULL; }

private:
    GM_ADDR workspace_;
    uint32_t arrivals_, waiters_;
};

template <typename T>
T ReadGmByPassDCache(__gm__ T* address, ASCENDLAB_SITE) {
    return static_cast<T>(read_shared_word({"ReadGmByPassDCache", site}, ascendlab::global_at(address)));
}
template <typename T>
void WriteGmByPassDCache(__gm__ T* address, T value, ASCENDLAB_SITE) {
    write_shared_word({"WriteGmByPassDCache", site}, ascendlab::global_at(address),
                      ascendlab::bits_of(value));
}

// These let kernels overlap inside a fused SuperKernel. In a launch of its own a device ignores them too.
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX, bool = false>
void SetNextTaskStart() {}
template <bool = false>
void WaitPreTaskEnd() {}

}  // namespace AscendC
