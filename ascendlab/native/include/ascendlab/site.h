// Where in the learner's source a call was made.
#pragma once

namespace ascendlab {

class Site {
public:
    // As a default argument this is evaluated at the caller, which gives the caller's line.
    static constexpr Site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
        return Site(file, line);
    }
    const char* file;
    int line;

private:
    constexpr Site(const char* file, int line) : file(file), line(line) {}
};

struct Call {
    const char* name;
    Site site;
};

// Marks words that a fault carries into a finding, so that tools/messages.py lists them for translation.
constexpr const char* translatable(const char* english) { return english; }

// Operators take no default arguments, so their operand's conversion carries the line instead.
template <typename T>
struct Located {
    template <typename U, typename = decltype(static_cast<T>(*static_cast<const U*>(nullptr)))>
    Located(const U& value, Site site = Site::here()) : value(static_cast<T>(value)), site(site) {}
    T value;
    Site site;
};

}  // namespace ascendlab

#define ASCENDLAB_SITE ::ascendlab::Site site = ::ascendlab::Site::here()
