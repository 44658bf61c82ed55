#pragma once
#include <cxx2cl/detail/c_math.h>

#ifdef __cplusplus
#include <cmath>
using std::fpclassify;
using std::llrint;
using std::llround;
using std::lrint;
using std::lround;
using std::nearbyint;
using std::scalbn;
static inline void sincos(double x, double* s, double* c) { *s = sin(x); *c = cos(x); }
#endif
