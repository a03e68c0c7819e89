// Logging, status checks, and reading and writing raw files.
#pragma once

#include <cstdint>
#include <cstdio>
#include <fstream>
#include <vector>

#define INFO_LOG(...) (std::printf("[INFO]  " __VA_ARGS__), std::printf("\n"))
#define ERROR_LOG(...) (std::fprintf(stderr, "[ERROR]  " __VA_ARGS__), std::fprintf(stderr, "\n"))

// Leaves the function with `false` unless the call returns 0, which is success in AscendCL and in aclnn.
#define CHECK(call)                                     \
    do {                                                \
        const int status = (call);                      \
        if (status != 0) {                              \
            ERROR_LOG("%s returned %d", #call, status); \
            return false;                               \
        }                                               \
    } while (false)

inline bool ReadFile(const char* path, std::vector<char>& bytes)
{
    std::ifstream file(path, std::ios::binary);
    if (!file.read(bytes.data(), bytes.size()) || file.peek() != EOF) {
        ERROR_LOG("%s does not hold %zu bytes. Run scripts/gen_data.py, and start this program in output/.", path,
                  bytes.size());
        return false;
    }
    return true;
}

inline bool WriteFile(const char* path, const std::vector<char>& bytes)
{
    std::ofstream file(path, std::ios::binary);
    if (!file.write(bytes.data(), bytes.size()).flush()) {
        ERROR_LOG("Cannot write %s", path);
        return false;
    }
    return true;
}
