// C's names for the float functions. Those without the f are built in.
#pragma once

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define HUGE_VALL ((long double)HUGE_VAL)
#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling 0

typedef float float_t;
typedef double double_t;

static inline float acosf(float x) { return acos(x); }
static inline float acoshf(float x) { return acosh(x); }
static inline float asinf(float x) { return asin(x); }
static inline float asinhf(float x) { return asinh(x); }
static inline float atanf(float x) { return atan(x); }
static inline float atanhf(float x) { return atanh(x); }
static inline float cbrtf(float x) { return cbrt(x); }
static inline float ceilf(float x) { return ceil(x); }
static inline float cosf(float x) { return cos(x); }
static inline float coshf(float x) { return cosh(x); }
static inline float erff(float x) { return erf(x); }
static inline float erfcf(float x) { return erfc(x); }
static inline float expf(float x) { return exp(x); }
static inline float exp2f(float x) { return exp2(x); }
static inline float expm1f(float x) { return expm1(x); }
static inline float fabsf(float x) { return fabs(x); }
static inline float floorf(float x) { return floor(x); }
static inline float lgammaf(float x) { return lgamma(x); }
static inline float logf(float x) { return log(x); }
static inline float log10f(float x) { return log10(x); }
static inline float log1pf(float x) { return log1p(x); }
static inline float log2f(float x) { return log2(x); }
static inline float logbf(float x) { return logb(x); }
static inline float rintf(float x) { return rint(x); }
static inline float roundf(float x) { return round(x); }
static inline float sinf(float x) { return sin(x); }
static inline float sinhf(float x) { return sinh(x); }
static inline float sqrtf(float x) { return sqrt(x); }
static inline float tanf(float x) { return tan(x); }
static inline float tanhf(float x) { return tanh(x); }
static inline float tgammaf(float x) { return tgamma(x); }
static inline float truncf(float x) { return trunc(x); }
static inline float atan2f(float x, float y) { return atan2(x, y); }
static inline float copysignf(float x, float y) { return copysign(x, y); }
static inline float fdimf(float x, float y) { return fdim(x, y); }
static inline float fmaxf(float x, float y) { return fmax(x, y); }
static inline float fminf(float x, float y) { return fmin(x, y); }
static inline float fmodf(float x, float y) { return fmod(x, y); }
static inline float hypotf(float x, float y) { return hypot(x, y); }
static inline float nextafterf(float x, float y) { return nextafter(x, y); }
static inline float powf(float x, float y) { return pow(x, y); }
static inline float remainderf(float x, float y) { return remainder(x, y); }
static inline float fmaf(float x, float y, float z) { return fma(x, y, z); }
static inline float frexpf(float x, int* exponent) { return frexp(x, exponent); }
static inline float ldexpf(float x, int exponent) { return ldexp(x, exponent); }
static inline float scalbnf(float x, int exponent) { return ldexp(x, exponent); }
static inline float modff(float x, float* whole) { return modf(x, whole); }
static inline float remquof(float x, float y, int* quotient) { return remquo(x, y, quotient); }
static inline void sincosf(float x, float* s, float* c) { *s = sin(x); *c = cos(x); }
static inline float nearbyintf(float x) { return rint(x); }
static inline int ilogbf(float x) { return ilogb(x); }
static inline long lrintf(float x) { return (long)rint(x); }
static inline long lroundf(float x) { return (long)round(x); }
static inline long long llrintf(float x) { return (long)rint(x); }
static inline long long llroundf(float x) { return (long)round(x); }
