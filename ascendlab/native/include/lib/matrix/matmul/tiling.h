// Another of CANN's names for this header.
#pragma once

#include "lib/matmul_intf.h"
