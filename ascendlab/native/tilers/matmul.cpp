// The host tiler behind ascendlab.kernels.matmul_tiling, which lists `given` in this order.
#include "ascendlab/cube_tiling.h"

extern "C" const char* ascendlab_choose_tiling(const int64_t* given, AscendC::tiling::TCubeTiling* tiling) {
    ascendlab::cube::Wishes wishes;
    for (int64_t& size : wishes.whole) size = *given++;
    wishes.cores = *given++;
    for (int64_t& size : wishes.fixed_base) size = *given++;
    wishes.operands = {given[0], given[1] != 0, given[2] != 0};
    wishes.bias = given[3] != 0;
    wishes.along_n = given[4] != 0;
    wishes.room = {given[5], given[6], given[7], given[8], 1024};
    tiling->M = wishes.whole[0];
    tiling->N = wishes.whole[1];
    tiling->Ka = tiling->Kb = wishes.whole[2];
    return choose_tiling(*tiling, wishes);
}
