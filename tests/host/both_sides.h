// Compiled for the host and for a device, which must record the same numbers.
#pragma once
#include <algorithm>
#include <cxx2cl/host>

constant float weights[3] = {0.25f, 0.5f, 0.25f};
constexpr float3 up = float3(0, 1, 0) * 2 + 1;

struct Body {
  char tag;
  float3 position;
  uchar3 colour;
  double16 wide;
  short2 pair;
};

struct Recorder {
  global double* restrict out;

  void number(double x) { *out++ = x; }
  template <class V>
  void lanes(V v, int count) {
    for (int i = 0; i < count; ++i) number(v[i]);
  }
};

#define NUMBER(...) r.number(__VA_ARGS__)
#define LANES(count, ...) r.lanes(+(__VA_ARGS__), count)
#define LAYOUT(T) NUMBER(sizeof(T) * 1000 + alignof(T));
#define LAYOUTS(T) LAYOUT(T##2) LAYOUT(T##3) LAYOUT(T##4) LAYOUT(T##8) LAYOUT(T##16)

inline void layouts(Recorder& r) {
  LAYOUTS(char) LAYOUTS(ushort) LAYOUTS(int) LAYOUTS(ulong) LAYOUTS(float) LAYOUTS(double)
  LAYOUT(Body)
  NUMBER(offsetof(Body, colour) * 1000 + offsetof(Body, pair));
}

inline void members(Recorder& r, float4 a) {
  float4 b(a.zw, 7, a.x), c = 0.5f;
  LANES(4, b + c);
  b.yx = a.yz;
  b.zw = b.yz;
  c.xyz = b.xyz;
  c.wzy += a.rgb;
  c.s0 = a.g + up.y;
  LANES(4, b);
  LANES(4, c.wzyx);
  c.yxz = a.yxz;
  LANES(4, c);
  float8 wide{a, b};
  wide.hi = wide.lo * 2;
  wide[5] += wide.s7;
  float16 widest(wide, -wide);
  widest.sF = widest.sa;
  LANES(16, widest);
  LANES(3, float3{});
}

inline void integers(Recorder& r, int4 i) {
  const uchar4 u = convert_uchar4(i);
  const ushort2 big(65535, 40000);
  LANES(4, i / 2 + i % 3 - ~i * (i & 6 | 1) ^ 9);
  LANES(4, (i << 33) + (i >> int4(1, 2, 35, 0)));
  LANES(4, u + u * uchar(3) + (u << uchar(9)));
  LANES(2, big * big);
  LANES(4, (i > 0) + 2 * (u.x < i) + 4 * !i + 8 * ((i && 1) & 1) + 16 * (i == 0 || i >= 300));
  LANES(4, i++);
  LANES(4, --i);
  LANES(4, abs(i) + abs_diff(i, -i));
  LANES(4, add_sat(u, u) - sub_sat(u, uchar4(9, 9, 9, 9)) + hadd(u, u + uchar(3)));
  LANES(4, rotate(u, u) + clz(u) + popcount(u) + ctz(u) + mul_hi(u, u));
  LANES(4, mad24(i, i, i) + mul_hi(i << 20, i << 12) + rhadd(i, i * 2));
  LANES(4, clamp(i, -2, 100) + min(i, 3) * max(i, -i));
  LANES(4, convert_char4_sat(i));
  NUMBER(any(i) + 2 * all(i) + 4 * all(i != 1000) + 8 * select(1, 2, i.x));
}

inline void maths(Recorder& r, float4 a) {
  const float4 p = fabs(a) + 0.5f, unit = a / 8;
#define OF(f, x) LANES(4, f(x));
  OF(sin, a) OF(cos, a) OF(tan, a) OF(asin, unit) OF(acos, unit) OF(atan, a) OF(sinh, a) OF(tanh, a)
  OF(exp, a) OF(exp2, a) OF(exp10, unit) OF(log, p) OF(log2, p) OF(sqrt, p) OF(rsqrt, p) OF(cbrt, a)
  OF(floor, a) OF(ceil, a) OF(round, a) OF(rint, a) OF(trunc, a) OF(sign, a) OF(degrees, a)
  OF(radians, a) OF(sinpi, a) OF(cospi, a) OF(tanpi, unit) OF(acospi, unit) OF(erf, a)
  OF(native_recip, p) OF(half_sqrt, p) OF(isnan, sqrt(a)) OF(signbit, a) OF(isinf, 1 / floor(a))
  OF(convert_int4, a) OF(convert_int4_rte, a) OF(convert_int4_rtn, p) OF(convert_double4, a)
  OF(convert_uchar4_sat_rtp, a * 99) OF(as_uint4, a) OF(normalize, a) OF(normalize, a * 0)
  LANES(4, pow(p, a) + powr(p, unit) + atan2(a, p) + fmod(a, p) + hypot(a, p) + copysign(p, a));
  LANES(4, fmin(a, 1.0f) + fmax(a, p) + maxmag(a, -p) + minmag(a, p) + fdim(p, a) + fma(a, p, unit));
  LANES(4, pown(a, int4(1, 2, 3, 0)) + rootn(a, int4(1, 3, 5, 2)) + ldexp(a, 3) + mad(a, a, p));
  LANES(4, mix(a, p, 0.25f) + step(0.5f, a) + smoothstep(-1.0f, 3.0f, a) + clamp(a, 0.0f, 1.0f));
  LANES(4, isequal(a, p) + 2 * isless(a, p) + 4 * isordered(sqrt(a), p) + 8 * islessgreater(a, p));
  NUMBER(isnotequal(a.x, p.y) + 2 * bitselect(5, 10, 6));
  LANES(4, select(a, p, a < 0) + select(a, p, uint4(1, 1u << 31, 0, ~0u)) + cross(a, p));
  LANES(3, cross(a.xyz, up) + fast_normalize(up));
  NUMBER(dot(a, p) + length(a.xy) + distance(a.xyz, up) + length(a * 1e30f) * 1e-30f);
  NUMBER(clamp(a.x, 0.0f, M_PI_F) + mix(a.x, a.y, weights[1]) + rsqrt(p.x) + sin(a.y) + sign(a.z));
  NUMBER(as_int(a.x) + sizeof(sqrt(a.x)) + sizeof(exp10(a.x)) + convert_int_sat(a.w * 1e20f));
  float4 whole;
  int4 exponent;
  OF(+, fract(a, &whole)) OF(+, whole) OF(+, modf(a, &whole)) OF(+, whole)
  OF(+, sincos(a, &whole)) OF(+, whole) OF(+, frexp(a, &exponent)) OF(+, exponent)
  using namespace std;
  LANES(4, max(a, p) + min(a, unit) + clamp(a, -p, p * 0.5f) + max(a.x, a.y));
}

inline void record(global const float* in, global double* out) {
  Recorder r{out};
  const float4 a = vload4(1, in);
  layouts(r);
  members(r, a);
  integers(r, convert_int4(vload4(0, in)));
  maths(r, a);
  vstore3(convert_double3(a.yzw), 1, r.out);
}

#include <cxx2cl/host_end>
