// A weighted histogram in global memory.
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

kernel void histogram(global const int* places, global const float* weights, global float* bins) {
  const size_t id = get_global_id(0);
  add_global(&bins[places[id]], weights[id]);
}
