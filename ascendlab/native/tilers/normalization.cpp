// The host functions behind ascendlab.kernels.norm_tiling. Its arguments are in this order, and it prints
// JSON.
#include <cstdio>
#include <cstdlib>
#include <string>

#include "ascendlab/norm_tiling.h"

#define PRINT(name) std::printf("\"" #name "\": %u, ", t.name);
#define PRINT_FLOAT(Type, name) std::printf("\"" #name "\": %.9e, ", t.name);

int main(int, char** given) {
    using namespace AscendC;
    const std::string name = given[1];
    const uint32_t rows = std::atol(given[2]), columns = std::atol(given[3]), element = std::atol(given[4]);
    const uint32_t scratch = std::atol(given[5]), pitch = ascendlab::whole_blocks(columns, element);
    const ge::Shape padded({1, rows, pitch}), original({1, rows, columns}), matrix({rows, columns});
    uint32_t most = 0, least = 0;
    std::printf("{");
    if (name == "LayerNormTiling") {
        LayerNormTiling t;
        GetLayerNormMaxMinTmpSize(padded, element, false, most, least);
        GetLayerNormNDTilingInfo(ge::Shape({1, rows, pitch, columns}), scratch, element, false, t);
        ASCENDLAB_LAYER_NORM_FIELDS(PRINT, PRINT_FLOAT)
    } else if (name == "LayerNormSeparateTiling") {
        LayerNormSeparateTiling t;
        GetLayerNormMaxMinTmpSize(matrix, element, false, true, false, most, least);
        GetLayerNormNDTilingInfo(matrix, scratch, element, false, true, t);
        ASCENDLAB_SEPARATE_FIELDS(PRINT, PRINT_FLOAT)
    } else if (name == "RmsNormTiling") {
        RmsNormTiling t;
        GetRmsNormMaxMinTmpSize(padded, element, most, least);
        GetRmsNormTilingInfo(padded, original, scratch, element, t);
        ASCENDLAB_RMS_NORM_FIELDS(PRINT, PRINT_FLOAT)
    }
    std::printf("\"least\": %u}\n", least);
}
