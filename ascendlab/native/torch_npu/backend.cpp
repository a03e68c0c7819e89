// libtorch_npu.so: what PyTorch takes from a new device only as C++ objects. Each passes its work to Python.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/EmptyTensor.h>
#include <ATen/core/Tensor.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/core/CPUAllocator.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <execinfo.h>
#include <signal.h>
#include <sys/mman.h>
#include <torch/library.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <vector>

#include "include/requests.h"

extern "C" void* PyGILState_GetThisThreadState();

namespace ascendlab {
namespace {

constexpr auto kNpu = c10::DeviceType::PrivateUse1;
const c10::Device kDevice(kNpu, 0);

// Gives null, or a message that says why it failed.
using Serve = const char* (*)(const char* request, int64_t, int64_t, int64_t, int64_t* result);
Serve serve;

int64_t number(const void* pointer) { return reinterpret_cast<int64_t>(pointer); }

// A tensor may die in the middle of any call, or after Python has ended, so Python fetches these when it can.
std::mutex lock;
auto& dropped = *new std::vector<void*>;
auto& pinned = *new std::map<const char*, size_t>;

void drop(void* object) {
    const std::lock_guard<std::mutex> held(lock);
    if (object != nullptr) dropped.push_back(object);
}

void check_index(c10::DeviceIndex index) {
    if (index > 0) ask_device("set_device", index);
}

struct DeviceAllocator final : c10::Allocator {
    explicit DeviceAllocator(c10::ScalarType type = c10::ScalarType::Undefined) : type(type) {}
    c10::DataPtr allocate(size_t size) override {
        int64_t address = 0;
        const char* failure =
            size == 0 ? nullptr : serve("allocate", size, number(c10::toString(type)), 0, &address);
        TORCH_CHECK_WITH(OutOfMemoryError, failure == nullptr, failure);
        return {reinterpret_cast<void*>(address), reinterpret_cast<void*>(address), drop, kDevice};
    }
    c10::DeleterFnPtr raw_deleter() const override { return drop; }
    void copy_data(void* target, const void* source, size_t size) const override {
        ask_device("copy", number(target), number(source), size);
    }
    c10::ScalarType type;
};

// One for each type of element, so that the checker can be told what a tensor holds.
c10::Allocator* allocator_for(c10::ScalarType type) {
    static auto& all = *[] {
        auto* made = new std::vector<DeviceAllocator>;
        for (int code = 0; code < c10::NumScalarTypes; ++code) made->emplace_back(c10::ScalarType(code));
        return made;
    }();
    return &all.at(static_cast<size_t>(type));
}

// Ordinary host memory that `is_pinned` knows.
struct PinnedAllocator final : c10::Allocator {
    static void release(void* memory) {
        const std::lock_guard<std::mutex> held(lock);
        pinned.erase(static_cast<char*>(memory));
        c10::GetDefaultCPUAllocator()->raw_deallocate(memory);
    }
    c10::DataPtr allocate(size_t size) override {
        void* memory = c10::GetDefaultCPUAllocator()->raw_allocate(size);
        const std::lock_guard<std::mutex> held(lock);
        pinned[static_cast<char*>(memory)] = size;
        return {memory, memory, release, c10::kCPU};
    }
    void copy_data(void* target, const void* source, size_t size) const override {
        default_copy_data(target, source, size);
    }
};

thread_local c10::StreamId current_stream = 0;

c10::Stream stream_with(c10::StreamId id) { return c10::Stream(c10::Stream::UNSAFE, kDevice, id); }

// These two have no `override`, since the releases of PyTorch differ in which functions they declare.
struct Guard final : c10::impl::DeviceGuardImplInterface {
    c10::DeviceType type() const { return kNpu; }
    c10::DeviceIndex deviceCount() const noexcept { return 1; }
    c10::Device getDevice() const { return kDevice; }
    void setDevice(c10::Device device) const { check_index(device.index()); }
    void uncheckedSetDevice(c10::Device) const noexcept {}
    c10::Device exchangeDevice(c10::Device device) const { return setDevice(device), kDevice; }
    void synchronizeDevice(c10::DeviceIndex) const { ask_device("synchronize"); }

    c10::Stream getStream(c10::Device) const noexcept { return stream_with(current_stream); }
    c10::Stream getDefaultStream(c10::Device) const { return stream_with(0); }
    c10::Stream getNewStream(c10::Device device, int) const {
        return setDevice(device), stream_with(ask_device("new_stream"));
    }
    c10::Stream getStreamFromGlobalPool(c10::Device device, bool) const { return getNewStream(device, 0); }
    c10::Stream exchangeStream(c10::Stream stream) const noexcept {
        return stream_with(std::exchange(current_stream, stream.id()));
    }
    bool queryStream(const c10::Stream& stream) const { return ask_device("query_stream", stream.id()); }
    void synchronizeStream(const c10::Stream& stream) const { ask_device("synchronize_stream", stream.id()); }

    void record(void** event, const c10::Stream& stream, c10::DeviceIndex, c10::EventFlag) const {
        *event = reinterpret_cast<void*>(ask_device("record_event", number(*event), stream.id()));
    }
    void block(void* event, const c10::Stream& stream) const {
        if (event != nullptr) ask_device("wait_event", number(event), stream.id());
    }
    bool queryEvent(void* event) const {
        return event == nullptr || ask_device("query_event", number(event));
    }
    void synchronizeEvent(void* event) const {
        if (event != nullptr) ask_device("synchronize_event", number(event));
    }
    double elapsedTime(void* start, void* end, c10::DeviceIndex) const {
        return ask_device("elapsed_nanoseconds", number(start), number(end)) / 1e6;
    }
    void destroyEvent(void* event, c10::DeviceIndex) const noexcept { drop(event); }
};

struct Hooks final : at::PrivateUse1HooksInterface {
    bool isBuilt() const { return true; }
    bool isAvailable() const { return true; }
    bool hasPrimaryContext(c10::DeviceIndex) const { return true; }
    c10::DeviceIndex deviceCount() const { return 1; }
    at::Device getDeviceFromPtr(void*) const { return kDevice; }
    at::Generator getNewGenerator(c10::DeviceIndex) const { return at::detail::createCPUGenerator(); }
    c10::Allocator* getPinnedMemoryAllocator() const {
        static auto* allocator = new PinnedAllocator;
        return allocator;
    }
    bool isPinnedPtr(const void* data) const {
        const std::lock_guard<std::mutex> held(lock);
        auto block = pinned.upper_bound(static_cast<const char*>(data));
        return block != pinned.begin() && (--block, data < block->first + block->second);
    }
    void resizePrivateUse1Bytes(const c10::Storage& storage, size_t size) const {
        TORCH_CHECK(storage.resizable(), "Trying to resize storage that is not resizable");
        c10::DataPtr larger = storage.allocator()->allocate(size);
        storage.allocator()->copy_data(larger.get(), storage.data(), std::min(size, storage.nbytes()));
        storage.set_data_ptr_noswap(std::move(larger));
        storage.set_nbytes(size);
    }
};

c10::ScalarType checked(std::optional<c10::ScalarType> type, std::optional<c10::Device> device,
                        std::optional<bool> pins) {
    TORCH_CHECK(!pins.value_or(false), "Only dense CPU tensors can be pinned");
    check_index(device.value_or(kDevice).index());
    return c10::dtype_or_default(type);
}

constexpr c10::DispatchKeySet kKeys(c10::DispatchKey::PrivateUse1);

at::Tensor empty(c10::IntArrayRef sizes, std::optional<c10::ScalarType> wanted, std::optional<c10::Layout>,
                 std::optional<c10::Device> device, std::optional<bool> pins,
                 std::optional<c10::MemoryFormat> format) {
    const c10::ScalarType type = checked(wanted, device, pins);
    return at::detail::empty_generic(sizes, allocator_for(type), kKeys, type, format);
}

at::Tensor empty_strided(c10::IntArrayRef sizes, c10::IntArrayRef strides,
                         std::optional<c10::ScalarType> wanted, std::optional<c10::Layout>,
                         std::optional<c10::Device> device, std::optional<bool> pins) {
    const c10::ScalarType type = checked(wanted, device, pins);
    return at::detail::empty_strided_generic(sizes, strides, allocator_for(type), kKeys, type);
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
    library.impl("empty.memory_format", empty);
    library.impl("empty_strided", empty_strided);
}

struct sigaction earlier_action;
uintptr_t hidden_start, hidden_size;

// Host code that touches a tensor's memory is told so, and goes on. Any other fault takes its course.
void on_fault(int, siginfo_t* info, void*) {
    const auto address = reinterpret_cast<uintptr_t>(info->si_addr);
    int64_t goes_on = 0;
    if (PyGILState_GetThisThreadState() == nullptr) {  // A worker, for which the GIL's holder may be waiting.
        const uintptr_t page = getpagesize();
        goes_on = address - hidden_start < hidden_size &&
                  mprotect(reinterpret_cast<void*>(address & -page), page, PROT_READ | PROT_WRITE) == 0;
    } else if (info->si_code == SEGV_ACCERR) {
        constexpr int kMostFrames = 8, kHandlerFrames = 2;
        void* frames[kMostFrames] = {};
        backtrace(frames, kMostFrames);
        // The others are return addresses, which lie one past their instruction.
        frames[kHandlerFrames] = static_cast<char*>(frames[kHandlerFrames]) + 1;
        serve("host_touched", address, number(frames + kHandlerFrames), kMostFrames - kHandlerFrames,
              &goes_on);
    }
    if (goes_on) return;
    sigaction(SIGSEGV, &earlier_action, nullptr);
    if (info->si_code <= 0) raise(SIGSEGV);  // It was sent, and so will not come again by itself.
}

}  // namespace

int64_t ask_device(const char* request, int64_t first, int64_t second, int64_t third) {
    int64_t result = 0;
    const char* failure = serve(request, first, second, third, &result);
    TORCH_CHECK(failure == nullptr, failure);
    return result;
}

}  // namespace ascendlab

using namespace ascendlab;

extern "C" void ascendlab_start(Serve function) {
    serve = function;
    c10::SetAllocator(kNpu, allocator_for(c10::ScalarType::Undefined));
    c10::impl::DeviceGuardImplRegistrar(kNpu, new Guard);
    at::RegisterPrivateUse1HooksInterface(new Hooks);
    void* frame;
    backtrace(&frame, 1);  // Its first use loads a library, which a handler should not.
    struct sigaction action = {};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &earlier_action);
}

extern "C" void ascendlab_watch(uintptr_t start, uintptr_t size) { hidden_start = start, hidden_size = size; }

extern "C" int64_t ascendlab_current_stream() { return current_stream; }

extern "C" void ascendlab_set_stream(int64_t id) { current_stream = id; }

// The memory of a tensor, or an event, that nothing refers to any more; null if there is none.
extern "C" void* ascendlab_take_dropped() {
    const std::lock_guard<std::mutex> held(lock);
    void* object = dropped.empty() ? nullptr : dropped.back();
    if (object != nullptr) dropped.pop_back();
    return object;
}
