#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;

template <typename T>
class KernelAdd {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t total, uint32_t block, uint32_t tile)
    {
        const uint32_t start = GetBlockIdx() * block;
        length = total - start < block ? total - start : block;
        tileLength = tile;
        xGm.SetGlobalBuffer((__gm__ T*)x + start, length);
        yGm.SetGlobalBuffer((__gm__ T*)y + start, length);
        zGm.SetGlobalBuffer((__gm__ T*)z + start, length);
        pipe.InitBuffer(xQueue, BUFFER_NUM, tile * sizeof(T));
        pipe.InitBuffer(yQueue, BUFFER_NUM, tile * sizeof(T));
        pipe.InitBuffer(zQueue, BUFFER_NUM, tile * sizeof(T));
    }

    __aicore__ inline void Process()
    {
        for (uint32_t offset = 0; offset < length; offset += tileLength) {
            const uint32_t count = length - offset < tileLength ? length - offset : tileLength;
            // DataCopyPad counts bytes, so it can move a tail that is not a whole number of 32-byte blocks.
            const DataCopyExtParams bytes{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
            CopyIn(offset, bytes);
            Compute(count);
            CopyOut(offset, bytes);
        }
    }

private:
    __aicore__ inline void CopyIn(uint32_t offset, const DataCopyExtParams& bytes)
    {
        const DataCopyPadExtParams<T> noPadding{false, 0, 0, 0};
        LocalTensor<T> x = xQueue.AllocTensor<T>();
        LocalTensor<T> y = yQueue.AllocTensor<T>();
        DataCopyPad(x, xGm[offset], bytes, noPadding);
        DataCopyPad(y, yGm[offset], bytes, noPadding);
        xQueue.EnQue(x);
        yQueue.EnQue(y);
    }

    __aicore__ inline void Compute(uint32_t count)
    {
        LocalTensor<T> x = xQueue.DeQue<T>();
        LocalTensor<T> y = yQueue.DeQue<T>();
        LocalTensor<T> z = zQueue.AllocTensor<T>();
        Add(z, x, y, count);
        zQueue.EnQue(z);
        xQueue.FreeTensor(x);
        yQueue.FreeTensor(y);
    }

    __aicore__ inline void CopyOut(uint32_t offset, const DataCopyExtParams& bytes)
    {
        LocalTensor<T> z = zQueue.DeQue<T>();
        DataCopyPad(zGm[offset], z, bytes);
        zQueue.FreeTensor(z);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue, yQueue;
    TQue<TPosition::VECOUT, 1> zQueue;
    GlobalTensor<T> xGm, yGm, zGm;
    uint32_t length, tileLength;
};

extern "C" __global__ __aicore__ void add_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(tilingData, tiling);
    KernelAdd<DTYPE_X> op;
    op.Init(x, y, z, tilingData.totalLength, tilingData.blockLength, tilingData.tileLength);
    op.Process();
}
