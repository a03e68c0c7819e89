// The tiling structs of the high-level routines. Their fields are listed once, for the kernel and the host.
#pragma once

#include <stdint.h>

// clang-format off
#define ASCENDLAB_SOFTMAX_FIELDS(X)                                                                     \
    X(srcM) X(srcK) X(srcSize) X(outMaxM) X(outMaxK) X(outMaxSize) X(splitM) X(splitK) X(splitSize)     \
    X(reduceM) X(reduceK) X(reduceSize) X(rangeM) X(tailM) X(tailSplitSize) X(tailReduceSize)
#define ASCENDLAB_UNPAD_FIELDS(X)                                                                       \
    X(srcHeight) X(srcWidth) X(tmpBuffer1BlockNum) X(tmpBuffer1RowNum) X(tmpBuffer2Offset)              \
    X(widthTiling) X(widthFractal) X(widthFractalTail)
#define ASCENDLAB_PAD_FIELDS(X)                                                                         \
    X(srcHeight) X(srcWidth) X(srcOriWidth) X(widthWithoutLastBlock) X(blocksPerRow) X(heightTiling)    \
    X(heightFractal) X(heightFractalTail) X(mainLoopOffset) X(tailBlockOffset) X(tmpBuffer1BlockNum)    \
    X(tmpBuffer1RowNum) X(tmpBuffer2Offset) X(widthTiling) X(widthFractal) X(widthFractalTail)          \
    X(widthFractalTailAlingned) X(brcbTiling) X(brcbFractal) X(brcbFractalTail) X(maxRepeatTimes)       \
    X(brcbTilingRepeatTimes) X(brcbTilingRepeatTimesTail) X(brcbFractalTailRepeatTimes)                 \
    X(brcbFractalTailRepeatTimesTail) X(reserved)
#define ASCENDLAB_ROUTINE_STRUCTS(X)                                                                    \
    X(SoftMaxTiling, ASCENDLAB_SOFTMAX_FIELDS) X(LogSoftMaxTiling, ASCENDLAB_SOFTMAX_FIELDS)            \
    X(PadTiling, ASCENDLAB_PAD_FIELDS) X(UnPadTiling, ASCENDLAB_UNPAD_FIELDS)
// clang-format on

#define ASCENDLAB_ROUTINE_FIELD(name) \
    uint32_t name = 0;                \
    void set_##name(uint32_t value) { name = value; }
#define ASCENDLAB_ROUTINE_STRUCT(Name, FIELDS) \
    struct Name {                              \
        FIELDS(ASCENDLAB_ROUTINE_FIELD)        \
    };

namespace AscendC {
namespace tiling {
ASCENDLAB_ROUTINE_STRUCTS(ASCENDLAB_ROUTINE_STRUCT)
}
}  // namespace AscendC

using AscendC::tiling::LogSoftMaxTiling;
using AscendC::tiling::PadTiling;
using AscendC::tiling::SoftMaxTiling;
using AscendC::tiling::UnPadTiling;
