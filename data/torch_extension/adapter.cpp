#include <ATen/ATen.h>
#include <torch/library.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

extern "C" void launch_tanh(void* stream, void* x, void* y, uint32_t count);

at::Tensor TanhUnchecked(const at::Tensor& x)
{
    at::Tensor y = at::empty(x.sizes(), x.options());
    launch_tanh(c10_npu::getCurrentNPUStream().stream(), x.data_ptr(), y.data_ptr(), x.numel());
    return y;
}

at::Tensor Tanh(const at::Tensor& x)
{
    TORCH_CHECK(x.scalar_type() == at::kFloat, "lab::tanh takes float32, not ", x.scalar_type());
    return TanhUnchecked(x.contiguous());
}

at::Tensor TanhShape(const at::Tensor& x) { return at::empty_symint(x.sym_sizes(), x.options()); }

TORCH_LIBRARY(lab, m)
{
    m.def("tanh_unchecked(Tensor x) -> Tensor");
    m.def("tanh(Tensor x) -> Tensor");
}

TORCH_LIBRARY_IMPL(lab, PrivateUse1, m)
{
    m.impl("tanh_unchecked", &TanhUnchecked);
    m.impl("tanh", &Tanh);
}

TORCH_LIBRARY_IMPL(lab, Meta, m) { m.impl("tanh", &TanhShape); }
