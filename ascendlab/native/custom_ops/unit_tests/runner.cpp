// Runs unit tests, and prints what GoogleTest would, less the times.
#include <fnmatch.h>

#include <fstream>
#include <utility>

#include "../op_host/call.h"
#include "include/unit_tests.h"

namespace ascendlab::unit_tests {
namespace {

using namespace op_host;

bool failed = false, skipped = false, stopped = false;

std::vector<Case>& Cases() {
    static std::vector<Case> all;
    return all;
}

std::vector<std::function<void()>>& Adders() {
    static std::vector<std::function<void()>> all;
    return all;
}

std::vector<std::string>& Traces() {
    static std::vector<std::string> all;
    return all;
}

bool MatchesAny(const std::string& patterns, const std::string& name) {
    std::istringstream list(patterns);
    for (std::string pattern; std::getline(list, pattern, ':');) {
        if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0) return true;
    }
    return false;
}

// The filter is `wanted:wanted-unwanted:unwanted`.
bool IsChosen(const Case& one, const std::string& filter) {
    const std::string name = one.suite + "." + one.name;
    const size_t dash = std::min(filter.find('-'), filter.size());
    return (dash == 0 || MatchesAny(filter.substr(0, dash), name)) &&
           !MatchesAny(filter.substr(std::min(dash + 1, filter.size())), name) &&
           !MatchesAny("DISABLED_*:*[./]DISABLED_*", name);
}

// The emulator appends each finding and each launch to the journal, as ascendlab/findings/report.py says.
bool CheckerFoundMore() {
    static const char* const path = std::getenv("ASCENDLAB_JOURNAL");
    static std::ifstream journal(path ? path : "");
    bool found = false;
    for (std::string line; std::getline(journal, line);) {
        found |= line.find(R"("severity": "error")") != line.npos || line.find(R"("errors": )") != line.npos;
    }
    journal.clear();
    return found;
}

Json At(Site site) { return Json().text("file", site.file).number("line", site.line); }

void RunCase(const Case& one, bool suiteFailed, bool suiteSkipped) {
    const std::string name = one.suite + "." + one.name;
    std::printf("[ RUN      ] %s\n", name.c_str());
    Reply("test", At(one.site).text("name", name));
    failed = suiteFailed, skipped = suiteSkipped, stopped = false;
    if (!failed && !skipped) one.run();
    if (CheckerFoundMore()) FailTest(one.site, {"checker"});
    std::printf("[%s] %s\n", failed ? "  FAILED  " : skipped ? "  SKIPPED " : "       OK ", name.c_str());
    Reply("result", Json()
                        .text("name", name)
                        .text("outcome", failed    ? "failed"
                                         : skipped ? "skipped"
                                                   : "passed"));
}

void RunSuite(const std::vector<Case>& cases) {
    const Case& first = cases.front();
    const std::string heading = "[----------] " + std::to_string(cases.size()) +
                                (cases.size() == 1 ? " test from " : " tests from ") + first.suite;
    std::puts(heading.c_str());
    Reply("test", At(first.site).text("name", first.suite));
    failed = skipped = false;
    first.setUpSuite();
    const bool suiteFailed = failed, suiteSkipped = skipped;
    for (const Case& one : cases) RunCase(one, suiteFailed, suiteSkipped);
    Reply("test", At(first.site).text("name", first.suite));
    failed = false;
    first.tearDownSuite();
    std::printf("%s\n\n", heading.c_str());
}

}  // namespace

Trace::Trace(const std::string& text) { Traces().push_back(text); }
Trace::~Trace() { Traces().pop_back(); }

bool AddTest(const Case& one) { return Cases().push_back(one), true; }
bool AddTestsLater(std::function<void()> add) { return Adders().push_back(add), true; }
void SkipTest() { skipped = true; }
void StopTest() { stopped = true; }
bool HasFailed() { return failed; }
bool HasStopped() { return stopped; }

// Only a test's first failure is told, since one in a loop may come thousands of times.
void FailTest(Site site, const Objection& objection, const std::string& remark) {
    if (std::exchange(failed, true)) return;
    std::vector<std::string> remarks = Traces();
    if (!remark.empty()) remarks.push_back(remark);
    Reply("expectation", At(site)
                             .text("about", objection.about)
                             .text("text", objection.text)
                             .text("found", objection.found)
                             .text("expected", objection.expected)
                             .raw("remarks", json_list(remarks, json_text)));
}

}  // namespace ascendlab::unit_tests

void ascendlab::op_host::RunUnitTests(const std::string& filter) {
    using namespace unit_tests;
    for (const auto& add : Adders()) add();
    std::vector<std::vector<Case>> suites;
    for (const Case& one : Cases()) {
        if (!IsChosen(one, filter)) continue;
        const auto isItsSuite = [&](const std::vector<Case>& suite) { return suite[0].suite == one.suite; };
        const auto suite = std::find_if(suites.begin(), suites.end(), isItsSuite);
        (suite == suites.end() ? suites.emplace_back() : *suite).push_back(one);
    }
    for (const auto& suite : suites) RunSuite(suite);
}

// A kernel's test is linked with --wrap=system, since tests often ignore what their compare script returns.
extern "C" [[gnu::weak]] int __real_system(const char* command);
extern "C" int __wrap_system(const char* command) {
    const int status = __real_system(command);
    if (command != nullptr && status != 0) {
        ascendlab::op_host::ReplyWithStack("command_failed", ascendlab::Json().text("command", command));
    }
    return status;
}
