// EXEC_NPU_CMD: both phases of an aclnn operator, on PyTorch's tensors and its current stream.
// This is ascendlab's, and not the vendor's header.
#pragma once

#include <aclnn/acl_meta.h>

#include "core.h"

namespace ascendlab {

// Makes the C argument for each of PyTorch's, and destroys them all when it goes.
class AclnnArguments {
public:
    aclTensor* operator()(const at::Tensor& tensor) { return kept(describe(tensor), aclDestroyTensor); }
    aclTensorList* operator()(at::TensorList tensors) {
        std::vector<const aclTensor*> members;
        for (const at::Tensor& tensor : tensors) members.push_back(describe(tensor));
        return kept(aclCreateTensorList(members.data(), members.size()), aclDestroyTensorList);
    }
    aclScalar* operator()(const at::Scalar& scalar) {
        const at::Tensor value = at::scalar_to_tensor(scalar);
        return kept(aclCreateScalar(value.data_ptr(), (*this)(value.scalar_type())), aclDestroyScalar);
    }
    aclIntArray* operator()(at::IntArrayRef values) {
        return kept(aclCreateIntArray(values.data(), values.size()), aclDestroyIntArray);
    }
    aclFloatArray* operator()(at::ArrayRef<double> values) {
        const std::vector<float> narrow(values.begin(), values.end());
        return kept(aclCreateFloatArray(narrow.data(), narrow.size()), aclDestroyFloatArray);
    }
    aclBoolArray* operator()(at::ArrayRef<bool> values) {
        return kept(aclCreateBoolArray(values.data(), values.size()), aclDestroyBoolArray);
    }
    aclDataType operator()(at::ScalarType type) {
        return aclDataType(ask_device("data_type", reinterpret_cast<int64_t>(c10::toString(type))));
    }
    template <class Value>
    auto operator()(const std::optional<Value>& value) -> decltype((*this)(*value)) {
        return value ? (*this)(*value) : nullptr;
    }
    aclIntArray* operator()(at::OptionalIntArrayRef values) { return values ? (*this)(*values) : nullptr; }
    aclIntArray* operator()(const std::vector<int64_t>& values) { return (*this)(at::IntArrayRef(values)); }
    const char* operator()(const std::string& text) { return text.c_str(); }
    // As in the vendor's, a number keeps its C++ type, which must be that of the operator's parameter.
    template <class Plain, class = std::enable_if_t<std::is_scalar_v<Plain>>>
    Plain operator()(Plain value) {
        return value;
    }

private:
    template <class Handle>
    Handle* kept(Handle* handle, aclnnStatus (*destroy)(const Handle*)) {
        if (handle != nullptr) made_.emplace_back(handle, destroy);
        return handle;
    }
    aclTensor* describe(const at::Tensor& tensor) {
        if (!tensor.defined()) return nullptr;
        const bool is_number = tensor.is_cpu() && tensor.dim() == 0;
        const at::Tensor& held = held_.emplace_back(is_number ? tensor.to(c10_npu::device_at(0)) : tensor);
        torch_npu::utils::torch_check_npu(held);
        const int64_t stored = held.storage().nbytes() / held.itemsize();
        return aclCreateTensor(held.sizes().data(), held.dim(), (*this)(held.scalar_type()),
                               held.strides().data(), held.storage_offset(), ACL_FORMAT_ND, &stored, 1,
                               held.storage().mutable_data());
    }

    std::vector<at::Tensor> held_;
    std::vector<std::shared_ptr<const void>> made_;
};

template <class... Arguments>
void run_aclnn(const std::string& name, const Arguments&... arguments) {
    const auto find = [](const std::string& function) {
        return ask_device("find_function", reinterpret_cast<int64_t>(function.c_str()));
    };
    AclnnArguments convert;
    using Plan = aclnnStatus (*)(decltype(convert(arguments))..., uint64_t*, aclOpExecutor**);
    using Run = aclnnStatus (*)(void*, uint64_t, aclOpExecutor*, aclrtStream);
    const auto plan = reinterpret_cast<Plan>(find(name + "GetWorkspaceSize"));
    const auto run = reinterpret_cast<Run>(find(name));
    const aclrtStream stream = c10_npu::getCurrentNPUStream();
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    NPU_CHECK_ERROR(plan(convert(arguments)..., &size, &executor));
    const at::Tensor workspace = at_npu::native::OpPreparation::unsafe_empty_workspace(size);
    NPU_CHECK_ERROR(run(workspace.data_ptr(), size, executor, stream));
}

}  // namespace ascendlab

#define EXEC_NPU_CMD_EXT(name, ...) ::ascendlab::run_aclnn(#name, __VA_ARGS__)
#define EXEC_NPU_CMD EXEC_NPU_CMD_EXT
