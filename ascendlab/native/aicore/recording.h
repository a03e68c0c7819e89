// The kernel that this thread called last, with its arguments; see ascendlab/launch.h.
#pragma once

#include <string>
#include <vector>

#include "ascendlab/launch.h"
#include "../json.h"

namespace ascendlab {

struct Recording {
    Json json() const;

    const char* name = nullptr;
    Site site = Site::here();
    int cubes_per_block = 0;
    int vectors_per_block = 0;
    const char* built_for = "";
    std::vector<Parameter> parameters;
    Body body = nullptr;
    std::string closure;
    bool submitted = true;
    Runtime runtime = nullptr;
};

Recording& recording();

}  // namespace ascendlab
