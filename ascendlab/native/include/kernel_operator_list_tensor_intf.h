// How a kernel reads a dynamic input or output, whose address leads to a table of 64-bit words: the table's
// offset of the addresses in bytes; for each tensor its rank and index in one word, then its dims; the
// addresses.
#pragma once

#include "kernel_operator.h"

namespace AscendC {

template <typename T>
class TensorDesc {
public:
    // A device copies the dims to this array; so does GetDesc.
    void SetShapeAddr(uint64_t* dims) { copy_ = dims; }
    uint64_t GetDim() { return header_[0] & UINT32_MAX; }
    uint64_t GetIndex() { return header_[0] >> 32; }
    uint64_t GetShape(uint32_t axis) { return header_[1 + axis]; }
    __gm__ T* GetDataPtr() { return data_; }

    GlobalTensor<T> GetDataObj() {
        uint64_t elements = 1;
        for (uint32_t axis = 0; axis < GetDim(); ++axis) elements *= GetShape(axis);
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, elements);
        return tensor;
    }

private:
    friend class ListTensorDesc;
    const uint64_t* header_ = nullptr;
    uint64_t* copy_ = nullptr;
    __gm__ T* data_ = nullptr;
};

class ListTensorDesc {
public:
    ListTensorDesc() = default;
    ListTensorDesc(__gm__ void* table, uint32_t = UINT32_MAX, uint32_t = UINT32_MAX) { Init(table); }
    void Init(__gm__ void* table, uint32_t = UINT32_MAX, uint32_t = UINT32_MAX) {
        words_ = static_cast<const uint64_t*>(table);
    }

    uint32_t GetSize() {
        uint32_t count = 0;
        for (const uint64_t* header = words_ + 1; header < Addresses(); header = Next(header)) ++count;
        return count;
    }

    template <typename T>
    __gm__ T* GetDataPtr(uint32_t index) {
        return index < GetSize() ? reinterpret_cast<__gm__ T*>(Addresses()[index]) : nullptr;
    }

    template <typename T>
    void GetDesc(TensorDesc<T>& desc, uint32_t index) {
        desc.data_ = GetDataPtr<T>(index);
        desc.header_ = index < GetSize() ? words_ + 1 : nullptr;
        for (uint32_t skipped = 0; skipped < index; ++skipped) desc.header_ = Next(desc.header_);
        for (uint32_t axis = 0; desc.copy_ && axis < desc.GetDim(); ++axis)
            desc.copy_[axis] = desc.GetShape(axis);
    }

private:
    static const uint64_t* Next(const uint64_t* header) { return header + 1 + (*header & UINT32_MAX); }
    const uint64_t* Addresses() const { return words_ + words_[0] / sizeof(uint64_t); }

    const uint64_t* words_ = nullptr;
};

}  // namespace AscendC
