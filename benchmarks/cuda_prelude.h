// Lets NVRTC compile the C++ side of each pair, unchanged, as CUDA C++.
#define __kernel extern "C" __global__
#define __global
#define __local __shared__
#define barrier(flags) __syncthreads()
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#endif

using uint = unsigned;

inline uint get_local_id(int axis) { return axis == 0 ? threadIdx.x : threadIdx.y; }
inline uint get_group_id(int axis) { return axis == 0 ? blockIdx.x : blockIdx.y; }
inline uint get_local_size(int axis) { return axis == 0 ? blockDim.x : blockDim.y; }
inline uint get_global_id(int axis) { return get_group_id(axis) * get_local_size(axis) + get_local_id(axis); }
inline int clamp(int x, int low, int high) { return min(max(x, low), high); }
