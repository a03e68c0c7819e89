// The little JSON that the library writes for Python.
#pragma once

#include <cstdint>
#include <string>

namespace ascendlab {

inline std::string quoted(const char* text) {
    std::string result = "\"";
    for (; *text != 0; ++text) {
        if (*text == '"' || *text == '\\') result += '\\';
        result += static_cast<unsigned char>(*text) < ' ' ? ' ' : *text;
    }
    return result + '"';
}

// A comma-separated run of values or members, closed by `list` or `object`.
class Json {
public:
    Json& item(const std::string& json) {
        text_ += text_.empty() ? json : ',' + json;
        return *this;
    }
    Json& raw(const char* key, const std::string& json) { return item(quoted(key) + ':' + json); }
    Json& text(const char* key, const char* value) { return raw(key, quoted(value)); }
    Json& number(const char* key, int64_t value) { return raw(key, std::to_string(value)); }
    std::string list() const { return '[' + text_ + ']'; }
    std::string object() const { return '{' + text_ + '}'; }

private:
    std::string text_;
};

}  // namespace ascendlab
