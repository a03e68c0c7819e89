// Answers a callback's questions about the call. An answer of nullptr is noted, to explain a later crash.
#include "call.h"

using namespace ascendlab;
using namespace ascendlab::op_host;

namespace {

std::nullptr_t Missing(const char* what, size_t index, size_t count) {
    ReplyWithStack("missing", Json().text("what", what).number("index", index).number("count", count));
    return nullptr;
}

template <typename T>
T* At(std::vector<T>& items, size_t index, const char* what) {
    return index < items.size() ? &items[index] : Missing(what, index, items.size());
}

// PlatformAscendC knows the chip from macros, and never looks behind this pointer.
fe::PlatFormInfos* Platform() { return reinterpret_cast<fe::PlatFormInfos*>(&TheCall()); }

}  // namespace

namespace gert {

const Tensor* ExtendedKernelContext::GetInputTensor(size_t index) const {
    return At(TheCall().inputs.tensors, index, "input");
}

const Tensor* ExtendedKernelContext::GetDynamicInputTensor(size_t declared, size_t item) const {
    const AnchorInstanceInfo* passed = GetIrInputInstanceInfo(declared);
    if (passed == nullptr) return nullptr;
    if (item >= passed->GetInstanceNum()) return Missing("item", declared, passed->GetInstanceNum());
    return GetInputTensor(passed->GetInstanceStart() + item);
}

const AnchorInstanceInfo* ExtendedKernelContext::GetIrInputInstanceInfo(size_t declared) const {
    return At(TheCall().inputs.declared, declared, "input");
}

const AnchorInstanceInfo* ExtendedKernelContext::GetIrOutputInstanceInfo(size_t declared) const {
    return At(TheCall().outputs.declared, declared, "output");
}

Tensor* ExtendedKernelContext::Output(size_t index) const {
    return At(TheCall().outputs.tensors, index, "output");
}
size_t ExtendedKernelContext::GetComputeNodeInputNum() const { return TheCall().inputs.tensors.size(); }
size_t ExtendedKernelContext::GetComputeNodeOutputNum() const { return TheCall().outputs.tensors.size(); }
const char* ExtendedKernelContext::GetNodeType() const { return TheCall().type.c_str(); }

size_t RuntimeAttrs::GetAttrNum() const { return TheCall().attributes.size(); }

const void* RuntimeAttrs::Read(size_t index, const char* kind) const {
    const Attribute* attribute = At(TheCall().attributes, index, "attribute");
    if (attribute == nullptr) return nullptr;
    if (*kind != '\0' && attribute->kind != kind) {
        ReplyWithStack("attribute_kind", Json().number("index", index).text("read_as", kind));
    }
    if (attribute->kind.rfind("list_", 0) == 0) return &attribute->list;
    return attribute->bytes.data();
}

fe::PlatFormInfos* TilingParseContext::GetPlatformInfo() const { return Platform(); }
fe::PlatFormInfos* TilingContext::GetPlatformInfo() const { return Platform(); }

ge::graphStatus TilingContext::SetBlockDim(uint32_t blocks) {
    ReplyWithStack("set_blocks", Json().number("value", blocks));
    blocks_ = blocks;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus TilingContext::SetTilingKey(uint64_t key) {
    ReplyWithStack("set_key", Json().number("value", key));
    key_ = key;
    return ge::GRAPH_SUCCESS;
}

size_t* TilingContext::GetWorkspaceSizes(size_t count) {
    if (count > std::size(workspaces_)) return Missing("workspace", count - 1, std::size(workspaces_));
    workspaceCount_ = count;
    return workspaces_;
}

}  // namespace gert
