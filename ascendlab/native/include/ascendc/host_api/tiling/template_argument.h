// Template tiling keys. The host packs a kernel's template arguments into the tiling key, lowest bits
// first; the build unpacks the key and compiles that instance of the kernel.
#pragma once

#include <cstdint>

#include "graph/c_types.h"

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_VECTORCORE 9
#define ASCENDC_TPL_MIX_AICORE 10
#define ASCENDC_TPL_MIX_VECTOR_CORE 11

#define ASCENDC_TPL_INPUT(index) (100000000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900000000 + (index))

constexpr uint64_t INVALID_TILING_KEY = UINT64_MAX;

#ifdef ASCENDC_TPL_KERNEL

#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)

#else

#include <vector>

namespace ascendlab::op_host {

struct TemplateParameter {
    const char* name;
    const char* kind;
    uint32_t bits;
    std::vector<uint64_t> values;
};
using TemplateParameters = std::vector<TemplateParameter>;

// Spells out a UINT's values: a mode, then for a range or a mix a count of (first, last) pairs, then
// single values.
std::vector<uint64_t> ListUintValues(const std::vector<uint64_t>& written);

const TemplateParameters& DeclareTemplate(const char* type, const TemplateParameters& parameters);
bool SelectTemplates(const TemplateParameters& declared, const std::vector<TemplateParameters>& selections);
uint64_t EncodeTilingKey(const TemplateParameters& declared, const std::vector<uint64_t>& arguments);

template <typename... T>
std::vector<uint64_t> TemplateValues(T... values) {
    return {static_cast<uint64_t>(values)...};
}

}  // namespace ascendlab::op_host

#define ASCENDLAB_TPL(name, kind, bits, ...)  \
    ::ascendlab::op_host::TemplateParameter { \
        name, kind, bits, { __VA_ARGS__ }     \
    }
#define ASCENDLAB_TPL_UINT(name, bits, ...)                                     \
    ::ascendlab::op_host::TemplateParameter {                                   \
        name, "uint", bits, ::ascendlab::op_host::ListUintValues({__VA_ARGS__}) \
    }

#define ASCENDC_TPL_DATATYPE_DECL(name, ...) ASCENDLAB_TPL(#name, "type", 8, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_DECL(name, ...) ASCENDLAB_TPL(#name, "number", 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) ASCENDLAB_TPL(#name, "number", 8, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) ASCENDLAB_TPL(#name, "number", 8, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) ASCENDLAB_TPL(#name, "number", 1, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) ASCENDLAB_TPL_UINT(#name, bits, __VA_ARGS__)

#define ASCENDC_TPL_DATATYPE_SEL(name, ...) ASCENDLAB_TPL(#name, "type", 0, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_SEL(name, ...) ASCENDLAB_TPL(#name, "number", 0, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_SEL(name, ...) ASCENDLAB_TPL(#name, "number", 0, __VA_ARGS__)
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL(name, ...) ASCENDLAB_TPL(#name, "number", 0, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL(name, ...) ASCENDLAB_TPL(#name, "number", 0, __VA_ARGS__)
#define ASCENDC_TPL_UINT_SEL(name, ...) ASCENDLAB_TPL_UINT(#name, 0, __VA_ARGS__)
#define ASCENDC_TPL_TILING_STRUCT_SEL(name, ...) ASCENDLAB_TPL(#name, "struct", 0, )
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) ASCENDLAB_TPL("", "setting", 0, __VA_ARGS__)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) ASCENDLAB_TPL("", "setting", 0, __VA_ARGS__)

#define ASCENDC_TPL_ARGS_DECL(type, ...) \
    static const auto& ascendlabTemplate = ::ascendlab::op_host::DeclareTemplate(#type, {__VA_ARGS__})
#define ASCENDC_TPL_ARGS_SEL(...) \
    ::ascendlab::op_host::TemplateParameters { __VA_ARGS__ }
#define ASCENDC_TPL_SEL(...)                               \
    [[maybe_unused]] static const bool ascendlabSelected = \
        ::ascendlab::op_host::SelectTemplates(ascendlabTemplate, {__VA_ARGS__})

#define GET_TPL_TILING_KEY(...)                              \
    ::ascendlab::op_host::EncodeTilingKey(ascendlabTemplate, \
                                          ::ascendlab::op_host::TemplateValues(__VA_ARGS__))
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#endif
