// What gtest/gtest.h and the case executors ask of the program that runs the tests.
#pragma once

#include <functional>
#include <string>

#include "ascendlab/site.h"

namespace ascendlab::unit_tests {

struct Case {
    std::string suite;
    std::string name;
    Site site;
    void (*setUpSuite)();
    void (*tearDownSuite)();
    std::function<void()> run;
};

// `about` chooses the sentence, in ascendlab/projects/ops_repo/test_results.py. It is empty if all is well.
struct Objection {
    std::string about = {};
    std::string text = {};
    std::string found = {};
    std::string expected = {};
};

// While it lives, each failure carries its text.
struct Trace {
    explicit Trace(const std::string& text);
    ~Trace();
};

bool AddTest(const Case&);
// TEST_P and its values may come in either order, so their cases are added only when the run starts.
bool AddTestsLater(std::function<void()> add);
void FailTest(Site, const Objection&, const std::string& remark = "");
void SkipTest();
bool HasFailed();
bool HasStopped();
void StopTest();

}  // namespace ascendlab::unit_tests
