#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(ProductTiling)
TILING_DATA_FIELD_DEF(uint8_t, before);
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, unused);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Product, ProductTiling)

static ge::graphStatus Tile(gert::TilingContext* context)
{
    using namespace matmul_tiling;
    const gert::Shape& a = context->GetInputShape(0)->GetOriginShape();
    const int64_t n = context->GetInputShape(1)->GetOriginShape()[1];
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    MultiCoreMatmulTiling tiler(platform);
    tiler.SetDim(1);
    tiler.SetAType(TPosition::GM, CubeFormat::ND, matmul_tiling::DataType::DT_FLOAT16);
    tiler.SetBType(TPosition::GM, CubeFormat::ND, matmul_tiling::DataType::DT_FLOAT16);
    tiler.SetCType(TPosition::GM, CubeFormat::ND, matmul_tiling::DataType::DT_FLOAT);
    tiler.SetShape(a[0], n, a[1]);
    tiler.SetOrgShape(a[0], n, a[1]);
    ProductTiling tiling;
    if (tiler.GetTiling(tiling.cube) == -1) return ge::GRAPH_FAILED;
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize();
    return context->SetBlockDim(1);
}
}  // namespace optiling

namespace ops {
struct Product : OpDef {
    explicit Product(const char* name) : OpDef(name)
    {
        Input("a").DataType({ge::DT_FLOAT16});
        Input("b").DataType({ge::DT_FLOAT16});
        Output("c").DataType({ge::DT_FLOAT});
        AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Product);
}  // namespace ops
