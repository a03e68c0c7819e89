// Makes the op_host program serve an AI CPU kernel: name the registered ones, or run one.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "../op_host/call.h"
#include "include/log.h"
#include "include/node_def_builder.h"

using namespace ascendlab;
using namespace ascendlab::op_host;

namespace {

constexpr size_t kWidestFence = size_t{1} << 30;

// `ulimit -v` counts the fences, so together they keep to an eighth of it.
size_t FenceBytes() {
    const size_t fences = 2 * (TheCall().inputs.tensors.size() + TheCall().outputs.tensors.size());
    const size_t page = sysconf(_SC_PAGESIZE);
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    return std::clamp<size_t>(limit.rlim_cur / 8 / fences / page * page, page, kWidestFence);
}

std::map<std::string, aicpu::KERNEL_CREATOR_FUN>& Kernels() {
    static std::map<std::string, aicpu::KERNEL_CREATOR_FUN> all;
    return all;
}

// A tensor's file is whole pages, and its values come last. So the first byte too far is in the fence, and
// faults on the line that touches it.
char* MapBetweenFences(const char* path, size_t bytes, size_t fence) {
    const int file = open(path, O_RDWR);
    const auto length = static_cast<size_t>(lseek(file, 0, SEEK_END));
    void* fenced =
        mmap(nullptr, length + 2 * fence, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    char* start = static_cast<char*>(fenced) + fence;
    if (file < 0 || fenced == MAP_FAILED ||
        mmap(start, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED) {
        Reply("unmapped", Json().number("errno", errno));
        std::exit(70);
    }
    close(file);
    return start + length - bytes;
}

// In the request, a tensor's data is the path of its file.
void Place(const gert::Tensor& given, aicpu::Tensor& tensor) {
    const gert::Shape& shape = given.GetOriginShape();
    tensor.GetTensorShape()->SetDimSizes({&shape[0], &shape[0] + shape.GetDimNum()});
    tensor.GetTensorShape()->SetFormat(static_cast<aicpu::Format>(given.GetStorageFormat()));
    tensor.SetDataType(static_cast<aicpu::DataType>(given.GetDataType()));
    tensor.SetDataSize(static_cast<uint64_t>(tensor.CalcDataSizeByShape()));
    const size_t fence = FenceBytes();
    tensor.SetData(MapBetweenFences(given.GetData<char>(), tensor.GetDataSize(), fence));
    Reply("placed",
          Json().number("address", reinterpret_cast<uintptr_t>(tensor.GetData())).number("fence", fence));
}

template <typename T>
std::vector<T> Items(const Attribute& attribute) {
    const T* first = reinterpret_cast<const T*>(attribute.bytes.data());
    return std::vector<T>(first, first + attribute.list.GetSize());
}

aicpu::AttrValue ValueOf(const Attribute& given) {
    aicpu::AttrValue value(given.name);
    if (given.kind == "int") value.SetInt(Items<int64_t>(given)[0]);
    if (given.kind == "float") value.SetFloat(Items<float>(given)[0]);
    if (given.kind == "bool") value.SetBool(Items<bool>(given)[0]);
    if (given.kind == "string") value.SetString(given.bytes.c_str());
    if (given.kind == "list_int") value.SetListInt(Items<int64_t>(given));
    if (given.kind == "list_float") value.SetListFloat(Items<float>(given));
    if (given.kind == "list_bool") value.SetListBool(Items<bool>(given));
    return value;
}

void Compute(const HostRequest& call) {
    aicpu::NodeDef node;
    node.SetOpType(call.type);
    size_t absent = 0;  // An optional input that is left out keeps its index, unless none follows it.
    for (const gert::AnchorInstanceInfo& input : call.inputs.declared) {
        absent += input.GetInstanceNum() == 0;
        for (size_t i = 0; i < input.GetInstanceNum(); ++i) {
            for (; absent > 0; --absent) node.AddInputs()->GetTensorShape()->SetDimSizes({0});
            Place(call.inputs.tensors[input.GetInstanceStart() + i], *node.AddInputs());
        }
    }
    for (const gert::Tensor& output : call.outputs.tensors) Place(output, *node.AddOutputs());
    for (const Attribute& attribute : call.attributes) {
        const aicpu::AttrValue value = ValueOf(attribute);
        node.AddAttrs(attribute.name, &value);
    }
    aicpu::CpuKernelContext ctx(aicpu::DEVICE);
    ctx.Init(&node);
    const std::shared_ptr<aicpu::CpuKernel> kernel = Kernels().at(call.type)();
    ForgetTrail();
    const uint32_t status = kernel->Compute(ctx);
    Reply("returned", Json().number("status", status).raw("trail", Trail()));
    for (uint32_t i = 0; i < ctx.GetOutputsSize(); ++i) {
        Reply("output", Json().raw("shape", json_integers(ctx.Output(i)->GetTensorShape()->GetDimSizes())));
    }
}

}  // namespace

bool aicpu::RegistCpuKernel(const std::string& type, const KERNEL_CREATOR_FUN& create) {
    ReplyWithStack("registered", Json().text("name", type));
    return Kernels().emplace(type, create).second;
}

uint32_t aicpu::CpuKernelRegister::RunCpuKernel(CpuKernelContext& ctx) {
    const std::string type = ctx.GetOpType();
    KERNEL_CHECK_FALSE(Kernels().count(type), KERNEL_STATUS_INNER_ERROR, "No kernel is registered as %s.",
                       type.c_str())
    return Kernels()[type]()->Compute(ctx);
}

void ascendlab::op_host::ServeAiCpu(const HostRequest& call) {
    if (call.task == "compute") Compute(call);
}
