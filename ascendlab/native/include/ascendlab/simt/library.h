// The library's side of what threads do together, and of their atomic operations.
#pragma once

#include "ascendlab/numbers.h"
#include "ascendlab/site.h"

namespace ascendlab::simt {

enum class Shuffle { Index, Up, Down, Xor };
enum class Update { Add, Sub, Max, Min, And, Or, Xor, Inc, Dec, Exch, Cas };
enum class Space { Global, Shared, Local };

void barrier(const Call&);
void fence(const Call&, bool across_blocks);
uint32_t thread_rank();
uint64_t clock(ASCENDLAB_SITE);
void check_tile_size(const Call&, uint32_t size);

// Each waits for the other lanes that take the same path, and gives them its value.
uint32_t ballot(const Call&, bool predicate);
uint64_t from_lane(const Call&, uint64_t value, uint32_t lane);
uint64_t shuffle(const Call&, Shuffle, uint64_t value, int64_t parameter, int32_t width);
uint64_t reduce(const Call&, Update, DType, uint64_t value);

// `size` is that of two elements for `half2`. `update` gives the bits that were there before.
uint64_t combine(Update, DType, uint32_t size, uint64_t old, uint64_t value);
uint64_t update(const Call&, Update, DType, uint32_t size, const volatile void* address, uint64_t value,
                uint64_t expected);
// A load that does not go through the core's cache, and so sees what other threads publish.
void load_afresh(const Call&, const volatile void* address, void* value, uint32_t size);
// Makes the thread's next plain load such a one.
void refresh(const Call&);

Space space_of(const volatile void*);
void* address_in(Space, uint64_t bits);
uint64_t bits_in_space(Space, const volatile void*);

}  // namespace ascendlab::simt
