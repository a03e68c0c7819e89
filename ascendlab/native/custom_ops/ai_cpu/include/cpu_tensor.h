#pragma once

#include "cpu_tensor_shape.h"

namespace aicpu {

class Tensor {
public:
    void* GetData() const { return data_; }
    void SetData(void* data) { data_ = data; }
    uint64_t GetDataSize() const { return bytes_; }
    void SetDataSize(uint64_t bytes) { bytes_ = bytes; }
    DataType GetDataType() const { return type_; }
    void SetDataType(DataType type) { type_ = type; }
    std::shared_ptr<TensorShape> GetTensorShape() const { return shape_; }
    bool SetTensorShape(const TensorShape* shape) { return shape != nullptr && (*shape_ = *shape, true); }
    int64_t NumElements() const { return shape_->NumElements(); }
    int64_t CalcDataSizeByShape() const { return NumElements() * GetSizeByDataType(type_); }

private:
    void* data_ = nullptr;
    uint64_t bytes_ = 0;
    DataType type_ = DT_UNDEFINED;
    std::shared_ptr<TensorShape> shape_ = std::make_shared<TensorShape>();
};

}  // namespace aicpu
