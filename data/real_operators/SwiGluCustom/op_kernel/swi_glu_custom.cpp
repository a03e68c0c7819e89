#include "float_tiles.h"
#include "swi_glu_custom_tiling.h"

extern "C" __global__ __aicore__ void swi_glu_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(SwiGluCustomTilingData);
    GET_TILING_DATA(t, tiling);
    TPipe pipe;
    Input<DTYPE_X> aIn, bIn;
    Output<DTYPE_Y> yOut;
    aIn.Init(pipe, x, t.tileRows * t.tileColumns);
    bIn.Init(pipe, x, t.tileRows * t.tileColumns);
    yOut.Init(pipe, y, t.tileRows * t.tileColumns);

    const uint32_t across = Pieces(t.columns, t.tileColumns), width = 2 * t.columns;
    const Share share(t.tiles, t.tilesPerCore);
    for (uint32_t tile = share.begin; tile < share.end; ++tile) {
        const uint32_t row = tile / across * t.tileRows, column = tile % across * t.tileColumns;
        const uint32_t rows = Smaller(t.tileRows, t.rows - row), columns = Smaller(t.tileColumns, t.columns - column);
        const uint32_t count = rows * Pitch<DTYPE_X>(columns);
        aIn.CopyIn(Window{row * width + column, rows, columns, width});
        bIn.CopyIn(Window{row * width + t.columns + column, rows, columns, width});

        LocalTensor<float> a = aIn.Take(count), b = bIn.Take(count), result = yOut.Alloc();
        Muls(result, a, -1.0f, count);
        Exp(result, result, count);
        Adds(result, result, 1.0f, count);
        Div(result, a, result, count);
        Mul(result, result, b, count);
        aIn.Free();
        bIn.Free();
        yOut.Give(count);
        yOut.CopyOut(Window{row * t.columns + column, rows, columns, t.columns});
    }
}
