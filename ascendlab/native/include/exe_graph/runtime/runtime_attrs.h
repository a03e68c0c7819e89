#pragma once

#include <cstdint>
#include <type_traits>

#include "exe_graph/runtime/continuous_vector.h"

namespace gert {

// An operator's attributes, by their position in the OpDef. A getter returns nullptr past the last one.
class RuntimeAttrs {
public:
    template <typename T>
    const T* GetAttrPointer(size_t index) const {
        return static_cast<const T*>(Read(index, KindOf<T>()));
    }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
    }
    const TypedContinuousVector<float>* GetListFloat(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<float>>(index);
    }
    size_t GetAttrNum() const;

private:
    template <typename T>
    static constexpr const char* KindOf() {
        if (std::is_same_v<T, bool>) return "bool";
        if (std::is_same_v<T, char>) return "string";
        if (std::is_same_v<T, float>) return "float";
        if (std::is_same_v<T, double>) return "double";
        if (std::is_integral_v<T> || std::is_enum_v<T>) return "int";
        if (std::is_same_v<T, TypedContinuousVector<int64_t>>) return "list_int";
        if (std::is_same_v<T, TypedContinuousVector<float>>) return "list_float";
        return "";
    }

    // Nothing converts the value: reading it as another kind is reported, and gives its raw bytes.
    const void* Read(size_t index, const char* kind) const;
};

}  // namespace gert
