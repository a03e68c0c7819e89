// Runs an operator's tiling or shape inference on a call that a test made up.
#include <utility>

#include "../op_host/call.h"
#include "include/infershape_case_executor.h"
#include "include/tiling_case_executor.h"
#include "include/unit_tests.h"
#include "tiling/platform/faked_chip.h"

using namespace ascendlab;
using namespace ascendlab::op_host;
using namespace ascendlab::unit_tests;

namespace {

bool Fail(Site site, const Objection& objection) { return FailTest(site, objection), false; }

bool Agree(Site site, const char* about, const std::string& found, const std::string& expected,
           const std::string& text = "") {
    return found == expected || Fail(site, {about, text, found, expected});
}

template <typename Numbers>
std::string Braced(const Numbers& numbers) {
    std::string text;
    for (const auto number : numbers) text += (text.empty() ? "" : ", ") + std::to_string(number);
    return "{" + text + "}";
}

std::string StatusName(ge::graphStatus status) {
    if (status == ge::GRAPH_SUCCESS) return "GRAPH_SUCCESS";
    return status == ge::GRAPH_FAILED ? "GRAPH_FAILED" : std::to_string(status);
}

bool Fill(Side& side, const FakedCall::Tensors& tensors, FakedCall::Counts counts, Site site) {
    if (counts.empty()) counts.assign(tensors.size(), 1);
    size_t start = 0;
    for (const uint32_t count : counts)
        side.declared.emplace_back(std::exchange(start, start + count), count);
    for (const auto& one : tensors) {
        side.tensors.emplace_back(one.shape_, one.dtype_, one.format_, gert::kOnHost,
                                  one.isConst_ ? one.constValue_ : nullptr);
    }
    return start <= tensors.size() ||
           Fail(site, {"instances", "", std::to_string(tensors.size()), std::to_string(start)});
}

template <typename Context>
ge::graphStatus RunCallback(ge::graphStatus (*callback)(Context*), Context& context) {
    ForgetTrail();
    const ge::graphStatus status = callback(&context);
    Reply("returned", Json().raw("trail", Trail()));
    return status;
}

// False if the function could not be called at all.
bool RunTiling(const gert::TilingContextPara& call, ge::graphStatus& status, TilingInfo& result, Site site) {
    const auto tiling = CallbacksOf(call.opName_.c_str()).tiling;
    if (tiling == nullptr) return Fail(site, {"no_tiling", call.opName_});
    if (!Enter(call, site)) return false;
    result.tilingData = std::make_unique<uint8_t[]>(call.tilingDataSize_);
    gert::TilingData data(result.tilingData.get(), call.tilingDataSize_);
    gert::TilingContext context(&data, call.compileInfo_);
    const FakedChip chip{static_cast<uint32_t>(call.coreNum_), call.ubSize_};
    faked_chip() = &chip;
    status = RunCallback(tiling, context);
    faked_chip() = nullptr;
    const size_t* const workspaces = context.GetWorkspaceSizes(context.GetWorkspaceNum());
    result.workspaceSizes.assign(workspaces, workspaces + context.GetWorkspaceNum());
    result.tilingKey = static_cast<int64_t>(context.GetTilingKey());
    result.tilingDataSize = std::min<size_t>(data.GetDataSize(), call.tilingDataSize_);
    result.blockNum = context.GetBlockDim();
    return true;
}

}  // namespace

bool ascendlab::unit_tests::Enter(const FakedCall& faked, Site site) {
    HostRequest& call = TheCall();
    call.type = faked.opName_;
    call.inputs = call.outputs = {};
    call.attributes.assign(faked.attrs_.size(), {});
    for (size_t i = 0; i < faked.attrs_.size(); ++i) {
        const AnyValue& value = faked.attrs_[i].attr_;
        if (value.kind == "list_list_int") return Fail(site, {"nested_list", faked.attrs_[i].attrName_});
        // The padding ends a string, and keeps a read through too wide a type inside the value.
        Attribute& attribute = call.attributes[i];
        attribute = {faked.attrs_[i].attrName_, value.kind, value.bytes + std::string(32, '\0'), {}};
        attribute.list = gert::ContinuousVector(attribute.bytes.data(), value.count);
    }
    return Fill(call.inputs, faked.inputTensorDesc_, faked.inputInstanceNum_, site) &&
           Fill(call.outputs, faked.outputTensorDesc_, faked.outputInstanceNum_, site);
}

bool ExecuteTiling(const gert::TilingContextPara& call, TilingInfo& result, Site site) {
    ge::graphStatus status = ge::GRAPH_FAILED;
    return RunTiling(call, status, result, site) && status == ge::GRAPH_SUCCESS;
}

void ExecuteTestCase(const gert::TilingContextPara& call, ge::graphStatus status, uint64_t key,
                     const std::string& data, const std::vector<size_t>& workspaces, Site site) {
    TilingInfo found;
    ge::graphStatus returned = ge::GRAPH_FAILED;
    if (!RunTiling(call, returned, found, site)) return;
    if (!Agree(site, "status", StatusName(returned), StatusName(status)) || status == ge::GRAPH_FAILED)
        return;
    // As in the vendor's executor, a function that asks for no workspace meets any expectation.
    if (!found.workspaceSizes.empty())
        Agree(site, "workspaces", Braced(found.workspaceSizes), Braced(workspaces));
    Agree(site, "key", std::to_string(static_cast<uint64_t>(found.tilingKey)), std::to_string(key));
    const auto* const numbers = reinterpret_cast<const int64_t*>(found.tilingData.get());
    std::string text;
    for (size_t i = 0; i < found.tilingDataSize / sizeof(int64_t); ++i)
        text += std::to_string(numbers[i]) + " ";
    if (data != EMPTY_EXPECT_TILING_DATA) Agree(site, "data", text, data);
}

void ExecuteTestCase(gert::InfershapeContextPara& call, ge::graphStatus status,
                     const std::vector<std::vector<int64_t>>& shapes, Site site) {
    const auto infer = CallbacksOf(call.opName_.c_str()).inferShape;
    if (infer == nullptr) return FailTest(site, {"no_inference", call.opName_});
    if (!Enter(call, site)) return;
    std::vector<gert::Tensor>& outputs = TheCall().outputs.tensors;
    for (gert::Tensor& output : outputs) output.GetShape() = {};  // The answer is not handed to it.
    gert::InferShapeContext context;
    const ge::graphStatus returned = RunCallback(infer, context);
    if (!Agree(site, "status", StatusName(returned), StatusName(status)) || status == ge::GRAPH_FAILED)
        return;
    if (shapes.size() > outputs.size()) {
        return FailTest(site, {"outputs", "", std::to_string(outputs.size()), std::to_string(shapes.size())});
    }
    for (size_t i = 0; i < shapes.size(); ++i) {
        const gert::Shape& shape = outputs[i].GetOriginShape();
        const std::vector<int64_t> dims(&shape[0], &shape[0] + std::min(shape.GetDimNum(), shape.kMaxDimNum));
        Agree(site, "shape", Braced(dims), Braced(shapes[i]), std::to_string(i));
    }
}
