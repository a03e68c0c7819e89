// An attribute. As on the device, a getter of another type converts nothing and gives 0 or an empty value.
#pragma once

#include <string>

#include "cpu_tensor.h"

namespace aicpu {

#define ASCENDLAB_ATTRIBUTE(Name, Type, kind)                                                                \
    Type Get##Name() const { return Holds(kind) ? Name##s_.front() : Type(); }                               \
    void Set##Name(const Type& value) { kind_ = kind, Name##s_.assign(1, value); }                           \
    std::vector<Type> GetList##Name() const { return Holds("list_" kind) ? Name##s_ : std::vector<Type>(); } \
    void SetList##Name(const std::vector<Type>& values) { kind_ = "list_" kind, Name##s_ = values; }         \
    void AddList##Name(const Type& value) { kind_ = "list_" kind, Name##s_.push_back(value); }               \
    int32_t List##Name##Size() const { return static_cast<int32_t>(GetList##Name().size()); }

class AttrValue {
public:
    explicit AttrValue(const std::string& name = "") : name_(name) {}

    ASCENDLAB_ATTRIBUTE(Int, int64_t, "int")
    ASCENDLAB_ATTRIBUTE(Float, float, "float")
    ASCENDLAB_ATTRIBUTE(Bool, bool, "bool")
    ASCENDLAB_ATTRIBUTE(String, std::string, "string")
    ASCENDLAB_ATTRIBUTE(DataType, DataType, "type")

private:
    bool Holds(const char* kind) const;

    std::string name_;
    std::string kind_;
    std::vector<int64_t> Ints_;
    std::vector<float> Floats_;
    std::vector<bool> Bools_;
    std::vector<std::string> Strings_;
    std::vector<DataType> DataTypes_;
};

#undef ASCENDLAB_ATTRIBUTE

}  // namespace aicpu
