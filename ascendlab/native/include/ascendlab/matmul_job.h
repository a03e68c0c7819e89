// What a Matmul object has been told, without its template arguments. The library does the work.
#pragma once

#include "ascendlab/matmul_config.h"

namespace ascendlab {

struct MatmulOperand {
    AscendC::TPosition position;
    CubeFormat format;
    DType type;
    bool transposable;
    LayoutMode layout;
};

struct MatmulKind {
    MatmulOperand a, b, c, bias;
    MatmulConfig config;
    cube::TCubeTiling fixed;
    bool serves_vectors;  // Whether vector cores make the calls, and the cube core answers them.
};

enum class MatmulInput { A, B, Bias, Scales };

// A tensor in GM or in a core's own memory.
struct AnyTensor {
    template <typename T>
    AnyTensor(const AscendC::GlobalTensor<T>& tensor) : global{tensor.view(), true} {}
    template <typename T>
    AnyTensor(const AscendC::LocalTensor<T>& tensor) : local{tensor.view(), true} {}
    Optional<Global> global;
    Optional<Local> local;
};

// What a kernel may change between products.
struct MatmulSettings {
    int64_t m, n, k;                       // This core's share.
    int64_t all_m, all_n, all_ka, all_kb;  // The whole matrices, which give the row pitches.
    int64_t c_pitch = 0;                   // 0 for all_n.
    bool has_bias = false, has_scale = false, has_scales = false, hf32 = false, hf32_ties_away = false;
    uint64_t scale = 0;
};

struct MatmulOutput {
    AnyTensor tensor;
    uint8_t atomic;
    bool packed;
    bool waits;
};

// An object is known by its address, and by `registered`, which tells it from an earlier one there.
struct MatmulObject {
    bool registered = false;
};

void matmul_register(const Call&, MatmulObject&, const MatmulKind&, const cube::TCubeTiling*);
bool matmul_server_returns(const Call&);
MatmulSettings& matmul_settings(const Call&, MatmulObject&);
void matmul_set_input(const Call&, MatmulObject&, MatmulInput, AnyTensor, bool transposed);
bool matmul_iterate(const Call&, MatmulObject&, bool accumulate, bool waits);
void matmul_get_tile(const Call&, MatmulObject&, const MatmulOutput&);
void matmul_iterate_all(const Call&, MatmulObject&, const MatmulOutput&);
// Strides are in elements, and 0 leaves one to the operand's layout.
void matmul_iterate_batch(const Call&, MatmulObject&, const MatmulOutput&, int64_t a_count, int64_t b_count,
                          int64_t a_stride, int64_t b_stride, int64_t c_stride);
void matmul_wait(const Call&, MatmulObject&);
void matmul_end(const Call&, MatmulObject&);

}  // namespace ascendlab
