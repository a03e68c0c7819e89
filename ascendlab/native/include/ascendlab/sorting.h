// Sorting, in descending order. A sorted list is made of 8-byte entries: a score, and an index at byte 4.
#pragma once

#include "ascendlab/lanes.h"

namespace AscendC {

constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
    MrgSort4Info() {}
    MrgSort4Info(const uint16_t* lengths, bool suspends, uint16_t valid, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(suspends),
          validBit(valid),
          repeatTimes(repeats) {}
    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
};

template <typename T>
struct MrgSortSrcList {
    MrgSortSrcList() {}
    MrgSortSrcList(const LocalTensor<T>& a, const LocalTensor<T>& b, const LocalTensor<T>& c,
                   const LocalTensor<T>& d)
        : src1(a), src2(b), src3(c), src4(d) {}
    LocalTensor<T> src1, src2, src3, src4;
};

}  // namespace AscendC

namespace ascendlab {

// Sorts each `group` of entries by itself.
void sort(const Call&, const Local& dst, const Local& scores, const Local& indices, uint64_t count,
          uint64_t group);
void merge(const Call&, const Local& dst, const Local (&lists)[4], const AscendC::MrgSort4Info&);
// How many entries the last merge that stopped early took from each list.
const uint16_t* merged_counts(const Call&);
void split_entries(const Call&, const Local& scores, const Local& indices, const Local& entries,
                   uint64_t count);

}  // namespace ascendlab

namespace AscendC {

template <typename T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
            uint32_t repeatTime, ASCENDLAB_SITE) {
    ascendlab::sort({"Sort32", site}, dst.view(), scores.view(), indices.view(), 32ULL * repeatTime, 32);
}
template <typename T, bool isFullSort>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
          [[maybe_unused]] LocalTensor<T>& tmp, uint32_t repeatTime, ASCENDLAB_SITE) {
    const uint64_t count = 32ULL * repeatTime;
    ascendlab::sort({"Sort", site}, dst.view(), scores.view(), indices.view(), count,
                    isFullSort ? count : 32);
}
// The chips that sort such entries take the scores as they are.
template <typename T>
void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, [[maybe_unused]] const LocalTensor<T>& tmp,
            [[maybe_unused]] int32_t repeatTime) {
    concat = src;
}
template <typename T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices, const LocalTensor<T>& sorted,
             uint32_t repeatTime, ASCENDLAB_SITE) {
    split_entries({"Extract", site}, scores.view(), indices.view(), sorted.view(), 32ULL * repeatTime);
}

template <typename T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const MrgSort4Info& params,
             ASCENDLAB_SITE) {
    ascendlab::merge({"MrgSort", site}, dst.view(),
                     {lists.src1.view(), lists.src2.view(), lists.src3.view(), lists.src4.view()}, params);
}
template <typename T, bool stopsEarly = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const uint16_t* lengths,
             uint32_t* taken, uint16_t validBit, int32_t repeatTime, ASCENDLAB_SITE) {
    MrgSort(dst, lists, MrgSort4Info(lengths, stopsEarly, validBit, repeatTime), site);
    for (int i = 0; stopsEarly && i < 4; ++i) taken[i] = ascendlab::merged_counts({"MrgSort", site})[i];
}
inline void GetMrgSortResult(uint16_t& a, uint16_t& b, uint16_t& c, uint16_t& d, ASCENDLAB_SITE) {
    const uint16_t* counts = ascendlab::merged_counts({"GetMrgSortResult", site});
    a = counts[0], b = counts[1], c = counts[2], d = counts[3];
}

template <typename T>
constexpr uint32_t GetSortLen(uint32_t entries) {
    return entries * 8 / sizeof(T);
}
template <typename T>
constexpr uint32_t GetSortOffset(uint32_t entries) {
    return GetSortLen<T>(entries);
}

}  // namespace AscendC
