#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"

namespace gert {

class InferDataTypeContext : public ExtendedKernelContext {
public:
    ge::DataType GetInputDataType(size_t index) const { return TypeOf(GetInputTensor(index)); }
    ge::DataType GetDynamicInputDataType(size_t declared, size_t item) const {
        return TypeOf(GetDynamicInputTensor(declared, item));
    }
    ge::DataType GetOptionalInputDataType(size_t declared) const {
        return GetDynamicInputDataType(declared, 0);
    }
    ge::DataType GetRequiredInputDataType(size_t declared) const {
        return GetDynamicInputDataType(declared, 0);
    }
    ge::DataType GetOutputDataType(size_t index) const { return TypeOf(Output(index)); }

    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
        Tensor* output = Output(index);
        if (output == nullptr) return ge::GRAPH_FAILED;
        output->SetDataType(type);
        return ge::GRAPH_SUCCESS;
    }

private:
    static ge::DataType TypeOf(const Tensor* tensor) {
        return tensor ? tensor->GetDataType() : ge::DT_UNDEFINED;
    }
};

}  // namespace gert
