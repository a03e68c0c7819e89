// How a unit test finds the functions that an operator registered.
#pragma once

#include "register/op_impl_registry.h"

namespace gert {

class OpImplSpaceRegistryV2 {
public:
    struct Functions {
        OpImplRegisterV2::InferShapeKernelFunc infer_shape;
        OpImplRegisterV2::InferDataTypeKernelFunc infer_datatype;
        OpImplRegisterV2::TilingKernelFunc tiling;
        OpImplRegisterV2::TilingParseFunc tiling_parse;
    };

    const Functions* GetOpImpl(const char* type) {
        const ascendlab::op_host::Callbacks& found = ascendlab::op_host::CallbacksOf(type);
        if (!found.inferShape && !found.inferDataType && !found.tiling) return nullptr;
        return &(asked_[type] = {found.inferShape, found.inferDataType, found.tiling, found.tilingParse});
    }

private:
    std::map<std::string, Functions> asked_;
};

class DefaultOpImplSpaceRegistryV2 {
public:
    static DefaultOpImplSpaceRegistryV2& GetInstance() {
        static DefaultOpImplSpaceRegistryV2 only;
        return only;
    }
    std::shared_ptr<OpImplSpaceRegistryV2> GetSpaceRegistry() const { return registry_; }

private:
    std::shared_ptr<OpImplSpaceRegistryV2> registry_ = std::make_shared<OpImplSpaceRegistryV2>();
};

}  // namespace gert
