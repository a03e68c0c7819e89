// One of the names under which CANN offers a part of the tiling API.
#pragma once

#include "tiling/tiling_api.h"
