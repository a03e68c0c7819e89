// The kernel API. What may later explain a failure is also told to
// ascendlab/emulator/custom_ops/ai_cpu_findings.py.
#include <algorithm>
#include <cstdarg>
#include <cstring>

#include "../op_host/call.h"
#include "include/cpu_kernel_utils.h"
#include "include/kernel_checks.h"
#include "include/log.h"

using namespace ascendlab;
using namespace ascendlab::op_host;

void ascendlab::ai_cpu::Log(int level, const char* format, ...) {
    static const char* const chosen = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
    static const int shown = chosen != nullptr && *chosen != '\0' ? std::atoi(chosen) : 3;
    if (level < shown && level < 3) return;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    static const char* const names[] = {"DEBUG", "INFO", "WARNING", "ERROR"};
    if (level >= shown) std::printf("[%s] %s\n", names[level], text);
    if (level == 3) ReplyWithStack("logged", Json().text("text", text));
}

namespace aicpu {
namespace {

constexpr uint32_t kCpus = 6;

using Tensors = std::vector<std::shared_ptr<Tensor>>;

Tensor* Find(const Tensors& tensors, uint32_t index, const char* what) {
    if (index < tensors.size()) return tensors[index].get();
    ReplyWithStack("missing",
                   Json().text("what", what).number("index", index).number("count", tensors.size()));
    return nullptr;
}

std::shared_ptr<Tensor> Share(const Tensors& tensors, int32_t index) {
    return static_cast<size_t>(index) < tensors.size() ? tensors[static_cast<size_t>(index)] : nullptr;
}

#define ASCENDLAB_ENTRY(name, code) {DT_##name, "DT_" #name},
constexpr std::pair<DataType, const char*> kTypeNames[] = {{DT_BFLOAT16, "DT_BFLOAT16"},
                                                           ASCENDLAB_GE_DATA_TYPES(ASCENDLAB_ENTRY)};
#undef ASCENDLAB_ENTRY

}  // namespace

int64_t TensorShape::GetDimSize(int32_t index) const {
    if (index >= 0 && index < GetDims()) return dims_[static_cast<size_t>(index)];
    KERNEL_LOG_ERROR("GetDimSize(%d) gives 0, because the shape has %d dimensions.", index, GetDims());
    return 0;
}

int64_t TensorShape::NumElements() const {
    int64_t count = 1;
    for (const int64_t dim : dims_) {
        if (dim < 0) return -1;
        count *= dim;
    }
    return count;
}

bool AttrValue::Holds(const char* kind) const {
    if (kind_ == kind) return true;
    ReplyWithStack("misread", Json().text("name", name_).text("kind", kind_).text("read_as", kind));
    return false;
}

std::shared_ptr<Tensor> NodeDef::AddInputs() { return inputs_.emplace_back(new Tensor); }
std::shared_ptr<Tensor> NodeDef::AddOutputs() { return outputs_.emplace_back(new Tensor); }
std::shared_ptr<Tensor> NodeDef::MutableInputs(int32_t index) const { return Share(inputs_, index); }
std::shared_ptr<Tensor> NodeDef::MutableOutputs(int32_t index) const { return Share(outputs_, index); }

bool NodeDef::AddAttrs(const std::string& name, const AttrValue* attribute) {
    return attribute != nullptr && attributes_.emplace(name, new AttrValue(*attribute)).second;
}

CpuKernelContext::CpuKernelContext(DeviceType) {}
CpuKernelContext::~CpuKernelContext() = default;
uint32_t CpuKernelContext::Init(NodeDef* node) { return node_ = *node, KERNEL_STATUS_OK; }
Tensor* CpuKernelContext::Input(uint32_t index) const { return Find(node_.inputs_, index, "input"); }
Tensor* CpuKernelContext::Output(uint32_t index) const { return Find(node_.outputs_, index, "output"); }

AttrValue* CpuKernelContext::GetAttr(std::string name) const {
    if (const auto found = node_.attributes_.find(name); found != node_.attributes_.end())
        return found->second.get();
    ReplyWithStack("missing", Json().text("what", "attribute").text("name", name));
    return nullptr;
}

uint32_t CpuKernelUtils::GetCPUNum(const CpuKernelContext&) { return kCpus; }

uint32_t CpuKernelUtils::ParallelFor(const CpuKernelContext&, int64_t total, int64_t perUnitSize,
                                     const std::function<void(int64_t, int64_t)>& work) {
    if (total <= 0 || !work) return KERNEL_STATUS_OK;
    const int64_t shards = std::clamp<int64_t>(total / std::max<int64_t>(perUnitSize, 1), 1, 2 * kCpus);
    const int64_t length = (total + shards - 1) / shards;
    for (int64_t start = (total - 1) / length * length; start >= 0; start -= length) {
        work(start, std::min(start + length, total));
    }
    return KERNEL_STATUS_OK;
}

std::shared_ptr<NodeDef> CpuKernelUtils::CreateNodeDef() { return std::make_shared<NodeDef>(); }
std::shared_ptr<Tensor> CpuKernelUtils::CreateTensor() { return std::make_shared<Tensor>(); }
std::shared_ptr<TensorShape> CpuKernelUtils::CreateTensorShape() { return std::make_shared<TensorShape>(); }
std::shared_ptr<AttrValue> CpuKernelUtils::CreateAttrValue() { return std::make_shared<AttrValue>(); }

uint32_t NormalCheck(CpuKernelContext& ctx, uint32_t inputs, uint32_t outputs,
                     const std::vector<std::string>& attributes) {
    if (inputs == static_cast<uint32_t>(kDynamicInput)) inputs = 0;
    if (outputs == static_cast<uint32_t>(kDynamicOutput)) outputs = 0;
    KERNEL_CHECK_FALSE(
        ctx.GetInputsSize() >= inputs && ctx.GetOutputsSize() == (outputs ? outputs : ctx.GetOutputsSize()),
        KERNEL_STATUS_PARAM_INVALID,
        "NormalCheck wants %u inputs and %u outputs, and the call has %u and %u.", inputs, outputs,
        ctx.GetInputsSize(), ctx.GetOutputsSize())
    for (uint32_t i = 0; i < inputs + outputs; ++i) {
        const Tensor* tensor = i < inputs ? ctx.Input(i) : ctx.Output(i - inputs);
        KERNEL_CHECK_FALSE(tensor->GetData() != nullptr || tensor->NumElements() == 0,
                           KERNEL_STATUS_PARAM_INVALID, "The %s %u has no data.",
                           i < inputs ? "input" : "output", i < inputs ? i : i - inputs)
    }
    for (const std::string& name : attributes) {
        KERNEL_CHECK_NULLPTR(ctx.GetAttr(name), KERNEL_STATUS_PARAM_INVALID, "The call has no attribute %s.",
                             name.c_str())
    }
    return KERNEL_STATUS_OK;
}

uint32_t NormalMathCheck(CpuKernelContext& ctx) {
    KERNEL_CHECK_ERROR(NormalCheck(ctx, 2, 1))
    KERNEL_CHECK_FALSE(ctx.Input(0)->GetDataType() == ctx.Input(1)->GetDataType(),
                       KERNEL_STATUS_PARAM_INVALID, "The two inputs have different data types.")
    return KERNEL_STATUS_OK;
}

std::string DTypeStr(DataType type) {
    for (const auto& [one, name] : kTypeNames) {
        if (one == type) return name;
    }
    return "DT_UNDEFINED";
}

DataType DType(std::string name) {
    for (const auto& [type, one] : kTypeNames) {
        if (one == name) return type;
    }
    return DT_UNDEFINED;
}

bool BiggerMemCpy(void* target, size_t room, const void* source, size_t bytes) {
    return target != nullptr && source != nullptr && bytes <= room && std::memmove(target, source, bytes);
}

bool BiggerMemSet(void* target, size_t room, int value, size_t bytes) {
    return target != nullptr && bytes <= room && std::memset(target, value, bytes);
}

}  // namespace aicpu
