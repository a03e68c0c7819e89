// `min` and `max` for device code.
#pragma once

// The device's compiler has these built in. They take a pack so that any other `min` or `max` wins over them.
template <typename A, typename... B, typename Result = decltype((A() + ... + B()))>
constexpr Result min(A a, B... b) {
    return (b < ... < a) ? Result(b...) : Result(a);
}
template <typename A, typename... B, typename Result = decltype((A() + ... + B()))>
constexpr Result max(A a, B... b) {
    return (a < ... < b) ? Result(b...) : Result(a);
}
