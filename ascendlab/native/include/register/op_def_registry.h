// OP_ADD makes an operator's prototype known to the build.
#pragma once

#include "register/op_def.h"

namespace ascendlab::op_host {

bool AddOperator(const char* type, ops::OpDef* (*create)(const char* type));

}  // namespace ascendlab::op_host

#define OP_ADD(Type, ...)                                                                        \
    [[maybe_unused]] static const bool ascendlabAdded##Type = ::ascendlab::op_host::AddOperator( \
        #Type, [](const char* type) -> ::ops::OpDef* { return new Type(type); })
