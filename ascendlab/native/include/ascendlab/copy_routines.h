// Routines made of copies: filling global memory, and copying a slice of a tensor of several dimensions.
#pragma once

#include "ascendlab/copies.h"

namespace AscendC {

// In elements; axis 0 is the innermost. Only there does `burstLen` count, in blocks. `stride` is a gap.
struct SliceInfo {
    SliceInfo() {}
    SliceInfo(uint32_t start, uint32_t end, uint32_t gap, uint32_t burst, uint32_t size = 0)
        : startIndex(start), endIndex(end), stride(gap), burstLen(burst), shapeValue(size) {}
    uint32_t startIndex = 0;
    uint32_t endIndex = 31;
    uint32_t stride = 0;
    uint32_t burstLen = 32;
    uint32_t shapeValue = 0;
};

}  // namespace AscendC

namespace ascendlab {

void fill_global(const Call&, const Global&, uint64_t count, uint64_t bits);
void copy_slice(const Call&, const Local&, const AscendC::SliceInfo*, const Global&,
                const AscendC::SliceInfo*, uint32_t dims, bool inwards);
// The part of a memory that TPipe has not handed out.
Local spare_memory(const Call&, AscendC::TPosition);

}  // namespace ascendlab

namespace AscendC {

template <typename T>
void InitOutput(const GlobalTensor<T>& dst, uint64_t count, T value = 0, ASCENDLAB_SITE) {
    fill_global({"InitOutput", site}, dst.view(), count, ascendlab::bits_of(value));
}
#define ASCENDLAB_FILL_GLOBAL(Name)                                               \
    template <typename T>                                                         \
    void Name(GlobalTensor<T>& dst, uint64_t count, T value, ASCENDLAB_SITE) {    \
        fill_global({#Name, site}, dst.view(), count, ascendlab::bits_of(value)); \
    }
ASCENDLAB_FILL_GLOBAL(InitGlobalMemory)
ASCENDLAB_FILL_GLOBAL(Fill)

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo* dstSlices,
              const SliceInfo* srcSlices, uint32_t dims = 1, ASCENDLAB_SITE) {
    copy_slice({"DataCopy", site}, dst.view(), dstSlices, src.view(), srcSlices, dims, true);
}
template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo* dstSlices,
              const SliceInfo* srcSlices, uint32_t dims = 1, ASCENDLAB_SITE) {
    copy_slice({"DataCopy", site}, src.view(), srcSlices, dst.view(), dstSlices, dims, false);
}

template <typename T, TPosition Position>
bool PopStackBuffer(LocalTensor<T>& tensor, ASCENDLAB_SITE) {
    tensor = LocalTensor<T>(ascendlab::spare_memory({"PopStackBuffer", site}, Position));
    return true;
}

}  // namespace AscendC
