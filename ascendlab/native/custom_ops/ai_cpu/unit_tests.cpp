// Runs a kernel's unit tests, and prints what GoogleTest would, less the times.
#include "include/unit_tests.h"

#include "../op_host/call.h"

namespace ascendlab::ai_cpu {
namespace {

using namespace op_host;

bool testFailed = false;

std::vector<std::pair<const char*, void (*)()>>& Tests() {
    static std::vector<std::pair<const char*, void (*)()>> all;
    return all;
}

}  // namespace

bool AddTest(const char* name, void (*run)()) { return Tests().emplace_back(name, run), true; }

void FailTest(const std::string& reason) {
    if (!testFailed) ReplyWithStack("expectation", Json().text("reason", reason));
    testFailed = true;
}

void RunTests() {
    for (const auto& [name, run] : Tests()) {
        std::printf("[ RUN      ] %s\n", name);
        Reply("test", Json().text("name", name));
        testFailed = false;
        run();
        std::printf("[%s] %s\n", testFailed ? "  FAILED  " : "       OK ", name);
    }
}

}  // namespace ascendlab::ai_cpu
