// Copies between global memory and a core's own memories.
#pragma once

#include "ascendlab/tensors.h"
#include "ascendlab/wide.h"

namespace ascendlab {

// The first value that was too large for the field that it was given to.
struct Overflow {
    template <typename Field>
    Field keep(const char* name, int64_t given) {
        if (field == nullptr && given != static_cast<Field>(given))
            *this = {name, given, static_cast<Field>(~0ULL)};
        return static_cast<Field>(given);
    }
    const char* field = nullptr;
    int64_t value = 0;
    int64_t most = 0;
};

// A gap has 64 bits and a sign on the Ascend 950, and so in the library. Elsewhere its high half stays 0.
#if ASCENDLAB_RUNS_VECTOR_FUNCTIONS || !defined(ASCENDLAB_ARCH)
using CopyGap = int64_t;
#define ASCENDLAB_COPY_GAP(name) int64_t name = 0
#else
using CopyGap = uint32_t;
#define ASCENDLAB_COPY_GAP(name)  \
    alignas(8) uint32_t name = 0; \
    uint32_t name##High = 0
#endif

}  // namespace ascendlab

namespace AscendC {

// Lengths and gaps are in 32-byte blocks for DataCopy; DataCopyPad reads them as DataCopyExtParams.
struct DataCopyParams {
    DataCopyParams() {}
    DataCopyParams(ascendlab::Wide<uint16_t> count, ascendlab::Wide<uint16_t> length,
                   ascendlab::Wide<uint16_t> sourceGap, ascendlab::Wide<uint16_t> destinationGap) {
        blockCount = overflow.keep<uint16_t>("blockCount", count);
        blockLen = overflow.keep<uint16_t>("blockLen", length);
        srcStride = overflow.keep<uint16_t>("srcStride", sourceGap);
        dstStride = overflow.keep<uint16_t>("dstStride", destinationGap);
    }
    uint16_t blockCount = 1;
    uint16_t blockLen = 0;
    union {
        uint16_t srcGap = 0;
        uint16_t srcStride;
    };
    union {
        uint16_t dstGap = 0;
        uint16_t dstStride;
    };
    ascendlab::Overflow overflow;
};

// blockLen is in bytes. A stride is a gap: in bytes on the GM side, and in blocks on the UB side.
struct DataCopyExtParams {
    DataCopyExtParams() {}
    DataCopyExtParams(ascendlab::Wide<uint16_t> count, uint32_t length, ascendlab::CopyGap sourceGap,
                      ascendlab::CopyGap destinationGap, uint32_t reserved)
        : blockLen(length), srcStride(sourceGap), dstStride(destinationGap), rsv(reserved) {
        blockCount = overflow.keep<uint16_t>("blockCount", count);
    }
    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    ASCENDLAB_COPY_GAP(srcStride);
    ASCENDLAB_COPY_GAP(dstStride);
    uint32_t rsv = 0;
    ascendlab::Overflow overflow;
};

template <typename T>
struct DataCopyPadExtParams {
    DataCopyPadExtParams() {}
    DataCopyPadExtParams(bool pad, uint8_t left, uint8_t right, T value)
        : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}
    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    T paddingValue{};
};

// Not an alias, because kernels write `struct DataCopyPadParams`.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

}  // namespace AscendC

namespace ascendlab {

struct Padding {
    bool is_pad;
    uint8_t left;
    uint8_t right;
    uint64_t value;
    bool compact = false;  // The bursts follow each other in UB, and only the last is padded.
};

enum class Atomic : uint8_t { None, Add, Max, Min };

// Count forms take elements; the others take DataCopyParams.
void copy_count(const Call&, const Local& dst, const Global& src, uint32_t count, uint32_t element_bits);
void copy_count(const Call&, const Global& dst, const Local& src, uint32_t count, uint32_t element_bits);
void copy_count(const Call&, const Local& dst, const Local& src, uint32_t count, uint32_t element_bits);
void copy_blocks(const Call&, const Local& dst, const Global& src, const AscendC::DataCopyParams&);
void copy_blocks(const Call&, const Global& dst, const Local& src, const AscendC::DataCopyParams&);
void copy_blocks(const Call&, const Local& dst, const Local& src, const AscendC::DataCopyParams&);
void copy_padded(const Call&, const Local& dst, const Global& src, const AscendC::DataCopyExtParams&,
                 const Padding&);
void copy_padded(const Call&, const Global& dst, const Local& src, const AscendC::DataCopyExtParams&,
                 bool compact = false);
void set_pad_value(const Call&, uint64_t bits);
void set_atomic(const Call&, Atomic, DType);
void set_atomic_type(const Call&, DType);

inline AscendC::DataCopyExtParams extended(const AscendC::DataCopyParams& params) {
    AscendC::DataCopyExtParams wide(params.blockCount, params.blockLen, params.srcStride, params.dstStride,
                                    0);
    wide.overflow = params.overflow;
    return wide;
}

template <typename T>
Padding padding_of(const AscendC::DataCopyPadExtParams<T>& pad) {
    return {pad.isPad, pad.leftPadding, pad.rightPadding, bits_of(pad.paddingValue)};
}

}  // namespace ascendlab

namespace AscendC {

#define ASCENDLAB_DATA_COPY(To, From)                                                                   \
    template <typename T>                                                                               \
    void DataCopy(const To<T>& dst, const From<T>& src, uint32_t count, ASCENDLAB_SITE) {               \
        ascendlab::copy_count({"DataCopy", site}, dst.view(), src.view(), count, ascendlab::kBits<T>);  \
    }                                                                                                   \
    template <typename T>                                                                               \
    void DataCopy(const To<T>& dst, const From<T>& src, const DataCopyParams& params, ASCENDLAB_SITE) { \
        ascendlab::copy_blocks({"DataCopy", site}, dst.view(), src.view(), params);                     \
    }
ASCENDLAB_DATA_COPY(LocalTensor, GlobalTensor)
ASCENDLAB_DATA_COPY(GlobalTensor, LocalTensor)
ASCENDLAB_DATA_COPY(LocalTensor, LocalTensor)

template <typename T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                 const DataCopyPadExtParams<T>& pad, ASCENDLAB_SITE) {
    ascendlab::copy_padded({"DataCopyPad", site}, dst.view(), src.view(), params, ascendlab::padding_of(pad));
}
template <typename T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                 const DataCopyPadParams& pad, ASCENDLAB_SITE) {
    ascendlab::copy_padded({"DataCopyPad", site}, dst.view(), src.view(), ascendlab::extended(params),
                           ascendlab::padding_of(pad));
}
template <typename T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params,
                 ASCENDLAB_SITE) {
    ascendlab::copy_padded({"DataCopyPad", site}, dst.view(), src.view(), params);
}
template <typename T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
                 ASCENDLAB_SITE) {
    ascendlab::copy_padded({"DataCopyPad", site}, dst.view(), src.view(), ascendlab::extended(params));
}
template <typename T, TPosition = TPosition::MAX>
void SetPadValue(T value, ASCENDLAB_SITE) {
    ascendlab::set_pad_value({"SetPadValue", site}, ascendlab::bits_of(value));
}

template <typename T>
void SetAtomicAdd(ASCENDLAB_SITE) {
    ascendlab::set_atomic({"SetAtomicAdd", site}, ascendlab::Atomic::Add, ascendlab::dtype_of<T>());
}
template <typename T>
void SetAtomicMax(ASCENDLAB_SITE) {
    ascendlab::set_atomic({"SetAtomicMax", site}, ascendlab::Atomic::Max, ascendlab::dtype_of<T>());
}
template <typename T>
void SetAtomicMin(ASCENDLAB_SITE) {
    ascendlab::set_atomic({"SetAtomicMin", site}, ascendlab::Atomic::Min, ascendlab::dtype_of<T>());
}
template <typename T>
void SetAtomicType(ASCENDLAB_SITE) {
    ascendlab::set_atomic_type({"SetAtomicType", site}, ascendlab::dtype_of<T>());
}
inline void SetAtomicNone(ASCENDLAB_SITE) {
    ascendlab::set_atomic({"SetAtomicNone", site}, ascendlab::Atomic::None, ascendlab::DType::Other);
}
inline void DisableDmaAtomic(ASCENDLAB_SITE) { SetAtomicNone(site); }

}  // namespace AscendC
