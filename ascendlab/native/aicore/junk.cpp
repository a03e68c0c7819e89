#include "junk.h"

#include <vector>

#include "core.h"

namespace ascendlab {
namespace {

struct Origin {
    JunkOrigin reason;
    SiteId site;
    SiteId first_user;
};

std::vector<Origin> origins(kUnassigned + 1, Origin{JunkOrigin::Unwritten, 0, 0});

}  // namespace

JunkTag junk_tag(JunkOrigin reason, SiteId site) {
    for (size_t tag = kUnassigned; tag < origins.size(); ++tag) {
        if (origins[tag].site == site && origins[tag].reason == reason) return tag;
    }
    if (origins.size() == kComputed) return kUnassigned;
    origins.push_back({reason, site, 0});
    return origins.size() - 1;
}

bool is_unwritten(JunkTag tag) {
    return tag != 0 && tag < kComputed && origins[tag].reason == JunkOrigin::Unwritten;
}

JunkTag computed_from(JunkTag tag, SiteId user) {
    if (tag == 0 || (tag & kComputed) != 0) return tag;
    if (origins[tag].first_user == 0) origins[tag].first_user = user;
    return tag | kComputed;
}

Fault& with_origin(Fault&& fault, JunkTag tag) {
    static const char* const kPlaces[] = {"unwritten",      "copy_padding", "global_unwritten",
                                          "global_overrun", "scratch",      "after_copy"};
    const Origin& origin = origins[tag & ~kComputed];
    return fault.place(kPlaces[static_cast<int>(origin.reason)], origin.site)
        .place("user", tag & kComputed ? origin.first_user : 0);
}

void note_scalar_junk(SiteId site, uint64_t bits, JunkTag tag) {
    settle_scalar_junk();
    core->scalar_junk = {bits, site, tag, false};
}

JunkTag scalar_junk(uint64_t bits) {
    ScalarJunk& held = core->scalar_junk;
    if (held.tag == 0 || held.bits != bits) return 0;
    held.followed = true;
    return held.tag;
}

void settle_scalar_junk() {
    ScalarJunk& held = core->scalar_junk;
    if (held.tag != 0 && !held.followed) with_origin(Fault("junk/scalar-read", held.site), held.tag).report();
    held = {};
}

}  // namespace ascendlab
