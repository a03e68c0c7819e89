#pragma once

#include <cstring>

#include "graph/ge_error_codes.h"

namespace gert {

// The bytes that the kernel gets as its last argument.
class TilingData {
public:
    TilingData(void* data, size_t capacity) : data_(static_cast<char*>(data)), capacity_(capacity) {}
    TilingData(const TilingData&) = delete;

    size_t GetCapacity() const { return capacity_; }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }
    void* GetData() { return data_; }
    const void* GetData() const { return data_; }

    void* Expand(size_t bytes) {
        if (size_ > capacity_ || bytes > capacity_ - size_) return nullptr;
        size_ += bytes;
        return data_ + size_ - bytes;
    }
    template <typename T>
    ge::graphStatus Append(const T* values, size_t count) {
        void* place = Expand(sizeof(T) * count);
        if (place == nullptr) return ge::GRAPH_FAILED;
        std::memcpy(place, values, sizeof(T) * count);
        return ge::GRAPH_SUCCESS;
    }
    template <typename T>
    ge::graphStatus Append(const T& value) {
        return Append(&value, 1);
    }

private:
    char* data_;
    size_t capacity_;
    size_t size_ = 0;
};

}  // namespace gert
