#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"
#include "exe_graph/runtime/tiling_data.h"

namespace fe {
class PlatFormInfos;
}

namespace gert {

// The context of a TilingParse function, which fills in the operator's compile info once.
class TilingParseContext : public ExtendedKernelContext {
public:
    explicit TilingParseContext(void* compileInfo) : compileInfo_(compileInfo) {}
    template <typename T>
    T* GetCompiledInfo() {
        return static_cast<T*>(compileInfo_);
    }
    fe::PlatFormInfos* GetPlatformInfo() const;

private:
    void* compileInfo_;
};

class TilingContext : public ExtendedKernelContext {
public:
    TilingContext(TilingData* data, const void* compileInfo) : data_(data), compileInfo_(compileInfo) {}

    const StorageShape* GetInputShape(size_t index) const { return ShapeOf(GetInputTensor(index)); }
    const StorageShape* GetOutputShape(size_t index) const { return ShapeOf(Output(index)); }
    const StorageShape* GetDynamicInputShape(size_t declared, size_t item) const {
        return ShapeOf(GetDynamicInputTensor(declared, item));
    }
    const StorageShape* GetOptionalInputShape(size_t declared) const {
        return GetDynamicInputShape(declared, 0);
    }
    const StorageShape* GetRequiredInputShape(size_t declared) const {
        return GetDynamicInputShape(declared, 0);
    }

    fe::PlatFormInfos* GetPlatformInfo() const;
    const void* GetCompileInfo() const { return compileInfo_; }
    template <typename T>
    const T* GetCompileInfo() const {
        return static_cast<const T*>(compileInfo_);
    }
    int32_t GetDeterministic() const { return 0; }

    ge::graphStatus SetBlockDim(uint32_t blocks);
    uint32_t GetBlockDim() const { return blocks_; }
    ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return SetBlockDim(blocks); }
    uint32_t GetSimdNumBlocks() const { return blocks_; }

    ge::graphStatus SetTilingKey(uint64_t key);
    uint64_t GetTilingKey() const { return key_; }

    // The emulator always starts a kernel's cores together, which is what mode 1 asks for.
    ge::graphStatus SetScheduleMode(uint32_t mode) {
        scheduleMode_ = mode;
        return ge::GRAPH_SUCCESS;
    }
    uint32_t GetScheduleMode() const { return scheduleMode_; }

    // For an `extern __ubuf__` array. "Local memory" is the older name.
    ge::graphStatus SetDynUBufSize(uint32_t bytes) {
        dynamicUbBytes_ = bytes;
        return ge::GRAPH_SUCCESS;
    }
    uint32_t GetDynUBufSize() const { return dynamicUbBytes_; }
    ge::graphStatus SetLocalMemorySize(uint32_t bytes) { return SetDynUBufSize(bytes); }
    uint32_t GetLocalMemorySize() const { return dynamicUbBytes_; }

    // The emulator clears each output that has InitValue(0), whatever this says.
    ge::graphStatus SetNeedAtomic(bool needed) {
        needsAtomic_ = needed;
        return ge::GRAPH_SUCCESS;
    }
    bool NeedAtomic() const { return needsAtomic_; }

    size_t* GetWorkspaceSizes(size_t count);
    size_t GetWorkspaceNum() const { return workspaceCount_; }

    TilingData* GetRawTilingData() { return data_; }
    template <typename T>
    T* GetTilingData() {
        if (sizeof(T) > data_->GetCapacity()) return nullptr;
        data_->SetDataSize(sizeof(T));
        return static_cast<T*>(data_->GetData());
    }

private:
    static const StorageShape* ShapeOf(const Tensor* tensor) {
        return tensor ? &tensor->GetShape() : nullptr;
    }

    TilingData* data_;
    const void* compileInfo_;
    uint32_t blocks_ = 0;
    uint64_t key_ = 0;
    uint32_t scheduleMode_ = 0, dynamicUbBytes_ = 0;
    bool needsAtomic_ = false;
    size_t workspaceCount_ = 0;
    size_t workspaces_[16] = {};
};

}  // namespace gert
