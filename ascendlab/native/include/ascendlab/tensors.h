// LocalTensor and GlobalTensor: typed views of a core's own memories and of global memory.
#pragma once

#include "ascendlab/constants.h"
#include "ascendlab/data_format.h"
#include "ascendlab/prelude.h"

namespace AscendC {

enum class TPosition : uint8_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX
};
using QuePosition = TPosition;
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE, RW };
using TTagType = int32_t;

struct TBuffAddr {
    uint32_t dataLen = 0;
    uint32_t bufferAddr = 0;
    uint8_t logicPos = 0;
};

struct ShapeInfo {
    ShapeInfo() = default;
    ShapeInfo(uint8_t dims, const uint32_t sizes[], DataFormat format = DataFormat::ND)
        : ShapeInfo(dims, sizes, dims, sizes, format) {}
    ShapeInfo(uint8_t dims, const uint32_t sizes[], uint8_t originalDims, const uint32_t original[],
              DataFormat format)
        : shapeDim(dims), originalShapeDim(originalDims), dataFormat(format) {
        for (int i = 0; i < dims && i < K_MAX_DIM; ++i) shape[i] = sizes[i];
        for (int i = 0; i < originalDims && i < K_MAX_DIM; ++i) originalShape[i] = original[i];
    }
    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    uint32_t shape[K_MAX_DIM] = {};
    uint32_t originalShape[K_MAX_DIM] = {};
    DataFormat dataFormat = DataFormat::ND;
};

}  // namespace AscendC

namespace ascendlab {

// A LocalTensor as the library takes it. Addresses and sizes are in bytes.
struct Local {
    // For an optional operand. The pointer to a `view()` lasts until the end of the statement.
    const Local* pointer() const { return this; }

    uint32_t address = 0;
    uint32_t size = 0;
    uint32_t begin = 0;  // With `end`: the buffer, or static tensor, that this is a view of.
    uint32_t end = 0;
    int16_t buffer = -1;   // Among the core's TPipe buffers; -1 for a static tensor.
    uint16_t made_at = 0;  // The call that gave the memory out; 0 for a tensor that was only declared.
    uint16_t shape = 0;    // Among the launch's ShapeInfos.
    AscendC::TPosition position = AscendC::TPosition::MAX;
    DType type = DType::Other;
};

struct Global {
    uint8_t* address = nullptr;
    uint8_t* origin = nullptr;  // As given to SetGlobalBuffer: it tells which allocation was meant.
    uint64_t elements = 0;
    uint16_t shape = 0;
    DType type = DType::Other;
    bool bypasses_l2 = false;
};

// A tensor stores no type: after a cast of its reference, the template argument alone says what it holds.
template <typename T, typename View>
View typed(View view) {
    view.type = dtype_of<T>();
    return view;
}

// As std::optional, whose header would slow every kernel's build.
template <typename View>
struct Optional {
    explicit operator bool() const { return is_given; }
    const View& operator*() const { return view; }
    const View* operator->() const { return &view; }
    View view;
    bool is_given = false;
};

// The scalar unit's access to element `index`, which has `size` bytes.
void load_element(const Call&, Local, uint64_t index, uint32_t size, void* value);
void load_element(const Call&, const Global&, uint64_t index, uint32_t size, void* value);
void store_element(const Call&, Local, uint64_t index, uint32_t size, const void* value);
void store_element(const Call&, const Global&, uint64_t index, uint32_t size, const void* value);
void* element_address(const Call&, Local, uint64_t index, uint32_t size);
void* element_address(const Call&, Global, uint64_t index, uint32_t size);

template <typename T, typename View>
T loaded(const Call& call, const View& tensor, uint64_t index) {
    alignas(T) uint8_t value[sizeof(T)];
    load_element(call, tensor, index, sizeof(T), value);
    return *reinterpret_cast<T*>(value);
}

constexpr uint64_t kRestOfMemory = ~0ULL;  // As a static tensor's `bytes`.
Local static_tensor(const Call&, AscendC::TPosition, uint64_t address, uint64_t bytes);
uint32_t first_free_address(AscendC::Hardware);  // After the kernel's arrays.
uint64_t host_address(const Call&, const Local&);
// From an address that GetPhyAddr gave to the end of its memory, if it is in one of the core's own.
Optional<Local> local_at(const Call&, uint64_t address, DType);
uint16_t keep_shape(const AscendC::ShapeInfo&);
const AscendC::ShapeInfo& kept_shape(uint16_t);
AscendC::TTagType& user_tag(const Local&);
void print_tensor(const Call&, const Local&, uint32_t count);
int32_t write_tensor(const Call&, const Local&, const char* path);

template <typename T>
struct TensorExpression;

}  // namespace ascendlab

namespace AscendC {

template <typename T>
class LocalTensor {
    static constexpr uint64_t kBits = ascendlab::kBits<T>;

public:
    using PrimType = T;

    LocalTensor() {}
    explicit LocalTensor(const ascendlab::Local& untyped) : bytes_(untyped) {}
    LocalTensor(TPosition position, uint32_t address, uint32_t elements, ASCENDLAB_SITE)
        : LocalTensor(
              ascendlab::static_tensor({"LocalTensor", site}, position, address, elements * kBits / 8)) {}

    T GetValue(uint32_t index, ASCENDLAB_SITE) const {
        return ascendlab::loaded<T>({"GetValue", site}, view(), index);
    }
    template <typename S>
    ASCENDLAB_INLINE void SetValue(uint32_t index, S value, ASCENDLAB_SITE) const {
        const T stored = static_cast<T>(value);
        store_element({"SetValue", site}, view(), index, sizeof(T), &stored);
    }
    __ubuf__ T& operator()(ascendlab::Located<uint32_t> index) const {
        return *static_cast<T*>(element_address({"operator()", index.site}, view(), index.value, sizeof(T)));
    }
    LocalTensor operator[](uint32_t offset) const {
        LocalTensor part = *this;
        const uint32_t bytes = offset * kBits / 8;
        part.bytes_.address += bytes;
        part.bytes_.size = bytes < bytes_.size ? bytes_.size - bytes : 0;
        return part;
    }
    template <typename U>
    LocalTensor<U> ReinterpretCast() const {
        return LocalTensor<U>(bytes_);
    }
    // An NPU never reads `dataLen`, so kernels often leave it unset.
    void SetAddr(const TBuffAddr& where, ASCENDLAB_SITE) {
        bytes_ = ascendlab::static_tensor({"SetAddr", site}, static_cast<TPosition>(where.logicPos),
                                          where.bufferAddr,
                                          where.dataLen ? where.dataLen : ascendlab::kRestOfMemory);
    }
    template <typename S>
    void SetAddrWithOffset(LocalTensor<S>& source, uint32_t offset) {
        *this = LocalTensor(source[offset].view());
    }

    uint64_t GetPhyAddr(uint32_t offset = 0, ASCENDLAB_SITE) const {
        return host_address({"GetPhyAddr", site}, (*this)[offset].view());
    }
    int32_t GetPosition() const { return static_cast<int32_t>(bytes_.position); }
    uint32_t GetSize() const { return bytes_.size * 8ULL / kBits; }
    uint32_t GetLength() const { return bytes_.size; }
    void SetSize(uint32_t elements) { bytes_.size = elements * kBits / 8; }
    void SetBufferLen(uint32_t bytes) { bytes_.size = bytes; }
    void SetUserTag(TTagType tag) { user_tag(bytes_) = tag; }
    TTagType GetUserTag() const { return user_tag(bytes_); }
    void SetShapeInfo(const ShapeInfo& shape) { bytes_.shape = ascendlab::keep_shape(shape); }
    ShapeInfo GetShapeInfo() const { return ascendlab::kept_shape(bytes_.shape); }

    // The front end refuses these outside CPU debug mode.
    void Print(uint32_t count = ~0U, ASCENDLAB_SITE) const { print_tensor({"Print", site}, view(), count); }
    int32_t ToFile(const char* path, ASCENDLAB_SITE) const {
        return write_tensor({"ToFile", site}, view(), path);
    }
    template <typename String, typename = decltype(&String::c_str)>
    int32_t ToFile(const String& path, ASCENDLAB_SITE) const {
        return ToFile(path.c_str(), site);
    }

    // `z = x + y` and its like; see tensor_operators.h.
    template <typename U>
    void operator=(const ascendlab::TensorExpression<U>& expression) {
        expression.store(view());
    }

    ascendlab::Local view() const { return ascendlab::typed<T>(bytes_); }

private:
    ascendlab::Local bytes_;
};

template <typename T>
class GlobalTensor {
public:
    using PrimType = T;

    GlobalTensor() {}

    void SetGlobalBuffer(__gm__ T* buffer, uint64_t elements = 0) {
        bytes_.address = bytes_.origin = (uint8_t*)buffer;
        bytes_.elements = elements;
        address_ = buffer;
    }
    T GetValue(uint64_t index, ASCENDLAB_SITE) const {
        return ascendlab::loaded<T>({"GetValue", site}, view(), index);
    }
    void SetValue(uint64_t index, T value, ASCENDLAB_SITE) {
        store_element({"SetValue", site}, view(), index, sizeof(T), &value);
    }
    __gm__ T& operator()(ascendlab::Located<uint64_t> index) const {
        return *static_cast<T*>(element_address({"operator()", index.site}, view(), index.value, sizeof(T)));
    }
    GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor part = *this;
        part.bytes_.address += ascendlab::kBits<T> == 4 ? offset / 2 : offset * sizeof(T);
        part.bytes_.elements = offset < bytes_.elements ? bytes_.elements - offset : 0;
        part.address_ = reinterpret_cast<T*>(part.bytes_.address);
        return part;
    }
    const __gm__ T* GetPhyAddr() const { return GetPhyAddr(0); }
    __gm__ T* GetPhyAddr(uint64_t offset) const {
        return reinterpret_cast<T*>((*this)[offset].bytes_.address);
    }
    uint64_t GetSize() const { return bytes_.elements; }
#if ASCENDLAB_RUNS_VECTOR_FUNCTIONS
    template <typename U>
    GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> other = *reinterpret_cast<const GlobalTensor<U>*>(this);
        other.bytes_.elements = bytes_.elements * ascendlab::kBits<T> / ascendlab::kBits<U>;
        return other;
    }
    template <typename>
    friend class GlobalTensor;
#endif
    void SetShapeInfo(const ShapeInfo& shape) { bytes_.shape = ascendlab::keep_shape(shape); }
    ShapeInfo GetShapeInfo() const { return ascendlab::kept_shape(bytes_.shape); }
    template <CacheRwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode mode) {
        bytes_.bypasses_l2 = mode == CacheMode::CACHE_MODE_DISABLE;
    }

    ascendlab::Global view() const { return ascendlab::typed<T>(bytes_); }

    __gm__ T* address_ = nullptr;  // Public in CANN too, and kernels write through it.

private:
    ascendlab::Global bytes_;
};

// Hands out one memory from its start, for kernels that use no TPipe.
template <Hardware Memory = Hardware::UB>
class LocalMemAllocator {
    static constexpr TPosition kPositions[static_cast<int>(Hardware::MAX)] = {
        TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
        TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};
    static constexpr TPosition kDefault = kPositions[static_cast<int>(Memory)];

public:
    uint32_t GetCurAddr() const { return next_; }

    template <TPosition Position, typename T>
    LocalTensor<T> Alloc(uint32_t elements, ASCENDLAB_SITE) {
        const LocalTensor<T> tensor(
            ascendlab::static_tensor({"Alloc", site}, Position, next_, elements * ascendlab::kBits<T> / 8));
        next_ = tensor.view().end;
        return tensor;
    }
    template <TPosition Position, typename T, uint32_t Elements>
    LocalTensor<T> Alloc(ASCENDLAB_SITE) {
        return Alloc<Position, T>(Elements, site);
    }
    template <typename T, uint32_t Elements>
    LocalTensor<T> Alloc(ASCENDLAB_SITE) {
        return Alloc<kDefault, T>(Elements, site);
    }
    template <typename T>
    LocalTensor<T> Alloc(uint32_t elements, ASCENDLAB_SITE) {
        return Alloc<kDefault, T>(elements, site);
    }

private:
    uint32_t next_ = ascendlab::first_free_address(Memory);
};

}  // namespace AscendC
