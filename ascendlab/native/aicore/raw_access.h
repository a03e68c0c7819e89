// Loads and stores through pointers. The machine's compiler announces each one; see compiler/objects.py.
#pragma once

#include "local_memory.h"

namespace ascendlab {

// A store is announced before its value is known, so it is carried out when the core next calls the library.
inline bool has_pending_store = false;
void finish_pending_store();

// The site of the access that this code address announces.
SiteId pointer_site(uintptr_t caller);

// The kernel has taken the address of this tensor, so what it reaches from there is checked against it.
void expose(const Local&);

// A tensor at this address, with the bounds of the memory, or of the exposed tensor that it most likely
// means.
Local whole_memory(const LocalMemory&, uint32_t address, SiteId);
Local exposed_near(const LocalMemory&, uint32_t address, SiteId);

}  // namespace ascendlab
