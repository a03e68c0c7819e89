// What TPipe needs to know of queues; their entry points are in ascendlab/queues.h.
#pragma once

#include <utility>

#include "core.h"

namespace ascendlab {

// The `first` of a queue whose buffers did not fit. That has been reported.
constexpr int32_t kNoRoom = -1;

// The pipe that fills a queue's buffers on this route, and the pipe that empties them.
std::pair<pipe_t, pipe_t> pipes_of(Route);

// Waits for the flag that the buffer's last EnQue or FreeTensor set, if it is still outstanding.
void await_buffer(SiteId, Buffer&);

// Traces a call that only names a buffer.
void mark_buffer(SiteId, const Buffer&);

}  // namespace ascendlab
