#pragma once
#ifndef FACTOR
#define FACTOR 2.0f
#endif
struct Shift {
    float by;
};
