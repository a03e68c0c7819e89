// A project's op_host code runs in this program, once for each question:
//     op_host REQUEST REPLY SECONDS
#include <cstdlib>

#include "call.h"

using namespace ascendlab;
using namespace ascendlab::op_host;

namespace {

constexpr size_t kTilingCapacity = 1 << 20;

// Runs one of the learner's callbacks, and says whether the next may run.
template <typename Context>
bool Run(const char* name, ge::graphStatus (*callback)(Context*), Context& context) {
    if (callback == nullptr) return true;
    Reply("started", Json().text("callback", name));
    ForgetTrail();
    const ge::graphStatus status = callback(&context);
    Reply("returned", Json().text("callback", name).number("status", status).raw("trail", Trail()));
    return status == ge::GRAPH_SUCCESS;
}

void Infer(const Callbacks& callbacks) {
    gert::InferDataTypeContext types;
    gert::InferShapeContext shapes;
    if (!Run("dtype", callbacks.inferDataType, types) || !Run("shape", callbacks.inferShape, shapes)) return;
    for (const gert::Tensor& output : TheCall().outputs.tensors) {
        const gert::Shape& shape = output.GetOriginShape();
        const std::vector<int64_t> dims(&shape[0], &shape[0] + std::min(shape.GetDimNum(), shape.kMaxDimNum));
        Reply("output", Json().number("dtype", output.GetDataType()).raw("shape", json_integers(dims)));
    }
}

void Tile(const Callbacks& callbacks) {
    WatchTilingClasses();
    void* const compileInfo = callbacks.newCompileInfo ? callbacks.newCompileInfo() : nullptr;
    gert::TilingParseContext parse(compileInfo);
    gert::TilingData data(std::calloc(kTilingCapacity, 1), kTilingCapacity);
    gert::TilingContext context(&data, compileInfo);
    if (!Run("parse", callbacks.tilingParse, parse) || !Run("tiling", callbacks.tiling, context)) return;
    const size_t* const sizes = context.GetWorkspaceSizes(context.GetWorkspaceNum());
    Reply("tiling",
          Json()
              .number("blocks", context.GetBlockDim())
              .number("schedule_mode", context.GetScheduleMode())
              .number("dynamic_ub_bytes", context.GetDynUBufSize())
              .number("key", context.GetTilingKey())
              .raw("workspaces", json_integers(std::vector<size_t>(sizes, sizes + context.GetWorkspaceNum())))
              .text("data", hex_digits(data.GetData(), std::min(data.GetDataSize(), kTilingCapacity))));
}

// Runs before the constructors of the learner's globals, which may crash too. glibc passes main's arguments.
__attribute__((constructor(101))) void Start(int count, char** arguments) {
    if (count != 4) std::exit(64);
    StartWatching(arguments[2], static_cast<unsigned>(std::atoi(arguments[3])));
}

}  // namespace

int main(int, char** arguments) {
    const HostRequest& call = ReadCall(arguments[1]);
    if (RunUnitTests != nullptr) {
        RunUnitTests(call.type);
    } else if (ServeAiCpu != nullptr) {
        ServeAiCpu(call);
    } else if (call.task == "describe") {
        DescribeOperators();
        DescribeTilingClasses();
        DescribeTemplates();
    } else {
        CreateOperator(call.type);
        (call.task == "infer" ? Infer : Tile)(CallbacksOf(call.type.c_str()));
    }
    Reply("done", {});
}
