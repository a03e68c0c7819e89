// What every host callback can ask about the call.
//
// GetInputXxx(i) counts the tensors that were passed, so an absent optional input shifts those after it.
// The Optional, Required and Dynamic forms count the inputs of the OpDef.
#pragma once

#include "exe_graph/runtime/runtime_attrs.h"
#include "exe_graph/runtime/tensor.h"

namespace gert {

class AnchorInstanceInfo {
public:
    AnchorInstanceInfo(size_t start, size_t count) : start_(start), count_(count) {}
    size_t GetInstanceStart() const { return start_; }
    size_t GetInstanceNum() const { return count_; }

private:
    size_t start_;
    size_t count_;
};

class ExtendedKernelContext {
public:
    const Tensor* GetInputTensor(size_t index) const;
    const Tensor* GetDynamicInputTensor(size_t declared, size_t item) const;
    const Tensor* GetOptionalInputTensor(size_t declared) const { return GetDynamicInputTensor(declared, 0); }
    const Tensor* GetRequiredInputTensor(size_t declared) const { return GetDynamicInputTensor(declared, 0); }

    const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return GetInputTensor(index); }
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return Output(index); }
    const CompileTimeTensorDesc* GetDynamicInputDesc(size_t declared, size_t item) const {
        return GetDynamicInputTensor(declared, item);
    }
    const CompileTimeTensorDesc* GetOptionalInputDesc(size_t declared) const {
        return GetDynamicInputDesc(declared, 0);
    }
    const CompileTimeTensorDesc* GetRequiredInputDesc(size_t declared) const {
        return GetDynamicInputDesc(declared, 0);
    }

    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t declared) const;
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t declared) const;
    size_t GetComputeNodeInputNum() const;
    size_t GetComputeNodeOutputNum() const;

    const RuntimeAttrs* GetAttrs() const { return &attributes_; }
    const char* GetNodeType() const;
    const char* GetNodeName() const { return GetNodeType(); }

protected:
    Tensor* Output(size_t index) const;

private:
    RuntimeAttrs attributes_;
};

}  // namespace gert
