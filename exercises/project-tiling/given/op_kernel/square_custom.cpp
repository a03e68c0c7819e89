#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void square_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(tilingData, tiling);
    const uint32_t start = GetBlockIdx() * tilingData.blockLength;
    const uint32_t left = tilingData.totalLength - start;
    const uint32_t end = start + (left < tilingData.blockLength ? left : tilingData.blockLength);
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x, tilingData.totalLength);
    yGm.SetGlobalBuffer((__gm__ float*)y, tilingData.totalLength);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue;
    TQue<TPosition::VECOUT, 1> yQueue;
    pipe.InitBuffer(xQueue, 2, tilingData.tileLength * sizeof(float));
    pipe.InitBuffer(yQueue, 2, tilingData.tileLength * sizeof(float));
    for (uint32_t offset = start; offset < end; offset += tilingData.tileLength) {
        const uint32_t count = end - offset < tilingData.tileLength ? end - offset : tilingData.tileLength;
        const DataCopyExtParams bytes{1, uint32_t(count * sizeof(float)), 0, 0, 0};
        LocalTensor<float> xTile = xQueue.AllocTensor<float>();
        DataCopyPad(xTile, xGm[offset], bytes, DataCopyPadExtParams<float>{false, 0, 0, 0});
        xQueue.EnQue(xTile);
        xTile = xQueue.DeQue<float>();
        LocalTensor<float> yTile = yQueue.AllocTensor<float>();
        Mul(yTile, xTile, xTile, count);
        yQueue.EnQue(yTile);
        xQueue.FreeTensor(xTile);
        yTile = yQueue.DeQue<float>();
        DataCopyPad(yGm[offset], yTile, bytes);
        yQueue.FreeTensor(yTile);
    }
}
