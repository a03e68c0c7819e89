// The little JSON that our C++ writes for Python.
#pragma once

#include <cmath>
#include <cstdio>
#include <string>
#include <string_view>

namespace ascendlab {

inline std::string hex_digits(const void* data, size_t size) {
    std::string digits;
    for (const unsigned char byte : std::string_view(static_cast<const char*>(data), size))
        digits += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    return digits;
}

inline std::string json_text(std::string_view text) {
    std::string result = "\"";
    for (const char c : text) {
        if (static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\')
            result += "\\u00" + hex_digits(&c, 1);
        else
            result += c;
    }
    return result + '"';
}

// With Python's names for what JSON lacks.
inline std::string json_real(double value) {
    if (std::isnan(value)) return "NaN";
    if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
    char text[32];
    std::snprintf(text, sizeof text, "%.17e", value);
    return text;
}

// A comma-separated run of values or members, closed by `list` or `object`.
class Json {
public:
    Json& item(const std::string& json) {
        if (!text_.empty() && !json.empty()) text_ += ',';
        text_ += json;
        return *this;
    }
    Json& extend(const Json& other) { return item(other.text_); }
    Json& raw(std::string_view key, const std::string& json) { return item(json_text(key) + ':' + json); }
    Json& text(std::string_view key, std::string_view value) { return raw(key, json_text(value)); }
    template <typename Integer>
    Json& number(std::string_view key, Integer value) {
        return raw(key, std::to_string(+value));
    }
    std::string list() const { return '[' + text_ + ']'; }
    std::string object() const { return '{' + text_ + '}'; }

private:
    std::string text_;
};

template <typename Items, typename ToJson>
std::string json_list(const Items& items, ToJson to_json) {
    Json all;
    for (const auto& item : items) all.item(to_json(item));
    return all.list();
}

template <typename Items>
std::string json_integers(const Items& items) {
    return json_list(items, [](auto item) { return std::to_string(item); });
}

}  // namespace ascendlab
