// What a core must have put right before it ends.
#pragma once

namespace ascendlab {

void check_block_end();

}  // namespace ascendlab
