// Mutexes, which order the pipes of one core: a lock waits for the earlier unlocks of its id.
#pragma once

#include "ascendlab/prelude.h"

namespace ascendlab {

// A lock that does not block waits for nothing. Later locks still wait for its unlock.
void lock_mutex(const Call&, pipe_t, int64_t id, bool blocks = true);
void unlock_mutex(const Call&, pipe_t, int64_t id, bool blocks = true);
// Reports an id that the system or a queue may be using too.
void check_mutex_is_own(const Call&, int64_t id);
uint8_t allocate_mutex(const Call&);
void release_mutex(const Call&, int64_t id);

}  // namespace ascendlab
