// OpenCL 2.0's work-group functions in OpenCL C 1.2. The preprocessor reads this file when a program
// names one. A call that resolves to the built-in `f` then goes to the `cxx2cl_f` of the same type.
// It is valid in C mode too, hence macros and no templates.
#pragma once

static size_t cxx2cl_linear_id(size_t x, size_t y, size_t z) {
  return (z * get_local_size(1) + y) * get_local_size(0) + x;
}

static size_t cxx2cl_get_local_linear_id(void) {
  return cxx2cl_linear_id(get_local_id(0), get_local_id(1), get_local_id(2));
}

static size_t cxx2cl_get_global_linear_id(void) {
  const size_t x = get_global_id(0) - get_global_offset(0);
  const size_t y = get_global_id(1) - get_global_offset(1);
  const size_t z = get_global_id(2) - get_global_offset(2);
  return (z * get_global_size(1) + y) * get_global_size(0) + x;
}

static void cxx2cl_work_group_barrier(uint flags) { barrier(flags); }

// declares: CXX2CL_ADD
enum { CXX2CL_ADD, CXX2CL_MIN, CXX2CL_MAX };

// declares: CXX2CL_TOTAL
enum { CXX2CL_TOTAL, CXX2CL_INCLUSIVE, CXX2CL_EXCLUSIVE };

// A group of any size passes through one fixed buffer, a chunk at a time. A work-item scans each row
// of the chunk in place, and then all add up the rows' totals. Rows have an odd length, so that their
// scans use different memory banks. The last barrier frees the buffer for the next chunk or call.
// The loop is a do-while because PoCL copies all the code that follows a barrier that may be skipped.
#define __CXX2CL_SCAN(T, least, greatest, min, max)                                            \
  static T cxx2cl_combine_##T(int op, T a, T b) {                                              \
    return op == CXX2CL_ADD ? a + b : op == CXX2CL_MIN ? min(a, b) : max(a, b);                \
  }                                                                                            \
  static T cxx2cl_scan_##T(T x, int op, int wanted) {                                          \
    __local T scan_##T[256];                                                                   \
    const uint chunk = 256, row = 17;                                                          \
    const uint id = cxx2cl_get_local_linear_id();                                              \
    const uint size = get_local_size(0) * get_local_size(1) * get_local_size(2);               \
    T total = op == CXX2CL_ADD ? 0 : op == CXX2CL_MIN ? greatest : least;                      \
    T before = total;                                                                          \
    uint start = 0;                                                                            \
    do {                                                                                       \
      const uint count = size - start < chunk ? size - start : chunk;                          \
      const uint place = id - start;                                                           \
      if (place < count) scan_##T[place] = x;                                                  \
      barrier(CLK_LOCAL_MEM_FENCE);                                                            \
      for (uint i = id * row + 1; i < id * row + row && i < count; ++i)                        \
        scan_##T[i] = cxx2cl_combine_##T(op, scan_##T[i - 1], scan_##T[i]);                    \
      barrier(CLK_LOCAL_MEM_FENCE);                                                            \
      for (uint first = 0; first < count; first += row) {                                      \
        const uint end = count - first < row ? count : first + row;                            \
        if (place >= first && place < end)                                                     \
          before = place > first ? cxx2cl_combine_##T(op, total, scan_##T[place - 1]) : total; \
        total = cxx2cl_combine_##T(op, total, scan_##T[end - 1]);                              \
      }                                                                                        \
      barrier(CLK_LOCAL_MEM_FENCE);                                                            \
      start += chunk;                                                                          \
    } while (start < size);                                                                    \
    if (wanted == CXX2CL_TOTAL) return total;                                                  \
    return wanted == CXX2CL_INCLUSIVE ? cxx2cl_combine_##T(op, before, x) : before;            \
  }

// declares: cxx2cl_scan_int
__CXX2CL_SCAN(int, INT_MIN, INT_MAX, min, max)
__CXX2CL_SCAN(uint, 0, UINT_MAX, min, max)
__CXX2CL_SCAN(long, LONG_MIN, LONG_MAX, min, max)
__CXX2CL_SCAN(ulong, 0, ULONG_MAX, min, max)
__CXX2CL_SCAN(half, (half)-INFINITY, (half)INFINITY, fmin, fmax)
__CXX2CL_SCAN(float, -INFINITY, INFINITY, fmin, fmax)
__CXX2CL_SCAN(double, -INFINITY, INFINITY, fmin, fmax)

#define __CXX2CL_ONE(T, name, op, wanted) \
  static T __attribute__((overloadable)) name(T x) { return cxx2cl_scan_##T(x, op, wanted); }
#define __CXX2CL_ALL(name, op, wanted)                                              \
  __CXX2CL_ONE(int, name, op, wanted) __CXX2CL_ONE(uint, name, op, wanted)          \
  __CXX2CL_ONE(long, name, op, wanted) __CXX2CL_ONE(ulong, name, op, wanted)        \
  __CXX2CL_ONE(half, name, op, wanted) __CXX2CL_ONE(float, name, op, wanted)        \
  __CXX2CL_ONE(double, name, op, wanted)

// declares: cxx2cl_work_group_reduce_add
__CXX2CL_ALL(cxx2cl_work_group_reduce_add, CXX2CL_ADD, CXX2CL_TOTAL)
// declares: cxx2cl_work_group_reduce_min
__CXX2CL_ALL(cxx2cl_work_group_reduce_min, CXX2CL_MIN, CXX2CL_TOTAL)
// declares: cxx2cl_work_group_reduce_max
__CXX2CL_ALL(cxx2cl_work_group_reduce_max, CXX2CL_MAX, CXX2CL_TOTAL)
// declares: cxx2cl_work_group_scan_inclusive_add
__CXX2CL_ALL(cxx2cl_work_group_scan_inclusive_add, CXX2CL_ADD, CXX2CL_INCLUSIVE)
// declares: cxx2cl_work_group_scan_inclusive_min
__CXX2CL_ALL(cxx2cl_work_group_scan_inclusive_min, CXX2CL_MIN, CXX2CL_INCLUSIVE)
// declares: cxx2cl_work_group_scan_inclusive_max
__CXX2CL_ALL(cxx2cl_work_group_scan_inclusive_max, CXX2CL_MAX, CXX2CL_INCLUSIVE)
// declares: cxx2cl_work_group_scan_exclusive_add
__CXX2CL_ALL(cxx2cl_work_group_scan_exclusive_add, CXX2CL_ADD, CXX2CL_EXCLUSIVE)
// declares: cxx2cl_work_group_scan_exclusive_min
__CXX2CL_ALL(cxx2cl_work_group_scan_exclusive_min, CXX2CL_MIN, CXX2CL_EXCLUSIVE)
// declares: cxx2cl_work_group_scan_exclusive_max
__CXX2CL_ALL(cxx2cl_work_group_scan_exclusive_max, CXX2CL_MAX, CXX2CL_EXCLUSIVE)

static int cxx2cl_work_group_all(int x) { return cxx2cl_work_group_reduce_min(x ? 1 : 0); }
static int cxx2cl_work_group_any(int x) { return cxx2cl_work_group_reduce_max(x ? 1 : 0); }

#define __CXX2CL_BROADCAST(T, name)                                                          \
  static T __attribute__((overloadable)) name(T value, size_t id) {                          \
    __local T broadcast_##T;                                                                 \
    if (cxx2cl_get_local_linear_id() == id) broadcast_##T = value;                           \
    barrier(CLK_LOCAL_MEM_FENCE);                                                            \
    value = broadcast_##T;                                                                   \
    barrier(CLK_LOCAL_MEM_FENCE);                                                            \
    return value;                                                                            \
  }                                                                                          \
  static T __attribute__((overloadable)) name(T value, size_t x, size_t y) {                 \
    return name(value, cxx2cl_linear_id(x, y, 0));                                           \
  }                                                                                          \
  static T __attribute__((overloadable)) name(T value, size_t x, size_t y, size_t z) {       \
    return name(value, cxx2cl_linear_id(x, y, z));                                           \
  }

// declares: cxx2cl_work_group_broadcast
__CXX2CL_BROADCAST(int, cxx2cl_work_group_broadcast)
__CXX2CL_BROADCAST(uint, cxx2cl_work_group_broadcast)
__CXX2CL_BROADCAST(long, cxx2cl_work_group_broadcast)
__CXX2CL_BROADCAST(ulong, cxx2cl_work_group_broadcast)
__CXX2CL_BROADCAST(half, cxx2cl_work_group_broadcast)
__CXX2CL_BROADCAST(float, cxx2cl_work_group_broadcast)
__CXX2CL_BROADCAST(double, cxx2cl_work_group_broadcast)
