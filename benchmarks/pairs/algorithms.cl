#define WINDOW 16

__kernel void algorithms(__global const float *restrict signal, __global const float *restrict edges,
                         int edge_count, __global float *restrict out) {
    int me = get_global_id(0);
    float mean = 0;
    for (int i = 0; i < WINDOW; i++)
        mean += signal[me + i];
    mean /= WINDOW;

    float energy = 0;
    int above = 0;
    for (int i = 0; i < WINDOW; i++) {
        float x = signal[me + i] - mean;
        energy += x * x;
        above += x > 0;
    }

    int bin = 0;
    for (int count = edge_count; count > 0;) {
        int middle = count >> 1;
        if (edges[bin + middle] < mean) {
            bin += middle + 1;
            count -= middle + 1;
        } else {
            count = middle;
        }
    }
    out[me] = energy + (above + bin);
}
