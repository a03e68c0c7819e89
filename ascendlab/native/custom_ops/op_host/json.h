// Just enough JSON writing for the replies that Python reads.
#pragma once

#include <cmath>
#include <cstdio>
#include <string>

namespace ascendlab::op_host {

inline std::string Quote(const std::string& text) {
    std::string quoted = "\"";
    for (const char c : text) {
        if (static_cast<unsigned char>(c) < 0x20 || c == '"' || c == '\\') {
            char escape[8];
            std::snprintf(escape, sizeof(escape), "\\u%04x", c);
            quoted += escape;
        } else {
            quoted += c;
        }
    }
    return quoted + '"';
}

inline std::string Real(double value) {
    if (std::isnan(value)) return "NaN";
    if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
    char text[32];
    std::snprintf(text, sizeof(text), "%.17e", value);
    return text;
}

inline std::string Member(const std::string& key, const std::string& json) {
    return Quote(key) + ":" + json + ",";
}

// Wraps members or items that each end in a comma.
inline std::string Enclose(char open, std::string parts, char close) {
    if (!parts.empty()) parts.pop_back();
    return open + parts + close;
}

inline std::string Object(const std::string& members) { return Enclose('{', members, '}'); }

template <typename Items, typename ToJson>
std::string Array(const Items& items, ToJson toJson) {
    std::string parts;
    for (const auto& item : items) parts += toJson(item) + ",";
    return Enclose('[', parts, ']');
}

template <typename Items>
std::string Integers(const Items& items) {
    return Array(items, [](auto item) { return std::to_string(item); });
}

}  // namespace ascendlab::op_host
