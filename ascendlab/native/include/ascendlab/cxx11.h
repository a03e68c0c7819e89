// Host code may be compiled as C++11, where a constexpr function holds a single statement.
#pragma once

#if __cplusplus >= 201402L
#define ASCENDLAB_CONSTEXPR_14 constexpr
#else
#define ASCENDLAB_CONSTEXPR_14 inline
#endif
