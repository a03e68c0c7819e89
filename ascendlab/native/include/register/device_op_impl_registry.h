// Only graph mode moves tiling to the device. A single operator's call uses the function in its OpDef, so
// this one is registered under a name that is never asked for.
#pragma once

#include "register/op_def_registry.h"

#define DEVICE_IMPL_OP_OPTILING(type) ASCENDLAB_REGISTER_CALLBACKS(DeviceTiling, OnDevice##type)
