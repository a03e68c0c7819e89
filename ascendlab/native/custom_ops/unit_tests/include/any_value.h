// The value of an attribute in a unit test.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace ascendlab::unit_tests {

class AnyValue {
public:
    template <typename T>
    static AnyValue CreateFrom(const T& value) {
        return AnyValue(value);
    }

    std::string kind;
    std::string bytes;
    size_t count = 1;

private:
    explicit AnyValue(bool value) : kind("bool") { Append(value); }
    explicit AnyValue(int64_t value) : kind("int") { Append(value); }
    explicit AnyValue(float value) : kind("float") { Append(value); }
    explicit AnyValue(const std::string& value) : kind("string"), bytes(value) {}
    explicit AnyValue(const char* value) : AnyValue(std::string(value)) {}
    explicit AnyValue(const std::vector<std::vector<int64_t>>&) : kind("list_list_int") {}
    template <typename T>
    explicit AnyValue(const std::vector<T>& values)
        : kind("list_" + AnyValue(T()).kind), count(values.size()) {
        for (const T value : values) Append(value);
    }

    template <typename T>
    void Append(T value) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
};

}  // namespace ascendlab::unit_tests

// Each of the vendor's repositories has it in a namespace of its own.
namespace Ops {
namespace Math {
using ascendlab::unit_tests::AnyValue;
}
namespace Cv {
using ascendlab::unit_tests::AnyValue;
}
namespace NN {
using ascendlab::unit_tests::AnyValue;
}
namespace Transformer {
using ascendlab::unit_tests::AnyValue;
}
}  // namespace Ops
