#include "undefined.h"

#include <vector>

#include "core.h"

namespace ascendlab {
namespace {

struct Birth {
    UndefinedOrigin reason;
    SiteId site;
    SiteId first_user;
};

std::vector<Birth> origins(kUnassigned + 1, Birth{UndefinedOrigin::Unwritten, 0, 0});

}  // namespace

UndefinedTag undefined_tag(UndefinedOrigin reason, SiteId site) {
    for (size_t tag = kUnassigned; tag < origins.size(); ++tag) {
        if (origins[tag].site == site && origins[tag].reason == reason) return tag;
    }
    if (origins.size() == kComputed) return kUnassigned;
    origins.push_back({reason, site, 0});
    return origins.size() - 1;
}

bool is_unwritten(UndefinedTag tag) {
    return tag != 0 && tag < kComputed && origins[tag].reason == UndefinedOrigin::Unwritten;
}

UndefinedTag computed_from(UndefinedTag tag, SiteId user) {
    if (tag == 0 || (tag & kComputed) != 0) return tag;
    if (origins[tag].first_user == 0) origins[tag].first_user = user;
    return tag | kComputed;
}

Fault& with_origin(Fault&& fault, UndefinedTag tag) {
    static const char* const kPlaces[] = {"unwritten",      "copy_padding", "global_unwritten",
                                          "global_overrun", "scratch",      "after_copy",
                                          "unset_register", "load_overrun", "early_load"};
    const Birth& origin = origins[tag & ~kComputed];
    return fault.place(kPlaces[static_cast<int>(origin.reason)], origin.site)
        .place("user", tag & kComputed ? origin.first_user : 0);
}

void note_undefined_scalar(SiteId site, uint64_t bits, UndefinedTag tag) {
    settle_undefined_scalar();
    core->undefined_scalar = {bits, site, tag, false};
}

UndefinedTag tag_of_scalar(uint64_t bits) {
    UndefinedScalar& held = core->undefined_scalar;
    if (held.tag == 0 || held.bits != bits) return 0;
    held.followed = true;
    return held.tag;
}

void settle_undefined_scalar() {
    UndefinedScalar& held = core->undefined_scalar;
    if (held.tag != 0 && !held.followed)
        with_origin(Fault("undefined/scalar-read", held.site), held.tag).report();
    held = {};
}

}  // namespace ascendlab
