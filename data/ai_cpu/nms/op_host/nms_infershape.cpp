// How many boxes survive depends on their values, so `kept` gets room for all of them.
#include "register/op_impl_registry.h"

namespace ops {

static ge::graphStatus InferShapeNms(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = gert::Shape({context->GetInputShape(1)->GetShapeSize()});
    *context->GetOutputShape(1) = gert::Shape({1});
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(Nms).InferShape(InferShapeNms);

}  // namespace ops
