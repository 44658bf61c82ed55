#define RADIUS 2

__kernel void stencil(__global const float *restrict image, int width, int height,
                      __global float *restrict out) {
    int x = get_global_id(0), y = get_global_id(1);
    float centre = image[y * width + x], sum = 0, weights = 0;
#pragma unroll
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        int row = clamp(y + dy, 0, height - 1) * width;
#pragma unroll
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            float value = image[row + clamp(x + dx, 0, width - 1)];
            float weight = 1 - fabs(value - centre);
            sum += weight * value;
            weights += weight;
        }
    }
    out[y * width + x] = sum / weights;
}
