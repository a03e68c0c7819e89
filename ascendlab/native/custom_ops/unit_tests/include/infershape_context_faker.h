// What a unit test gives a shape inference function.
#pragma once

#include "faked_call.h"

namespace gert {

class InfershapeContextPara : public ascendlab::unit_tests::FakedCall {
public:
    InfershapeContextPara(const std::string& type, const Tensors& inputs, const Tensors& outputs,
                          const Attributes& attributes, const Counts& inputCounts = {},
                          const Counts& outputCounts = {})
        : FakedCall{type, inputs, outputs, attributes, inputCounts, outputCounts} {}
    InfershapeContextPara(const std::string& type, const Tensors& inputs, const Tensors& outputs,
                          const Counts& inputCounts = {}, const Counts& outputCounts = {})
        : FakedCall{type, inputs, outputs, {}, inputCounts, outputCounts} {}
};

// For a test that calls the function itself. One call is current at a time: the one built last.
template <typename Context>
class ContextHolder {
public:
    ContextHolder(const ascendlab::unit_tests::FakedCall& call, ascendlab::Site site) {
        ascendlab::unit_tests::Enter(call, site);
    }
    Context* GetContext() { return &context_; }

private:
    Context context_;
};

class InferShapeContextFaker {
    using Self = InferShapeContextFaker;
    using Call = ascendlab::unit_tests::FakedCall;

public:
    Self& SetOpType(const std::string& type) { return call_.opName_ = type, *this; }
    Self& NodeIoNum(size_t inputs, size_t outputs) {
        return IrInstanceNum(Call::Counts(inputs, 1), Call::Counts(outputs, 1));
    }
    Self& IrInstanceNum(const Call::Counts& inputs, const Call::Counts& outputs) {
        call_.inputInstanceNum_ = inputs;
        call_.outputInstanceNum_ = outputs;
        size_t count = 0;
        for (const uint32_t instances : outputs) count += instances;
        if (count > 0) At(call_.outputTensorDesc_, count - 1);
        return *this;
    }
    Self& NodeInputTd(int32_t index, ge::DataType dtype, ge::Format, ge::Format storage) {
        return Describe(At(call_.inputTensorDesc_, index), dtype, storage);
    }
    Self& NodeOutputTd(int32_t index, ge::DataType dtype, ge::Format, ge::Format storage) {
        return Describe(At(call_.outputTensorDesc_, index), dtype, storage);
    }
    template <typename T>
    Self& Attr(const std::string& name, const T& value) {
        return call_.attrs_.emplace_back(name, ascendlab::unit_tests::AnyValue::CreateFrom(value)), *this;
    }
    // Tests pass the addresses of shapes here, since CANN's Tensor begins with its shape.
    Self& InputTensors(const std::vector<Tensor*>& tensors) {
        for (size_t i = 0; i < tensors.size(); ++i) {
            At(call_.inputTensorDesc_, i).shape_ = *reinterpret_cast<const StorageShape*>(tensors[i]);
        }
        return *this;
    }
    Self& OutputShapes(const std::vector<StorageShape*>& shapes) {
        if (!shapes.empty()) At(call_.outputTensorDesc_, shapes.size() - 1);
        return *this;
    }
    ContextHolder<InferShapeContext> Build(ASCENDLAB_SITE) const { return {call_, site}; }

private:
    static Call::TensorDescription& At(Call::Tensors& tensors, size_t index) {
        if (index >= tensors.size()) tensors.resize(index + 1, {{}, ge::DT_FLOAT, ge::FORMAT_ND});
        return tensors[index];
    }
    Self& Describe(Call::TensorDescription& tensor, ge::DataType dtype, ge::Format format) {
        return tensor.dtype_ = dtype, tensor.format_ = format, *this;
    }

    Call call_;
};

}  // namespace gert
