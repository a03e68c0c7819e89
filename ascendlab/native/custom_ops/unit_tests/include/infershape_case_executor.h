// Runs a shape inference function in a unit test, and compares the shapes that it gave.
#pragma once

#include "infershape_context_faker.h"

void ExecuteTestCase(gert::InfershapeContextPara& call, ge::graphStatus status = ge::GRAPH_FAILED,
                     const std::vector<std::vector<int64_t>>& shapes = {}, ASCENDLAB_SITE);
