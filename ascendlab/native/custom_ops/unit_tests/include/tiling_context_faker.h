// What a unit test gives a tiling function: tensors, attributes and a made-up chip.
#pragma once

#include "faked_call.h"

namespace gert {

class TilingContextPara : public ascendlab::unit_tests::FakedCall {
public:
#define ASCENDLAB_CHIP \
    void *compileInfo = nullptr, uint64_t cores = 64, uint64_t ubBytes = 262144, uint64_t capacity = 4096

    TilingContextPara(const std::string& type, const Tensors& inputs, const Tensors& outputs,
                      const Attributes& attributes, const Counts& inputCounts, const Counts& outputCounts,
                      ASCENDLAB_CHIP)
        : FakedCall{type, inputs, outputs, attributes, inputCounts, outputCounts},
          compileInfo_(compileInfo),
          coreNum_(cores),
          ubSize_(ubBytes),
          tilingDataSize_(capacity) {}
    TilingContextPara(const std::string& type, const Tensors& inputs, const Tensors& outputs,
                      const Counts& inputCounts, const Counts& outputCounts, ASCENDLAB_CHIP)
        : TilingContextPara(type, inputs, outputs, Attributes(), inputCounts, outputCounts, compileInfo,
                            cores, ubBytes, capacity) {}
    TilingContextPara(const std::string& type, const Tensors& inputs, const Tensors& outputs,
                      const Attributes& attributes, ASCENDLAB_CHIP)
        : TilingContextPara(type, inputs, outputs, attributes, Counts(), Counts(), compileInfo, cores,
                            ubBytes, capacity) {}
    TilingContextPara(const std::string& type, const Tensors& inputs, const Tensors& outputs, ASCENDLAB_CHIP)
        : TilingContextPara(type, inputs, outputs, Attributes(), compileInfo, cores, ubBytes, capacity) {}

#undef ASCENDLAB_CHIP

    void* compileInfo_;
    uint64_t coreNum_;
    uint64_t ubSize_;
    uint64_t tilingDataSize_;
};

}  // namespace gert
