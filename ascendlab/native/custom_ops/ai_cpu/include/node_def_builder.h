// Describes a call, for a kernel's unit test.
#pragma once

#include "cpu_kernel.h"
#include "cpu_kernel_utils.h"
#include "status.h"

namespace aicpu {

class NodeDefBuilder {
public:
    struct InputOutputNode {
        std::string node;
        DataType d_type;
        std::vector<int64_t> dims;
        void* data = nullptr;
        Format format = FORMAT_NCHW;
    };

    static std::shared_ptr<NodeDef> CreateNodeDef() { return CpuKernelUtils::CreateNodeDef(); }
    NodeDefBuilder(NodeDef* node, std::string, std::string type) : node_(node) { node->SetOpType(type); }

    NodeDefBuilder& Input(const InputOutputNode& input) { return Describe(*node_->AddInputs(), input); }
    NodeDefBuilder& Output(const InputOutputNode& output) { return Describe(*node_->AddOutputs(), output); }

#define ASCENDLAB_ATTR(Type, setter)                     \
    NodeDefBuilder& Attr(std::string name, Type value) { \
        AttrValue attribute(name);                       \
        attribute.setter(value);                         \
        return node_->AddAttrs(name, &attribute), *this; \
    }
    ASCENDLAB_ATTR(int32_t, SetInt)
    ASCENDLAB_ATTR(int64_t, SetInt)
    ASCENDLAB_ATTR(double, SetFloat)
    ASCENDLAB_ATTR(bool, SetBool)
    ASCENDLAB_ATTR(DataType, SetDataType)
    ASCENDLAB_ATTR(const std::string&, SetString)
    ASCENDLAB_ATTR(const std::vector<int64_t>&, SetListInt)
    ASCENDLAB_ATTR(const std::vector<float>&, SetListFloat)
    ASCENDLAB_ATTR(const std::vector<bool>&, SetListBool)
    ASCENDLAB_ATTR(const std::vector<std::string>&, SetListString)
#undef ASCENDLAB_ATTR

private:
    NodeDefBuilder& Describe(Tensor& tensor, const InputOutputNode& given) {
        tensor.SetDataType(given.d_type);
        tensor.GetTensorShape()->SetDimSizes(given.dims);
        tensor.GetTensorShape()->SetFormat(given.format);
        tensor.SetData(given.data);
        tensor.SetDataSize(given.data == nullptr ? 0 : static_cast<uint64_t>(tensor.CalcDataSizeByShape()));
        return *this;
    }

    NodeDef* node_;
};

class CpuKernelRegister {
public:
    static CpuKernelRegister Instance() { return {}; }
    uint32_t RunCpuKernel(CpuKernelContext& ctx);
};

}  // namespace aicpu
