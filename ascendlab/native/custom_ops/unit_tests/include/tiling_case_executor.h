// Runs a tiling function in a unit test, and compares what it decided.
#pragma once

#include "tiling_context_faker.h"

using namespace std;  // Tests lean on this.

const std::string EMPTY_EXPECT_TILING_DATA = "EMPTY_EXPECT_TILING_DATA";

struct TilingInfo {
    int64_t tilingKey = -1;
    std::vector<int64_t> workspaceSizes;
    std::unique_ptr<uint8_t[]> tilingData;
    size_t tilingDataSize = 0;
    size_t blockNum = 0;
};

bool ExecuteTiling(const gert::TilingContextPara& call, TilingInfo& result, ASCENDLAB_SITE);

// `data` is the tiling data read as int64_t numbers, with a space after each.
void ExecuteTestCase(const gert::TilingContextPara& call, ge::graphStatus status = ge::GRAPH_FAILED,
                     uint64_t key = 0, const std::string& data = "",
                     const std::vector<size_t>& workspaces = {}, ASCENDLAB_SITE);

inline void ExecuteTestCase(const gert::TilingContextPara& call, ge::graphStatus status, uint64_t key,
                            const std::vector<size_t>& workspaces, ASCENDLAB_SITE) {
    ExecuteTestCase(call, status, key, EMPTY_EXPECT_TILING_DATA, workspaces, site);
}
