// What a program may name without an #include, beyond the built-ins of OpenCL C 1.2.
#include <cxx2cl/detail/work_group.h>

#ifdef __cplusplus
#define __CXX2CL_CONSTEXPR constexpr
#else
#define __CXX2CL_CONSTEXPR
#endif

#include <cxx2cl/detail/gnu_builtins.h>

// The arithmetic is unsigned, so that the least signed value does not overflow.
#define __CXX2CL_CTZ(T)                                                              \
  static __CXX2CL_CONSTEXPR u##T cxx2cl_ctz(u##T x) {                                \
    return popcount((u##T)(~x & (x - (u##T)1)));                                     \
  }                                                                                  \
  static __CXX2CL_CONSTEXPR T cxx2cl_ctz(T x) { return as_##T(cxx2cl_ctz(as_u##T(x))); }
#define __CXX2CL_CTZ_LANES(T)                                                        \
  __CXX2CL_CTZ(T) __CXX2CL_CTZ(T##2) __CXX2CL_CTZ(T##3) __CXX2CL_CTZ(T##4)           \
  __CXX2CL_CTZ(T##8) __CXX2CL_CTZ(T##16)

// declares: cxx2cl_ctz
__CXX2CL_CTZ_LANES(char)
__CXX2CL_CTZ_LANES(short)
__CXX2CL_CTZ_LANES(int)
__CXX2CL_CTZ_LANES(long)

// In OpenCL 1.2 every work-group has the size that was asked for.
static size_t cxx2cl_get_enqueued_local_size(uint axis) { return get_local_size(axis); }

static void* __builtin_memcpy(void* to, const void* from, size_t size) {
  for (size_t i = 0; i < size; ++i) ((uchar*)to)[i] = ((const uchar*)from)[i];
  return to;
}

// Between two spaces the comparison means nothing, but then nothing overlaps either.
// The shift says that the numbers need no tags.
static void* __builtin_memmove(void* to, const void* from, size_t size) {
  if ((ulong)to << 3 < (ulong)from << 3) return __builtin_memcpy(to, from, size);
  for (size_t i = size; i > 0; --i) ((uchar*)to)[i - 1] = ((const uchar*)from)[i - 1];
  return to;
}

static void* __builtin_memset(void* to, int value, size_t size) {
  for (size_t i = 0; i < size; ++i) ((uchar*)to)[i] = (uchar)value;
  return to;
}

#ifdef __cplusplus
template <class T> struct __remove_address_space { using type = __without_address_space<T>; };
#endif
