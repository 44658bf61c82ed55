#define GROUP_SIZE 256

__kernel void scan(__global const float2 *restrict maps, __global float *restrict out) {
    __local float2 scratch[GROUP_SIZE];
    int i = get_global_id(0), me = get_local_id(0);
    float2 mine = maps[i];
    for (int offset = 1; offset < GROUP_SIZE; offset *= 2) {
        scratch[me] = mine;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me >= offset) {
            float2 first = scratch[me - offset];
            mine = (float2)(first.x * mine.x, first.y * mine.x + mine.y);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[i] = mine.y;
}
