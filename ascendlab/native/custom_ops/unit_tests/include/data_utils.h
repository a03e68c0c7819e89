// Moves a kernel test's data between files and memory.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include "ascendlab/site.h"

#define ASCENDLAB_DATA_LOG(level, ...) (std::printf("[" level "]  " __VA_ARGS__), std::printf("\n"))
#define INFO_LOG(...) ASCENDLAB_DATA_LOG("INFO", __VA_ARGS__)
#define WARN_LOG(...) ASCENDLAB_DATA_LOG("WARN", __VA_ARGS__)
#define ERROR_LOG(...) ASCENDLAB_DATA_LOG("ERROR", __VA_ARGS__)

// `size` is set to the file's. A file that is empty, or larger than `capacity`, is refused.
bool ReadFile(const std::string& path, size_t& size, void* buffer, size_t capacity, ASCENDLAB_SITE);
bool WriteFile(const std::string& path, const void* buffer, size_t size, ASCENDLAB_SITE);
