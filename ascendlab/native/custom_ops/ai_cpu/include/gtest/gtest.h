// The part of GoogleTest that kernels' unit tests use, so that they run with nothing more installed.
#pragma once

// Tests redefine `private` after this header, which standard headers read later would not survive.
#include <algorithm>
#include <cmath>
#include <complex>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <set>
#include <sstream>

#include "../unit_tests.h"

namespace testing {

class Test {
public:
    virtual ~Test() = default;
    void AscendlabRun() { SetUp(), TestBody(), TearDown(); }
    static void SetUpTestCase() {}
    static void SetUpTestSuite() {}

protected:
    virtual void SetUp() {}
    virtual void TearDown() {}
    virtual void TestBody() = 0;
};

template <typename T, typename = void>
constexpr bool kPrintable = false;
template <typename T>
constexpr bool kPrintable<T, std::void_t<decltype(std::cout << std::declval<T>())>> = true;

template <typename T>
std::string Printed(const T& value) {
    std::ostringstream text;
    if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
        text << +value;
    } else if constexpr (kPrintable<const T&>) {
        text << std::boolalpha << value;
    } else {
        text << "(unprintable)";
    }
    return text.str();
}

// Empty if the comparison holds.
template <typename A, typename B, typename Holds>
std::string Objection(const A& a, const B& b, Holds holds, const char* text) {
    return holds(a, b)
               ? ""
               : std::string("`") + text + "` is false: the values are " + Printed(a) + " and " + Printed(b);
}

inline bool IsFirstOf(const char* suite) {
    static std::set<std::string> started;
    return started.insert(suite).second;
}

struct Failure {
    std::string objection;
    void operator=(const std::ostream& remark) const {
        const std::string said = static_cast<const std::ostringstream&>(remark).str();
        ascendlab::ai_cpu::FailTest(objection + (said.empty() ? "" : "; ") + said);
    }
};

}  // namespace testing

#define ASCENDLAB_TEST(suite, name, Base)                                                                 \
    class suite##_##name##_Test : public Base {                                                           \
        void TestBody() override;                                                                         \
        static void AscendlabStart() {                                                                    \
            static_cast<void>(::testing::IsFirstOf(#suite) && (SetUpTestCase(), SetUpTestSuite(), true)); \
            std::make_unique<suite##_##name##_Test>()->AscendlabRun();                                    \
        }                                                                                                 \
        static inline const bool added = ::ascendlab::ai_cpu::AddTest(#suite "." #name, AscendlabStart);  \
    };                                                                                                    \
    void suite##_##name##_Test::TestBody()
#define TEST(suite, name) ASCENDLAB_TEST(suite, name, ::testing::Test)
#define TEST_F(suite, name) ASCENDLAB_TEST(suite, name, suite)

#define ASCENDLAB_CHECK(leave, a, sign, b)                                                     \
    if (const std::string objection = ::testing::Objection(                                    \
            a, b, [](const auto& x, const auto& y) { return x sign y; }, #a " " #sign " " #b); \
        objection.empty()) {                                                                   \
    } else                                                                                     \
        leave::testing::Failure{objection} = std::ostringstream().flush()

#define EXPECT_EQ(a, b) ASCENDLAB_CHECK(, a, ==, b)
#define EXPECT_NE(a, b) ASCENDLAB_CHECK(, a, !=, b)
#define EXPECT_LT(a, b) ASCENDLAB_CHECK(, a, <, b)
#define EXPECT_LE(a, b) ASCENDLAB_CHECK(, a, <=, b)
#define EXPECT_GT(a, b) ASCENDLAB_CHECK(, a, >, b)
#define EXPECT_GE(a, b) ASCENDLAB_CHECK(, a, >=, b)
#define EXPECT_TRUE(a) EXPECT_EQ(bool(a), true)
#define EXPECT_FALSE(a) EXPECT_EQ(bool(a), false)
#define EXPECT_NEAR(a, b, error) EXPECT_LE(std::abs(double(a) - double(b)), error)
#define EXPECT_FLOAT_EQ(a, b) EXPECT_NEAR(float(a), float(b), std::abs(float(b)) * 0x1p-21)
#define EXPECT_DOUBLE_EQ(a, b) EXPECT_NEAR(a, b, std::abs(b) * 0x1p-50)
#define ASSERT_EQ(a, b) ASCENDLAB_CHECK(return, a, ==, b)
#define ASSERT_NE(a, b) ASCENDLAB_CHECK(return, a, !=, b)
#define ASSERT_TRUE(a) ASSERT_EQ(bool(a), true)
#define ASSERT_FALSE(a) ASSERT_EQ(bool(a), false)
