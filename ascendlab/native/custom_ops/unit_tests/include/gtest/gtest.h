// The part of GoogleTest that operators' unit tests use, so that they run with nothing more installed.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

// Tests redefine `private` after this header, which standard headers read later would not survive.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <set>
#include <sstream>
#include <tuple>
#include <vector>

#include "../unit_tests.h"

namespace testing {

class Test {
public:
    virtual ~Test() = default;
    void AscendlabRun() {
        SetUp();
        if (!ascendlab::unit_tests::HasStopped()) TestBody();
        TearDown();
    }
    static void SetUpTestCase() {}
    static void SetUpTestSuite() {}
    static void TearDownTestCase() {}
    static void TearDownTestSuite() {}
    static bool HasFailure() { return ascendlab::unit_tests::HasFailed(); }
    static bool HasFatalFailure() { return HasFailure() && ascendlab::unit_tests::HasStopped(); }

protected:
    virtual void SetUp() {}
    virtual void TearDown() {}
    virtual void TestBody() = 0;
};

template <typename T>
void RunOne() {
    std::make_unique<T>()->AscendlabRun();
}

template <typename T>
class WithParamInterface {
public:
    using ParamType = T;
    static const T& GetParam() { return *ascendlabParam; }
    static inline const T* ascendlabParam = nullptr;
};

template <typename T>
class TestWithParam : public Test, public WithParamInterface<T> {};

template <typename T>
struct TestParamInfo {
    T param;
    size_t index;
};

template <typename... T>
struct ValueList {
    std::tuple<T...> values;
    template <typename Param>
    std::vector<Param> As() const {
        return std::apply([](const auto&... one) { return std::vector<Param>{static_cast<Param>(one)...}; },
                          values);
    }
};

template <typename T>
struct ValueRun {
    std::vector<T> values;
    template <typename Param>
    std::vector<Param> As() const {
        return std::vector<Param>(values.begin(), values.end());
    }
};

template <typename... T>
ValueList<T...> Values(T... values) {
    return {{values...}};
}

template <typename Items>
auto ValuesIn(const Items& items) {
    using Item = std::decay_t<decltype(*std::begin(items))>;
    return ValueRun<Item>{std::vector<Item>(std::begin(items), std::end(items))};
}

template <typename T, typename Step = int>
ValueRun<T> Range(T first, T end, Step step = 1) {
    ValueRun<T> run;
    for (T value = first; value < end; value = static_cast<T>(value + step)) run.values.push_back(value);
    return run;
}

inline ValueList<bool, bool> Bool() { return Values(false, true); }

template <typename Suite>
struct Parameterized {
    using Param = typename Suite::ParamType;
    using Namer = std::function<std::string(const TestParamInfo<Param>&)>;

    static std::vector<ascendlab::unit_tests::Case>& Patterns() {
        static std::vector<ascendlab::unit_tests::Case> all;
        return all;
    }
    static bool AddPattern(const ascendlab::unit_tests::Case& pattern) {
        return Patterns().push_back(pattern), true;
    }
    template <typename Generator>
    static void Instantiate(const std::string& prefix, const Generator& generator, Namer namer = nullptr) {
        for (const auto& pattern : Patterns()) {
            size_t index = 0;
            for (const Param& value : generator.template As<Param>()) {
                auto one = pattern;
                if (!prefix.empty()) one.suite = prefix + "/" + one.suite;
                one.name += "/" + (namer ? namer({value, index}) : std::to_string(index));
                one.run = [value, run = pattern.run] { Suite::ascendlabParam = &value, run(); };
                ascendlab::unit_tests::AddTest(one);
                ++index;
            }
        }
    }
};

template <typename T, typename = void>
constexpr bool kPrintable = false;
template <typename T>
constexpr bool kPrintable<T, std::void_t<decltype(std::cout << std::declval<T>())>> = true;
template <typename T, typename = void>
constexpr bool kIterable = false;
template <typename T>
constexpr bool kIterable<T, std::void_t<decltype(std::declval<T>().begin())>> = true;

template <typename T>
std::string Printed(const T& value) {
    std::ostringstream text;
    if constexpr (std::is_floating_point_v<T>) {
        text << std::setprecision(std::numeric_limits<T>::digits10 + 2) << value;
    } else if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
        text << +value;
    } else if constexpr (std::is_pointer_v<T> && std::is_object_v<std::remove_pointer_t<T>>) {
        text << static_cast<const void*>(value);  // Bytes are seldom a string.
    } else if constexpr (kPrintable<const T&>) {
        text << std::boolalpha << value;
    } else if constexpr (std::is_enum_v<T>) {
        text << static_cast<long long>(value);
    } else if constexpr (kIterable<const T&>) {
        size_t count = 0;
        text << '{';
        for (const auto& item : value) {
            if (count++) text << ", ";
            text << (count > 32 ? "..." : Printed(item));
            if (count > 32) break;
        }
        text << '}';
    } else {
        text << "(unprintable)";
    }
    return text.str();
}

template <typename A, typename B, typename Holds>
ascendlab::unit_tests::Objection Compare(const A& a, const B& b, Holds holds, const char* text) {
    if (holds(a, b)) return {};
    return {"comparison", text, Printed(a), Printed(b)};
}

// As in GoogleTest: at most four representable numbers apart.
template <typename T>
bool AlmostEqual(T a, T b) {
    for (int step = 0; step < 4; ++step) a = std::nextafter(a, b);
    return a == b;
}

inline std::string TextOf(const char* text) { return text ? '"' + std::string(text) + '"' : "nullptr"; }

template <typename T>
std::string Said(const T& value) {
    std::ostringstream text;
    text << value;
    return text.str();
}

struct Failure {
    ascendlab::unit_tests::Objection objection;
    bool stops;
    ascendlab::Site site;
    void operator=(const std::ostream& remark) const {
        const std::string said = static_cast<const std::ostringstream&>(remark).str();
        if (objection.about == "skipped") {
            ascendlab::unit_tests::SkipTest();
        } else {
            ascendlab::unit_tests::FailTest(site, objection, said);
        }
        if (stops) ascendlab::unit_tests::StopTest();
    }
};

}  // namespace testing

#define ASCENDLAB_TEST(suite, name, Base, add)                                                             \
    class suite##_##name##_Test : public Base {                                                            \
        void TestBody() override;                                                                          \
        static inline const bool added = add({#suite, #name, ::ascendlab::Site::here(),                    \
                                              [] { Base::SetUpTestCase(), Base::SetUpTestSuite(); },       \
                                              [] { Base::TearDownTestCase(), Base::TearDownTestSuite(); }, \
                                              ::testing::RunOne<suite##_##name##_Test>});                  \
    };                                                                                                     \
    void suite##_##name##_Test::TestBody()
#define TEST(suite, name) ASCENDLAB_TEST(suite, name, ::testing::Test, ::ascendlab::unit_tests::AddTest)
#define TEST_F(suite, name) ASCENDLAB_TEST(suite, name, suite, ::ascendlab::unit_tests::AddTest)
#define TEST_P(suite, name) ASCENDLAB_TEST(suite, name, suite, ::testing::Parameterized<suite>::AddPattern)
#define INSTANTIATE_TEST_SUITE_P(prefix, suite, ...)                                     \
    static const bool ascendlab##prefix##suite = ::ascendlab::unit_tests::AddTestsLater( \
        [] { ::testing::Parameterized<suite>::Instantiate(#prefix, __VA_ARGS__); })
#define INSTANTIATE_TEST_CASE_P INSTANTIATE_TEST_SUITE_P

#define ASCENDLAB_REPORT(stops, ...) \
    ::testing::Failure{__VA_ARGS__, stops, ::ascendlab::Site::here()} = std::ostringstream().flush()
#define ASCENDLAB_EXPECT(...) ASCENDLAB_REPORT(false, __VA_ARGS__)
#define ASCENDLAB_ASSERT(...) return ASCENDLAB_REPORT(true, __VA_ARGS__)
#define ASCENDLAB_EXPECT_OF_TWO(report, a, b, holds, text)                                      \
    if (const auto ascendlabObjection = ::testing::Compare(                                     \
            a, b, [&](const auto& ascendlabA, const auto& ascendlabB) { return holds; }, text); \
        ascendlabObjection.about.empty()) {                                                     \
    } else                                                                                      \
        report(ascendlabObjection)
#define ASCENDLAB_SIGN(report, a, sign, b, text) \
    ASCENDLAB_EXPECT_OF_TWO(report, a, b, ascendlabA sign ascendlabB, text)
#define ASCENDLAB_NEAR(report, a, b, error, text) \
    ASCENDLAB_EXPECT_OF_TWO(report, double(a), double(b), std::abs(ascendlabA - ascendlabB) <= (error), text)
#define ASCENDLAB_ALMOST(report, T, a, b, text) \
    ASCENDLAB_EXPECT_OF_TWO(report, T(a), T(b), ::testing::AlmostEqual(ascendlabA, ascendlabB), text)
#define ASCENDLAB_TEXTS(report, a, sign, b, text) \
    ASCENDLAB_SIGN(report, ::testing::TextOf(a), sign, ::testing::TextOf(b), text)

#define EXPECT_EQ(a, b) ASCENDLAB_SIGN(ASCENDLAB_EXPECT, a, ==, b, #a " == " #b)
#define EXPECT_NE(a, b) ASCENDLAB_SIGN(ASCENDLAB_EXPECT, a, !=, b, #a " != " #b)
#define EXPECT_LT(a, b) ASCENDLAB_SIGN(ASCENDLAB_EXPECT, a, <, b, #a " < " #b)
#define EXPECT_LE(a, b) ASCENDLAB_SIGN(ASCENDLAB_EXPECT, a, <=, b, #a " <= " #b)
#define EXPECT_GT(a, b) ASCENDLAB_SIGN(ASCENDLAB_EXPECT, a, >, b, #a " > " #b)
#define EXPECT_GE(a, b) ASCENDLAB_SIGN(ASCENDLAB_EXPECT, a, >=, b, #a " >= " #b)
#define EXPECT_TRUE(a) ASCENDLAB_SIGN(ASCENDLAB_EXPECT, bool(a), ==, true, #a " == true")
#define EXPECT_FALSE(a) ASCENDLAB_SIGN(ASCENDLAB_EXPECT, bool(a), ==, false, #a " == false")
#define EXPECT_NEAR(a, b, error) ASCENDLAB_NEAR(ASCENDLAB_EXPECT, a, b, error, "|" #a " - " #b "| <= " #error)
#define EXPECT_FLOAT_EQ(a, b) ASCENDLAB_ALMOST(ASCENDLAB_EXPECT, float, a, b, #a " == " #b)
#define EXPECT_DOUBLE_EQ(a, b) ASCENDLAB_ALMOST(ASCENDLAB_EXPECT, double, a, b, #a " == " #b)
#define EXPECT_STREQ(a, b) ASCENDLAB_TEXTS(ASCENDLAB_EXPECT, a, ==, b, #a " == " #b)
#define EXPECT_STRNE(a, b) ASCENDLAB_TEXTS(ASCENDLAB_EXPECT, a, !=, b, #a " != " #b)

#define ASSERT_EQ(a, b) ASCENDLAB_SIGN(ASCENDLAB_ASSERT, a, ==, b, #a " == " #b)
#define ASSERT_NE(a, b) ASCENDLAB_SIGN(ASCENDLAB_ASSERT, a, !=, b, #a " != " #b)
#define ASSERT_LT(a, b) ASCENDLAB_SIGN(ASCENDLAB_ASSERT, a, <, b, #a " < " #b)
#define ASSERT_LE(a, b) ASCENDLAB_SIGN(ASCENDLAB_ASSERT, a, <=, b, #a " <= " #b)
#define ASSERT_GT(a, b) ASCENDLAB_SIGN(ASCENDLAB_ASSERT, a, >, b, #a " > " #b)
#define ASSERT_GE(a, b) ASCENDLAB_SIGN(ASCENDLAB_ASSERT, a, >=, b, #a " >= " #b)
#define ASSERT_TRUE(a) ASCENDLAB_SIGN(ASCENDLAB_ASSERT, bool(a), ==, true, #a " == true")
#define ASSERT_FALSE(a) ASCENDLAB_SIGN(ASCENDLAB_ASSERT, bool(a), ==, false, #a " == false")
#define ASSERT_NEAR(a, b, error) ASCENDLAB_NEAR(ASCENDLAB_ASSERT, a, b, error, "|" #a " - " #b "| <= " #error)
#define ASSERT_FLOAT_EQ(a, b) ASCENDLAB_ALMOST(ASCENDLAB_ASSERT, float, a, b, #a " == " #b)
#define ASSERT_DOUBLE_EQ(a, b) ASCENDLAB_ALMOST(ASCENDLAB_ASSERT, double, a, b, #a " == " #b)
#define ASSERT_STREQ(a, b) ASCENDLAB_TEXTS(ASCENDLAB_ASSERT, a, ==, b, #a " == " #b)
#define ASSERT_STRNE(a, b) ASCENDLAB_TEXTS(ASCENDLAB_ASSERT, a, !=, b, #a " != " #b)

// An exception that escapes fails the test anyway.
#define EXPECT_NO_THROW(statement) \
    do {                           \
        statement;                 \
    } while (false)
#define ASSERT_NO_THROW EXPECT_NO_THROW
#define ADD_FAILURE() ASCENDLAB_EXPECT({"failure"})
#define FAIL() ASCENDLAB_ASSERT({"failure"})
#define GTEST_SKIP() ASCENDLAB_ASSERT({"skipped"})
#define SUCCEED() std::ostringstream().flush()
#define SCOPED_TRACE(text) \
    const ::ascendlab::unit_tests::Trace ASCENDLAB_TRACE_NAME(__LINE__)(::testing::Said(text))
#define ASCENDLAB_TRACE_NAME(line) ASCENDLAB_JOIN_TRACE(line)
#define ASCENDLAB_JOIN_TRACE(line) ascendlabTrace##line
