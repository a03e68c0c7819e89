// What gtest/gtest.h asks of the program that runs the tests.
#pragma once

#include <string>

namespace ascendlab::ai_cpu {

bool AddTest(const char* name, void (*run)());
void FailTest(const std::string& reason);
void RunTests();

}  // namespace ascendlab::ai_cpu
