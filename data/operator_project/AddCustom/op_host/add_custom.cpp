#include <algorithm>

#include "add_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
constexpr uint64_t kTileBytes = 4096;

static uint64_t CeilDiv(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

// Each core gets a run of whole tiles, so only the last tile of the last core can be short.
static ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    if (shape != context->GetInputShape(1)->GetStorageShape()) {
        return ge::GRAPH_FAILED;  // This operator does not broadcast.
    }
    const uint64_t total = shape.GetShapeSize();
    if (total > INT32_MAX || shape != context->GetOutputShape(0)->GetStorageShape()) {
        return ge::GRAPH_FAILED;
    }
    const uint64_t tile = kTileBytes / ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
    const uint64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    const uint64_t block = std::max<uint64_t>(CeilDiv(CeilDiv(total, tile), cores), 1) * tile;
    context->SetBlockDim(std::max<uint64_t>(CeilDiv(total, block), 1));

    AddCustomTilingData tiling;
    tiling.set_totalLength(total);
    tiling.set_blockLength(block);
    tiling.set_tileLength(tile);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ge {
static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    return context->SetOutputDataType(0, context->GetInputDataType(0));
}
}  // namespace ge

namespace ops {
class AddCustom : public OpDef {
public:
    explicit AddCustom(const char* name) : OpDef(name)
    {
        const std::vector<ge::DataType> types = {ge::DT_FLOAT16, ge::DT_FLOAT};
        const std::vector<ge::Format> formats = {ge::FORMAT_ND, ge::FORMAT_ND};
        this->Input("x").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("y").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("z").ParamType(REQUIRED).DataType(types).Format(formats);

        this->SetInferShape(ge::InferShape).SetInferDataType(ge::InferDataType);
        this->AICore().SetTiling(optiling::TilingFunc);
        this->AICore().AddConfig("ascend910b").AddConfig("ascend910_93").AddConfig("ascend310b");
    }
};

OP_ADD(AddCustom);
}  // namespace ops
