#include "sites.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "../json.h"

namespace ascendlab {
namespace {

struct Entry {
    const char* name;
    const char* file;
    int line;
    std::vector<uintptr_t> frames;
};

constexpr int kDeepestStack = 24;
constexpr size_t kSlots = 1 << 16;
constexpr size_t kMostSites = kSlots * 3 / 4;

std::vector<Entry> entries(1, Entry{"", "", 0, {}});
SiteId slots[kSlots];

template <typename Matches, typename Make>
SiteId intern(uintptr_t hash, Matches matches, Make make) {
    for (size_t slot = hash % kSlots;; slot = (slot + 1) % kSlots) {
        if (slots[slot] == 0) {
            if (entries.size() == kMostSites) return 0;
            entries.push_back(make());
            return slots[slot] = entries.size() - 1;
        }
        if (matches(entries[slots[slot]])) return slots[slot];
    }
}

std::string frame_json(uintptr_t address) {
    Dl_info info;
    link_map* module = nullptr;
    if (dladdr1(reinterpret_cast<void*>(address), &info, reinterpret_cast<void**>(&module),
                RTLD_DL_LINKMAP) == 0)
        return "[\"\",0]";
    return Json().item(json_text(module->l_name)).item(std::to_string(address - module->l_addr)).list();
}

}  // namespace

SiteId site_id(const Call& call) {
    const Site site = call.site;
    if (site.file == nullptr) return site.line;
    return intern(
        site.line * 4 + reinterpret_cast<uintptr_t>(call.name) % 4,
        [&](const Entry& entry) {
            return entry.line == site.line && entry.name == call.name && entry.file == site.file;
        },
        [&] { return Entry{call.name, site.file, site.line, {}}; });
}

SiteId site_id(const char* name, const uintptr_t* frames, int count) {
    return intern(
        count > 0 ? frames[0] : 0,
        [&](const Entry& entry) {
            return entry.name == name &&
                   std::equal(frames, frames + count, entry.frames.begin(), entry.frames.end());
        },
        [&] { return Entry{name, "", 0, {frames, frames + count}}; });
}

SiteId stack_above(SiteId site) {
    if (std::strstr(entries[site].file, "tiles.h") == nullptr) return 0;
    void* returns[kDeepestStack];
    uintptr_t frames[kDeepestStack];
    const int count = backtrace(returns, kDeepestStack);
    for (int i = 0; i < count; ++i) frames[i] = reinterpret_cast<uintptr_t>(returns[i]) - 1;
    return site_id("stack", frames, count);
}

bool is_call_of(SiteId site, const char* name) { return std::strcmp(entries[site].name, name) == 0; }

std::string sites_json() {
    Json all;
    for (const Entry& entry : entries) {
        Json frames;
        for (uintptr_t address : entry.frames) frames.item(frame_json(address));
        all.item(Json()
                     .text("name", entry.name)
                     .text("file", entry.file)
                     .number("line", entry.line)
                     .raw("frames", frames.list())
                     .object());
    }
    return all.list();
}

}  // namespace ascendlab
