// The part of torch_npu's C++ interface that extensions use. This is ascendlab's, and not the vendor's
// header.
#pragma once

#include <ATen/ATen.h>
#include <ATen/ScalarOps.h>
#include <acl/acl.h>
#include <ascendlab/not_emulated.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <torch/library.h>

#include <functional>
#include <iostream>
#include <string>

#include "requests.h"

// Extensions rely on what the vendor's headers leave in the global namespace.
using std::string;
using std::vector;

#define TORCH_NPU_API __attribute__((visibility("default")))
#define C10_NPU_API TORCH_NPU_API

// Nothing is logged at the default level.
#define ASCEND_LOGD(...) static_cast<void>(0);
#define ASCEND_LOGI(...) static_cast<void>(0);
#define ASCEND_LOGW(...) static_cast<void>(0);
#define ASCEND_LOGE(format, ...) std::fprintf(stderr, "[ERROR] " format "\n", ##__VA_ARGS__);

enum class ErrCode {
    SUC,
    PARAM,
    TYPE,
    VALUE,
    PTR,
    INTERNAL,
    MEMORY,
    NOT_SUPPORT,
    NOT_FOUND,
    UNAVAIL,
    ACL = 100
};
#define PTA_ERROR(code) ::c10::str("\n[ERROR] PTA, code ", static_cast<int>(code))
#define OPS_ERROR(code) ::c10::str("\n[ERROR] OPS, code ", static_cast<int>(code))
#define NPU_CHECK_ERROR(call, ...) ::ascendlab::ask_device("check", (call))

#define ASCENDLAB_LACKS(name) \
    ASCENDLAB_REFUSED("not-emulated: ascendlab does not emulate " name " of torch_npu")

namespace torch_npu::utils {

inline c10::DeviceType get_npu_device_type() { return c10::DeviceType::PrivateUse1; }
inline bool is_npu(const at::Device& device) { return device.is_privateuseone(); }
inline bool is_npu(const at::Tensor& tensor) { return tensor.defined() && is_npu(tensor.device()); }
inline bool is_npu(const at::TensorOptions& options) { return is_npu(options.device()); }
inline void torch_check_npu(const at::Tensor& tensor) {
    TORCH_CHECK(is_npu(tensor), "Expected NPU tensor, and this one is on ", tensor.device());
}

}  // namespace torch_npu::utils

namespace c10_npu {

inline c10::Device device_at(c10::DeviceIndex index) {
    return {c10::DeviceType::PrivateUse1, index < 0 ? c10::DeviceIndex(0) : index};
}

inline c10::impl::VirtualGuardImpl guard_of(c10::DeviceIndex index = 0) {
    const c10::impl::VirtualGuardImpl guard(c10::DeviceType::PrivateUse1);
    guard.setDevice(device_at(index));
    return guard;
}

class NPUStream {
public:
    explicit NPUStream(c10::Stream stream) : stream_(stream) {}
    // The vendor's has a queue of calls on the host, which `true` empties first. Here every call is made at
    // once.
    aclrtStream stream(bool = true) const {
        return reinterpret_cast<aclrtStream>(ascendlab::ask_device("stream_handle", id()));
    }
    operator aclrtStream() const { return stream(); }
    operator c10::Stream() const { return stream_; }
    c10::Stream unwrap() const { return stream_; }
    c10::StreamId id() const { return stream_.id(); }
    c10::Device device() const { return stream_.device(); }
    c10::DeviceIndex device_index() const { return stream_.device_index(); }
    c10::DeviceType device_type() const { return stream_.device_type(); }
    bool query() const { return stream_.query(); }
    void synchronize() const { stream_.synchronize(); }
    bool operator==(const NPUStream& other) const { return stream_ == other.stream_; }
    bool operator!=(const NPUStream& other) const { return stream_ != other.stream_; }

private:
    c10::Stream stream_;
};

inline NPUStream getCurrentNPUStream(c10::DeviceIndex index = -1) {
    return NPUStream(guard_of(index).getStream(device_at(index)));
}
inline NPUStream getDefaultNPUStream(c10::DeviceIndex index = -1) {
    return NPUStream(guard_of(index).getDefaultStream(device_at(index)));
}
inline NPUStream getNPUStreamFromPool(c10::DeviceIndex index = -1) {
    return NPUStream(guard_of(index).getStreamFromGlobalPool(device_at(index)));
}
inline NPUStream getStreamFromPool(bool, c10::DeviceIndex index) { return getNPUStreamFromPool(index); }
inline void setCurrentNPUStream(NPUStream stream) { guard_of().exchangeStream(stream); }
inline bool npuSynchronizeDevice(bool = true) { return ascendlab::ask_device("synchronize"), true; }

inline c10::DeviceIndex device_count() noexcept { return 1; }
inline c10::DeviceIndex current_device() { return 0; }
inline void set_device(c10::DeviceIndex index) { guard_of(index); }
inline aclError GetDevice(int32_t* index) { return *index = 0, ACL_SUCCESS; }
inline aclError SetDevice(c10::DeviceIndex index) { return aclrtSetDevice(index); }

struct NPUGuard : c10::DeviceGuard {
    explicit NPUGuard(c10::Device device) : DeviceGuard(device) {}
    explicit NPUGuard(c10::DeviceIndex index) : DeviceGuard(device_at(index)) {}
};

struct OptionalNPUGuard : c10::OptionalDeviceGuard {
    using OptionalDeviceGuard::OptionalDeviceGuard;
    explicit OptionalNPUGuard(c10::DeviceIndex index) : OptionalDeviceGuard(device_at(index)) {}
};

using NPUStreamGuard = c10::StreamGuard;

namespace NPUCachingAllocator {

inline c10::Allocator* get() { return c10::GetAllocator(c10::DeviceType::PrivateUse1); }
// Memory is given out again only when no stream has work on it.
inline void recordStream(const c10::DataPtr&, NPUStream) {}

}  // namespace NPUCachingAllocator
}  // namespace c10_npu

namespace at_npu::native {

using PROC_FUNC = std::function<int()>;

class OpCommand {
public:
    static void RunOpApi(const std::string& name, const PROC_FUNC& call, bool waits = false) {
        const c10_npu::NPUStream stream = c10_npu::getCurrentNPUStream();
        stream.stream();  // This gives the thread its context.
        const int status = call();
        TORCH_CHECK(status == 0, name, " failed, error code is ", status);
        if (waits) stream.synchronize();
    }
    static void RunOpApiV2(const std::string& name, const PROC_FUNC& call, bool waits = false) {
        RunOpApi(name, call, waits);
    }
    OpCommand& Name(const std::string& name) { return name_ = name, *this; }
    OpCommand& SetCustomHandler(PROC_FUNC call) { return call_ = std::move(call), *this; }
    OpCommand& Sync() { return waits_ = true, *this; }
    void Run() { RunOpApi(name_, call_, waits_); }

    template <class... Any>
    ASCENDLAB_LACKS("OpCommand::Input")
    OpCommand& Input(Any&&...);
    template <class... Any>
    ASCENDLAB_LACKS("OpCommand::Output")
    OpCommand& Output(Any&&...);
    template <class... Any>
    ASCENDLAB_LACKS("OpCommand::Attr")
    OpCommand& Attr(Any&&...);

private:
    std::string name_;
    PROC_FUNC call_;
    bool waits_ = false;
};

struct OpPreparation {
    static at::Tensor apply_tensor_without_format(c10::IntArrayRef sizes, const c10::TensorOptions& options) {
        return at::empty(sizes, options);
    }
    static at::Tensor apply_tensor_without_format(const at::Tensor& like, c10::IntArrayRef sizes) {
        return at::empty(sizes, like.options());
    }
    static at::Tensor apply_tensor_without_format(const at::Tensor& like) {
        return at::empty(like.sizes(), like.options());
    }
    static at::Tensor unsafe_empty_workspace(uint64_t size, aclrtStream = nullptr) {
        return at::empty({static_cast<int64_t>(size)}, at::dtype(at::kByte).device(c10_npu::device_at(0)));
    }
};

inline int64_t get_npu_format(const at::Tensor&) { return ACL_FORMAT_ND; }

template <class... Any>
ASCENDLAB_LACKS("npu_format_cast")
at::Tensor npu_format_cast(Any&&...);
template <class... Any>
ASCENDLAB_LACKS("empty_with_format")
at::Tensor empty_with_format(Any&&...);

}  // namespace at_npu::native
