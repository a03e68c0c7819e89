#pragma once

#include <cstddef>
#include <vector>

namespace gert {

class ContinuousVector {
public:
    ContinuousVector(const void* data = nullptr, size_t size = 0) : size_(size), data_(data) {}
    size_t GetSize() const { return size_; }
    size_t GetCapacity() const { return size_; }
    const void* GetData() const { return data_; }

private:
    size_t size_;
    const void* data_;
};

template <typename T>
class TypedContinuousVector : public ContinuousVector {
public:
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

}  // namespace gert
