#define PATTERN 8

__kernel void warping(__global const float *restrict signal, __global const float *restrict pattern,
                      int length, __global float *restrict out) {
    size_t me = get_global_id(0);
    float previous[PATTERN + 1], current[PATTERN + 1];
    previous[0] = 0;
#pragma unroll
    for (int j = 1; j <= PATTERN; j++)
        previous[j] = INFINITY;
    for (int i = 0; i < length; i++) {
        float x = signal[me + i];
        current[0] = INFINITY;
#pragma unroll
        for (int j = 1; j <= PATTERN; j++) {
            float least = previous[j] < previous[j - 1] ? previous[j] : previous[j - 1];
            least = current[j - 1] < least ? current[j - 1] : least;
            current[j] = fabs(x - pattern[j - 1]) + least;
        }
#pragma unroll
        for (int j = 0; j <= PATTERN; j++)
            previous[j] = current[j];
    }
    out[me] = previous[PATTERN];
}
