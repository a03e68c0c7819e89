// How the Ascend 950's Sort orders values. Kernels and tiling functions both name it.
#pragma once

namespace AscendC {

enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false;
    bool hasSrcIndex = false;
    bool hasDstIndex = false;
};

}  // namespace AscendC
