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
    static const char* KindOf() {
        if (std::is_same<T, bool>::value) return "bool";
        if (std::is_same<T, char>::value) return "string";
        if (std::is_same<T, float>::value) return "float";
        if (std::is_same<T, double>::value) return "double";
        if (std::is_integral<T>::value || std::is_enum<T>::value) return "int";
        if (std::is_same<T, TypedContinuousVector<int64_t>>::value) return "list_int";
        if (std::is_same<T, TypedContinuousVector<float>>::value) return "list_float";
        return "";
    }

    // Nothing converts the value: reading it as another kind is reported, and gives its raw bytes.
    const void* Read(size_t index, const char* kind) const;
};

}  // namespace gert
