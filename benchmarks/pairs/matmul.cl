#define TILE 16

__kernel void matmul(__global const float *restrict a, __global const float *restrict b, int n,
                     __global float *restrict out) {
    __local float a_tile[TILE][TILE] __attribute__((aligned(16)));
    __local float b_tile[TILE][TILE] __attribute__((aligned(16)));
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE, cell = y * n + x;
    a += top * n;
    b += left;
    out += top * n + left;
    float sum = 0;
    for (int k = 0; k < n; k += TILE) {
        a_tile[y][x] = (a + k)[cell];
        b_tile[y][x] = (b + k * n)[cell];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[cell] = sum;
}
