#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"

namespace gert {

class InferShapeContext : public ExtendedKernelContext {
public:
    const Shape* GetInputShape(size_t index) const { return ShapeOf(GetInputTensor(index)); }
    const Shape* GetDynamicInputShape(size_t declared, size_t item) const {
        return ShapeOf(GetDynamicInputTensor(declared, item));
    }
    const Shape* GetOptionalInputShape(size_t declared) const { return GetDynamicInputShape(declared, 0); }
    const Shape* GetRequiredInputShape(size_t declared) const { return GetDynamicInputShape(declared, 0); }

    Shape* GetOutputShape(size_t index) {
        Tensor* output = Output(index);
        return output ? &output->GetShape().MutableOriginShape() : nullptr;
    }

private:
    static const Shape* ShapeOf(const Tensor* tensor) { return tensor ? &tensor->GetOriginShape() : nullptr; }
};

}  // namespace gert
