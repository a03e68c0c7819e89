// What one call gives a kernel.
#pragma once

#include <map>

#include "cpu_attr_value.h"

namespace aicpu {

class NodeDef {
public:
    std::string GetOpType() const { return type_; }
    void SetOpType(const std::string& type) { type_ = type; }
    std::shared_ptr<Tensor> AddInputs();
    std::shared_ptr<Tensor> AddOutputs();
    std::shared_ptr<Tensor> MutableInputs(int32_t index) const;
    std::shared_ptr<Tensor> MutableOutputs(int32_t index) const;
    bool AddAttrs(const std::string& name, const AttrValue* attribute);

private:
    friend class CpuKernelContext;
    std::string type_;
    std::vector<std::shared_ptr<Tensor>> inputs_;
    std::vector<std::shared_ptr<Tensor>> outputs_;
    std::map<std::string, std::shared_ptr<AttrValue>> attributes_;
};

class CpuKernelContext {
public:
    explicit CpuKernelContext(DeviceType type);
    CpuKernelContext(const CpuKernelContext&) = delete;
    ~CpuKernelContext();
    uint32_t Init(NodeDef* node);

    // Each gives nullptr when the call has no such thing.
    Tensor* Input(uint32_t index) const;
    Tensor* Output(uint32_t index) const;
    AttrValue* GetAttr(std::string name) const;

    uint32_t GetInputsSize() const { return static_cast<uint32_t>(node_.inputs_.size()); }
    uint32_t GetOutputsSize() const { return static_cast<uint32_t>(node_.outputs_.size()); }
    std::string GetOpType() const { return node_.type_; }

private:
    NodeDef node_;
};

}  // namespace aicpu
