#include "layer_norm_custom_tiling.h"
#include "register/op_def_registry.h"

namespace {
constexpr uint32_t kTile = 2048;

size_t FirstAxis(const gert::RuntimeAttrs* attributes, const gert::Shape& shape) {
    const int64_t axis = *attributes->GetInt(1);
    return axis < 0 ? axis + shape.GetDimNum() : axis;
}
}  // namespace

namespace optiling {
// Key 1: whole rows fit a tile. Key 2: a row is longer, and is taken in pieces.
static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    uint32_t rows = 1, columns = 1, most, least;
    for (size_t i = 0; i < shape.GetDimNum(); ++i)
        (i < FirstAxis(context->GetAttrs(), shape) ? rows : columns) *= shape.GetDim(i);
    const uint32_t size = ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
    const uint32_t width = std::min(columns, kTile), pitch = (width * size + 31) / 32 * 32 / size;
    const uint32_t batch = std::min(rows, kTile / pitch);

    LayerNormCustomTilingData tiling;
    AscendC::GetLayerNormMaxMinTmpSize(ge::Shape({batch, width}), size, false, true, false, most, least);
    least = std::max(least, 1024U);
    AscendC::GetLayerNormNDTilingInfo(ge::Shape({batch, width}), least, size, false, true, tiling.whole);
    AscendC::GetLayerNormNDTilingInfo(ge::Shape({1, width}), least, size, false, true, tiling.single);
    tiling.set_rows(rows);
    tiling.set_columns(columns);
    tiling.set_batch(batch);
    tiling.set_pitch(pitch);
    tiling.set_scratchBytes(least);
    tiling.set_epsilon(*context->GetAttrs()->GetFloat(0));
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    const uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    context->SetBlockDim(std::min(cores, (rows + batch - 1) / batch));
    context->SetTilingKey(columns <= kTile ? 1 : 2);
    return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ge {
static UINT32 InferShape(gert::InferShapeContext* context) {
    gert::Shape shape = *context->GetOutputShape(0) = *context->GetInputShape(0);
    shape.SetDimNum(FirstAxis(context->GetAttrs(), shape));
    *context->GetOutputShape(1) = *context->GetOutputShape(2) = shape;
    return GRAPH_SUCCESS;
}
}  // namespace ge

namespace ops {
class LayerNormCustom : public OpDef {
public:
    explicit LayerNormCustom(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> either{ge::DT_FLOAT16, ge::DT_FLOAT}, floats{ge::DT_FLOAT, ge::DT_FLOAT};
        const std::vector<ge::Format> plain{ge::FORMAT_ND, ge::FORMAT_ND};
        Input("x").ParamType(REQUIRED).DataType(either).Format(plain);
        Input("gamma").ParamType(REQUIRED).DataType(either).Format(plain);
        Input("beta").ParamType(OPTIONAL).DataType(either).Format(plain);
        Output("y").ParamType(REQUIRED).DataType(either).Format(plain);
        Output("mean").ParamType(REQUIRED).DataType(floats).Format(plain);
        Output("rstd").ParamType(REQUIRED).DataType(floats).Format(plain);
        Attr("epsilon").AttrType(OPTIONAL).Float(1e-5);
        Attr("begin_norm_axis").AttrType(OPTIONAL).Int(-1);
        SetInferShape(ge::InferShape);
        AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(LayerNormCustom);
}  // namespace ops
