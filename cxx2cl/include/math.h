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
#endif
