// The orders of axes, which both a kernel and the host name.
#pragma once

#include <stdint.h>

namespace AscendC {
enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };
}
