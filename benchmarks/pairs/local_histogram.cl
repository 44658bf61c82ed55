// A weighted histogram that each work-group first gathers in local memory.
void add_global(volatile global float* p, float x) {
#ifdef __NV_CL_C_VERSION
  __asm__ volatile("red.global.add.f32 [%0], %1;" :: "l"(p), "f"(x) : "memory");
#else
  uint seen = as_uint(*p), guess;
  do {
    guess = seen;
    seen = atomic_cmpxchg((volatile global uint*)p, guess, as_uint(as_float(guess) + x));
  } while (seen != guess);
#endif
}

void add_local(volatile local float* p, float x) {
#ifdef __NV_CL_C_VERSION
  __asm__ volatile("red.shared.add.f32 [%0], %1;" :: "l"(p), "f"(x) : "memory");
#else
  uint seen = as_uint(*p), guess;
  do {
    guess = seen;
    seen = atomic_cmpxchg((volatile local uint*)p, guess, as_uint(as_float(guess) + x));
  } while (seen != guess);
#endif
}

kernel void local_histogram(global const int* places, global const float* weights,
                            global float* bins) {
  local float mine[256];
  const uint me = get_local_id(0), first = get_group_id(0) * 64 * 256 + me;
  mine[me] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = first; i < first + 64 * 256; i += 256)
    add_local(&mine[places[i]], weights[i]);
  barrier(CLK_LOCAL_MEM_FENCE);
  add_global(&bins[me], mine[me]);
}
