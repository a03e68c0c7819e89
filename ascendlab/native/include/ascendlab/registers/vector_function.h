// How a `__simd_vf__` function starts and ends.
#pragma once

#include "ascendlab/site.h"

namespace ascendlab {

// The rewrite puts one at the top of each `__simd_vf__` function. The call has the function's name and line.
class VectorFunctionScope {
public:
    explicit VectorFunctionScope(const Call&) {}
};

}  // namespace ascendlab

template <auto Function, typename... Args>
void asc_vf_call(Args&&... args) {
    Function(args...);
}
