// Registers an operator's host callbacks by its type, apart from any OpDef.
#pragma once

// Projects lean on the standard headers that CANN's own bring in.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "exe_graph/runtime/infer_datatype_context.h"
#include "exe_graph/runtime/infer_shape_context.h"
#include "exe_graph/runtime/tiling_context.h"
#include "securec.h"

namespace ascendlab::op_host {

struct Callbacks {
    ge::graphStatus (*inferShape)(gert::InferShapeContext*) = nullptr;
    ge::graphStatus (*inferDataType)(gert::InferDataTypeContext*) = nullptr;
    ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
    ge::graphStatus (*tilingParse)(gert::TilingParseContext*) = nullptr;
    void* (*newCompileInfo)() = nullptr;
};

Callbacks& CallbacksOf(const char* type);
// As CallbacksOf, and it tells the build, which refuses two files that set the same one.
Callbacks& Registering(const char* type, const char* setter, const char* file, int line);

}  // namespace ascendlab::op_host

namespace gert {

enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };
class InferShapeRangeContext;

class OpImplRegisterV2 {
public:
    using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
    using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
    using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
    using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);

    explicit OpImplRegisterV2(const char* type, const char* file = __builtin_FILE(),
                              int line = __builtin_LINE())
        : type_(type), file_(file), line_(line) {}

    OpImplRegisterV2& InferShape(InferShapeKernelFunc function) {
        Setting("InferShape").inferShape = function;
        return *this;
    }
    OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc function) {
        Setting("InferDataType").inferDataType = function;
        return *this;
    }
    OpImplRegisterV2& Tiling(TilingKernelFunc function, size_t = 0) {
        Setting("Tiling").tiling = function;
        return *this;
    }
    template <typename CompileInfo>
    OpImplRegisterV2& TilingParse(TilingParseFunc function) {
        Setting("TilingParse").tilingParse = function;
        ascendlab::op_host::CallbacksOf(type_).newCompileInfo = []() -> void* { return new CompileInfo(); };
        return *this;
    }

    // These tell graph mode which inputs to fetch. A single operator's call goes by ValueDepend alone.
    OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t>) { return *this; }
    OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t>,
                                                 std::initializer_list<TilingPlacement> = {}) {
        return *this;
    }

private:
    ascendlab::op_host::Callbacks& Setting(const char* setter) const {
        return ascendlab::op_host::Registering(type_, setter, file_, line_);
    }

    const char* type_;
    const char* file_;
    int line_;
};

}  // namespace gert

#define ASCENDLAB_REGISTER_CALLBACKS(what, type) \
    [[maybe_unused]] static gert::OpImplRegisterV2 ascendlab##what##type = gert::OpImplRegisterV2(#type)
#define IMPL_OP(type) ASCENDLAB_REGISTER_CALLBACKS(Callbacks, type)
#define IMPL_OP_INFERSHAPE(type) ASCENDLAB_REGISTER_CALLBACKS(Inference, type)
#define IMPL_OP_OPTILING(type) ASCENDLAB_REGISTER_CALLBACKS(Tiling, type)
