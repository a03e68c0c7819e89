#include <algorithm>

#include "distance_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

// The size of axis `i`, counted from the right. A shape that is too short is padded with ones.
static int64_t SizeFromRight(const gert::Shape& shape, size_t i)
{
    return i < shape.GetDimNum() ? shape.GetDim(shape.GetDimNum() - 1 - i) : 1;
}

static bool BroadcastShape(const gert::Shape& x, const gert::Shape& y, gert::Shape& z)
{
    const size_t rank = std::max(x.GetDimNum(), y.GetDimNum());
    z.SetDimNum(rank);
    for (size_t i = 0; i < rank; ++i) {
        const int64_t xSize = SizeFromRight(x, i), ySize = SizeFromRight(y, i);
        if (xSize != ySize && xSize != 1 && ySize != 1) return false;
        z.SetDim(rank - 1 - i, xSize == 1 ? ySize : xSize);
    }
    return true;
}

namespace optiling {
constexpr uint32_t kMostAxes = 8, kTileLength = 4096;

static uint32_t CeilDiv(uint32_t a, uint32_t b) { return (a + b - 1) / b; }

static ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
    const gert::Shape& y = context->GetInputShape(1)->GetStorageShape();
    gert::Shape z;
    if (!BroadcastShape(x, y, z) || z.GetDimNum() > kMostAxes || z.GetShapeSize() > INT32_MAX ||
        z != context->GetOutputShape(0)->GetStorageShape()) {
        return ge::GRAPH_FAILED;
    }

    // From the right: drop each axis of size 1, and merge an axis into the last if it just carries on.
    uint32_t sizes[kMostAxes] = {1}, xStrides[kMostAxes] = {1}, yStrides[kMostAxes] = {1};
    uint32_t axes = 0, xStep = 1, yStep = 1;
    for (size_t i = 0; i < z.GetDimNum(); ++i) {
        const uint32_t size = SizeFromRight(z, i), xSize = SizeFromRight(x, i), ySize = SizeFromRight(y, i);
        if (size == 1) continue;
        const uint32_t xStride = xSize == 1 ? 0 : xStep, yStride = ySize == 1 ? 0 : yStep;
        const uint32_t last = axes - 1;
        if (axes > 0 && xStride == xStrides[last] * sizes[last] && yStride == yStrides[last] * sizes[last]) {
            sizes[last] *= size;
        } else {
            sizes[axes] = size;
            xStrides[axes] = xStride;
            yStrides[axes++] = yStride;
        }
        xStep *= xSize;
        yStep *= ySize;
    }
    context->SetTilingKey(xStrides[0] == 0 ? 2 : yStrides[0] == 0 ? 3 : 1);

    // A tile is a row, or a part of a long one.
    const uint32_t tiles = z.GetShapeSize() / std::max(sizes[0], 1u) * CeilDiv(sizes[0], kTileLength);
    const uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    const uint32_t tilesPerCore = std::max(CeilDiv(tiles, cores), 1u);
    context->SetBlockDim(std::max(CeilDiv(tiles, tilesPerCore), 1u));

    DistanceCustomTilingData tiling;
    tiling.set_axes(axes);
    tiling.set_sizes(sizes);
    tiling.set_xStrides(xStrides);
    tiling.set_yStrides(yStrides);
    tiling.set_tileLength(kTileLength);
    tiling.set_tiles(tiles);
    tiling.set_tilesPerCore(tilesPerCore);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ge {
static graphStatus InferShape(gert::InferShapeContext* context)
{
    const bool fits = BroadcastShape(*context->GetInputShape(0), *context->GetInputShape(1), *context->GetOutputShape(0));
    return fits ? GRAPH_SUCCESS : GRAPH_FAILED;
}

// In every column of the types, z has the type of y.
static graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    return context->SetOutputDataType(0, context->GetInputDataType(1));
}
}  // namespace ge

namespace ops {
class DistanceCustom : public OpDef {
public:
    explicit DistanceCustom(const char* name) : OpDef(name)
    {
        using namespace ge;
        const std::vector<DataType> xTypes = {DT_FLOAT16, DT_BF16, DT_FLOAT, DT_INT32, DT_FLOAT16};
        const std::vector<DataType> yTypes = {DT_FLOAT16, DT_BF16, DT_FLOAT, DT_INT32, DT_FLOAT};
        const std::vector<Format> formats(xTypes.size(), FORMAT_ND);
        this->Input("x").ParamType(REQUIRED).DataType(xTypes).Format(formats);
        this->Input("y").ParamType(REQUIRED).DataType(yTypes).Format(formats);
        this->Output("z").ParamType(REQUIRED).DataType(yTypes).Format(formats);

        this->SetInferShape(ge::InferShape).SetInferDataType(ge::InferDataType);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(DistanceCustom);
}  // namespace ops
