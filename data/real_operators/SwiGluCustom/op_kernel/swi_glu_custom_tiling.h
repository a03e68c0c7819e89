#pragma once
#include <cstdint>

// Rows and columns are those of y.
struct SwiGluCustomTilingData {
    uint32_t rows, columns;
    uint32_t tileRows, tileColumns;
    uint32_t tiles, tilesPerCore;
};
