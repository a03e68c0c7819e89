#include "fault.h"

#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "core.h"
#include "../json.h"
#include "scheduler.h"

namespace ascendlab {
namespace {

constexpr int kMostMoments = 1024, kMostMomentsOfACore = 16;

struct Record {
    Json first;
    uint64_t count = 0;
    std::map<uint32_t, uint64_t> cores;  // How often on each.
    Json moments;
    int moments_kept = 0;
};

std::vector<Record> records;
std::map<std::tuple<std::string_view, SiteId, SiteId>, size_t> known;

}  // namespace

void Fault::report() const {
    SiteId other = 0;
    for (int i = count_ - 1; i >= 0; --i) {
        if (facts_[i].kind == Kind::Place) other = facts_[i].number;
    }
    const auto [entry, is_new] = known.try_emplace({code_, site_, other}, records.size());
    if (is_new) {
        Json facts, places;
        for (int i = 0; i < count_; ++i) {
            const Fact& fact = facts_[i];
            if (fact.kind == Kind::Text)
                facts.text(fact.name, fact.text);
            else
                (fact.kind == Kind::Place ? places : facts).number(fact.name, fact.number);
        }
        records.emplace_back()
            .first.text("code", code_)
            .number("site", site_)
            .number("stack", stack_above(site_))
            .number("core", core ? core->index : -1LL)
            .number("uses_c_api", core && core->c_api.is_used)
            .raw("threads", core && core->threads ? core->threads->thread_json() : "null")
            .raw("facts", facts.object())
            .raw("places", places.object());
    }
    Record& record = records[entry->second];
    ++record.count;
    if (core == nullptr || ++record.cores[core->index] > kMostMomentsOfACore) return;
    if (record.moments_kept++ >= kMostMoments) return;
    const uint64_t events = core->issuing == Op::None ? core->events : core->events_before_call;
    record.moments.item("[" + std::to_string(core->index) + "," + std::to_string(events) + "]");
}

void Fault::stop() const {
    report();
    stop_core();
}

std::string faults_json() {
    Json all;
    for (Record& record : records) {
        record.first.raw("moments", record.moments.list());
        all.item(record.first.number("count", record.count).number("cores", record.cores.size()).object());
    }
    return all.list();
}

}  // namespace ascendlab
