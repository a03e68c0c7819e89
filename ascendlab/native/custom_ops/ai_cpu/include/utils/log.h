// CANN has this header under both names.
#pragma once

#include "../log.h"
