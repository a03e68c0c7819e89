// A call that a unit test makes up, for an operator's tiling or shape inference.
#pragma once

#include "any_value.h"
#include "ascendlab/site.h"
#include "register/op_impl_registry.h"

namespace ascendlab::unit_tests {

// The names of the members are the vendor's, which tests may set.
struct FakedCall {
    struct TensorDescription {
        TensorDescription(const gert::StorageShape& shape, ge::DataType dtype, ge::Format format,
                          bool isConst = false, void* constValue = nullptr)
            : shape_(shape), dtype_(dtype), format_(format), isConst_(isConst), constValue_(constValue) {}
        gert::StorageShape shape_;
        ge::DataType dtype_;
        ge::Format format_;
        bool isConst_;
        void* constValue_;
    };
    struct OpAttr {
        OpAttr(const std::string& name, const AnyValue& value) : attrName_(name), attr_(value) {}
        std::string attrName_;
        AnyValue attr_;
    };
    using Tensors = std::vector<TensorDescription>;
    using Attributes = std::vector<OpAttr>;
    using Counts = std::vector<uint32_t>;

    std::string opName_;
    Tensors inputTensorDesc_ = {};
    Tensors outputTensorDesc_ = {};
    Attributes attrs_ = {};
    // How many tensors each declared input or output has. Empty means one each.
    Counts inputInstanceNum_ = {};
    Counts outputInstanceNum_ = {};
};

// Every context answers for this call from now on. If it cannot be made, the test fails.
bool Enter(const FakedCall&, Site);

}  // namespace ascendlab::unit_tests
