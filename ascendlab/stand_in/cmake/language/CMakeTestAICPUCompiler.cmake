# CMake asks for this file. A trial build would only slow each configuration down.
set(CMAKE_AICPU_COMPILER_WORKS TRUE)
