// The calls in the learner's source that a launch met, numbered so that records of them stay small.
#pragma once

#include <cstdint>
#include <string>

#include "ascendlab/site.h"

namespace ascendlab {

using SiteId = uint16_t;  // 0 is "nowhere".

SiteId site_id(const Call&);

// A call that stands for a site which has its number already.
inline Call call_at(SiteId site) { return {"", Site::here(nullptr, site)}; }

// A place known only by code addresses, innermost first. Python finds its line in the debug information.
SiteId site_id(const char* name, const uintptr_t* frames, int count);

// The calls that have led to `site`, if it lies in one of the workbook's tile headers; else 0.
SiteId stack_above(SiteId site);

bool is_call_of(SiteId site, const char* name);

std::string sites_json();

}  // namespace ascendlab
