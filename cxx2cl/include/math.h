#pragma once
#include <cxx2cl/detail/c_math.h>

#ifdef __cplusplus
#include <cmath>
using std::atan2;
using std::copysign;
using std::fdim;
using std::fma;
using std::fmax;
using std::fmin;
using std::fmod;
using std::fpclassify;
using std::hypot;
using std::llrint;
using std::llround;
using std::lrint;
using std::lround;
using std::nearbyint;
using std::nextafter;
using std::pow;
using std::remainder;
using std::scalbln;
using std::scalbn;
static inline void sincos(double x, double* s, double* c) { *s = sin(x); *c = cos(x); }
#endif
