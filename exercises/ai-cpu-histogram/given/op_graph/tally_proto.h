#include "graph/operator_reg.h"
namespace ge {
REG_OP(Tally)
    .INPUT(x, TensorType({DT_INT32}))
    .OUTPUT(y, TensorType({DT_INT32}))
    .REQUIRED_ATTR(bins, Int)
    .OP_END_FACTORY_REG(Tally)
}
