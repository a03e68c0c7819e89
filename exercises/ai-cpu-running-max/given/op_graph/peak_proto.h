#include "graph/operator_reg.h"
namespace ge {
REG_OP(Peak)
    .INPUT(x, TensorType({DT_FLOAT,DT_INT32}))
    .OUTPUT(y, TensorType({DT_FLOAT,DT_INT32}))
    
    .OP_END_FACTORY_REG(Peak)
}
