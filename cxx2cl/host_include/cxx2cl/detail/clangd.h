// Makes a kernel plain C++ for clangd, which `cxx2cl clangd` tells to read this first. Clang's own
// C++ for OpenCL would refuse the standard library, kernel templates, and much else that is right.
#pragma once
#pragma clang system_header

// Before `global` is a macro.
#if __has_include(<locale>)
#include <locale>
#endif
#include <stddef.h>
#include <stdio.h>

#define __CXX2CL__ 1
#define __OPENCL_VERSION__ 120
#define __OPENCL_C_VERSION__ 120
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define CL_VERSION_2_0 200
#define CL_VERSION_3_0 300
#define __IMAGE_SUPPORT__ 1
#define cl_khr_fp64 1
#define cl_khr_3d_image_writes 1
#define cl_khr_global_int32_base_atomics 1
#define cl_khr_global_int32_extended_atomics 1
#define cl_khr_local_int32_base_atomics 1
#define cl_khr_local_int32_extended_atomics 1
#define cl_khr_int64_base_atomics 1
#define cl_khr_int64_extended_atomics 1

#define __global
#define __local
#define __constant
#define __private
#define __generic
#define __kernel
#define __read_only
#define __write_only
#define __read_write
#define global
#define local
#define constant
#define kernel
#define read_only
#define write_only
#define read_write
#define restrict __restrict

// Clang takes these only in OpenCL.
#define reqd_work_group_size(...)
#define work_group_size_hint(...)
#define vec_type_hint(...)
#define intel_reqd_sub_group_size(...)
#define opencl_unroll_hint(...)

#define vec_step __builtin_vectorelements

using half = _Float16;
using sampler_t = unsigned;
using event_t = struct __event*;
using image1d_t = struct __image1d*;
using image1d_array_t = struct __image1d_array*;
using image1d_buffer_t = struct __image1d_buffer*;
using image2d_t = struct __image2d*;
using image2d_array_t = struct __image2d_array*;
using image3d_t = struct __image3d*;

// Clang's declarations of the built-ins. Where C has the same function, the attribute prefers them.
#define __builtin_astype(x, T) __builtin_bit_cast(T, x)
#define overloadable enable_if(true, "")
#define cl_khr_fp16 1
#include <opencl-c-base.h>
namespace __opencl {
#include <opencl-c.h>
}
using namespace __opencl;
#undef cl_khr_fp16
#undef overloadable
#undef __conv  // a name in libstdc++
#define __OPENCL_CPP_VERSION__ 202100

// What cxx2cl supplies of OpenCL 2.0.
template <class T> T ctz(T);
template <class T> T work_group_reduce_add(T);
template <class T> T work_group_reduce_min(T);
template <class T> T work_group_reduce_max(T);
template <class T> T work_group_scan_inclusive_add(T);
template <class T> T work_group_scan_inclusive_min(T);
template <class T> T work_group_scan_inclusive_max(T);
template <class T> T work_group_scan_exclusive_add(T);
template <class T> T work_group_scan_exclusive_min(T);
template <class T> T work_group_scan_exclusive_max(T);
template <class T> T work_group_broadcast(T, size_t, size_t = 0, size_t = 0);
template <class T> T* to_global(T*);
template <class T> T* to_local(T*);
template <class T> T* to_private(T*);
int work_group_all(int);
int work_group_any(int);
void work_group_barrier(uint);
size_t get_local_linear_id();
size_t get_global_linear_id();
size_t get_enqueued_local_size(uint);
