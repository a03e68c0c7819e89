#include "kernel_operator.h"
using namespace AscendC;
using T = DTYPE_X;

class Kernel {
public:
    __aicore__ inline Kernel(const LayerNormCustomTilingData& tiling, GM_ADDR x, GM_ADDR gamma, GM_ADDR beta,
                             GM_ADDR y, GM_ADDR mean, GM_ADDR rstd)
        : t(tiling), hasBeta(beta != nullptr) {
        xGm.SetGlobalBuffer((__gm__ T*)x);
        gammaGm.SetGlobalBuffer((__gm__ T*)gamma);
        betaGm.SetGlobalBuffer((__gm__ T*)beta);
        yGm.SetGlobalBuffer((__gm__ T*)y);
        meanGm.SetGlobalBuffer((__gm__ float*)mean);
        rstdGm.SetGlobalBuffer((__gm__ float*)rstd);
        pipe.InitBuffer(rowsIn, 2, t.batch * t.pitch * sizeof(T));
        pipe.InitBuffer(rowsOut, 2, t.batch * t.pitch * sizeof(T));
        pipe.InitBuffer(weightsIn, 2, t.pitch * sizeof(T));
        pipe.InitBuffer(momentsOut, 2, t.batch * sizeof(float));
        pipe.InitBuffer(running, (2 * t.pitch + 8) * sizeof(float));
        pipe.InitBuffer(scratch, t.scratchBytes);
    }

    __aicore__ inline void WholeRows() {
        LocalTensor<T> gamma = Load(weightsIn, gammaGm, 1, t.columns), beta = LoadBeta(0, t.columns);
        for (uint32_t first = GetBlockIdx() * t.batch; first < t.rows; first += GetBlockNum() * t.batch) {
            if (first + t.batch <= t.rows) {
                Batch(first, t.batch, t.whole, gamma, beta);
            } else {
                for (uint32_t row = first; row < t.rows; ++row) Batch(row, 1, t.single, gamma, beta);
            }
        }
        weightsIn.FreeTensor(gamma);
        weightsIn.FreeTensor(beta);
    }

    __aicore__ inline void LongRows() {
        for (uint32_t row = GetBlockIdx(); row < t.rows; row += GetBlockNum()) {
            LocalTensor<float> mean = momentsOut.AllocTensor<float>(), rstd = momentsOut.AllocTensor<float>();
            LocalTensor<float> variance = running.Get<float>()[2 * t.pitch];
            Measure(row, mean, variance);
            for (uint32_t at = 0; at < t.columns; at += t.pitch) {
                const uint32_t n = min(t.pitch, t.columns - at);
                LocalTensor<T> x = Load(rowsIn, xGm[row * t.columns + at], 1, n), y = rowsOut.AllocTensor<T>();
                LocalTensor<T> gamma = Load(weightsIn, gammaGm[at], 1, n), beta = LoadBeta(at, n);
                Normalize(y, rstd, mean, variance, x, gamma, beta, scratch.Get<uint8_t>(), t.epsilon,
                          {1, n, t.pitch});
                rowsIn.FreeTensor(x);
                weightsIn.FreeTensor(gamma);
                weightsIn.FreeTensor(beta);
                Store(rowsOut, yGm[row * t.columns + at], y, 1, n);
            }
            Store(momentsOut, meanGm[row], mean, 1, 1);
            Store(momentsOut, rstdGm[row], rstd, 1, 1);
        }
    }

private:
    __aicore__ inline void Batch(uint32_t first, uint32_t rows, const LayerNormSeparateTiling& tiling,
                                 const LocalTensor<T>& gamma, const LocalTensor<T>& beta) {
        LocalTensor<T> x = Load(rowsIn, xGm[first * t.columns], rows, t.columns), y = rowsOut.AllocTensor<T>();
        LocalTensor<float> mean = momentsOut.AllocTensor<float>(), rstd = momentsOut.AllocTensor<float>();
        LayerNorm(y, mean, rstd, x, gamma, beta, t.epsilon, scratch.Get<uint8_t>(), {rows, t.columns, t.pitch},
                  tiling);
        rowsIn.FreeTensor(x);
        Store(rowsOut, yGm[first * t.columns], y, rows, t.columns);
        Store(momentsOut, meanGm[first], mean, 1, rows);
        Store(momentsOut, rstdGm[first], rstd, 1, rows);
    }

    __aicore__ inline void Measure(uint32_t row, const LocalTensor<float>& mean, const LocalTensor<float>& variance) {
        LocalTensor<float> means = running.Get<float>(), squares = means[t.pitch];
        Duplicate(means, 0.0f, 2 * t.pitch);
        uint32_t pieces = 0, n = 0;
        for (uint32_t at = 0; at < t.columns; at += t.pitch) {
            n = min(t.pitch, t.columns - at);
            LocalTensor<T> x = Load(rowsIn, xGm[row * t.columns + at], 1, n);
            WelfordUpdate(means, squares, means, squares, x, scratch.Get<uint8_t>(),
                          {1, t.pitch, n, 1.0f / int32_t(++pieces)});
            rowsIn.FreeTensor(x);
        }
        WelfordFinalizePara counts{pieces,     t.pitch,     pieces,                  n,
                                   pieces - 1, t.pitch - n, 1.0f / int32_t(t.pitch), 1.0f / int32_t(t.columns)};
        WelfordFinalize(mean, variance, means, squares, scratch.Get<uint8_t>(), counts);
    }

    template <typename Queue>
    __aicore__ inline LocalTensor<T> Load(Queue& queue, const GlobalTensor<T>& from, uint16_t rows, uint32_t n) {
        LocalTensor<T> local = queue.template AllocTensor<T>();
        const uint8_t padding = AlignUp(n, 32 / sizeof(T)) - n;
        DataCopyPad(local, from, {rows, uint32_t(n * sizeof(T)), 0, 0, 0}, {true, 0, padding, 0});
        queue.EnQue(local);
        return queue.template DeQue<T>();
    }

    __aicore__ inline LocalTensor<T> LoadBeta(uint32_t at, uint32_t n) {
        if (hasBeta) return Load(weightsIn, betaGm[at], 1, n);
        LocalTensor<T> zeros = weightsIn.AllocTensor<T>();
        Duplicate(zeros, T(0), n);
        return zeros;
    }

    template <typename Queue, typename U>
    __aicore__ inline void Store(Queue& queue, const GlobalTensor<U>& to, LocalTensor<U> local, uint16_t rows,
                                 uint32_t n) {
        queue.EnQue(local);
        local = queue.template DeQue<U>();
        DataCopyPad(to, local, {rows, uint32_t(n * sizeof(U)), 0, 0, 0});
        queue.FreeTensor(local);
    }

    const LayerNormCustomTilingData& t;
    const bool hasBeta;
    TPipe pipe;
    TQue<TPosition::VECIN, 1> rowsIn, weightsIn;
    TQue<TPosition::VECOUT, 1> rowsOut, momentsOut;
    TBuf<> running, scratch;
    GlobalTensor<T> xGm, gammaGm, betaGm, yGm;
    GlobalTensor<float> meanGm, rstdGm;
};

extern "C" __global__ __aicore__ void layer_norm_custom(GM_ADDR x, GM_ADDR gamma, GM_ADDR beta, GM_ADDR y,
                                                        GM_ADDR mean, GM_ADDR rstd, GM_ADDR workspace,
                                                        GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    Kernel kernel(data, x, gamma, beta, y, mean, rstd);
    if (TILING_KEY_IS(1)) {
        kernel.WholeRows();
    } else if (TILING_KEY_IS(2)) {
        kernel.LongRows();
    }
}
