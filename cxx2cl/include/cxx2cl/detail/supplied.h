// What a program may name without an #include, beyond the built-ins of OpenCL C 1.2.
#include <cxx2cl/detail/work_group.h>

static uint cxx2cl_ctz(uint x) { return popcount(~x & (x - 1)); }
static int cxx2cl_ctz(int x) { return popcount(~(uint)x & ((uint)x - 1)); }
static ulong cxx2cl_ctz(ulong x) { return popcount(~x & (x - 1)); }
static long cxx2cl_ctz(long x) { return popcount(~(ulong)x & ((ulong)x - 1)); }

// In OpenCL 1.2 every work-group has the size that was asked for.
static size_t cxx2cl_get_enqueued_local_size(uint axis) { return get_local_size(axis); }

static void* __builtin_memcpy(void* to, const void* from, size_t size) {
  for (size_t i = 0; i < size; ++i) ((uchar*)to)[i] = ((const uchar*)from)[i];
  return to;
}

// Between two spaces the comparison means nothing, but then nothing overlaps either.
static void* __builtin_memmove(void* to, const void* from, size_t size) {
  if ((uintptr_t)to < (uintptr_t)from) return __builtin_memcpy(to, from, size);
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
