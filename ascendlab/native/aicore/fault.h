// A fault is the facts of a mistake. Its code names the wording, in ascendlab/emulator/aicore/wording/.
#pragma once

#include <cstdint>
#include <string>

#include "sites.h"

namespace ascendlab {

class Fault {
public:
    Fault(const char* code, SiteId site) : code_(code), site_(site) {}
    Fault(const char* code, const Call& call) : Fault(code, site_id(call)) {}

    Fault& number(const char* name, int64_t value) { return add({name, Kind::Number, value, nullptr}); }
    // `value` must outlive the call to report or stop.
    Fault& text(const char* name, const char* value) { return add({name, Kind::Text, 0, value}); }
    // Another line that is involved. The first one tells this fault from others at the same call.
    Fault& place(const char* name, SiteId site) { return add({name, Kind::Place, site, nullptr}); }

    // Records it; the same fault on other cores or tiles is only counted.
    void report() const;
    // Records it and ends this core, as a device would trap or hang. The other cores go on.
    [[noreturn]] void stop() const;

private:
    enum class Kind : uint8_t { Number, Text, Place };
    struct Fact {
        const char* name;
        Kind kind;
        int64_t number;
        const char* text;
    };
    static constexpr int kMostFacts = 14;

    Fault& add(const Fact& fact) {
        if (count_ < kMostFacts) facts_[count_++] = fact;
        return *this;
    }

    const char* code_;
    SiteId site_;
    int count_ = 0;
    Fact facts_[kMostFacts];
};

std::string faults_json();

}  // namespace ascendlab
