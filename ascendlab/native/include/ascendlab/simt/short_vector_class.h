// A short vector as a class, for the machine's compiler. The front end has it built in, as a device has.
#pragma once

#include "ascendlab/narrow_floats.h"

namespace ascendlab {

template <typename T, int Length>
struct ShortVector;

#define ASCENDLAB_SHORT_VECTOR(length, room, ...)                    \
    template <typename T>                                            \
    struct alignas(room * sizeof(T)) ShortVector<T, length> {        \
        using Element = T;                                           \
        T& operator[](int index) { return (&x)[index]; }             \
        const T& operator[](int index) const { return (&x)[index]; } \
        T __VA_ARGS__;                                               \
    };
ASCENDLAB_SHORT_VECTOR(2, 2, x, y)
ASCENDLAB_SHORT_VECTOR(3, 4, x, y, z)
ASCENDLAB_SHORT_VECTOR(4, 4, x, y, z, w)
#undef ASCENDLAB_SHORT_VECTOR

// Naming the members keeps a vector in registers, where no access to it has to be checked.
template <typename T, int Length, typename Operation>
constexpr ShortVector<T, Length> by_element(ShortVector<T, Length> a, ShortVector<T, Length> b,
                                            Operation operation) {
    a.x = operation(a.x, b.x);
    a.y = operation(a.y, b.y);
    if constexpr (Length > 2) a.z = operation(a.z, b.z);
    if constexpr (Length > 3) a.w = operation(a.w, b.w);
    return a;
}

template <typename T, int Length>
constexpr ShortVector<T, Length> filled(T value) {
    return by_element<T, Length>({}, {}, [value](T, T) { return value; });
}

#define ASCENDLAB_SHORT_VECTOR_OPERATOR(op)                                                               \
    template <typename T, int N>                                                                          \
    constexpr ShortVector<T, N> operator op(ShortVector<T, N> a, ShortVector<T, N> b) {                   \
        return by_element(a, b, [](T first, T second) { return T(first op second); });                    \
    }                                                                                                     \
    template <typename T, int N>                                                                          \
    constexpr ShortVector<T, N> operator op(ShortVector<T, N> a, typename ShortVector<T, N>::Element b) { \
        return a op filled<T, N>(b);                                                                      \
    }                                                                                                     \
    template <typename T, int N>                                                                          \
    constexpr ShortVector<T, N> operator op(typename ShortVector<T, N>::Element a, ShortVector<T, N> b) { \
        return filled<T, N>(a) op b;                                                                      \
    }                                                                                                     \
    template <typename T, int N, typename B>                                                              \
    constexpr ShortVector<T, N>& operator op## = (ShortVector<T, N> & a, B b) {                           \
        return a = a op b;                                                                                \
    }
ASCENDLAB_SHORT_VECTOR_OPERATOR(+)
ASCENDLAB_SHORT_VECTOR_OPERATOR(-)
ASCENDLAB_SHORT_VECTOR_OPERATOR(*)
ASCENDLAB_SHORT_VECTOR_OPERATOR(/)
#undef ASCENDLAB_SHORT_VECTOR_OPERATOR

template <typename T, int N>
constexpr ShortVector<T, N> operator-(ShortVector<T, N> a) {
    return by_element(a, a, [](T value, T) { return T(-value); });
}

#define ASCENDLAB_SIMT_STEP(op, change)                                  \
    template <typename T, int N>                                         \
    constexpr ShortVector<T, N>& operator op(ShortVector<T, N>& a) {     \
        return a change T(1);                                            \
    }                                                                    \
    template <typename T, int N>                                         \
    constexpr ShortVector<T, N> operator op(ShortVector<T, N>& a, int) { \
        const ShortVector<T, N> before = a;                              \
        op a;                                                            \
        return before;                                                   \
    }
ASCENDLAB_SIMT_STEP(++, +=)
ASCENDLAB_SIMT_STEP(--, -=)
#undef ASCENDLAB_SIMT_STEP

}  // namespace ascendlab
