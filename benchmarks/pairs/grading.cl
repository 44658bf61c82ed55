__kernel void grading(__global const float *restrict pixels, __global const float *restrict stops,
                      int count, float black, float white, __global float *restrict out) {
    size_t me = get_global_id(0);
    float lifted = pixels[me] - black, sum = 0, weights = 0;
    for (__global const float *stop = stops, *end = stops + count; stop != end; stop++) {
        float x = lifted * *stop;
        x = x < 0 ? 0 : white < x ? white : x;
        x = x * x * (3 - 2 * x);
        float weight = (1 - x < x ? 1 - x : x) + 0.01f;
        sum += weight * x;
        weights += weight;
    }
    out[me] = sum / weights;
}
