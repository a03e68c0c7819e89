// CANN has this header under both names.
#pragma once

#include "../status.h"
