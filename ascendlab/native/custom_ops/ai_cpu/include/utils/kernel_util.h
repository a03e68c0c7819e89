// CANN has this header under both names.
#pragma once

#include "../kernel_util.h"
