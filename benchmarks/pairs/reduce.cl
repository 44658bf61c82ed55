#define GROUP_SIZE 256
#define PER_ITEM 16

__kernel void reduce(__global const float *restrict values, __global float *restrict out) {
    __local float scratch[GROUP_SIZE];
    int me = get_local_id(0), group = get_group_id(0);
    values += group * GROUP_SIZE * PER_ITEM;
    float mine = 0;
    for (int i = 0; i < PER_ITEM; i++) {
        float x = values[i * GROUP_SIZE + me];
        mine += x * x;
    }
    scratch[me] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int half_size = GROUP_SIZE / 2; half_size > 0; half_size /= 2) {
        if (me < half_size)
            scratch[me] += scratch[me + half_size];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0)
        out[group] = scratch[0];
}
