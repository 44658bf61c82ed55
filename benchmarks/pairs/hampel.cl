#define WINDOW 11

// A sort by compare-and-swap, of which the driver keeps what the middle needs.
static float median_of(const float *window) {
    float values[WINDOW];
#pragma unroll
    for (int i = 0; i < WINDOW; i++)
        values[i] = window[i];
#pragma unroll
    for (int i = 1; i < WINDOW; i++) {
#pragma unroll
        for (int j = WINDOW - 1; j > 0; j--) {
            if (j <= i) {
                float a = values[j - 1], b = values[j];
                values[j - 1] = b < a ? b : a;
                values[j] = b < a ? a : b;
            }
        }
    }
    return values[WINDOW / 2];
}

__kernel void hampel(__global const float *restrict signal, float tolerance, __global float *restrict out) {
    size_t me = get_global_id(0);
    float window[WINDOW], deviations[WINDOW];
#pragma unroll
    for (int i = 0; i < WINDOW; i++)
        window[i] = signal[me + i];
    float median = median_of(window);
#pragma unroll
    for (int i = 0; i < WINDOW; i++)
        deviations[i] = fabs(window[i] - median);
    out[me] = deviations[WINDOW / 2] > tolerance * median_of(deviations) ? median : window[WINDOW / 2];
}
