// Cooperative groups: a block, a tile of a warp, or the lanes that are running together.
#pragma once

#include "ascendlab/simt/together.h"

namespace ascendlab::simt {

inline uint32_t nth_lane(uint32_t lanes, uint32_t rank) {
    while (rank-- > 0) lanes &= lanes - 1;
    return __builtin_ctz(lanes);
}

}  // namespace ascendlab::simt

namespace cooperative_groups {

class thread_group {
public:
    // Some lanes of a warp, which are the group `rank` of the `groups` in their parent. No lanes are the
    // block.
    explicit thread_group(uint32_t lanes = 0, uint32_t rank = 0, uint32_t groups = 1)
        : lanes_(lanes), rank_(rank), groups_(groups) {}

    __simt_callee__ unsigned long long size() const {
        return lanes_ != 0 ? __builtin_popcount(lanes_) : blockDim.x * blockDim.y * blockDim.z;
    }
    __simt_callee__ unsigned long long num_threads() const { return size(); }
    __simt_callee__ unsigned long long thread_rank() const {
        return lanes_ != 0 ? __builtin_popcount(lanes_ & lanemask_lt()) : ascendlab::simt::thread_rank();
    }
    __simt_callee__ void sync(ASCENDLAB_SITE) const {
        lanes_ != 0 ? void(ascendlab::simt::ballot({"sync", site}, true))
                    : ascendlab::simt::barrier({"sync", site});
    }

    // The part of it that has the calling thread, when it is cut into parts of `count`.
    thread_group part(uint32_t count, ascendlab::Site site) const {
        ascendlab::simt::check_tile_size({"tiled_partition", site}, count);
        const uint32_t rank = thread_rank() / count;
        uint32_t left = lanes_ != 0 ? lanes_ : ~0U, lanes = 0;
        for (uint32_t i = 0, first = rank * count % warpSize; i < first + count && left != 0;
             ++i, left &= left - 1)
            lanes |= i >= first ? left & -left : 0;
        return thread_group(lanes, rank, (size() + count - 1) / count);
    }

protected:
    uint32_t lanes_, rank_, groups_;
};

class thread_block : public thread_group {
public:
    __simt_callee__ static void sync(ASCENDLAB_SITE) { ascendlab::simt::barrier({"sync", site}); }
    __simt_callee__ static unsigned thread_rank() { return ascendlab::simt::thread_rank(); }
    __simt_callee__ static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    __simt_callee__ static unsigned num_threads() { return size(); }
    __simt_callee__ static dim3 group_index() { return blockIdx; }
    __simt_callee__ static dim3 thread_index() { return threadIdx; }
    __simt_callee__ static dim3 dim_threads() { return blockDim; }
    __simt_callee__ static dim3 group_dim() { return blockDim; }
};

class coalesced_group : public thread_group {
public:
    explicit coalesced_group(const thread_group& lanes) : thread_group(lanes) {}

    __simt_callee__ unsigned long long meta_group_rank() const { return rank_; }
    __simt_callee__ unsigned long long meta_group_size() const { return groups_; }

    template <typename T>
    __simt_callee__ T shfl(T var, int src_rank, ASCENDLAB_SITE) const {
        return from_rank({"shfl", site}, var, uint32_t(src_rank) % size());
    }
    template <typename T>
    __simt_callee__ T shfl_up(T var, unsigned delta, ASCENDLAB_SITE) const {
        return from_rank({"shfl_up", site}, var, thread_rank() - delta);
    }
    template <typename T>
    __simt_callee__ T shfl_down(T var, unsigned delta, ASCENDLAB_SITE) const {
        return from_rank({"shfl_down", site}, var, thread_rank() + delta);
    }
    __simt_callee__ int any(int predicate, ASCENDLAB_SITE) const {
        return voting({"any", site}, predicate) != 0;
    }
    __simt_callee__ int all(int predicate, ASCENDLAB_SITE) const {
        return voting({"all", site}, !predicate) == 0;
    }
    __simt_callee__ unsigned ballot(int predicate, ASCENDLAB_SITE) const {
        const uint32_t lanes = voting({"ballot", site}, predicate);
        uint32_t by_rank = 0;
        for (uint32_t left = lanes_, rank = 0; left != 0; left &= left - 1, ++rank)
            by_rank |= uint32_t((lanes & left & -left) != 0) << rank;
        return by_rank;
    }

    coalesced_group those_that_agree(bool predicate, ascendlab::Site site) const {
        const uint32_t lanes = voting({"binary_partition", site}, predicate);
        return coalesced_group(thread_group(predicate ? lanes : lanes_ & ~lanes, predicate, 2));
    }

protected:
    uint32_t voting(const ascendlab::Call& call, bool predicate) const {
        return ascendlab::simt::ballot(call, predicate) & lanes_;
    }
    // A rank outside the group stands for the thread's own.
    template <typename T>
    T from_rank(const ascendlab::Call& call, T value, unsigned long long rank) const {
        namespace simt = ascendlab::simt;
        const uint32_t lane = rank < size() ? simt::nth_lane(lanes_, rank) : laneid();
        return simt::from_bits<T>(simt::from_lane(call, ascendlab::bits_of(value), lane));
    }
};

template <unsigned Size, typename Parent = void>
class thread_block_tile : public coalesced_group {
    static_assert(Size > 0 && Size <= warpSize && (Size & (Size - 1)) == 0,
                  "a tile has 1, 2, 4, 8, 16 or 32 threads");

public:
    explicit thread_block_tile(const thread_group& lanes) : coalesced_group(lanes) {}
    template <typename Other>
    thread_block_tile(const thread_block_tile<Size, Other>& other) : coalesced_group(other) {}

    __simt_callee__ static constexpr unsigned long long size() { return Size; }
    __simt_callee__ static constexpr unsigned long long num_threads() { return Size; }
    template <typename T>
    __simt_callee__ T shfl_xor(T var, unsigned lane_mask, ASCENDLAB_SITE) const {
        return from_rank({"shfl_xor", site}, var, thread_rank() ^ lane_mask);
    }
};

__simt_callee__ inline thread_block this_thread_block() { return thread_block(); }
__simt_callee__ inline coalesced_group coalesced_threads(ASCENDLAB_SITE) {
    return coalesced_group(thread_group(ascendlab::simt::ballot({"coalesced_threads", site}, true)));
}
template <unsigned Size, typename Parent>
__simt_callee__ thread_block_tile<Size, Parent> tiled_partition(const Parent& parent, ASCENDLAB_SITE) {
    return thread_block_tile<Size, Parent>(parent.part(Size, site));
}
__simt_callee__ inline thread_group tiled_partition(const thread_group& parent, unsigned tilesz,
                                                    ASCENDLAB_SITE) {
    return parent.part(tilesz, site);
}
__simt_callee__ inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned tilesz,
                                                       ASCENDLAB_SITE) {
    return coalesced_group(parent.part(tilesz, site));
}
__simt_callee__ inline coalesced_group binary_partition(const coalesced_group& g, bool pred, ASCENDLAB_SITE) {
    return g.those_that_agree(pred, site);
}

}  // namespace cooperative_groups
