// Reads a unit test's numbers from a text file.
#pragma once

#include <fstream>
#include <string>

template <typename T>
bool ReadFile(const std::string& path, T* values, uint64_t count) {
    std::ifstream file(path);
    long double value = 0;
    for (uint64_t i = 0; i < count && file >> value; ++i) values[i] = static_cast<T>(value);
    return static_cast<bool>(file);
}
