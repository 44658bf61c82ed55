// The __builtin_ functions of GCC and Clang that no one built-in of OpenCL stands for.

#define __CXX2CL_BITS(suffix, T)                                                               \
  static __CXX2CL_CONSTEXPR int __builtin_ffs##suffix(T x) {                                   \
    return x ? (int)popcount((u##T)x ^ ((u##T)x - 1)) : 0;                                     \
  }                                                                                            \
  static __CXX2CL_CONSTEXPR int __builtin_parity##suffix(u##T x) { return popcount(x) & 1; }   \
  static __CXX2CL_CONSTEXPR int __builtin_clrsb##suffix(T x) { return clz(x < 0 ? ~x : x) - 1; }

// declares: __builtin_ffs __builtin_parity __builtin_clrsb
__CXX2CL_BITS(, int)

// declares: __builtin_ffsl __builtin_parityl __builtin_clrsbl
__CXX2CL_BITS(l, long)

// declares: __builtin_ffsll __builtin_parityll __builtin_clrsbll
__CXX2CL_BITS(ll, long)

static __CXX2CL_CONSTEXPR ushort __builtin_bswap16(ushort x) { return rotate(x, (ushort)8); }
static __CXX2CL_CONSTEXPR uint __builtin_bswap32(uint x) {
  return rotate(x & 0x00ff00ffu, 24u) | rotate(x & 0xff00ff00u, 8u);
}
static __CXX2CL_CONSTEXPR ulong __builtin_bswap64(ulong x) {
  return upsample(__builtin_bswap32((uint)x), __builtin_bswap32((uint)(x >> 32)));
}

static __CXX2CL_CONSTEXPR int __builtin_abs(int x) { return (int)abs(x); }
static __CXX2CL_CONSTEXPR long __builtin_labs(long x) { return (long)abs(x); }
static __CXX2CL_CONSTEXPR long long __builtin_llabs(long long x) { return (long)abs((long)x); }

static __CXX2CL_CONSTEXPR size_t __builtin_strlen(const char* text) {
  size_t size = 0;
  while (text[size] != 0) ++size;
  return size;
}

static __CXX2CL_CONSTEXPR int __builtin_strcmp(const char* a, const char* b) {
  size_t i = 0;
  while (a[i] != 0 && a[i] == b[i]) ++i;
  return (uchar)a[i] - (uchar)b[i];
}

static int __builtin_memcmp(const void* a, const void* b, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    const int difference = ((const uchar*)a)[i] - ((const uchar*)b)[i];
    if (difference != 0) return difference;
  }
  return 0;
}

#ifdef __cplusplus
template <class T> constexpr T* __builtin_launder(T* pointer) { return pointer; }
template <class T> constexpr int __builtin_isinf_sign(T x) { return isinf(x) ? x < 0 ? -1 : 1 : 0; }
template <class T>
constexpr int __builtin_fpclassify(int nan, int inf, int normal, int subnormal, int zero, T x) {
  return isnormal(x) ? normal : isnan(x) ? nan : isinf(x) ? inf : x == 0 ? zero : subnormal;
}

// An exact result is `high * 2^64 + low`. It overflows if what is stored is another number.
template <class T> constexpr long __high_word(T x) { return x < 0 ? -1 : 0; }
template <class R> constexpr bool __store_wrapped(long high, ulong low, R* result) {
  *result = R(low);
  return ulong(*result) != low || __high_word(*result) != high;
}
template <class A, class B, class R> constexpr bool __builtin_add_overflow(A a, B b, R* result) {
  const ulong low = ulong(a) + ulong(b);
  return __store_wrapped(__high_word(a) + __high_word(b) + (low < ulong(a)), low, result);
}
template <class A, class B, class R> constexpr bool __builtin_sub_overflow(A a, B b, R* result) {
  const long high = __high_word(a) - __high_word(b) - (ulong(a) < ulong(b));
  return __store_wrapped(high, ulong(a) - ulong(b), result);
}
template <class A, class B, class R> constexpr bool __builtin_mul_overflow(A a, B b, R* result) {
  const ulong x = a < 0 ? -ulong(a) : ulong(a), y = b < 0 ? -ulong(b) : ulong(b);
  const bool negative = (a < 0) != (b < 0) && x != 0 && y != 0;
  return __store_wrapped(negative ? -1 : 0, ulong(a) * ulong(b), result) || mul_hi(x, y) != 0;
}
#endif
