#define CAPACITY 256

__kernel void tagged(__global const float *restrict signal, __global const float *restrict taps,
                     int count, __global float *restrict out) {
    __local float cache[CAPACITY] __attribute__((aligned(16)));
    int me = get_global_id(0), slot = get_local_id(0);
    if (slot < count)
        cache[slot] = taps[slot];
    barrier(CLK_LOCAL_MEM_FENCE);
    signal += me;
    float sum = 0;
    if (count <= CAPACITY) {
        for (int i = 0; i < count; i++)
            sum += cache[i] * signal[i];
    } else {
        for (int i = 0; i < count; i++)
            sum += taps[i] * signal[i];
    }
    out[me] = sum;
}
