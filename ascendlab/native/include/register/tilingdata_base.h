// Tiling data declared with macros. The host gets a class with set_ and get_ methods. The build reads
// each class's list of fields, and writes a plain struct of the same layout for the kernel.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "securec.h"

namespace optiling {
class TilingDef;
}

namespace ascendlab::op_host {

struct TilingField {
    const char* name;
    const char* type;  // nullptr for a nested tiling class
    size_t itemBytes;
    size_t count;   // 0 unless it is an array
    size_t offset;  // in the saved bytes
    size_t member;  // in the host object
};

struct TilingRegistration {
    const char* key;  // the operator's type, with "_<tiling key>" after it for one key's own class
    std::shared_ptr<optiling::TilingDef> (*create)();
};

inline std::vector<TilingRegistration>& TilingRegistrations() {
    static std::vector<TilingRegistration> all;
    return all;
}

// Set in a tiling function's process, which explains the mistakes made with these classes.
struct TilingWatcher {
    void (*saved)(const optiling::TilingDef& tiling, size_t room) = nullptr;
    void (*changedAfterSave)(const char* field) = nullptr;
};
inline TilingWatcher& TheTilingWatcher() {
    static TilingWatcher watcher;
    return watcher;
}

template <typename T>
const char* KernelTypeName() {
    static_assert(std::is_arithmetic<T>::value || std::is_enum<T>::value,
                  "a tiling field holds a number; use TILING_DATA_FIELD_DEF_ARR or _STRUCT for more");
    constexpr const char* integers[2][4] = {{"uint8_t", "uint16_t", "uint32_t", "uint64_t"},
                                            {"int8_t", "int16_t", "int32_t", "int64_t"}};
    if (std::is_same<T, bool>::value) return "bool";
    if (std::is_floating_point<T>::value) return sizeof(T) == 4 ? "float" : "double";
    return integers[std::is_signed<T>::value][__builtin_ctz(sizeof(T))];
}

}  // namespace ascendlab::op_host

namespace optiling {

class TilingDef {
public:
    // A field is aligned to its own size; a nested class, and the whole, to 8 bytes.
    size_t GetDataSize() const { return RoundUp(end_, 8); }
    const char* GetTilingClassName() const { return name_; }

    // From now on the fields live in `buffer`, so there is nothing to save.
    void SetDataPtr(void* buffer) {
        bound_ = static_cast<char*>(buffer);
        for (const auto& field : fields_) {
            if (field.type == nullptr)
                const_cast<TilingDef&>(AscendlabNested(field)).SetDataPtr(bound_ + field.offset);
        }
    }

    void SaveToBuffer(void* buffer, size_t room) {
        if (const auto tell = ascendlab::op_host::TheTilingWatcher().saved) tell(*this, room);
        if (GetDataSize() > room || buffer == bound_) return;
        std::memset(buffer, 0, GetDataSize());
        Write(static_cast<char*>(buffer));
        saved_ = true;
    }

    // Takes every field from the plain struct of the same layout. The class must nest no other.
    void AscendlabLoad(const void* plain) {
        for (const auto& field : fields_) {
            AscendlabSet(field.name, reinterpret_cast<char*>(this) + field.member,
                         static_cast<const char*>(plain) + field.offset, Bytes(field));
        }
    }

    const std::vector<ascendlab::op_host::TilingField>& AscendlabFields() const { return fields_; }
    const char* AscendlabFile() const { return file_; }
    const TilingDef& AscendlabNested(const ascendlab::op_host::TilingField& field) const {
        return *reinterpret_cast<const TilingDef*>(reinterpret_cast<const char*>(this) + field.member);
    }

protected:
    TilingDef(const char* name, const char* file) : name_(name), file_(file) {}

    // Each macro calls one of these while the object is built, in the order of the fields.
    template <typename T>
    bool AscendlabDeclare(const char* name, const T* member, size_t count) {
        return Append({name, ascendlab::op_host::KernelTypeName<T>(), sizeof(T), count, 0, 0}, member,
                      sizeof(T));
    }
    bool AscendlabNest(const char* name, const TilingDef* member) {
        return Append({name, nullptr, member->GetDataSize(), 0, 0, 0}, member, 8);
    }

    void AscendlabSet(const char* name, void* member, const void* value, size_t bytes) {
        const auto tell = ascendlab::op_host::TheTilingWatcher().changedAfterSave;
        if (saved_ && tell && std::memcmp(member, value, bytes) != 0) tell(name);
        std::memmove(AscendlabPlace(member), value, bytes);
    }

    template <typename T>
    T* AscendlabPlace(T* member) const {
        const size_t at =
            static_cast<const char*>(static_cast<const void*>(member)) - reinterpret_cast<const char*>(this);
        for (size_t i = 0; bound_ != nullptr && i < fields_.size(); ++i) {
            if (fields_[i].member == at)
                return static_cast<T*>(static_cast<void*>(bound_ + fields_[i].offset));
        }
        return member;
    }

private:
    static size_t RoundUp(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

    bool Append(ascendlab::op_host::TilingField field, const void* member, size_t alignment) {
        field.offset = RoundUp(end_, alignment);
        field.member = static_cast<size_t>(static_cast<const char*>(member) - reinterpret_cast<char*>(this));
        end_ = field.offset + Bytes(field);
        fields_.push_back(field);
        return true;
    }

    static size_t Bytes(const ascendlab::op_host::TilingField& field) {
        return field.itemBytes * (field.count ? field.count : 1);
    }

    void Write(char* buffer) const {
        for (const auto& field : fields_) {
            if (field.type == nullptr) {
                AscendlabNested(field).Write(buffer + field.offset);
            } else {
                std::memcpy(buffer + field.offset,
                            AscendlabPlace(reinterpret_cast<const char*>(this) + field.member), Bytes(field));
            }
        }
    }

    const char* name_;
    const char* file_;
    std::vector<ascendlab::op_host::TilingField> fields_;
    size_t end_ = 0;
    bool saved_ = false;
    char* bound_ = nullptr;
};

}  // namespace optiling

// clang-format off
#define BEGIN_TILING_DATA_DEF(Name)                                                  \
    class Name : public ::optiling::TilingDef {                                      \
    public:                                                                          \
        Name() : ::optiling::TilingDef(#Name, __FILE__) {}

#define TILING_DATA_FIELD_DEF(Type, name)                                            \
    public:                                                                          \
        void set_##name(Type value) { AscendlabSet(#name, &name##_, &value, sizeof(Type)); } \
        Type get_##name() const { return *AscendlabPlace(&name##_); }                \
    private:                                                                         \
        Type name##_{};                                                              \
        bool name##_declared_ = AscendlabDeclare(#name, &name##_, 0);

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                 \
    public:                                                                          \
        void set_##name(const Type* values) { AscendlabSet(#name, name##_, values, sizeof(name##_)); } \
        Type* get_##name() { return AscendlabPlace(name##_); }                       \
    private:                                                                         \
        Type name##_[count]{};                                                       \
        bool name##_declared_ = AscendlabDeclare(#name, name##_, count);

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name)                                     \
    public:                                                                          \
        Type name;                                                                   \
    private:                                                                         \
        bool name##_declared_ = AscendlabNest(#name, &name);

#define END_TILING_DATA_DEF };

#define REGISTER_TILING_DATA_CLASS(Op, Name)                                         \
    [[maybe_unused]] static const bool ascendlabRegistered##Op##Name =               \
        (::ascendlab::op_host::TilingRegistrations().push_back(                      \
             {#Op, []() -> std::shared_ptr<::optiling::TilingDef> { return std::make_shared<Name>(); }}), \
         true);
// clang-format on
