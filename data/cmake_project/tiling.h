#pragma once
#include <cstdint>

constexpr uint32_t BLOCKS = 8;
constexpr uint32_t TILE_LENGTH = 128;  // elements
constexpr int32_t BUFFERS = 1;
