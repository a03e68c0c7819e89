// Std::tuple. The standard library's would slow every kernel's build, and is host code.
#pragma once

#include <stddef.h>

#include <type_traits>
#include <utility>

namespace ascendlab {

template <size_t Index, typename T>
struct TupleSlot {
    T value;
};
template <typename Indices, typename... Types>
struct TupleSlots;
template <size_t... I, typename... Types>
struct TupleSlots<std::index_sequence<I...>, Types...> : TupleSlot<I, Types>... {};

template <size_t Index, typename T>
T slot_type(const TupleSlot<Index, T>&);

}  // namespace ascendlab

namespace AscendC::Std {

using std::declval, std::forward, std::index_sequence, std::make_index_sequence, std::move;
template <typename T>
using remove_cvref_t = std::remove_cv_t<std::remove_reference_t<T>>;
template <size_t Value>
using Int = std::integral_constant<size_t, Value>;

template <typename... Types>
struct tuple : ascendlab::TupleSlots<std::index_sequence_for<Types...>, Types...> {
    using Slots = ascendlab::TupleSlots<std::index_sequence_for<Types...>, Types...>;
    constexpr tuple() : Slots{} {}
    template <bool HasElements = sizeof...(Types) != 0, std::enable_if_t<HasElements, int> = 0>
    constexpr tuple(const Types&... values) : Slots{{values}...} {}
    template <typename... Others, std::enable_if_t<sizeof...(Others) == sizeof...(Types), int> = 0>
    constexpr tuple(const tuple<Others...>& other) : tuple(other, std::index_sequence_for<Types...>()) {}
    constexpr tuple(const tuple&) = default;

    // Element by element, so that a tuple of references can be assigned.
    constexpr tuple& operator=(const tuple& other) {
        return assign(other, std::index_sequence_for<Types...>());
    }
    template <typename... Others>
    constexpr tuple& operator=(const tuple<Others...>& other) {
        return assign(other, std::index_sequence_for<Types...>());
    }

private:
    template <typename... Others, size_t... I>
    constexpr tuple(const tuple<Others...>& other, std::index_sequence<I...>)
        : Slots{{static_cast<Types>(static_cast<const ascendlab::TupleSlot<I, Others>&>(other).value)}...} {}
    template <typename... Others, size_t... I>
    constexpr tuple& assign(const tuple<Others...>& other, std::index_sequence<I...>) {
        ((static_cast<ascendlab::TupleSlot<I, Types>&>(*this).value =
              static_cast<const ascendlab::TupleSlot<I, Others>&>(other).value),
         ...);
        return *this;
    }
};

template <size_t Index, typename T>
constexpr T& get(ascendlab::TupleSlot<Index, T>& slot) {
    return slot.value;
}
template <size_t Index, typename T>
constexpr const T& get(const ascendlab::TupleSlot<Index, T>& slot) {
    return slot.value;
}
template <typename... Types>
constexpr tuple<std::decay_t<Types>...> make_tuple(Types&&... values) {
    return {values...};
}
template <typename... Types>
constexpr tuple<Types&...> tie(Types&... variables) {
    return {variables...};
}

template <typename T>
struct is_tuple : std::false_type {};
template <typename... Types>
struct is_tuple<tuple<Types...>> : std::true_type {};
template <typename T>
constexpr bool is_tuple_v = is_tuple<T>::value;

template <typename T>
struct tuple_size;
template <typename T>
struct tuple_size<const T> : tuple_size<T> {};
template <typename... Types>
struct tuple_size<tuple<Types...>> : Int<sizeof...(Types)> {};
template <typename T>
constexpr size_t tuple_size_v = tuple_size<T>::value;

template <size_t Index, typename T>
struct tuple_element {
    using type = decltype(ascendlab::slot_type<Index>(std::declval<T>()));
};

}  // namespace AscendC::Std
