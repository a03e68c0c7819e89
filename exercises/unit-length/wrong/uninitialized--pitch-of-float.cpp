// ===== op_kernel/unit_length_custom_tiling.h =====
#pragma once
#include <cstdint>

struct UnitLengthCustomTilingData {
    uint32_t rows, columns, rowsPerCore;
};

// ===== op_host/unit_length_custom.cpp =====
#include "../op_kernel/unit_length_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    UnitLengthCustomTilingData* tiling = context->GetTilingData<UnitLengthCustomTilingData>();
    const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
    const uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    tiling->columns = x.GetDim(x.GetDimNum() - 1);
    if (tiling->columns == 0 || tiling->columns > 4096) return ge::GRAPH_FAILED;
    tiling->rows = x.GetShapeSize() / tiling->columns;
    tiling->rowsPerCore = (tiling->rows + cores - 1) / cores;
    context->SetBlockDim((tiling->rows + tiling->rowsPerCore - 1) / tiling->rowsPerCore);
    context->SetTilingKey(tiling->columns <= 64 ? 1 : 2);
    return ge::GRAPH_SUCCESS;
}
}

namespace ops {
static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

class UnitLengthCustom : public OpDef {
public:
    explicit UnitLengthCustom(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(UnitLengthCustom);
}

// ===== op_kernel/unit_length_custom.cpp =====
#include "float_tiles.h"
#include "unit_length_custom_tiling.h"

constexpr uint32_t TILE = 4096, TILE_ROWS = 64;
constexpr float EPSILON = 1e-12f;

template <bool Short>
__aicore__ inline void Normalise(GM_ADDR x, GM_ADDR y, const UnitLengthCustomTilingData& t)
{
    TPipe pipe;
    Input<half> xIn;
    Output<half> yOut;
    TBuf<TPosition::VECCALC> buffer;
    xIn.Init(pipe, x, TILE);
    yOut.Init(pipe, y, TILE);
    pipe.InitBuffer(buffer, (TILE_ROWS + TILE) * sizeof(float));
    LocalTensor<float> lengths = buffer.Get<float>(), work = lengths[TILE_ROWS];

    const uint32_t pitch = Pitch<float>(t.columns), tileRows = Short ? TILE_ROWS : 1;
    const Share share(t.rows, t.rowsPerCore);
    for (uint32_t row = share.begin; row < share.end; row += tileRows) {
        const uint32_t n = Smaller(tileRows, share.end - row);
        const Window window{row * t.columns, n, t.columns, t.columns};
        xIn.CopyIn(window);
        LocalTensor<float> values = xIn.Take(n * pitch), result = yOut.Alloc();
        Mul(result, values, values, n * pitch);
        if constexpr (Short) {
            const uint8_t next = pitch / 8;
            WholeReduceSum(lengths, result, t.columns, n, 1, 1, next);
            Adds(lengths, lengths, EPSILON, n);
            Sqrt(lengths, lengths, n);
            Brcb(work, lengths, Pieces(n, 8), BrcbRepeatParams{1, 8});
            Div(result, values, work, t.columns, n, BinaryRepeatParams{1, 1, 0, next, next, 1});
        } else {
            ReduceSum(lengths, result, work, t.columns);
            Muls(result, values, 1.0f / sqrt(lengths.GetValue(0) + EPSILON), t.columns);
        }
        xIn.Free();
        yOut.Give(n * pitch);
        yOut.CopyOut(window);
    }
}

extern "C" __global__ __aicore__ void unit_length_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(UnitLengthCustomTilingData);
    GET_TILING_DATA(tilingData, tiling);
    if (TILING_KEY_IS(1)) {
        Normalise<true>(x, y, tilingData);
    } else if (TILING_KEY_IS(2)) {
        Normalise<false>(x, y, tilingData);
    }
}
