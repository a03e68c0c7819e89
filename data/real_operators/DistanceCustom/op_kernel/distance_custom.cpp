#include "float_tiles.h"

// `count` elements of the row that starts at `start`. A constant row is one element, which is repeated.
template <bool Constant, typename T>
__aicore__ inline LocalTensor<Wide<T>> Fetch(Input<T>& input, uint32_t start, uint32_t column, uint32_t count)
{
    input.CopyIn(Constant ? start : start + column, Constant ? 1 : count);
    LocalTensor<Wide<T>> tile = input.Take(Constant ? 1 : count);
    if constexpr (Constant) Duplicate(tile, tile.GetValue(0), count);
    return tile;
}

template <bool XConstant, bool YConstant>
__aicore__ inline void Distance(GM_ADDR x, GM_ADDR y, GM_ADDR z, const DistanceCustomTilingData& t)
{
    TPipe pipe;
    Input<DTYPE_X> xIn;
    Input<DTYPE_Y> yIn;
    Output<DTYPE_Z> zOut;
    xIn.Init(pipe, x, t.tileLength);
    yIn.Init(pipe, y, t.tileLength);
    zOut.Init(pipe, z, t.tileLength);

    const uint32_t columns = t.sizes[0], tilesPerRow = Pieces(columns, t.tileLength);
    const Share share(t.tiles, t.tilesPerCore);
    for (uint32_t tile = share.begin; tile < share.end; ++tile) {
        const uint32_t row = tile / tilesPerRow, column = tile % tilesPerRow * t.tileLength;
        const uint32_t count = Smaller(t.tileLength, columns - column);
        uint32_t xStart = 0, yStart = 0;
        for (uint32_t axis = 1, rest = row; axis < t.axes; rest /= t.sizes[axis++]) {
            xStart += rest % t.sizes[axis] * t.xStrides[axis];
            yStart += rest % t.sizes[axis] * t.yStrides[axis];
        }

        auto a = Fetch<XConstant>(xIn, xStart, column, count);
        auto b = Fetch<YConstant>(yIn, yStart, column, count);
        auto result = zOut.Alloc();
        Max(result, a, b, count);  // Abs takes no int32_t on this chip.
        Min(a, a, b, count);
        Sub(result, result, a, count);
        xIn.Free();
        yIn.Free();
        zOut.Give(count);
        zOut.CopyOut(row * columns + column, count);
    }
}

extern "C" __global__ __aicore__ void distance_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(tilingData, tiling);
    if (TILING_KEY_IS(1)) {
        Distance<false, false>(x, y, z, tilingData);
    } else if (TILING_KEY_IS(2)) {
        Distance<true, false>(x, y, z, tilingData);
    } else if (TILING_KEY_IS(3)) {
        Distance<false, true>(x, y, z, tilingData);
    }
}
