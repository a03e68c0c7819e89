// An operator's prototype. These classes only record what the constructor says; the build reads it back
// and checks it.
#pragma once

#include <deque>

#include "register/op_impl_registry.h"

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class DependScope : uint32_t { ALL, TILING };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE };
enum class FormatCheckOption : uint32_t { DEFAULT, STRICT };

}  // namespace ops

namespace ascendlab {
class Json;
}

namespace ascendlab::op_host {

// One declaration (an input, an attribute, a chip): its name, its line, and its settings as JSON text.
class Declaration {
public:
    Declaration(const char* name, const char* file, int line);

    const std::string& AscendlabName() const { return name_; }
    ascendlab::Json AscendlabMembers() const;

protected:
    void Set(const char* key, int64_t value);
    void Set(const char* key, double value);
    void Set(const char* key, const char* value);
    void SetList(const char* key, const std::vector<int64_t>& values);
    void SetList(const char* key, const std::vector<double>& values);

private:
    std::string name_;
    std::map<std::string, std::string> settings_;
};

// Naming a declaration again continues it.
template <typename T>
T& Declare(std::deque<T>& all, const char* name, const char* file, int line) {
    for (T& earlier : all) {
        if (earlier.AscendlabName() == name) return earlier;
    }
    return all.emplace_back(name, file, line);
}

}  // namespace ascendlab::op_host

#define ASCENDLAB_DECLARED_HERE const char *file = __builtin_FILE(), int line = __builtin_LINE()

namespace ops {

class OpParamDef : public ascendlab::op_host::Declaration {
public:
    using Declaration::Declaration;

    OpParamDef& ParamType(Option option);
    OpParamDef& DataType(std::vector<ge::DataType> types);
    OpParamDef& DataTypeList(std::vector<ge::DataType> types);
    OpParamDef& Format(std::vector<ge::Format> formats);
    OpParamDef& FormatList(std::vector<ge::Format> formats);
    OpParamDef& UnknownShapeFormat(std::vector<ge::Format> formats);
    OpParamDef& ValueDepend(Option option, DependScope scope = DependScope::ALL);
    OpParamDef& AutoContiguous();
    OpParamDef& IgnoreContiguous();
    OpParamDef& Scalar();
    OpParamDef& ScalarList();
    OpParamDef& To(ge::DataType type);
    OpParamDef& To(const char* input);
    OpParamDef& InitValue(uint64_t value);
    OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL);
    OpParamDef& OutputShapeDependOnCompute();
    OpParamDef& Version(uint32_t version);
    OpParamDef& Comment(const char*) { return *this; }
};

class OpAttrDef : public ascendlab::op_host::Declaration {
public:
    using Declaration::Declaration;

    OpAttrDef& AttrType(Option option);
    OpAttrDef& Bool();
    OpAttrDef& Bool(bool value);
    OpAttrDef& Int();
    OpAttrDef& Int(int64_t value);
    OpAttrDef& Float();
    OpAttrDef& Float(float value);
    OpAttrDef& String();
    OpAttrDef& String(const char* value);
    OpAttrDef& ListBool();
    OpAttrDef& ListBool(std::vector<bool> values);
    OpAttrDef& ListInt();
    OpAttrDef& ListInt(std::vector<int64_t> values);
    OpAttrDef& ListFloat();
    OpAttrDef& ListFloat(std::vector<float> values);
    OpAttrDef& ListListInt(std::vector<std::vector<int64_t>> values = {});
    OpAttrDef& Version(uint32_t version);
    OpAttrDef& Comment(const char*) { return *this; }
};

// Inputs and outputs, of an operator or of its variant for one chip.
class OpParameters : public ascendlab::op_host::Declaration {
public:
    using Declaration::Declaration;

    OpParamDef& Input(const char* name, ASCENDLAB_DECLARED_HERE);
    OpParamDef& Output(const char* name, ASCENDLAB_DECLARED_HERE);
    ascendlab::Json AscendlabMembers() const;

private:
    std::deque<OpParamDef> inputs_;
    std::deque<OpParamDef> outputs_;
};

class OpAICoreConfig : public OpParameters {
public:
    explicit OpAICoreConfig(const char* soc = "", ASCENDLAB_DECLARED_HERE) : OpParameters(soc, file, line) {}

    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value);

    // These steer the graph compiler, which a single operator's call does not use.
    OpAICoreConfig& DynamicCompileStaticFlag(bool) { return *this; }
    OpAICoreConfig& DynamicFormatFlag(bool) { return *this; }
    OpAICoreConfig& DynamicRankSupportFlag(bool) { return *this; }
    OpAICoreConfig& DynamicShapeSupportFlag(bool) { return *this; }
    OpAICoreConfig& NeedCheckSupportFlag(bool) { return *this; }
    OpAICoreConfig& PrecisionReduceFlag(bool) { return *this; }

private:
    friend class OpAICoreDef;
};

class OpAICoreDef {
public:
    explicit OpAICoreDef(const char* type) : type_(type) {}

    OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function);
    OpAICoreDef& AddConfig(const char* soc, ASCENDLAB_DECLARED_HERE);
    OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config, ASCENDLAB_DECLARED_HERE);

private:
    friend class OpDef;
    std::string type_;
    std::vector<OpAICoreConfig> configs_;
};

class OpAICPUDef : public ascendlab::op_host::Declaration {
public:
    using Declaration::Declaration;

    OpAICPUDef& ExtendCfgInfo(const char* key, const char* value);
    OpAICPUDef& Engine(const char* value) { return ExtendCfgInfo("opInfo.engine", value); }
    OpAICPUDef& ComputeCost(const char* value) { return ExtendCfgInfo("opInfo.computeCost", value); }
    OpAICPUDef& OpKernelLib(const char* value) { return ExtendCfgInfo("opInfo.opKernelLib", value); }
    OpAICPUDef& KernelSo(const char* value) { return ExtendCfgInfo("opInfo.kernelSo", value); }
    OpAICPUDef& FunctionName(const char* value) { return ExtendCfgInfo("opInfo.functionName", value); }
    OpAICPUDef& FlagPartial(bool on) { return ExtendCfgInfo("opInfo.flagPartial", on ? "True" : "False"); }
    OpAICPUDef& FlagAsync(bool on) { return ExtendCfgInfo("opInfo.flagAsync", on ? "True" : "False"); }
    OpAICPUDef& UserDefined(bool on) { return ExtendCfgInfo("opInfo.userDefined", on ? "True" : "False"); }
};

class OpDef : public OpParameters {
public:
    explicit OpDef(const char* type, ASCENDLAB_DECLARED_HERE);
    OpDef(const OpDef&) = delete;
    ~OpDef();

    OpAttrDef& Attr(const char* name, ASCENDLAB_DECLARED_HERE);
    OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function);
    OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function);
    OpDef& FormatMatchMode(FormatCheckOption option);
    OpAICoreDef& AICore() { return core_; }
    OpAICPUDef& AICPU(ASCENDLAB_DECLARED_HERE);

    ascendlab::Json AscendlabMembers() const;

private:
    std::deque<OpAttrDef> attributes_;
    OpAICoreDef core_;
    std::deque<OpAICPUDef> cpu_;
};

}  // namespace ops
