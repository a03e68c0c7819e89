// One of the names under which CANN offers a part of the kernel API.
#pragma once

#include "kernel_operator.h"
