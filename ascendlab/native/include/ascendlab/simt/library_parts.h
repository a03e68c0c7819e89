// What SIMT's function library leaves to native/aicore/simt/library_functions.cpp.
#pragma once

#include "ascendlab/numbers.h"

namespace ascendlab::simt {

// Named for the ends of the functions' names: to nearest with ties to even, down, up, to nearest with ties
// away from zero, toward zero, and to odd.
enum class Rounding { rn, rd, ru, rna, rz, ro };

// A long double holds each 64-bit integer exactly, so a value is rounded only once.
float round_to_format(long double value, DType format, Rounding, bool saturates);

double inverse_erfc(double x);
double inverse_erf(double x);
double scaled_erfc(double x);
double modified_bessel(int order, double x);
double sin_of_half_turns(double x);
double cos_of_half_turns(double x);

}  // namespace ascendlab::simt
