#define CAPACITY 256

__kernel void tagged_walk(__global const float *restrict xs, __global const float *restrict coefficients,
                          int count, __global float *restrict out) {
    __local float cache[CAPACITY] __attribute__((aligned(16)));
    int me = get_global_id(0), slot = get_local_id(0);
    if (slot < count)
        cache[slot] = coefficients[slot];
    barrier(CLK_LOCAL_MEM_FENCE);
    float x = xs[me], y = 0;
    if (count <= CAPACITY) {
        for (int i = 0; i < count; i++)
            y = y * x + cache[i];
    } else {
        for (int i = 0; i < count; i++)
            y = y * x + coefficients[i];
    }
    out[me] = y;
}
