// For an AI CPU kernel that `<<<>>>` launches. It is plain C++, with the C library.
#pragma once

#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

namespace AscendC {
using ::printf;
inline void DataStoreBarrier() { __atomic_thread_fence(__ATOMIC_RELEASE); }
}  // namespace AscendC
