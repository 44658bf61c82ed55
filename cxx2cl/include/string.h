// The functions on bytes and text, which work between any address spaces.
#pragma once
#include <stddef.h>

static inline void* memcpy(void* to, const void* from, size_t size) {
  return __builtin_memcpy(to, from, size);
}

static inline void* memmove(void* to, const void* from, size_t size) {
  return __builtin_memmove(to, from, size);
}

static inline void* memset(void* to, int value, size_t size) {
  return __builtin_memset(to, value, size);
}

static inline int memcmp(const void* a, const void* b, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    const int difference = ((const uchar*)a)[i] - ((const uchar*)b)[i];
    if (difference != 0) return difference;
  }
  return 0;
}

static inline size_t strlen(const char* text) {
  size_t size = 0;
  while (text[size] != 0) ++size;
  return size;
}

#ifdef __cplusplus
#include <cxx2cl/detail/c_strings>
#endif
