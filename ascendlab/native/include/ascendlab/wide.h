// A parameter that is wider than the vendor's, so that a value that does not fit can be reported.
// The front end sees the vendor's type, and so refuses the same narrowing in braces.
#pragma once

#include <stdint.h>

namespace ascendlab {
template <typename Field>
using Wide = int64_t;
}
