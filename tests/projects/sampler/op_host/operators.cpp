// Several operators in one file, so that the tests compile one host program.
#include <cassert>

#include "../op_kernel/repeat_tiling.h"
#include "graph/utils/type_utils.h"
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(Factors)
TILING_DATA_FIELD_DEF(uint8_t, negate);
TILING_DATA_FIELD_DEF(float, scale);
TILING_DATA_FIELD_DEF(int16_t, letter);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(FactorsOp, Factors)

BEGIN_TILING_DATA_DEF(AffineTiling)
TILING_DATA_FIELD_DEF(uint16_t, count);
TILING_DATA_FIELD_DEF_STRUCT(Factors, factors);
TILING_DATA_FIELD_DEF(bool, hasBias);
TILING_DATA_FIELD_DEF_ARR(int64_t, 3, marks);
TILING_DATA_FIELD_DEF(uint32_t, ubBytes);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Affine, AffineTiling)

BEGIN_TILING_DATA_DEF(Count)
TILING_DATA_FIELD_DEF(uint32_t, count);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Faulty, Count)
REGISTER_TILING_DATA_CLASS(Accumulate, Count)
REGISTER_TILING_DATA_CLASS(Fill, Count)

template <typename T>
static ge::graphStatus Save(T& tiling, gert::TilingContext* context)
{
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus TileAffine(gert::TilingContext* context)
{
    const auto platform = platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    uint64_t ub = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub);
    uint32_t bytes = 0;
    ge::TypeUtils::GetDataTypeLength(context->GetInputDesc(0)->GetDataType(), bytes);

    AffineTiling tiling;
    tiling.set_count(context->GetInputTensor(0)->GetShapeSize());
    tiling.factors.set_scale(*attrs->GetFloat(0));
    tiling.factors.set_negate(*attrs->GetBool(1));
    tiling.factors.set_letter(attrs->GetStr(2)[0]);
    int64_t marks[3] = {};
    std::copy_n(attrs->GetListInt(3)->GetData(), std::min<size_t>(3, attrs->GetListInt(3)->GetSize()), marks);
    tiling.set_marks(marks);
    tiling.set_hasBias(context->GetOptionalInputShape(1) != nullptr);
    tiling.set_ubBytes(ub);
    context->SetBlockDim(1);
    context->SetTilingKey(tiling.get_hasBias() ? 2 : 1);
    context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + tiling.get_count() * bytes;
    return Save(tiling, context);
}

static ge::graphStatus TileFaulty(gert::TilingContext* context)
{
    const std::string fault = context->GetAttrs()->GetStr(0);
    volatile uint32_t zero = 0;
    Count tiling;
    tiling.set_count(8);
    if (fault != "no blocks") context->SetBlockDim(1);
    context->SetTilingKey(1);
    if (fault == "refuse") {
        std::cout << "not this one" << std::endl;
        return ge::GRAPH_FAILED;  // refuse
    }
    if (fault == "null") tiling.set_count(context->GetInputShape(1)->GetStorageShape().GetDim(0));  // null
    if (fault == "divide") tiling.set_count(8 / zero);  // divide
    if (fault == "throw") tiling.set_count(std::vector<int>().at(2));  // throw
    if (fault == "assert") assert(zero);  // assert
    if (fault == "device") tiling.set_count(*context->GetInputTensor(0)->GetData<float>());  // device
    if (fault == "kind") tiling.set_count(*context->GetAttrs()->GetFloat(0));  // kind
    if (fault == "zero blocks") context->SetBlockDim(zero);  // zero blocks
    if (fault == "key") context->SetTilingKey(7);  // key
    if (fault == "exit") std::exit(3);
    while (fault == "loop" && !zero) zero = 0;  // loop
    if (fault == "unsaved") {
        return ge::GRAPH_SUCCESS;  // unsaved
    }
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), 64);  // unsized
    if (fault != "unsized") context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    if (fault == "late") tiling.set_count(4);  // late
    return ge::GRAPH_SUCCESS;  // no blocks
}

static ge::graphStatus TileCount(gert::TilingContext* context)
{
    Count tiling;
    tiling.set_count(context->GetOutputShape(0)->GetStorageShape().GetShapeSize());
    context->SetBlockDim(1);
    return Save(tiling, context);
}

static ge::graphStatus TileRepeat(gert::TilingContext* context)
{
    context->GetTilingData<RepeatTiling>()->count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    ASCENDC_TPL_SEL_PARAM(context, context->GetInputDesc(0)->GetDataType(), *context->GetAttrs()->GetInt(0));
    return context->SetBlockDim(1);
}
}  // namespace optiling

namespace ge {
static graphStatus LikeInput(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return GRAPH_SUCCESS;
}

static graphStatus InferAffine(gert::InferShapeContext* context)
{
    *context->GetOutputShape(1) = gert::Shape({4});
    return LikeInput(context);
}

static graphStatus InferFill(gert::InferShapeContext* context)
{
    const gert::Tensor* dims = context->GetInputTensor(0);
    for (int64_t i = 0; i < dims->GetShapeSize(); ++i) context->GetOutputShape(0)->AppendDim(dims->GetData<int64_t>()[i]);
    return GRAPH_SUCCESS;
}
}  // namespace ge

namespace ops {
class Affine : public OpDef {
public:
    explicit Affine(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT, ge::DT_INT32}).Format({ge::FORMAT_ND, ge::FORMAT_ND}).AutoContiguous();
        Input("bias_term").ParamType(OPTIONAL).Follow("x");
        Output("y").Follow("x", FollowType::DTYPE);
        Output("echo").DataTypeList({ge::DT_INT64});
        Attr("scale").Float();
        Attr("negate").AttrType(OPTIONAL).Bool(false);
        Attr("word").AttrType(OPTIONAL).String("abc");
        Attr("marks").AttrType(OPTIONAL).ListInt({7, 8, 9});
        SetInferShape(ge::InferAffine);
        AICore().SetTiling(optiling::TileAffine).AddConfig("ascend910b");
    }
};
OP_ADD(Affine);

class Faulty : public OpDef {
public:
    explicit Faulty(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT});
        Output("y").DataType({ge::DT_FLOAT});
        Attr("fault").String();
        SetInferShape(ge::LikeInput);
        AICore().SetTiling(optiling::TileFaulty).AddConfig("ascend910b");  // chips
    }
};
OP_ADD(Faulty);

class Accumulate : public OpDef {
public:
    explicit Accumulate(const char* name) : OpDef(name)
    {
        Input("total").DataType({ge::DT_FLOAT});
        Input("terms").ParamType(DYNAMIC).DataType({ge::DT_FLOAT});
        Output("total").DataType({ge::DT_FLOAT});
        AICore().SetTiling(optiling::TileCount).AddConfig("ascend910b");
    }
};
OP_ADD(Accumulate);

class Fill : public OpDef {
public:
    explicit Fill(const char* name) : OpDef(name)
    {
        Input("dims").DataType({ge::DT_INT64}).ValueDepend(REQUIRED);
        Input("value").DataType({ge::DT_FLOAT}).Scalar().To(ge::DT_FLOAT);
        Output("y").DataType({ge::DT_FLOAT}).InitValue(0);
        SetInferShape(ge::InferFill);
        AICore().SetTiling(optiling::TileCount).AddConfig("ascend910b");
    }
};
OP_ADD(Fill);

class Repeat : public OpDef {
public:
    explicit Repeat(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT, ge::DT_INT32});
        Output("y").Follow("x");
        Attr("times").Int();
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Repeat);
IMPL_OP_OPTILING(Repeat).Tiling(optiling::TileRepeat);
}  // namespace ops
