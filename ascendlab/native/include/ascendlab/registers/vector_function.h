// How a `__simd_vf__` function starts and ends.
#pragma once

#include <stdint.h>

#include <type_traits>

#include "ascendlab/site.h"

namespace ascendlab {

void begin_vector_function(const Call&);
void end_vector_function();
// Tells which buffers the next function is given. False on a cube core, which passes over the call.
bool prepare_vector_function(const uint64_t* pointers, int count);

// The rewrite puts one at the top of each `__simd_vf__` function. The call has the function's name and line.
class VectorFunctionScope {
public:
    explicit VectorFunctionScope(const Call& call) { begin_vector_function(call); }
    VectorFunctionScope(const VectorFunctionScope&) = delete;
    ~VectorFunctionScope() { end_vector_function(); }
};

// 0 for a number, and all ones for an object, which may hold any pointer.
template <typename T>
uint64_t pointer_in(const T& argument) {
    if constexpr (std::is_pointer_v<T> || std::is_array_v<T>)
        return (uint64_t)argument;
    else
        return std::is_class_v<T> && sizeof(T) > 2 ? ~0ULL : 0;
}

}  // namespace ascendlab

// The result is `void`, spelt so that the front end can see which instance of a template is started.
template <auto Function, typename... Args>
decltype(void(Function)) asc_vf_call(Args&&... args) {
    const uint64_t pointers[] = {0, ascendlab::pointer_in(args)...};
    if (ascendlab::prepare_vector_function(pointers, 1 + sizeof...(Args))) Function(args...);
}

// A vector function's format is a `__ubuf__` string. Only the front end can tell that from any other.
template <typename Char, typename... Args,
          std::enable_if_t<!std::is_same_v<const Char*, const char*>, int> = 0>
int printf(const Char* format, Args... args);

// It keeps the compiler from fusing a function with its neighbours, which is never done here.
#define __no_simd_vf_fusion__

// The older way to write one: a block within an `__aicore__` function.
#define __VEC_SCOPE__ \
    if (::ascendlab::VectorFunctionScope ascendlab_block({"__VEC_SCOPE__", ::ascendlab::Site::here()}); true)
