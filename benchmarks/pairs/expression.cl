__kernel void expression(__global const float *restrict xs, __global const float *restrict ys, float w,
                         __global float *restrict out) {
    size_t i = get_global_id(0);
    float x = xs[i], y = ys[i];
    out[i] = ((w * x + y) * x + 1) * (x - y) + (1 - w) * y * y;
}
