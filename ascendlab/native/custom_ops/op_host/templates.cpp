// Template tiling keys: what ASCENDC_TPL_ARGS_DECL and ASCENDC_TPL_SEL declare, and the key itself.
#include "ascendc/host_api/tiling/template_argument.h"
#include "call.h"

namespace ascendlab::op_host {
namespace {

constexpr uint64_t kMostValues = 1 << 16;

struct Template {
    const char* type;
    TemplateParameters parameters;
    std::vector<TemplateParameters> selections;
};

std::deque<Template>& Templates() {
    static std::deque<Template> all;
    return all;
}

std::string DescribeParameters(const TemplateParameters& parameters) {
    return json_list(parameters, [](const TemplateParameter& parameter) {
        return Json()
            .text("name", parameter.name)
            .text("kind", parameter.kind)
            .number("bits", parameter.bits)
            .raw("values", json_integers(parameter.values))
            .object();
    });
}

}  // namespace

std::vector<uint64_t> ListUintValues(const std::vector<uint64_t>& written) {
    std::vector<uint64_t> values;
    size_t next = 1;
    if (written.at(0) != ASCENDC_TPL_UI_LIST) {
        for (uint64_t ranges = written.at(next++); ranges > 0; --ranges, next += 2) {
            for (uint64_t value = written.at(next); value <= written.at(next + 1); ++value) {
                if (values.size() == kMostValues) throw std::length_error("a UINT has over 65536 values");
                values.push_back(value);
            }
        }
    }
    if (written[0] != ASCENDC_TPL_UI_RANGE)
        values.insert(values.end(), written.begin() + next, written.end());
    return values;
}

const TemplateParameters& DeclareTemplate(const char* type, const TemplateParameters& parameters) {
    return Templates().emplace_back(Template{type, parameters, {}}).parameters;
}

bool SelectTemplates(const TemplateParameters& declared, const std::vector<TemplateParameters>& selections) {
    for (Template& entry : Templates()) {
        if (&entry.parameters == &declared) entry.selections = selections;
    }
    return true;
}

// A UINT is stored as its position among the declared values, anything else as itself.
uint64_t EncodeTilingKey(const TemplateParameters& declared, const std::vector<uint64_t>& arguments) {
    uint64_t key = 0;
    uint32_t shift = 0;
    for (size_t i = 0; i < std::min(declared.size(), arguments.size()); shift += declared[i++].bits) {
        uint64_t code = arguments[i];
        if (std::strcmp(declared[i].kind, "uint") == 0) {
            const auto& values = declared[i].values;
            code = static_cast<uint64_t>(std::find(values.begin(), values.end(), code) - values.begin());
            if (code == values.size()) {
                ReplyWithStack("undeclared_argument",
                               Json().text("name", declared[i].name).number("value", arguments[i]));
                return INVALID_TILING_KEY;
            }
        }
        if (shift + declared[i].bits > 64) return INVALID_TILING_KEY;
        key |= code << shift;
    }
    return key;
}

void DescribeTemplates() {
    for (const Template& entry : Templates()) {
        Reply("template", Json()
                              .text("type", entry.type)
                              .raw("parameters", DescribeParameters(entry.parameters))
                              .raw("selections", json_list(entry.selections, DescribeParameters)));
    }
}

}  // namespace ascendlab::op_host
