#include <algorithm>

#include "../op_kernel/swi_glu_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
constexpr uint32_t kTileLength = 4096;  // Elements, with the padding of each row.

static uint32_t CeilDiv(uint32_t a, uint32_t b) { return (a + b - 1) / b; }

static ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
    const int64_t width = x.GetDimNum() ? x.GetDim(x.GetDimNum() - 1) : 1;
    if (width % 2 != 0 || x.GetShapeSize() == 0 || x.GetShapeSize() > INT32_MAX) return ge::GRAPH_FAILED;

    SwiGluCustomTilingData* t = context->GetTilingData<SwiGluCustomTilingData>();
    t->rows = x.GetShapeSize() / width;
    t->columns = width / 2;
    const uint32_t cores = 1;
    const uint32_t perBlock = 32 / ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
    t->tileColumns = std::min(CeilDiv(t->columns, perBlock) * perBlock, kTileLength);
    t->tileRows = 1;
    t->tiles = CeilDiv(t->rows, t->tileRows) * CeilDiv(t->columns, t->tileColumns);
    t->tilesPerCore = CeilDiv(t->tiles, cores);
    context->SetBlockDim(CeilDiv(t->tiles, t->tilesPerCore));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ge {
static graphStatus InferShape(gert::InferShapeContext* context)
{
    gert::Shape& y = *context->GetOutputShape(0);
    y = *context->GetInputShape(0);
    if (y.GetDimNum() == 0) return GRAPH_FAILED;
    y.SetDim(y.GetDimNum() - 1, y.GetDim(y.GetDimNum() - 1) / 2);
    return GRAPH_SUCCESS;
}

static graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    return context->SetOutputDataType(0, context->GetInputDataType(0));
}
}  // namespace ge

namespace ops {
class SwiGluCustom : public OpDef {
public:
    explicit SwiGluCustom(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->SetInferShape(ge::InferShape).SetInferDataType(ge::InferDataType);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(SwiGluCustom);
}  // namespace ops
