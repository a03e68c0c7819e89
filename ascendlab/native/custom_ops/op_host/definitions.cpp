// Records what OpDef constructors declare, and describes it for ascendlab/projects/op_def.py.
#include "call.h"

namespace ascendlab::op_host {
namespace {

using Create = ops::OpDef* (*)(const char*);

std::vector<std::pair<std::string, Create>>& Operators() {
    static std::vector<std::pair<std::string, Create>> all;
    return all;
}

}  // namespace

template <typename Declarations>
static std::string Describe(const Declarations& all) {
    return json_list(all, [](const auto& one) { return one.AscendlabMembers().object(); });
}

Callbacks& CallbacksOf(const char* type) {
    static std::map<std::string, Callbacks> all;
    return all[type];
}

Callbacks& Registering(const char* type, const char* setter, const char* file, int line) {
    Reply("callback",
          Json().text("type", type).text("setter", setter).text("file", file).number("line", line));
    return CallbacksOf(type);
}

bool AddOperator(const char* type, Create create) {
    Operators().emplace_back(type, create);
    return true;
}

void CreateOperator(const std::string& type) {
    for (const auto& [name, create] : Operators()) {
        if (name == type) create(name.c_str());
    }
}

void DescribeOperators() {
    for (const auto& [name, create] : Operators()) {
        Json members = create(name.c_str())->AscendlabMembers();
        Reply("operator", members.raw("has_tiling", CallbacksOf(name.c_str()).tiling ? "true" : "false"));
    }
}

Declaration::Declaration(const char* name, const char* file, int line) : name_(name) {
    Set("name", name);
    Set("file", file);
    Set("line", int64_t{line});
}

void Declaration::Set(const char* key, int64_t value) { settings_[key] = std::to_string(value); }
void Declaration::Set(const char* key, double value) { settings_[key] = json_real(value); }
void Declaration::Set(const char* key, const char* value) { settings_[key] = json_text(value); }
void Declaration::SetList(const char* key, const std::vector<int64_t>& values) {
    settings_[key] = json_integers(values);
}
void Declaration::SetList(const char* key, const std::vector<double>& values) {
    settings_[key] = json_list(values, json_real);
}

Json Declaration::AscendlabMembers() const {
    Json members;
    for (const auto& [key, json] : settings_) members.raw(key, json);
    return members;
}

}  // namespace ascendlab::op_host

namespace ops {

using namespace ascendlab;
using namespace ascendlab::op_host;

template <typename To, typename From>
static std::vector<To> As(const std::vector<From>& values) {
    return std::vector<To>(values.begin(), values.end());
}

// clang-format off
OpParamDef& OpParamDef::ParamType(Option option) { return Set("option", int64_t{option}), *this; }
OpParamDef& OpParamDef::DataType(std::vector<ge::DataType> types) { return SetList("dtypes", As<int64_t>(types)), *this; }
OpParamDef& OpParamDef::DataTypeList(std::vector<ge::DataType> types) { return SetList("dtype_choices", As<int64_t>(types)), *this; }
OpParamDef& OpParamDef::Format(std::vector<ge::Format> formats) { return SetList("formats", As<int64_t>(formats)), *this; }
OpParamDef& OpParamDef::FormatList(std::vector<ge::Format> formats) { return SetList("format_choices", As<int64_t>(formats)), *this; }
OpParamDef& OpParamDef::UnknownShapeFormat(std::vector<ge::Format> formats) { return SetList("unknown_shape_formats", As<int64_t>(formats)), *this; }
OpParamDef& OpParamDef::ValueDepend(Option, DependScope) { return Set("form", "values"), *this; }
OpParamDef& OpParamDef::Scalar() { return Set("form", "scalar"), *this; }
OpParamDef& OpParamDef::ScalarList() { return Set("form", "scalar_list"), *this; }
OpParamDef& OpParamDef::AutoContiguous() { return Set("views", "copied"), *this; }
OpParamDef& OpParamDef::IgnoreContiguous() { return Set("views", "passed"), *this; }
OpParamDef& OpParamDef::To(ge::DataType type) { return Set("to_dtype", int64_t{type}), *this; }
OpParamDef& OpParamDef::To(const char* input) { return Set("to_input", input), *this; }
OpParamDef& OpParamDef::InitValue(uint64_t value) { return Set("init_value", static_cast<int64_t>(value)), *this; }
OpParamDef& OpParamDef::Follow(const char* input, FollowType what) { return Set("follows", input), Set("follow_type", static_cast<int64_t>(what)), *this; }
OpParamDef& OpParamDef::OutputShapeDependOnCompute() { return Set("not_emulated", "OutputShapeDependOnCompute"), *this; }
OpParamDef& OpParamDef::Version(uint32_t version) { return Set("version", int64_t{version}), *this; }

OpAttrDef& OpAttrDef::AttrType(Option option) { return Set("option", int64_t{option}), *this; }
OpAttrDef& OpAttrDef::Version(uint32_t version) { return Set("version", int64_t{version}), *this; }
OpAttrDef& OpAttrDef::Bool() { return Set("kind", "bool"), *this; }
OpAttrDef& OpAttrDef::Int() { return Set("kind", "int"), *this; }
OpAttrDef& OpAttrDef::Float() { return Set("kind", "float"), *this; }
OpAttrDef& OpAttrDef::String() { return Set("kind", "string"), *this; }
OpAttrDef& OpAttrDef::ListBool() { return Set("kind", "list_bool"), *this; }
OpAttrDef& OpAttrDef::ListInt() { return Set("kind", "list_int"), *this; }
OpAttrDef& OpAttrDef::ListFloat() { return Set("kind", "list_float"), *this; }
OpAttrDef& OpAttrDef::ListListInt(std::vector<std::vector<int64_t>>) { return Set("kind", "list_list_int"), *this; }
OpAttrDef& OpAttrDef::Bool(bool value) { return Set("default", int64_t{value}), Bool(); }
OpAttrDef& OpAttrDef::Int(int64_t value) { return Set("default", value), Int(); }
OpAttrDef& OpAttrDef::Float(float value) { return Set("default", double{value}), Float(); }
OpAttrDef& OpAttrDef::String(const char* value) { return Set("default", value ? value : ""), String(); }
OpAttrDef& OpAttrDef::ListBool(std::vector<bool> values) { return SetList("default", As<int64_t>(values)), ListBool(); }
OpAttrDef& OpAttrDef::ListInt(std::vector<int64_t> values) { return SetList("default", values), ListInt(); }
OpAttrDef& OpAttrDef::ListFloat(std::vector<float> values) { return SetList("default", As<double>(values)), ListFloat(); }

OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value) { return Set(key, value), *this; }
OpAICPUDef& OpAICPUDef::ExtendCfgInfo(const char* key, const char* value) { return Set(key, value), *this; }
// clang-format on

OpParamDef& OpParameters::Input(const char* name, const char* file, int line) {
    return Declare(inputs_, name, file, line);
}

OpParamDef& OpParameters::Output(const char* name, const char* file, int line) {
    return Declare(outputs_, name, file, line);
}

Json OpParameters::AscendlabMembers() const {
    return Declaration::AscendlabMembers()
        .raw("inputs", Describe(inputs_))
        .raw("outputs", Describe(outputs_));
}

OpAICoreDef& OpAICoreDef::SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function) {
    CallbacksOf(type_.c_str()).tiling = function;
    return *this;
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const char* file, int line) {
    return AddConfig(soc, OpAICoreConfig(), file, line);
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& config, const char* file,
                                    int line) {
    OpAICoreConfig& added = configs_.emplace_back(config);
    added.Set("name", soc);
    added.Set("file", file);
    added.Set("line", int64_t{line});
    return *this;
}

OpDef::OpDef(const char* type, const char* file, int line) : OpParameters(type, file, line), core_(type) {}
OpDef::~OpDef() = default;

OpAttrDef& OpDef::Attr(const char* name, const char* file, int line) {
    return Declare(attributes_, name, file, line);
}
OpAICPUDef& OpDef::AICPU(const char* file, int line) { return Declare(cpu_, "aicpu", file, line); }

OpDef& OpDef::SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function) {
    CallbacksOf(AscendlabName().c_str()).inferShape = function;
    return *this;
}

OpDef& OpDef::SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function) {
    CallbacksOf(AscendlabName().c_str()).inferDataType = function;
    return *this;
}

OpDef& OpDef::FormatMatchMode(FormatCheckOption option) {
    Set("strict_formats", int64_t{option == FormatCheckOption::STRICT});
    return *this;
}

Json OpDef::AscendlabMembers() const {
    return OpParameters::AscendlabMembers()
        .raw("attributes", Describe(attributes_))
        .raw("ai_core", Describe(core_.configs_))
        .raw("ai_cpu", Describe(cpu_));
}

}  // namespace ops
